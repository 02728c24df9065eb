//! The bar at the top, and its menus.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::icons;
use super::widgets::{command_entry, entry, icon_button, menu, tool};
use crate::library::{self, SavedScene};
use crate::state::{app, attempt};
use crate::{autosave, commands, formats, host};

/// A common limit on the length of a chat message.
const LONG_LINK: usize = 2000;

pub fn toolbar() -> impl IntoView {
    view! {
        <header class="toolbar">
            <h1><span class="label">"ivlab"</span></h1>
            {menu("File", icons::FILE, "", file_menu)}
            {menu("Examples", icons::CUBE, "", examples)}
            {menu("My scenes", icons::CLOCK, "", saved_scenes)}
            {menu("Export", icons::EXPORT, "", export_menu)}
            <span class="grow" />
            <span class="saved muted">{autosave::status}</span>
            {tool(&commands::PALETTE, None)}
            {tool(&commands::OPEN, None)}
            {tool(&commands::DOWNLOAD, None)}
            {menu("Share", icons::LINK, "primary", share)}
            {tool(&commands::THEME, None)}
            {tool(&commands::SIDE_PANEL, Some(|| app().side.get().is_some()))}
        </header>
    }
}

fn file_menu() -> AnyView {
    use commands::{ADD, DOWNLOAD, DOWNLOAD_ALL, NEW, OPEN, OPEN_FOLDER};
    view! {
        {[&NEW, &OPEN, &OPEN_FOLDER, &ADD].map(command_entry)}
        <hr />
        {[&DOWNLOAD, &DOWNLOAD_ALL].map(command_entry)}
    }
    .into_any()
}

fn two_lines(title: String, about: String) -> AnyView {
    view! { <span>{title}<small>{about}</small></span> }.into_any()
}

fn examples() -> AnyView {
    let entries = library::examples().into_iter().map(|example| {
        let content = two_lines(example.title.clone(), example.about.clone());
        entry(content, false, move || attempt(library::open_example(example.clone())))
    });
    entries.collect_view().into_any()
}

fn export_menu() -> AnyView {
    let entries = formats::EXPORTS.map(|(format, about)| {
        let content = two_lines(format!("{} (.{})", format.title(), format.ending()), about.into());
        entry(content, false, move || attempt(formats::export(format)))
    });
    entries.collect_view().into_any()
}

fn saved_scenes() -> AnyView {
    let scenes = RwSignal::new(None::<Vec<SavedScene>>);
    let list = move || async move {
        scenes.try_set(Some(library::saved_scenes().await?));
        Ok(())
    };
    autosave::save();
    attempt(list());
    let row = move |scene: SavedScene| {
        let is_current = autosave::id().as_ref() == Some(&scene.id);
        let verb = if scene.id == autosave::OPENED { "Opened" } else { "Edited" };
        let content = two_lines(scene.title(), format!("{verb} {}", host::describe_time(scene.updated)));
        let label = format!("Delete {}", scene.title());
        let scene = StoredValue::new(scene);
        let open = move || {
            if !is_current {
                attempt(library::open_saved(scene.get_value()));
            }
        };
        let delete = move || {
            let scene = scene.get_value();
            attempt(async move { library::delete_saved(&scene).await.and(list().await) });
        };
        view! {
            <div class="pair">
                {entry(content, is_current, open)}
                {(!is_current).then(|| icon_button(icons::TRASH, label, delete))}
            </div>
        }
    };
    view! {
        {move || scenes.get().unwrap_or_default().into_iter().map(row).collect_view()}
        <p class="muted">"Every scene that you change is kept here, in this browser only."</p>
    }
    .into_any()
}

fn share() -> AnyView {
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
