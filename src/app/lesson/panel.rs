//! The pane that shows a lesson, one step at a time.

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlElement, KeyboardEvent};

use super::prose::{action, blocks, element, live, words};
use super::shelf::{self, TRIAL};
use super::{exercise, feedback, index, lesson, session, source, step, study, writer};
use crate::state::singleton;
use crate::ui::widgets::{icon, icon_button};
use crate::ui::{icons, presentation};
use crate::update;

const BODY: &str = "lesson-body";
/// Below the body's text, in pixels at the normal size of type.
const PADDING: f32 = 16.0;

// Whether the student has a version of their own of the step's scene.
singleton!(fn changed() -> Memo<bool> = update::derived(study::is_changed));

pub fn is_changed() -> bool {
    changed().get()
}

pub fn content() -> AnyView {
    exercise::watch();
    writer::watch();
    watch_clicker();
    // A new step is read from its top, but a writer's preview stays where it is while they type.
    Effect::new(|last: Option<(String, usize)>| {
        session().changed.track();
        let now = (source().map(|source| source.key.clone()).unwrap_or_default(), index());
        if let Some(body) = document().get_element_by_id(BODY).filter(|_| last.as_ref() != Some(&now)) {
            body.set_scroll_top(0);
        }
        now
    });
    view! {
        <div class="pane-bar">{live(title)}</div>
        {live(writer::tools)}
        <div class="lesson-body" id=BODY tabindex="0" role="group" aria-label="This step">{live(body)}</div>
        <div class="verdict" role="status" aria-label="Check">{live(verdict)}</div>
        {footer()}
    }
    .into_any()
}

fn title() -> Vec<AnyView> {
    session().changed.track();
    let title = words("h2", "grow clipped", &lesson().title);
    match source() {
        None => vec![title, words("span", "badge", "Preview")],
        Some(source) if source.key == TRIAL => {
            vec![title, action("offer", "Back to editing", writer::resume)]
        }
        Some(_) => vec![
            title,
            icon_button(icons::PENCIL, "Edit a copy of this lesson".into(), writer::edit_copy),
            icon_button(icons::CLOSE, "Close the lesson".into(), study::leave),
        ],
    }
}

fn body() -> Vec<AnyView> {
    session().changed.track();
    let (lesson, mut parts) = (lesson(), Vec::new());
    if index() == 0 && !lesson.summary.is_empty() {
        parts.push(element("div", "summary", blocks(&lesson.summary)));
    }
    let Some(step) = step() else { return parts };
    let kind = if step.exercise.is_some() { "Exercise · step" } else { "Step" };
    let place = words("span", "grow", format!("{kind} {} of {}", index() + 1, lesson.steps.len()));
    parts.push(element("div", "place", vec![place, live(start_again)]));
    parts.push(words("h3", "", &step.title));
    parts.extend(blocks(&step.body));
    if step.exercise.is_some() {
        parts.extend(feedback::parts());
    }
    parts
}

fn start_again() -> Vec<AnyView> {
    is_changed().then(|| action("offer", "Start again", study::start_again)).into_iter().collect()
}

/// To a writer, the lesson's mistakes say more than a check of the start would.
fn verdict() -> Vec<AnyView> {
    if session().is_writing.get() { writer::offer() } else { feedback::verdict() }
}

/// The built-in lesson that follows this one.
fn next_lesson() -> Option<shelf::Entry> {
    let key = source()?.key.clone();
    shelf::entries().get().into_iter().skip_while(|entry| entry.id != key).nth(1)
}

/// Back and Next stay the same elements, so that they keep the focus from step to step.
fn footer() -> AnyView {
    let place = Memo::new(|_| {
        session().changed.track();
        let following = next_lesson().map(|entry| (entry.id, entry.title));
        (index() == 0, index() + 1 >= lesson().steps.len(), following)
    });
    let following = move || place.with(|place| place.2.clone().filter(|_| place.1));
    let next = move |_| match untrack(following) {
        Some((key, _)) => study::open(key, None),
        None => super::turn(1),
    };
    let class = || {
        session().changed.track();
        let waits = step().is_some_and(|step| step.exercise.is_some()) && !exercise::is_solved();
        if waits { "plain" } else { "primary" }
    };
    view! {
        <nav class="turn" aria-label="Steps of the lesson">
            <button class="plain" title="Page Up" disabled=move || place.get().0 on:click=|_| super::turn(-1)>"Back"</button>
            <div class="dots">{live(dots)}</div>
            <button
                class=class
                title=move || following().map_or("Page Down".into(), |next| next.1)
                disabled=move || place.get().1 && following().is_none()
                on:click=next
            >
                {move || if following().is_some() { "Next lesson" } else { "Next" }}
            </button>
        </nav>
    }
    .into_any()
}

