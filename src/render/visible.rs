//! Which placed fragments a view can see.

use std::rc::Rc;

use glam::{Affine3A, Vec3A};

use super::View;
use crate::geometry::Aabb;
pub use crate::geometry::spatial::Verdict as Overlap;
use crate::traverse::{Fragment, Lens};

/// The view is widened by this factor, since wide lines and points reach beyond their bounds.
const MARGIN: f32 = 1.15;

/// A fragment with items, in one place in the world.
pub struct Placed<'a> {
    pub fragment: &'a Rc<Fragment>,
    pub matrix: Affine3A,
    pub first: u32,
    depth: u32,
}

impl Placed<'_> {
    /// Names the placement within one draw list, and rises in the order of traversal.
    pub fn key(&self) -> u64 {
        u64::from(self.first) << 32 | u64::from(self.depth)
    }
}

/// The four sides of the view, as outward normals and distances from the eye.
pub struct Frustum {
    eye: Vec3A,
    sides: [(Vec3A, f32); 4],
}

impl Frustum {
    pub fn new(view: &View) -> Self {
        let camera = &view.camera;
        let half = camera.height_at(1.0).abs() / 2.0 * MARGIN;
        let side = |axis: Vec3A, half: f32| match camera.lens {
            Lens::Perspective { .. } => (camera.orientation * (axis + Vec3A::Z * half), 0.0),
            Lens::Orthographic { .. } => (camera.orientation * axis, half),
        };
        let wide = half * view.aspect();
        let sides =
            [side(Vec3A::X, wide), side(-Vec3A::X, wide), side(Vec3A::Y, half), side(-Vec3A::Y, half)];
        Self { eye: camera.position.into(), sides }
    }

    pub fn overlap(&self, bounds: &Aabb) -> Overlap {
        Overlap::of(&self.sides, bounds.center() - self.eye, bounds.size() / 2.0)
    }
}

/// Adds the visible placements of `root` and its descendants, or all of them without a frustum.
pub fn collect<'a>(
    root: &'a Rc<Fragment>,
    first: u32,
    frustum: Option<&Frustum>,
    found: &mut Vec<Placed<'a>>,
) {
    visit(Placed { fragment: root, matrix: Affine3A::IDENTITY, first, depth: 0 }, frustum, found);
}

fn visit<'a>(placed: Placed<'a>, mut frustum: Option<&Frustum>, found: &mut Vec<Placed<'a>>) {
    let Placed { fragment, matrix, first, depth } = placed;
    match frustum.map(|frustum| frustum.overlap(&fragment.bounds.transformed(&matrix))) {
        Some(Overlap::Outside) if !fragment.billboards => return,
        Some(Overlap::Inside) => frustum = None,
        _ => {}
    }
    if !fragment.items.is_empty() {
        found.push(placed);
    }
    for inner in &fragment.placements {
        let (matrix, first) = (matrix * Affine3A::from(inner.matrix), first.saturating_add(inner.ordinal));
        visit(Placed { fragment: &inner.fragment, matrix, first, depth: depth + 1 }, frustum, found);
    }
}

/// Whether a plan for the placements named by `planned` draws all of `visible`, and not much more.
pub fn covers(planned: &[u64], visible: &[Placed<'_>]) -> bool {
    let mut keys = planned.iter();
    2 * planned.len() <= 3 * visible.len()
        && visible.iter().all(|placed| keys.any(|&key| key == placed.key()))
}
