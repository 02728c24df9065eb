//! Bounding volumes, contact tests and the trees that divide space.

mod bsp;
mod cells;
mod contact;
mod frustum;
mod hull;
mod volumes;

pub use bsp::{Bsp, Polygon, Region, Split};
pub use cells::{Cell, Cells};
pub use contact::{Triangle, encloses, overlapping_pairs, seam, triangle_meets_box, triangles_meet};
pub use frustum::{Frustum, Verdict};
pub use hull::Hull;
pub use volumes::{Ball, OrientedBox};

use glam::Vec3;

use super::Aabb;

/// The corners of each face of a box, anticlockwise from outside, as [`Aabb::corners`] numbers them.
pub const BOX_FACES: [[usize; 4]; 6] =
    [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];

/// A bit of a scene: one triangle, or a solid box that stands in for many.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece {
    pub bounds: Aabb,
    pub triangle: Option<Triangle>,
    /// Whatever the caller knows the piece by.
    pub owner: u32,
}

impl Piece {
    pub fn triangle(triangle: Triangle, owner: u32) -> Self {
        Self { bounds: Aabb::of(triangle), triangle: Some(triangle), owner }
    }

    /// The points whose convex hull the piece is.
    pub fn corners(&self, into: &mut Vec<Vec3>) {
        match self.triangle {
            Some(triangle) => into.extend(triangle),
            None => into.extend(self.bounds.corners().map(Vec3::from)),
        }
    }

    pub fn meets(&self, bounds: &Aabb) -> bool {
        self.bounds.overlaps(bounds)
            && (bounds.contains(&self.bounds)
                || self.triangle.as_ref().is_none_or(|triangle| triangle_meets_box(triangle, bounds)))
    }
}

/// The index of the greatest of `count` values, or 0.
fn greatest(count: usize, value: &dyn Fn(usize) -> f64) -> usize {
    let better =
        |best: (usize, f64), index| Some((index, value(index))).filter(|own| own.1 > best.1).unwrap_or(best);
    (0..count).fold((0, f64::NEG_INFINITY), better).0
}
