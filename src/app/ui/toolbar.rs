//! The bar at the top, and its menus.

use leptos::prelude::*;

use super::icons;
use super::widgets::{command_entry, entry, icon_button, menu, tool};
use crate::library::{self, SavedScene};
use crate::state::{app, attempt};
use crate::{autosave, commands, formats, host, share};

pub fn toolbar() -> impl IntoView {
    view! {
        <header class="toolbar">
            <h1><span class="label">"ivlab"</span></h1>
            {menu("File", icons::FILE, "", file_menu)}
            {menu("Examples", icons::CUBE, "", share::gallery::cards)}
            {menu("My scenes", icons::CLOCK, "", saved_scenes)}
            {menu("Export", icons::EXPORT, "", export_menu)}
            <span class="grow" />
            <span class="saved muted">{autosave::status}</span>
            {tool(&commands::PALETTE, None)}
            {tool(&commands::OPEN, None)}
            {tool(&commands::DOWNLOAD, None)}
            {menu("Share", icons::LINK, "primary", share::dialog::content)}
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
