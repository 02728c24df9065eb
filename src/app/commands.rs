//! Everything that a button or a shortcut can do, in one table.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, KeyboardEvent};

use crate::clock::clock;
use crate::state::app;
use crate::ui::{icons, side};
use crate::{library, selection, viewer, workspace};

pub struct Command {
    pub title: &'static str,
    pub icon: &'static str,
    /// As it is shown. `Ctrl` stands for Command too. A plain key works outside text fields.
    pub shortcut: Option<&'static str>,
    pub run: fn(),
}

macro_rules! commands {
    ($($name:ident: $title:literal, $icon:ident, $shortcut:expr, $run:expr;)*) => {
        $(pub static $name: Command =
            Command { title: $title, icon: icons::$icon, shortcut: $shortcut, run: $run };)*
        pub static ALL: &[&Command] = &[$(&$name),*];
    };
}

commands! {
    NEW: "New scene", FILE, None, library::new_scene;
    OPEN: "Open files…", OPEN, Some("Ctrl+O"), || workspace::pick(false, false);
    OPEN_FOLDER: "Open a folder…", FOLDER, None, || workspace::pick(true, false);
    ADD: "Add files…", OPEN, None, || workspace::pick(false, true);
    CREATE_FILE: "New file", PLUS, None, workspace::create_file;
    DOWNLOAD: "Download this file", DOWNLOAD, Some("Ctrl+S"), workspace::download_file;
    DOWNLOAD_ALL: "Download all files as a zip archive", ARCHIVE, None, workspace::download_all;
    FORMAT: "Format the text", FORMAT, Some("Shift+Alt+F"), workspace::format;
    UNDO: "Undo", CLOSE, Some("Ctrl+Z"), || crate::host::editor().undo();
    REDO: "Redo", CLOSE, Some("Ctrl+Shift+Z"), || crate::host::editor().redo();
    HOME: "Home view", HOME, Some("H"), viewer::go_home;
    VIEW_ALL: "View all", FRAME, Some("A"), viewer::view_all;
    VIEW_SELECTION: "View the selection", TARGET, Some("F"), viewer::view_selection;
    GRID: "Grid", GRID, Some("G"), || app().grid.toggle();
    AXES: "Axes", AXES, Some("X"), || app().axes.toggle();
    PLAY: "Play or pause", PLAY, Some("P"), || clock().toggle();
    DESELECT: "Select nothing", CLOSE, Some("Escape"), || selection::select(None);
    THEME: "Switch between light and dark", THEME, None, || app().dark.toggle();
    SIDE_PANEL: "Side panel", PANEL, None, side::toggle;
}

impl Command {
    pub fn tooltip(&self) -> String {
        self.shortcut.map_or_else(|| self.title.into(), |keys| format!("{} ({keys})", self.title))
    }
}

/// The keys of an event, written as a shortcut is.
fn chord(event: &KeyboardEvent) -> String {
    // With Alt, a Mac gives another character, so the key's place has to do.
    let key = if event.alt_key() { event.code().replace("Key", "") } else { event.key() };
    let control = event.ctrl_key() || event.meta_key();
    let held = [(control, "Ctrl+"), (event.shift_key(), "Shift+"), (event.alt_key(), "Alt+")];
    held.iter().filter(|(down, _)| *down).map(|(_, name)| *name).collect::<String>() + &key
}

pub fn watch_keys() {
    window_event_listener(leptos::ev::keydown, |event| {
        let chord = chord(&event);
        if chord == "Escape" && crate::editing::in_gesture() {
            return crate::editing::cancel();
        }
        if chord == "Escape" && app().menu.get_untracked().is_some() {
            return app().menu.set(None);
        }
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let field = target.and_then(|target| target.closest(".editor, [type=text], select").ok().flatten());
        if event.default_prevented() || field.is_some() && !chord.contains('+') {
            return;
        }
        let matches =
            |command: &&&Command| command.shortcut.is_some_and(|keys| keys.eq_ignore_ascii_case(&chord));
        if let Some(command) = ALL.iter().find(matches) {
            event.prevent_default();
            (command.run)();
        }
    });
}
