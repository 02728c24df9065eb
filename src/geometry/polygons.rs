//! Turns polygons, polylines or points, with attributes of any binding, into a [`Mesh`].
//!
//! Each point is one vertex, and gets further vertices only where its corners disagree.

use std::borrow::Cow;

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::normals::{Creases, Smoothing, corner_normal, face_normal};
use super::triangulate::Triangulator;
use super::{Mesh, Rgba, Topology};

/// How many of a point's vertices are searched for an equal one.
const MAX_TWINS: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Polygons<'a> {
    pub points: Cow<'a, [Vec3]>,
    /// Indices of points. A negative one ends a polygon or polyline. One that names a missing point
    /// is left out whole.
    pub corners: Cow<'a, [i32]>,
    pub normals: Normals<'a>,
    pub colors: Attribute<'a, Rgba>,
    pub uvs: Attribute<'a, Vec2>,
    /// Whether the corners run clockwise when seen from the front.
    pub clockwise: bool,
    pub pattern: Pattern,
}

/// How the polygons hang together, which decides their diagonals and the normals that are made.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Pattern {
    #[default]
    Loose,
    /// Quadrilaterals that are split from their first corner, and face as that corner does.
    Grid,
    /// Triangles that share vertices, each with the one normal that its first triangle gives it.
    /// For each entry of `corners`, the first entry that is the same vertex.
    Strips(Vec<u32>),
}

/// A list that is too short repeats its last value.
#[derive(Clone, Debug, Default)]
pub enum Attribute<'a, T: Clone> {
    #[default]
    Absent,
    PerPoint(Cow<'a, [T]>),
    /// One for each entry of `corners`, the negative ones included.
    PerCorner(Vec<T>),
}

#[derive(Clone, Debug)]
pub enum Normals<'a> {
    Given(Attribute<'a, Vec3>),
    /// Made from the faces. With `weld`, points at the same place count as one.
    Made {
        crease_angle: f32,
        weld: bool,
    },
}

impl Default for Normals<'_> {
    fn default() -> Self {
        Self::Given(Attribute::Absent)
    }
}

/// The stretches between negative indices, with their offsets.
#[inline]
pub(super) fn runs(corners: &[i32]) -> impl Iterator<Item = (usize, &[i32])> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (next, corners.get(next..).filter(|rest| !rest.is_empty())?);
        let len = match *rest {
            [a, b, c, end, ..] if (a | b | c) >= 0 && end < 0 => 3,
            _ => rest.iter().position(|&corner| corner < 0).unwrap_or(rest.len()),
        };
        next += len + 1;
        Some((start, &rest[..len]))
    })
}

impl<T: Copy + Default + PartialEq + 'static> Attribute<'_, T> {
    pub(super) fn by_corner(&self) -> bool {
        matches!(self, Self::PerCorner(_))
    }

    /// The first vertex of each point.
    fn start(&self, points: usize) -> Vec<T> {
        match self {
            Self::Absent => Vec::new(),
            Self::PerPoint(values) => {
                let mut values = values[..points.min(values.len())].to_vec();
                values.resize(points, values.last().copied().unwrap_or_default());
                values
            }
            Self::PerCorner(_) => vec![T::default(); points],
        }
    }

    /// The value at a corner, given what [`start`](Self::start) made.
    #[inline]
    fn at(&self, corner: usize, point: usize, started: &[T]) -> Option<T> {
        match self {
            Self::PerCorner(values) => {
                Some(values.get(corner).or(values.last()).copied().unwrap_or_default())
            }
            _ => started.get(point).copied(),
        }
    }

    /// The values of some points, where they go with the points.
    pub(super) fn of_points(&self, points: &[usize]) -> Attribute<'static, T> {
        let Self::PerPoint(values) = self else { return Attribute::Absent };
        let value = |&point: &usize| values.get(point).or(values.last()).copied().unwrap_or_default();
        Attribute::PerPoint(points.iter().map(value).collect())
    }

    fn keep(&mut self, points: &[usize]) {
        if !self.by_corner() {
            *self = self.of_points(points);
        }
    }
}

