//! Lessons in the page.
//!
//! A student's lesson is held here, apart from the document. Each step opens as an ordinary scene, which
//! is saved like any other once it changes, with a [`Mark`] that leads back to its step. A writer's
//! lesson is the workspace itself.

mod exercise;
mod feedback;
pub mod menu;
mod panel;
mod preview;
mod prose;
mod shelf;
mod stage;
mod study;
mod writer;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use ivlab::exchange::Manifest;
use ivlab::teach::lesson::{Lesson, Step};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use self::shelf::Source;
pub use self::study::{open_address, settle, short_address, whole_fragment};
pub use self::writer::{cursor_moved, new_lesson, problems};
use crate::state::{doc, publish, singleton};
use crate::ui::layout;
use crate::{host, layers};

/// The start of a fragment that names a lesson.
pub const PREFIX: &str = "lesson=";
/// The key of the [`Mark`] in a manifest's view.
const MARK: &str = "lesson";
/// The key of a saved scene's name in *My scenes*. Links leave it out.
const NAME: &str = "lesson.name";

/// The lesson's key, the step's id, and the edition of the step's scene.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Mark(String, String, u32);

impl Mark {
    fn of(manifest: &Manifest) -> Option<Self> {
        serde_json::from_str(manifest.view.get(MARK)?).ok()
    }

    fn as_view(&self) -> BTreeMap<String, String> {
        [(MARK.to_owned(), host::json(self))].into()
    }
}

#[derive(Default)]
struct Session {
    lesson: RefCell<Rc<Lesson>>,
    /// Where a student's lesson came from. A writer has none.
    source: RefCell<Option<Rc<Source>>>,
    index: Cell<usize>,
    /// What the open scene is saved with. It is there before its lesson has arrived.
    mark: RefCell<Option<Mark>>,
    /// The lesson's title and the step's, which the scene keeps when the lesson is closed or removed.
    name: RefCell<Option<String>>,
    is_open: Cell<bool>,
    is_writing: RwSignal<bool>,
    /// Fires when the lesson or the step is another.
    changed: Trigger,
}

singleton!(fn session() -> Session = Session::default());

fn lesson() -> Rc<Lesson> {
    session().lesson.borrow().clone()
}

fn source() -> Option<Rc<Source>> {
    session().source.borrow().clone()
}

fn index() -> usize {
    session().index.get()
}

fn step() -> Option<Step> {
    lesson().steps.get(index()).cloned()
}

fn is_open() -> bool {
    session().is_open.get()
}

/// Whether the step needs the clock even while the student's scene stands still.
pub fn needs_clock() -> bool {
    let moves = |step: &Step| {
        step.exercise.as_ref().is_some_and(|exercise| step.view.play || !exercise.times.is_empty())
    };
    is_open() && lesson().steps.get(index()).is_some_and(moves)
}

/// Puts a step in the panel.
fn show(lesson: Rc<Lesson>, source: Option<Rc<Source>>, index: usize) {
    let session = session();
    publish(session.is_writing, source.is_none());
    session.index.set(index.min(lesson.steps.len().saturating_sub(1)));
    let step = lesson.steps.get(index).filter(|_| source.is_some());
    let name = step.map_or_else(|| lesson.title.clone(), |step| format!("{}: {}", lesson.title, step.title));
    session.name.replace(Some(name).filter(|_| !lesson.title.is_empty()));
    session.lesson.replace(lesson);
    session.source.replace(source);
    if !session.is_open.replace(true) {
        layout::set_lesson(Some(panel::content));
    }
    exercise::begin();
    session.changed.notify();
}

fn close() {
    if session().is_open.take() {
        layout::set_lesson(None);
        session().lesson.take();
        session().source.take();
        layers::hide(exercise::LAYER);
    }
}

/// Goes to a step by its place in the lesson, if there is one.
fn go(index: usize) {
    match source() {
        _ if index >= lesson().steps.len() => {}
        Some(source) => study::go(source, index),
        None => writer::go(index),
    }
}

/// Goes some steps on or back, from the step that was last asked for.
fn turn(by: isize) {
    if let Some(index) = study::wanted().unwrap_or_else(index).checked_add_signed(by) {
        go(index);
    }
}

/// To be called when a scene has taken the open one's place.
/// A lesson that `is_own` opens for writing, and any other as a student sees it.
pub fn scene_opened(manifest: &Manifest, is_own: bool) {
    let is_lesson = Lesson::find(doc().names()).is_some();
    let mark = Mark::of(manifest);
    session().mark.replace(mark.clone().filter(|_| !is_lesson));
    session().name.replace(manifest.view.get(NAME).cloned());
    // A lesson reads scenes of its own, and one of those may be what brought the page down.
    if doc().is_suspended() {
        let manifest = manifest.clone();
        crate::recovery::put_off(Box::new(move || scene_opened(&manifest, is_own)));
        return close();
    }
    match mark {
        _ if is_lesson && is_own => writer::begin(),
        _ if is_lesson => study::adopt_workspace(mark.map(|mark| mark.1), None),
        Some(mark) => study::rejoin(mark, manifest.clock.is_some()),
        None => close(),
    }
}

/// Adds the scene's step to what is saved and shared with it.
pub fn with_mark(mut view: BTreeMap<String, String>) -> BTreeMap<String, String> {
    view.remove(MARK);
    view.remove(NAME);
    view.extend(session().mark.borrow().iter().flat_map(Mark::as_view));
    view
}

/// Adds the name of the scene's lesson to what is saved with it.
pub fn with_name(mut view: BTreeMap<String, String>) -> BTreeMap<String, String> {
    view.extend(session().name.borrow().clone().map(|name| (NAME.to_owned(), name)));
    view
}

/// The name of the lesson that a saved scene belongs to. A scene from an older version has only its mark.
pub fn name_in(manifest: &Manifest) -> Option<String> {
    let by_mark = || {
        let Mark(key, step, _) = Mark::of(manifest)?;
        Some(format!("{}: {step}", untrack(|| shelf::record(&key))?.title))
    };
    manifest.view.get(NAME).cloned().or_else(by_mark)
}

/// To be called when files were added, removed or renamed, which can make or unmake a writer's lesson.
pub fn files_changed() {
    let is_lesson = Lesson::find(doc().names()).is_some();
    match (is_lesson, is_open() && source().is_none()) {
        (true, false) => writer::begin(),
        (false, true) => {
            session().name.take();
            close();
        }
        _ => {}
    }
}
