//! The material and colour editors.

use std::cell::RefCell;

use glam::Vec3;
use ivlab::edit::paint::{Brush, DIFFUSE, PARTS, Paint, from_hsv, preview, to_hsv};
use ivlab::edit::{number, round};
use leptos::prelude::*;

use super::describe;
use crate::state::{doc, inform, singleton};
use crate::ui::controls::button;
use crate::ui::icons;
use crate::ui::widgets::{aria, icon_button};
use crate::{actions, editing, selection, update};

const SHININESS: usize = 4;
const TRANSPARENCY: usize = 5;
const CHANNELS: [&str; 6] = ["Hue", "Saturation", "Value", "Red", "Green", "Blue"];

// The part that a slider is changing, or `Err` once it has been declined.
singleton!(fn stroke() -> RefCell<Option<Result<Brush, ()>>> = RefCell::default());

// Which value of a list of colours is shown, from 0.
singleton!(fn entry() -> RwSignal<usize> = RwSignal::new(0));

fn current() -> Option<Paint> {
    let (entry, mut document) = (entry().get(), doc());
    let selected = document.selected()?.clone();
    Paint::of_entry(&mut document, &selected, entry)
}

fn css([r, g, b, opacity]: [f32; 4]) -> String {
    format!("#{:08x}", u32::from_be_bytes([r, g, b, opacity].map(ivlab::geometry::byte)))
}

fn opaque(color: Vec3) -> String {
    css(color.extend(1.0).into())
}

fn paint_part(part: usize, value: Vec3) {
    let mut stroke = stroke().borrow_mut();
    let brush = stroke.get_or_insert_with(|| {
        editing::begin();
        let (paint, selected) = untrack(current).zip(doc_selection()).ok_or(())?;
        paint.brush(&mut doc(), &selected, part).map_err(inform)
    });
    if let (Ok(brush), true) = (brush, editing::in_gesture()) {
        let outcome = brush.set(&doc(), value);
        editing::apply(outcome);
        brush.take_selection().into_iter().for_each(selection::keep);
    }
}

fn doc_selection() -> Option<ivlab::document::Path> {
    doc().selected().cloned()
}

fn end_stroke() {
    if stroke().take().is_some() {
        editing::finish();
    }
}

/// From 0 to 1. `track` gives the colour of the track at each value.
fn slider(
    label: &'static str,
    value: Signal<f32>,
    track: Box<dyn Fn(f32) -> [f32; 4] + Send>,
    set: Box<dyn Fn(f32)>,
) -> AnyView {
    let stops = move || (0..=6).map(|step| css(track(step as f32 / 6.0))).collect::<Vec<_>>().join(",");
    view! {
        <label>
            <span class="muted">{label}</span>
            <input
                type="range"
                min="0"
                max="1"
                step="0.005"
                prop:style=move || format!("--track:linear-gradient(90deg,{})", stops())
                prop:value=move || number(value.get())
                on:input=move |event| set(fast_float2::parse(event_target_value(&event)).unwrap_or(0.0))
                on:change=|_| end_stroke()
                on:lostpointercapture=|_| end_stroke()
                on:blur=|_| end_stroke()
            />
            <span aria-hidden="true">{move || number(round(value.get(), 2))}</span>
        </label>
    }
    .into_any()
}

/// Shows nothing unless the selection has a material or is a light.
pub fn editor() -> AnyView {
    let paint = update::derived(current);
    let is_light = Memo::new(move |_| paint.with(|paint| paint.as_ref().map(|paint| paint.is_light)));
    on_cleanup(end_stroke);
    (move || is_light.get().map(|is_light| untrack(|| panel(paint, is_light)))).into_any()
}

fn line(words: String, action: Option<AnyView>) -> AnyView {
    view! { <div class="controls"><span class="muted grow">{words}</span>{action}</div> }.into_any()
}

