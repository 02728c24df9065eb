//! The panels.

mod arrange;
pub mod controls;
pub mod icons;
mod inspector;
mod keeping;
pub mod layout;
mod long_press;
pub mod offline;
pub mod palette;
pub mod presentation;
pub mod problems;
pub mod requests;
pub mod scenes;
pub mod side;
pub mod space;
mod splitter;
mod stage;
mod text;
mod toolbar;
mod tree;
pub mod widgets;

use leptos::prelude::*;

use crate::state::app;
use crate::{bridge, host, viewer};

pub fn mount() {
    host::element("splash").remove();
    leptos::mount::mount_to_body(page);
    host::mount_editor(&host::element("editor"), bridge::Core);
    layout::watch_size();
    tree::watch_size();
    long_press::watch(&host::element("tree"));
}

fn page() -> impl IntoView {
    Effect::new(|| {
        let theme = if app().dark.value.get() { "dark" } else { "light" };
        let _ = document().document_element().map(|root| root.set_attribute("data-theme", theme));
        viewer::theme_changed();
    });
    Effect::new(|| document().set_title(&format!("{} · ivlab", app().open.get())));
    presentation::watch();
    view! {
        <div class="page" id="page" class:compact=layout::is_compact class:presenting=presentation::is_enlarged>
            {crate::share::embed::start().unwrap_or_else(|| toolbar::toolbar().into_any())}
            {keeping::bars()}
            {layout::panes()}
            {scenes::view}
            {arrange::menu}
            {palette::popup}
            {offline::offer}
            {toast}
        </div>
    }
}

fn toast() -> Option<impl IntoView> {
    let notice = app().notice.get()?;
    let (role, icon) = if notice.is_error { ("alert", icons::ERROR) } else { ("status", icons::INFO) };
    Some(view! {
        <div class="toast" role=role>
            {widgets::icon(icon, if notice.is_error { "error" } else { "muted" })}
            <span>{notice.text}</span>
            {widgets::icon_button(icons::CLOSE, "Dismiss".into(), || app().notice.set(None))}
        </div>
    })
}
