//! The tools that drag the selection, and the lights' icons.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use glam::Vec2;
use ivlab::document::Path;
use ivlab::edit::gizmo::{self, Axes, Handle, Lamp, Rig, Snap, Tint, Tool, handle_at};
use ivlab::edit::sight::Sight;
use ivlab::edit::{Declined, staging};
use ivlab::scene::Scene;
use ivlab::schema::Kind;
use ivlab::traverse::DrawList;
use leptos::prelude::*;
use web_sys::PointerEvent;

use super::{SNAP, TOOL, describe, drawing};
use crate::pointer::{self, CLICK_SLACK, Drag};
use crate::settings::Setting;
use crate::state::{doc, inform, publish, singleton};
use crate::{actions, editing, host, selection, update, viewer};

const ICON_RADIUS: f32 = 13.0;
const DISTANCE: Setting = Setting::new("canvas.snap-distance", "0.25");
const DEGREES: Setting = Setting::new("canvas.snap-degrees", "15");
const FACTOR: Setting = Setting::new("canvas.snap-factor", "0.1");

/// What follows from the scene and the selection, whatever the camera does.
struct Subject {
    scene: Weak<Scene>,
    picture: Weak<DrawList>,
    selected: Option<Path>,
    rig: Result<Rig, Declined>,
    lamps: Vec<Lamp>,
}

#[derive(Default)]
pub struct Tools {
    subject: RefCell<Option<Subject>>,
    handles: RefCell<Vec<Handle>>,
    /// The lights' icons.
    icons: RefCell<Vec<(Vec2, Lamp)>>,
    /// The index and the name of the handle that is under the pointer or held.
    active: RefCell<Option<(usize, String)>>,
    is_held: Cell<bool>,
    inverts_snap: Cell<bool>,
    svg: RefCell<String>,
    /// The handle for which a number is being typed.
    waiting: RefCell<Option<gizmo::Drag>>,
    /// The name and the unit of that handle.
    pub question: RwSignal<Option<String>>,
    /// What the tool does, or why it cannot.
    pub status: RwSignal<String>,
}

singleton!(pub fn tools() -> Tools = Tools::default());

pub fn tool() -> Option<Tool> {
    Some(match &*TOOL.get() {
        "move" => Tool::Move,
        "rotate" => Tool::Rotate,
        "scale" => Tool::Scale,
        "pivot" => Tool::Pivot,
        "trackball" => Tool::Trackball,
        "tab-box" => Tool::TabBox,
        "jack" => Tool::Jack,
        _ => return None,
    })
}

/// Each tool starts with the axes in which it changes the fewest numbers. Some have no choice.
pub fn axes_setting() -> Option<Setting> {
    match tool()? {
        Tool::Move => Some(Setting::new("canvas.move-axes", "parent")),
        Tool::Rotate => Some(Setting::new("canvas.rotate-axes", "parent")),
        Tool::Scale => Some(Setting::new("canvas.scale-axes", "local")),
        Tool::Pivot => Some(Setting::new("canvas.pivot-axes", "local")),
        _ => None,
    }
}

/// The steps that matter to the tool, with their names.
pub fn steps() -> Vec<(Setting, &'static str)> {
    let all = [(DISTANCE, "Step of distances"), (DEGREES, "Step in degrees"), (FACTOR, "Step of factors")];
    match tool() {
        Some(Tool::Move | Tool::Pivot) => vec![all[0]],
        Some(Tool::Rotate | Tool::Trackball) => vec![all[1]],
        Some(Tool::Scale) => vec![all[2]],
        Some(Tool::TabBox) => vec![all[0], all[2]],
        _ => all.into(),
    }
}

pub fn choose_axes(value: &str) {
    axes_setting().into_iter().for_each(|setting| setting.set(value));
}

fn sight() -> Sight {
    Sight { camera: viewer::camera(), size: viewer::size() }
}

