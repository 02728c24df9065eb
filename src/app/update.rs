//! The way from a change to the screen: read, draw, and only then tell the panels.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use js_sys::Promise;
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::{JsFuture, future_to_promise};

use crate::state::{app, doc, publish, singleton};
use crate::{host, resources, viewer};

/// How long the document may work before the browser gets a turn, in milliseconds.
const SLICE: f64 = 100.0;
/// Work that ends sooner than this shows no progress bar.
const QUIET: f64 = 250.0;

#[derive(Default)]
struct Updates {
    /// Whether the document has changes that are not read yet.
    busy: Cell<bool>,
    /// The reading that is under way, or the last one.
    work: RefCell<Option<Promise>>,
    refresh_due: Cell<bool>,
}

singleton!(fn updates() -> Updates = Updates::default());

/// While this holds, a query of the document would block until all the reading is done.
pub fn is_busy() -> bool {
    updates().busy.get()
}

/// To be called after each change to the document. A run of changes in one task is drawn once.
pub fn changed() {
    if !updates().busy.replace(true) {
        let work = future_to_promise(async {
            finish_reading().await;
            viewer::draw_if_free();
            Ok(JsValue::UNDEFINED)
        });
        updates().work.replace(Some(work));
    }
}

/// Returns when a frame with every change so far has been submitted.
pub async fn settle() {
    // Waiting on the work itself resumes in the task that ends it, before the browser paints.
    while let Some(work) = is_busy().then(|| updates().work.borrow().clone()).flatten() {
        let _ = JsFuture::from(work).await;
    }
    viewer::draw_if_stale();
}

async fn finish_reading() {
    let start = host::now();
    while is_busy() {
        let deadline = host::now() + SLICE;
        let progress = doc().work(&|| host::now() < deadline);
        if progress.is_some() {
            if host::now() - start > QUIET {
                app().progress.set(progress);
            }
            host::next_task().await;
        } else if !resources::fetch_fonts().await {
            updates().busy.set(false);
            publish(app().progress, None);
            viewer::scene_changed();
            refresh_panels();
        }
    }
}

/// Brings editor, tree and problems up to date, in a later task.
pub fn refresh_panels() {
    let refresh = || {
        updates().refresh_due.set(false);
        if !is_busy() {
            app().revision.notify();
            host::editor().refresh(None, false);
        }
    };
    if !updates().refresh_due.replace(true) {
        set_timeout(refresh, Duration::ZERO);
    }
}

/// A view of the document for the panels. It keeps its last value while the document is busy.
pub fn derived<T: Clone + Default + PartialEq + Send + Sync + 'static>(
    read: impl Fn() -> T + Send + Sync + 'static,
) -> Memo<T> {
    Memo::new(move |last: Option<&T>| {
        app().revision.track();
        if is_busy() { last.cloned().unwrap_or_default() } else { read() }
    })
}

/// Like [`derived`], but it follows the clock and the camera too, so it is read after every frame.
pub fn live<T: Clone + Default + PartialEq + Send + Sync + 'static>(
    read: impl Fn() -> T + Send + Sync + 'static,
) -> Memo<T> {
    derived(move || {
        app().drawn.track();
        read()
    })
}
