//! The safe start. A scene that brought the page down opens as text alone, until the user says
//! otherwise. web/keep/guard.ts keeps the alarms that tell of such a scene.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash};

use ivlab::exchange::File;
use ivlab::syntax;
use leptos::prelude::*;
use rustc_hash::FxBuildHasher;
use wasm_bindgen::prelude::*;

use crate::autosave::{self, Origin};
use crate::state::{doc, publish, singleton};
use crate::ui::layout::{self, Pane};
use crate::{update, viewer};

#[wasm_bindgen(js_namespace = ivlabHost)]
extern "C" {
    #[wasm_bindgen(js_name = startGuard)]
    fn start_guard() -> js_sys::Promise;
    #[wasm_bindgen(js_name = watchScene)]
    fn watch_scene(key: &str) -> Option<String>;
    #[wasm_bindgen(js_name = alarmsOf)]
    fn alarms_of(key: &str) -> Option<String>;
    #[wasm_bindgen(js_name = beginReading)]
    fn begin_reading();
    #[wasm_bindgen(js_name = endReading)]
    pub fn scene_is_read();
    #[wasm_bindgen(js_name = holdScene)]
    fn hold_scene(id: &str, why: &str);
    #[wasm_bindgen(js_name = clearAlarms)]
    fn clear_alarms(key: &str);
}

#[derive(Default)]
struct Recovery {
    /// What happened last time, while the scene is not read.
    reason: RwSignal<Option<String>>,
    /// The keys of the open scene's alarms.
    keys: RefCell<Vec<String>>,
    /// The key of an alarm that stands for the scene that is about to open.
    next: RefCell<Option<String>>,
    put_off: RefCell<Option<Box<dyn FnOnce()>>>,
}

singleton!(fn recovery() -> Recovery = Recovery::default());

/// Starts at once. No scene may be opened before it has ended.
pub fn start() -> impl Future<Output = ()> {
    let started = (!autosave::is_disabled()).then(start_guard);
    async {
        if let Some(started) = started {
            let _ = wasm_bindgen_futures::JsFuture::from(started).await;
        }
    }
}

pub fn reason() -> Option<String> {
    recovery().reason.get()
}

pub fn fingerprint(content: &impl Hash) -> String {
    format!("{:x}", FxBuildHasher.hash_one(content))
}

fn last_failure(key: &str) -> Option<String> {
    let alarms: Vec<(String, String)> = serde_json::from_str(&alarms_of(key)?).ok()?;
    let find = |wanted: &str| alarms.iter().find(|(cause, _)| cause == wanted).map(|(_, detail)| detail);
    let panic = || find("panic").map(|detail| format!("ivlab stopped with a fault of its own: {detail}"));
    let hang = || find("hang").map(|_| "The page stopped responding.".into());
    let death =
        || find("reading").map(|_| "The tab ended while reading it, perhaps for lack of memory.".into());
    find("held").cloned().or_else(panic).or_else(hang).or_else(death)
}

/// Runs what turns compressed and binary files into text. If that ended the page last time, there is no
/// text to show, and the files are refused once.
pub fn guard_unpacking<'a, T>(files: Vec<File<'a>>, unpack: fn(Vec<File<'a>>) -> T) -> Result<T, String> {
    let packed: Vec<_> =
        files.iter().map(|file| &*file.bytes).filter(|bytes| syntax::is_packed(bytes)).collect();
    if packed.is_empty() {
        return Ok(unpack(files));
    }
    let key = fingerprint(&packed);
    if let Some(reason) = last_failure(&key) {
        clear_alarms(&key);
        let advice = "Open it again to try once more.";
        return Err(format!(
            "This scene is not unpacked, since that brought the page down. {reason} {advice}"
        ));
    }
    Ok(guard(&key, || unpack(files)))
}

/// Runs a step that reads a scene before it is open. If the page goes down in it, `key` gets the alarm.
pub fn guard<T>(key: &str, step: impl FnOnce() -> T) -> T {
    let before = watch_scene(key).unwrap_or_default();
    begin_reading();
    let outcome = step();
    watch_scene(&before);
    outcome
}

/// Tells whether the steps under `key` ended the page. If so, the scene that they lead to is held.
pub fn holds_next(key: &str) -> bool {
    recovery().next.replace(last_failure(key).map(|_| key.to_owned()));
    recovery().next.borrow().is_some()
}

pub fn enter_scene(origin: &Origin, id: &str) {
    let key = match origin {
        Origin::Saved { .. } | Origin::Opened => id.to_owned(),
        Origin::CopyOf(original) => original.clone(),
        Origin::Address | Origin::Template => {
            let document = doc();
            let texts = document.names().filter_map(|name| Some(document.text(name)?.as_str()));
            fingerprint(&texts.collect::<Vec<_>>())
        }
    };
    watch_scene(&key);
    let keys: Vec<_> = [key, id.into()].into_iter().chain(recovery().next.take()).collect();
    let reason = keys.iter().find_map(|key| last_failure(key));
    match &reason {
        Some(reason) => {
            doc().set_suspended(true);
            // With its first change the scene goes by its id, and is no safer for that.
            hold_scene(id, reason);
            layout::reveal(Pane::Text);
        }
        // A file from the user's disk is not stored before it has been read.
        None if *origin != Origin::Opened => begin_reading(),
        None => {}
    }
    recovery().keys.replace(keys);
    recovery().put_off.take();
    publish(recovery().reason, reason);
}

/// Keeps a part of opening a held scene for when the user tries again.
pub fn put_off(step: Box<dyn FnOnce()>) {
    recovery().put_off.replace(Some(step));
}

pub fn try_again() {
    recovery().keys.borrow().iter().for_each(|key| clear_alarms(key));
    recovery().reason.set(None);
    begin_reading();
    doc().set_suspended(false);
    viewer::files_arrived();
    update::changed();
    recovery().put_off.take().into_iter().for_each(|step| step());
    leptos::task::spawn_local(async {
        update::settle().await;
        scene_is_read();
    });
}
