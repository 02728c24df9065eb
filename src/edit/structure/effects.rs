//! What a subtree takes from the nodes before it, and what it leaves to those after it.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::scene::{Moment, Path, Scene, Step};
use crate::schema::{Category, Field, Kind};
use crate::syntax::{Node, NodeId};
use crate::traverse::{Slot, keeps_state_in, slots_of};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Effects {
    /// The slots that its shapes inherit, and those that it is sure to set, as masks.
    pub reads: u64,
    pub sets: u64,
    /// Whether it may change anything for the nodes after it.
    pub leaks: bool,
    pub draws: bool,
}

pub(super) fn bit(slot: Slot) -> u64 {
    1 << slot as u8
}

/// Whether a group treats its children by their numbers, or repeats them.
pub(super) fn counts_children(kind: Kind) -> bool {
    use Kind::*;
    matches!(
        kind.spec().behaviour,
        Switch | Blinker | LOD | LevelOfDetail | Array | MultipleCopy | VRMLSwitch | VRMLLOD
    )
}

/// The slots that can matter to a type of shape.
pub fn slots_for(kind: Kind) -> impl Iterator<Item = Slot> {
    let has = move |field| kind.field(field).is_some();
    Slot::all().filter(move |slot| match slot {
        Slot::Coordinates => has(Field::vertexProperty) || has(Field::knotVector) || has(Field::uKnotVector),
        Slot::Normals | Slot::NormalBinding | Slot::TextureBinding | Slot::CreaseAngle => {
            has(Field::vertexProperty)
        }
        Slot::FontName | Slot::FontSize => has(Field::string),
        Slot::ProfileCoordinates | Slot::Profiles => has(Field::string) || has(Field::uKnotVector),
        Slot::Switch | Slot::OnTop | Slot::Units => false,
        _ => true,
    })
}

/// Remembers each node, so that sharing costs nothing.
#[derive(Default)]
pub(super) struct Survey(FxHashMap<NodeId, Effects>);

impl Survey {
    pub fn of(&mut self, node: &Rc<Node>) -> Effects {
        let node = node.target();
        if let Some(&known) = self.0.get(&node.id) {
            return known;
        }
        let (category, mut all) = (node.kind.spec().category, Effects::default());
        if category == Category::Shape || node.kind == Kind::ShapeKit {
            (all.reads, all.draws) = (slots_for(node.kind).map(bit).sum(), true);
        }
        all.sets = slots_of(node.kind)
            .iter()
            .filter(|set| !node.is_ignored(set.1))
            .fold(0, |sets, set| sets | bit(set.0));
        all.leaks = matches!(
            category,
            Category::Transformation | Category::Property | Category::Light | Category::Camera
        );
        for (_, child) in Step::all(node) {
            let part = self.of(&child.node);
            all.reads |= part.reads & !all.sets;
            all.sets |= if counts_children(node.kind) { 0 } else { part.sets };
            all.leaks |= part.leaks;
            all.draws |= part.draws;
        }
        if keeps_state_in(node) {
            (all.sets, all.leaks) = (0, false);
        }
        self.0.insert(node.id, all);
        all
    }
}

/// The paths to some nodes that the traversal passes on its way to `path`, the nearest to each.
pub fn sources(scene: &Scene, moment: &Moment, path: &Path, wanted: &[NodeId]) -> FxHashMap<NodeId, Path> {
    let (seen, found) = Default::default();
    let mut search = Search { moment, missing: wanted.iter().copied().collect(), seen, found };
    let trail = scene.trail(path);
    for (depth, step) in path.0.iter().enumerate().take(trail.len()).rev() {
        let parent = depth.checked_sub(1).map_or(&scene.root, |above| &trail[above].node);
        let before = if step.field.is_none() { step.index as usize } else { 0 };
        search.within(parent, before, &mut path.0[..depth].to_vec());
    }
    search.found
}

struct Search<'a> {
    moment: &'a Moment,
    missing: FxHashSet<NodeId>,
    seen: FxHashSet<NodeId>,
    found: FxHashMap<NodeId, Path>,
}

impl Search<'_> {
    /// Looks backwards through the first `count` children, and then through the fields.
    fn within(&mut self, parent: &Node, count: usize, steps: &mut Vec<Step>) {
        let children = parent.children.iter().enumerate().take(count).rev();
        let children = children.map(|(index, child)| (Step::new(parent, None, index), child));
        for (step, child) in children.chain(Step::into_fields(parent)) {
            let node = child.node.target();
            if self.missing.is_empty() {
                return;
            } else if keeps_state_in(node) {
                continue;
            }
            steps.push(step);
            let id = self.moment.node(node).id;
            if self.missing.remove(&id) {
                self.found.insert(id, Path(steps.clone()));
            } else if node.height > 1 && self.seen.insert(node.id) {
                self.within(node, usize::MAX, steps);
            }
            steps.pop();
        }
    }
}
