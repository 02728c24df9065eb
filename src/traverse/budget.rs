//! How much work one traversal may do. A few lines can ask for any amount, so each allowance is what a
//! second or so can do, and grows with the text, which keeps large honest files inside it.

use super::Fault;
use super::walker::{Flow, Halt, Walker};
use crate::syntax::Node;

/// The nodes that are visited. A shared Separator's are visited once.
const MAX_STEPS: u64 = 24_000_000;
/// The corners of the triangles, lines and points that are made.
const MAX_CORNERS: u64 = 24_000_000;
/// How many steps pass between two looks at the budget and the clock.
const STRIDE: u64 = 4096;

/// What has gone into new meshes and textures.
#[derive(Clone, Copy, Default)]
pub(super) struct Made {
    pub corners: u64,
    /// The corners again, each counted by how slow it is to make.
    pub effort: u64,
}

impl Made {
    pub fn add(&mut self, corners: usize, slowness: u64) {
        self.corners += corners as u64;
        self.effort += corners as u64 * slowness;
    }

    /// Whether a scene with `size` bytes of text may make no more.
    pub fn is_spent(self, size: u64) -> bool {
        self.corners > MAX_CORNERS + size || self.effort > 2 * MAX_CORNERS + 16 * size
    }
}

pub(super) fn refusal(node: &Node, message: String) -> Box<Halt> {
    Box::new(Halt::Refused(Fault::Refusal { node: node.id, message }))
}

impl Walker<'_> {
    /// Counts work that is worth some visits of plain nodes.
    #[inline]
    pub fn spend(&mut self, node: &Node, work: usize) -> Flow {
        self.work += work as u64;
        if self.work >= self.next_check { self.check_budget(node) } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    fn check_budget(&mut self, node: &Node) -> Flow {
        self.next_check = self.work + STRIDE;
        if self.work > MAX_STEPS + self.context.scene.size / 2 {
            let millions = MAX_STEPS / 1_000_000;
            let message =
                format!("the scene unfolds to more than {millions} million nodes, which is the limit");
            return Err(refusal(node, message));
        }
        // A faulty shape gives its warning again at each visit.
        if self.draft.faults.len() > self.faults_kept * 2 + 1024 {
            let mut seen = rustc_hash::FxHashSet::default();
            self.draft.faults.retain(|fault| seen.insert(fault.clone()));
            self.faults_kept = self.draft.faults.len();
        }
        self.maybe_pause()
    }

    /// The refusal for a shape that found the allowance for meshes used up.
    #[cold]
    #[inline(never)]
    pub fn too_many_corners(&self, node: &Node) -> Box<Halt> {
        let message = match self.cache.shapes.made.corners > MAX_CORNERS + self.context.scene.size {
            true => format!(
                "the shapes make more than {} million different triangles, which is the limit for a text of this size",
                MAX_CORNERS / 3_000_000
            ),
            false => "the NURBS surfaces take more work than the limit for a text of this size; \
                      a lower Complexity takes less"
                .into(),
        };
        refusal(node, message)
    }
}
