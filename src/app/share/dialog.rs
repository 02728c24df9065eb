//! The Share dialog.

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::ui::widgets::command_entry;
use crate::{commands, host, library};

/// A common limit on the length of a chat message.
const LONG_LINK: usize = 2000;

pub fn content() -> AnyView {
    let url = match library::share() {
        Ok(url) => url,
        Err(reason) => return view! { <p>{reason}</p> {command_entry(&commands::DOWNLOAD_ALL)} }.into_any(),
    };
    let heading = RwSignal::new("Copy this link");
    let copied = url.clone();
    spawn_local(async move {
        if host::copy_text(&copied).await.is_ok() {
            heading.try_set("The link is copied");
        }
    });
    let select_all = |event: web_sys::FocusEvent| event_target::<web_sys::HtmlInputElement>(&event).select();
    let warning = (url.len() > LONG_LINK).then(|| {
        let text = format!("It has {} characters, and some chat programs cut a link that long.", url.len());
        view! { <p class="warning">{text}</p> {command_entry(&commands::DOWNLOAD_ALL)} }
    });
    view! {
        <p>
            <strong>{heading}</strong>
            <small>"It holds the whole scene and this view. Nothing is uploaded."</small>
        </p>
        <p>
            <input
                type="text"
                readonly
                aria-label="Link to this scene"
                value=url
                on:focus=select_all
            />
        </p>
        {warning}
    }
    .into_any()
}