/// Brings handles and icons up to date. With no tool in hand, it does next to nothing.
pub fn refresh() {
    let state = tools();
    let (mut handles, mut icons) = (Vec::new(), Vec::new());
    match tool() {
        Some(_) if update::is_busy() => return,
        Some(tool) => {
            let (mut document, mut subject, sight) = (doc(), state.subject.borrow_mut(), sight());
            let (scene, picture, selected) =
                (document.scene(), document.picture(), document.selected().cloned());
            let now = (Rc::as_ptr(&scene), Rc::as_ptr(&picture), &selected);
            subject.take_if(|last| (last.scene.as_ptr(), last.picture.as_ptr(), &last.selected) != now);
            let subject = subject.get_or_insert_with(|| Subject {
                scene: Rc::downgrade(&scene),
                picture: Rc::downgrade(&picture),
                rig: match &selected {
                    Some(path) => Rig::of(&mut document, path),
                    None => Err("Click a shape or a light.".into()),
                },
                lamps: gizmo::lamps(&mut document),
                selected,
            });
            let axes = match axes_setting().map(Setting::get).as_deref() {
                Some("local") => Axes::Local,
                Some("world") => Axes::World,
                _ => Axes::Parent,
            };
            handles = subject.rig.as_ref().map(|rig| rig.handles(tool, axes, &sight)).unwrap_or_default();
            let icon = |lamp: &Lamp| Some((sight.pixel(lamp.position(&sight))?, lamp.clone()));
            icons = subject.lamps.iter().filter_map(icon).collect();
        }
        None if state.subject.take().is_none() => return,
        None => {}
    }
    state.handles.replace(handles);
    state.icons.replace(icons);
    show();
}

fn show() {
    let (state, mut svg) = (tools(), String::new());
    let (handles, mut active) = (state.handles.borrow(), state.active.borrow_mut());
    // Handles come and go as the selection turns, so the held one may have another index by now.
    let is_at = |index: usize, name: &str| handles.get(index).is_some_and(|handle| handle.name == name);
    let lit = active
        .as_ref()
        .and_then(|(index, name)| [*index].into_iter().chain(0..handles.len()).find(|&at| is_at(at, name)));
    active.take_if(|_| lit.is_none() && !state.is_held.get());
    for (index, handle) in handles.iter().enumerate() {
        drawing::handle(&mut svg, handle, lit == Some(index));
    }
    state.icons.borrow().iter().for_each(|(at, lamp)| drawing::lamp(&mut svg, lamp, *at));
    if *state.svg.borrow() != svg {
        host::element("handles").set_inner_html(&svg);
        state.svg.replace(svg);
    }
    if active.is_none() {
        let reason = state.subject.borrow().as_ref().and_then(|subject| subject.rig.as_ref().err().cloned());
        publish(
            state.status,
            reason.map_or("Drag a handle, or click it to type a value.".into(), |reason| reason.0),
        );
    }
}

/// The light whose icon is under a pixel, unless it is selected already.
fn lamp_at(pixel: Vec2) -> Option<Path> {
    let icons = tools().icons.borrow();
    let (_, lamp) = icons.iter().rfind(|(at, _)| at.distance(pixel) < ICON_RADIUS)?;
    let selected = tools().subject.borrow().as_ref()?.selected.clone();
    Some(lamp.path.clone()).filter(|path| Some(path) != selected.as_ref())
}

/// What a handle would change, in words.
fn effect(rig: &Rig, handle: &Handle) -> String {
    rig.target(handle).map_or_else(String::new, |(path, adds)| {
        format!("{} {}", if adds { "Adds a transform to" } else { "Changes" }, describe(&path))
    })
}

/// Lights up the handle under a free pointer, and tells whether there is one, or an icon.
pub fn hover(pixel: Option<Vec2>, inverts_snap: bool) -> bool {
    let state = tools();
    state.inverts_snap.set(inverts_snap);
    if state.is_held.get() || update::is_busy() {
        return false;
    }
    let (handles, subject) = (state.handles.borrow(), state.subject.borrow());
    let index = pixel.filter(|_| !handles.is_empty()).and_then(|pixel| handle_at(&handles, pixel));
    let active = index.map(|index| (index, handles[index].name.clone()));
    if state.active.replace(active.clone()) != active {
        if let (Some((index, name)), Some(Subject { rig: Ok(rig), .. })) = (active, &*subject) {
            state.status.set(format!("{name}. {}.", effect(rig, &handles[index])));
        }
        show();
    }
    let is_on_tool = index.is_some() || pixel.and_then(lamp_at).is_some();
    let _ = host::element("canvas").toggle_attribute_with_force("data-on-tool", is_on_tool);
    is_on_tool
}

