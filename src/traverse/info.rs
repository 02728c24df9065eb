//! Measurements of a draw list, in world space.

mod area;
mod extent;

use std::rc::Rc;

use glam::Mat3A;

use super::Fragment;

/// How many results for fragments are kept. A scene can turn one in millions of ways.
const MAX_KEPT: usize = 1 << 18;

/// A fragment, and one way in which it is turned and scaled.
type Pose = (*const Fragment, [u32; 9]);

fn pose(fragment: &Rc<Fragment>, linear: Mat3A) -> Pose {
    (Rc::as_ptr(fragment), linear.to_cols_array().map(f32::to_bits))
}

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

impl Bounds {
    /// Tight around the drawn vertices.
    pub fn of(root: &Rc<Fragment>) -> Option<Self> {
        let bounds = extent::of(root);
        (!bounds.is_empty()).then(|| Self { min: (bounds.min + 0.0).into(), max: (bounds.max + 0.0).into() })
    }
}

impl Info {
    pub fn new(root: &Rc<Fragment>, nodes: u64) -> Self {
        let sum = area::of(root);
        Self {
            nodes,
            instances: root.instances.into(),
            triangles: sum.triangles,
            area: sum.area,
            centroid: (sum.area > 0.0).then(|| (sum.moment / sum.area).into()),
            bounds: Bounds::of(root),
        }
    }
}
