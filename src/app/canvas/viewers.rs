//! The walk, fly and plane viewers, seeking, and the file's cameras.

use std::cell::Cell;
use std::rc::Rc;

use glam::{Vec2, Vec3};
use ivlab::edit::{navigate, staging, travel};
use ivlab::traverse::{Camera, Lens, pick};
use leptos::prelude::*;
use web_sys::{MouseEvent, PointerEvent};

use super::VIEWER;
use crate::pointer::{self, CLICK_SLACK, Drag, RADIANS_PER_PIXEL};
use crate::state::{doc, inform, singleton};
use crate::{editing, host, selection, update, viewer};

/// A pointer this many pixels from where it was pressed travels one focal distance in a second.
const FULL_SPEED: f32 = 160.0;
const SEEK_SECONDS: f32 = 0.35;

// Whether the next click seeks.
singleton!(pub fn seeking() -> RwSignal<bool> = RwSignal::default());

/// Calls `step` before each frame with the seconds since the last, until it returns false.
fn animate(mut step: Box<dyn FnMut(f32) -> bool>) {
    let last = host::now();
    request_animation_frame(move || {
        if step(((host::now() - last) as f32 / 1e3).min(0.2)) {
            animate(step);
        }
    });
}

fn is_travelling() -> bool {
    VIEWER.is("walk") || VIEWER.is("fly")
}

/// Moving ahead shows only in perspective, so travelling switches to that.
fn ahead(camera: &Camera, focal_distances: f32) -> Camera {
    let camera = if is_flat(camera) { travel::other_lens(camera) } else { *camera };
    let distance = focal_distances * camera.focal_distance;
    if VIEWER.is("walk") {
        travel::walk(&camera, distance, viewer::up())
    } else {
        travel::fly(&camera, distance)
    }
}

/// Takes an arrow key's push, in pixels, unless the viewer is the examiner.
pub fn push(by: Vec2) -> bool {
    if is_travelling() {
        let turned = travel::look(&viewer::camera(), Vec2::X * by.x * RADIANS_PER_PIXEL / 2.0, viewer::up());
        viewer::move_camera(ahead(&turned, -by.y / 400.0));
    } else if VIEWER.is("plane") {
        pointer::pan(by);
    }
    is_travelling() || VIEWER.is("plane")
}

/// Takes a zoom in the viewers that move ahead instead.
pub fn advance(factor: f32) -> bool {
    if is_travelling() {
        viewer::move_camera(ahead(&viewer::camera(), factor.ln() / 2.0));
    }
    is_travelling()
}

#[derive(Clone, Copy, PartialEq)]
enum Gait {
    Seek,
    /// The pointer's distance from the press sets speeds, for as long as it is held.
    Steer,
    Look,
    Roll,
}

struct Travel {
    gait: Gait,
    pressed: Vec2,
    last: Vec2,
    /// From the press to the pointer, once that has moved. The animation ends when this is dropped.
    lean: Option<Rc<Cell<Vec2>>>,
}

pub fn press_to_seek(event: &PointerEvent) -> Option<Box<dyn Drag>> {
    seeking().get_untracked().then(|| start(Gait::Seek, event))
}

pub fn press(event: &PointerEvent) -> Option<Box<dyn Drag>> {
    let gait = match event.button() {
        _ if event.shift_key() => return None,
        0 if is_travelling() => Gait::Steer,
        2 if is_travelling() => Gait::Look,
        2 if VIEWER.is("plane") => Gait::Roll,
        _ => return None,
    };
    Some(start(gait, event))
}

fn start(gait: Gait, event: &PointerEvent) -> Box<dyn Drag> {
    let pressed = pointer::position(event);
    Box::new(Travel { gait, pressed, last: pressed, lean: None })
}

fn steer(lean: Vec2, seconds: f32) {
    let lean = lean * Vec2::new(1.0, -1.0) / FULL_SPEED;
    let (turn, speed) = if VIEWER.is("walk") { (lean.with_y(0.0), lean.y) } else { (lean, 0.4) };
    viewer::move_camera(ahead(
        &travel::look(&viewer::camera(), turn * seconds, viewer::up()),
        speed * seconds,
    ));
}

impl Drag for Travel {
    fn moved(&mut self, to: Vec2) {
        let (from, camera) = (std::mem::replace(&mut self.last, to), viewer::camera());
        match self.gait {
            Gait::Steer if self.lean.is_some() || to.distance(self.pressed) > CLICK_SLACK => {
                let lean = self.lean.get_or_insert_with(|| {
                    let lean = Rc::new(Cell::new(Vec2::ZERO));
                    let held = Rc::downgrade(&lean);
                    animate(Box::new(move |seconds| {
                        held.upgrade().map(|lean| steer(lean.get(), seconds)).is_some()
                    }));
                    lean
                });
                lean.set(to - self.pressed);
            }
            Gait::Look => {
                let angles = (to - from) * Vec2::new(1.0, -1.0) * RADIANS_PER_PIXEL / 2.0;
                viewer::move_camera(travel::look(&camera, angles, viewer::up()));
            }
            Gait::Roll => {
                let [from, to] = [from, to].map(|pixel| (pixel - viewer::size() / 2.0).to_angle());
                viewer::move_camera(travel::roll(&camera, from - to));
            }
            Gait::Steer | Gait::Seek => {}
        }
    }

    fn released(&mut self, at: Vec2) {
        match self.gait {
            Gait::Seek => seek(at),
            Gait::Steer if self.lean.is_none() => selection::pick(pointer::in_view(at)),
            _ => {}
        }
    }
}

pub fn double_click(event: MouseEvent) {
    let is_asking = super::tools::tools().question.get_untracked().is_some();
    if !is_asking && !host::element("canvas").has_attribute("data-on-tool") {
        seek(pointer::position(&event));
    }
}

fn seek(pixel: Vec2) {
    seeking().set(false);
    let start = viewer::camera();
    let root = (!update::is_busy()).then(|| doc().picture().root.clone());
    let Some(hit) = root.and_then(|root| pick(&root, &start, pointer::in_view(pixel), viewer::size())) else {
        return;
    };
    let mut done = f32::from(host::media_matches("(prefers-reduced-motion: reduce)"));
    let mut last = viewer::chosen_camera();
    animate(Box::new(move |seconds| {
        // Any other move of the camera ends the flight.
        if viewer::chosen_camera() != last {
            return false;
        }
        done = (done + seconds / SEEK_SECONDS).min(1.0);
        viewer::move_camera(travel::seek(&start, hit.point, done * done * (3.0 - 2.0 * done)));
        last = viewer::chosen_camera();
        done < 1.0
    }));
}

pub fn is_flat(camera: &Camera) -> bool {
    matches!(camera.lens, Lens::Orthographic { .. })
}

pub fn switch_lens() {
    let camera = travel::other_lens(&viewer::chosen_camera().unwrap_or_default());
    viewer::move_camera(navigate::fit_to_view(&camera, viewer::aspect()));
}

pub fn look_from(side: Vec3) {
    viewer::move_camera(travel::from_side(&viewer::camera(), side, viewer::up()));
}

pub fn write_camera() {
    let outcome = staging::write_camera(&mut doc(), &viewer::chosen_camera().unwrap_or_default());
    if editing::apply(outcome) {
        inform("The text has this view now.");
    }
}
