//! A panel that is described afresh after each change, as rows of plain controls.
//!
//! Elements are kept for as long as only their values differ, so a slider survives its own drag.

use std::cell::RefCell;
use std::rc::Rc;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlInputElement};

use super::work;
use crate::state::{app, singleton};
use crate::update;

/// Gets the control's value. It may run after further edits, so it must look its nodes up again.
type Action = Rc<dyn Fn(&str)>;

pub struct Cell {
    tag: &'static str,
    attributes: Vec<(&'static str, String)>,
    options: Vec<String>,
    /// An input's value, or else the text.
    value: String,
    action: Option<Action>,
}

impl Cell {
    fn new(tag: &'static str, value: &str, action: Option<Action>) -> Self {
        Self { tag, attributes: Vec::new(), options: Vec::new(), value: value.into(), action }
    }

    #[must_use]
    pub fn with(mut self, attribute: &'static str, value: &str) -> Self {
        self.attributes.push((attribute, value.into()));
        self
    }

    /// Acts on each keystroke, as a slider acts on each move.
    #[must_use]
    pub fn live(self) -> Self {
        self.with("data-live", "")
    }

    #[must_use]
    pub fn pressed(self, is_on: bool) -> Self {
        self.with("aria-pressed", crate::ui::widgets::aria(is_on))
    }

    fn has_shape_of(&self, other: &Self) -> bool {
        (self.tag, &self.attributes, &self.options) == (other.tag, &other.attributes, &other.options)
    }

    fn element(&self) -> Option<Element> {
        let element = document().create_element(self.tag).ok()?;
        for (name, value) in &self.attributes {
            match *name {
                "style" => crate::host::set_style(&element, value),
                _ => element.set_attribute(name, value).ok()?,
            }
        }
        for option in &self.options {
            element.append_child(Self::new("option", option, None).element()?.as_ref()).ok()?;
        }
        self.fill(&element);
        Some(element)
    }

    fn fill(&self, element: &Element) {
        let input: &HtmlInputElement = element.unchecked_ref();
        match self.tag {
            "input" if input.type_() == "checkbox" => input.set_checked(self.value == "on"),
            "input" | "select" => input.set_value(&self.value),
            _ => element.set_text_content(Some(&self.value)),
        }
    }
}

pub fn action(run: impl Fn(&str) + 'static) -> Action {
    Rc::new(run)
}

pub fn label(text: &str) -> Cell {
    Cell::new("span", text, None).with("class", "name")
}

pub fn button(title: &str, run: Action) -> Cell {
    Cell::new("button", title, Some(run))
}

fn input(kind: &str, name: &str, value: &str, run: Action) -> Cell {
    Cell::new("input", value, Some(run)).with("type", kind).with("aria-label", name)
}

pub fn text(name: &str, value: &str, run: Action) -> Cell {
    input("text", name, value, run).with("spellcheck", "false")
}

pub fn checkbox(name: &str, is_on: bool, run: Action) -> Cell {
    input("checkbox", name, if is_on { "on" } else { "off" }, run)
}

pub fn color(name: &str, channels: &[f32], run: Action) -> Cell {
    input("color", name, &ivlab::edit::inspect::hex(channels), run).live()
}

pub fn select(name: &str, options: Vec<String>, value: &str, run: Action) -> Cell {
    Cell { options, ..Cell::new("select", value, Some(run)).with("aria-label", name) }
}

/// A slider and a box for its number. A `step` of 0 stands for some hundreds of round ones.
pub fn slider(name: &str, value: &str, [least, greatest]: [f32; 2], step: f32, run: Action) -> Vec<Cell> {
    use ivlab::edit::{decimals_for, number};
    let step = if step > 0.0 { step } else { 10f32.powi(-decimals_for((greatest - least) / 200.0)) };
    let range = input("range", name, value, run.clone()).live();
    let range = range.with("min", &number(least)).with("max", &number(greatest)).with("step", &number(step));
    vec![range, text(&format!("{name}, as a number"), value, run).with("class", "number")]
}

struct Row {
    class: &'static str,
    cells: Vec<Cell>,
}

#[derive(Default)]
pub struct Form {
    rows: Vec<Row>,
}

impl Form {
    pub fn row(&mut self, class: &'static str, cells: Vec<Cell>) {
        self.rows.push(Row { class, cells });
    }

    pub fn heading(&mut self, text: &str) {
        self.row("heading", vec![Cell::new("h3", text, None)]);
    }

    pub fn note(&mut self, text: &str) {
        self.row("note", vec![Cell::new("p", text, None)]);
    }

