//! The open exercise: its ghost on the canvas, and the check that follows each pause in typing.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::time::Duration;

use glam::Affine3A;
use ivlab::overlay::{Overlay, Pen};
use ivlab::scene::Scene;
use ivlab::teach::lesson::{Checker, Verdict, unfilled};
use ivlab::traverse::Fragment;
use leptos::prelude::*;

use super::{lesson, shelf, source, step, study};
use crate::clock::clock;
use crate::settings::Setting;
use crate::state::{app, doc, inform, publish, singleton};
use crate::ui::layout;
use crate::{editing, layers, update};

pub const LAYER: &str = "exercise";
const PAUSE: Duration = Duration::from_millis(400);
/// `ghost` draws the target over the student's scene, `target` in its place, and `mine` not at all.
pub const SHOWN: Setting = Setting::new("lesson.shown", "ghost");

#[derive(Default)]
pub struct Exercise {
    checker: RefCell<Option<Checker>>,
    /// The scene that the verdict is about.
    checked: RefCell<Weak<Scene>>,
    timer: Cell<Option<TimeoutHandle>>,
    /// An error says why there is no checking.
    pub verdict: RwSignal<Option<Result<Verdict, String>>>,
    /// Whether the student has changed the scene or has asked what is off.
    pub has_begun: RwSignal<bool>,
    pub hints: RwSignal<usize>,
    /// The ghost's part that the student has asked about.
    pub pointed: RwSignal<Option<u32>>,
}

singleton!(pub fn state() -> Exercise = Exercise::default());

/// To be called when the panel has another step.
pub fn begin() {
    let state = state();
    let checker = step().filter(|step| step.exercise.is_some()).map(|step| Checker::new(&lesson(), &step));
    let problem = checker.as_ref().and_then(|checker| checker.as_ref().err());
    publish(state.verdict, problem.map(|problem| Err(problem.to_string())));
    publish(state.has_begun, false);
    publish(state.hints, 0);
    publish(state.pointed, None);
    state.checked.take();
    state.checker.replace(checker.and_then(Result::ok));
    if state.checker.borrow().is_some() {
        layers::show(LAYER, |overlay| untrack(|| draw(overlay)));
        check_after(Duration::ZERO);
    } else {
        layers::hide(LAYER);
    }
}

/// Follows the text and the clock for as long as the view that calls it lives.
pub fn watch() {
    Effect::new(|| {
        app().revision.track();
        check_after(PAUSE);
    });
    Effect::new(|| {
        clock().time.track();
        state().pointed.track();
        state().verdict.track();
        SHOWN.get();
        layers::redraw();
    });
}

fn check_after(wait: Duration) {
    state().timer.take().inspect(TimeoutHandle::clear);
    state().timer.set(set_timeout_with_handle(check, wait).ok());
}

fn check() {
    let state = state();
    if !super::is_open() {
        return;
    }
    if update::is_busy() || editing::in_gesture() {
        return check_after(PAUSE);
    }
    let scene = Rc::downgrade(&doc().scene());
    if state.checked.replace(scene.clone()).ptr_eq(&scene) {
        return;
    }
    let verdict = state.checker.borrow_mut().as_mut().map(|checker| checker.check(&mut doc()));
    let Some(verdict) = verdict else { return };
    state.checked.replace(Rc::downgrade(&doc().scene()));
    // An answer that came by link is somebody else's, and earns no tick.
    if let (Some(source), Some(step), true) = (source(), step(), study::is_changed()) {
        publish(state.has_begun, true);
        if verdict.passed() {
            shelf::change_record(&source.key, |record| _ = record.solved.insert(step.id));
            // On a phone the editor has taken the lesson's place.
            if untrack(|| layout::is_compact() && !is_solved()) {
                inform("Solved. Your scene matches the target.");
            }
        }
    }
    publish(state.pointed, None);
    state.verdict.set(Some(Ok(verdict)));
}

pub fn is_solved() -> bool {
    state().verdict.with(|verdict| matches!(verdict, Some(Ok(verdict)) if verdict.passed()))
}

/// The target at the scene's time and parameter values.
pub fn ghost() -> Option<Rc<Fragment>> {
    state().checker.borrow_mut().as_mut().map(|checker| checker.ghost(&mut doc()))
}

fn draw(overlay: &mut Overlay) {
    if SHOWN.is("mine") || SHOWN.is("ghost") && is_solved() {
        return;
    }
    let Some(ghost) = ghost() else { return };
    if SHOWN.is("target") {
        overlay.scene = Some(ghost);
        return;
    }
    let pen = Pen::new(layers::color("--violet"), 2.0);
    let unmatched = state().verdict.get().and_then(Result::ok).unwrap_or_default().unmatched;
    let own = doc().picture().root.clone();
    for parts in unfilled(&ghost, &own, &unmatched) {
        overlay.ghost(pen.opacity(80), &ghost, &parts, Affine3A::IDENTITY);
    }
    if let Some(part) = state().pointed.get().filter(|part| *part < ghost.instances) {
        overlay.ghost(pen.on_top().opacity(130), &ghost, &(part..part + 1), Affine3A::IDENTITY);
    }
}
