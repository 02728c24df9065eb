//! Changes to a chain: a new transform inside or outside a level, and another order of the factors.

use std::ops::Range;

use glam::Affine3A;

use super::chain::{Chain, Factor};
use super::motion::{self, Motion};
use super::origin::Origin;
use crate::document::Document;
use crate::edit::{self, Declined, Outcome, Place, Source};
use crate::scene::{Located, Path};
use crate::schema::Kind;
use crate::syntax::Flags;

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

fn is_vrml(chain: &Chain, level: usize) -> bool {
    chain.levels.get(level).is_some_and(|level| level.is_vrml)
}

/// Where a level's factors stand in the chain.
fn span_of(chain: &Chain, level: usize) -> Range<usize> {
    let before = |level| chain.factors.iter().take_while(|factor| factor.level < level).count();
    if is_vrml(chain, level) {
        return before(level)..before(level + 1);
    }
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
    if is_vrml(chain, level) {
        return wrap(document, &chain.levels[level].origin.path, side, motion);
    }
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

/// In VRML97 a new Transform goes around the group, or around all that the group holds.
fn wrap(document: &mut Document, path: &Path, side: Side, motion: Motion) -> Outcome {
    let at = locate(document, path)?;
    let (true, Some(field)) =
        (matches!(at.node.kind, Kind::VRMLTransform | Kind::VRMLGroup), motion.vrml_field())
    else {
        return Err("In VRML97, choose the level of a Transform or a Group.".into());
    };
    edit::node_text(document, &at)?;
    let (file, span) = match (side, at.node.members().next(), at.node.members().last()) {
        (Side::Inside, Some(first), Some(last)) => {
            (at.file.clone(), at.start + first.1.span().start..at.start + last.1.span().end)
        }
        _ => at.site(),
    };
    let source = Source::of(document, &file)?;
    let name = if at.node.flags.contains(Flags::VRML97) { "Transform" } else { "VRMLTransform" };
    // The lines between keep their indentation, so that the selection stays where it is.
    Ok(vec![
        source.edit(span.start..span.start, format!("{name} {{ {field} children [ ")),
        source.edit(span.end..span.end, " ] }"),
    ])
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
            "The factor of {} belongs to a group or stands for many, so it keeps its place.",
            fixed.origin.title
        )));
    }
    match (from.1, to.1) {
        _ if from == to => Ok(Vec::new()),
        (Some(from_part), Some(to_part)) if from.0 == to.0 => split(document, moved, from_part, to_part),
        (None, _) => shift(
            document,
            &moved.origin,
            &other.origin,
            if from.0 < to.0 { Place::After } else { Place::Before },
        ),
        _ => Err("A part stays within its Transform. Close the Transform to move it as a whole.".into()),
    }
}

fn locate(document: &mut Document, path: &Path) -> Result<Located, Declined> {
    document.scene().locate(path).ok_or_else(|| "That node is no longer there.".into())
}

fn shift(document: &mut Document, moved: &Origin, other: &Origin, place: Place) -> Outcome {
    if (&moved.file, &moved.span) == (&other.file, &other.span) {
        return Err("Both factors are the same node of the text, so their order cannot change.".into());
    }
    Ok(edit::structure::move_node(document, &moved.path, &other.path, place, false)?.edits)
}

/// A Transform has one fixed order, so for another it is written as one node for each part.
fn split(document: &mut Document, factor: &Factor, from: usize, to: usize) -> Outcome {
    let at = locate(document, &factor.origin.path)?;
    let is_child = factor.origin.path.0.last().is_some_and(|step| step.field.is_none());
    if !is_child
        || at.node.flags.contains(Flags::HAS_CONNECTION)
        || document.scene().shared.contains_key(&at.node.id)
    {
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
