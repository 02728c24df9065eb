//! The canvas, with the view's tools and the animation bar.

use leptos::either::Either;
use leptos::prelude::*;

use super::icons;
use super::widgets::{icon, tool};
use crate::clock::clock;
use crate::state::app;
use crate::{canvas, commands, pointer};

/// The slider covers this many seconds at first, and doubles when the time runs past its end.
const FIRST_SPAN: f64 = 10.0;
const SPEEDS: [f64; 6] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0];

pub fn pane() -> impl IntoView {
    let no_picture = || {
        let reason = app().no_picture.get()?;
        Some(view! {
            <div class="floating stage-note" role="alert">
                <strong>"The scene cannot be drawn"</strong>
                <span>{reason}</span>
                <span class="muted">"The text and the tree still work."</span>
            </div>
        })
    };
    let progress = || {
        let done = app().progress.get()?;
        Some(view! {
            <label class="floating stage-note">"Reading the scene…"<progress value=done /></label>
        })
    };
    view! {
        {surface}
        <div id="labels" aria-hidden="true" />
        {canvas::controls::strip()}
        <div class="floating view-tools" role="group" aria-label="View">
            {tool(&commands::HOME, None)}
            {tool(&commands::VIEW_ALL, None)}
            {tool(&commands::VIEW_SELECTION, None)}
            {tool(&commands::GRID, Some(|| app().grid.value.get()))}
            {tool(&commands::AXES, Some(|| app().axes.value.get()))}
            {canvas::controls::view_menu()}
        </div>
        {|| clock().animated.get().then(playback)}
        {no_picture}
        {progress}
    }
}

/// A view that changes its type gets a new element, which a lost GPU needs.
fn surface() -> Either<AnyView, AnyView> {
    let element = untrack(canvas_element);
    if crate::device::canvas_number().is_multiple_of(2) {
        Either::Left(element)
    } else {
        Either::Right(element)
    }
}

fn canvas_element() -> AnyView {
    view! {
        <canvas
            id="canvas"
            tabindex="0"
            aria-label="The scene. Drag or press the arrow keys to turn it, and click to select."
            on:pointerdown=pointer::press
            on:pointermove=pointer::follow
            on:pointerleave=|event| canvas::pointer_moved(&event)
            on:dblclick=canvas::viewers::double_click
            class:seeking=|| canvas::viewers::seeking().get()
            on:pointerup=pointer::release
            on:pointercancel=pointer::release
            on:wheel=pointer::wheel
            on:keydown=pointer::key
            on:contextmenu=|event| event.prevent_default()
        />
    }
    .into_any()
}

fn playback() -> impl IntoView {
    let clock = clock();
    let (time, playing, speed) = (clock.time, clock.playing, clock.speed);
    // The span must not shrink under the thumb while the user drags it back.
    let span = Memo::new(move |last: Option<&f64>| {
        let needed = FIRST_SPAN * (time.get() / FIRST_SPAN).log2().ceil().max(0.0).exp2();
        if playing.get() { needed } else { needed.max(last.copied().unwrap_or(0.0)) }
    });
    let number = |event: &web_sys::Event| event_target_value(event).parse().unwrap_or(1.0);
    let option = move |value: f64| {
        view! { <option value=value prop:selected=move || value == speed.get()>{format!("{value}×")}</option> }
    };
    view! {
        <div class="floating playback" role="group" aria-label="Animation">
            <button
                class="tool"
                title=commands::PLAY.tooltip()
                aria-label=move || if playing.get() { "Pause" } else { "Play" }
                on:click=|_| (commands::PLAY.run)()
            >
                {move || icon(if playing.get() { icons::PAUSE } else { icons::PLAY }, "")}
            </button>
            <input
                class="grow"
                type="range"
                aria-label="Time"
                min="0"
                step="0.01"
                max=move || span.get()
                prop:value=move || time.get().min(span.get())
                on:input=move |event| clock.scrub(number(&event))
            />
            <output aria-live="off">{move || format!("{:.1} s", time.get())}</output>
            <select aria-label="Speed" on:change=move |event| speed.set(number(&event))>
                {SPEEDS.map(option)}
            </select>
        </div>
    }
}
