//! The scene graph as a tree. Only the rows in sight exist in the page.

use ivlab::document::Row;
use ivlab::syntax::Severity;
use leptos::attr::custom::custom_attribute;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, KeyboardEvent, MouseEvent};

use super::widgets::aria;
use super::{arrange, presentation, problems};
use crate::state::{app, doc, publish, singleton};
use crate::{actions, host, selection, update};

/// Browsers cap the height of an element, so a longer tree scrolls more than a pixel per pixel.
const MAX_HEIGHT: f64 = 8e6;

#[derive(Default)]
struct Tree {
    /// The height of the part in sight.
    viewport: RwSignal<f64>,
    /// How much of the rows lies above that part.
    offset: RwSignal<f64>,
    /// The element's own scroll position, which is less than `offset` in a very long tree.
    scroll: RwSignal<f64>,
    /// In pixels.
    row_height: RwSignal<f64>,
}

singleton!(fn tree() -> Tree = Tree { row_height: RwSignal::new(24.0), ..Tree::default() });

pub fn row_height() -> f64 {
    tree().row_height.get_untracked()
}

fn full_height() -> f64 {
    doc().row_count() as f64 * row_height()
}

/// Pixels of rows for each pixel of scrolling.
fn gearing() -> f64 {
    let viewport = tree().viewport.get_untracked();
    ((full_height() - viewport) / (MAX_HEIGHT - viewport)).max(1.0)
}

pub fn watch_size() {
    host::watch_size(&host::element("tree"), |_, height| {
        let height = f64::from(height);
        let has_shrunk = height > 0.0 && height < tree().viewport.get_untracked();
        let kept = (has_shrunk && !update::is_busy()).then(selected_in_sight).flatten();
        publish(tree().viewport, height);
        kept.into_iter().for_each(scroll_to_row);
    });
}

/// The index of the selected row, if that is in sight.
fn selected_in_sight() -> Option<usize> {
    let (offset, viewport) = (tree().offset.get_untracked(), tree().viewport.get_untracked());
    let [first, end] = [offset, offset + viewport].map(|height| (height / row_height()).round() as usize);
    Some(first + doc().rows(first..end).iter().position(|row| row.selected)?)
}

fn scrolled() {
    let scroll = f64::from(host::element("tree").scroll_top());
    // The echo of `scroll_to_row` must not round the offset that it chose.
    if !update::is_busy() && scroll != tree().scroll.get_untracked() {
        tree().scroll.set(scroll);
        tree().offset.set(scroll * gearing());
    }
}

fn scroll_to_row(index: usize) {
    let (top, viewport) = (index as f64 * row_height(), tree().viewport.get_untracked());
    let (old, element) = (tree().offset.get_untracked(), host::element("tree"));
    let nearest = old.max(top + row_height() - viewport).min(top);
    if nearest == old {
        return;
    }
    // A row that is far away comes to the middle, where its neighbours show.
    let wanted = if (nearest - old).abs() > 2.0 * row_height() { top - viewport / 2.0 } else { nearest };
    let offset = wanted.min(full_height() - viewport).max(0.0);
    // The rows that were just unfolded need their room before the element can scroll to them.
    element.first_element_child().inspect(|inner| host::set_style(inner, &extent_style(full_height())));
    element.set_scroll_top((offset / gearing()).round() as i32);
    tree().scroll.set(f64::from(element.scroll_top()));
    tree().offset.set(offset);
}

fn extent_style(height: f64) -> String {
    format!("height: {}px", height.min(MAX_HEIGHT))
}

fn row_at(index: usize) -> Option<Row> {
    doc().rows(index..index + 1).pop()
}

/// The row at a height of the window, and the height of its top.
pub fn row_under(y: i32) -> Option<(Row, f64)> {
    let origin = host::edges("tree")[1] - tree().offset.get_untracked();
    let index = ((f64::from(y) - origin) / row_height()) as usize;
    Some(((!update::is_busy()).then(|| row_at(index))??, origin + index as f64 * row_height()))
}

/// Unfolds the way to the selected row, and returns its index.
fn reveal_selection() -> Option<usize> {
    let mut document = doc();
    let path = document.selected()?.clone();
    document.reveal(&path)
}

fn select(index: usize) {
    if let Some(row) = row_at(index) {
        selection::select_row(row);
    }
}

fn set_expanded(row: &Row, expanded: bool) {
    doc().set_expanded(&row.path, expanded);
    app().revision.notify();
}

fn click(event: MouseEvent) {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    let within = |selector| target.as_ref()?.closest(selector).ok().flatten();
    let index = within(".row").and_then(|row| row.id().strip_prefix("row-")?.parse().ok());
    let Some(row) = index.filter(|_| !update::is_busy()).and_then(row_at) else { return };
    if row.expandable && (within(".twist").is_some() || event.detail() == 2) {
        set_expanded(&row, !row.expanded);
    } else if !(event.shift_key() && actions::mark_up_to(&row.path)) {
        actions::unmark();
        selection::select_row(row);
    }
}

