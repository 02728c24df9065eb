//! Tells a finger that rests, to pick something up, from one that scrolls or taps.

use std::cell::Cell;
use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, PointerEvent};

use crate::state::singleton;

/// Shorter than a browser's own long press, which would cancel the touch.
const REST: Duration = Duration::from_millis(400);
/// A finger that moves more pixels than this is scrolling.
const SLACK: i32 = 10;

#[derive(Default)]
struct Finger {
    /// Where it came down, for as long as it may pick something up or holds it.
    start: Cell<Option<(i32, i32)>>,
    timer: Cell<Option<TimeoutHandle>>,
    /// Whether the touch is a long press. This outlasts the pointer's events, which end before the touch's.
    has_rested: Cell<bool>,
}

singleton!(fn finger() -> Finger = Finger::default());

// Keeps a long press from scrolling, and from ending in a click.
singleton!(fn guard() -> JsValue = Closure::<dyn Fn(Event)>::new(|event: Event| {
    if event.type_() == "touchstart" {
        finger().has_rested.set(false);
    } else if finger().has_rested.get() && event.cancelable() {
        event.prevent_default();
    }
}).into_js_value());

/// A browser lets a page stop the scrolling only where it listened before the touch began.
pub fn watch(element: &Element) {
    for name in ["touchstart", "touchmove", "touchend"] {
        let _ = element.add_event_listener_with_callback(name, guard().unchecked_ref());
    }
}

/// Calls `pick_up` once the finger that has come down has rested.
pub fn begin(event: &PointerEvent, pick_up: impl FnOnce() + 'static) {
    // The touch's events go to this element even when a redraw has taken it out of the page.
    watch(&event_target(event));
    finger().start.set(Some((event.client_x(), event.client_y())));
    let rested = || {
        finger().timer.take();
        finger().has_rested.set(true);
        pick_up();
    };
    finger().timer.set(set_timeout_with_handle(rested, REST).ok());
}

pub fn moved(event: &PointerEvent) {
    let is_far = |(x, y): (i32, i32)| (event.client_x() - x).abs().max((event.client_y() - y).abs()) > SLACK;
    if finger().timer.get().is_some() && finger().start.get().is_some_and(is_far) {
        end();
    }
}

pub fn is_down() -> bool {
    finger().start.get().is_some()
}

pub fn end() {
    finger().start.take();
    finger().timer.take().inspect(TimeoutHandle::clear);
}