fn dots() -> Vec<AnyView> {
    session().changed.track();
    let solved = source().and_then(|source| shelf::record(&source.key)).unwrap_or_default().solved;
    let dot = |(at, step): (usize, &ivlab::teach::lesson::Step)| {
        let (class, path, said) = match step.exercise {
            None => ("", icons::DOT, ""),
            Some(_) if solved.contains(&step.id) => ("holds", icons::CHECK, " (solved)"),
            Some(_) => ("", icons::PIVOT, " (exercise)"),
        };
        let label = format!("{}. {}{said}", at + 1, step.title);
        let (title, current) = (label.clone(), (at == index()).then_some("step"));
        view! {
            <button class=class title=title aria-label=label aria-current=current on:click=move |_| super::go(at)>
                {icon(path, "")}
            </button>
        }
        .into_any()
    };
    lesson().steps.iter().enumerate().map(dot).collect()
}

/// Scrolls to a part of the step, and hands it the focus of the button that it has replaced.
pub fn bring_into_view(selector: &str) {
    let found = document().query_selector(&format!("#{BODY} {selector}")).ok().flatten();
    if let Some(part) = found.map(Element::unchecked_into::<HtmlElement>) {
        part.set_tab_index(-1);
        let _ = part.focus();
    }
}

/// Scrolls a step's text by most of its height, and tells whether there was more to read that way.
fn scroll(by: isize) -> bool {
    let Some(body) = document().get_element_by_id(BODY) else { return false };
    let (top, height) = (body.scroll_top(), body.client_height());
    let hidden = if by > 0 { body.scroll_height() - height - top } else { top };
    // The padding alone is not worth a press.
    let has_more = height > 0 && hidden as f32 > PADDING * presentation::scale();
    if has_more {
        body.set_scroll_top(top + by as i32 * height * 4 / 5);
    }
    has_more
}

/// What uses the arrow keys itself, besides whatever has already answered the key.
const HAS_ARROWS: &str = "canvas, input:not([type=checkbox]), select, textarea, .editor, .popup, dialog, \
                          [role=tree], [role=tablist], [role=separator]";

fn is_within(event: &KeyboardEvent, selector: &str) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    target.is_some_and(|at| at.closest(selector).ok().flatten().is_some())
}

fn click(event: &KeyboardEvent, by: isize) {
    if !event.shift_key() && !event.ctrl_key() && !event.meta_key() && !event.alt_key() {
        event.prevent_default();
        event.stop_propagation();
        // Whoever holds a clicker has no other way to the rest of a long step.
        if !untrack(|| presentation::is_on() && scroll(by)) {
            super::turn(by);
        }
    }
}

/// Most clickers send Page Down and Page Up. The editor and the tree keep those, except in a presentation.
fn page_key(event: KeyboardEvent) {
    let by = match &*event.key() {
        "PageDown" => 1,
        "PageUp" => -1,
        _ => return,
    };
    let is_kept = is_within(&event, ".editor, [role=tree]") && !untrack(presentation::is_on);
    if !is_kept && !is_within(&event, ".popup, dialog") {
        click(&event, by);
    }
}

/// Other clickers send arrows, which turn steps only in a presentation, and only if nothing else wants them.
fn arrow_key(event: KeyboardEvent) {
    let by = match &*event.key() {
        "ArrowRight" | "ArrowDown" => 1,
        "ArrowLeft" | "ArrowUp" => -1,
        _ => return,
    };
    if untrack(presentation::is_on) && !event.default_prevented() && !is_within(&event, HAS_ARROWS) {
        click(&event, by);
    }
}

fn watch_clicker() {
    for (handler, is_first) in [(page_key as fn(KeyboardEvent), true), (arrow_key, false)] {
        let press = Closure::<dyn Fn(KeyboardEvent)>::new(handler);
        let press = StoredValue::new_local(press.into_js_value().unchecked_into::<js_sys::Function>());
        let _ = window().add_event_listener_with_callback_and_bool("keydown", &press.get_value(), is_first);
        on_cleanup(move || {
            let _ = window().remove_event_listener_with_callback_and_bool(
                "keydown",
                &press.get_value(),
                is_first,
            );
        });
    }
}
