//! The panels.

mod arrange;
pub mod controls;
pub mod icons;
mod inspector;
pub mod palette;
mod problems;
mod requests;
mod scenes;
pub mod side;
pub mod space;
mod stage;
mod text;
mod toolbar;
mod tree;
pub mod widgets;

use leptos::prelude::*;
use web_sys::{KeyboardEvent, PointerEvent};

use crate::state::{Preference, app};
use crate::{bridge, host, viewer};

pub fn mount() {
    host::element("splash").remove();
    leptos::mount::mount_to_body(page);
    host::mount_editor(&host::element("editor"), bridge::Core);
    tree::watch_size();
}

fn page() -> impl IntoView {
    Effect::new(|| {
        let theme = if app().dark.value.get() { "dark" } else { "light" };
        let _ = document().document_element().map(|root| root.set_attribute("data-theme", theme));
        viewer::theme_changed();
    });
    Effect::new(|| document().set_title(&format!("{} · ivlab", app().open.get())));
    let (text_width, tree_width) = (Preference::new("text-width", 38.0), Preference::new("tree-width", 20.0));
    let style = |width: Preference<f64>| move || format!("--width: {}%", width.value.get());
    view! {
        <div class="page">
            {toolbar::toolbar()}
            <main class="panes" id="panes">
                <div class="views" id="views">
                    <section class="pane text" aria-label="Text" style=style(text_width)>{text::pane()}</section>
                    {splitter("Width of the text", text_width, Edge::Left)}
                    <section class="pane outline" style=style(tree_width)>{tree::pane()}</section>
                    {splitter("Width of the tree", tree_width, Edge::Left)}
                    <section class="pane stage" aria-label="Picture">{stage::pane()}</section>
                </div>
                {side::panel()}
            </main>
            {arrange::menu}
            {palette::popup}
            {toast}
        </div>
    }
}

/// On which side of a splitter its pane lies.
enum Edge {
    Left,
    Right,
}

/// Sets the width of a pane, in percent of the element that holds both.
fn splitter(label: &'static str, width: Preference<f64>, edge: Edge) -> AnyView {
    let (holder, sign) = match edge {
        Edge::Left => ("views", 1.0),
        Edge::Right => ("panes", -1.0),
    };
    let resize = move |to: f64| width.set(to.clamp(0.0, 75.0));
    let percent = move |event: &PointerEvent| {
        f64::from(event.client_x()) / f64::from(host::element(holder).client_width()) * 100.0 * sign
    };
    // The width less the pointer's position, while it is dragged.
    let grip = StoredValue::new(None);
    let press = move |event: PointerEvent| {
        event.prevent_default();
        let _ = event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id());
        grip.set_value(Some(width.value.get_untracked() - percent(&event)));
    };
    let follow = move |event: PointerEvent| {
        if let Some(grip) = grip.get_value() {
            resize(grip + percent(&event));
        }
    };
    let key = move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" => resize(width.value.get_untracked() - 2.0 * sign),
        "ArrowRight" => resize(width.value.get_untracked() + 2.0 * sign),
        _ => {}
    };
    view! {
        <div
            class="splitter"
            role="separator"
            tabindex="0"
            aria-orientation="vertical"
            aria-label=label
            aria-valuenow=move || width.value.get().round()
            on:pointerdown=press
            on:pointermove=follow
            on:lostpointercapture=move |_| grip.set_value(None)
            on:keydown=key
        />
    }
    .into_any()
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
