//! Surfaces, as triangles with exact normals.

use glam::{DVec2, DVec3, DVec4, Vec2, Vec4};
use rustc_hash::FxHashMap;

use super::NurbsError;
use super::basis::{Basis, control_points, project};
use super::sampling::{self, Step};
use super::trim::{Grid, Triangulation};
use crate::geometry::{Mesh, Topology};

#[derive(Clone, Debug)]
pub struct Surface {
    u: Basis,
    v: Basis,
    points: Vec<DVec4>,
}

impl Surface {
    /// A surface with `counts` control points along U and V. `points` run along U first.
    pub fn new(points: &[Vec4], counts: [usize; 2], knots: [&[f32]; 2]) -> Result<Self, NurbsError> {
        Self::named(["U knots", "V knots"], points, counts, knots)
    }

    /// A surface whose x and y are another one's texture coordinates at the same parameters.
    pub fn texture(points: &[Vec4], counts: [usize; 2], knots: [&[f32]; 2]) -> Result<Self, NurbsError> {
        Self::named(["S knots", "T knots"], points, counts, knots)
    }

    fn named(
        names: [&'static str; 2],
        points: &[Vec4],
        counts: [usize; 2],
        knots: [&[f32]; 2],
    ) -> Result<Self, NurbsError> {
        Ok(Self {
            u: Basis::new(names[0], knots[0], counts[0])?,
            v: Basis::new(names[1], knots[1], counts[1])?,
            points: control_points(points, counts[0].saturating_mul(counts[1]))?,
        })
    }

    /// Triangles whose front is the side of dU × dV.
    ///
    /// `trims` are closed loops of (u, v). What lies to their left is kept, so an outline runs
    /// anticlockwise and a hole clockwise. Holes with no outline are cut from the whole surface.
    /// Without `texture`, texture coordinates run from 0 to 1 over the domain.
    pub fn mesh(
        &self,
        complexity: f32,
        trims: &[Vec<Vec2>],
        texture: Option<&Self>,
    ) -> Result<Mesh, NurbsError> {
        let tolerance = sampling::tolerance(&self.points, complexity);
        // A texture surface can bend where this one is flat.
        let at_least = if texture.is_some() { 16.0 } else { 1.0 };
        let grid = Grid {
            u: sampling::steps(&self.u, self.v.point_count(), |v, u| self.point(u, v), tolerance, at_least),
            v: sampling::steps(&self.v, self.u.point_count(), |u, v| self.point(u, v), tolerance, at_least),
        };
        Ok(self.lift(&grid, &grid.triangulate(trims)?, texture))
    }

    /// Carries a triangulation of the grid onto the surface.
    fn lift(&self, grid: &Grid, flat: &Triangulation, texture: Option<&Self>) -> Mesh {
        let (mut positions, mut normals, mut uvs, mut indices) = (vec![], vec![], vec![], vec![]);
        // A point on a crease becomes one vertex for each side, since their normals differ.
        let mut vertices: FxHashMap<[usize; 3], u32> = FxHashMap::default();
        for triangle in &flat.triangles {
            let cell = flat.centroid(triangle).floor();
            let corners = triangle.map(|corner| {
                let point = flat.points[corner];
                let (u_step, u) = locate(&grid.u, point.x, cell.x);
                let (v_step, v) = locate(&grid.v, point.y, cell.y);
                *vertices.entry([corner, u_step.creases, v_step.creases]).or_insert_with(|| {
                    let (position, normal) = self.vertex([u_step, v_step], DVec2::new(u, v));
                    positions.push(position.as_vec3());
                    normals.push(normal.as_vec3());
                    uvs.push(self.texture_coordinates(u, v, texture).as_vec2());
                    positions.len() as u32 - 1
                })
            });
            let [a, b, c] = corners.map(|corner| positions[corner as usize]);
            if a != b && b != c && c != a {
                indices.extend(corners);
            }
        }
        Mesh { normals, uvs, ..Mesh::new(Topology::Triangles, positions, indices) }
    }

    fn point(&self, u: usize, v: usize) -> DVec4 {
        self.points[v * self.u.point_count() + u]
    }

    /// The position and its derivatives along U and V.
    fn evaluate(&self, spans: [usize; 2], at: DVec2) -> [DVec3; 3] {
        let (across, up) = (self.u.blend(spans[0], at.x), self.v.blend(spans[1], at.y));
        let [mut sum, mut du, mut dv] = [DVec4::ZERO; 3];
        for row in 0..=self.v.degree {
            let (point, slope) = self.u.mix(&across, |u| self.point(u, up.first + row));
            sum += point * up.values[row];
            du += slope * up.values[row];
            dv += point * up.slopes[row];
        }
        let position = project(sum);
        let quotient = |slope: DVec4| (slope.truncate() - position * slope.w) / sum.w;
        [position, quotient(du), quotient(dv)]
    }

    /// The position and the unit normal.
    fn vertex(&self, steps: [&Step; 2], at: DVec2) -> (DVec3, DVec3) {
        let spans = steps.map(|step| step.span);
        let [from, to] = [steps.map(|step| step.from), steps.map(|step| step.to)].map(DVec2::from);
        let normal = |[_, du, dv]: [DVec3; 3], least: f64| {
            let (du, dv) = (du * (to.x - from.x), dv * (to.y - from.y));
            let normal = du.cross(dv);
            (normal.length() > least * (du.length_squared() + dv.length_squared()))
                .then(|| normal.try_normalize())?
        };
        let here = self.evaluate(spans, at);
        // At a pole a derivative vanishes, or is only rounding error, so the normal is taken from just inside.
        let inside = || normal(self.evaluate(spans, at.lerp(from.midpoint(to), 0.02)), 0.0);
        (here[0], normal(here, 1e-4).or_else(inside).unwrap_or(DVec3::Z))
    }

    fn texture_coordinates(&self, u: f64, v: f64, texture: Option<&Self>) -> DVec2 {
        let domain = texture.unwrap_or(self);
        let ((u_min, u_max), (v_min, v_max)) = (domain.u.domain(), domain.v.domain());
        let (min, max) = (DVec2::new(u_min, v_min), DVec2::new(u_max, v_max));
        let at = DVec2::new(u, v).clamp(min, max);
        match texture {
            Some(map) => map.evaluate([map.u.span_at(at.x), map.v.span_at(at.y)], at)[0].truncate(),
            None => (at - min) / (max - min),
        }
    }
}

/// The step and the parameter at grid coordinate `x`. On a grid line, the step is the one nearer `cell`.
fn locate(steps: &[Step], x: f64, cell: f64) -> (&Step, f64) {
    let index = if x > cell { x.ceil() - 1.0 } else { x.floor() };
    let index = (index as usize).min(steps.len() - 1);
    let (step, fraction) = (&steps[index], x - index as f64);
    (step, step.from * (1.0 - fraction) + step.to * fraction)
}
