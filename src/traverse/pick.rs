//! Finds what lies under a point of the view.
//!
//! Everything is moved into the ray's own space, where the ray is the Z axis. No model matrix is
//! inverted, so flattened shapes are picked like any other.

use std::rc::Rc;

use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec3A, Vec3Swizzles};

use super::{Camera, Fragment, Item, Picking, Sides};
use crate::geometry::{Aabb, Topology};

/// How near to a line or a point, in pixels, counts as on it.
const REACH: f32 = 4.0;
/// Hits whose distances differ by less than this fraction are equally near, and the later one wins.
const COPLANAR: f32 = 2e-5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Picked {
    pub ordinal: u32,
    /// In world space.
    pub point: Vec3,
    /// Which triangle, segment or point of the mesh.
    pub primitive: usize,
}

struct Ray {
    /// From the ray's space to the world.
    frame: Affine3A,
    /// A pixel's size at distance `z` is `pixel.0 + pixel.1 * z`.
    pixel: (f32, f32),
    /// The nearest distance that can be seen.
    start: f32,
}

#[derive(Clone, Copy)]
struct Nearest {
    on_top: bool,
    distance: f32,
    picked: Picked,
}

/// `point` runs from -1 to 1 with Y up, in a view of `size` pixels.
pub fn pick(root: &Rc<Fragment>, camera: &Camera, point: Vec2, size: Vec2) -> Option<Picked> {
    let (origin, direction) = camera.ray(point, size.x / size.y);
    let up = (camera.orientation * Vec3::Y).reject_from_normalized(direction).normalize();
    let matrix3 = Mat3A::from_cols(up.cross(direction).into(), up.into(), direction.into());
    let at_eye = camera.height_at(0.0) / size.y;
    let pixel = (at_eye, camera.height_at(1.0) / size.y - at_eye);
    let ray = Ray {
        frame: Affine3A { matrix3, translation: origin.into() },
        pixel,
        start: if at_eye > 0.0 { f32::MIN } else { 0.0 },
    };

    let mut nearest: Option<Nearest> = None;
    root.walk(ray.frame.inverse(), 0, &mut |fragment, matrix, first| {
        if !fragment.billboards && !ray.nears(&fragment.bounds.transformed(matrix), 8.0 * REACH) {
            return false;
        }
        for item in fragment.items.iter().filter(|item| item.look.picking != Picking::Never) {
            ray.item(item, *matrix * Affine3A::from(item.matrix), &mut |distance, primitive| {
                let point = ray.frame.transform_point3(Vec3::Z * distance);
                let found = Nearest {
                    on_top: item.look.on_top,
                    distance,
                    picked: Picked { ordinal: first + item.ordinal, point, primitive },
                };
                let shown = distance >= ray.start
                    && item.look.clip_planes.iter().all(|plane| plane.dot(point.extend(1.0)) >= 0.0);
                if shown && nearest.is_none_or(|nearest| found.hides(&nearest)) {
                    nearest = Some(found);
                }
            });
        }
        true
    });
    nearest.map(|nearest| nearest.picked)
}

impl Nearest {
    fn hides(&self, other: &Self) -> bool {
        let later = self.picked.ordinal >= other.picked.ordinal;
        match (self.on_top, other.on_top) {
            (false, false) if (self.distance - other.distance).abs() > COPLANAR * self.distance.abs() => {
                self.distance < other.distance
            }
            (own, others) if own != others => own,
            _ => later,
        }
    }
}

impl Ray {
    fn pixel_at(&self, distance: f32) -> f32 {
        self.pixel.0 + self.pixel.1 * distance.max(0.0)
    }

    /// Whether the ray passes within `pixels` of a box.
    #[inline]
    fn nears(&self, bounds: &Aabb, pixels: f32) -> bool {
        let reach = self.pixel_at(bounds.max.z) * pixels;
        bounds.max.z >= self.start
            && bounds.min.xy().max_element() <= reach
            && bounds.max.xy().min_element() >= -reach
    }

