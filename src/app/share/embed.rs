//! The page inside another page's frame. web/embed.ts keeps it from storage, focus and scrolling.

use ivlab::exchange::embed;
use leptos::prelude::*;
use web_sys::{Element, Event, WheelEvent};

use super::{links, parameter};
use crate::state::{app, complain, publish, singleton};
use crate::ui::controls::button;
use crate::ui::widgets::icon;
use crate::ui::{icons, layout, requests, side};
use crate::{autosave, host, library, update, workspace};

singleton!(fn panes() -> Option<[bool; 4]> = parameter("embed").map(|list| embed::panes(&list)));

pub fn is_on() -> bool {
    panes().is_some()
}

/// To be called once a scene has opened, whose link may have opened or closed the side panel.
pub fn arrange() {
    match panes() {
        Some([.., false]) => publish(app().side, None),
        Some(_) if app().side.get_untracked().is_none() => side::toggle(),
        _ => {}
    }
}

/// Whether a turn of the wheel is for the page around. It is, until the reader clicks the canvas.
pub fn leaves_to_host(event: &WheelEvent) -> bool {
    let is_in_use = || {
        document().has_focus().unwrap_or(true) && document().active_element() == Some(host::element("canvas"))
    };
    is_on() && !event.ctrl_key() && !is_in_use()
}

/// Sets the page up as an embed, if it is one, and gives the bar that takes the toolbar's place.
pub fn start() -> Option<AnyView> {
    layout::pin(&embed::list((*panes())?));
    autosave::disable();
    if let Some(theme) = parameter("theme") {
        app().dark.value.set(theme == "dark");
    }
    let title = update::derived(workspace::main_file);
    let reset = button("Start again", None, Box::new(|| _ = location().reload()));
    // A click of any button, or a key, gets the link as it is at that moment.
    let aim = |event: Event| match links::short().map_or_else(library::share_url, Ok).and_then(links::usable)
    {
        Ok(url) => _ = event_target::<Element>(&event).set_attribute("href", &url),
        Err(reason) => {
            event.prevent_default();
            links::download_with_view();
            complain(format!("{reason} Open the downloaded file in ivlab."));
        }
    };
    let bar = view! {
        <header class="toolbar embed">
            <h1 class="clipped">{title}</h1>
            <span class="grow" />
            {reset}
            <a
                href=links::page()
                target="_blank"
                rel="noopener"
                on:click=move |event| aim(event.into())
                on:auxclick=move |event| aim(event.into())
                on:contextmenu=move |event| aim(event.into())
            >
                "Open in ivlab"{icon(icons::EXPORT, "")}
            </a>
        </header>
    };
    // The bars that ask for files and for consent are in the text's pane.
    let requests = matches!(panes(), Some([false, ..])).then(requests::bars);
    Some((bar, requests).into_any())
}
