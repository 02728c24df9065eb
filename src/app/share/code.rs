//! The Share dialog's page with the QR code.

use ivlab::exchange::qr::{Code, MAX_LENGTH};
use leptos::prelude::*;
use web_sys::{Element, MouseEvent};

use super::dialog::{remark, too_long};

/// A code with more modules along a side is hard to scan from the back of a room.
const DENSE: usize = 130;

pub fn page(url: &str) -> AnyView {
    let Some(Code { side, path }) = Code::new(url) else {
        let length = url.len();
        return too_long(format!(
            "The link has {length} characters, and a QR code holds {MAX_LENGTH} at most."
        ));
    };
    // Where the browser has no full screen, as on some phones, the code still fills the window.
    let is_large = RwSignal::new(false);
    let toggle = move |event: MouseEvent| {
        is_large.update(|is_large| *is_large = !*is_large);
        let code = event_target::<Element>(&event);
        match document().fullscreen_element() {
            Some(full) if full == code => document().exit_fullscreen(),
            None if is_large.get_untracked() => _ = code.request_fullscreen(),
            _ => {}
        }
    };
    let follow = move |_| is_large.set(document().fullscreen_element().is_some());
    let advice = if side > DENSE {
        "Click it to fill the screen. It is dense, so phones must zoom in or come close."
    } else {
        "Click it to fill the screen."
    };
    view! {
        {remark("Scan to open this scene".into(), advice)}
        <button
            class="qr"
            aria-label="QR code, full screen"
            aria-pressed=move || crate::ui::widgets::aria(is_large.get())
            on:click=toggle
            on:fullscreenchange=follow
        >
            <svg viewBox=format!("0 0 {side} {side}") aria-hidden="true"><path d=path /></svg>
        </button>
    }
    .into_any()
}
