//! Writing a lesson. The workspace is the lesson, and the panel shows the step that the cursor is in.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use ivlab::document::Diagnostic;
use ivlab::edit::Edit;
use ivlab::exchange::{File, Manifest};
use ivlab::syntax::Severity;
use ivlab::teach::lesson::draft::{self, Screen};
use ivlab::teach::lesson::{Lesson, Problem, Step};
use leptos::prelude::*;

use super::preview::{self, beside, draw, drawn_scene};
use super::prose::{action, element, tool, words};
use super::shelf::{self, TRIAL};
use super::{index, lesson, session, source, step, study};
use crate::autosave::{self, Origin};
use crate::clock::clock;
use crate::state::{app, attempt, complain, doc, inform, open_file, singleton};
use crate::ui::icons;
use crate::{bridge, editing, resources, saved, settings, update, viewer, visits, workspace};

const FILE: &str = "lesson.md";
const PREVIEW_PAUSE: Duration = Duration::from_millis(150);
/// Looking for mistakes runs every exercise, so it waits for longer.
const VERIFY_PAUSE: Duration = Duration::from_millis(700);

#[derive(Default)]
struct Writer {
    /// Where the cursor has moved to in the Markdown, until the preview has followed.
    cursor: Cell<Option<usize>>,
    /// The name of the `scene` block that the cursor is in.
    block: RefCell<Option<String>>,
    preview: Cell<Option<TimeoutHandle>>,
    verify: Cell<Option<TimeoutHandle>>,
    problems: RefCell<Vec<Problem>>,
}

singleton!(fn writer() -> Writer = Writer::default());

fn is_writing() -> bool {
    super::is_open() && source().is_none()
}

fn put_off(timer: &Cell<Option<TimeoutHandle>>, wait: Duration, run: fn()) {
    timer.take().inspect(TimeoutHandle::clear);
    timer.set(set_timeout_with_handle(run, wait).ok());
}

fn text() -> String {
    bridge::with_text(&lesson().file, |text| text.as_str().to_owned())
}

/// Starts to preview the open workspace, at a step that has the drawn scene.
pub fn begin() {
    let Some(read) = workspace::with_files(shelf::read) else { return };
    let main = workspace::main_file();
    let shows_main = |scene: &String| main.ends_with(scene);
    let index = read.steps.iter().position(|step| step.view.scene.as_ref().is_some_and(shows_main));
    session().mark.take();
    writer().cursor.take();
    writer().block.take();
    writer().problems.replace(read.problems.clone());
    super::show(Rc::new(read), None, index.unwrap_or(0));
    // What was saved names only a file of the workspace, which may not be what the step shows.
    match staged().filter(|_| open_file() == lesson().file) {
        Some(step) if index.is_some() => preview::refresh(&step),
        Some(step) => preview::set_up(&step),
        None => {}
    }
    put_off(&writer().verify, VERIFY_PAUSE, verify);
}

/// Follows the text and the open file for as long as the view that calls it lives.
pub fn watch() {
    Effect::new(|| {
        app().revision.track();
        if is_writing() {
            put_off(&writer().preview, PREVIEW_PAUSE, preview);
        }
    });
    // A scene that is opened in the editor is drawn, so that a target can be built by eye.
    Effect::new(|| {
        let open = app().open.get();
        let is_apart = || !doc().scene().files.iter().any(|file| **file == *open);
        if is_writing() && open != lesson().file && workspace::is_text(&open) && is_apart() {
            untrack(|| draw(&open));
        }
    });
}

pub fn cursor_moved(offset: usize) {
    if is_writing() && open_file() == lesson().file {
        writer().cursor.set(Some(offset));
        put_off(&writer().preview, PREVIEW_PAUSE, preview);
    }
}

/// What to draw: the panel's step, or the scene whose block the cursor is in, as it is written.
fn staged() -> Option<Step> {
    let mut step = step()?;
    if let Some(name) = writer().block.borrow().clone() {
        if step.view.scene.as_ref() != Some(&name) {
            (step.view.select, step.view.marks) = Default::default();
        }
        (step.view.scene, step.view.set) = (Some(name), Vec::new());
    }
    Some(step)
}

