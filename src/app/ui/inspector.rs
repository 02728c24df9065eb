//! The Inspect tab: the selected node's fields, and what it inherits.

use std::cell::RefCell;

use ivlab::document::Path;
use ivlab::edit::assist::{self, Nudge};
use ivlab::edit::inspect::{self, Control, FieldRow, Inherited};
use ivlab::edit::{Outcome, structure};
use ivlab::scene::Located;
use ivlab::schema::{Category, Field};
use leptos::prelude::*;
use web_sys::{Event, HtmlInputElement, KeyboardEvent, PointerEvent};

use super::icons;
use super::widgets::{aria, icon_button, labelled, tool};
use crate::state::{doc, singleton};
use crate::{actions, bridge, editing, selection, update};

/// Editors for particular types, which stand below the fields. Each is empty where it has no use.
const EDITORS: &[fn() -> AnyView] = &[crate::canvas::material::editor];
/// How far the pointer moves for one step of a number, in pixels.
const PIXELS: i32 = 3;

#[derive(Clone, Default, PartialEq)]
struct Head {
    type_name: String,
    name: String,
    help: &'static str,
    instances: u64,
    /// Whether it sets what later nodes inherit, so that a `~` has an effect.
    is_property: bool,
}

#[derive(Clone, Default, PartialEq)]
struct Sheet {
    path: Path,
    head: Option<Head>,
    rows: Vec<FieldRow>,
}

// The number that is being dragged, where the pointer was pressed, and whether it has moved since.
singleton!(fn grip() -> RefCell<Option<(Nudge, i32, bool)>> = RefCell::default());

fn read() -> Option<Sheet> {
    let document = &mut *doc();
    let path = document.selected()?.clone();
    let at = document.scene().locate(&path)?;
    let head = Head {
        type_name: at.node.type_name().into(),
        name: at.node.name.as_deref().unwrap_or_default().into(),
        help: at.node.kind.spec().help,
        instances: structure::instance_count(document, &path),
        is_property: at.node.kind.spec().category == Category::Property && !at.node.kind.spec().vrml,
    };
    Some(Sheet { head: Some(head), rows: inspect::field_rows(document, &at), path })
}

pub fn tab() -> AnyView {
    let sheet = update::derived(|| read().unwrap_or_default());
    let head = Memo::new(move |_| sheet.with(|sheet| sheet.head.clone()));
    // The controls stay while only their values change, so that they keep the focus and the pointer.
    let form = Memo::new(move |_| {
        sheet.with(|sheet| {
            let rows =
                sheet.rows.iter().map(|row| (row.field, row.name.clone(), row.control, row.cells.len()));
            (
                sheet.path.clone(),
                sheet.head.as_ref().map(|head| head.type_name.clone()),
                rows.collect::<Vec<_>>(),
            )
        })
    });
    let fields = move || {
        form.with(|_| ());
        let Sheet { rows, head, .. } = sheet.get_untracked();
        let ignorable = head.is_some_and(|head| head.is_property);
        rows.into_iter()
            .enumerate()
            .map(|(index, row)| field(Cells { sheet, index, field: row.field }, row, ignorable))
            .collect::<Vec<_>>()
    };
    let inherited = update::derived(|| {
        let path = doc().selected().cloned();
        path.map_or(Some(Vec::new()), |path| inspect::inherited(&mut doc(), &path))
    });
    view! {
        <div class="inspector">
            {move || heading(head.get())}
            <div class="fields">{fields}</div>
            {EDITORS.iter().map(|editor| editor()).collect::<Vec<_>>()}
            {move || inheritance(inherited.get(), head.get().is_some_and(|head| head.is_property))}
        </div>
    }
    .into_any()
}

fn remark(text: &'static str) -> AnyView {
    view! { <p class="muted">{text}</p> }.into_any()
}

fn heading(head: Option<Head>) -> AnyView {
    let Some(Head { type_name, name, help, instances, .. }) = head else {
        return remark("Select a node in the text, the tree or the picture, to see and change its fields.");
    };
    let shared = (instances > 1).then(|| {
        let count = format!("A change here changes {instances} instances.");
        view! { <div class="shared" role="note"><span class="grow">{count}</span>{labelled(&actions::MAKE_UNIQUE)}</div> }
    });
    view! {
        <div class="pair">
            <h3 class="grow clipped"><span class="token-name">{name + " "}</span>{type_name}</h3>
            {tool(&actions::RENAME, None)}
        </div>
        {remark(help)}
        {shared}
    }
    .into_any()
}

