//! Keeps a view's sheet up to date: its lines in the picture, and its figures in the panel.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use glam::Affine3A;
use ivlab::geometry::Rgba;
use ivlab::overlay::{Label, Overlay};
use ivlab::teach::sheet::{Action, Block, Ink, Row, Sheet};
use ivlab::traverse::Fragment;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use crate::state::{app, doc, publish, singleton};
use crate::ui::widgets::aria;
use crate::{host, layers, selection};

const LAYER: &str = "sheet";
/// A view that takes longer than this many milliseconds rests for `REST` times as long after each
/// turn, so that typing, orbiting and animation keep most of the time.
const QUICK: f64 = 12.0;
const REST: f64 = 3.0;

pub type Draw = Box<dyn Fn(&mut Sheet)>;
/// An overlay's lines, what it shows in place of the scene, and its labels.
type Drawn = (Option<Rc<Fragment>>, Option<Rc<Fragment>>, Vec<Label>);
type Act = fn(&Action);

/// The last turn of the open view.
#[derive(Default)]
struct Turn {
    drawn: RefCell<Drawn>,
    rests_until: Cell<f64>,
    /// Whether the view is behind the scene, and waits for its rest to end.
    is_due: RwSignal<bool>,
    /// Asking the style sheet makes the browser lay the page out, so each answer is kept.
    colors: RefCell<Vec<((bool, Ink), Rgba)>>,
}

singleton!(fn turn() -> Turn = Turn::default());

fn color(ink: Ink) -> Rgba {
    let (key, mut colors) = ((app().dark.value.get_untracked(), ink), turn().colors.borrow_mut());
    let known = colors.iter().find(|color| color.0 == key).map(|color| color.1);
    known.unwrap_or_else(|| {
        colors.push((key, layers::color(&ink.variable())));
        colors[colors.len() - 1].1
    })
}

/// Draws the view anew at the next frame, as when the user has asked for something.
pub fn redraw() {
    turn().rests_until.set(0.0);
    layers::redraw();
}

fn take_turn(draw: &Draw, blocks: RwSignal<Vec<Block>>, into: &mut Overlay) {
    let (turn, start) = (turn(), host::now());
    if start >= turn.rests_until.get() {
        let mut overlay = Overlay::default();
        let mut sheet = Sheet { blocks: Vec::new(), overlay: &mut overlay, color: &color };
        draw(&mut sheet);
        publish(blocks, sheet.blocks);
        publish(turn.is_due, false);
        let (scene, labels) = (overlay.scene.take(), std::mem::take(&mut overlay.labels));
        turn.drawn.replace((overlay.finish(), scene, labels));
        let cost = host::now() - start;
        turn.rests_until.set(if cost > QUICK { start + cost * (1.0 + REST) } else { 0.0 });
    } else if !turn.is_due.get_untracked() {
        turn.is_due.set(true);
        let wake = move || {
            if turn.is_due.get_untracked() {
                redraw();
            }
        };
        set_timeout(wake, Duration::from_millis((turn.rests_until.get() - start) as u64));
    }
    let (lines, scene, labels) = turn.drawn.borrow().clone();
    lines.into_iter().for_each(|lines| into.place(lines, Affine3A::IDENTITY));
    (into.scene, into.labels) = (scene, labels);
}

/// Shows a view until its tab closes. `prepare` reads its settings, and runs again when they change.
/// `act` takes the clicks that do not select.
pub fn live(follows_camera: bool, prepare: fn() -> Draw, act: Act) -> AnyView {
    let blocks = RwSignal::new(Vec::new());
    Effect::new(move || {
        let draw = prepare();
        let layer = move |overlay: &mut Overlay| take_turn(&draw, blocks, overlay);
        if follows_camera {
            layers::show_for_camera(LAYER, layer)
        } else {
            layers::show(LAYER, layer)
        }
        redraw();
    });
    on_cleanup(|| {
        layers::hide(LAYER);
        turn().drawn.take();
    });
    let current = |block: &Block| match block {
        Block::Table(_, rows) => rows.iter().find(|row| row.is_current)?.cells.first().cloned(),
        _ => None,
    };
    let current = Memo::new(move |_| blocks.with(|blocks| blocks.iter().find_map(current)));
    Effect::new(move || {
        current.track();
        reveal(".sheet [aria-current=true]".into(), false);
    });
    view! {
       <div class="sheet" aria-busy=|| aria(turn().is_due.get())>{move || all(blocks.get(), act)}</div>
    }
    .into_any()
}

fn all(blocks: Vec<Block>, act: Act) -> AnyView {
    blocks.into_iter().map(|own| block(own, act)).collect::<Vec<_>>().into_any()
}

