//! The tool strip, the menus and the bar that float over the canvas.

use ivlab::edit::staging;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent};

use super::tools::{self, tools};
use super::viewers::{self, seeking};
use super::{HEADLIGHT, SNAP, STYLE, TOOL, VIEWER};
use crate::commands::{self as c, Command};
use crate::settings::Setting;
use crate::state::{app, doc};
use crate::ui::controls::{bar, button, choice, switch};
use crate::ui::icons;
use crate::ui::widgets::{checked, command_entry, entry, icon, menu, tool};
use crate::{host, selection, viewer};

/// The tools that have no place of their own in the strip.
const RARER: [(&str, &Command); 4] =
    [("pivot", &c::PIVOT), ("trackball", &c::TRACKBALL), ("tab-box", &c::TAB_BOX), ("jack", &c::JACK)];

pub fn strip() -> AnyView {
    let rarer =
        || RARER.iter().find(|(value, _)| TOOL.is(value)).map(|(_, command)| tool(command, Some(|| true)));
    let has_bar = Memo::new(|_| tools::tool().is_some());
    view! {
        <svg id="handles" aria-hidden="true" />
        <div class="floating edit-tools" role="group" aria-label="Tools for editing">
            {tool(&c::SELECT, Some(|| tools::tool().is_none()))}
            {tool(&c::MOVE, Some(|| TOOL.is("move")))}
            {tool(&c::ROTATE, Some(|| TOOL.is("rotate")))}
            {tool(&c::SCALE, Some(|| TOOL.is("scale")))}
            {rarer}
            {menu("More tools", icons::MORE, "tool", more_tools)}
        </div>
        <div class="tool-bar">{status}{move || has_bar.get().then(options)}</div>
    }
    .into_any()
}

fn rule() -> AnyView {
    view! { <hr /> }.into_any()
}

fn more_tools() -> AnyView {
    let groups: [&[&'static Command]; 3] = [
        &RARER.map(|(_, command)| command),
        &[&c::POINT_LIGHT, &c::DIRECTIONAL_LIGHT, &c::SPOT_LIGHT, &c::MATERIAL],
        &[&c::SELECT_PARENT, &c::SELECT_CHILD],
    ];
    let entries =
        groups.iter().flat_map(|group| [rule()].into_iter().chain(group.iter().copied().map(command_entry)));
    entries.skip(1).collect::<Vec<_>>().into_any()
}

fn status() -> AnyView {
    if let Some(question) = tools().question.get() {
        return ask(question);
    }
    let words = match &*VIEWER.get() {
        _ if seeking().get() => "Click the point to go to.",
        _ if tools::tool().is_some() => return note(Box::new(|| tools().status.get())),
        "walk" => "Walk: hold and push to go and turn. Right-drag looks around.",
        "fly" => "Fly: hold and push to steer. Right-drag looks around.",
        "plane" => "Plane: drag to slide. Right-drag rolls.",
        _ => return ().into_any(),
    };
    note(Box::new(move || words.into()))
}

fn note(words: Box<dyn Fn() -> String + Send>) -> AnyView {
    view! { <p class="tool-note">{words}</p> }.into_any()
}

fn focus(id: &str) {
    // An element that cannot take the focus is left without it.
    let _ = document().get_element_by_id(id).map(|element| element.unchecked_into::<HtmlElement>().focus());
}

fn ask(question: String) -> AnyView {
    let key = |event: KeyboardEvent| {
        match &*event.key() {
            "Enter" => tools::answer(Some(&event_target_value(&event))),
            "Escape" => tools::answer(None),
            _ => return,
        }
        event.prevent_default();
        if tools().question.get_untracked().is_none() {
            focus("canvas");
        }
    };
    leptos::task::spawn_local(async {
        host::next_task().await;
        focus("amount");
    });
    view! {
        <label class="floating tool-question">
            {question}
            <input id="amount" type="text" autocomplete="off" on:keydown=key on:blur=|_| tools::answer(None) />
        </label>
    }
    .into_any()
}

fn options() -> AnyView {
    let step = |(setting, label): (Setting, &'static str)| {
        let change = move |event| setting.set(&event_target_value(&event));
        let value = move || setting.number().to_string();
        view! { <input type="text" aria-label=label title=label prop:value=value on:change=change /> }
    };
    let axes =
        |setting| choice(setting, "Axes", &[("local", "Local"), ("parent", "Parent"), ("world", "World")]);
    view! {
        <div class="floating tool-options">
            {move || tools::axes_setting().map(axes)}
            {switch(SNAP, "Snap")}
            {move || SNAP.is_on().then(|| tools::steps().into_iter().map(step).collect_view())}
        </div>
    }
    .into_any()
}

pub fn view_menu() -> AnyView {
    menu("Viewer", icons::EYE, "tool", viewer_entries)
}

fn viewer_entries() -> AnyView {
    let viewers = [("examiner", "Examine"), ("walk", "Walk"), ("fly", "Fly"), ("plane", "Plane")];
    let styles = [
        ("as-is", "As is"),
        ("wireframe", "Wire"),
        ("hidden-line", "Hidden line"),
        ("points", "Points"),
        ("boxes", "Boxes"),
    ];
    let sides = [&c::FROM_X, &c::FROM_MINUS_X, &c::FROM_Y, &c::FROM_MINUS_Y, &c::FROM_Z, &c::FROM_MINUS_Z];
    let side = |command: &'static Command| {
        button(command.title.rsplit(' ').next().unwrap_or_default(), None, Box::new(command.run))
    };
    let mut entries = vec![
        choice(VIEWER, "Way of moving", &viewers),
        choice(STYLE, "Draw style", &styles),
        bar("Look from", sides.map(side).into()),
        rule(),
        checked(&c::ORTHOGRAPHIC, viewers::is_flat(&viewer::camera())),
        checked(&c::HEADLIGHT, HEADLIGHT.is_on()),
        command_entry(&c::SEEK),
        command_entry(&c::SET_HOME),
        rule(),
    ];
    let viewpoints =
        if app().progress.get().is_some() { Vec::new() } else { staging::viewpoints(&mut doc()) };
    for viewpoint in viewpoints {
        let content = (icon(icons::CAMERA, "muted"), viewpoint.title).into_any();
        entries.push(entry(content, false, move || {
            viewer::look_through(viewpoint.camera);
            selection::select(Some(viewpoint.path.clone()));
        }));
    }
    entries.push(command_entry(&c::WRITE_CAMERA));
    entries.into_any()
}