struct Holding {
    drag: Option<gizmo::Drag>,
    pressed: Vec2,
    has_moved: bool,
    name: String,
    effect: String,
    /// What a click asks for.
    unit: Option<&'static str>,
    /// Whether a click selects what lies behind, as on a wide wash.
    is_see_through: bool,
}

pub fn press(event: &PointerEvent) -> Option<Box<dyn Drag>> {
    if event.button() != 0 || event.shift_key() || tool().is_none() || update::is_busy() {
        return None;
    }
    let (state, pressed) = (tools(), pointer::position(event));
    refresh();
    let lamp = lamp_at(pressed);
    if lamp.is_some() {
        selection::select(lamp.clone());
        refresh();
    }
    let mut holding = Holding {
        drag: None,
        pressed,
        has_moved: false,
        name: String::new(),
        effect: String::new(),
        unit: None,
        is_see_through: false,
    };
    let (handles, subject) = (state.handles.borrow(), state.subject.borrow());
    match (handle_at(&handles, pressed), &subject.as_ref()?.rig) {
        (Some(index), Ok(rig)) => {
            let handle = &handles[index];
            let grabbed = rig.grab(&mut doc(), handle, &sight(), pressed);
            holding.drag = grabbed.map_err(inform).ok();
            (holding.name, holding.effect) = (handle.name.clone(), effect(rig, handle));
            holding.is_see_through = handle.faint && handle.tint == Tint::Neutral;
            holding.unit = handle.unit().filter(|_| lamp.is_none());
            state.active.replace(Some((index, handle.name.clone())));
            state.is_held.set(true);
        }
        _ if lamp.is_some() => {}
        _ => return None,
    }
    Some(Box::new(holding))
}

fn apply(drag: &mut gizmo::Drag, outcome: ivlab::edit::Outcome) -> bool {
    let is_done = editing::apply(outcome);
    if let Some(path) = drag.take_selection() {
        selection::keep(path);
    }
    is_done
}

impl Drag for Holding {
    fn moved(&mut self, to: Vec2) {
        let Some(drag) = &mut self.drag else { return };
        if !self.has_moved && to.distance(self.pressed) > CLICK_SLACK / 2.0 {
            self.has_moved = true;
            editing::begin();
        }
        if !self.has_moved || !editing::in_gesture() {
            return;
        }
        let snap = Snap { distance: DISTANCE.number(), degrees: DEGREES.number(), factor: FACTOR.number() };
        let outcome = drag.follow(&doc(), to, (SNAP.is_on() != tools().inverts_snap.get()).then_some(snap));
        publish(tools().status, format!("{}: {}. {}.", self.name, drag.readout, self.effect));
        if !apply(drag, outcome) {
            self.drag = None;
        }
    }

    fn released(&mut self, at: Vec2) {
        editing::finish();
        let_go();
        if self.has_moved {
            return;
        }
        if self.is_see_through {
            selection::pick(pointer::in_view(at));
        } else if let Some((drag, unit)) = self.drag.take().zip(self.unit) {
            tools().waiting.replace(Some(drag));
            tools().question.set(Some(format!("{} ({unit})", self.name)));
        }
    }

    fn cancelled(&mut self) {
        editing::cancel();
        let_go();
    }
}

fn let_go() {
    tools().is_held.set(false);
    tools().active.take();
    show();
}

/// Answers the open question, or with `None` dismisses it. An answer that is no number leaves it open.
pub fn answer(text: Option<&str>) {
    let Some(mut drag) = tools().waiting.take() else { return };
    let outcome = text.map(|text| drag.enter(&doc(), text));
    if outcome.is_some_and(|outcome| !apply(&mut drag, outcome)) {
        tools().waiting.replace(Some(drag));
    } else {
        tools().question.set(None);
    }
}

pub fn add_light(kind: Kind) {
    let outcome = staging::add_light(&mut doc(), kind, &viewer::chosen_camera().unwrap_or_default());
    if actions::carry_out(outcome) && tool().is_none() {
        TOOL.set("move");
    }
}