fn panel(paint: Memo<Option<Paint>>, is_light: bool) -> AnyView {
    let values = move || paint.with(|paint| paint.as_ref().map(|paint| paint.values).unwrap_or_default());
    let part = RwSignal::new(DIFFUSE);
    let color = move || values()[part.get()];
    // A grey has no hue of its own, so the sliders' last places hold for as long as they give the colour.
    let chosen = RwSignal::new(Vec3::ZERO);
    let hsv = move || {
        Some(chosen.get())
            .filter(|&hsv| from_hsv(hsv).abs_diff_eq(color(), 2e-3))
            .unwrap_or_else(|| to_hsv(color()))
    };

    let channel = move |index: usize| {
        let all = move || if index < 3 { hsv() } else { color() };
        let with = move |value: f32| {
            let mut all = all();
            all[index % 3] = value;
            (all, if index < 3 { from_hsv(all) } else { all })
        };
        let track =
            move |value| if index == 0 { from_hsv(Vec3::new(value, 0.8, 1.0)) } else { with(value).1 };
        let set = move |value| {
            let (all, color) = untrack(|| with(value));
            chosen.set(if index < 3 { all } else { to_hsv(color) });
            paint_part(part.get_untracked(), color);
        };
        let value = Signal::derive(move || all()[index % 3]);
        slider(CHANNELS[index], value, Box::new(move |value| track(value).extend(1.0).into()), Box::new(set))
    };
    let amount = move |index: usize| {
        let track = move |value: f32| {
            [0.5, 0.53, 0.6, if index == SHININESS { 0.2 + 0.8 * value } else { 1.0 - 0.8 * value }]
        };
        let set = move |value| paint_part(index, Vec3::splat(value));
        slider(PARTS[index], Signal::derive(move || values()[index].x), Box::new(track), Box::new(set))
    };
    let swatch = move |index: usize| {
        view! {
            <button aria-pressed=move || aria(part.get() == index) on:click=move |_| part.set(index)>
                <i prop:style=move || format!("background:{}", opaque(values()[index])) />
                {PARTS[index]}
            </button>
        }
    };
    // Under the headlight a ball's colour depends only on the distance from its middle.
    let ball = move || {
        let stop = |percent: u32| format!("{} {percent}%", css(preview(&values(), percent as f32 / 100.0)));
        let stops: Vec<_> = (0..=100).step_by(4).map(stop).collect();
        format!("--ball:radial-gradient(closest-side,{})", stops.join(","))
    };
    let origin = move || {
        let paint = paint.get().filter(|_| !update::is_busy())?;
        let words =
            paint.source(part.get()).map_or("The default".into(), |path| format!("From {}", describe(path)));
        if paint.is_generated(part.get()) {
            let show = button("Show the operands", None, Box::new(crate::model::show_operands));
            return Some(line("A solid takes its colours from its operands.".into(), Some(show)));
        }
        let is_inherited = paint.is_inherited(&mut doc());
        let detach = move || {
            let outcome = doc_selection().map(|selected| paint.detach(&mut doc(), &selected));
            outcome.map(actions::carry_out);
        };
        let detach = is_inherited.then(|| button("Give the shape its own", None, Box::new(detach)));
        Some(line(words, detach))
    };
    let count = Memo::new(move |_| {
        paint.with(|paint| paint.iter().flat_map(|paint| paint.counts).max().unwrap_or(1))
    });
    let list = move || {
        let count = Some(count.get()).filter(|&count| count > 1)?;
        let at = move || entry().get().min(count - 1);
        let step = move |path, label: &str, by: usize| {
            icon_button(path, label.into(), move || entry().set((untrack(at) + by) % count))
        };
        let words = move || format!("Colour {} of the list's {count}", at() + 1);
        let steps = [step(icons::UP, "Previous colour", count - 1), step(icons::DOWN, "Next colour", 1)];
        Some(view! { <div class="controls"><span class="muted grow">{words}</span>{steps}</div> })
    };
    let title = if is_light { "Colour of the light" } else { "Material" };
    let (colors, amounts): (&[usize], &[usize]) =
        if is_light { (&[], &[]) } else { (&[DIFFUSE, 2, 3, 0], &[SHININESS, TRANSPARENCY]) };
    let sliders: Vec<_> = (0..6).map(channel).chain(amounts.iter().copied().map(amount)).collect();
    view! {
        <section class="material" aria-label=title>
            <h3>{title}</h3>
            <div class="swatches">
                <div class="ball" role="img" aria-label="Preview" prop:style=ball />
                {colors.iter().copied().map(swatch).collect_view()}
            </div>
            {origin}
            {list}
            {sliders}
        </section>
    }
    .into_any()
}
