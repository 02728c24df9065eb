//! The convex hull of points, by Quickhull.
//!
//! The crates that have one bring a physics engine, big integers or another vector library with
//! them, which the page's download cannot afford. This one snaps the points to a grid, so that
//! each test is exact in 64-bit integers and no rounding can tear the surface.

use glam::{DVec3, I64Vec3, Vec3};
use rustc_hash::FxHashMap;

use super::greatest;
use crate::geometry::{Aabb, newell};

/// The steps along the longest side. Six times its cube fits an `i64`.
const GRID: f64 = (1 << 20) as f64;
/// Points within this many steps of a plane are taken to lie in it.
const FLAT: f64 = 8.0;

/// No point lies further outside than about a hundred-thousandth of the hull's size.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hull {
    pub vertices: Vec<Vec3>,
    /// Anticlockwise from outside. A flat hull has one side only, and a line or a point has none.
    pub triangles: Vec<[u32; 3]>,
    pub is_flat: bool,
}

struct Face {
    corners: [u32; 3],
    normal: I64Vec3,
    /// The points above this face that no other face has claimed.
    above: Vec<u32>,
    alive: bool,
}

struct Builder<'a> {
    points: &'a [I64Vec3],
    faces: Vec<Face>,
    /// The face to the left of each directed edge.
    left: FxHashMap<[u32; 2], usize>,
}

fn sides([a, b, c]: [u32; 3]) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

impl Builder<'_> {
    fn height(&self, face: usize, point: u32) -> i64 {
        let face = &self.faces[face];
        face.normal.dot(self.points[point as usize] - self.points[face.corners[0] as usize])
    }

    fn add(&mut self, corners: [u32; 3]) {
        let [a, b, c] = corners.map(|corner| self.points[corner as usize]);
        self.left.extend(sides(corners).map(|side| (side, self.faces.len())));
        self.faces.push(Face { corners, normal: (b - a).cross(c - a), above: Vec::new(), alive: true });
    }

    /// Gives each point to a face from `first` on that it is above. The others are inside.
    fn share(&mut self, points: Vec<u32>, first: usize) {
        for point in points {
            if let Some(face) = (first..self.faces.len()).find(|&face| self.height(face, point) > 0) {
                self.faces[face].above.push(point);
            }
        }
    }

    /// Replaces the faces that the highest point above `face` can see by a tent from that point.
    fn grow(&mut self, face: usize) {
        let highest = self.faces[face].above.iter().max_by_key(|&&point| self.height(face, point));
        let Some(&apex) = highest else { return };
        let (mut pending, mut horizon, mut orphans) = (vec![face], Vec::new(), Vec::new());
        self.faces[face].alive = false;
        while let Some(seen) = pending.pop() {
            orphans.extend(std::mem::take(&mut self.faces[seen].above));
            for [a, b] in sides(self.faces[seen].corners) {
                let Some(&next) = self.left.get(&[b, a]) else { continue };
                if self.height(next, apex) <= 0 {
                    horizon.push([a, b, apex]);
                } else if std::mem::take(&mut self.faces[next].alive) {
                    pending.push(next);
                }
            }
        }
        let first = self.faces.len();
        horizon.into_iter().for_each(|corners| self.add(corners));
        self.share(orphans, first);
    }
}

