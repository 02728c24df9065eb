//! Measurements of a draw list, in world space.

use std::rc::Rc;

use glam::{Affine3A, DVec3, Mat3A, Vec3A};
use rustc_hash::FxHashMap;

use super::{Fragment, Item};
use crate::geometry::{Aabb, Mesh};

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Info {
    /// As written, in all the files that take part. A `USE` is no node.
    pub nodes: u64,
    /// The shapes that are drawn, each as often as it is drawn.
    pub instances: u64,
    pub triangles: u64,
    pub area: f64,
    /// Weighted by area.
    pub centroid: Option<[f64; 3]>,
    /// Tight around the drawn vertices.
    pub bounds: Option<Bounds>,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Bounds {
    pub min: [f32; 3],
    pub max: [f32; 3],
}

impl Info {
    pub fn new(root: &Rc<Fragment>, nodes: u64) -> Self {
        let sum = Measurer::default().fragment(root, Mat3A::IDENTITY);
        let bounds = Bounds { min: (sum.bounds.min + 0.0).into(), max: (sum.bounds.max + 0.0).into() };
        Self {
            nodes,
            instances: root.instances.into(),
            triangles: sum.triangles,
            area: sum.area,
            centroid: (sum.area > 0.0).then(|| (sum.moment / sum.area).into()),
            bounds: (!sum.bounds.is_empty()).then_some(bounds),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Sum {
    triangles: u64,
    area: f64,
    /// The centroid times the area.
    moment: DVec3,
    bounds: Aabb,
}

impl Sum {
    #[inline]
    fn add(&mut self, part: &Self, offset: Vec3A) {
        let bounds = Aabb { min: part.bounds.min + offset, max: part.bounds.max + offset };
        if part.area.is_finite()
            && offset.is_finite()
            && (part.bounds.is_empty() || bounds.size().is_finite())
        {
            self.triangles += part.triangles;
            self.area += part.area;
            self.moment += part.moment + offset.as_dvec3() * part.area;
            self.bounds = self.bounds.union(bounds);
        }
    }
}

/// Measures each shared mesh and fragment once for each way in which it is turned and scaled.
#[derive(Default)]
struct Measurer {
    fragments: FxHashMap<(*const Fragment, [u32; 9]), Sum>,
    /// The last matrix of each mesh, and its result.
    meshes: FxHashMap<*const Mesh, (Mat3A, Sum)>,
    moved: Vec<Vec3A>,
}

impl Measurer {
    fn fragment(&mut self, fragment: &Rc<Fragment>, linear: Mat3A) -> Sum {
        let key = (Rc::as_ptr(fragment), linear.to_cols_array().map(f32::to_bits));
        if let Some(&sum) = self.fragments.get(&key) {
            return sum;
        }
        let mut sum = Sum::default();
        for item in &fragment.items {
            let matrix = Affine3A::from(item.matrix);
            sum.add(&self.item(item, linear * matrix.matrix3), linear * matrix.translation);
        }
        for placed in &fragment.placements {
            let matrix = Affine3A::from(placed.matrix);
            sum.add(&self.fragment(&placed.fragment, linear * matrix.matrix3), linear * matrix.translation);
        }
        self.fragments.insert(key, sum);
        sum
    }

    fn item(&mut self, item: &Item, linear: Mat3A) -> Sum {
        if item.look.billboard {
            return Sum { bounds: Aabb::EMPTY.with(Vec3A::ZERO), ..Sum::default() };
        }
        match self.meshes.get(&Rc::as_ptr(&item.mesh)) {
            Some(&(last, sum)) if last == linear => sum,
            _ => {
                let sum = self.mesh(item.mesh.solid(), linear);
                self.meshes.insert(Rc::as_ptr(&item.mesh), (linear, sum));
                sum
            }
        }
    }

    fn mesh(&mut self, mesh: &Mesh, linear: Mat3A) -> Sum {
        self.moved.clear();
        self.moved.extend(mesh.positions.iter().map(|&point| linear * Vec3A::from(point)));
        let at = |index: u32| self.moved[index as usize];
        let mut sum = Sum { triangles: mesh.triangle_count() as u64, ..Sum::default() };
        if sum.triangles == 0 {
            sum.bounds = mesh.indices.iter().fold(Aabb::EMPTY, |bounds, &index| bounds.with(at(index)));
        }
        // Short stretches are summed in single precision, which loses nothing that the points have.
        for stretch in mesh.indices[..mesh.triangle_count() * 3].as_chunks().0.chunks(64) {
            let (mut area, mut moment) = (0.0, Vec3A::ZERO);
            for &[a, b, c] in stretch {
                let (a, b, c) = (at(a), at(b), at(c));
                let twice = (b - a).cross(c - a).length();
                area += twice;
                moment += (a + b + c) * twice;
                sum.bounds = sum.bounds.union(Aabb { min: a.min(b).min(c), max: a.max(b).max(c) });
            }
            sum.area += f64::from(area) / 2.0;
            sum.moment += moment.as_dvec3() / 6.0;
        }
        sum
    }
}