/// The cells of one field.
#[derive(Clone, Copy)]
struct Cells {
    sheet: Memo<Sheet>,
    index: usize,
    field: Field,
}

impl Cells {
    fn row(self) -> Option<FieldRow> {
        self.sheet.try_with(|sheet| sheet.rows.get(self.index).cloned()).flatten()
    }

    fn text(self, cell: usize) -> String {
        self.row().and_then(|row| row.cells.into_iter().nth(cell)).unwrap_or_default()
    }

    fn node(self) -> Option<Located> {
        let path = self.sheet.try_with_untracked(|sheet| sheet.path.clone())?;
        doc().scene().locate(&path)
    }

    fn change(self, gesture: &dyn Fn(&Located) -> Outcome) -> bool {
        self.node().is_some_and(|at| editing::apply(gesture(&at)))
    }

    fn set(self, cell: usize, typed: &str) -> bool {
        self.change(&|at| inspect::set_cell(&doc(), at, self.field, cell, typed))
    }

    fn nudge(self, typed: &str) -> Option<Nudge> {
        Nudge::new(&self.node()?.node, self.field, typed)
    }
}

fn target(event: &Event) -> HtmlInputElement {
    event_target(event)
}

/// A number can also be dragged sideways, or stepped with the arrow keys.
fn text_cell(cells: Cells, cell: usize, label: String, is_number: bool) -> AnyView {
    let commit = move |event: Event| {
        if !cells.set(cell, &target(&event).value()) {
            target(&event).set_value(&untrack(|| cells.text(cell)));
        }
    };
    let key = move |event: KeyboardEvent| {
        let input = target(&event);
        let steps = match event.key().as_str() {
            "ArrowUp" => 1,
            "ArrowDown" => -1,
            "Escape" => return input.set_value(&untrack(|| cells.text(cell))),
            _ => return,
        };
        if let Some(nudge) = cells.nudge(&input.value()).filter(|_| is_number) {
            event.prevent_default();
            input.set_value(&nudge.after(steps * if event.shift_key() { 10 } else { 1 }));
            commit(event.into());
        }
    };
    let press = move |event: PointerEvent| {
        let input = target(&event);
        let drags = is_number && event.button() == 0 && document().active_element().as_ref() != Some(&input);
        if let Some(nudge) = cells.nudge(&input.value()).filter(|_| drags) {
            event.prevent_default();
            // Without the capture, the drag would only end at the cell's edge.
            let _ = input.set_pointer_capture(event.pointer_id());
            grip().replace(Some((nudge, event.client_x(), false)));
        }
    };
    let drag = move |event: PointerEvent| {
        let Some((nudge, start, moved)) = grip().borrow().clone() else { return };
        let steps = (event.client_x() - start) / PIXELS;
        if !moved && steps != 0 {
            editing::begin();
            grip().replace(Some((nudge.clone(), start, true)));
        }
        if editing::in_gesture() {
            cells.set(cell, &nudge.after(steps * if event.shift_key() { 10 } else { 1 }));
        }
    };
    let release = move |event: PointerEvent| {
        editing::finish();
        if grip().take().is_some_and(|(.., moved)| !moved) {
            let _ = target(&event).focus();
            target(&event).select();
        }
    };
    view! {
        <input
            type="text"
            class=if is_number { "number" } else { "" }
            spellcheck="false"
            aria-label=label
            prop:value=move || cells.text(cell)
            on:change=commit
            on:keydown=key
            on:pointerdown=press
            on:pointermove=drag
            on:lostpointercapture=release
        />
    }
    .into_any()
}

fn color_cell(cells: Cells, label: String) -> AnyView {
    let paint = move |event: Event| {
        if !editing::in_gesture() {
            editing::begin();
        }
        cells.set(3, &target(&event).value());
    };
    view! { <input type="color" aria-label=label prop:value=move || cells.text(3) on:input=paint on:change=|_| editing::finish() /> }
        .into_any()
}

fn flag_cell(cells: Cells, cell: usize, label: String, word: &'static str) -> AnyView {
    let toggle = move |event: Event| {
        let on = target(&event).checked();
        if !cells.set(cell, if on { "TRUE" } else { "FALSE" }) {
            target(&event).set_checked(!on);
        }
    };
    view! {
        <label><input type="checkbox" aria-label=label prop:checked=move || cells.text(cell) == "TRUE" on:change=toggle />{word}</label>
    }
    .into_any()
}