    /// Calls `hit` with the distance and the primitive of each hit.
    #[inline]
    fn item(&self, item: &Item, matrix: Affine3A, hit: &mut impl FnMut(f32, usize)) {
        let mesh = item.mesh.solid();
        if item.look.billboard {
            // The ray's X axis points left, so the pointer is at (x, -y) from the anchor.
            let offset = matrix.translation.xy() * Vec2::new(1.0, -1.0) / self.pixel_at(matrix.translation.z);
            if offset.cmpge(mesh.bounds.min.xy()).all() && offset.cmple(mesh.bounds.max.xy()).all() {
                hit(matrix.translation.z, 0);
            }
            return;
        }
        let reach = REACH + item.look.stroke / 2.0;
        if !self.nears(&mesh.bounds.transformed(&matrix), reach) {
            return;
        }
        if item.look.picking == Picking::BoundingBox {
            let corners = mesh.bounds.corners().map(|corner| matrix.transform_point3a(corner));
            for [a, b, c, d] in
                [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]]
            {
                let halves = [[a, b, c], [a, c, d]].into_iter();
                halves
                    .filter_map(|half| cross_triangle(half.map(|corner| corners[corner])))
                    .for_each(|found| hit(found.0, 0));
            }
            return;
        }
        let at = |index: u32| matrix.transform_point3a(mesh.positions[index as usize].into());
        if mesh.topology != Topology::Triangles {
            for (primitive, ends) in mesh.indices.chunks_exact(mesh.topology.corners()).enumerate() {
                let (a, b) = (at(ends[0]), at(ends[ends.len() - 1]));
                let along = (-a.xy().dot((b - a).xy())
                    / (b - a).xy().length_squared().max(f32::MIN_POSITIVE))
                .clamp(0.0, 1.0);
                let near = a.lerp(b, along);
                if near.xy().length() <= reach * self.pixel_at(near.z) {
                    // A line that lies on a face is drawn over it.
                    hit(near.z - self.pixel_at(near.z), primitive);
                }
            }
            return;
        }
        // One bit for each side of the ray that a vertex is on. A triangle that it crosses has no
        // bit common to its corners, which rules out nearly all at the cost of three bytes each.
        let side = |point: Vec3A| {
            (point.cmpgt(Vec3A::ZERO).bitmask() & 3 | (point.cmplt(Vec3A::ZERO).bitmask() & 3) << 2) as u8
        };
        let sides: Vec<u8> =
            mesh.positions.iter().map(|&point| side(matrix.transform_point3a(point.into()))).collect();
        let culls = item.look.sides == Sides::FrontOnly && item.mesh.surface.is_none();
        let mirrored = matrix.matrix3.determinant()
            < -f32::EPSILON
                * matrix.matrix3.x_axis.length()
                * matrix.matrix3.y_axis.length()
                * matrix.matrix3.z_axis.length();
        for (primitive, &[a, b, c]) in mesh.indices.as_chunks().0.iter().enumerate() {
            if sides[a as usize] & sides[b as usize] & sides[c as usize] == 0
                && let Some((distance, front)) = cross_triangle([at(a), at(b), at(c)])
                && (!culls || front != mirrored)
            {
                hit(distance, primitive);
            }
        }
    }
}

/// Where the Z axis crosses a triangle, and whether it comes from the front.
fn cross_triangle([a, b, c]: [Vec3A; 3]) -> Option<(f32, bool)> {
    let weights = Vec3::new(b.xy().perp_dot(c.xy()), c.xy().perp_dot(a.xy()), a.xy().perp_dot(b.xy()));
    let total = weights.element_sum();
    let inside = total != 0.0 && (weights.min_element() >= 0.0 || weights.max_element() <= 0.0);
    inside.then(|| (weights.dot(Vec3::new(a.z, b.z, c.z)) / total, total < 0.0))
}
