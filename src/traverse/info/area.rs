//! Area and centroid. Turning a shape changes neither, and scaling it evenly changes them by a factor, so
//! a mesh is measured again only when it is stretched unevenly.

use std::rc::Rc;

use glam::{Affine3A, DMat3, DVec3, Mat3, Mat3A, Vec3A};
use rustc_hash::FxHashMap;

use super::{MAX_KEPT, Pose, pose};
use crate::geometry::Mesh;
use crate::traverse::{Fragment, Item};

/// How uneven a scale may be and count as even. Rounding leaves about this in a chain of rotations.
const TOLERANCE: f64 = 1e-5;

#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    pub triangles: u64,
    pub area: f64,
    /// The centroid times the area.
    pub moment: DVec3,
}

impl Sum {
    /// What has overflowed is left out, so that one wild transform does not hide the rest.
    #[inline]
    fn add(&mut self, part: &Self, offset: Vec3A) {
        if part.area.is_finite() && part.moment.is_finite() && offset.is_finite() {
            self.triangles += part.triangles;
            self.area += part.area;
            self.moment += part.moment + offset.as_dvec3() * part.area;
        }
    }

    /// The sum after a map that multiplies each area by `factor`.
    fn mapped(self, linear: DMat3, factor: f64) -> Self {
        Self { area: self.area * factor, moment: linear * self.moment * factor, ..self }
    }
}

/// The factor on areas, if the matrix only turns, mirrors and scales evenly.
fn even_factor(DMat3 { x_axis: x, y_axis: y, z_axis: z }: DMat3) -> Option<f64> {
    let (squares, mixed) =
        (DVec3::new(x.dot(x), y.dot(y), z.dot(z)), DVec3::new(y.dot(z), z.dot(x), x.dot(y)));
    let factor = squares.element_sum() / 3.0;
    ((squares - factor).abs().max(mixed.abs()).max_element() <= factor * TOLERANCE).then_some(factor)
}

#[derive(Default)]
struct Measured {
    /// As it stands in its own space.
    plain: Option<Sum>,
    last: Option<(Mat3A, Sum)>,
}

#[derive(Default)]
struct Measurer {
    fragments: FxHashMap<Pose, Sum>,
    meshes: FxHashMap<*const Mesh, Measured>,
}

pub(super) fn of(root: &Rc<Fragment>) -> Sum {
    Measurer::default().fragment(root, Mat3A::IDENTITY)
}

impl Measurer {
    fn fragment(&mut self, fragment: &Rc<Fragment>, linear: Mat3A) -> Sum {
        let is_plain = linear == Mat3A::IDENTITY;
        let exact = Mat3::from(linear).as_dmat3();
        if let Some(factor) = even_factor(exact).filter(|_| !is_plain) {
            return self.fragment(fragment, Mat3A::IDENTITY).mapped(exact, factor);
        }
        if let Some(&sum) = self.fragments.get(&pose(fragment, linear)) {
            return sum;
        }
        let mut sum = Sum::default();
        for item in fragment.items.iter().filter(|item| !item.look.billboard) {
            let matrix = Affine3A::from(item.matrix);
            sum.add(&self.item(item, linear * matrix.matrix3), linear * matrix.translation);
        }
        for placed in &fragment.placements {
            let matrix = Affine3A::from(placed.matrix);
            sum.add(&self.fragment(&placed.fragment, linear * matrix.matrix3), linear * matrix.translation);
        }
        if is_plain || self.fragments.len() < MAX_KEPT {
            self.fragments.insert(pose(fragment, linear), sum);
        }
        sum
    }

    fn item(&mut self, item: &Item, linear: Mat3A) -> Sum {
        let (mesh, kept) = (item.mesh.solid(), self.meshes.entry(Rc::as_ptr(&item.mesh)).or_default());
        if let Some((_, sum)) = kept.last.filter(|last| last.0 == linear) {
            return sum;
        }
        let exact = Mat3::from(linear).as_dmat3();
        let sum = match even_factor(exact) {
            _ if !linear.is_finite() => Sum::default(),
            Some(factor) => {
                kept.plain.get_or_insert_with(|| measure(mesh, Mat3A::IDENTITY)).mapped(exact, factor)
            }
            None => measure(mesh, linear).mapped(exact, 1.0),
        };
        kept.last = Some((linear, sum));
        sum
    }
}

/// The areas are those after `linear`, and the moment is in the mesh's own space.
fn measure(mesh: &Mesh, linear: Mat3A) -> Sum {
    let (x, y, z) = (linear.x_axis, linear.y_axis, linear.z_axis);
    let of_normals = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let mut sum = Sum { triangles: mesh.triangle_count() as u64, ..Sum::default() };
    // Short stretches are summed in single precision, which loses nothing that the points have.
    for stretch in mesh.indices[..mesh.triangle_count() * 3].as_chunks::<3>().0.chunks(64) {
        let (mut area, mut moment) = (0.0, Vec3A::ZERO);
        for corners in stretch {
            let [a, b, c] = corners.map(|index| Vec3A::from(mesh.positions[index as usize]));
            let twice = (of_normals * (b - a).cross(c - a)).length();
            area += twice;
            moment += (a + b + c) * twice;
        }
        sum.area += f64::from(area) / 2.0;
        sum.moment += moment.as_dvec3() / 6.0;
    }
    sum
}
