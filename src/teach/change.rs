//! Changes to a chain: a new transform inside or outside a level, and another order of the factors.

use std::ops::Range;

use glam::Affine3A;

use super::chain::{Chain, Factor};
use super::motion::{self, Motion};
use crate::document::Document;
use crate::edit::{self, Declined, Outcome, Place, Source};
use crate::scene::{Located, Path};
use crate::syntax::{Flags, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Between the level's transforms and the world, so that it uses the parent's axes.
    Outside,
    /// Between the level's transforms and the object, so that it uses the level's own axes.
    Inside,
}

/// What a new transform would do.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    /// The number of factors outside it.
    pub index: usize,
    /// The subject's world matrix with it.
    pub world: Affine3A,
    /// The level's instances that it would move, and by what in world space.
    pub ordinals: Range<u32>,
    pub shift: Affine3A,
}

/// Where a level's factors stand in the chain.
fn span_of(chain: &Chain, level: usize) -> Range<usize> {
    let before = |level| chain.factors.iter().take_while(|factor| factor.level < level).count();
    // What a group does by itself comes before any child of it.
    let own = chain.factors[before(level)..before(level + 1)].iter().take_while(|factor| !factor.is_node);
    before(level) + own.count()..before(level + 1)
}

/// The factor next to which a new one goes.
fn neighbour(chain: &Chain, level: usize, side: Side) -> Option<&Factor> {
    let own = &chain.factors[span_of(chain, level)];
    if side == Side::Outside { own.first() } else { own.last() }
}

pub fn trial(chain: &Chain, level: usize, side: Side, motion: Motion) -> Trial {
    let span = span_of(chain, level);
    let index = if side == Side::Outside { span.start } else { span.end };
    let product = |factors: &[Factor]| motion::product(factors.iter().flat_map(Factor::motions));
    let outer = product(&chain.factors[..index]) * motion.matrix();
    let group = chain.levels.get(level).map_or(0..0, |level| level.ordinals.clone());
    let first = neighbour(chain, level, side).map_or(group.start, |factor| factor.moves.start);
    let world = outer * product(&chain.factors[index..]);
    Trial { index, world, ordinals: first..group.end, shift: outer * chain.undone(index) }
}

pub fn insert(document: &mut Document, chain: &Chain, level: usize, side: Side, motion: Motion) -> Outcome {
    // A factor that leaks out of a group counts as that group, whose other uses are to stay as they are.
    let (path, place) = match neighbour(chain, level, side) {
        Some(factor) => {
            (&factor.origin.path, if side == Side::Outside { Place::Before } else { Place::After })
        }
        None => (&chain.target, Place::First),
    };
    let steps = path.0.iter().take(level + usize::from(place != Place::First)).cloned().collect();
    edit::insert_node(document, &Path(steps), place, &motion.node_text())
}

/// A factor, or with a second index one of its parts.
pub type Term = (usize, Option<usize>);

/// Moves a term to where another one stands, past it and all between them.
pub fn reorder(document: &mut Document, chain: &Chain, from: Term, to: Term) -> Outcome {
    let (Some(moved), Some(other)) = (chain.factors.get(from.0), chain.factors.get(to.0)) else {
        return Ok(Vec::new());
    };
    if let Some(fixed) = [moved, other].into_iter().find(|factor| !factor.is_node) {
        return Err(Declined(format!(
            "The factor of {} is no transform node, so it keeps its place.",
            fixed.origin.title
        )));
    }
    match (from.1, to.1) {
        _ if from == to => Ok(Vec::new()),
        (Some(from_part), Some(to_part)) if from.0 == to.0 => split(document, moved, from_part, to_part),
        (None, _) => shift(document, moved, other, if from.0 < to.0 { Place::After } else { Place::Before }),
        _ => Err("A part stays within its Transform. Close the Transform to move it as a whole.".into()),
    }
}

fn locate(document: &mut Document, factor: &Factor) -> Result<Located, Declined> {
    document.scene().locate(&factor.origin.path).ok_or_else(|| "That node is no longer there.".into())
}

/// Whether a name is given or used in a node, so that its place in the text may matter.
fn has_names(node: &Node) -> bool {
    node.flags.intersects(Flags::HAS_USE | Flags::HAS_CONNECTION)
}

fn shift(document: &mut Document, moved: &Factor, other: &Factor, place: Place) -> Outcome {
    let (at, origin) = (locate(document, moved)?, &moved.origin);
    if (&origin.file, &origin.span) == (&other.origin.file, &other.origin.span) {
        return Err("Both factors are the same node of the text, so their order cannot change.".into());
    }
    let text = Source::of(document, &origin.file)?.dedented(origin.span.clone());
    let mut edits = edit::insert_node(document, &other.origin.path, place, &text)?;
    let is_shared = document.scene().shared.contains_key(&at.node.id);
    if is_shared || has_names(&at.node) {
        // A name must still be given before it is used, and must not come to mean another node.
        let (to, from) = (&edits[0], &origin.span);
        let passed = to.range.start.min(from.end)..to.range.start.max(from.start);
        let passed = Source::of(document, &origin.file)?.slice(passed);
        let names = text.split_whitespace().zip(text.split_whitespace().skip(1));
        let names: Vec<_> =
            names.filter(|(word, _)| matches!(*word, "DEF" | "USE")).map(|pair| pair.1).collect();
        let is_name = |word: &str| names.iter().any(|name| name.split('.').next() == word.split('.').next());
        if *origin.file != to.file
            || passed.split(|c: char| c.is_whitespace() || "{}".contains(c)).any(is_name)
        {
            return Err(Declined(format!(
                "{} cannot move past a DEF or a USE of a name in it.",
                origin.title
            )));
        }
    }
    edits.extend(edit::remove_node(document, &origin.path)?);
    Ok(edits)
}

/// A Transform has one fixed order, so for another it is written as one node for each part.
fn split(document: &mut Document, factor: &Factor, from: usize, to: usize) -> Outcome {
    let at = locate(document, factor)?;
    let is_child = factor.origin.path.0.last().is_some_and(|step| step.field.is_none());
    if !is_child || has_names(&at.node) || document.scene().shared.contains_key(&at.node.id) {
        return Err("This Transform is shared, connected or part of a kit, so it cannot be split.".into());
    }
    let old = edit::node_text(document, &at)?;
    let mut nodes: Vec<_> = factor.motions().map(Motion::node_text).collect();
    if from.max(to) < nodes.len() {
        let moved = nodes.remove(from);
        nodes.insert(to, moved);
    }
    let comments = old.lines().filter_map(|line| Some([line.get(line.find('#')?..)?, "\n"].concat()));
    let name = at.node.name.as_ref().map(|name| format!("DEF {name} ")).unwrap_or_default();
    let source = Source::of(document, &at.file)?;
    let text = comments.collect::<String>() + &name + &nodes.join("\n");
    Ok(vec![source.edit(at.span(), source.indented(&text, source.indent(at.start)))])
}
