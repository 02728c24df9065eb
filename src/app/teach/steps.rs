//! The traversal stepper. Its place is one of the document's bookmarks, so it stays put while the text changes.

use std::rc::Rc;
use std::time::Duration;

use glam::Affine3A;
use ivlab::document::Bookmark;
use ivlab::overlay::Overlay;
use ivlab::teach::Scope;
use ivlab::teach::listing::Line;
use ivlab::teach::origin::Origin;
use ivlab::teach::stepper::{self, Cursor, Saved, Step, Stop};
use ivlab::teach::why::Topic;
use ivlab::traverse::DrawList;
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::board::{self, at_level, block, heading, matrix, note, words};
use super::{Kept, drawing, lesson, staged};
use crate::settings::Setting;
use crate::state::{complain, doc, inform, publish, singleton};
use crate::ui::controls;
use crate::{bridge, host, layers, selection, update};

/// The tag of the bookmark, whose number tells whether its node has been left.
pub const STEPPER: &str = "stepper";
/// Steps in a second.
const SPEED: Setting = Setting::new("stepper.speed", "1.5");

singleton!(fn kept_stop() -> Kept<Cursor, Stop> = Kept::new());
singleton!(fn timer() -> RwSignal<Option<TimeoutHandle>> = RwSignal::default());

fn stop() -> Option<Rc<Stop>> {
    let mark = doc().bookmarks.iter().find(|mark| mark.tag == STEPPER).cloned();
    let cursor = mark.map_or(Cursor::START, |mark| Cursor { path: mark.path, is_leaving: mark.number > 0 });
    kept_stop().get(cursor, &Stop::at)
}

fn go(cursor: Cursor) {
    if update::is_busy() {
        return;
    }
    doc().bookmarks.retain(|mark| mark.tag != STEPPER);
    doc().bookmarks.push(Bookmark {
        tag: STEPPER,
        path: cursor.path.clone(),
        number: cursor.is_leaving.into(),
    });
    selection::select(Some(cursor.path.clone()));
    layers::redraw();
    let ends_group =
        stop().is_some_and(|stop| stop.step().is_group && cursor.is_leaving && !cursor.path.0.is_empty());
    let at = doc().scene().locate(&cursor.path).filter(|_| ends_group);
    if let Some(at) = at {
        bridge::go_to(&at.file, at.span().end, false);
    }
}

fn pause() {
    timer().get_untracked().inspect(|timer| timer.clear());
    publish(*timer(), None);
}

fn make(step: fn(&Stop) -> Cursor) {
    pause();
    untrack(|| stop().map(|stop| go(step(&stop))));
}

fn is_at_end() -> bool {
    stop().is_none_or(|stop| stop.step().cursor == Cursor::END)
}

fn play() {
    make(Stop::forward);
    if !untrack(is_at_end) {
        let wait = Duration::from_secs_f32(1.0 / untrack(|| SPEED.number()).clamp(0.1, 60.0));
        timer().set(set_timeout_with_handle(play, wait).ok());
    }
}

fn toggle_play() {
    if timer().get_untracked().is_some() {
        return pause();
    }
    if untrack(is_at_end) {
        make(|_| Cursor::START);
    }
    play();
}

fn run_to_cursor() {
    pause();
    let Some(path) = doc().selected().cloned() else {
        return inform("First put the cursor in a node, or select one.");
    };
    untrack(|| go(Cursor { path: path.clone(), is_leaving: false }));
    if untrack(stop).is_some_and(|stop| stop.origin.path != path) {
        inform("The traversal does not reach that node, so it stops at the group around it.");
    }
}

fn download() {
    let listing = stepper::whole_listing(&mut doc());
    match listing {
        Some(listing) => host::download("listing.c", listing.as_bytes()),
        None => complain(format!(
            "A listing holds at most {} steps, and this scene takes more.",
            stepper::MAX_LISTED
        )),
    }
}

pub fn tints() -> Vec<(Origin, usize)> {
    let Some(stop) = stop() else { return Vec::new() };
    let groups = stop.stack.iter().map(|saved| (saved.origin.clone(), saved.origin.path.0.len()));
    groups.chain(stop.factors.iter().map(|factor| (factor.origin.clone(), factor.level))).collect()
}

pub fn picture() -> Option<Rc<DrawList>> {
    let drawn = stop()?.drawn;
    staged(drawn.to_string(), &|document| document.picture().root.part(&(0..drawn)))
}

fn draw(overlay: &mut Overlay) {
    let Some(stop) = stop() else { return };
    let root = doc().picture().root.clone();
    let to_come = root.part(&(stop.drawn..root.instances));
    drawing::ghost(overlay, &to_come, Affine3A::IDENTITY, drawing::level_color(0), 22);
    let level = stop.factors.last().map_or(0, |factor| factor.level);
    drawing::axes(overlay, &stop.matrix, drawing::level_color(level), true, "");
}

