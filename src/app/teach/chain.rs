//! The selected node's world matrix, factor by factor.

use std::cell::Cell;
use std::rc::Rc;

use glam::Affine3A;
use ivlab::overlay::Overlay;
use ivlab::teach::chain::Chain;
use ivlab::teach::change::{self, Term};
use ivlab::teach::motion::{self, Motion};
use ivlab::teach::notation::{Notation, Symbol};
use leptos::prelude::*;
use web_sys::{KeyboardEvent, PointerEvent};

use super::board::{self, at_level, block, heading, matrix, note, symbol, words};
use super::{chain, chain_lesson, drawing};
use crate::settings::Setting;
use crate::state::{doc, publish, singleton};
use crate::ui::controls;
use crate::{editing, layers};

const ENTRIES: Setting = Setting::new("chain.entries", "numbers");
const PARTIAL: Setting = Setting::new("chain.partial", "object");
const OPEN: Setting = Setting::new("chain.open", "off");

#[derive(Default)]
struct Pointer {
    over: RwSignal<Option<Term>>,
    held: Cell<Option<Term>>,
}

singleton!(fn pointer() -> Pointer = Pointer::default());

/// The factors, or the parts of those that are open, with the outermost first.
fn terms(chain: &Chain) -> Vec<(Term, Motion)> {
    let mut terms = Vec::new();
    for (index, factor) in chain.factors.iter().enumerate() {
        if OPEN.is_on() && factor.parts.len() > 1 {
            terms.extend(factor.motions().enumerate().map(|(part, motion)| ((index, Some(part)), motion)));
        } else {
            terms.push(((index, None), board::whole(factor)));
        }
    }
    terms
}

/// The product from the chosen end of the chain as far as one term, that term included.
fn partial(terms: &[(Term, Motion)], index: usize) -> Affine3A {
    let terms = if PARTIAL.is("world") { &terms[..=index] } else { &terms[index..] };
    motion::product(terms.iter().map(|term| term.1))
}

fn reorder(from: Term, to: Term) {
    if let Some(chain) = chain().filter(|_| from != to) {
        let outcome = change::reorder(&mut doc(), &chain, from, to);
        editing::apply(outcome);
    }
}

/// With Shift, the arrow keys move a term past its neighbour.
fn key(term: Term, event: &KeyboardEvent) {
    let rightwards = match &*event.key() {
        "ArrowRight" if event.shift_key() => true,
        "ArrowLeft" if event.shift_key() => false,
        _ => return,
    };
    event.prevent_default();
    let terms = chain().map(|chain| terms(&chain)).unwrap_or_default();
    let by = if rightwards != board::notation(false).rows { 1 } else { -1 };
    let next =
        terms.iter().position(|each| each.0 == term).and_then(|at| terms.get(at.checked_add_signed(by)?));
    if let Some(next) = next {
        reorder(term, next.0);
    }
}

/// Shows a term's ghost while it is pointed at, and lets it be dragged onto another.
fn handle(class: &str, term: Term, parts: Vec<AnyView>) -> AnyView {
    let point = |at: Option<Term>| publish(pointer().over, at);
    let press = move |event: PointerEvent| {
        let target = event_target::<web_sys::Element>(&event);
        // A finger is captured by what it touches, and would never enter another term.
        let _ = target.release_pointer_capture(event.pointer_id());
        let is_on_link = matches!(target.closest("button"), Ok(Some(_)));
        pointer().held.set((event.button() == 0 && !is_on_link).then_some(term));
    };
    let state = match (pointer().over.get() == Some(term), pointer().held.get()) {
        (_, Some(held)) if held == term => " held",
        (true, Some(_)) => " target",
        (true, None) => " pointed",
        _ => "",
    };
    view! {
        <div
            class=[class, state].concat()
            tabindex="0"
            on:pointerenter=move |_| point(Some(term))
            on:pointerleave=move |_| point(None)
            on:focus=move |_| point(Some(term))
            on:blur=move |_| point(pointer().held.get())
            on:pointerdown=press
            on:pointercancel=|_| pointer().held.set(None)
            on:keydown=move |event| key(term, &event)
        >
            {parts}
        </div>
    }
    .into_any()
}

fn release() {
    let (held, over) = (pointer().held.take(), pointer().over.get_untracked());
    let (Some(from), Some(chain)) = (held, chain()) else { return };
    pointer().over.notify();
    match over {
        Some(to) if to != from => reorder(from, to),
        Some(_) if chain.factors.get(from.0).is_some_and(|factor| factor.parts.len() > 1) => OPEN.toggle(),
        _ => {}
    }
}

