//! The line between two panes, which the pointer or the keys move.

use leptos::prelude::*;
use web_sys::{KeyboardEvent, PointerEvent};

use crate::host;
use crate::state::Preference;

/// The most that a pane may take, in percent.
const MOST: f64 = 80.0;

/// On which side of a splitter its pane lies.
#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    Left,
    Right,
    Top,
}

/// Sets the size of a pane, in percent of the element with the id `holder`.
pub fn splitter(label: &'static str, size: Preference<f64>, edge: Edge, holder: &'static str) -> AnyView {
    let sign = if edge == Edge::Right { -1.0 } else { 1.0 };
    let resize = move |to: f64| size.set(to.clamp(0.0, MOST));
    let percent = move |event: &PointerEvent| {
        let holder = host::element(holder);
        let (at, whole) = match edge {
            Edge::Top => (event.client_y(), holder.client_height()),
            _ => (event.client_x(), holder.client_width()),
        };
        f64::from(at) / f64::from(whole) * 100.0 * sign
    };
    // The size less the pointer's position, while it is dragged.
    let grip = StoredValue::new(None);
    let press = move |event: PointerEvent| {
        event.prevent_default();
        let _ = event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id());
        grip.set_value(Some(size.value.get_untracked() - percent(&event)));
    };
    let follow = move |event: PointerEvent| {
        if let Some(grip) = grip.get_value() {
            resize(grip + percent(&event));
        }
    };
    let key = move |event: KeyboardEvent| {
        match event.key().as_str() {
            "ArrowLeft" | "ArrowUp" => resize(size.value.get_untracked() - 2.0 * sign),
            "ArrowRight" | "ArrowDown" => resize(size.value.get_untracked() + 2.0 * sign),
            "Home" => resize(0.0),
            "End" => resize(MOST),
            _ => return,
        }
        event.prevent_default();
    };
    view! {
        <div
            class="splitter"
            role="separator"
            tabindex="0"
            aria-orientation=if edge == Edge::Top { "horizontal" } else { "vertical" }
            aria-label=label
            aria-valuenow=move || size.value.get().round()
            on:pointerdown=press
            on:pointermove=follow
            on:lostpointercapture=move |_| _ = grip.try_set_value(None)
            on:keydown=key
        />
    }
    .into_any()
}
