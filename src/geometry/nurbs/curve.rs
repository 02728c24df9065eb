//! Curves, as polylines.

use glam::{DVec4, Vec3, Vec4};

use super::basis::{Basis, control_points, project};
use super::{NurbsError, sampling};
use crate::geometry::{Mesh, Topology};

#[derive(Clone, Debug)]
pub struct Curve {
    basis: Basis,
    points: Vec<DVec4>,
}

impl Curve {
    /// A curve on the first `count` of `points`.
    pub fn new(points: &[Vec4], count: usize, knots: &[f32]) -> Result<Self, NurbsError> {
        Ok(Self { basis: Basis::new("knots", knots, count)?, points: control_points(points, count)? })
    }

    /// At least two points along the curve, its ends among them.
    pub fn polyline(&self, complexity: f32) -> Vec<Vec3> {
        let tolerance = sampling::tolerance(&self.points, complexity);
        let steps = sampling::steps(&self.basis, 1, |_, i| self.points[i], tolerance, 1.0);
        let starts = steps.iter().map(|step| (step.span, step.from));
        let samples = starts.chain(steps.last().map(|step| (step.span, step.to)));
        samples
            .map(|(span, t)| {
                project(self.basis.mix(&self.basis.blend(span, t), |i| self.points[i]).0).as_vec3()
            })
            .collect()
    }

    pub fn mesh(&self, complexity: f32) -> Mesh {
        let positions = self.polyline(complexity);
        let indices = (1..positions.len() as u32).flat_map(|i| [i - 1, i]).collect();
        Mesh::new(Topology::Lines, positions, indices)
    }
}
