//! The space that a camera sees.

use glam::{Vec3, Vec3A};

use super::BOX_FACES;
use crate::geometry::{Aabb, newell};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    /// Numbered as a box's are: 1 for right, 2 for top, 4 for near.
    pub corners: [Vec3; 8],
    /// The outward normal of each side, and its distance from the origin.
    planes: [(Vec3A, f32); 6],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Wholly beyond one of the planes.
    Outside,
    Partly,
    Inside,
}

impl Frustum {
    pub fn new(corners: [Vec3; 8]) -> Self {
        let plane = |face: [usize; 4]| {
            let normal = newell(face.into_iter().map(|corner| corners[corner])).normalize_or_zero();
            (normal.into(), normal.dot(corners[face[0]]))
        };
        Self { corners, planes: BOX_FACES.map(plane) }
    }

    pub fn judge(&self, bounds: &Aabb) -> Verdict {
        Verdict::of(&self.planes, bounds.center(), bounds.size() / 2.0)
    }
}

impl Verdict {
    /// The usual cautious test of a box against outward normals and their distances. A box just off
    /// an edge may be taken for partly inside.
    #[inline]
    pub fn of(planes: &[(Vec3A, f32)], center: Vec3A, half: Vec3A) -> Self {
        let mut inside = true;
        for (normal, distance) in planes {
            let (beyond, reach) = (normal.dot(center) - distance, normal.abs().dot(half));
            if beyond > reach {
                return Self::Outside;
            }
            inside &= beyond <= -reach;
        }
        if inside { Self::Inside } else { Self::Partly }
    }
}
