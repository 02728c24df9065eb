//! A line to type in, over a list to choose from: for commands, types, nodes and names.

use std::cell::RefCell;
use std::rc::Rc;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, HtmlInputElement, KeyboardEvent};

use super::widgets::aria;
use crate::commands::Command;
use crate::state::singleton;
use crate::{actions, commands, host};

pub const MAX_ITEMS: usize = 200;

#[derive(Clone)]
pub struct Item {
    title: String,
    detail: String,
    run: Option<Rc<dyn Fn()>>,
}

impl Item {
    pub fn new(title: String, detail: String, run: Box<dyn Fn()>) -> Self {
        Self { title, detail, run: Some(run.into()) }
    }

    /// A line that cannot be chosen.
    pub fn remark(title: String) -> Self {
        Self { title, detail: String::new(), run: None }
    }
}

/// Gives the items for what has been typed.
type Lister = Box<dyn Fn(&str) -> Vec<Item>>;

#[derive(Default)]
struct Palette {
    /// The question and the first answer, while it is open.
    prompt: RwSignal<Option<(&'static str, String)>>,
    /// The index of the chosen item. It also fires when the items change.
    chosen: RwSignal<usize>,
    lister: RefCell<Option<Lister>>,
    items: RefCell<Vec<Item>>,
    /// What had the focus before.
    opener: RefCell<Option<HtmlElement>>,
}

singleton!(fn palette() -> Palette = Palette::default());

/// The items whose titles hold each word of a query. Those that start with it come first.
pub fn matching(items: Vec<Item>, query: &str) -> Vec<Item> {
    let query = query.trim().to_ascii_lowercase();
    let mut ranks: [Vec<Item>; 3] = Default::default();
    for item in items {
        let title = item.title.to_ascii_lowercase();
        if query.split(' ').all(|word| title.contains(word)) {
            ranks[usize::from(title != query) + usize::from(!title.starts_with(&query))].push(item);
        }
    }
    ranks.into_iter().flatten().take(MAX_ITEMS).collect()
}

pub fn open(question: &'static str, answer: &str, lister: Lister) {
    if palette().lister.replace(Some(lister)).is_none() {
        palette().opener.replace(document().active_element().map(JsCast::unchecked_into));
    }
    list(answer);
    palette().prompt.set(Some((question, answer.into())));
}

pub fn open_commands() {
    let item =
        |command: &&'static Command| Item::new(command.title.into(), command.keys(), Box::new(command.run));
    let all = move || actions::ALL.iter().chain(commands::ALL).map(item).collect();
    open("Run a command", "", Box::new(move |query| matching(all(), query)));
}

fn list(query: &str) {
    let mut items = palette().lister.borrow().as_ref().map(|lister| lister(query)).unwrap_or_default();
    if items.is_empty() {
        items.push(Item::remark("Nothing matches.".into()));
    }
    palette().items.replace(items);
    palette().chosen.set(0);
}

fn close() {
    palette().lister.take();
    palette().prompt.set(None);
    if let Some(opener) = palette().opener.take() {
        // An element that has gone meanwhile cannot take the focus, and needs none.
        let _ = opener.focus();
    }
}

fn choose(index: usize) {
    let run = palette().items.borrow().get(index).and_then(|item| item.run.clone());
    if let Some(run) = run {
        close();
        run();
    }
}

fn key(event: KeyboardEvent) {
    // The page's shortcuts are not for this line.
    event.stop_propagation();
    let (chosen, count) = (palette().chosen.get_untracked(), palette().items.borrow().len());
    let go = |index: usize| {
        palette().chosen.set(index);
        host::scroll_into_view(&format!("choice-{index}"));
    };
    match event.key().as_str() {
        "ArrowDown" => go((chosen + 1) % count),
        "ArrowUp" => go((chosen + count - 1) % count),
        "Enter" => choose(chosen),
        "Escape" | "Tab" => close(),
        _ => return,
    }
    event.prevent_default();
}

fn items() -> Vec<AnyView> {
    let chosen = palette().chosen.get();
    let line = |(index, item): (usize, &Item)| {
        view! {
            <li
                role="option"
                id=format!("choice-{index}")
                aria-selected=aria(index == chosen && item.run.is_some())
                aria-disabled=aria(item.run.is_none())
                on:click=move |_| choose(index)
            >
                <span>{item.title.clone()}</span>
                <span class="muted clipped">{item.detail.clone()}</span>
            </li>
        }
        .into_any()
    };
    palette().items.borrow().iter().enumerate().map(line).collect()
}

pub fn popup() -> Option<AnyView> {
    let (question, answer) = palette().prompt.get()?;
    Effect::new(|| {
        if let Some(input) =
            document().get_element_by_id("question").map(JsCast::unchecked_into::<HtmlInputElement>)
        {
            let _ = input.focus();
            input.select();
        }
    });
    let popup = view! {
        <div class="backdrop" on:click=|_| close() />
        <div class="popup palette" role="dialog" aria-label=question>
            <label for="question">{question}</label>
            <input
                type="text"
                id="question"
                role="combobox"
                autocomplete="off"
                spellcheck="false"
                aria-expanded="true"
                aria-controls="choices"
                aria-activedescendant=|| format!("choice-{}", palette().chosen.get())
                prop:value=answer
                on:input=|event| list(&event_target_value(&event))
                on:keydown=key
            />
            <ul role="listbox" id="choices" aria-label=question on:mousedown=|event| event.prevent_default()>{items}</ul>
        </div>
    };
    Some(popup.into_any())
}
