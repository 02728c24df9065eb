//! Triangulates a surface's domain, whole or trimmed.
//!
//! The work is done in grid coordinates, where each cell between samples is a unit square. There a
//! Delaunay triangulation follows the grid, however uneven the parameters are.

use glam::{DVec2, Vec2};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation as _};

use super::sampling::Step;
use super::{MAX_TRIM_POINTS, NurbsError};

/// Grid coordinates are rounded to one part in this many, which merges points that all but coincide.
const SNAP: f64 = (1 << 20) as f64;

pub(super) struct Grid {
    pub u: Vec<Step>,
    pub v: Vec<Step>,
}

/// Anticlockwise triangles in grid coordinates.
pub(super) struct Triangulation {
    pub points: Vec<DVec2>,
    pub triangles: Vec<[usize; 3]>,
}

impl Triangulation {
    pub fn centroid(&self, triangle: &[usize; 3]) -> DVec2 {
        triangle.iter().map(|&corner| self.points[corner]).sum::<DVec2>() / 3.0
    }
}

impl Grid {
    pub fn triangulate(&self, trims: &[Vec<Vec2>]) -> Result<Triangulation, NurbsError> {
        let trims: Vec<&[Vec2]> = trims.iter().map(Vec::as_slice).filter(|ring| ring.len() >= 3).collect();
        if trims.is_empty() {
            return Ok(self.whole());
        }
        let edges = self.edges(&trims)?;
        let mut flat = self.constrained(&edges).map_err(|_| NurbsError::BadTrim)?;

        let mut rows: Vec<Vec<[DVec2; 2]>> = vec![Vec::new(); self.v.len()];
        for &[a, b] in edges.iter().filter(|[a, b]| a.y != b.y) {
            rows[a.y.min(b.y) as usize].push([a, b]);
        }
        let areas = trims.iter().map(|ring| sides(ring).map(|[a, b]| a.perp_dot(b)).sum::<f64>());
        let only_holes = areas.max_by(|a, b| a.abs().total_cmp(&b.abs())).is_some_and(|area| area < 0.0);
        let mut triangles = std::mem::take(&mut flat.triangles);
        triangles.retain(|triangle| {
            let point = flat.centroid(triangle);
            rows.get(point.y as usize).is_some_and(|row| winding(row, point) + i32::from(only_holes) > 0)
        });
        Ok(Triangulation { triangles, ..flat })
    }

    fn points(&self) -> impl Iterator<Item = DVec2> {
        (0..=self.v.len()).flat_map(|y| (0..=self.u.len()).map(move |x| DVec2::new(x as f64, y as f64)))
    }

    fn whole(&self) -> Triangulation {
        let row = self.u.len() + 1;
        let cells = (0..self.v.len()).flat_map(|y| (0..self.u.len()).map(move |x| y * row + x));
        let triangles = cells.flat_map(|i| [[i, i + 1, i + row + 1], [i, i + row + 1, i + row]]);
        Triangulation { points: self.points().collect(), triangles: triangles.collect() }
    }

    /// The loops' sides, cut at every grid line so that they follow the surface. What lies outside
    /// the domain is pressed onto its border, which changes no winding number inside.
    fn edges(&self, trims: &[&[Vec2]]) -> Result<Vec<[DVec2; 2]>, NurbsError> {
        let lines = [&self.u, &self.v].map(|steps| {
            steps.iter().map(|step| step.from).chain(steps.last().map(|step| step.to)).collect::<Vec<f64>>()
        });
        let on_grid =
            |point: DVec2| DVec2::new(coordinate(&lines[0], point.x), coordinate(&lines[1], point.y));
        let mut edges = Vec::new();
        for [a, b] in trims.iter().flat_map(|ring| sides(ring)) {
            if !(a.is_finite() && b.is_finite()) {
                return Err(NurbsError::BadTrim);
            }
            let mut cuts: Vec<f64> = Vec::new();
            for (axis, lines) in lines.iter().enumerate() {
                let (from, to) = (a[axis], b[axis]);
                let beyond = &lines[lines.partition_point(|&line| line <= from.min(to))..];
                let crossed = beyond.iter().take_while(|&&line| line < from.max(to));
                cuts.extend(crossed.map(|line| (line - from) / (to - from)));
            }
            cuts.sort_unstable_by(f64::total_cmp);
            let mut last = on_grid(a);
            for next in cuts.into_iter().map(|cut| a.lerp(b, cut)).chain([b]).map(on_grid) {
                if next != last {
                    edges.push([std::mem::replace(&mut last, next), next]);
                }
            }
            if edges.len() > MAX_TRIM_POINTS {
                return Err(NurbsError::TrimTooLong);
            }
        }
        Ok(edges)
    }

    /// Triangulates the whole domain so that no triangle crosses one of `edges` or a crease.
    fn constrained(&self, edges: &[[DVec2; 2]]) -> Result<Triangulation, spade::InsertionError> {
        let corner = DVec2::new(self.u.len() as f64, self.v.len() as f64);
        let creases = |steps: &[Step]| -> Vec<f64> {
            (1..steps.len()).filter(|&i| steps[i].creases != steps[i - 1].creases).map(|i| i as f64).collect()
        };
        let upright = creases(&self.u).into_iter().map(|x| [DVec2::new(x, 0.0), corner.with_x(x)]);
        let level = creases(&self.v).into_iter().map(|y| [DVec2::new(0.0, y), corner.with_y(y)]);

        let vertex = |point: DVec2| Point2::new(point.x, point.y);
        let mut mesh =
            ConstrainedDelaunayTriangulation::<Point2<f64>>::bulk_load(self.points().map(vertex).collect())?;
        let ends = edges.iter().copied().chain(upright).chain(level);
        let ends = ends.map(|[a, b]| Ok([mesh.insert(vertex(a))?, mesh.insert(vertex(b))?]));
        for [from, to] in ends.collect::<Result<Vec<_>, _>>()? {
            // Where loops cross, the later edge is left out. That blurs the outline in one cell only.
            mesh.try_add_constraint(from, to);
        }
        Ok(Triangulation {
            points: mesh.vertices().map(|vertex| DVec2::new(vertex.data().x, vertex.data().y)).collect(),
            triangles: mesh
                .inner_faces()
                .map(|face| face.vertices().map(|vertex| vertex.fix().index()))
                .collect(),
        })
    }
}

fn sides(ring: &[Vec2]) -> impl Iterator<Item = [DVec2; 2]> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(a, b)| [a.as_dvec2(), b.as_dvec2()])
}

/// The grid coordinate of the parameter `t`, where `lines` are the parameters of the grid lines.
fn coordinate(lines: &[f64], t: f64) -> f64 {
    let above = lines.partition_point(|&line| line <= t);
    if above == 0 || above == lines.len() {
        return above.saturating_sub(1) as f64;
    }
    let fraction = (t - lines[above - 1]) / (lines[above] - lines[above - 1]);
    (above - 1) as f64 + (fraction * SNAP).round() / SNAP
}

/// How many times `edges` go anticlockwise round `point`.
fn winding(edges: &[[DVec2; 2]], point: DVec2) -> i32 {
    let crossing = |&[a, b]: &[DVec2; 2]| match (a.y <= point.y, b.y <= point.y) {
        (true, false) => i32::from((b - a).perp_dot(point - a) > 0.0),
        (false, true) => -i32::from((b - a).perp_dot(point - a) < 0.0),
        _ => 0,
    };
    edges.iter().map(crossing).sum()
}
