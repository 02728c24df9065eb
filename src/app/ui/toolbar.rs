//! The bar at the top, and its menus.

use leptos::prelude::*;

use super::widgets::{command_entry, entry, menu, tool};
use super::{icons, layout, presentation};
use crate::state::{app, attempt};
use crate::{autosave, commands, formats, share};

pub fn toolbar() -> impl IntoView {
    view! {
        <header class="toolbar">
            <h1><span class="label">"ivlab"</span></h1>
            {menu("File", icons::FILE, "", file_menu)}
            {menu("Examples", icons::CUBE, "", share::gallery::cards)}
            {menu("Lessons", icons::BOOK, "", crate::lesson::menu::content)}
            <div class="menu">{super::scenes::button()}</div>
            {menu("Export", icons::EXPORT, "", export_menu)}
            <span class="grow" />
            <span class="saved muted">{autosave::status}</span>
            {presentation::tools}
            <span class="spare">{[&commands::PALETTE, &commands::OPEN, &commands::DOWNLOAD].map(|each| tool(each, None))}</span>
            {menu("Share", icons::LINK, "primary", share::dialog::content)}
            {menu("Layout", icons::LAYOUT, "tool", layout::menu)}
            {tool(&commands::SIDE_PANEL, Some(|| app().side.get().is_some()))}
        </header>
    }
}

fn file_menu() -> AnyView {
    use commands::{ADD, DOWNLOAD, DOWNLOAD_ALL, NEW, OPEN, OPEN_FOLDER};
    view! {
        {[&NEW, &OPEN, &OPEN_FOLDER, &ADD].map(command_entry)}
        <hr />
        {[&commands::SAVE, &DOWNLOAD, &DOWNLOAD_ALL].map(command_entry)}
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
    let picture = two_lines("Picture (.png)".into(), "This view, in a size that you choose".into());
    (entry(picture, false, commands::SAVE_PICTURE.run), entries.collect_view()).into_any()
}
