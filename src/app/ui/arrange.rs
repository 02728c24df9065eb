//! Changing the scene in the tree: its buttons, its menu, and the dragging of rows.

use std::cell::RefCell;

use ivlab::document::{Path, Row};
use ivlab::edit::{Place, structure};
use ivlab::schema::Category;
use leptos::prelude::*;
use web_sys::{MouseEvent, PointerEvent};

use super::tree::{row_height, row_under};
use super::widgets::{command_entry, icon_button, tool};
use super::{icons, long_press};
use crate::actions::{self, *};
use crate::state::{app, doc, publish, singleton};
use crate::{host, selection, update};

const MENU: &str = "Node";
/// The pointer must move this many pixels before a press is a drag.
const SLACK: i32 = 5;

#[derive(Default)]
struct Arranging {
    /// The row that was pressed, and at which height of the window.
    pressed: RefCell<Option<(Path, i32)>>,
    target: RefCell<Option<(Path, Place)>>,
    /// The class and the style of the mark that shows the target, during a drag.
    mark: RwSignal<Option<(&'static str, String)>>,
    keeps_pose: RwSignal<bool>,
    menu_at: RwSignal<(i32, i32)>,
}

singleton!(fn arranging() -> Arranging = Arranging::default());

pub fn buttons() -> AnyView {
    let more = || {
        let [_, top, right, _] = host::edges("tree");
        open_menu(right as i32 - 32, top as i32);
    };
    let buttons =
        [tool(&FIND, None), tool(&ADD, None), icon_button(icons::MORE, "Node actions".into(), more)];
    view! { <span class="grow" />{buttons} }.into_any()
}

fn open_menu(x: i32, y: i32) {
    arranging().menu_at.set((x, y));
    app().menu.set(Some(MENU));
}

pub fn context_menu(event: MouseEvent) {
    event.prevent_default();
    // A browser takes a long press for a right click, but the menu waits for the finger to lift.
    if long_press::is_down() {
        return;
    }
    let under = row_under(event.client_y()).map(|found| found.0);
    if let Some(row) =
        under.filter(|row| event.button() == 2 && !row.selected && !actions::is_marked(&row.path))
    {
        selection::select_row(row);
    }
    open_menu(event.client_x(), event.client_y());
}

pub fn menu() -> Option<AnyView> {
    app().menu.get().filter(|&open| open == MENU)?;
    let (x, y) = arranging().menu_at.get();
    let sections: [&[_]; 4] = [
        &[&ADD, &RENAME, &DUPLICATE, &GROUP, &DELETE],
        &[&CUT, &COPY, &PASTE, &PASTE_INSTANCE],
        &[&MAKE_UNIQUE, &EXTRACT, &USES],
        &[&HIDE, &ISOLATE, &SHOW_ALL],
    ];
    let section = |commands: &[_]| view! { <div>{commands.iter().copied().map(command_entry).collect::<Vec<_>>()}</div> };
    // The tree gets the focus back, so that its keys go on working after the command.
    let refocus =
        |_| _ = wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlElement>(host::element("tree")).focus();
    let close = |event: MouseEvent| {
        event.prevent_default();
        app().menu.set(None);
    };
    let menu = view! {
        <div class="backdrop" on:click=close on:contextmenu=close />
        <div class="popup node-menu" role="group" aria-label=MENU prop:style=format!("--x: {x}px; --y: {y}px") on:pointerup=refocus>
            {sections.map(section)}
        </div>
    };
    Some(menu.into_any())
}

pub fn press(event: PointerEvent) {
    stop();
    let is_on_row = event.button() == 0 && event_target::<web_sys::Element>(&event).id() != "tree";
    let Some((row, _)) = row_under(event.client_y()).filter(|_| is_on_row) else { return };
    let (pressed, finger) = ((row.path, event.client_y()), event.clone());
    if event.pointer_type() != "touch" {
        arranging().pressed.replace(Some(pressed));
        return;
    }
    // A finger scrolls the tree, unless it rests on a row first.
    long_press::begin(&event, move || {
        arranging().pressed.replace(Some(pressed));
        aim(&finger);
    });
}

/// The top and the bottom of a row are the places beside it, and a group's middle is its inside.
fn place_at(row: &Row, fraction: f64) -> Place {
    let is_group = row.category == Category::Grouping;
    match fraction {
        ..0.25 => Place::Before,
        ..0.75 if is_group => Place::Last,
        ..0.5 => Place::Before,
        _ if is_group && row.expanded => Place::First,
        _ => Place::After,
    }
}

pub fn drag(event: PointerEvent) {
    long_press::moved(&event);
    let Some(start) = arranging().pressed.borrow().as_ref().map(|pressed| pressed.1) else { return };
    if event.buttons() != 1 {
        stop();
    } else if is_dragging() || (event.client_y() - start).abs() >= SLACK {
        aim(&event);
    }
}

/// Marks where the dragged row would go.
fn aim(event: &PointerEvent) {
    let (tree, y) = (host::element("tree"), event.client_y());
    // Without the capture, the drag would only end at the tree's edge.
    let _ = tree.set_pointer_capture(event.pointer_id());
    let [left, ceiling, right, floor] = host::edges("tree");
    let beyond = f64::from(y) - f64::from(y).clamp(ceiling + 12.0, floor.max(ceiling + 24.0) - 12.0);
    tree.set_scroll_top(tree.scroll_top() + (beyond / 2.0) as i32);
    let inside = (left..right).contains(&event.client_x().into()) && (ceiling..floor).contains(&y.into());
    let (target, depth, top) = match row_under(y) {
        Some((row, top)) => {
            let place = place_at(&row, (f64::from(y) - top) / row_height());
            let below = matches!(place, Place::After | Place::First);
            (
                (row.path, place),
                row.depth + usize::from(place == Place::First),
                top + if below { row_height() } else { 0.0 },
            )
        }
        None => (
            (Path::default(), Place::Last),
            0,
            ceiling + doc().row_count() as f64 * row_height() - f64::from(tree.scroll_top()),
        ),
    };
    let is_at_start = arranging().pressed.borrow().as_ref().is_some_and(|pressed| pressed.0 == target.0);
    let is_lifted = is_at_start && long_press::is_down();
    // A finger hides a thin line, so its row is framed until it has moved to another.
    let top = row_under(y).filter(|_| is_lifted).map_or(top, |found| found.1);
    let class = match &target {
        _ if !inside => "",
        _ if is_lifted => "drop into",
        (path, Place::Last) if !path.0.is_empty() => "drop into",
        _ => "drop",
    };
    publish(
        arranging().mark,
        Some((
            class,
            format!("--top: {}px; --depth: {depth}; --row: {}px", (top - ceiling) as i32, row_height()),
        )),
    );
    publish(arranging().keeps_pose, event.shift_key());
    arranging().target.replace(inside.then_some(target));
}

/// Ends a drag, and leaves the text as it is.
pub fn stop() {
    long_press::end();
    arranging().pressed.take();
    arranging().target.take();
    publish(arranging().mark, None);
}

pub fn is_dragging() -> bool {
    arranging().mark.with_untracked(Option::is_some)
}

pub fn release(event: PointerEvent) {
    let both = arranging().pressed.take().zip(arranging().target.take());
    let is_finger = long_press::is_down();
    stop();
    let Some(((from, _), (to, place))) = both.filter(|_| !update::is_busy()) else { return };
    if from != to {
        let revised = structure::move_node(&mut doc(), &from, &to, place, event.shift_key());
        actions::carry_out(revised);
    } else if is_finger {
        let row = row_under(event.client_y()).map(|found| found.0);
        row.filter(|row| !actions::is_marked(&row.path)).into_iter().for_each(selection::select_row);
        open_menu(event.client_x(), event.client_y());
    }
}

pub fn drop_mark() -> Option<AnyView> {
    let (class, style) = arranging().mark.get()?;
    let tip = if long_press::is_down() {
        "Slide to move it, or let go for its menu"
    } else if arranging().keeps_pose.get() {
        "It keeps its pose and its look"
    } else {
        "Hold Shift to keep its pose"
    };
    Some(view! { <div class=class prop:style=style /><div class="drop-tip">{tip}</div> }.into_any())
}
