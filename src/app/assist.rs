//! What the editor's helps ask of Rust: web/editor/assist/assistant.ts declares the same methods.
//! Offsets count UTF-16 units, as in `bridge`.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use ivlab::edit::Source;
use ivlab::edit::assist::{self, Fix, Nudge};
use ivlab::overlay::{Overlay, Pen};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::bridge::{Core, utf16_span, with_text};
use crate::state::{doc, inform, open_file, singleton};
use crate::ui::palette::{self, Item};
use crate::{editing, layers, update};

const LAYER: &str = "spotlight";

#[derive(Default)]
struct Memory {
    /// The editor's cursor, in bytes.
    cursor: Cell<usize>,
    /// Where the cursor was when it last lit something up.
    lit: Cell<Option<usize>>,
    /// The number that is being dragged, where it now stands, and after how many steps.
    grip: RefCell<Option<(Nudge, Range<usize>, i32)>>,
}

singleton!(fn memory() -> Memory = Memory::default());

fn byte(offset: usize) -> usize {
    with_text(&open_file(), |text| text.from_utf16(offset))
}

fn unit(offset: usize) -> usize {
    with_text(&open_file(), |text| text.to_utf16(offset))
}

fn span(range: &Range<usize>) -> Value {
    utf16_span(&open_file(), range).as_slice().into()
}

fn fixes(range: &Range<usize>) -> Vec<Fix> {
    assist::fixes_at(&mut doc(), &open_file(), range)
}

/// Offers the fixes for the cursor's line.
pub fn quick_fix() {
    let found = fixes(&with_text(&open_file(), |text| text.line_span(memory().cursor.get())));
    if found.is_empty() {
        return inform("There is no quick fix for this line.");
    }
    palette::open(
        "Quick fix",
        "",
        Box::new(move |query| {
            let item = |Fix { title, edits }| {
                Item::new(title, String::new(), Box::new(move || _ = editing::apply(Ok(edits.clone()))))
            };
            palette::matching(found.iter().cloned().map(item).collect(), query)
        }),
    );
}

fn draw_spotlight(overlay: &mut Overlay) {
    let Some(lit) = assist::spotlight(&mut doc(), &open_file(), memory().cursor.get()) else { return };
    let color = layers::color("--accent");
    let mut outline: Vec<_> = lit.corners.iter().map(|corner| corner.1).collect();
    if lit.closed {
        overlay.mesh(Pen::new(color, 1.0).on_top().opacity(110), lit.face().into(), glam::Affine3A::IDENTITY);
        outline.extend(outline.first().copied());
    }
    overlay.path(Pen::new(color, 2.5).on_top(), &outline);
    if let Some((_, point)) = lit.vertex {
        overlay.points(Pen::new(layers::color("--paper"), 13.0).on_top(), &[point]);
        overlay.points(Pen::new(color, 9.0).on_top(), &[point]);
    }
    let others = lit.corners.iter().take(24).filter(|corner| Some(**corner) != lit.vertex);
    for (index, point) in others.chain(&lit.vertex) {
        overlay.label(*point, index.to_string(), layers::color("--ink"));
    }
}

#[wasm_bindgen]
impl Core {
    /// Whether a question would have to wait for the document.
    pub fn busy(&self) -> bool {
        update::is_busy() || doc().is_suspended()
    }

    /// Notes where the cursor is, and lights up the face or the vertex there.
    pub fn point(&self, offset: usize) {
        let offset = byte(offset);
        memory().cursor.set(offset);
        let lit = assist::is_on_geometry(&mut doc(), &open_file(), offset).then_some(offset);
        if memory().lit.replace(lit) != lit {
            if lit.is_some() { layers::show(LAYER, draw_spotlight) } else { layers::hide(LAYER) }
        }
    }