/// The step that a `scene` block belongs to: the panel's if that uses the scene, or else the first that does.
fn user_of(lesson: &Lesson, scene: &str) -> usize {
    let uses = |step: &Step| {
        step.view.scene.iter().chain(step.exercise.iter().map(|task| &task.target)).any(|name| name == scene)
    };
    let is_open_step = lesson.steps.get(index()).is_some_and(uses);
    lesson.steps.iter().position(uses).filter(|_| !is_open_step).unwrap_or_else(index)
}

fn preview() {
    let Some(read) = is_writing().then(|| workspace::with_files(shelf::read)).flatten() else { return };
    let (cursor, old) = (writer().cursor.take(), staged().map(|step| step.view));
    let wanted = cursor.map_or_else(index, |at| {
        bridge::with_text(&read.file, |text| {
            let block = draft::scene_at(text.as_str(), at).filter(|name| read.files.contains_key(*name));
            writer().block.replace(block.map(str::to_owned));
            let line = text.line_column(at).0;
            let around = || read.steps.iter().rposition(|step| step.line <= line).unwrap_or(0);
            block.map_or_else(around, |name| user_of(&read, name))
        })
    });
    let (is_new, moves) = (read != *lesson(), wanted != index());
    if is_new {
        put_off(&writer().verify, VERIFY_PAUSE, verify);
    }
    if is_new || moves {
        super::show(Rc::new(read), None, wanted);
    }
    let Some(step) = staged() else { return };
    if moves || Some(&step.view) != old.as_ref() {
        preview::set_up(&step);
    } else if (is_new || cursor.is_some()) && open_file() == lesson().file {
        preview::refresh(&step);
    }
}

fn verify() {
    if is_writing() {
        writer().problems.replace(lesson().verify());
        update::refresh_panels();
    }
}

fn line_start(text: &str, line: usize) -> usize {
    text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum()
}

pub fn go(index: usize) {
    preview();
    if let Some(step) = lesson().steps.get(index) {
        let offset = line_start(&text(), step.line);
        bridge::go_to(&lesson().file, offset, false);
        writer().cursor.set(Some(offset));
        preview();
    }
}

/// Opens a lesson as the user's own, with each scene as a file, where all the tools can work on it.
fn open_copy(original: &Lesson, text: &str) -> Result<(), String> {
    let mut files: Vec<_> =
        original.files.iter().map(|(name, bytes)| File::new(name, bytes.clone())).collect();
    files.push(File::new(FILE, draft::without_scenes(text).into_bytes()));
    let first = original.steps.iter().find_map(|step| step.view.scene.clone());
    let main = first.filter(|name| original.files.contains_key(name)).unwrap_or_else(|| FILE.into());
    let manifest = Manifest { main, open: Some(FILE.into()), ..Manifest::default() };
    autosave::may_leave()?;
    visits::push();
    workspace::open_stored(&manifest, files, Origin::Template)?;
    step().iter().for_each(preview::set_up);
    Ok(())
}

pub fn new_lesson() {
    attempt(async {
        let text = String::from_utf8_lossy(&resources::fetch("assets/new-lesson.md").await?).into_owned();
        open_copy(&Lesson::read(FILE, &text, []), &text)
    });
}

pub fn edit_copy() {
    let Some(source) = source() else { return };
    let file = source.files.iter().find(|file| file.name == source.lesson.file);
    let text = file.and_then(|file| ivlab::syntax::import(file.bytes.to_vec()).ok()).map(|read| read.text);
    open_copy(&source.lesson, &text.unwrap_or_default()).unwrap_or_else(complain);
}

fn try_out() {
    // The draft must have a place of its own to come back to, even if it has not changed yet.
    autosave::files_changed();
    let draft = autosave::id();
    shelf::change_record(TRIAL, |record| {
        *record = Default::default();
        record.draft = draft;
    });
    study::adopt_workspace(step().map(|step| step.id), Some(TRIAL));
}

pub fn resume() {
    attempt(async {
        let (id, at) = (untrack(|| shelf::record(TRIAL)).and_then(|record| record.draft), index());
        let scenes = saved::saved_scenes().await.unwrap_or_default();
        match scenes.into_iter().find(|scene| Some(&scene.id) == id.as_ref()) {
            Some(scene) => saved::open_saved(scene).await?,
            None => edit_copy(),
        }
        go(at);
        Ok(())
    });
}

fn change((range, insert): (std::ops::Range<usize>, String)) {
    editing::apply(Ok(vec![Edit::new(&lesson().file, range, insert)]));
}

