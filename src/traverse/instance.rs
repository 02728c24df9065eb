//! Between paths and ordinals. Neither is stored: each is found by a traversal that passes over
//! the cached subtrees beside its way.

use std::ops::Range;
use std::rc::Rc;

use glam::Affine3A;
use rustc_hash::FxHashSet;

use super::{Cache, Observer, State, Traversal, Visit};
use crate::scene::{Path, Step};
use crate::schema::{Category, Kind};
use crate::syntax::{Flags, Node, NodeId};

/// What the traversal found at the end of a path.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    /// The matrix in force at the node, which for a transform includes its own.
    pub matrix: Affine3A,
    /// The instances that the node draws.
    pub ordinals: Range<u32>,
}

impl Visit<'_> {
    pub fn step(&self) -> Step {
        Step { copy: self.copy, ..Step::new(self.parent, self.field, self.index) }
    }

    /// Whether `step` leads from the parent to this node.
    pub fn takes(&self, step: &Step) -> bool {
        (self.index, self.copy) == (step.index as usize, step.copy)
            && self.field.map(|field| self.parent.field_name(field)) == step.field.as_deref()
    }
}

/// Follows one path, and reports the node at its end.
struct Follower<'a, F> {
    steps: &'a [Step],
    /// How deep the traversal is, and how many of those levels lie on the path.
    depth: usize,
    matched: usize,
    /// At the last node that lay on the path.
    matrix: Affine3A,
    report: F,
}

impl<F: FnMut(&Visit, &State, bool)> Observer for Follower<'_, F> {
    fn may_skip(&mut self, _: &Node, indices: Range<usize>, _: Range<u32>) -> bool {
        self.depth > self.matched
            || self.steps.get(self.depth).is_none_or(|step| !indices.contains(&(step.index as usize)))
    }

    fn enter(&mut self, visit: &Visit, state: &State) -> bool {
        if self.depth == self.matched && self.steps.get(self.depth).is_some_and(|step| visit.takes(step)) {
            (self.matched, self.matrix) = (self.matched + 1, state.matrix);
            if self.matched == self.steps.len() {
                (self.report)(visit, state, false);
            }
        }
        self.depth += 1;
        true
    }

    fn leave(&mut self, visit: &Visit, state: &State) -> bool {
        self.depth -= 1;
        if self.depth < self.matched && self.matched == self.steps.len() {
            (self.report)(visit, state, true);
        }
        self.depth >= self.matched
    }
}

struct Seeker {
    ordinal: u32,
    steps: Vec<Step>,
}

impl Observer for Seeker {
    fn may_skip(&mut self, _: &Node, _: Range<usize>, ordinals: Range<u32>) -> bool {
        !ordinals.contains(&self.ordinal)
    }

    fn enter(&mut self, visit: &Visit, _: &State) -> bool {
        self.steps.push(visit.step());
        true
    }

    fn leave(&mut self, visit: &Visit, _: &State) -> bool {
        self.steps.pop_if(|_| visit.ordinal <= self.ordinal).is_some()
    }
}

struct Finder {
    id: NodeId,
    steps: Vec<Step>,
    seen: FxHashSet<NodeId>,
    found: bool,
}

impl Observer for Finder {
    fn may_skip(&mut self, parent: &Node, indices: Range<usize>, _: Range<u32>) -> bool {
        let mut siblings =
            parent.children.get(indices).unwrap_or_default().iter().map(|child| child.node.target());
        siblings.len() > 0
            && siblings.all(|node| {
                node.id != self.id && (!node.flags.contains(Flags::HAS_USE) || self.seen.contains(&node.id))
            })
    }

    fn enter(&mut self, visit: &Visit, _: &State) -> bool {
        self.steps.push(visit.step());
        self.found = visit.node.id == self.id;
        !self.found
    }

    fn leave(&mut self, visit: &Visit, _: &State) -> bool {
        self.seen.extend(visit.node.flags.contains(Flags::HAS_USE).then_some(visit.node.id));
        self.steps.pop().is_some()
    }
}

impl Traversal<'_> {
    /// Calls `report` as the node at the end of `path` is entered, and with `true` as it is left.
    /// It is not called where the traversal does not come, as below a closed Switch.
    pub fn follow(&self, cache: &mut Cache, path: &Path, report: impl FnMut(&Visit, &State, bool)) {
        self.observe(
            cache,
            &mut Follower { steps: &path.0, depth: 0, matched: 0, matrix: Affine3A::IDENTITY, report },
        );
    }

    pub fn instance(&self, cache: &mut Cache, path: &Path) -> Option<Instance> {
        let mut found = None;
        self.follow(cache, path, |visit, state, leaving| {
            let instance = found
                .get_or_insert(Instance { matrix: state.matrix, ordinals: visit.ordinal..visit.ordinal });
            instance.ordinals.end = visit.ordinal;
            if leaving && visit.node.kind.spec().category == Category::Transformation {
                instance.matrix = state.matrix;
            } else if leaving && visit.node.kind == Kind::VRMLTransform {
                instance.matrix = state.matrix * super::local_matrix(visit.node, 0.0);
            }
        });
        found
    }

    /// The matrix at the last node of a path that the traversal reaches.
    pub fn nearest_matrix(&self, cache: &mut Cache, path: &Path) -> Affine3A {
        let mut follower = Follower {
            steps: &path.0,
            depth: 0,
            matched: 0,
            matrix: Affine3A::IDENTITY,
            report: |_: &Visit, _: &State, _| {},
        };
        self.observe(cache, &mut follower);
        follower.matrix
    }

    /// The first path on which the traversal comes to a shared node.
    pub fn first_path_to(&self, cache: &mut Cache, node: &Rc<Node>) -> Option<Path> {
        let mut finder = Finder {
            id: self.moment.node(node).id,
            steps: Vec::new(),
            seen: FxHashSet::default(),
            found: false,
        };
        self.observe(cache, &mut finder);
        finder.found.then_some(Path(finder.steps))
    }

    /// The path to the shape that draws an instance.
    pub fn path_of(&self, cache: &mut Cache, ordinal: u32) -> Option<Path> {
        let mut seeker = Seeker { ordinal, steps: Vec::new() };
        self.observe(cache, &mut seeker);
        Some(Path(seeker.steps)).filter(|path| !path.0.is_empty())
    }
}