    pub fn adornments(&self, from: usize, to: usize) -> String {
        let range = byte(from)..byte(to);
        let found = assist::adornments(&mut doc(), &open_file(), &range);
        let placed = |list: Vec<(usize, String)>| {
            list.into_iter().map(|(at, text)| json!([unit(at), text])).collect::<Value>()
        };
        // Most blocks end on their own line, and have nothing to fold.
        let is_tall = |fold: &&Range<usize>| {
            with_text(&open_file(), |text| {
                fold.len() > 2000 || text.as_str()[(*fold).clone()].contains(['\n', '\r'])
            })
        };
        let folds: Value = found.folds.iter().filter(is_tall).map(span).collect();
        json!({ "swatches": placed(found.swatches), "degrees": placed(found.degrees), "folds": folds })
            .to_string()
    }

    #[wasm_bindgen(js_name = hugeLists)]
    pub fn huge_lists(&self) -> String {
        let lists = assist::huge_lists(&mut doc(), &open_file());
        lists.iter().map(span).collect::<Value>().to_string()
    }

    pub fn hints(&self, from: usize, to: usize) -> String {
        let range = byte(from)..byte(to);
        let hints = assist::hints(&mut doc(), &open_file(), &range);
        hints
            .iter()
            .map(|hint| json!({ "span": span(&hint.span), "message": hint.message }))
            .collect::<Value>()
            .to_string()
    }

    pub fn completions(&self, offset: usize) -> String {
        let offset = byte(offset);
        let found = assist::completions(&mut doc(), &open_file(), offset);
        let option = |option: assist::Completion| {
            json!([option.label, option.class, option.detail, option.help, option.snippet])
        };
        found
            .map_or(Value::Null, |(from, options)| {
                json!([unit(from), options.into_iter().map(option).collect::<Value>()])
            })
            .to_string()
    }

    pub fn help(&self, offset: usize) -> String {
        let offset = byte(offset);
        let found = assist::help(&mut doc(), &open_file(), offset);
        let rows = |rows: Vec<(String, String)>| {
            rows.into_iter().map(|(term, value)| json!([term, value])).collect::<Value>()
        };
        let described = |help: assist::Help| json!({ "span": span(&help.span), "title": help.title, "text": help.text, "rows": rows(help.rows) });
        found.map_or(Value::Null, described).to_string()
    }

    /// The titles of the fixes at an offset.
    pub fn fixes(&self, offset: usize) -> String {
        fixes(&(byte(offset)..byte(offset))).into_iter().map(|fix| fix.title).collect::<Value>().to_string()
    }

    pub fn fix(&self, offset: usize, title: &str) {
        if let Some(fix) = fixes(&(byte(offset)..byte(offset))).into_iter().find(|fix| fix.title == title) {
            editing::apply(Ok(fix.edits));
        }
    }

    #[wasm_bindgen(js_name = goToDefinition)]
    pub fn go_to_definition(&self, offset: usize) {
        self.cursor(offset);
        (crate::actions::DEFINITION.run)();
    }

    /// Takes hold of the number at an offset, if there is one, and starts a gesture.
    pub fn grip(&self, offset: usize) -> bool {
        let offset = byte(offset);
        let found = Nudge::at(&mut doc(), &open_file(), offset);
        let holds = found.is_some();
        memory().grip.replace(found.map(|(nudge, span)| (nudge, span, 0)));
        if holds {
            editing::begin();
        }
        holds
    }

    /// Sets that number to some steps from where it was, and gives the offset of its end.
    pub fn nudge(&self, steps: i32) -> Option<usize> {
        let (nudge, mut span, last) = memory().grip.take().filter(|_| editing::in_gesture())?;
        // A key during the drag may have moved the number away.
        with_text(&open_file(), |text| text.as_str().get(span.clone()) == Some(&nudge.after(last)))
            .then_some(())?;
        let outcome =
            Source::of(&doc(), &open_file()).map(|source| vec![nudge.edit(&source, &mut span, steps)]);
        editing::apply(outcome);
        let end = unit(span.end);
        memory().grip.replace(Some((nudge, span, steps)));
        Some(end)
    }

    /// Sets the colour that starts at an offset, as a part of a gesture.
    pub fn paint(&self, offset: usize, color: &str) {
        let offset = byte(offset);
        let outcome = assist::set_color(&mut doc(), &open_file(), offset, color);
        if !editing::in_gesture() {
            editing::begin();
        }
        editing::apply(outcome);
    }

    /// Ends the gesture.
    pub fn release(&self) {
        editing::finish();
    }
}
