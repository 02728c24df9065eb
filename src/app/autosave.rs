//! Saves the open scene in the browser. A scene becomes the user's own with its first change, and
//! nothing that is opened later can overwrite it.
//!
//! The editor sends each edit to the scene's journal by itself (web/keep). What is left for this side
//! is the snapshot that the journal starts from, and the view.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use ivlab::exchange::history;
use js_sys::Promise;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::state::{app, doc, publish, singleton};
use crate::{host, library, recovery, update, viewer, workspace};

#[wasm_bindgen(js_namespace = ivlabHost)]
extern "C" {
    #[wasm_bindgen(js_name = startSaving)]
    fn start_saving(snapshot: JsValue, thin: JsValue, report: JsValue);
    #[wasm_bindgen(js_name = enterScene)]
    fn enter_journal(id: &str, kind: &str, stored: &JsValue);
    #[wasm_bindgen(js_name = needsSnapshot)]
    fn needs_snapshot() -> Option<bool>;
    #[wasm_bindgen(js_name = forgetSnapshot)]
    fn forget_snapshot();
    #[wasm_bindgen(js_name = storedFile)]
    fn stored_file(name: &str, bytes: &[u8], encoding: Option<&str>, original: &[u8]) -> JsValue;
    #[wasm_bindgen(js_name = writeSnapshot)]
    fn write_snapshot(manifest: &str, files: Vec<JsValue>, reason: Option<&str>);
    #[wasm_bindgen(js_name = writeManifest)]
    fn write_manifest(manifest: &str) -> Option<Promise>;
    #[wasm_bindgen(js_name = writeThumbnail)]
    fn write_thumbnail(id: &str, canvas: &web_sys::Element);
    #[wasm_bindgen(js_name = finishSaving)]
    fn finish_saving() -> Promise;
    #[wasm_bindgen(js_name = isAtRisk)]
    fn is_at_risk() -> Option<bool>;
    #[wasm_bindgen(js_name = dismissRisk)]
    pub fn dismiss_risk();
}

/// The milliseconds without a change after which the view is saved.
const PAUSE: f64 = 300.0;
/// A scene with more bytes of text than this is not drawn once more just for its thumbnail.
const QUICK_TO_DRAW: usize = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Origin {
    /// A link or an example, which the page's address names.
    Address,
    /// A scene that is worth saving only once it has changed.
    #[default]
    Template,
    /// The user's files, unchanged.
    Opened,
    /// A saved scene that this tab has claimed, with what was read of it.
    Saved { id: String, is_own: bool, stored: JsValue },
    /// A saved scene that stays as it is, so that a change makes a copy.
    CopyOf(String),
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    Borrowed,
    Opened,
    Own,
}

#[derive(Default)]
struct Autosave {
    id: RefCell<String>,
    kind: Cell<Kind>,
    /// When to save the view, by the browser's clock, while a timer is running.
    due: Cell<Option<f64>>,
    is_view_stale: Cell<bool>,
    is_thumbnail_stale: Cell<bool>,
    status: RwSignal<&'static str>,
    failure: RwSignal<Option<String>>,
    is_disabled: Cell<bool>,
    is_started: Cell<bool>,
}

singleton!(fn autosave() -> Autosave = Autosave::default());

/// A few words on whether the user's changes are safe.
pub fn status() -> &'static str {
    if autosave().failure.with(Option::is_some) { "Not saved" } else { autosave().status.get() }
}

/// Why changes cannot be saved, for as long as that is so.
pub fn failure() -> Option<String> {
    autosave().failure.get()
}

/// The id under which the open scene is saved.
pub fn id() -> Option<String> {
    (autosave().kind.get() != Kind::Borrowed).then(|| autosave().id.borrow().clone())
}

pub fn new_id() -> String {
    format!("{:x}-{:x}", js_sys::Date::now() as u64, (js_sys::Math::random() * 1e12) as u64)
}

/// Makes the page neither read nor write saved scenes, as an embed must. Call it before a scene opens.
pub fn disable() {
    autosave().is_disabled.set(true);
}

pub fn is_disabled() -> bool {
    autosave().is_disabled.get()
}

pub fn is_own() -> bool {
    autosave().kind.get() == Kind::Own
}

pub fn watch_page() {
    let flush = Closure::<dyn Fn()>::new(save).into_js_value();
    for event in ["pagehide", "visibilitychange"] {
        let _ = window().add_event_listener_with_callback(event, flush.unchecked_ref());
    }
}

fn start() {
    // Versions that this ivlab cannot make out all stay.
    let thin = |versions: String| {
        let versions: Result<Vec<_>, _> = serde_json::from_str(&versions);
        versions.ok().map(|versions| history::thin(&versions, js_sys::Date::now()))
    };
    let report = |failure: Option<String>| {
        publish(autosave().status, if is_own() { "Saved in this browser" } else { "" });
        publish(autosave().failure, failure);
    };
    start_saving(
        Closure::<dyn Fn()>::new(|| snapshot(None)).into_js_value(),
        Closure::<dyn Fn(String) -> Option<Vec<u32>>>::new(thin).into_js_value(),
        Closure::<dyn Fn(Option<String>)>::new(report).into_js_value(),
    );
}

