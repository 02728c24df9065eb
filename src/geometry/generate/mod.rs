//! Meshes that follow from a few numbers. Closed ones are watertight and face outwards.

mod fractals;
mod polyhedra;
mod quadric;
mod sheets;

use glam::DVec3;
use rustc_hash::FxHashMap;

pub use fractals::{snowflake, snowflake_triangles, terrain};
pub use polyhedra::{Polyhedron, Subdivision, subdivide};
pub use quadric::quadric;
pub use sheets::{globe, sheet, torus};

/// Convex polygons that share their corners.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Surface {
    pub points: Vec<DVec3>,
    /// Empty, or one for each point.
    pub normals: Vec<DVec3>,
    /// Each face runs anticlockwise as seen from outside, and ends with -1.
    corners: Vec<i32>,
}

impl Surface {
    pub fn add_point(&mut self, point: DVec3) -> u32 {
        self.points.push(point);
        self.points.len() as u32 - 1
    }

    /// A corner that repeats its neighbour is left out, and so is a face that this leaves no area.
    pub fn add_face(&mut self, face: &[u32]) {
        let start = self.corners.len();
        self.corners.extend(edges(face).filter(|(from, to)| from != to).map(|(from, _)| from as i32));
        let kept = &self.corners[start..];
        if kept.len() < 3 || kept.len() == 4 && (kept[0] == kept[2] || kept[1] == kept[3]) {
            self.corners.truncate(start);
        } else {
            self.corners.push(-1);
        }
    }

    pub fn faces(&self) -> impl Iterator<Item = &[u32]> {
        self.corners.split(|&corner| corner < 0).filter(|face| !face.is_empty()).map(bytemuck::cast_slice)
    }

    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        self.faces().flat_map(|face| face[1..].windows(2).map(|pair| [face[0], pair[0], pair[1]]))
    }

    /// The number of edges at which the surface ends, or turns its other side out.
    pub fn open_edges(&self) -> usize {
        let mut balance: FxHashMap<(u32, u32), i32> = FxHashMap::default();
        for (from, to) in self.faces().flat_map(edges) {
            *balance.entry((from.min(to), from.max(to))).or_default() += if from < to { 1 } else { -1 };
        }
        balance.values().filter(|&&sum| sum != 0).count()
    }

    /// Of a closed surface. It is negative if that faces inwards.
    pub fn volume(&self) -> f64 {
        let origin = self.points.first().copied().unwrap_or_default();
        let corners =
            self.triangles().map(|corners| corners.map(|corner| self.points[corner as usize] - origin));
        corners.map(|[a, b, c]| a.dot(b.cross(c))).sum::<f64>() / 6.0
    }

    /// Turns a closed surface inside out if it faces inwards.
    pub fn face_outwards(&mut self) {
        if self.volume() < 0.0 {
            self.corners.split_mut(|&corner| corner < 0).for_each(<[i32]>::reverse);
        }
    }

    /// The largest coordinate, whatever its sign.
    pub fn reach(&self) -> f64 {
        self.points.iter().fold(0.0, |reach, point| point.abs().max_element().max(reach))
    }

    #[must_use]
    pub fn scaled(mut self, factor: f64) -> Self {
        self.points.iter_mut().for_each(|point| *point *= factor);
        self
    }
}

fn edges(face: &[u32]) -> impl Iterator<Item = (u32, u32)> {
    face.iter().copied().zip(face.iter().copied().cycle().skip(1))
}

/// Gives points that lie within a small distance of each other one index.
pub struct Welder {
    tolerance: f64,
    cells: FxHashMap<[i64; 3], Vec<u32>>,
}

impl Welder {
    pub fn new(tolerance: f64) -> Self {
        Self { tolerance: tolerance.max(1e-30), cells: FxHashMap::default() }
    }

    /// The index of a point of the surface, which is added if there is none near.
    pub fn index(&mut self, surface: &mut Surface, point: DVec3) -> u32 {
        // Cells are much wider than the tolerance, so that most points need to look in only one.
        let cell =
            |point: DVec3| (point / (self.tolerance * 16.0)).round().to_array().map(|part| part as i64);
        let (low, high) = (cell(point - self.tolerance), cell(point + self.tolerance));
        for x in low[0]..=high[0] {
            for y in low[1]..=high[1] {
                for z in low[2]..=high[2] {
                    let mut known = self.cells.get(&[x, y, z]).into_iter().flatten();
                    let near =
                        |&&index: &&u32| surface.points[index as usize].distance(point) <= self.tolerance;
                    if let Some(&index) = known.find(near) {
                        return index;
                    }
                }
            }
        }
        let (home, index) = (cell(point), surface.add_point(point));
        self.cells.entry(home).or_default().push(index);
        index
    }
}
