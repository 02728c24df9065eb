//! Which panes show, and how they share the window.

use leptos::prelude::*;

use super::splitter::{Edge, splitter};
use super::widgets::{aria, checked, command_entry, icon, tool};
use super::{icons, presentation, side, stage, text, tree};
use crate::settings::Setting;
use crate::state::{Preference, app, publish, singleton};
use crate::{commands, host};

#[derive(Clone, Copy, PartialEq)]
pub enum Pane {
    Lesson,
    Text,
    Tree,
    Canvas,
    Side,
}

/// The three views of the scene, with the names that links use.
const VIEWS: [(Pane, &str); 3] = [(Pane::Text, "text"), (Pane::Tree, "tree"), (Pane::Canvas, "canvas")];
/// The names of the views that show, such as `text,canvas`. With none, the page chooses.
pub const PANES: Setting = Setting::new("layout.panes", "");

/// Below this width, in pixels at the normal size of type, the three views do not fit side by side.
const NARROW: f32 = 1060.0;
/// Below this width, the picture lies above the text.
const SLIM: f32 = 700.0;
/// Below this height there is no room for the tree under the text.
const SHORT: f32 = 540.0;

#[derive(Default)]
struct Layout {
    /// Takes the place of `PANES`, whatever scene is opened.
    pinned: RwSignal<Option<String>>,
    lesson: RwSignal<Option<fn() -> AnyView>>,
    /// Whether the window has room only for the picture and one other pane, as on a phone.
    is_compact: RwSignal<bool>,
    /// That other pane. `Canvas` leaves the picture alone.
    front: RwSignal<Option<Pane>>,
    /// The size of the element that holds the three views.
    room: RwSignal<(f32, f32)>,
}

singleton!(fn layout() -> Layout = Layout::default());

/// Shows the views with these names, such as `text,canvas`, and keeps links and lessons from changing that.
pub fn pin(names: &str) {
    layout().pinned.set(Some(names.into()));
}

/// Opens the pane at the left edge with a view in it, or closes it.
pub fn set_lesson(content: Option<fn() -> AnyView>) {
    layout().lesson.set(content);
    publish(layout().front, content.map(|_| Pane::Lesson));
}

pub fn is_compact() -> bool {
    layout().is_compact.get()
}

fn chosen_views() -> Vec<Pane> {
    let names = layout().pinned.get().unwrap_or_else(|| PANES.get());
    let named = VIEWS.iter().filter(|view| names.split(',').any(|name| name.trim() == view.1));
    match named.map(|view| view.0).collect::<Vec<_>>() {
        views if !views.is_empty() => views,
        // Between a lesson and a tool there is room for two views, and in large type beside a lesson too.
        _ if is_open(Pane::Lesson)
            && !is_compact()
            && (is_open(Pane::Side) || presentation::is_enlarged()) =>
        {
            vec![Pane::Text, Pane::Canvas]
        }
        // Large type leaves no room for more than the tool and its picture.
        _ if presentation::is_enlarged() && is_open(Pane::Side) => vec![Pane::Canvas],
        _ => VIEWS.map(|view| view.0).into(),
    }
}

/// Whether a pane shows, or on a phone whether it can be switched to.
pub fn is_open(pane: Pane) -> bool {
    match pane {
        Pane::Lesson => layout().lesson.get().is_some(),
        Pane::Side => app().side.get().is_some(),
        _ => chosen_views().contains(&pane),
    }
}

/// The pane that goes with the picture on a phone.
fn front() -> Option<Pane> {
    let mut wishes =
        layout().front.get().into_iter().chain([Pane::Lesson, Pane::Text, Pane::Tree, Pane::Side]);
    wishes.find(|&pane| is_open(pane))
}

fn shows(pane: Pane) -> bool {
    is_open(pane) && (pane == Pane::Canvas || !is_compact() || front() == Some(pane))
}

/// Shows or hides one of the three views. The last one stays.
pub fn toggle(pane: Pane) {
    let views = untrack(chosen_views);
    let kept = VIEWS.iter().filter(|view| views.contains(&view.0) != (view.0 == pane));
    let names = kept.map(|view| view.1).collect::<Vec<_>>().join(",");
    if names.is_empty() {
        return;
    }
    if layout().pinned.with_untracked(Option::is_some) { pin(&names) } else { PANES.set(&names) }
}

/// Makes sure that one of the three views, or an open lesson or side panel, is in sight.
pub fn reveal(pane: Pane) {
    if !untrack(|| is_open(pane)) {
        toggle(pane);
    }
    publish(layout().front, Some(pane));
}

pub fn watch_size() {
    host::watch_size(&host::element("page"), |width, height| {
        publish(layout().is_compact, width < 720.0 || width < 960.0 && height < 440.0);
    });
    host::watch_size(&host::element("views"), |width, height| publish(layout().room, (width, height)));
}

