//! Everything that a button or a shortcut can do, in one table.

use glam::Vec3;
use ivlab::schema::Kind;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, KeyboardEvent};

use crate::canvas::{self, STYLE, TOOL, VIEWER, tools, viewers};
use crate::clock::clock;
use crate::share::dialog::{self, Page};
use crate::state::app;
use crate::ui::layout::{self, Pane};
use crate::ui::{icons, presentation, side};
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
pub(crate) use commands;

commands! {
    NEW: "New scene", FILE, None, library::new_scene;
    NEW_LESSON: "New lesson", PLUS, None, crate::lesson::new_lesson;
    OPEN: "Open files…", OPEN, Some("Ctrl+O"), || workspace::pick(false, false);
    OPEN_FOLDER: "Open a folder…", FOLDER, None, || workspace::pick(true, false);
    ADD: "Add files…", OPEN, None, || workspace::pick(false, true);
    CREATE_FILE: "New file", PLUS, None, workspace::create_file;
    SAVE: "Save", CHECK, Some("Ctrl+S"), crate::disk::save;
    MY_SCENES: "My scenes…", CLOCK, None, crate::ui::scenes::open;
    DOWNLOAD: "Download this file", DOWNLOAD, None, workspace::download_file;
    DOWNLOAD_ALL: "Download all files as a zip archive", ARCHIVE, None, workspace::download_all;
    SHARE: "Share a link…", LINK, None, || dialog::open(Page::Link);
    QR_CODE: "Show a QR code…", SCREEN, None, || dialog::open(Page::Code);
    EMBED: "Embed in a web page…", EXPORT, None, || dialog::open(Page::Embed);
    SAVE_PICTURE: "Save a PNG…", CAMERA, None, || dialog::open(Page::Picture);
    FORMAT: "Format the text", FORMAT, Some("Shift+Alt+F"), workspace::format;
    UNDO: "Undo", UNDO, Some("Ctrl+Z"), || crate::host::editor().undo();
    REDO: "Redo", REDO, Some("Ctrl+Shift+Z"), || crate::host::editor().redo();
    REPLACE: "Find and replace", SEARCH, Some("Ctrl+H"), || {
        layout::reveal(Pane::Text);
        request_animation_frame(|| crate::host::editor().run("find"));
    };
    QUICK_FIX: "Quick fix…", CHECK, Some("Ctrl+."), crate::assist::quick_fix;
    FOLD_LISTS: "Fold the long lists", FORMAT, None, || crate::host::editor().run("foldLists");
    UNFOLD: "Unfold all", FORMAT, None, || crate::host::editor().run("unfold");
    PALETTE: "Command palette", PROMPT, Some("Ctrl+K"), crate::ui::palette::open_commands;
    SHORTCUTS: "List the shortcuts", KEYS, Some("F1"), side::open_keys;
    HOME: "Home view", HOME, Some("H"), viewer::go_home;
    VIEW_ALL: "View all", FRAME, Some("A"), viewer::view_all;
    VIEW_SELECTION: "View the selection", TARGET, Some("F"), viewer::view_selection;
    GRID: "Grid", GRID, Some("G"), || app().grid.toggle();
    AXES: "Axes", AXES, Some("X"), || app().axes.toggle();
    SET_HOME: "Make this the home view", HOME, Some("Shift+Alt+H"), viewer::set_home;
    SEEK: "Seek a point", TARGET, Some("S"), || viewers::seeking().update(|seeks| *seeks = !*seeks);
    FROM_X: "Look from +X", EYE, Some("1"), || viewers::look_from(Vec3::X);
    FROM_Y: "Look from +Y", EYE, Some("2"), || viewers::look_from(Vec3::Y);
    FROM_Z: "Look from +Z", EYE, Some("3"), || viewers::look_from(Vec3::Z);
    FROM_MINUS_X: "Look from −X", EYE, Some("4"), || viewers::look_from(Vec3::NEG_X);
    FROM_MINUS_Y: "Look from −Y", EYE, Some("5"), || viewers::look_from(Vec3::NEG_Y);
    FROM_MINUS_Z: "Look from −Z", EYE, Some("6"), || viewers::look_from(Vec3::NEG_Z);
    ORTHOGRAPHIC: "Orthographic", CUBE, Some("O"), viewers::switch_lens;
    HEADLIGHT: "Headlight", BULB, Some("L"), || canvas::HEADLIGHT.toggle();
    WRITE_CAMERA: "Write this view as a camera", CAMERA, None, viewers::write_camera;
    EXAMINER: "Viewer: examiner", EYE, None, || VIEWER.set("examiner");
    WALK: "Viewer: walk", EYE, None, || VIEWER.set("walk");
    FLY: "Viewer: fly", EYE, None, || VIEWER.set("fly");
    PLANE: "Viewer: plane", EYE, None, || VIEWER.set("plane");
    AS_IS: "Draw as is", CUBE, None, || STYLE.set("as-is");
    WIREFRAME: "Draw as a wireframe", CUBE, None, || STYLE.set("wireframe");
    HIDDEN_LINE: "Draw with hidden lines removed", CUBE, None, || STYLE.set("hidden-line");
    POINTS: "Draw as points", CUBE, None, || STYLE.set("points");
    BOXES: "Draw as bounding boxes", CUBE, None, || STYLE.set("boxes");
    SELECT: "Select", POINTER, Some("Q"), || TOOL.set("select");
    MOVE: "Move", MOVE, Some("W"), || TOOL.set("move");
    ROTATE: "Rotate", ROTATE, Some("E"), || TOOL.set("rotate");
    SCALE: "Scale", SCALE, Some("R"), || TOOL.set("scale");
    PIVOT: "Move the pivot", PIVOT, Some("T"), || TOOL.set("pivot");
    TRACKBALL: "Trackball", BALL, None, || TOOL.set("trackball");
    TAB_BOX: "TabBox", TABS, None, || TOOL.set("tab-box");
    JACK: "Jack", JACK, None, || TOOL.set("jack");
    LOCAL_AXES: "Drag in local axes", AXES, None, || tools::choose_axes("local");
    PARENT_AXES: "Drag in the parent's axes", AXES, None, || tools::choose_axes("parent");
    WORLD_AXES: "Drag in world axes", AXES, None, || tools::choose_axes("world");
    SNAP: "Snap to steps", GRID, None, || canvas::SNAP.toggle();
    POINT_LIGHT: "Add a point light", BULB, None, || tools::add_light(Kind::PointLight);
    DIRECTIONAL_LIGHT: "Add a directional light", SUN, None, || tools::add_light(Kind::DirectionalLight);
    SPOT_LIGHT: "Add a spot light", SPOT, None, || tools::add_light(Kind::SpotLight);
    MATERIAL: "Edit the material", DROP, Some("M"), canvas::open_material_editor;
    SELECT_PARENT: "Select the parent", TO_PARENT, Some("["), canvas::select_parent;
    SELECT_CHILD: "Select a child", TO_CHILD, Some("]"), canvas::select_child;
    PLAY: "Play or pause", PLAY, Some("P"), || clock().toggle();
    DESELECT: "Select nothing", CLOSE, Some("Escape"), || selection::select(None);
    THEME: "Switch between light and dark", THEME, None, || app().dark.toggle();
    PRESENT: "Presentation mode", SCREEN, Some("Shift+L"), presentation::toggle;
    LARGER: "Larger type", LARGER, Some("Alt+Equal"), || presentation::resize(1.0);
    SMALLER: "Smaller type", SMALLER, Some("Alt+Minus"), || presentation::resize(-1.0);
    FULL_SCREEN: "Full screen", EXPAND, Some("Shift+F"), crate::host::toggle_full_screen;
    SHOW_TEXT: "Show the text", FORMAT, None, || layout::toggle(Pane::Text);
    SHOW_TREE: "Show the tree", TREE, None, || layout::toggle(Pane::Tree);
    SHOW_CANVAS: "Show the picture", CUBE, None, || layout::toggle(Pane::Canvas);
    SIDE_PANEL: "Side panel", PANEL, None, side::toggle;
}