impl Hull {
    /// The points must be finite.
    pub fn new(points: &[Vec3]) -> Self {
        if points.is_empty() {
            return Self::default();
        }
        let bounds = Aabb::of(points.iter().copied());
        let size = (bounds.max.as_dvec3() - bounds.min.as_dvec3()).max_element();
        let scale = GRID / size.max(f64::from(f32::MIN_POSITIVE));
        let snap = |point: &Vec3| ((point.as_dvec3() - bounds.min.as_dvec3()) * scale + 0.5).as_i64vec3();
        let grid: Vec<I64Vec3> = points.iter().map(snap).collect();
        let between = |from: usize, to: usize| (grid[to] - grid[from]).as_dvec3();

        let a = greatest(grid.len(), &|point| between(0, point).length_squared());
        let b = greatest(grid.len(), &|point| between(a, point).length_squared());
        let along = between(a, b).normalize_or_zero();
        let c = greatest(grid.len(), &|point| along.cross(between(a, point)).length_squared());
        if along.cross(between(a, c)).length() <= FLAT {
            return Self { vertices: vec![points[a], points[b]], triangles: Vec::new(), is_flat: true };
        }
        let normal = along.cross(between(a, c)).normalize();
        let d = greatest(grid.len(), &|point| normal.dot(between(a, point)).abs());
        let height = normal.dot(between(a, d));
        if height.abs() <= FLAT {
            let vertices = outline(points, normal);
            let triangles = (2..vertices.len() as u32).map(|corner| [0, corner - 1, corner]).collect();
            return Self { vertices, triangles, is_flat: true };
        }

        let [a, b, c, d] = if height < 0.0 { [a, b, c, d] } else { [b, a, c, d] }.map(|index| index as u32);
        let mut builder = Builder { points: &grid, faces: Vec::new(), left: FxHashMap::default() };
        [[a, b, c], [b, a, d], [c, b, d], [a, c, d]].into_iter().for_each(|corners| builder.add(corners));
        builder.share((0..grid.len() as u32).collect(), 0);
        let mut next = 0;
        while next < builder.faces.len() {
            builder.grow(next);
            next += 1;
        }

        let (mut hull, mut numbers) = (Self::default(), vec![None; points.len()]);
        for face in builder.faces.iter().filter(|face| face.alive) {
            hull.triangles.push(face.corners.map(|corner| {
                *numbers[corner as usize].get_or_insert_with(|| {
                    hull.vertices.push(points[corner as usize]);
                    hull.vertices.len() as u32 - 1
                })
            }));
        }
        hull
    }

    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|corner| self.vertices[corner as usize])
    }

    /// Its length is twice the triangle's area.
    pub fn normal(&self, triangle: usize) -> Vec3 {
        newell(self.corners(triangle).into_iter())
    }

    /// Of one side, if the hull is flat.
    pub fn area(&self) -> f32 {
        (0..self.triangles.len()).map(|triangle| self.normal(triangle).length() / 2.0).sum()
    }

    pub fn volume(&self) -> f32 {
        let cone = |triangle| self.normal(triangle).dot(self.corners(triangle)[0] - self.vertices[0]) / 6.0;
        if self.is_flat { 0.0 } else { (0..self.triangles.len()).map(cone).sum() }
    }

    /// The edges at which the surface bends or ends.
    pub fn creases(&self) -> Vec<[Vec3; 2]> {
        let mut left = FxHashMap::<[u32; 2], usize>::default();
        for (triangle, &corners) in self.triangles.iter().enumerate() {
            left.extend(sides(corners).map(|side| (side, triangle)));
        }
        let unit = |triangle| self.normal(triangle).normalize_or_zero();
        let bends = |(&[a, b], &own): (&[u32; 2], &usize)| {
            let shown = left.get(&[b, a]).is_none_or(|&other| a < b && unit(own).dot(unit(other)) < 0.9999);
            shown.then(|| [self.vertices[a as usize], self.vertices[b as usize]])
        };
        match self.vertices[..] {
            [a, b] => vec![[a, b]],
            _ => left.iter().filter_map(bends).collect(),
        }
    }
}

/// The points on the outline of the shadow that `points` cast along `normal`, anticlockwise.
pub(super) fn outline(points: &[Vec3], normal: DVec3) -> Vec<Vec3> {
    let (right, up) = normal.any_orthonormal_pair();
    let up = up * right.cross(up).dot(normal).signum();
    let flat = |point: &Vec3| glam::dvec2(point.as_dvec3().dot(right), point.as_dvec3().dot(up));
    let mut sorted: Vec<_> = points.iter().map(|point| (flat(point), *point)).collect();
    sorted.sort_unstable_by(|a, b| a.0.x.total_cmp(&b.0.x).then(a.0.y.total_cmp(&b.0.y)));
    let mut ring = Vec::new();
    // Andrew's monotone chain: the lower half, and then the upper.
    for _ in 0..2 {
        let mut chain: Vec<(glam::DVec2, Vec3)> = Vec::new();
        for &point in &sorted {
            while matches!(chain[..], [.., a, b] if (b.0 - a.0).perp_dot(point.0 - a.0) <= 0.0) {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        ring.extend(chain.iter().map(|point| point.1));
        sorted.reverse();
    }
    ring
}
