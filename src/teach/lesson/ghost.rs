//! Which parts of a target are still worth drawing over a student's scene.

use std::ops::Range;
use std::rc::Rc;

use glam::Affine3A;

use crate::geometry::{Aabb, Mesh};
use crate::traverse::Fragment;

/// Each part is compared with each, at every frame. A scene with more gets its ghost whole.
const MAX_PARTS: u32 = 400;

struct Part {
    ordinal: u32,
    matrix: Affine3A,
    mesh: Rc<Mesh>,
    bounds: Aabb,
}

fn parts(root: &Rc<Fragment>) -> Vec<Part> {
    let mut parts = Vec::new();
    root.each_of(
        &(0..root.instances),
        |_, _| false,
        |item, outer, ordinal| {
            let matrix = *outer * Affine3A::from(item.matrix);
            parts.push(Part { ordinal, matrix, mesh: item.mesh.clone(), bounds: item.bounds(outer) });
        },
    );
    parts
}

/// The ordinals of the ghost's parts that no part of `own` fills, since a ghost over a finished part
/// would only hide its colour. `unmatched` is that of the last [`Verdict`](super::Verdict), which may be
/// about another time or pose: so a part that it accepts must still stand in its place now.
pub fn unfilled(ghost: &Rc<Fragment>, own: &Rc<Fragment>, unmatched: &[u32]) -> Vec<Range<u32>> {
    if ghost.instances.max(own.instances) > MAX_PARTS {
        return std::iter::once(0..ghost.instances).collect();
    }
    let own = parts(own);
    let is_filled = |goal: &Part| {
        let slack = goal.bounds.size().length() * 0.02;
        let is_there = |part: &&Part| {
            part.bounds.min.abs_diff_eq(goal.bounds.min, slack)
                && part.bounds.max.abs_diff_eq(goal.bounds.max, slack)
        };
        let is_twin = |part: &Part| {
            part.matrix.abs_diff_eq(goal.matrix, 1e-3)
                && (&part.mesh.positions, &part.mesh.indices) == (&goal.mesh.positions, &goal.mesh.indices)
        };
        own.iter().filter(is_there).any(|part| !unmatched.contains(&goal.ordinal) || is_twin(part))
    };
    let goals = parts(ghost).into_iter().filter(|goal| !is_filled(goal));
    goals.map(|goal| goal.ordinal..goal.ordinal + 1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Document;

    #[test]
    fn only_what_is_not_in_place_keeps_its_ghost() {
        let drawn = |text: &str| Document::from_text("a.iv", text).picture().root.clone();
        let ghost = drawn("Cube {} Translation { translation 3 0 0 } Cone {} Sphere { radius 2 }");
        let own = drawn("Cube {} Translation { translation 3 0 0 } RotationXYZ { angle 3.14159 } Cone {}");
        // The cone fills its box, but upside down, which only the verdict knows.
        assert_eq!(unfilled(&ghost, &own, &[0, 1]), [1..2, 2..3]);
        assert_eq!(unfilled(&ghost, &ghost, &[0, 1, 2]), []);
    }
}
