//! The browser's history. An example or a lesson that is chosen in the page is an entry of its own.
//!
//! An address cannot name a saved scene, so each entry's state does. It is kept up to date, since the
//! page hears of Back only when the entry has been left.

use std::cell::{Cell, RefCell};

use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;

use crate::share::embed;
use crate::state::{app, complain, singleton};
use crate::{autosave, host, library};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    /// The id of the saved scene that was open.
    pub scene: Option<String>,
    /// Whether the address is a link that Share has made to that scene.
    pub is_own_link: bool,
}

#[derive(Default)]
struct Visits {
    /// The scene that was last written to an entry.
    written: RefCell<Option<String>>,
    /// Whether an entry's scene is being opened.
    is_arriving: Cell<bool>,
    /// Whether the history has moved on since then, so that the entry at hand is not the open scene's.
    has_moved: Cell<bool>,
}

singleton!(fn visits() -> Visits = Visits::default());

/// `None` for an entry that the page has not written to.
pub fn entry() -> Option<Entry> {
    let state = window().history().ok()?.state().ok()?;
    // An older version wrote only this.
    if let Some(is_own_link) = state.as_bool() {
        return Some(Entry { scene: None, is_own_link });
    }
    serde_json::from_str(&state.as_string()?).ok()
}

/// Notes the open scene in the entry at hand, and gives that another address if there is one.
pub fn write(url: Option<&str>, is_own_link: bool) {
    if embed::is_on() || visits().has_moved.get() {
        return;
    }
    let scene = autosave::id();
    visits().written.replace(scene.clone());
    let state = JsValue::from(host::json(&Entry { scene, is_own_link }));
    // An address that the browser refuses as too long leaves the old one, which does no harm.
    let _ = window().history().and_then(|history| history.replace_state_with_url(&state, "", url));
}

fn note_scene() {
    write(None, entry().is_some_and(|entry| entry.is_own_link));
}

/// Starts an entry, as a copy of the one at hand. An embed leaves its host page's history alone.
pub fn push() {
    if !embed::is_on() && !visits().has_moved.get() {
        let _ = window().history().and_then(|history| history.push_state(&history.state()?, ""));
    }
}

/// Entries open one at a time, and of those that wait only the last, however fast Back is pressed.
fn arrive() {
    visits().has_moved.set(true);
    if visits().is_arriving.replace(true) {
        return;
    }
    spawn_local(async {
        while visits().has_moved.take() {
            match library::follow_history(entry()).await {
                Ok(()) => note_scene(),
                Err(reason) => complain(reason),
            }
        }
        visits().is_arriving.set(false);
    });
}

/// To be called once the first scene is open.
pub fn watch() {
    note_scene();
    window_event_listener(leptos::ev::popstate, |_| arrive());
    // A scene gets its id with its first change.
    singleton!(fn follower() -> Effect<LocalStorage> = Effect::new(|| {
        app().revision.track();
        if !visits().is_arriving.get() && *visits().written.borrow() != autosave::id() {
            note_scene();
        }
    }));
    follower();
}