impl Command {
    /// The shortcut, for people.
    pub fn keys(&self) -> String {
        self.shortcut.unwrap_or_default().replace("Arrow", "").replace("Equal", "=")
    }

    pub fn tooltip(&self) -> String {
        self.shortcut.map_or_else(|| self.title.into(), |_| format!("{} ({})", self.title, self.keys()))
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
        if chord == "Escape" && viewers::seeking().get_untracked() {
            return viewers::seeking().set(false);
        }
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let within =
            |selector| target.as_ref().and_then(|target| target.closest(selector).ok().flatten()).is_some();
        let is_function_key = event.key().len() > 1 && event.key().starts_with('F');
        let types = !is_function_key && !event.ctrl_key() && !event.meta_key() && !event.alt_key();
        if event.default_prevented() || types && within(".editor, [type=text], select") {
            return;
        }
        let on_nodes = if within(if is_function_key { ".views" } else { ".outline, canvas" }) {
            crate::actions::ALL
        } else {
            &[]
        };
        let matches =
            |command: &&&Command| command.shortcut.is_some_and(|keys| keys.eq_ignore_ascii_case(&chord));
        if let Some(command) = ALL.iter().chain(on_nodes).find(matches) {
            event.prevent_default();
            (command.run)();
        }
    });
}
