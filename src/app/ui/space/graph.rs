//! The Graph tab.

use std::cell::RefCell;

use ivlab::teach::graph::table::Table;
use ivlab::teach::graph::{Graph, Options};
use ivlab::teach::sheet::Action;
use leptos::prelude::*;
use web_sys::{Element, Event, KeyboardEvent};

use super::sheet;
use crate::settings::Setting;
use crate::state::{doc, singleton};
use crate::ui::controls::{bar, button, pages, switch};
use crate::{host, selection, update};

const PAGE: Setting = Setting::new("graph.page", "dag");
const ALL_NODES: Setting = Setting::new("graph.all", "off");
const FIT: Setting = Setting::new("graph.fit", "off");

singleton!(fn table_view() -> RefCell<Table> = RefCell::default());

pub fn tab() -> AnyView {
    pages(
        PAGE,
        &[
            ("dag", "DAG", || drawing(false)),
            ("tree", "Unfolded tree", || drawing(true)),
            ("table", "Instance table", table),
        ],
    )
}

fn table() -> AnyView {
    let turn = |action: &Action| {
        if let Action::Page(page) = action {
            table_view().borrow_mut().page = *page;
        }
    };
    sheet::live(false, || Box::new(|sheet| table_view().borrow_mut().show(&mut doc(), sheet)), turn)
}

fn drawing(unfolded: bool) -> AnyView {
    let graph =
        update::derived(move || Graph::new(&mut doc(), Options { unfolded, parts_only: !ALL_NODES.is_on() }));
    let drawn = Memo::new(move |_| {
        graph.with(|graph| if graph.vertices.is_empty() { Default::default() } else { graph.svg_and_width() })
    });
    let svg = move || drawn.get().0;
    let size = move || drawn.with(|(_, width)| format!("--natural:{width}px"));
    // The box that was last pressed, which is drawn anew and must get the keyboard back.
    let pressed = StoredValue::new(None::<String>);
    let press = move |event: &Event| {
        for action in ["data-select", "data-fold"] {
            let target = event_target::<Element>(event).closest(&format!("[{action}]")).ok().flatten();
            let Some(index) = target.and_then(|target| target.get_attribute(action)?.parse().ok()) else {
                continue;
            };
            pressed.set_value(Some(format!("[{action}='{index}']")));
            let (graph, before) = (graph.get_untracked(), doc().selected().cloned());
            let path = if action == "data-select" {
                graph.next_path(index)
            } else {
                graph.toggle(&mut doc(), index);
                doc().selected().cloned()
            };
            if path != before {
                selection::select(path)
            } else {
                update::refresh_panels()
            }
            event.prevent_default();
        }
    };
    Effect::new(move || {
        graph.track();
        match pressed.try_update_value(Option::take).flatten() {
            Some(selector) => sheet::reveal(selector, true),
            None => sheet::reveal(".graph .node.chosen".into(), false),
        }
    });
    let export =
        move || host::download(if unfolded { "tree.svg" } else { "graph.svg" }, untrack(svg).as_bytes());
    let remark = move || match graph.with(|graph| (graph.is_full(), graph.is_partial())) {
        (true, _) => "The drawing is full. Fold some nodes to open others.",
        (_, true) => "Only a part is shown. Click + to open a node.",
        _ if unfolded => "A shared node is drawn once for each path to it.",
        _ => "A shared node is drawn once. Click it again for the next path to it.",
    };
    let controls = vec![
        switch(ALL_NODES, "Transforms and properties"),
        switch(FIT, "Fit"),
        button("Export SVG", None, Box::new(export)),
    ];
    let key = move |event: KeyboardEvent| {
        if matches!(event.key().as_str(), "Enter" | " ") {
            press(&event);
        }
    };
    view! {
        {bar("Graph", controls)}
        <div class="note muted" role="note">{remark}</div>
        <div class=move || if FIT.is_on() { "graph fit" } else { "graph" } prop:style=size inner_html=svg on:click=move |event| press(&event) on:keydown=key />
    }
    .into_any()
}