/// Hidden views stay in the page, since the editor and the canvas hold state of their own.
pub fn panes() -> AnyView {
    // A tool that opens comes to the front, unless it is a lesson that opens it.
    Effect::new(|| {
        if app().side.get().is_some() && layout().front.get_untracked() != Some(Pane::Lesson) {
            publish(layout().front, Some(Pane::Side));
        }
    });
    let [has_text, has_tree, has_canvas, has_side, has_lesson] =
        [Pane::Text, Pane::Tree, Pane::Canvas, Pane::Side, Pane::Lesson]
            .map(|pane| Memo::new(move |_| shows(pane)));
    let is_stacked = Memo::new(move |_| {
        let (width, height) = layout().room.get();
        let is_narrow = width < NARROW * presentation::scale();
        is_narrow && height >= SHORT && has_text.get() && has_tree.get() && has_canvas.get()
    });
    let is_upright = Memo::new(move |_| {
        let (width, height) = layout().room.get();
        let is_slim = !is_compact() && width < SLIM * presentation::scale() && height >= SHORT;
        is_slim && has_text.get() && has_canvas.get() && !has_tree.get()
    });
    let [text_width, tree_width, column_width, text_height, lesson_width, side_width, stage_height] = [
        ("text-width", 38.0),
        ("tree-width", 20.0),
        ("column-width", 50.0),
        ("text-height", 60.0),
        ("lesson-width", 28.0),
        ("side-width", 34.0),
        ("stage-height", 52.0),
    ]
    .map(|(key, percent)| Preference::new(key, percent));
    let sizes = move || {
        // The text takes the column's width wherever the tree is not beside it.
        let text = if is_stacked.get() || !has_tree.get() { column_width } else { text_width };
        let height = if is_upright.get() { stage_height } else { text_height };
        let [text, tree, height, lesson, side] =
            [text, tree_width, height, lesson_width, side_width].map(|size| size.value.get());
        format!("--text:{text}%;--tree:{tree}%;--height:{height}%;--lesson:{lesson}%;--side:{side}%")
    };
    let after_text = move || match (has_text.get(), has_tree.get()) {
        _ if is_stacked.get() => Some(splitter("Height of the text", text_height, Edge::Top, "views")),
        _ if is_upright.get() => Some(splitter("Height of the picture", stage_height, Edge::Top, "views")),
        (true, true) => Some(splitter("Width of the text", text_width, Edge::Left, "views")),
        (true, false) if has_canvas.get() => {
            Some(splitter("Width of the text", column_width, Edge::Left, "views"))
        }
        _ => None,
    };
    let after_tree = move || {
        let (label, width) = match is_stacked.get() {
            true => ("Width of the text and the tree", column_width),
            false => ("Width of the tree", tree_width),
        };
        (has_tree.get() && has_canvas.get()).then(|| splitter(label, width, Edge::Left, "views"))
    };
    let lesson = move || {
        let content = layout().lesson.get()?;
        Some(view! {
            <section class="pane guide" aria-label="Lesson" hidden=move || !has_lesson.get()>{untrack(content)}</section>
            {splitter("Width of the lesson", lesson_width, Edge::Left, "panes")}
        })
    };
    let is_side_open = Memo::new(|_| is_open(Pane::Side));
    let side = move || {
        is_side_open.get().then(|| {
            view! {
                {splitter("Width of the side panel", side_width, Edge::Right, "panes")}
                <section class="pane side" aria-label="Side panel" hidden=move || !has_side.get()>{side::panel()}</section>
            }
        })
    };
    let has_switcher =
        Memo::new(|_| is_compact() && (front().is_some() || layout().pinned.with(Option::is_none)));
    view! {
        <main class="panes" id="panes" prop:style=sizes>
            {lesson}
            <div class="views" class:stacked=is_stacked class:upright=is_upright id="views">
                <section class="pane text" aria-label="Text" hidden=move || !has_text.get()>{text::pane()}</section>
                {after_text}
                <section class="pane outline" aria-label="Tree" hidden=move || !has_tree.get()>{tree::pane()}</section>
                {after_tree}
                <section class="pane stage" aria-label="Picture" hidden=move || !has_canvas.get()>{stage::pane()}</section>
            </div>
            {side}
        </main>
        {move || has_switcher.get().then(switcher)}
    }
    .into_any()
}

/// The bar at the bottom of a phone. A press on the pane that shows leaves the whole screen to the picture.
fn switcher() -> AnyView {
    let button = |(pane, title, path): (Pane, &'static str, &'static str)| {
        let press = move |_| {
            let is_shown = untrack(|| shows(pane));
            if pane == Pane::Side && app().side.get_untracked().is_none() {
                side::toggle();
            }
            layout().front.set(Some(if is_shown { Pane::Canvas } else { pane }));
        };
        let is_offered = move || is_open(pane) || pane == Pane::Side && layout().pinned.with(Option::is_none);
        view! {
            <button hidden=move || !is_offered() aria-pressed=move || aria(shows(pane)) on:click=press>
                {icon(path, "")}{title}
            </button>
        }
    };
    let panes = [
        (Pane::Lesson, "Lesson", icons::SCREEN),
        (Pane::Text, "Text", icons::FORMAT),
        (Pane::Tree, "Tree", icons::TREE),
        (Pane::Side, "Tools", icons::PANEL),
    ];
    view! { <nav class="switcher" aria-label="Panes">{panes.map(button)}{tool(&commands::UNDO, None)}</nav> }
        .into_any()
}

pub fn menu() -> AnyView {
    let panes = [
        (&commands::SHOW_TEXT, Pane::Text),
        (&commands::SHOW_TREE, Pane::Tree),
        (&commands::SHOW_CANVAS, Pane::Canvas),
        (&commands::SIDE_PANEL, Pane::Side),
    ];
    let rest = [&commands::FULL_SCREEN, &commands::THEME, &commands::PALETTE, &commands::SHORTCUTS];
    view! {
        {panes.map(|(command, pane)| checked(command, is_open(pane)))}
        <hr />
        {checked(&commands::PRESENT, presentation::is_on())}
        {rest.map(command_entry)}
        {super::offline::note}
    }
    .into_any()
}
