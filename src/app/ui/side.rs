//! The side panel, with a tab for each deeper tool.

use leptos::prelude::*;
use serde_json::Value;

use super::widgets::{icon_button, labelled, tab};
use super::{controls, icons};
use crate::settings::Setting;
use crate::state::{app, complain, doc, publish};
use crate::{commands, update, workspace};

struct Tab {
    title: &'static str,
    content: fn() -> AnyView,
}

/// In the order Inspect, Matrices, Steps, Graph, Mesh, Bounds, Model, Scene. Links name a tab by its title.
const TABS: &[Tab] = &[
    Tab { title: "Inspect", content: super::inspector::tab },
    Tab { title: "Matrices", content: crate::teach::matrices },
    Tab { title: "Steps", content: crate::teach::steps },
    Tab { title: "Graph", content: super::space::graph::tab },
    Tab { title: "Mesh", content: super::space::mesh },
    Tab { title: "Bounds", content: super::space::bounds::tab },
    Tab { title: "Model", content: crate::model::tab },
    Tab { title: "Scene", content: scene },
];

/// Opens the tab with a title, if there is one.
pub fn open(title: &str) {
    if let Some(tab) = TABS.iter().find(|tab| tab.title == title) {
        publish(app().side, Some(tab.title));
    }
}

pub fn toggle() {
    app().side.update(|side| *side = if side.is_some() { None } else { Some(TABS[0].title) });
}

/// A tab's content is made when it opens and dropped when it closes, so a closed one costs nothing.
pub fn panel() -> AnyView {
    let content = || {
        let tab = TABS.iter().find(|tab| app().side.get() == Some(tab.title))?;
        Some(view! { <div role="tabpanel" tabindex="0" aria-label=tab.title>{untrack(tab.content)}</div> })
    };
    let heading = |each: &'static Tab| {
        tab(each.title.into(), || app().side.get() == Some(each.title), || open(each.title))
    };
    view! {
        <div class="pane-bar">
            <div class="tabs" role="tablist" aria-label="Tools">{TABS.iter().map(heading).collect_view()}</div>
            {icon_button(icons::CLOSE, "Close the side panel".into(), toggle)}
        </div>
        {content}
    }
    .into_any()
}

const PAGE: Setting = Setting::new("scene.page", "facts");

pub fn open_keys() {
    PAGE.set("keys");
    open("Scene");
}

fn scene() -> AnyView {
    controls::pages(PAGE, &[("facts", "Facts", facts), ("files", "Files", files), ("keys", "Keys", keys)])
}

fn table(heading: &'static str, rows: Vec<(&'static str, String)>) -> AnyView {
    let rows = rows.into_iter().map(|(term, value)| view! { <dt>{term}</dt><dd>{value}</dd> });
    view! { <h3>{heading}</h3><dl class="facts">{rows.collect_view()}</dl> }.into_any()
}

/// Numbers to three decimals, without trailing zeros.
fn rounded(value: &Value) -> String {
    match value {
        Value::Array(parts) => parts.iter().map(rounded).collect::<Vec<_>>().join(", "),
        _ => value.as_f64().map_or("none".into(), |number| ((number * 1e3).round() / 1e3 + 0.0).to_string()),
    }
}

fn facts() -> AnyView {
    let info = update::derived(|| serde_json::to_value(doc().info()).unwrap_or_default());
    let list = move |heading, rows: &[(&'static str, &str)]| {
        let value = |pointer| info.with(|info| rounded(info.pointer(pointer).unwrap_or(&Value::Null)));
        table(heading, rows.iter().map(|&(term, pointer)| (term, value(pointer))).collect())
    };
    let counts = [("Nodes", "/nodes"), ("Instances", "/instances"), ("Triangles", "/triangles")];
    let measures =
        [("Area", "/area"), ("Centroid", "/centroid"), ("Least", "/bounds/min"), ("Greatest", "/bounds/max")];
    (move || (list("Counts", &counts), list("In world space", &measures))).into_any()
}

fn files() -> AnyView {
    let names = update::derived(workspace::names);
    let row = |name: String, is_main: bool| {
        let stored = StoredValue::new(name.clone());
        let rename = move |event: web_sys::Event| {
            let input = event_target::<web_sys::HtmlInputElement>(&event);
            if let Err(reason) = workspace::rename(&stored.get_value(), input.value().trim()) {
                input.set_value(&stored.get_value());
                complain(reason);
            }
        };
        let remove = move || workspace::remove(&stored.get_value());
        view! {
            <li class="pair">
                <input
                    type="radio"
                    name="main"
                    aria-label=format!("Draw {name}")
                    disabled=!workspace::is_text(&name)
                    prop:checked=is_main
                    on:change=move |_| workspace::set_main(&stored.get_value())
                />
                <input
                    type="text"
                    aria-label=format!("Name of {name}")
                    prop:value=name.clone()
                    on:change=rename
                />
                {(!is_main).then(|| icon_button(icons::TRASH, format!("Remove {name}"), remove))}
            </li>
        }
    };
    let rows =
        move || names.get().into_iter().enumerate().map(|(index, name)| row(name, index == 0)).collect_view();
    view! {
        <ul class="files">{rows}</ul>
        {labelled(&commands::CREATE_FILE)}
        {labelled(&commands::ADD)}
        <p class="muted">"The marked file is drawn. Its File and Texture2 nodes name the others."</p>
    }
    .into_any()
}

fn keys() -> AnyView {
    let owned = |rows: &[(&'static str, &str)]| rows.iter().map(|&(what, how)| (what, how.into())).collect();
    let page = [("Next pane, previous pane", "F6, Shift+F6"), ("Menus, tabs and splitters", "Arrow keys")];
    let canvas = [
        ("Select", "Click"),
        ("Orbit", "Drag, or arrow keys"),
        ("Pan", "Right-drag, or Shift+drag"),
        ("Zoom", "Scroll, pinch, or + and −"),
    ];
    let text = [
        ("Find and replace", "Ctrl+F"),
        ("Complete", "Ctrl+Space"),
        ("Drag a number", "Alt+drag"),
        ("Nudge a number", "Alt+Up, Alt+Down"),
        ("Ten steps at once", "Shift"),
        ("Go to DEF", "Ctrl+click"),
        ("Fold, unfold", "Ctrl+Shift+[, ]"),
        ("Comment", "Ctrl+/"),
        ("Leave the editor", "Escape, Tab"),
    ];
    let tree = [("Move", "Drag"), ("Move, and keep the pose", "Shift+drag"), ("Mark several", "Shift+click")];
    let shortcuts = |all: &[&commands::Command]| {
        all.iter()
            .filter(|command| command.shortcut.is_some())
            .map(|command| (command.title, command.keys()))
            .collect()
    };
    [
        table("Page", owned(&page)),
        table("Canvas", owned(&canvas)),
        table("Text", owned(&text)),
        table("Tree", owned(&tree)),
        table("The selected node", shortcuts(crate::actions::ALL)),
        table("Commands", shortcuts(commands::ALL)),
    ]
    .into_any()
}