/// Where the normal of a corner comes from.
enum Shading<'a> {
    Given(&'a Attribute<'a, Vec3>),
    Flat,
    Smooth(Option<Creases>),
}

impl Polygons<'_> {
    pub fn mesh(self, topology: Topology) -> Mesh {
        self.build(topology, None).0
    }

    /// The mesh of the polygons, and their edges without the diagonals that triangles add.
    pub fn mesh_and_edges(self) -> (Mesh, Vec<[u32; 2]>) {
        let mut edges = Vec::new();
        (self.build(Topology::Triangles, Some(&mut edges)).0, edges)
    }

    /// The mesh of the polygons, and the point of each of its vertices. With `normals`, even flat
    /// triangles get them, as they do for a wireframe.
    pub(super) fn triangles_and_points(self, normals: bool) -> (Mesh, Vec<u32>) {
        let (mesh, twins) = self.build(Topology::Triangles, normals.then_some(&mut Vec::new()));
        let mut points: Vec<u32> = (0..mesh.positions.len() as u32).collect();
        // A point's own vertex comes before all its twins.
        for first in 0..twins.len() {
            if points[first] as usize == first {
                same_point(&twins, first).for_each(|vertex| points[vertex] = first as u32);
            }
        }
        (mesh, points)
    }

    /// Drops the runs that name missing points, and the points that nothing needs if they are many.
    fn tidy(&mut self) -> usize {
        let mut needed = self.corners.iter().copied().fold(-1, i32::max).wrapping_add(1) as u32 as usize;
        if needed > self.points.len() {
            let count = self.points.len();
            let whole = self.corners.to_mut().split_mut(|&corner| corner < 0);
            whole
                .filter(|run| run.iter().any(|&corner| corner as usize >= count))
                .for_each(|run| run.fill(-1));
            needed = count;
        }
        if needed <= self.corners.len() * 2 {
            return needed;
        }
        let (mut kept, mut numbers) = (Vec::new(), FxHashMap::default());
        for corner in self.corners.to_mut().iter_mut().filter(|corner| **corner >= 0) {
            *corner = *numbers.entry(*corner).or_insert_with(|| {
                kept.push(*corner as usize);
                kept.len() as i32 - 1
            });
        }
        self.points = kept.iter().map(|&point| self.points[point]).collect();
        if let Normals::Given(normals) = &mut self.normals {
            normals.keep(&kept);
        }
        self.colors.keep(&kept);
        self.uvs.keep(&kept);
        kept.len()
    }

    /// Also gives the twins of the vertices, if any point may have several.
    fn build(mut self, topology: Topology, mut edges: Option<&mut Vec<[u32; 2]>>) -> (Mesh, Vec<u32>) {
        let count = self.tidy();
        let (points, corners) = (&self.points[..count], &self.corners[..]);
        let grid = self.pattern == Pattern::Grid;
        let facing = if grid { corner_normal } else { face_normal };
        let firsts = match (&self.pattern, &self.normals) {
            (Pattern::Strips(firsts), Normals::Made { .. }) => &firsts[..],
            _ => &[],
        };
        let (normals, shading) = match self.normals {
            Normals::Given(ref given) => (given.start(count), Shading::Given(given)),
            Normals::Made { crease_angle, weld } if crease_angle > 0.0 => {
                let Smoothing { means, creases } = if grid {
                    Smoothing::of_grid(points, corners)
                } else {
                    Smoothing::new(points, corners, crease_angle, weld)
                };
                (means, Shading::Smooth(creases))
            }
            // Flat triangles need no normals, and then share their vertices.
            _ if edges.is_none() && firsts.is_empty() && runs(corners).all(|(_, run)| run.len() <= 3) => {
                (Vec::new(), Shading::Smooth(None))
            }
            _ => (vec![Vec3::ZERO; count], Shading::Flat),
        };
        let splits = self.colors.by_corner()
            || self.uvs.by_corner()
            || !matches!(
                shading,
                Shading::Smooth(None) | Shading::Given(Attribute::Absent | Attribute::PerPoint(_))
            );
        let (colors, uvs) = (self.colors.start(count), self.uvs.start(count));
        let twins = if splits { vec![UNCLAIMED; count] } else { Vec::new() };
        let mut vertices = Vertices { positions: points.to_vec(), normals, colors, uvs, twins };

        let mut indices = Vec::with_capacity(corners.len() / 4 * 3 + 3);
        let is_plain = !splits && topology == Topology::Triangles && edges.is_none();
        let corners = if is_plain { take_triangles(corners, &mut indices) } else { corners };
        let (mut triangulator, mut own) = (Triangulator::new(grid, !vertices.colors.is_empty()), Vec::new());
        let mut lent = vec![Vec3::ZERO; if splits { firsts.len() } else { 0 }];
        for (face, (start, run)) in
            runs(corners).enumerate().filter(|(_, (_, run))| run.len() >= topology.corners())
        {
            let mut ring: &[u32] = bytemuck::cast_slice(run);
            if splits {
                let flat = matches!(shading, Shading::Flat).then(|| facing(points, run));
                own.clear();
                own.extend(run.iter().zip(start..).map(|(&point, corner)| {
                    let point = point as usize;
                    let mut normal = match &shading {
                        Shading::Given(given) => given.at(corner, point, &vertices.normals),
                        Shading::Flat => flat,
                        Shading::Smooth(creases) => creases
                            .as_ref()
                            .and_then(|creases| creases.normal(face, point))
                            .or(vertices.normals.get(point).copied()),
                    };
                    if let Some(first) = firsts.get(corner).and_then(|&first| lent.get_mut(first as usize)) {
                        // A triangle with no area has no normal to lend.
                        if *first == Vec3::ZERO {
                            *first = normal.unwrap_or_default();
                        }
                        normal = Some(*first);
                    }
                    let (color, uv) = (
                        self.colors.at(corner, point, &vertices.colors),
                        self.uvs.at(corner, point, &vertices.uvs),
                    );
                    vertices.claim(point, (normal, color, uv))
                }));
                ring = &own;
            }
            match topology {
                Topology::Triangles => triangulator.fill(&vertices.positions, ring, &mut indices),
                Topology::Lines => indices.extend(ring.windows(2).flatten()),
                Topology::Points => indices.extend(ring),
            }
            if let Some(edges) = &mut edges {
                edges.extend(ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&a, &b)| [a, b]));
            }
        }

        let Vertices { positions, mut normals, colors, uvs, twins } = vertices;
        match shading {
            Shading::Given(_) => normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero()),
            _ if self.clockwise => normals.iter_mut().for_each(|normal| *normal = -*normal),
            _ => {}
        }
        if self.clockwise && topology == Topology::Triangles {
            indices.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        indices.shrink_to_fit();
        (Mesh { normals, colors, uvs, ..Mesh::new(topology, positions, indices) }, twins)
    }
}