fn listed(step: &Step) -> AnyView {
    if step.lines.is_empty() {
        return ().into_any();
    }
    let line = |line: &Line| {
        let call = words("", &("  ".repeat(line.indent.min(12)) + &line.call));
        let gap = if line.call.is_empty() { "// " } else { "  // " };
        let comment = if line.comment.is_empty() { String::new() } else { [gap, &line.comment].concat() };
        block("clipped", vec![call, words("muted", &comment)])
    };
    let level = ivlab::teach::level::of(step.cursor.path.0.len(), step.is_group);
    let cursor = step.cursor.clone();
    let jump = move || {
        pause();
        untrack(|| go(cursor.clone()));
    };
    board::pressable(&at_level("", level), step.lines.iter().map(line).collect(), Box::new(jump))
}

fn stack(stop: &Stop) -> AnyView {
    let rows = board::notation(false).rows;
    let entry = |saved: &Saved| {
        let level = saved.origin.path.0.len();
        let motions = stop.factors.iter().filter(|factor| factor.level < level).flat_map(|factor| {
            factor.motions().map(|motion| {
                words(&at_level("letter", factor.level), board::notation(false).symbol(motion).letter)
            })
        });
        let mut letters: Vec<_> = motions.collect();
        if rows {
            letters.reverse();
        }
        if letters.is_empty() {
            letters.push(words("letter level-0", "I"));
        }
        let mut parts = vec![words("clipped", &saved.origin.title), block("symbol clipped grow", letters)];
        parts.extend((saved.scope == Scope::Everything).then(|| board::swatch(saved.color)));
        block(&at_level("saved", level), parts)
    };
    let entries = stop.stack.iter().rev().take(12).map(entry);
    let title = heading(&format!("Stack, {} deep", stop.stack.len()));
    block("stack", [title].into_iter().chain(entries).collect())
}

fn state(stop: &Stop) -> AnyView {
    let notation = board::notation(stop.factors.iter().all(|factor| board::whole(factor).is_flat()));
    let fact = |title, lead: Vec<AnyView>, topic, otherwise| {
        let mut parts = lead;
        let count = parts.len();
        parts.extend(
            stop.appearance.in_force(topic).map(|cause| board::link(&cause.origin, &cause.origin.title)),
        );
        if parts.len() == count {
            parts.push(words("", otherwise));
        }
        block("fact", vec![words("muted", title), block("what", parts)])
    };
    let points =
        (stop.appearance.points > 0).then(|| words("", &format!("{} points, ", stop.appearance.points)));
    let current = vec![heading("Current matrix"), matrix("current", &notation.numeric(&stop.matrix))];
    let parts = vec![
        block("current-state", current),
        stack(stop),
        fact("Material", vec![board::swatch(stop.appearance.color)], Topic::Color, "the default"),
        fact("Coordinates", points.into_iter().collect(), Topic::Coordinates, "none"),
        fact("Lights", Vec::new(), Topic::Light, "the headlight only"),
    ];
    block("state", parts)
}

fn body() -> AnyView {
    let Some(stop) = stop() else { return note("The scene is past a limit, so it is not traversed.") };
    let (before, rest) = stop.steps.split_at(stop.index);
    let part = |class, steps: &[Step]| block(class, steps.iter().map(listed).collect());
    let total = if update::is_busy() { stop.drawn } else { doc().picture().root.instances };
    let status = vec![
        words("said clipped grow", &stop.describe()),
        words("muted", &format!("{} of {total} drawn", stop.drawn)),
    ];
    let listing = vec![part("before", before), part("present", &rest[..1]), part("after", &rest[1..])];
    block("", vec![block("status", status), block("listing", listing), state(&stop)])
}

/// A presenter's remote control sends the page keys.
fn key(event: KeyboardEvent) {
    match &*event.key() {
        "ArrowRight" | "PageDown" => make(Stop::forward),
        "ArrowLeft" | "PageUp" => make(Stop::back),
        "ArrowDown" => make(Stop::over),
        "ArrowUp" => make(Stop::out),
        _ => return,
    }
    event.prevent_default();
}

pub fn page() -> AnyView {
    on_cleanup(pause);
    let button =
        |title, step: fn(&Stop) -> Cursor| controls::button(title, None, Box::new(move || make(step)));
    let buttons = vec![
        button("Start", |_| Cursor::START),
        button("Back", Stop::back),
        button("Into", Stop::forward),
        button("Over", Stop::over),
        button("Out", Stop::out),
        button("End", |_| Cursor::END),
        controls::button("Run to cursor", None, Box::new(run_to_cursor)),
        controls::button("Play", Some(Box::new(|| timer().get().is_some())), Box::new(toggle_play)),
        controls::choice(SPEED, "Speed", &[("1.5", "Slow"), ("10", "Fast")]),
        controls::button("Download the listing", None, Box::new(download)),
    ];
    let page =
        lesson("stepper", vec![controls::bar("Stepper", buttons)], || drop(stop()), Box::new(body), draw);
    view! { <div on:keydown=key>{page}</div> }.into_any()
}
