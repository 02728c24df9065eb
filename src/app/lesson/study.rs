//! A student's way through a lesson: opening it, changing step, starting again and handing in.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::pin::Pin;
use std::rc::Rc;

use ivlab::document::Document;
use ivlab::edit::Edit;
use ivlab::exchange::{Error, File, Manifest, link};
use ivlab::teach::lesson::{Lesson, Step};
use js_sys::Promise;
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::{JsFuture, future_to_promise};

use super::shelf::{self, Source};
use super::{Mark, PREFIX, session, source, stage, step};
use crate::autosave::{self, Origin};
use crate::saved::SavedScene;
use crate::state::{attempt, complain, doc, inform, singleton};
use crate::ui::layout;
use crate::{editing, host, library, saved, selection, update, visits, workspace};

/// The most bytes of a lesson that are packed into the address at each step.
const MAX_CARRIED: usize = 200_000;

type Task = Pin<Box<dyn Future<Output = Result<(), String>>>>;

/// Steps open one at a time, and of those that wait only the last, however fast the clicker is pressed.
#[derive(Default)]
struct Queue {
    next: RefCell<Option<Task>>,
    running: RefCell<Option<Promise>>,
    wanted: Cell<Option<usize>>,
    /// The lesson whose step is being opened.
    opening: RefCell<Option<Rc<Source>>>,
}

// What was typed in each step, in an embed, which saves nothing.
singleton!(fn unsaved() -> RefCell<BTreeMap<Mark, Vec<File<'static>>>> = RefCell::default());
singleton!(fn queue() -> Queue = Queue::default());

fn enqueue(task: impl Future<Output = Result<(), String>> + 'static) {
    queue().next.replace(Some(Box::pin(task)));
    if queue().running.borrow().is_none() {
        queue().running.replace(Some(future_to_promise(async {
            while let Some(task) = queue().next.take() {
                task.await.unwrap_or_else(complain);
            }
            queue().running.take();
            queue().wanted.take();
            Ok(JsValue::UNDEFINED)
        })));
    }
}

/// Returns when the step that was asked for is open.
pub async fn settle() {
    let running = queue().running.borrow().clone();
    if let Some(running) = running {
        let _ = JsFuture::from(running).await;
    }
}

/// The step that is on its way.
pub fn wanted() -> Option<usize> {
    queue().wanted.get()
}

pub fn go(source: Rc<Source>, index: usize) {
    queue().wanted.set(Some(index));
    enqueue(open_step(source, index));
}

/// A step by its id or its number. Without one, it is where the student left off.
fn index_of(source: &Source, step: Option<&str>) -> Option<usize> {
    let steps = &source.lesson.steps;
    let by_id = |id: &str| steps.iter().position(|step| step.id == id);
    let Some(step) = step else {
        let record = untrack(|| shelf::record(&source.key));
        return record.and_then(|record| by_id(&record.step)).or(Some(0));
    };
    by_id(step).or_else(|| step.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < steps.len()))
}

async fn enter(source: Rc<Source>, step: Option<String>) -> Result<(), String> {
    let index = index_of(&source, step.as_deref());
    open_step(source, index.unwrap_or(0)).await?;
    if index.is_none() {
        inform(format!("This lesson has no step {}, so it starts from the first.", step.unwrap_or_default()));
    }
    Ok(())
}

/// Another lesson than the open one is a new entry of the browser's history.
pub fn open(key: String, step: Option<String>) {
    enqueue(async move {
        let wanted = shelf::load(&key).await?;
        if source().is_none_or(|open| open.key != key) {
            autosave::may_leave()?;
            visits::push();
        }
        enter(wanted, step).await
    });
}

/// Takes what follows `#lesson=`.
pub async fn open_address(address: &str) -> Result<(), String> {
    let (key, step) = address.split_once("&step=").map_or((address, None), |(key, step)| (key, Some(step)));
    let step = step.map(|step| js_sys::decode_uri_component(step).map_or_else(|_| step.into(), String::from));
    enqueue(enter(shelf::load(key).await?, step));
    settle().await;
    Ok(())
}

fn address(key: &str, step: &str) -> String {
    format!("{PREFIX}{key}&step={}", js_sys::encode_uri_component(step))
}