/// Copies the triangles that `corners` starts with, which in most meshes is all, and gives the rest.
#[inline(never)]
fn take_triangles<'a>(corners: &'a [i32], indices: &mut Vec<u32>) -> &'a [i32] {
    let faces = corners.as_chunks::<4>().0;
    let count = faces.iter().take_while(|&&[a, b, c, end]| (a | b | c | !end) >= 0).count();
    indices.resize(3 * count, 0);
    for (triangle, face) in indices.as_chunks_mut::<3>().0.iter_mut().zip(faces) {
        *triangle = [face[0] as u32, face[1] as u32, face[2] as u32];
    }
    &corners[4 * count..]
}

const UNCLAIMED: u32 = u32::MAX;
const LAST: u32 = u32::MAX - 1;

struct Vertices {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    colors: Vec<Rgba>,
    uvs: Vec<Vec2>,
    /// For each vertex, the next one of the same point.
    twins: Vec<u32>,
}

#[inline]
fn same_point(twins: &[u32], point: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(point), |&at| Some(twins[at] as usize).filter(|&next| next < LAST as usize))
}

/// Sets a vertex's value, or adds it to the end.
#[inline]
pub(super) fn put<T>(values: &mut Vec<T>, vertex: usize, value: Option<T>) {
    match (value, values.get_mut(vertex)) {
        (Some(value), Some(slot)) => *slot = value,
        (value, _) => values.extend(value),
    }
}