fn choice_cell(cells: Cells, label: String, choices: &'static [(&'static str, i32)]) -> AnyView {
    let option = |&(word, _): &(&'static str, i32)| view! { <option prop:selected=move || cells.text(0) == word>{word}</option> };
    let choose = move |event: Event| {
        if !cells.set(0, &event_target_value(&event)) {
            target(&event).set_value(&untrack(|| cells.text(0)));
        }
    };
    view! { <select aria-label=label on:change=choose>{choices.iter().map(option).collect::<Vec<_>>()}</select> }.into_any()
}

fn link(title: String, text: Box<dyn Fn() -> String + Send>, run: Box<dyn Fn()>) -> AnyView {
    view! { <button class="link" title=title on:click=move |_| run()><span class="clipped">{move || text()}</span></button> }.into_any()
}

fn field(cells: Cells, row: FieldRow, ignorable: bool) -> AnyView {
    let (name, count) = (&row.name, row.cells.len());
    let label = |cell: usize| if count == 1 { name.clone() } else { format!("{name} {}", cell + 1) };
    let control = |cell: usize| match row.control {
        Control::Color if cell == 3 => color_cell(cells, name.clone()),
        Control::Numbers | Control::Color => text_cell(cells, cell, label(cell), true),
        Control::Text | Control::Spelt => text_cell(cells, cell, label(cell), false),
        Control::Flag => flag_cell(cells, cell, label(cell), ""),
        Control::Mask(bits) => flag_cell(cells, cell, format!("{name} {}", bits[cell].0), bits[cell].0),
        Control::Choice(choices) => choice_cell(cells, label(cell), choices),
        Control::Summary => {
            let show = move || {
                cells
                    .node()
                    .into_iter()
                    .for_each(|at| bridge::go_to(&at.file, assist::value_start(&at, cells.field), true))
            };
            link("Show it in the text".into(), Box::new(move || cells.text(0)), Box::new(show))
        }
    };
    let is_ignored = move || cells.row().is_some_and(|row| row.ignored);
    let ignore =
        move |_| _ = cells.change(&|at| inspect::set_ignored(&doc(), at, cells.field, !untrack(is_ignored)));
    let tilde = ignorable.then(|| {
        let title = format!("Ignore {name}, and keep the inherited value");
        view! { <button class="tool" title=title.clone() aria-label=title aria-pressed=move || aria(is_ignored()) on:click=ignore>"~"</button> }
    });
    let layout = if count > 4 && row.control == Control::Numbers { "cells matrix" } else { "cells" };
    let reset = move || _ = cells.change(&|at| structure::reset_field(&mut doc(), at, cells.field));
    let class = move || if cells.row().is_some_and(|row| row.written) { "field written" } else { "field" };
    view! {
        <div class=class>
            <span class="term" title=row.help.clone()>{name.clone()}<small>{move || cells.row().map(|row| row.note)}</small></span>
            <div class=layout>
                {(0..count).map(control).collect::<Vec<_>>()}
            </div>
            <div class="pair">{tilde}{icon_button(icons::UNDO, format!("Reset {name}"), reset)}</div>
        </div>
    }
    .into_any()
}

fn inheritance(rows: Option<Vec<Inherited>>, is_property: bool) -> AnyView {
    let title = if is_property { "In force before this node" } else { "Inherited" };
    let Some(rows) = rows else { return remark("This node is not drawn here, so it inherits nothing.") };
    let line = |Inherited { name, value, color, origin, source }| {
        let swatch =
            color.map(|color| view! { <span class="swatch" prop:style=format!("background: {color}") /> });
        let origin = match source {
            Some(path) => link(
                "Select it".into(),
                Box::new(move || origin.clone()),
                Box::new(move || selection::select(Some(path.clone()))),
            ),
            None => origin.into_any(),
        };
        view! { <tr><th scope="row">{name}</th><td>{swatch}{value}</td><td>{origin}</td></tr> }
    };
    (!rows.is_empty())
        .then(|| view! { <h3>{title}</h3><table class="inherited">{rows.into_iter().map(line).collect::<Vec<_>>()}</table> })
        .into_any()
}