fn view_lines() -> Option<Vec<String>> {
    let (Some(scene), Some(camera)) = (drawn_scene(), viewer::chosen_camera()) else {
        inform("First open a scene, which the step can show.");
        return None;
    };
    let (tab, settings) = (app().side.get_untracked(), &settings::shared());
    let screen = Screen { scene: &scene, camera, is_playing: clock().is_playing(), tab, settings };
    Some(draft::view_lines(&mut doc(), &screen))
}

fn use_view() {
    let Some(lines) = view_lines() else { return };
    let Some(written) = draft::write_view(&text(), index(), &lines) else { return add_step() };
    change(written);
    go(index());
}

fn add(step: &str) {
    let next = (index() + 1).min(lesson().steps.len());
    change(draft::insert_step(&text(), index(), step));
    go(next);
}

fn add_step() {
    if let Some(lines) = view_lines() {
        add(&format!("## A new step\n\n```step\n{}\n```\n\nSay what to look at.", lines.join("\n")));
    }
}

/// Both of its scenes begin as copies of the drawn one.
fn add_exercise() {
    let (names, main) = (workspace::names(), doc().main().to_owned());
    let Some(bytes) = drawn_scene().and_then(|_| doc().bytes(&main).map(|bytes| bytes.into_owned())) else {
        return inform("First open a scene, which the exercise can start from.");
    };
    let pair = |count: usize| [format!("start{count}.iv"), format!("target{count}.iv")];
    let is_free = |pair: &[String; 2]| pair.iter().all(|name| !names.contains(&beside(name)));
    let [start, target] = (1..).map(pair).find(is_free).unwrap_or_default();
    for name in [&start, &target] {
        workspace::insert(&mut doc(), &beside(name), bytes.clone()).unwrap_or_else(complain);
    }
    autosave::files_changed();
    add(&format!(
        "## A new exercise\n\n```exercise\nstart: {start}\ntarget: {target}\nhint: A first hint.\n```\n\n\
         Say what to do. The student edits `{start}` until it matches `{target}`, which is your solution."
    ));
}

/// The lesson's scenes that are not files of the workspace.
fn inner_scenes() -> Vec<String> {
    lesson().files.keys().filter(|name| doc().bytes(&beside(name)).is_none()).cloned().collect()
}

fn move_scenes_out() {
    preview();
    for name in inner_scenes() {
        workspace::insert(&mut doc(), &beside(&name), lesson().files[&name].clone()).unwrap_or_else(complain);
    }
    let text = text();
    change((0..text.len(), draft::without_scenes(&text)));
    autosave::files_changed();
    go(index());
    step().iter().for_each(preview::set_up);
}

pub fn tools() -> Vec<AnyView> {
    if !session().is_writing.get() {
        return Vec::new();
    }
    let buttons = vec![
        tool(icons::CAMERA, "Use this view", use_view),
        tool(icons::PLAY, "Try as a student", try_out),
        tool(icons::PLUS, "Add a step", add_step),
        tool(icons::PLUS, "Add an exercise", add_exercise),
    ];
    vec![element("div", "writing-tools", buttons)]
}

pub fn offer() -> Vec<AnyView> {
    session().changed.track();
    if inner_scenes().is_empty() {
        return Vec::new();
    }
    let note = words("span", "grow", "The tools change files, not scene blocks.");
    vec![element("p", "pair", vec![note, action("offer", "Make them files", move_scenes_out)])]
}

/// The document's problems, and after them the mistakes of the lesson that is being written.
pub fn problems() -> Vec<Diagnostic> {
    let (mut all, file) = (doc().diagnostics(), &lesson().file);
    let document = doc();
    let Some(text) = document.text(file).filter(|_| is_writing()) else { return all };
    // A lesson without a scene is its own main file, and still no Inventor.
    // The mistakes of a preview's scene are among the lesson's, at their own lines.
    all.retain(|problem| problem.file != *file && document.previewed(&problem.file).is_none());
    for Problem { line, message } in writer().problems.borrow().iter().cloned() {
        let span = text.line_span(line_start(text.as_str(), line));
        all.push(Diagnostic {
            severity: Severity::Error,
            message,
            hint: None,
            file: file.clone(),
            span,
            line,
            column: 1,
        });
    }
    all
}