impl Vertices {
    /// A vertex of `point` with these attributes.
    #[inline]
    fn claim(&mut self, point: usize, wanted: (Option<Vec3>, Option<Rgba>, Option<Vec2>)) -> u32 {
        let mut vertex = point;
        if self.twins[point] == UNCLAIMED {
            self.twins[point] = LAST;
        } else {
            let has = |&at: &usize| {
                (self.normals.get(at).copied(), self.colors.get(at).copied(), self.uvs.get(at).copied())
                    == wanted
            };
            if let Some(found) = same_point(&self.twins, point).take(MAX_TWINS).find(has) {
                return found as u32;
            }
            vertex = self.positions.len();
            self.positions.push(self.positions[point]);
            self.twins.push(self.twins[point]);
            self.twins[point] = vertex as u32;
        }
        put(&mut self.normals, vertex, wanted.0);
        put(&mut self.colors, vertex, wanted.1);
        put(&mut self.uvs, vertex, wanted.2);
        vertex as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn area(mesh: &Mesh) -> Vec3 {
        mesh.triangles().map(|[a, b, c]| (b - a).cross(c - a) / 2.0).sum()
    }

    fn polygons(points: &[[f32; 3]], corners: &[i32], crease_angle: f32) -> Polygons<'static> {
        let (points, corners) = (points.iter().map(|&point| point.into()).collect(), corners.to_vec().into());
        Polygons {
            points,
            corners,
            normals: Normals::Made { crease_angle, weld: false },
            ..Polygons::default()
        }
    }

    #[test]
    fn a_concave_face_is_filled_from_any_first_corner_and_keeps_its_winding() {
        let notch = [[0, 0], [3, 0], [3, 2], [2, 2], [2, 1], [1, 1], [1, 2], [0, 2]]
            .map(|[x, y]| [x as f32, y as f32, 0.0]);
        for (first, step, z) in (0..8).flat_map(|first| [(first, 1, 5.0), (first, 7, -5.0)]) {
            let corners: Vec<i32> = (0..8).map(|i| (first + i * step) % 8).collect();
            let mesh = polygons(&notch, &corners, 0.0).mesh(Topology::Triangles);
            assert_eq!(area(&mesh), Vec3::Z * z);
            assert_eq!(
                mesh.triangles().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum::<f32>(),
                5.0
            );
        }
    }

    #[test]
    fn the_crease_angle_decides_which_edges_are_smooth() {
        let fold = [[0.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, -1.0]];
        let sharp = polygons(&fold, &[0, 2, 1, -1, 0, 1, 3], 1.5).mesh(Topology::Triangles);
        assert_eq!(
            sharp.indices.iter().map(|&i| sharp.normals[i as usize]).collect::<Vec<_>>(),
            [[Vec3::Z; 3], [Vec3::NEG_X; 3]].concat()
        );
        let smooth = polygons(&fold, &[0, 2, 1, -1, 0, 1, 3], 1.6).mesh(Topology::Triangles);
        assert_eq!(smooth.positions.len(), 4);
        assert!(smooth.normals[0].abs_diff_eq(Vec3::new(-1.0, 0.0, 1.0).normalize(), 1e-6));
    }

    #[test]
    fn a_face_with_a_missing_point_is_left_out() {
        let points = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 1.0, 0.0], [9.0, 9.0, 9.0]];
        let mesh = polygons(&points, &[0, 1, 2, -1, 0, 3, i32::MAX, -1], 0.0).mesh(Topology::Triangles);
        assert_eq!((area(&mesh), mesh.bounds.max), (Vec3::Z, glam::vec3a(2.0, 1.0, 0.0)));
    }
}
