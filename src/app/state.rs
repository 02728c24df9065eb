//! The page's one document, and the signals through which the panels see it.

use std::cell::{RefCell, RefMut};
use std::str::FromStr;
use std::time::Duration;

use ivlab::document::Document;
use leptos::prelude::*;

use crate::host;

pub struct App {
    document: RefCell<Document>,
    /// The file in the editor.
    pub open: RwSignal<String>,
    /// Fires when the document or its selection has changed and the picture has been drawn.
    pub revision: Trigger,
    /// Fires after each frame of the picture.
    pub drawn: Trigger,
    /// Fires when another scene takes the open one's place.
    pub replaced: Trigger,
    /// Fires when the tree should show the selected row.
    pub reveal: Trigger,
    /// From 0 to 1 during a long read.
    pub progress: RwSignal<Option<f32>>,
    /// Why the canvas is empty, when there is nothing to draw with.
    pub no_picture: RwSignal<Option<String>>,
    pub notice: RwSignal<Option<Notice>>,
    /// The label of the open menu.
    pub menu: RwSignal<Option<&'static str>>,
    /// The title of the side panel's tab, while the panel is open.
    pub side: RwSignal<Option<&'static str>>,
    pub dark: Preference<bool>,
    pub grid: Preference<bool>,
    pub axes: Preference<bool>,
}

#[derive(Clone, PartialEq)]
pub struct Notice {
    pub text: String,
    pub is_error: bool,
}

/// A setting that outlasts a reload.
#[derive(Clone, Copy)]
pub struct Preference<T> {
    key: &'static str,
    pub value: RwSignal<T>,
}

impl<T: FromStr + ToString + Send + Sync + 'static> Preference<T> {
    pub fn new(key: &'static str, default: T) -> Self {
        let stored = host::read_preference(key).ok().flatten().and_then(|text| text.parse().ok());
        Self { key, value: RwSignal::new(stored.unwrap_or(default)) }
    }

    pub fn set(&self, value: T) {
        // Where the browser forbids storage, the setting lasts until the page closes.
        let _ = host::write_preference(self.key, &value.to_string());
        self.value.set(value);
    }
}

impl Preference<bool> {
    pub fn toggle(&self) {
        self.set(!self.value.get_untracked());
    }
}

/// Declares a function that returns the page's one value of a type, which is made on first use.
macro_rules! singleton {
    ($visibility:vis fn $name:ident() -> $type:ty = $make:expr) => {
        $visibility fn $name() -> &'static $type {
            // An owner of its own keeps the value's signals alive, whichever view happens to ask first.
            thread_local!(static VALUE: &'static $type = {
                let owner = Box::leak(Box::new(leptos::prelude::Owner::default()));
                Box::leak(Box::new(owner.with(|| $make)))
            });
            VALUE.with(|value| *value)
        }
    };
}
pub(crate) use singleton;

singleton!(pub fn app() -> App = App {
    document: RefCell::new(Document::new()),
    open: RwSignal::default(),
    revision: Trigger::new(),
    drawn: Trigger::new(),
    replaced: Trigger::new(),
    reveal: Trigger::new(),
    progress: RwSignal::default(),
    no_picture: RwSignal::default(),
    notice: RwSignal::default(),
    menu: RwSignal::default(),
    side: RwSignal::default(),
    dark: Preference::new("dark", host::media_matches("(prefers-color-scheme: dark)")),
    grid: Preference::new("grid", false),
    axes: Preference::new("axes", false),
});

/// The document. Let go of it before awaiting, and before calling the editor.
pub fn doc() -> RefMut<'static, Document> {
    app().document.borrow_mut()
}

pub fn open_file() -> String {
    app().open.get_untracked()
}

/// Sets a signal, and wakes its readers only if the value differs.
pub fn publish<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if signal.with_untracked(|old| *old != value) {
        signal.set(value);
    }
}

/// Shows a remark for a moment.
pub fn inform(text: impl ToString) {
    let notice = Some(Notice { text: text.to_string(), is_error: false });
    app().notice.set(notice.clone());
    let expire = move || {
        if app().notice.get_untracked() == notice {
            app().notice.set(None);
        }
    };
    set_timeout(expire, Duration::from_secs(4));
}

/// Shows an error until it is dismissed.
pub fn complain(text: impl ToString) {
    app().notice.set(Some(Notice { text: text.to_string(), is_error: true }));
}

/// Runs a task, and shows its error if it has one.
pub fn attempt(task: impl Future<Output = Result<(), String>> + 'static) {
    wasm_bindgen_futures::spawn_local(async { task.await.unwrap_or_else(complain) });
}