#[wasm_bindgen]
extern "C" {
    /// An element of the page or of a drawing in it.
    type Shown;
    #[wasm_bindgen(method, js_name = scrollIntoView)]
    fn scroll_into_view(this: &Shown, options: &JsValue);
    #[wasm_bindgen(method)]
    fn focus(this: &Shown);
}

/// Scrolls to an element once the panel has been drawn, and perhaps gives it the keyboard.
pub fn reveal(selector: String, focus: bool) {
    request_animation_frame(move || {
        let Ok(Some(found)) = document().query_selector(&selector) else { return };
        let options = js_sys::JSON::parse(r#"{"block": "nearest", "inline": "nearest"}"#);
        found.unchecked_ref::<Shown>().scroll_into_view(&options.unwrap_or_default());
        // A frame can be long in coming, and the user may have gone on to the text.
        if focus
            && document().query_selector(":is(.cm-content, input):focus").is_ok_and(|typing| typing.is_none())
        {
            found.unchecked_ref::<Shown>().focus();
        }
    });
}

fn run(action: &Option<Action>, act: Act) {
    match action {
        Some(Action::Select(path)) => selection::select(Some(path.clone())),
        Some(Action::Shape(ordinal)) => {
            let path = doc().traverse(|traversal, cache| traversal.path_of(cache, *ordinal));
            selection::select(path.flatten());
        }
        Some(action) => act(action),
        None => return,
    }
    redraw();
}

/// Every part of a sheet is this one kind of element, which keeps the page's code small.
fn part(class: &'static str, role: Option<&'static str>, ink: Option<Ink>, content: AnyView) -> AnyView {
    let style = ink.map(|ink| format!("color: var({})", ink.variable()));
    view! { <div class=class role=role prop:style=style.unwrap_or_default()>{content}</div> }.into_any()
}

fn button(
    class: &'static str,
    is_current: bool,
    action: Option<Action>,
    act: Act,
    content: AnyView,
) -> AnyView {
    let is_idle = action.is_none();
    view! {
        <button class=class aria-current=aria(is_current) disabled=is_idle on:click=move |_| run(&action, act)>{content}</button>
    }
    .into_any()
}

fn table(columns: &'static str, rows: Vec<Row>, act: Act) -> AnyView {
    let align = |column: usize| {
        if columns.split('|').nth(column).is_some_and(|title| title.starts_with('>')) { "number" } else { "" }
    };
    let title = |(column, title): (usize, &str)| {
        part(align(column), Some("columnheader"), None, title.trim_start_matches('>').to_owned().into_any())
    };
    let titles: Vec<_> = columns.split('|').enumerate().map(title).collect();
    let class = ["table two", "table three", "table four", "table five"][titles.len().clamp(2, 5) - 2];
    let mut lines = vec![part("line", Some("row"), None, titles.into_any())];
    for Row { cells, ink, is_current, mut action } in rows {
        let mut parts = Vec::new();
        for (column, text) in cells.into_iter().enumerate() {
            // The style sheet stretches the first cell's button over its row.
            let content = match action.take() {
                None => text.into_any(),
                action => button("", is_current, action, act, text.into_any()),
            };
            parts.push(part(align(column), Some("cell"), None, content));
        }
        lines.push(part("line", Some("row"), Some(ink), parts.into_any()));
    }
    part(class, Some("table"), None, lines.into_any())
}

fn block(block: Block, act: Act) -> AnyView {
    match block {
        Block::Headline(ink, text) => part("headline", None, Some(ink), text.into_any()),
        Block::Note(ink, text) => part("note", Some("note"), Some(ink), text.into_any()),
        Block::Figures(figures) => {
            let figure = |(ink, value, name): (Ink, String, &str)| {
                let lines = vec![
                    part("value", None, Some(ink), value.into_any()),
                    part("muted", None, None, name.to_owned().into_any()),
                ];
                part("figure", None, None, lines.into_any())
            };
            part("figures", None, None, figures.into_iter().map(figure).collect::<Vec<_>>().into_any())
        }
        Block::Card(blocks) => part("card", None, None, all(blocks, act)),
        Block::Table(columns, rows) => table(columns, rows, act),
        Block::Pager(text, [before, after]) => {
            let turn = |action, title: &str| button("plain", false, action, act, title.to_owned().into_any());
            let parts = vec![
                part("grow muted", None, None, text.into_any()),
                turn(before, "Previous"),
                turn(after, "Next"),
            ];
            part("controls", None, None, parts.into_any())
        }
    }
}
