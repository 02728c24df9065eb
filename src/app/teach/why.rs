//! The nodes that place the selected instance and give it its look.

use std::rc::Rc;

use ivlab::overlay::{Overlay, Pen};
use ivlab::teach::chain::Chain;
use ivlab::teach::origin::Origin;
use ivlab::teach::why::{self, Topic};
use leptos::prelude::*;

use super::board::{self, at_level, block, heading, note, words};
use super::{chain, chain_lesson};
use crate::layers;
use crate::state::doc;

/// `first` is the number of instances that were drawn before the node.
fn cause(chain: &Chain, origin: &Origin, first: u32, is_in_force: bool, what: Vec<AnyView>) -> AnyView {
    let route = why::route(&mut doc(), origin, &chain.target, first..chain.ordinals.start);
    let (class, how) = match (is_in_force, route.leaks) {
        (false, _) => ("muted", "replaced by a later node"),
        (true, leaks) => (if leaks { "leak" } else { "muted" }, &*route.words),
    };
    let line = at_level(if is_in_force { "cause" } else { "cause replaced" }, origin.level_in(&chain.target));
    let name = if origin.title == origin.type_name { "" } else { &origin.title };
    block(&line, vec![block("what", what), board::link(origin, name), words(class, how)])
}

fn body(chain: &Rc<Chain>) -> Vec<AnyView> {
    let notation = board::notation(chain.is_flat());
    let moves = chain.factors.iter().map(|factor| {
        let mut symbols: Vec<_> = board::symbols(notation, factor).into_iter().map(|term| term.1).collect();
        if notation.rows {
            symbols.reverse();
        }
        cause(chain, &factor.origin, factor.moves.start, true, symbols)
    });
    let about = |topics: &[Topic]| -> Vec<_> {
        let causes = chain.appearance.causes.iter().filter(|each| topics.contains(&each.topic));
        let what = |each: &why::Cause| {
            let swatch = each.color.map(board::swatch);
            swatch.into_iter().chain([words("", &each.origin.type_name)]).collect()
        };
        causes.map(|each| cause(chain, &each.origin, each.first, each.is_in_force, what(each))).collect()
    };
    let list = |causes: Vec<AnyView>, otherwise| {
        if causes.is_empty() { note(otherwise) } else { block("causes", causes) }
    };
    let mut colors = about(&[Topic::Color]);
    if why::has_own_colors(&mut doc(), &chain.subject.path) {
        colors.push(note("The shape's own vertexProperty gives it colours, which win over these."));
    }
    vec![
        heading(&format!("Why is {} here?", chain.subject.title)),
        list(moves.collect(), "No transform moves it."),
        heading("Why this colour?"),
        list(colors, "No material reaches it, so it has the default grey."),
        heading("What lights it?"),
        list(about(&[Topic::Light]), "Only the headlight."),
        heading("What else does it inherit?"),
        list(about(&[Topic::Coordinates, Topic::Other]), "Nothing."),
    ]
}

/// The selection's tint would hide the colour in question, so a box marks the instance.
fn draw(overlay: &mut Overlay) {
    if let Some(chain) = chain() {
        let bounds = chain.object(&mut doc()).bounds;
        overlay.cuboid(Pen::new(layers::color("--selection"), 2.5).on_top(), &bounds, &chain.world);
    }
}

pub fn page() -> AnyView {
    chain_lesson("why", Vec::new(), body, draw)
}