/// What the address bar shows. People copy that, so where it can it holds a lesson that is not built in.
fn page_address(source: &Source, step: &Step) -> String {
    let size: usize = source.files.iter().map(|file| file.bytes.len()).sum();
    let is_carried = !shelf::is_built_in(&source.key) && source.key != shelf::TRIAL && size <= MAX_CARRIED;
    let carried = is_carried.then(|| encode(source, step, &source.files).ok()).flatten();
    carried.unwrap_or_else(|| address(&source.key, &step.id))
}

fn encode(source: &Source, step: &Step, files: &[File]) -> Result<String, Error> {
    let view = Mark(String::new(), step.id.clone(), 0).as_view();
    link::encode(&Manifest { main: source.lesson.file.clone(), view, ..Manifest::default() }, files)
}

/// Opens the workspace, which is a lesson, as a student sees it.
pub fn adopt_workspace(step: Option<String>, key: Option<&str>) {
    let has_key = key.is_some();
    match Source::new(key, workspace::owned_files()) {
        Ok(mut source) => enqueue(async move {
            source.query.replace(library::source());
            if !has_key {
                source.place_among_kept().await;
            }
            let source = Rc::new(source);
            let kept = source.keep().await;
            enter(source, step).await.and(kept)
        }),
        Err(reason) => {
            super::writer::begin();
            complain(reason);
        }
    }
}

/// Shows the step that the open scene belongs to. If its lesson is not here, the scene stands alone.
pub fn rejoin(mark: Mark, has_clock: bool) {
    let join = |source: Rc<Source>, id: &str| {
        let Some(index) = source.lesson.steps.iter().position(|step| step.id == id) else {
            return super::close();
        };
        shelf::change_record(&source.key, |record| record.visit(&source.lesson, &source.lesson.steps[index]));
        super::show(source.lesson.clone(), Some(source), index);
    };
    if let Some(source) = queue().opening.take().filter(|source| source.key == mark.0) {
        return join(source, &mark.1);
    }
    super::close();
    enqueue(async move {
        let source = shelf::load(&mark.0).await;
        if let Some(source) = source.ok().filter(|_| session().mark.borrow().as_ref() == Some(&mark)) {
            join(source, &mark.1);
            step().filter(|_| !has_clock).inspect(|step| stage::set_clock(&step.view));
        }
        Ok(())
    });
}

/// The scene that a step begins with, as files with the main one first.
pub fn start_of(lesson: &Lesson, step: &Step) -> Result<Vec<File<'static>>, String> {
    Ok(files_of(&match step.view.scene {
        Some(_) => lesson.open(step).map_err(|problem| format!("{}, {problem}.", lesson.file))?,
        None => blank(),
    }))
}

fn files_of(document: &Document) -> Vec<File<'static>> {
    let mut names: Vec<_> = document.names().collect();
    names.sort_by_key(|name| *name != document.main());
    names.into_iter().filter_map(|name| Some(File::new(name, document.bytes(name)?.into_owned()))).collect()
}

/// What a step shows whose own scene cannot be opened.
pub fn blank_files() -> Vec<File<'static>> {
    files_of(&blank())
}

fn blank() -> Document {
    Document::from_text("scene.iv", "#Inventor V2.1 ascii\n")
}

/// The latest of the student's versions of a step's scene.
async fn saved_work(mark: &Mark) -> Option<SavedScene> {
    if autosave::is_disabled() {
        let open = session().mark.borrow().clone();
        unsaved().borrow_mut().extend(open.map(|open| (open, workspace::owned_files())));
        return None;
    }
    autosave::save();
    let belongs = |manifest: Manifest| Mark::of(&manifest).as_ref() == Some(mark);
    saved::saved_scenes().await.ok()?.into_iter().find(|scene| scene.manifest().is_ok_and(belongs))
}

/// Whether the open scene is the student's own version of the step's.
pub fn is_changed() -> bool {
    source().is_some() && (autosave::is_own() || autosave::is_disabled() && untouched().is_none())
}