fn key(event: KeyboardEvent) {
    if update::is_busy() || event.ctrl_key() || event.meta_key() || event.alt_key() {
        return;
    }
    let page = (tree().viewport.get_untracked() / row_height()) as isize - 1;
    let step = |by: isize| {
        let index = reveal_selection().map_or(0, |index| index.saturating_add_signed(by));
        let last = doc().row_count().saturating_sub(1);
        select(index.min(last));
    };
    let current = || reveal_selection().and_then(row_at);
    match event.key().as_str() {
        "Escape" if arrange::is_dragging() => arrange::stop(),
        "ArrowDown" => step(1),
        "ArrowUp" => step(-1),
        "PageDown" => step(page),
        "PageUp" => step(-page),
        "Home" => select(0),
        "End" => {
            let count = doc().row_count();
            select(count.saturating_sub(1));
        }
        "ArrowRight" => match current() {
            Some(row) if !row.expandable => {}
            Some(row) if !row.expanded => set_expanded(&row, true),
            _ => step(1),
        },
        "ArrowLeft" => match current() {
            Some(row) if row.expandable && row.expanded => set_expanded(&row, false),
            Some(row) if row.depth > 0 => selection::select(row.path.parent()),
            _ => {}
        },
        "Enter" | " " => match current() {
            Some(row) => set_expanded(&row, !row.expanded),
            None => select(0),
        },
        _ => return,
    }
    event.prevent_default();
}

pub fn pane() -> impl IntoView {
    // A finger needs taller rows, and so does large type.
    let normal = if host::media_matches("(pointer: coarse)") { 36.0 } else { 24.0 };
    Effect::new(move || publish(tree().row_height, f64::from((normal * presentation::scale()).round())));
    Effect::new(|| {
        app().replaced.track();
        if tree().offset.get_untracked() != 0.0 {
            host::element("tree").set_scroll_top(0);
            tree().scroll.set(0.0);
            tree().offset.set(0.0);
        }
    });
    let is_in_sight = Memo::new(|_| tree().viewport.get() > 0.0);
    Effect::new(move || {
        app().reveal.track();
        // A tree that was out of sight could not scroll.
        if !is_in_sight.get() {
            return;
        }
        if let Some(index) = (!update::is_busy()).then(reveal_selection).flatten() {
            scroll_to_row(index);
        }
    });
    let count = update::derived(|| doc().row_count());
    let height = Memo::new(move |_| count.get() as f64 * tree().row_height.get());
    let offset = move || tree().offset.get().min(height.get() - tree().viewport.get()).max(0.0);
    let first = Memo::new(move |_| (offset() / row_height()) as usize);
    // Rows hold paths, which cannot be kept in a signal, so the view reads them from the document.
    let active = RwSignal::new(None);
    let rows = move || {
        app().revision.track();
        tree().row_height.track();
        let (first, count) = (first.get(), (tree().viewport.get() / row_height()) as usize + 2);
        let rows = if update::is_busy() { Vec::new() } else { doc().rows(first..first + count) };
        publish(
            active,
            rows.iter().position(|row| row.selected).map(|index| format!("row-{}", first + index)),
        );
        rows.into_iter().zip(first..).map(|(found, index)| row(found, index)).collect_view()
    };
    let shift = move || tree().scroll.get().min(offset()) + first.get() as f64 * row_height() - offset();
    view! {
        <div class="pane-bar"><h2 id="tree-title">"Scene graph"</h2>{arrange::buttons()}</div>
        <div
            class="tree"
            id="tree"
            role="tree"
            tabindex="0"
            aria-labelledby="tree-title"
            aria-activedescendant=move || active.get()
            on:scroll=|_| scrolled()
            on:click=click
            on:keydown=key
            on:contextmenu=arrange::context_menu
            on:pointerdown=arrange::press
            on:pointermove=arrange::drag
            on:pointerup=arrange::release
            on:pointercancel=|_| arrange::stop()
        >
            <div role="none" prop:style=move || extent_style(height.get())>
                <div class="rows" role="none" prop:style=move || format!("translate: 0 {}px; --row: {}px", shift(), row_height())>{rows}</div>
            </div>
        </div>
        {arrange::drop_mark}
    }
}

fn row(row: Row, index: usize) -> impl IntoView {
    let badge = match (&row.name, row.is_use, row.uses) {
        (_, true, _) => Some(("badge use", "USE".to_owned(), "Another instance of a named node".to_owned())),
        (None, ..) => None,
        (_, _, 0) => Some(("badge", "DEF".to_owned(), "Named here".to_owned())),
        (_, _, uses) => {
            Some(("badge", format!("DEF +{uses}"), format!("Named here, with {uses} USE elsewhere")))
        }
    };
    let marked = actions::is_marked(&row.path);
    let type_class = if row.name.is_some() { "type clipped" } else { "clipped" };
    let class = ["row", if row.hidden { " skipped" } else { "" }, if marked { " marked" } else { "" }];
    view! {
        <div
            class=crate::teach::tinted(&class.concat(), &row.path)
            id=format!("row-{index}")
            role="treeitem"
            prop:style=format!("--depth: {}", row.depth)
            {..custom_attribute("aria-level", row.depth + 1)}
            aria-posinset=row.position
            aria-setsize=row.siblings
            aria-selected=aria(row.selected)
            aria-expanded=row.expandable.then(|| aria(row.expanded))
            aria-invalid=row.severity.map(|severity| aria(severity == Severity::Error))
        >
            <span class="twist" />
            <span class=format!("kind {}", format!("{:?}", row.category).to_lowercase()) />
            {row.severity.map(problems::mark)}
            {row.field.map(|field| view! { <span class="muted">{format!("{field}: ")}</span> })}
            {row.name.map(|name| view! { <span class="name clipped">{name + " "}</span> })}
            <span class=type_class>{format!("{} ", row.type_name)}</span>
            {badge.map(|(class, text, title)| view! { <span class=class title=title>{text + " "}</span> })}
            <span class="detail clipped">{row.detail}</span>
        </div>
    }
}
