//! Mouse, trackpad, touch and keys on the canvas.

use std::cell::RefCell;

use glam::Vec2;
use ivlab::edit::navigate;
use web_sys::{KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use crate::canvas::{self, tools, viewers};
use crate::state::singleton;
use crate::{host, selection, viewer};

/// How far a pointer may stray, in CSS pixels, and still click.
pub const CLICK_SLACK: f32 = 4.0;
pub const RADIANS_PER_PIXEL: f32 = 0.008;

/// What a tool does with the pointer from press to release. Points are in CSS pixels.
pub trait Drag {
    fn moved(&mut self, to: Vec2);
    fn released(&mut self, at: Vec2);
    /// Called instead of `released` when a second finger or the browser ends the gesture.
    fn cancelled(&mut self) {}
}

/// A tool takes a press by returning a drag. They are asked in order, and the viewer takes what is left.
type Tool = fn(&PointerEvent) -> Option<Box<dyn Drag>>;
const TOOLS: &[Tool] =
    &[viewers::press_to_seek, crate::model::handles::press, tools::press, viewers::press, Navigation::press];

#[derive(Default)]
struct Gesture {
    /// The pointers that are down, by id.
    pointers: Vec<(i32, Vec2)>,
    drag: Option<Box<dyn Drag>>,
}

singleton!(fn gesture() -> RefCell<Gesture> = RefCell::default());

/// In CSS pixels from the canvas's top left corner.
pub fn position(event: &MouseEvent) -> Vec2 {
    Vec2::new(event.offset_x() as f32, event.offset_y() as f32)
}

/// From CSS pixels to the view's range of -1 to 1, with Y up.
pub fn in_view(pixel: Vec2) -> Vec2 {
    (pixel / viewer::size() * 2.0 - 1.0) * Vec2::new(1.0, -1.0)
}

fn orbit(by: Vec2) {
    if viewers::push(by) {
        return;
    }
    let angles = by * Vec2::new(1.0, -1.0) * RADIANS_PER_PIXEL;
    viewer::move_camera(navigate::orbit(&viewer::camera(), angles, viewer::up()));
}

pub fn pan(by: Vec2) {
    let movement = in_view(by) - in_view(Vec2::ZERO);
    viewer::move_camera(navigate::pan(&viewer::camera(), movement, viewer::aspect()));
}

fn zoom(factor: f32, at: Vec2) {
    if viewers::advance(factor) {
        return;
    }
    viewer::move_camera(navigate::zoom(&viewer::camera(), factor, in_view(at), viewer::aspect()));
}

/// Orbits or pans, and selects if the pointer stays where it was pressed.
struct Navigation {
    last: Vec2,
    pans: bool,
    has_moved: bool,
}

impl Navigation {
    fn press(event: &PointerEvent) -> Option<Box<dyn Drag>> {
        let pans = event.button() != 0 || event.shift_key() || event.ctrl_key() || event.meta_key();
        Some(Box::new(Self { last: position(event), pans, has_moved: false }))
    }
}

impl Drag for Navigation {
    fn moved(&mut self, to: Vec2) {
        self.has_moved |= to.distance(self.last) > CLICK_SLACK;
        if self.has_moved {
            let by = to - std::mem::replace(&mut self.last, to);
            if self.pans { pan(by) } else { orbit(by) }
        }
    }

    fn released(&mut self, at: Vec2) {
        if !self.has_moved && !self.pans {
            selection::pick(in_view(at));
        }
    }
}

pub fn press(event: PointerEvent) {
    // A pointer that is already gone cannot be captured, and needs no capture.
    let _ = host::element("canvas").set_pointer_capture(event.pointer_id());
    let mut gesture = gesture().borrow_mut();
    if event.is_primary() {
        gesture.pointers.clear();
    }
    gesture.pointers.push((event.pointer_id(), position(&event)));
    if let Some(mut drag) = gesture.drag.take() {
        drag.cancelled();
    }
    gesture.drag =
        if gesture.pointers.len() == 1 { TOOLS.iter().find_map(|tool| tool(&event)) } else { None };
}

pub fn follow(event: PointerEvent) {
    canvas::pointer_moved(&event);
    let gesture = &mut *gesture().borrow_mut();
    let Some(index) = gesture.pointers.iter().position(|&(id, _)| id == event.pointer_id()) else { return };
    let to = position(&event);
    let from = std::mem::replace(&mut gesture.pointers[index].1, to);
    if let Some(drag) = &mut gesture.drag {
        drag.moved(to);
    } else if gesture.pointers.len() == 2 {
        let other = gesture.pointers[1 - index].1;
        pan((to - from) / 2.0);
        zoom(to.distance(other).max(1.0) / from.distance(other).max(1.0), to.midpoint(other));
    }
}

/// For `pointerup` and `pointercancel`.
pub fn release(event: PointerEvent) {
    let mut gesture = gesture().borrow_mut();
    gesture.pointers.retain(|&(id, _)| id != event.pointer_id());
    if let Some(mut drag) = gesture.drag.take() {
        if event.type_() == "pointerup" { drag.released(position(&event)) } else { drag.cancelled() }
    }
}

/// Scrolling zooms, or pans with Shift. A pinch on a trackpad arrives as fine scrolling with Ctrl.
pub fn wheel(event: WheelEvent) {
    if crate::share::embed::leaves_to_host(&event) {
        return;
    }
    event.prevent_default();
    let unit = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 32.0 };
    let by = Vec2::new(event.delta_x() as f32, event.delta_y() as f32) * -unit;
    if event.shift_key() {
        pan(by);
    } else {
        let rate = if event.ctrl_key() { 0.01 } else { 0.0015 };
        zoom((by.y * rate).clamp(-0.5, 0.5).exp(), position(&event));
    }
}

pub fn key(event: KeyboardEvent) {
    if event.ctrl_key() || event.meta_key() || event.alt_key() {
        return;
    }
    let step =
        |direction: Vec2| if event.shift_key() { pan(direction * 20.0) } else { orbit(direction * 20.0) };
    match event.key().as_str() {
        "ArrowLeft" => step(Vec2::NEG_X),
        "ArrowRight" => step(Vec2::X),
        "ArrowUp" => step(Vec2::NEG_Y),
        "ArrowDown" => step(Vec2::Y),
        "+" | "=" => zoom(1.2, viewer::size() / 2.0),
        "-" => zoom(1.0 / 1.2, viewer::size() / 2.0),
        _ => return,
    }
    event.prevent_default();
}
