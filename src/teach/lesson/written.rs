//! A scene's nodes as they are written, which is what the rules of structure are about.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::scene::{Path, Scene, Step};
use crate::schema::Kind;
use crate::syntax::Node;

const MAX_NODES: usize = 100_000;

pub struct Written {
    /// May be a `USE`.
    pub node: Rc<Node>,
    /// Its index in the list. The nodes at the top have none.
    pub parent: Option<usize>,
    pub step: Step,
}

impl Written {
    /// In the order of the text, with each included file where it is first named. `None` for too many.
    pub fn all(scene: &Scene) -> Option<Vec<Self>> {
        let inside = |node: &Node, parent| {
            let steps = Step::all(node).map(|(step, child)| Self { node: child.node.clone(), parent, step });
            steps.take(MAX_NODES + 1).collect::<Vec<_>>().into_iter().rev()
        };
        let (mut all, mut files) = (Vec::new(), FxHashSet::default());
        let mut pending: Vec<Self> = inside(&scene.root, None).collect();
        while let Some(written) = pending.pop() {
            let node = &written.node;
            let is_body = node.kind == Kind::Instance;
            if !node.is_link() || (!is_body && node.included().is_some_and(|file| files.insert(file.clone())))
            {
                pending.extend(inside(node, Some(all.len())));
            }
            all.push(written);
            if all.len() + pending.len() > MAX_NODES {
                return None;
            }
        }
        Some(all)
    }

    /// The node at an index, and then those around it.
    pub fn lineage(all: &[Self], index: usize) -> impl Iterator<Item = &Self> {
        std::iter::successors(all.get(index), |written| all.get(written.parent?))
    }

    pub fn path(all: &[Self], index: usize) -> Path {
        let mut steps: Vec<Step> = Self::lineage(all, index).map(|written| written.step.clone()).collect();
        steps.reverse();
        Path(steps)
    }
}
