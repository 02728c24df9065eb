//! Formulas and matrices, set as in a book.

use ivlab::geometry::Rgba;
use ivlab::teach::chain::{Chain, Factor};
use ivlab::teach::level;
use ivlab::teach::motion::Motion;
use ivlab::teach::notation::{Cells, Notation, Symbol};
use ivlab::teach::origin::Origin;
use leptos::prelude::*;

use crate::bridge;
use crate::settings::Setting;
use crate::ui::controls;

const VECTORS: Setting = Setting::new("matrices.vectors", "columns");
const ANGLES: Setting = Setting::new("matrices.angles", "degrees");
pub const SIZE: Setting = Setting::new("matrices.size", "4");

/// As the user has chosen it. What is not flat keeps its Z.
pub fn notation(is_flat: bool) -> Notation {
    Notation { rows: VECTORS.is("rows"), radians: ANGLES.is("radians"), flat: SIZE.is("3") && is_flat }
}

pub fn notation_controls() -> Vec<AnyView> {
    vec![
        controls::choice(VECTORS, "Vectors", &[("columns", "Columns"), ("rows", "Rows")]),
        controls::choice(ANGLES, "Angles", &[("degrees", "Degrees"), ("radians", "Radians")]),
        controls::choice(SIZE, "Size of matrices", &[("4", "4×4"), ("3", "3×3")]),
    ]
}

pub fn block(class: &str, parts: Vec<AnyView>) -> AnyView {
    view! { <div class=class.to_owned()>{parts}</div> }.into_any()
}

pub fn words(class: &str, text: &str) -> AnyView {
    view! { <span class=class.to_owned()>{text.to_owned()}</span> }.into_any()
}

pub fn note(text: &str) -> AnyView {
    words("note muted", text)
}

pub fn heading(text: &str) -> AnyView {
    view! { <h3>{text.to_owned()}</h3> }.into_any()
}

pub fn pressable(class: &str, parts: Vec<AnyView>, run: Box<dyn Fn()>) -> AnyView {
    view! { <button class=class.to_owned() on:click=move |_| run()>{parts}</button> }.into_any()
}

/// A class together with a level's colour.
pub fn at_level(class: &str, level: usize) -> String {
    format!("{class} {}", level::class(level))
}

/// A title and a node's line, which lead to the node in the text and leave the selection as it is.
pub fn link(origin: &Origin, title: &str) -> AnyView {
    let (file, start) = (origin.file.clone(), origin.span.start);
    let parts = vec![words("clipped", title), words("muted", &format!(" line {}", origin.line))];
    pressable("source", parts, Box::new(move || bridge::go_to(&file, start, false)))
}

pub fn swatch(color: Rgba) -> AnyView {
    view! { <span class="swatch" prop:style=format!("background: #{:08x}", u32::from_be_bytes(color)) /> }
        .into_any()
}

pub fn slider(
    label: &'static str,
    setting: Setting,
    range: Box<dyn Fn() -> [f32; 3] + Send + Sync>,
) -> AnyView {
    let range = Memo::new(move |_| range());
    view! {
        <input
            class="grow"
            type="range"
            aria-label=label
            min=move || range.get()[0].to_string()
            max=move || range.get()[1].to_string()
            step=move || range.get()[2].to_string()
            prop:value=move || setting.number().min(range.get()[1]).to_string()
            on:input=move |event| setting.set(&event_target_value(&event))
        />
    }
    .into_any()
}

fn cell(entry: &str) -> AnyView {
    match entry.split_once('_') {
        Some((letter, subscript)) => {
            block("", vec![words("variable", letter), words("subscript", subscript)])
        }
        None => words(if entry == "0" { "zero" } else { "" }, entry),
    }
}

pub fn matrix(class: &str, cells: &Cells) -> AnyView {
    let column = |entries: &Vec<String>| block("", entries.iter().map(|entry| cell(entry)).collect());
    block(&format!("matrix {class}"), cells.iter().map(column).collect())
}

/// `W =`, or another letter.
pub fn equals(letter: &str) -> AnyView {
    block("symbol", vec![words("letter", letter), words("", " = ")])
}

pub fn symbol(symbol: &Symbol) -> AnyView {
    let parts = [("letter", symbol.letter), ("subscript", symbol.subscript), ("", &symbol.arguments)];
    block("symbol", parts.map(|(class, text)| words(class, text)).into())
}

/// The symbols of a factor's parts, with the outermost first.
pub fn symbols(notation: Notation, factor: &Factor) -> Vec<(usize, AnyView)> {
    factor.motions().map(|motion| (factor.level, symbol(&notation.symbol(motion)))).collect()
}

/// The one motion that a factor comes to.
pub fn whole(factor: &Factor) -> Motion {
    match factor.parts[..] {
        [only] => only.motion,
        _ => Motion::Matrix(factor.matrix()),
    }
}

/// `W = …` with the terms of each level braced together. The terms come with the outermost first.
pub fn formula(chain: &Chain, notation: Notation, terms: Vec<(usize, AnyView)>) -> AnyView {
    let mut groups: Vec<(usize, Vec<AnyView>)> = Vec::new();
    for (level, term) in terms {
        match groups.last_mut().filter(|group| group.0 == level) {
            Some(group) => group.1.push(term),
            None => groups.push((level, vec![term])),
        }
    }
    let mut outer = "World";
    let braced = |(level, mut terms): (usize, Vec<AnyView>)| {
        let inner = chain.levels.get(level).map_or("", |level| &level.origin.title);
        let outer = std::mem::replace(&mut outer, inner);
        let label =
            if notation.rows { format!("{inner} → {outer}") } else { format!("{outer} ← {inner}") };
        if notation.rows {
            terms.reverse();
        }
        block(&at_level("braced", level), vec![block("terms", terms), words("brace", &label)])
    };
    let mut parts: Vec<_> = groups.into_iter().map(braced).collect();
    if notation.rows {
        parts.reverse();
    }
    if parts.is_empty() {
        parts.push(words("letter", "I"));
    }
    parts.insert(0, equals("W"));
    block("formula", parts)
}