/// A closed Transform is an M that shows the letters of its parts.
fn symbol_of(chain: &Chain, notation: Notation, (term, motion): (Term, Motion)) -> AnyView {
    let factor = &chain.factors[term.0];
    let mut letters: Vec<_> = factor.motions().map(|motion| notation.symbol(motion).letter).collect();
    if notation.rows {
        letters.reverse();
    }
    symbol(&match (letters.len(), term.1) {
        (0, _) => Symbol { letter: "I", subscript: "", arguments: String::new() },
        (2.., None) => Symbol { letter: "M", subscript: "", arguments: format!("[{}]", letters.concat()) },
        _ => notation.symbol(motion),
    })
}

fn card(chain: &Chain, notation: Notation, terms: &[(Term, Motion)], index: usize) -> AnyView {
    let (term, motion) = terms[index];
    let factor = &chain.factors[term.0];
    let role = term.1.map_or("", |part| factor.parts[part].role);
    let title = vec![
        symbol_of(chain, notation, terms[index]),
        words("muted grow", role),
        board::link(&factor.origin, &factor.origin.title),
    ];
    let cells =
        if ENTRIES.is("symbols") { notation.symbolic(motion) } else { notation.numeric(&motion.matrix()) };
    let mut matrices = vec![matrix("own", &cells)];
    if !PARTIAL.is("off") {
        let upwards = PARTIAL.is("world") != notation.rows;
        let product = matrix("", &notation.numeric(&partial(terms, index)));
        let caption =
            words("muted", if upwards { "product with all above" } else { "product with all below" });
        matrices.push(block("partial", vec![product, caption]));
    }
    handle(&at_level("card", factor.level), term, vec![block("title", title), block("matrices", matrices)])
}

fn body(chain: &Rc<Chain>) -> Vec<AnyView> {
    layers::redraw();
    let (notation, terms) = (board::notation(chain.is_flat()), terms(chain));
    let chip = |&term: &(Term, Motion)| {
        (chain.factors[term.0.0].level, handle("term", term.0, vec![symbol_of(chain, notation, term)]))
    };
    let mut cards: Vec<_> = (0..terms.len()).map(|index| card(chain, notation, &terms, index)).collect();
    if notation.rows {
        cards.reverse();
    }
    let remark = if board::SIZE.is("3") && !notation.flat {
        "This chain leaves the XY plane, so it needs 4×4 matrices."
    } else if motion::is_singular(&chain.world) {
        "W is singular: it flattens space, and has no inverse."
    } else {
        "Point at a factor to see that stage. Drag it onto another to reorder."
    };
    let point = if notation.rows { "p W" } else { "W p" };
    vec![
        heading(&format!("A point p of {} lies at {point} in the world", chain.subject.title)),
        board::formula(chain, notation, terms.iter().map(chip).collect()),
        block("result", vec![board::equals("W"), matrix("world", &notation.numeric(&chain.world))]),
        note(remark),
        block("cards", cards),
    ]
}

fn draw(overlay: &mut Overlay) {
    let (Some(chain), Some(over)) = (chain(), pointer().over.get()) else { return };
    let terms = terms(&chain);
    let Some(index) = terms.iter().position(|term| term.0 == over) else { return };
    let (pose, color) = (partial(&terms, index), drawing::level_color(chain.factors[over.0].level));
    drawing::ghost(overlay, &chain.object(&mut doc()), pose, color, 170);
    drawing::axes(overlay, &Affine3A::IDENTITY, drawing::level_color(0), false, "World");
    drawing::axes(overlay, &pose, color, true, "");
}

pub fn page() -> AnyView {
    let listener = window_event_listener(leptos::ev::pointerup, |_| untrack(release));
    on_cleanup(move || listener.remove());
    publish(pointer().over, None);
    let mut choices = board::notation_controls();
    choices.extend([
        controls::choice(ENTRIES, "Entries", &[("numbers", "Numbers"), ("symbols", "Symbols")]),
        controls::switch(OPEN, "Open Transforms"),
        controls::choice(
            PARTIAL,
            "Partial products",
            &[("object", "Products from object"), ("world", "from world"), ("off", "none")],
        ),
    ]);
    chain_lesson("chain", vec![controls::bar("Notation", choices)], body, draw)
}
