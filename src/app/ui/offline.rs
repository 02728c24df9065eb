//! Says whether the page works offline, and offers a newer version.

use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use super::widgets::{icon, icon_button};
use super::{icons, presentation};
use crate::state::{attempt, singleton};
use crate::{autosave, host};

#[derive(Default)]
struct Offline {
    is_stored: RwSignal<bool>,
    /// Whether a newer version waits for a reload, and the user has not put it off.
    has_update: RwSignal<bool>,
}

singleton!(fn offline() -> Offline = Offline::default());

/// To be called after the first picture.
pub fn start() {
    // An embed leaves nothing in the browser.
    if autosave::is_disabled() {
        return;
    }
    let report = |is_newer: bool| {
        offline().is_stored.set(true);
        offline().has_update.set(is_newer);
    };
    host::store_offline(Closure::<dyn Fn(bool)>::new(report).into_js_value());
}

/// A line for the end of a menu.
pub fn note() -> Option<AnyView> {
    let note = || view! { <hr /><p class="muted">"ivlab is stored in this browser, and works offline."</p> };
    offline().is_stored.get().then(|| note().into_any())
}

async fn update() -> Result<(), String> {
    if !autosave::flush().await {
        return Err(
            "ivlab was not updated, since your changes could not be saved. Download them, then reload."
                .into(),
        );
    }
    location().reload().map_err(host::reason)
}

/// It waits for the end of a presentation.
pub fn offer() -> Option<AnyView> {
    (offline().has_update.get() && !presentation::is_enlarged()).then(|| {
        view! {
            <div class="toast update" role="status">
                {icon(icons::INFO, "muted")}
                <span>"A new version of ivlab is ready."</span>
                <button class="primary" on:click=|_| attempt(update())>"Update"</button>
                {icon_button(icons::CLOSE, "Not now".into(), || offline().has_update.set(false))}
            </div>
        }
        .into_any()
    })
}