    /// Takes no room while it is empty.
    pub fn warning(&mut self, text: &str) {
        self.row("caution", vec![Cell::new("p", text, None).with("role", "status")]);
    }

    pub fn field(&mut self, title: &str, mut cells: Vec<Cell>) {
        cells.insert(0, label(title));
        self.row("field", cells);
    }

    pub fn buttons(&mut self, cells: Vec<Cell>) {
        self.row("buttons", cells);
    }
}

#[derive(Default)]
struct Shown {
    /// Each row with its element.
    rows: RefCell<Vec<(Row, Element)>>,
    changed: Trigger,
}

singleton!(fn shown() -> Shown = Shown::default());

/// Describes the form again, when something has changed that is not in the document.
pub fn refresh() {
    shown().changed.notify();
}

fn elements(parent: &Element) -> impl Iterator<Item = Element> {
    std::iter::successors(parent.first_element_child(), Element::next_element_sibling)
}

fn show(parent: &Element, form: Form) -> Option<()> {
    // Removing an element that has the focus sends events, which must find the rows free.
    let mut old =
        shown().rows.take().into_iter().filter(|old| old.1.parent_element().as_ref() == Some(parent));
    let mut rows = Vec::new();
    for row in form.rows {
        let fits = |old: &Row| {
            (old.class, old.cells.len()) == (row.class, row.cells.len())
                && old.cells.iter().zip(&row.cells).all(|(old, new)| old.has_shape_of(new))
        };
        let element = match old.next() {
            Some((old, element)) if fits(&old) => {
                for ((old, new), part) in old.cells.iter().zip(&row.cells).zip(elements(&element)) {
                    // What is being typed or dragged is ahead of the text, and a declined value goes back.
                    let is_in_use = part.has_attribute("data-live")
                        && work::is_at_work()
                        && part.matches(":focus").ok()?;
                    let keeps = old.value == new.value
                        && (new.action.is_none() || part.matches("[type=text]:focus, button").ok()?);
                    let is_typed = part.matches("[type=text]:focus:not([data-live])").ok()?
                        && part.unchecked_ref::<HtmlInputElement>().value() != old.value;
                    if !is_in_use && !keeps && !is_typed {
                        new.fill(&part);
                    }
                }
                element
            }
            old => {
                let element = Cell::new("div", "", None).with("class", row.class).element()?;
                row.cells
                    .iter()
                    .try_for_each(|cell| element.append_child(cell.element()?.as_ref()).ok().map(drop))?;
                match old {
                    Some((_, old)) => old.replace_with_with_node_1(&element).ok()?,
                    None => drop(parent.append_child(&element).ok()?),
                }
                element
            }
        };
        rows.push((row, element));
    }
    old.for_each(|old| old.1.remove());
    shown().rows.replace(rows);
    Some(())
}

fn act(event: &Event) -> Option<()> {
    let target: Element = event.target()?.dyn_into().ok()?;
    let (is_live, tag) = (target.has_attribute("data-live"), target.local_name());
    match &*event.type_() {
        "input" if is_live => work::hold(),
        "change" if !is_live => {}
        "click" if tag == "button" => {}
        "change" | "focusout" | "pointerup" if is_live => {
            work::release();
            return None;
        }
        _ => return None,
    }
    let (run, before) = shown().rows.borrow().iter().find_map(|(row, element)| {
        let (cell, _) = row.cells.iter().zip(elements(element)).find(|cell| cell.1 == target)?;
        Some((cell.action.clone()?, cell.value.clone()))
    })?;
    let input: &HtmlInputElement = target.unchecked_ref();
    let is_checkbox = input.type_() == "checkbox";
    run(&if is_checkbox { if input.checked() { "on" } else { "off" }.into() } else { input.value() });
    // A value that is taken comes back with the next description, and one that is declined does not.
    if !is_live && input.type_() == "text" {
        input.set_value(&before);
    }
    refresh();
    Some(())
}

pub fn view(describe: fn(&mut Form)) -> AnyView {
    let root = NodeRef::<leptos::html::Div>::new();
    Effect::new(move || {
        app().revision.track();
        shown().changed.track();
        if let Some(root) = root.get().filter(|_| !update::is_busy()) {
            let mut form = Form::default();
            describe(&mut form);
            untrack(|| show(&root, form));
        }
    });
    on_cleanup(work::release);
    let act = |event: &Event| _ = act(event);
    view! {
        <div
            class="model"
            node_ref=root
            on:input=move |event| act(&event)
            on:change=move |event| act(&event)
            on:click=move |event| act(&event)
            on:focusout=move |event| act(&event)
            on:pointerup=move |event| act(&event)
        />
    }
    .into_any()
}
