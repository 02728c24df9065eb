//! The world matrix of an instance, as the product of the transforms that are in force there.

use std::ops::Range;
use std::rc::Rc;

use glam::Affine3A;

use super::motion::{self, Motion, Part};
use super::origin::Origin;
use super::tracker::{Move, Tracker, is_group};
use super::why::Appearance;
use crate::document::Document;
use crate::geometry::Aabb;
use crate::overlay::Overlay;
use crate::scene::{Path, Step};
use crate::schema::{Category, Field, Kind};
use crate::syntax::Node;
use crate::traverse::{Fragment, Item, Observer, State, Visit};

/// In a longer chain, the outermost factors are multiplied into one.
pub const MAX_FACTORS: usize = 32;
/// The most instances of an object whose box is fitted to it.
const MAX_MEASURED: u32 = 2000;

#[derive(Clone, Debug, PartialEq)]
pub struct Factor {
    pub origin: Origin,
    /// The depth of the innermost group that holds both the node and the instance.
    pub level: usize,
    /// With the outermost first.
    pub parts: Vec<Part>,
    /// The traversal's matrix after it, which is the product up to here.
    pub after: Affine3A,
    /// All the instances that it moves.
    pub moves: Range<u32>,
    /// False for what is no transform node of its own, such as the offset of an Array's copy.
    pub is_node: bool,
}

/// A group on the way to the instance. Level 0 is the top level of the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    pub origin: Origin,
    /// From its coordinates to the world's, where the way goes on.
    pub matrix: Affine3A,
    pub ordinals: Range<u32>,
    /// Whether it is written in VRML97, where a transform is a group.
    pub is_vrml: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    pub subject: Origin,
    /// Where the matrix is taken: at the subject, or for a group at the first thing that it draws.
    pub target: Path,
    /// With the outermost first, which for column vectors is from left to right.
    pub factors: Vec<Factor>,
    pub levels: Vec<Level>,
    pub world: Affine3A,
    /// The instances that stand for the subject. For a transform, those that it moves.
    pub ordinals: Range<u32>,
    pub appearance: Appearance,
}

impl Factor {
    pub fn motions(&self) -> impl DoubleEndedIterator<Item = Motion> {
        self.parts.iter().map(|part| part.motion)
    }

    pub fn matrix(&self) -> Affine3A {
        motion::product(self.motions())
    }
}

/// The factors that some moves come to at `target`. `ends` has the end of the instances of each move.
pub(super) fn factors(document: &mut Document, moves: &[Move], ends: &[u32], target: &Path) -> Vec<Factor> {
    let start = moves.iter().rposition(|each| each.restarts).unwrap_or(0);
    let first = start.max(moves.len().saturating_sub(MAX_FACTORS));
    let factor = |(index, each): (usize, &Move)| {
        let mut origin = Origin::of(document, &each.path);
        let level =
            origin.level_in(target) + usize::from(each.of_group && target.0.starts_with(&each.path.0));
        let is_folded = index == first && first > start;
        if is_folded {
            origin.title = format!("{} earlier transforms", first - start + 1);
        }
        Factor {
            origin,
            level,
            parts: if is_folded { vec![Motion::Matrix(each.after).into()] } else { each.parts.clone() },
            after: each.after,
            moves: each.first..ends.get(index).copied().unwrap_or(each.first),
            is_node: !each.of_group && !is_folded,
        }
    };
    moves.iter().enumerate().skip(first).map(factor).collect()
}

/// Goes to the target, and then on until all that was in force there has ended.
struct Collector<'a> {
    tracker: Tracker<'a>,
    found: Option<(Vec<Move>, Appearance, Affine3A)>,
    /// For each node on the way, the matrix that it found and its instances.
    way: Vec<(Affine3A, Range<u32>)>,
    /// Where the instances of each move end.
    ends: Vec<u32>,
    /// How many nodes of the way have not been left yet.
    open: usize,
}

impl Collector<'_> {
    fn arrive(&mut self, state: &State) {
        let tracker = &mut self.tracker;
        self.way = tracker.open.iter().map(|open| (open.matrix, open.first..open.first)).collect();
        self.found = Some((tracker.moves.clone(), Appearance::of(tracker, state), tracker.matrix()));
        (self.open, tracker.fewest_moves) = (self.way.len(), tracker.moves.len());
        self.ends = vec![u32::MAX; tracker.moves.len()];
    }

    fn note_ends(&mut self, ordinal: u32) {
        let ended = self.ends.iter_mut().skip(self.tracker.fewest_moves);
        ended.take_while(|end| **end == u32::MAX).for_each(|end| *end = ordinal);
    }
}

impl Observer for Collector<'_> {
    fn may_skip(&mut self, parent: &Node, indices: Range<usize>, _: Range<u32>) -> bool {
        // The start of the next copy has to be seen, since this copy's moves end there.
        let awaits_copy = matches!(parent.kind, Kind::Array | Kind::MultipleCopy)
            && self.tracker.open.last().is_some_and(|open| open.moves < self.tracker.fewest_moves);
        !awaits_copy && self.tracker.is_beside(&indices)
    }

    fn enter(&mut self, visit: &Visit, state: &State) -> bool {
        self.tracker.enter(visit, state);
        self.note_ends(visit.ordinal);
        if self.tracker.is_at_target() && is_group(visit.node) {
            self.arrive(state);
        }
        true
    }

    fn leave(&mut self, visit: &Visit, state: &State) -> bool {
        self.tracker.leave(visit, state);
        if self.tracker.is_at_target() && self.found.is_none() {
            self.arrive(state);
        }
        let is_in_target =
            self.tracker.matched == self.way.len() && visit.parent.kind.spec().category == Category::Shape;
        if let Some(found) = self.found.as_mut().filter(|_| is_in_target && !self.tracker.is_at_target()) {
            found.1 = Appearance::of(&self.tracker, state);
        }
        self.note_ends(visit.ordinal);
        self.tracker.close();
        if self.tracker.matched < self.open {
            self.open -= 1;
            self.way[self.open].1.end = visit.ordinal;
        }
        self.found.is_none() || self.open > 0
    }
}

