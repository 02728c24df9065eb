//! Where lessons and progress are kept: the built-in lessons on the server, the rest in this browser.

use std::cell::RefCell;
use std::rc::Rc;

use ivlab::exchange::File;
use ivlab::teach::lesson::Lesson;
use ivlab::teach::lesson::progress::{Progress, Record};
use js_sys::Promise;
use leptos::prelude::*;
use serde::Deserialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};

use crate::state::{complain, publish, singleton};
use crate::{autosave, host, resources};

const FOLDER: &str = "assets/lessons";
const PROGRESS: &str = "lessons";
/// The key of the lesson that its writer is trying out.
pub const TRIAL: &str = "trial";

#[wasm_bindgen(js_namespace = ivlabHost)]
extern "C" {
    #[wasm_bindgen(js_name = keepLesson)]
    fn keep_lesson(key: &str, files: Vec<host::NamedBytes>) -> Promise;
    #[wasm_bindgen(js_name = keptLesson, catch)]
    async fn kept_lesson(key: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = dropLesson, catch)]
    async fn drop_lesson(key: &str) -> Result<(), JsValue>;
}

/// A line of the built-in lessons' index.
#[derive(Clone, Deserialize)]
pub struct Entry {
    pub id: String,
    pub title: String,
    pub about: String,
    pub lecture: String,
    files: Vec<String>,
}

/// A lesson as its writer left it.
pub struct Source {
    /// A built-in lesson's name, [`Lesson::key_among`] or [`TRIAL`].
    pub key: String,
    pub files: Vec<File<'static>>,
    pub lesson: Rc<Lesson>,
    /// The query that opened it, if it is hosted.
    pub query: RefCell<Option<String>>,
}

pub fn is_built_in(key: &str) -> bool {
    key != TRIAL && !key.starts_with("shared-")
}

pub fn read(files: &[File]) -> Option<Lesson> {
    Lesson::from_files(files.iter().map(|file| (file.name.clone(), file.bytes.to_vec())).collect())
}

impl Source {
    pub fn new(key: Option<&str>, files: Vec<File<'static>>) -> Result<Self, String> {
        let lesson = read(&files).ok_or("These files hold no lesson.")?;
        if lesson.steps.is_empty() {
            let cause = lesson.problems.first().map(|problem| format!(" ({problem})")).unwrap_or_default();
            return Err(format!("{} has no step to show{cause}.", lesson.file));
        }
        let key = key.map_or_else(|| lesson.key(), str::to_owned);
        Ok(Self { key, files, lesson: Rc::new(lesson), query: RefCell::default() })
    }

    /// Takes the key of its earlier edition, with the ticks that still hold, or one that no namesake has.
    pub async fn place_among_kept(&mut self) {
        refresh_progress();
        let keys = progress().get_untracked().lessons.into_keys().filter(|key| key.starts_with(&self.key));
        let mut kept = Vec::new();
        for key in keys.collect::<Vec<_>>() {
            kept.extend(load(&key).await);
        }
        let namesakes: Vec<_> = kept.iter().map(|source| (&*source.key, &*source.lesson)).collect();
        self.key = self.lesson.key_among(&namesakes);
        if let Some(old) = kept.iter().find(|old| old.key == self.key) {
            change_record(&self.key, |record| record.carry_over(&old.lesson, &self.lesson));
        }
    }

    /// Keeps it in this browser, so that it needs its link only once.
    pub async fn keep(&self) -> Result<(), String> {
        if autosave::is_disabled() {
            return Ok(());
        }
        let files = self.files.iter().map(|file| host::named_bytes(&file.name, &file.bytes)).collect();
        let kept = JsFuture::from(keep_lesson(&self.key, files)).await;
        kept.map(drop).map_err(|error| {
            format!("This browser cannot keep the lesson, so keep its link or file. {}", host::reason(error))
        })
    }
}

singleton!(pub fn entries() -> RwSignal<Vec<Entry>> = RwSignal::default());

pub async fn fetch_entries() -> Result<(), String> {
    if entries().with_untracked(Vec::is_empty) {
        let json = resources::fetch(&format!("{FOLDER}/index.json")).await?;
        let list = serde_json::from_slice(&json);
        entries().set(list.map_err(|cause| format!("The list of lessons is damaged: {cause}."))?);
    }
    Ok(())
}

pub async fn load(key: &str) -> Result<Rc<Source>, String> {
    if let Some(source) = super::source().filter(|source| source.key == key) {
        return Ok(source);
    }
    if !is_built_in(key) {
        let files = host::take_files(kept_lesson(key).await.map_err(host::reason)?);
        if files.is_empty() {
            return Err("This browser does not have that lesson. Open it from its link or its file.".into());
        }
        return Source::new(Some(key), files).map(Rc::new);
    }
    fetch_entries().await?;
    let entry = entries().get_untracked().into_iter().find(|entry| entry.id == key);
    let entry = entry.ok_or_else(|| format!("There is no lesson named {key}."))?;
    // All are asked for before the first is awaited.
    let fetch = |name: &String| {
        let (name, url) = (name.clone(), format!("{FOLDER}/{key}/{name}"));
        future_to_promise(async move { Ok(host::named_bytes(&name, &resources::fetch(&url).await?).into()) })
    };
    let all = Promise::all(&entry.files.iter().map(fetch).collect::<js_sys::Array>());
    Source::new(Some(key), host::take_files(JsFuture::from(all).await.map_err(host::reason)?)).map(Rc::new)
}

pub async fn forget(key: &str) -> Result<(), String> {
    change_progress(|progress| drop(progress.lessons.remove(key)));
    drop_lesson(key).await.map_err(host::reason)
}

/// `None` in an embed, and where storage is forbidden or holds the progress of a newer version.
fn stored() -> Option<Progress> {
    if autosave::is_disabled() {
        return None;
    }
    Progress::from_json(&host::read_preference(PROGRESS).ok()?.unwrap_or_default())
}

singleton!(pub fn progress() -> RwSignal<Progress> = RwSignal::new(stored().unwrap_or_default()));
// Whether a write has failed, after which only this page knows the progress.
singleton!(fn is_unsaved() -> std::cell::Cell<bool> = Default::default());

/// Takes in what other tabs have stored.
pub fn refresh_progress() {
    if let Some(stored) = stored().filter(|_| !is_unsaved().get()) {
        publish(*progress(), stored);
    }
}

fn change_progress(change: impl FnOnce(&mut Progress)) {
    refresh_progress();
    let mut all = progress().get_untracked();
    change(&mut all);
    let failed = stored().is_none() || host::write_preference(PROGRESS, &all.to_json()).is_err();
    if !is_unsaved().replace(failed) && failed && !autosave::is_disabled() {
        complain("This browser cannot keep your progress, so it lasts until the page closes.");
    }
    progress().set(all);
}

pub fn change_record(key: &str, change: impl FnOnce(&mut Record)) {
    change_progress(|progress| change(progress.lessons.entry(key.into()).or_default()));
}

/// A view that calls this follows the progress.
pub fn record(key: &str) -> Option<Record> {
    progress().with(|progress| progress.lessons.get(key).cloned())
}