async fn open_step(source: Rc<Source>, index: usize) -> Result<(), String> {
    let step = &source.lesson.steps[index];
    let mark = Mark(source.key.clone(), step.id.clone(), source.lesson.edition(step));
    let work = saved_work(&mark).await;
    let panes = untrack(|| layout::PANES.get());
    queue().opening.replace(Some(source.clone()));
    let opened = match work {
        Some(work) if autosave::id().as_ref() == Some(&work.id) => Ok(()),
        Some(work) => saved::open_saved(work).await,
        None => {
            // A step whose scene cannot be opened still has its text, and the steps after it.
            let start =
                unsaved().borrow().get(&mark).cloned().map_or_else(|| start_of(&source.lesson, step), Ok);
            let files = start.clone().unwrap_or_else(|_| blank_files());
            let manifest =
                Manifest { main: files[0].name.clone(), view: mark.as_view(), ..Manifest::default() };
            workspace::open_stored(&manifest, files, Origin::Address)
                .map(|()| start.map(drop).unwrap_or_else(complain))
        }
    };
    queue().opening.take();
    opened?;
    // The choice of panes is the reader's, and lasts from step to step.
    layout::PANES.set(&panes);
    library::set_address(&format!("#{}", page_address(&source, step)), false);
    update::settle().await;
    if session().mark.borrow().as_ref() == Some(&mark) {
        stage::set_up(&step.view);
        selection::show();
        update::settle().await;
    }
    Ok(())
}

/// Puts the step's own text back, as an edit that can be undone.
pub fn start_again() {
    let (Some(source), Some(step)) = (source(), step()) else { return };
    let Ok(files) = start_of(&source.lesson, &step).map_err(complain) else { return };
    let mut start = Document::new();
    let mut has_other_files = doc().main() != files[0].name.as_str();
    // The main file comes last, so that it stays in the editor.
    for File { name, bytes } in files.iter().rev() {
        let _ = start.insert(name, bytes.to_vec());
        let old = doc().text(name).map(|text| text.as_str().to_owned());
        match (old, start.text(name)) {
            (Some(old), Some(new)) if old == new.as_str() => {}
            (Some(old), Some(new)) => {
                _ = editing::apply(Ok(vec![Edit::new(name, 0..old.len(), new.as_str())]))
            }
            _ => {
                workspace::insert(&mut doc(), name, bytes.to_vec()).unwrap_or_else(complain);
                has_other_files = true;
            }
        }
    }
    // A change of files makes a version, which would stand before the student's work in the history.
    if has_other_files {
        workspace::set_main(&files[0].name);
    } else {
        workspace::show(&files[0].name);
    }
    inform("This is the lesson's own scene again. Undo brings yours back.");
    attempt(async move {
        update::settle().await;
        stage::set_up(&step.view);
        Ok(())
    });
}

/// The open step and its lesson, unless the scene is no longer the step's own.
fn untouched() -> Option<(Rc<Source>, Step)> {
    let (source, step) = (source()?, step()?);
    (start_of(&source.lesson, &step).ok()? == workspace::owned_files()).then_some((source, step))
}

/// What follows the page's address to name the open step of a built-in or a hosted lesson.
pub fn short_address() -> Option<String> {
    let (source, step) = untouched()?;
    if shelf::is_built_in(&source.key) {
        return Some(format!("#{}", address(&source.key, &step.id)));
    }
    let query = source.query.borrow().clone()?;
    Some(format!("{query}#{}{}", crate::share::links::VIEW, encode(&source, &step, &[]).ok()?))
}

/// What a link holds in the scene's place, for a lesson that its reader would not have: all of it.
pub fn whole_fragment() -> Option<Result<String, Error>> {
    let (source, step) = untouched().filter(|(source, _)| !shelf::is_built_in(&source.key))?;
    Some(encode(&source, &step, &source.files))
}

/// One file, or a zip archive of several. `ivlab grade` reads both.
pub fn download_answer() {
    if workspace::names().len() > 1 {
        return workspace::download_all();
    }
    workspace::download_file();
}

pub fn copy_answer() {
    attempt(async {
        let url = library::share_url()?;
        host::copy_text(&url).await.map_err(|_| "The link could not be copied. Share shows it.")?;
        inform("The link to your answer is copied.");
        Ok(())
    });
}

/// The scene stays, as the student's own or as a plain one.
pub fn leave() {
    super::close();
    if !autosave::is_own() {
        session().mark.take();
        session().name.take();
    }
    library::clear_address();
}