/// Asks the user, if another scene in the open one's place would be the end of its changes.
pub fn may_leave() -> Result<(), String> {
    if is_at_risk() == Some(true) {
        let name = workspace::main_file();
        if !host::confirm(&format!(
            "Your changes to {name} are not saved. Open another scene, and lose them?"
        )) {
            return Err(format!("{name} stays open, since its changes are not saved."));
        }
        dismiss_risk();
    }
    Ok(())
}

pub fn leave_scene() {
    if is_own() {
        save();
        let length: usize = {
            let document = doc();
            document.names().filter_map(|name| document.text(name)).map(|text| text.as_str().len()).sum()
        };
        if length < QUICK_TO_DRAW && autosave().is_thumbnail_stale.get() {
            take_thumbnail();
        }
    }
}

/// To be called when the document is the new scene's, and nothing has been asked of it yet.
pub fn enter_scene(origin: Origin) {
    if is_disabled() {
        return;
    }
    if !autosave().is_started.replace(true) {
        start();
    }
    let (id, kind, stored) = match &origin {
        Origin::Saved { id, is_own, stored } => {
            (id.clone(), if *is_own { Kind::Own } else { Kind::Opened }, stored.clone())
        }
        Origin::Opened => (new_id(), Kind::Opened, JsValue::UNDEFINED),
        _ => (new_id(), Kind::Borrowed, JsValue::UNDEFINED),
    };
    enter_journal(&id, ["borrowed", "opened", "own"][kind as usize], &stored);
    recovery::enter_scene(&origin, &id);
    autosave().id.replace(id);
    autosave().kind.set(kind);
    autosave().is_view_stale.set(false);
    // A page that is reloaded takes no thumbnail of its last changes.
    autosave().is_thumbnail_stale.set(kind == Kind::Own);
    publish(autosave().status, "");
    spawn_local(async {
        // The copy waits for the first picture, and does not wait for the first key.
        update::settle().await;
        recovery::scene_is_read();
        host::next_task().await;
        if !update::is_busy() {
            found_journal();
        }
    });
}

/// To be called before an edit from the editor, which the journal has by then.
pub fn edited() {
    adopt();
}

/// To be called when files were added, removed, renamed, or changed by other means than the editor.
pub fn files_changed() {
    adopt();
    snapshot(Some("files"));
}

/// To be called when files have changed without the user's doing, which does not make them the user's.
pub fn files_reread() {
    if is_own() { files_changed() } else { forget_snapshot() }
}

/// To be called when the open scene has gone back to one of its versions.
pub fn restored() {
    adopt();
    snapshot(Some("restore"));
}

pub fn view_changed() {
    if !is_own() {
        return;
    }
    autosave().is_view_stale.set(true);
    autosave().is_thumbnail_stale.set(true);
    if autosave().due.replace(Some(host::now() + PAUSE)).is_none() {
        save_when_due();
    }
}

/// Makes the open scene the user's own work.
fn adopt() {
    library::clear_address();
    if !is_disabled() {
        publish(autosave().status, "Saving…");
        autosave().kind.set(Kind::Own);
        view_changed();
    }
}

fn save_when_due() {
    if autosave().due.get().is_some_and(|due| host::now() < due) || update::is_busy() {
        set_timeout(save_when_due, Duration::from_millis(100));
    } else {
        autosave().due.set(None);
        save();
    }
}

/// Starts to write what is unsaved, without waiting for another task.
pub fn save() {
    let Some(id) = id() else { return };
    found_journal();
    if !autosave().is_view_stale.take() {
        return;
    }
    let Some(written) = write_manifest(&workspace::manifest().to_json()) else { return };
    spawn_local(async move {
        let is_written = JsFuture::from(written).await.is_ok_and(|outcome| outcome.is_truthy());
        if is_written && self::id() == Some(id) && !autosave().is_view_stale.get() {
            publish(autosave().status, "Saved in this browser");
        }
    });
}

/// Saves, and tells whether every change is stored.
pub async fn flush() -> bool {
    save();
    JsFuture::from(finish_saving()).await.is_ok_and(|outcome| outcome.is_truthy())
}

fn found_journal() {
    if needs_snapshot() == Some(true) {
        snapshot(None);
    }
}

/// Text is stored as it stands in the document, with the name of its encoding. So nothing is compressed
/// or converted, no copy grows the wasm's memory, and the journal's offsets hold in any later ivlab.
fn snapshot(reason: Option<&str>) {
    if is_disabled() {
        return;
    }
    let copy = |name: &String| {
        let document = doc();
        Some(match document.text(name).zip(document.encoding(name)) {
            Some((text, encoding)) => {
                let original = document.original(name).unwrap_or_default();
                stored_file(name, text.as_str().as_bytes(), Some(&host::json(&encoding)), original)
            }
            None => stored_file(name, &document.bytes(name)?, None, &[]),
        })
    };
    let files = workspace::names().iter().filter_map(copy).collect();
    write_snapshot(&workspace::manifest().to_json(), files, reason);
}

pub fn take_thumbnail() {
    let is_in_sight = viewer::size().min_element() > 1.0 && app().no_picture.with_untracked(Option::is_none);
    if let Some(id) = id().filter(|_| is_in_sight && !update::is_busy() && !doc().is_suspended()) {
        autosave().is_thumbnail_stale.set(false);
        viewer::draw_now();
        write_thumbnail(&id, &host::element("canvas"));
    }
}
