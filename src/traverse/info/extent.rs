//! The tight box. Only a part that may reach out of the box found so far is looked into.

use std::rc::Rc;

use glam::{Affine3A, Mat3A, Vec3A};
use rustc_hash::FxHashMap;

use super::{MAX_KEPT, Pose, pose};
use crate::geometry::{Aabb, Mesh};
use crate::traverse::{Fragment, Item};

/// A ball may reach out by this share of its radius and count as inside, or rounding would keep
/// millions of equal balls from ever doing so.
const SLACK: f32 = 2e-6;

#[derive(Default)]
struct Measurer {
    fragments: FxHashMap<Pose, Aabb>,
    /// The last matrix of each mesh, and its result.
    meshes: FxHashMap<*const Mesh, (Mat3A, Aabb)>,
    /// Finding a radius takes a pass of its own, which only a scene of many instances repays.
    uses_balls: bool,
    /// How far each mesh and fragment reaches from the middle of its box.
    radii: FxHashMap<*const (), f32>,
}

pub(super) fn of(root: &Rc<Fragment>) -> Aabb {
    Measurer { uses_balls: root.instances > 10_000, ..Measurer::default() }.fragment(root, Mat3A::IDENTITY)
}

/// A box that has overflowed is left out, so that one wild transform does not hide the rest.
fn grown(found: Aabb, part: Aabb, offset: Vec3A) -> Aabb {
    let moved = Aabb { min: part.min + offset, max: part.max + offset };
    if moved.size().is_finite() { found.union(moved) } else { found }
}

/// Whether `found` holds what lies both in `bounds` and within `radius` of its middle, once that is moved.
fn holds(found: &Aabb, matrix: &Affine3A, bounds: &Aabb, radius: f32) -> bool {
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = matrix.matrix3;
    let reach = (x * x + y * y + z * z).map(f32::sqrt) * radius * (1.0 - SLACK);
    let center = matrix.transform_point3a(bounds.center());
    found
        .contains(&bounds.transformed(matrix).intersection(Aabb { min: center - reach, max: center + reach }))
}

/// The most that a matrix can lengthen a vector by, or somewhat more. It is exact for a rotation.
fn most_stretch(linear: Mat3A) -> f32 {
    ((linear.transpose() * linear).abs() * Vec3A::ONE).max_element().sqrt()
}

fn vertices(mesh: &Mesh) -> impl Iterator<Item = Vec3A> {
    mesh.indices.iter().map(|&index| mesh.positions[index as usize].into())
}

impl Measurer {
    fn fragment(&mut self, fragment: &Rc<Fragment>, linear: Mat3A) -> Aabb {
        if let Some(&found) = self.fragments.get(&pose(fragment, linear)) {
            return found;
        }
        let (mut found, outer) = (Aabb::EMPTY, Affine3A { matrix3: linear, translation: Vec3A::ZERO });
        for item in &fragment.items {
            let matrix = outer * Affine3A::from(item.matrix);
            found = grown(found, self.item(item, &matrix, &found), matrix.translation);
        }
        for placed in &fragment.placements {
            let (matrix, inner) = (outer * Affine3A::from(placed.matrix), &placed.fragment);
            let is_inside = found.contains(&inner.bounds.transformed(&matrix))
                || (self.uses_balls && holds(&found, &matrix, &inner.bounds, self.radius(inner)));
            if !is_inside {
                found = grown(found, self.fragment(inner, matrix.matrix3), matrix.translation);
            }
        }
        if self.fragments.len() < MAX_KEPT {
            self.fragments.insert(pose(fragment, linear), found);
        }
        found
    }

    /// Without the matrix's translation. It may be empty when `found` holds the item.
    fn item(&mut self, item: &Item, matrix: &Affine3A, found: &Aabb) -> Aabb {
        let (mesh, linear) = (item.mesh.solid(), matrix.matrix3);
        if item.look.billboard {
            return Aabb::EMPTY.with(Vec3A::ZERO);
        }
        if linear == Mat3A::IDENTITY {
            return mesh.bounds;
        }
        if found.contains(&mesh.bounds.transformed(matrix))
            || (self.uses_balls && holds(found, matrix, &mesh.bounds, self.mesh_radius(mesh)))
        {
            return Aabb::EMPTY;
        }
        if let Some(&(_, bounds)) = self.meshes.get(&std::ptr::from_ref(mesh)).filter(|last| last.0 == linear)
        {
            return bounds;
        }
        let bounds = vertices(mesh).fold(Aabb::EMPTY, |bounds, point| bounds.with(linear * point));
        self.meshes.insert(mesh, (linear, bounds));
        bounds
    }

    fn mesh_radius(&mut self, mesh: &Mesh) -> f32 {
        *self.radii.entry(std::ptr::from_ref(mesh).cast()).or_insert_with(|| {
            let center = mesh.bounds.center();
            vertices(mesh).map(|point| point.distance_squared(center)).fold(0.0, f32::max).sqrt()
        })
    }

    fn radius(&mut self, fragment: &Rc<Fragment>) -> f32 {
        if let Some(&radius) = self.radii.get(&Rc::as_ptr(fragment).cast()) {
            return radius;
        }
        let reach = |matrix: glam::Affine3, center: Vec3A, radius: f32| {
            let matrix = Affine3A::from(matrix);
            let reach = matrix.transform_point3a(center).distance(fragment.bounds.center())
                + radius * most_stretch(matrix.matrix3);
            if reach.is_nan() { f32::INFINITY } else { reach }
        };
        let mut most = 0f32;
        for item in &fragment.items {
            let mesh = item.mesh.solid();
            most = most.max(match item.look.billboard {
                true => reach(item.matrix, Vec3A::ZERO, 0.0),
                false => reach(item.matrix, mesh.bounds.center(), self.mesh_radius(mesh)),
            });
        }
        for placed in &fragment.placements {
            most = most.max(reach(
                placed.matrix,
                placed.fragment.bounds.center(),
                self.radius(&placed.fragment),
            ));
        }
        self.radii.insert(Rc::as_ptr(fragment).cast(), most);
        most
    }
}
