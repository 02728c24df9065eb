//! The pane with the files' tabs and the editor.

use leptos::prelude::*;

use super::widgets::{tab, tool};
use super::{problems, requests};
use crate::state::app;
use crate::{commands, host, update, workspace};

pub fn pane() -> impl IntoView {
    let names = update::derived(|| {
        let mut names = workspace::names();
        names.retain(|name| workspace::is_text(name));
        names
    });
    let file_tab = |name: String| {
        let (shown, chosen) = (name.clone(), name.clone());
        let title = if crate::disk::has_changes(&name) { format!("{name} •") } else { name };
        tab(title, move || app().open.with(|open| *open == shown), move || workspace::show(&chosen))
    };
    // The tree and the canvas can open a file whose tab is out of sight.
    Effect::new(move || {
        app().open.track();
        if names.with(Vec::len) > 1 {
            request_animation_frame(show_open_tab);
        }
    });
    view! {
        <div class="pane-bar">
            <div class="tabs" id="files" role="tablist" aria-label="Files">
                {move || names.get().into_iter().map(file_tab).collect_view()}
            </div>
            {tool(&commands::CREATE_FILE, None)}
            {tool(&commands::FORMAT, None)}
        </div>
        {crate::served::is_served().then(crate::served::bar)}
        {requests::bars()}
        <div class="editor" id="editor" />
        {problems::list()}
    }
}

fn show_open_tab() {
    use wasm_bindgen::JsCast;
    let tabs = host::element("files");
    if let Ok(Some(tab)) = tabs.query_selector("[aria-selected=true]") {
        let tab: web_sys::HtmlElement = tab.unchecked_into();
        let earliest = tab.offset_left() + tab.offset_width() - tabs.client_width();
        tabs.set_scroll_left(tabs.scroll_left().max(earliest).min(tab.offset_left()));
    }
}
