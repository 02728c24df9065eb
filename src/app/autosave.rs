//! Saves the open scene in the browser. A scene gets a place of its own with its first change, so
//! nothing that is opened later can overwrite it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::time::Duration;

use ivlab::syntax::Encoding;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::state::{attempt, doc, open_file, publish, singleton};
use crate::{host, library, update, workspace};

/// The one place for a file that was opened and not changed. The user has it on disk.
pub const OPENED: &str = "opened";

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Origin {
    /// A link or an example, which the page's address names.
    Address,
    /// A scene that is worth saving only once it has changed.
    #[default]
    Template,
    /// The user's files, unchanged.
    Opened,
    /// The user's work, with its id.
    Own(String),
}

#[derive(Default)]
struct Unsaved {
    /// Whether the set of files differs from the saved one.
    whole: bool,
    files: BTreeSet<String>,
}

#[derive(Default)]
struct Autosave {
    origin: RefCell<Origin>,
    unsaved: RefCell<Option<Unsaved>>,
    /// When to save, by the browser's clock, while a timer is running.
    due: Cell<Option<f64>>,
    status: RwSignal<&'static str>,
    is_disabled: Cell<bool>,
}

singleton!(fn autosave() -> Autosave = Autosave::default());

/// A few words on whether the user's changes are safe.
pub fn status() -> &'static str {
    autosave().status.get()
}

/// The id under which the open scene is saved.
pub fn id() -> Option<String> {
    match &*autosave().origin.borrow() {
        Origin::Address | Origin::Template => None,
        Origin::Opened => Some(OPENED.into()),
        Origin::Own(id) => Some(id.clone()),
    }
}

/// Makes the page neither read nor write saved scenes, as an embed must. Call it before a scene opens.
pub fn disable() {
    autosave().is_disabled.set(true);
}

pub fn is_disabled() -> bool {
    autosave().is_disabled.get()
}

pub fn is_own() -> bool {
    matches!(*autosave().origin.borrow(), Origin::Own(_))
}

pub fn watch_page() {
    let flush = Closure::<dyn Fn()>::new(save).into_js_value();
    for event in ["pagehide", "visibilitychange"] {
        let _ = window().add_event_listener_with_callback(event, flush.unchecked_ref());
    }
}

pub fn leave_scene() {
    if is_own() {
        save();
    }
    autosave().unsaved.take();
}

pub fn enter_scene(origin: Origin) {
    publish(autosave().status, "");
    if origin == Origin::Opened {
        note(|unsaved| unsaved.whole = true);
    }
    autosave().origin.replace(origin);
    if !is_own() && !is_disabled() {
        let _ = host::release_scene(&id().unwrap_or_default());
    }
}

pub fn file_changed(name: &str) {
    adopt();
    note(|unsaved| unsaved.files.extend([name.to_owned()]));
}

/// To be called when files were added, removed or renamed.
pub fn files_changed() {
    adopt();
    note(|unsaved| unsaved.whole = true);
}

pub fn view_changed() {
    if is_own() {
        note(|_| ());
    }
}

/// Makes the open scene the user's own work.
fn adopt() {
    library::clear_address();
    if is_disabled() {
        return;
    }
    publish(autosave().status, "Saving…");
    if !is_own() {
        let id = format!("{:x}-{:x}", js_sys::Date::now() as u64, (js_sys::Math::random() * 1e12) as u64);
        let _ = host::claim_scene(&id);
        autosave().origin.replace(Origin::Own(id));
        note(|unsaved| unsaved.whole = true);
    }
}

fn note(change: impl FnOnce(&mut Unsaved)) {
    if is_disabled() {
        return;
    }
    change(autosave().unsaved.borrow_mut().get_or_insert_default());
    // A long text takes a moment to copy, so it waits for a longer pause.
    let length = doc().text(&open_file()).map_or(0, |text| text.as_str().len());
    if autosave().due.replace(Some(host::now() + 300.0 + length as f64 / 10_000.0)).is_none() {
        save_when_due();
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
    let (Some(id), Some(Unsaved { whole, files })) = (id(), autosave().unsaved.take()) else { return };
    let names = if whole { workspace::names() } else { files.into_iter().collect() };
    let files = names.iter().filter_map(|name| copy_out(name)).collect();
    let written = host::write_scene(&id, &workspace::manifest().to_json(), files, whole);
    attempt(async move {
        let outcome = JsFuture::from(written).await;
        if self::id() == Some(id) && is_own() {
            if outcome.is_err() {
                autosave().unsaved.borrow_mut().get_or_insert_default().whole = true;
                publish(autosave().status, "Not saved");
            } else if autosave().unsaved.borrow().is_none() {
                publish(autosave().status, "Saved in this browser");
            }
        }
        let advice = "The scene could not be saved in this browser, so download it to keep it.";
        outcome.map(drop).map_err(|error| format!("{advice} {}", host::reason(error)))
    });
}

/// Plain text is copied straight from the document, since wasm memory that a copy took never shrinks.
fn copy_out(name: &str) -> Option<host::NamedBytes> {
    let document = doc();
    let is_plain = document.encoding(name) == Some(Encoding::default());
    Some(match document.text(name).filter(|text| is_plain && !text.may_hold_stand_ins()) {
        Some(text) => host::named_bytes(name, text.as_str().as_bytes()),
        None => host::named_bytes(name, &document.bytes(name)?),
    })
}