/// A group's own coordinates are those after the transforms at its start.
fn first_drawn(group: &Node) -> Option<Step> {
    let parts = match group.kind {
        Kind::VRMLShape => &[Field::geometry][..],
        kind if kind.spec().category == Category::Kit => &[Field::shape, Field::transform],
        _ => &[],
    };
    if let Some(&part) = parts.iter().find(|&&part| group.node(part).is_some()) {
        return Some(Step::new(group, Some(part), 0));
    }
    let is_plain = matches!(
        group.kind.spec().behaviour,
        Kind::Separator | Kind::Group | Kind::TransformSeparator | Kind::Annotation | Kind::VRMLTransform
    );
    let draws = |node: &Node| is_group(node) || node.kind.spec().category == Category::Shape;
    let index = group.children.iter().position(|child| draws(child.node.target())).filter(|_| is_plain)?;
    Some(Step::new(group, None, index))
}

impl Chain {
    /// `None` where the traversal does not come, as below a closed Switch.
    pub fn of(document: &mut Document, path: &Path) -> Option<Self> {
        let node = document.scene().locate(path)?.node;
        let target = first_drawn(&node).map_or_else(|| path.clone(), |step| path.join(step));
        let Collector { found, way, mut ends, .. } = document.traverse(|traversal, cache| {
            let tracker = Tracker::new(&target, traversal.moment.time);
            let mut collector =
                Collector { tracker, found: None, way: Vec::new(), ends: Vec::new(), open: 0 };
            traversal.observe(cache, &mut collector);
            collector
        })?;
        let (moves, appearance, world) = found?;
        let total = document.picture().root.instances;
        ends.iter_mut().for_each(|end| *end = total.min(*end));
        let factors = factors(document, &moves, &ends, &target);
        let trail = document.scene().trail(&target);
        let level = |depth: usize| Level {
            is_vrml: trail.get(depth.saturating_sub(1)).is_some_and(|at| at.node.kind.spec().vrml),
            origin: Origin::of(document, &Path(target.0[..depth].to_vec())),
            matrix: if depth + 1 == way.len() { world } else { way[depth].0 },
            ordinals: depth.checked_sub(1).map_or(0..total, |index| way[index].1.clone()),
        };
        let levels = (0..way.len()).map(level).collect();
        let ordinals = match factors.last().filter(|last| last.origin.path == *path && last.is_node) {
            Some(own) => own.moves.clone(),
            None => way.get(path.0.len().checked_sub(1)?)?.1.clone(),
        };
        let (subject, appearance) = (Origin::of(document, path), appearance.named(document));
        Some(Self { subject, target, factors, levels, world, ordinals, appearance })
    }

    pub fn motions(&self) -> impl DoubleEndedIterator<Item = Motion> {
        self.factors.iter().flat_map(Factor::motions)
    }

    /// Whether 3×3 matrices without Z multiply as the full ones do.
    pub fn is_flat(&self) -> bool {
        self.motions().all(Motion::is_flat)
    }

    /// The inverse of the product of the first factors. What they have flattened stays flat.
    pub fn undone(&self, count: usize) -> Affine3A {
        let motions = self.factors.iter().take(count).flat_map(Factor::motions);
        motions.fold(Affine3A::IDENTITY, |inverse, motion| motion.undone() * inverse)
    }

    /// What the subject draws, before any factor has moved it.
    pub fn object(&self, document: &mut Document) -> Rc<Fragment> {
        let drawn = document.picture().root.part(&self.ordinals);
        let mut flattened = None;
        if drawn.instances == 1 && motion::is_singular(&self.world) {
            drawn.each_of(
                &(0..1),
                |_, _| false,
                |item, _, _| flattened = Some(Item { ordinal: 0, ..item.clone() }),
            );
        }
        if let Some(flattened) = flattened {
            // A solid that was flattened cannot be made round again, so it is drawn anew.
            let node = document.scene().locate(&self.subject.path).map(|at| at.node);
            let alone = node
                .filter(|node| matches!(node.kind, Kind::Cube | Kind::Sphere | Kind::Cone | Kind::Cylinder))
                .and_then(|node| document.traverse(|traversal, cache| traversal.draw_node(&node, cache)));
            if let Some(root) = alone.as_ref().map(|alone| &alone.list.root) {
                let items = root.items.iter().map(|item| Item { matrix: item.matrix, ..flattened.clone() });
                return Rc::new(Fragment { items: items.collect(), placements: Vec::new(), ..**root });
            }
        }
        let mut object = Overlay::default();
        object.place(drawn, self.undone(self.factors.len()));
        let mut object = object.finish().unwrap_or_default();
        // The box has grown on its way to the world and back, so it is measured again where that is quick.
        if object.instances <= MAX_MEASURED {
            let mut bounds = Aabb::EMPTY;
            object.each_of(
                &(0..object.instances),
                |_, _| false,
                |item, matrix, _| bounds = bounds.union(item.bounds(matrix)),
            );
            if let Some(object) = Rc::get_mut(&mut object) {
                object.bounds = bounds;
            }
        }
        object
    }
}
