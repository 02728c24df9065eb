//! Makes a large mesh from its last version, when only a few of its points have changed.
//!
//! The faces within two steps of those points are built as a small mesh of their own, and spliced in.
//! The result has the triangles and the attributes of a whole build, with other vertex numbers.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::{Rc, Weak};

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::{Attribute, Mesh, Normals, Pattern, Polygons, Topology};

/// With fewer corners than this, a whole build is as quick.
const LARGE: usize = 20_000;
/// The most points that may have changed, and the most corners that may lie around them.
const MAX_CHANGED: usize = 256;
const MAX_CORNERS: usize = 16_000;
/// How many values are ruled out at a time.
const BLOCK: usize = 1024;

/// How a mesh differs from the one that it was made from. It has no fewer vertices, and as many indices.
#[derive(Debug)]
pub struct Revision {
    pub of: Weak<Mesh>,
    /// In rising order.
    pub vertices: Vec<u32>,
    pub indices: Vec<Range<usize>>,
    /// Vertices that no index names any more, which the next revision uses before it adds any.
    spare: Vec<u32>,
}

/// Where a mesh came from, which is no part of its value. A copy may be changed, so it has no lineage.
#[derive(Debug, Default)]
pub struct Lineage(pub Option<Box<Revision>>);

impl Clone for Lineage {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl PartialEq for Lineage {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// All that decides a mesh, beside its corners and the values at its points.
#[derive(Clone, Copy, PartialEq)]
pub struct Recipe {
    points: usize,
    crease_angle: Option<f32>,
    clockwise: bool,
    attributes: [bool; 3],
}

/// A summary of some consecutive corners.
struct Block {
    least: u32,
    most: i32,
    /// How many faces end before it.
    ended: usize,
}

struct Corners<'a> {
    all: &'a [i32],
    blocks: Vec<Block>,
    /// One more than the greatest.
    points: usize,
}

fn ends(corners: &[i32]) -> usize {
    corners.iter().fold(0, |ends, &corner| ends + (corner as u32 >> 31)) as usize
}

impl<'a> Corners<'a> {
    fn new(all: &'a [i32]) -> Self {
        #[inline(never)]
        fn summary(block: &[i32], ended: &mut usize) -> Block {
            let least = block.iter().fold(u32::MAX, |least, &corner| least.min(corner as u32));
            let most = block.iter().copied().fold(-1, i32::max);
            Block { least, most, ended: std::mem::replace(ended, *ended + ends(block)) }
        }
        let mut ended = 0;
        let blocks: Vec<Block> = all.chunks(BLOCK).map(|block| summary(block, &mut ended)).collect();
        let points = blocks.iter().fold(-1, |most, block| block.most.max(most)).wrapping_add(1);
        Self { all, blocks, points: points as u32 as usize }
    }

    /// The faces that touch any of the sorted `points`, in order, unless they are too many.
    fn faces_at(&self, points: &[u32]) -> Option<Vec<Range<usize>>> {
        let mut is_wanted = vec![false; self.points];
        points.iter().for_each(|&point| is_wanted[point as usize] = true);
        let (mut faces, mut total) = (Vec::<Range<usize>>::new(), 0);
        for ((block, corners), first) in
            self.blocks.iter().zip(self.all.chunks(BLOCK)).zip((0..).step_by(BLOCK))
        {
            let next = points.get(points.partition_point(|&point| point < block.least));
            if next.is_none_or(|&point| point as i32 > block.most) {
                continue;
            }
            for (at, &corner) in (first..).zip(corners) {
                if is_wanted.get(corner as usize) == Some(&true)
                    && faces.last().is_none_or(|last| at > last.end)
                {
                    let is_corner = |corner: &&i32| **corner >= 0;
                    let start = at - self.all[..at].iter().rev().take_while(is_corner).count();
                    let end = at + self.all[at..].iter().take_while(is_corner).count();
                    total += end - start;
                    faces.push((total <= MAX_CORNERS).then_some(start..end)?);
                }
            }
        }
        Some(faces)
    }

    fn points_of<'s>(&'s self, faces: &'s [Range<usize>]) -> impl Iterator<Item = u32> + 's {
        faces.iter().flat_map(|face| &self.all[face.clone()]).map(|&corner| corner as u32)
    }

    /// Where a face's triangles lie among the indices, if each face of `n` corners gave `n - 2`.
    fn indices_of(&self, face: &Range<usize>) -> Option<Range<usize>> {
        let block = face.start / BLOCK;
        let before = self.blocks.get(block)?.ended + ends(&self.all[block * BLOCK..face.start]);
        let start = 3 * face.start.checked_sub(3 * before)?;
        Some(start..start + 3 * face.len().checked_sub(2)?)
    }
}

impl<T: Copy + Default + PartialEq + 'static> Attribute<'_, T> {
    /// `None` when the values go with the corners.
    fn is_per_point(&self) -> Option<bool> {
        (!self.by_corner()).then_some(matches!(self, Self::PerPoint(_)))
    }

    /// The points whose values, after `finish`, are not those of their first vertices.
    fn changes<'s>(&'s self, old: &'s [T], finish: impl Fn(T) -> T + 's) -> impl Iterator<Item = u32> + 's {
        let values: &[T] = if let Self::PerPoint(values) = self { values } else { &[] };
        let values = values.iter().chain(values.last().into_iter().cycle());
        values
            .zip(old)
            .zip(0..)
            .filter_map(move |((&new, &old), point)| (finish(new) != old).then_some(point))
    }
}

/// The points that have moved.
fn moved<'a>(new: &'a [Vec3], old: &'a [Vec3]) -> impl Iterator<Item = u32> + 'a {
    #[inline(never)]
    fn differ(new: &[Vec3], old: &[Vec3]) -> bool {
        let [new, old]: [&[u32]; 2] = [new, old].map(bytemuck::cast_slice);
        new.iter().zip(old).fold(0, |bits, (new, old)| bits | (new ^ old)) != 0
    }
    let blocks = new.chunks(BLOCK).zip(old.chunks(BLOCK)).zip((0..).step_by(BLOCK));
    blocks.filter(|((new, old), _)| differ(new, old)).flat_map(|((new, old), first)| {
        new.iter().zip(old).zip(first..).filter_map(|((new, old), point)| (new != old).then_some(point))
    })
}

fn sorted(points: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut points: Vec<u32> = points.collect();
    points.sort_unstable();
    points.dedup();
    points
}

/// A copy with room for some more, so that adding them does not copy it again.
fn roomy<T: Copy>(values: &[T], more: usize) -> Vec<T> {
    let mut copy = Vec::with_capacity(if values.is_empty() { 0 } else { values.len() + more });
    copy.extend_from_slice(values);
    copy
}

impl Polygons<'_> {
    /// `None` for polygons whose mesh is small, or cannot be revised.
    pub fn recipe(&self) -> Option<Recipe> {
        let (crease_angle, normals) = match &self.normals {
            Normals::Given(given) => (None, given.is_per_point()?),
            Normals::Made { crease_angle, weld: false } => (Some(*crease_angle), false),
            Normals::Made { .. } => return None,
        };
        let attributes = [normals, self.colors.is_per_point()?, self.uvs.is_per_point()?];
        let recipe =
            Recipe { points: self.points.len(), crease_angle, clockwise: self.clockwise, attributes };
        (self.corners.len() >= LARGE && self.pattern == Pattern::Loose).then_some(recipe)
    }

    /// The mesh of triangles, given that of the same corners and recipe. `None` where too much differs.
    pub fn revise(&self, old: &Rc<Mesh>) -> Option<Mesh> {
        let corners = Corners::new(&self.corners);
        let changed = self.changed_points(old, &corners)?;
        // The normals of the inner points may change. Their faces also hold some outer points.
        let inner = sorted(corners.points_of(&corners.faces_at(&changed)?).chain(changed.iter().copied()));
        let faces = corners.faces_at(&inner)?;
        let (patch, origins) = self.part(&faces, &inner).triangles_and_points(!old.normals.is_empty());

        let places: Vec<Range<usize>> =
            faces.iter().map(|face| corners.indices_of(face)).collect::<Option<_>>()?;
        let lies_there = |(face, place): (&Range<usize>, &Range<usize>)| {
            let is_own = |&index: &u32| {
                let is_at = |&corner: &i32| old.positions[corner as usize] == old.positions[index as usize];
                corners.all[face.clone()].iter().any(is_at)
            };
            face.len() <= BLOCK
                && old.indices.get(place.clone()).is_some_and(|found| found.iter().all(is_own))
        };
        let fits = faces.iter().zip(&places).all(lies_there)
            && patch.indices.len() == places.iter().map(Range::len).sum::<usize>();
        if !fits {
            return None;
        }
        let mut mesh = splice(old, &patch, &origins, &inner, places, corners.points);
        let was_inside = |&point: &u32| {
            let (was, is) = (old.positions[point as usize], mesh.positions[point as usize]);
            let inside = was.cmpgt(old.bounds.min.into()) & was.cmplt(old.bounds.max.into());
            (inside | was.cmpeq(is)).all()
        };
        mesh.bounds = match changed.iter().all(was_inside) {
            true => old.bounds.union(patch.bounds),
            false => Mesh::bounds_of(&mesh.positions, &mesh.indices),
        };
        Some(mesh)
    }

    /// `None` also where the old mesh's first vertices are not the points, or its faces cannot be found.
    fn changed_points(&self, old: &Mesh, corners: &Corners) -> Option<Vec<u32>> {
        let count = corners.points;
        let end = corners.all.iter().rposition(|&corner| corner >= 0)? + 1;
        let start = corners.all[..end].iter().rposition(|&corner| corner < 0).map_or(0, |at| at + 1);
        if count > 2 * corners.all.len() || corners.indices_of(&(start..end))?.end != old.indices.len() {
            return None;
        }
        let given = if let Normals::Given(given) = &self.normals { given } else { &Attribute::Absent };
        let changes = moved(self.points.get(..count)?, old.positions.get(..count)?)
            .chain(given.changes(old.normals.get(..count).unwrap_or_default(), Vec3::normalize_or_zero))
            .chain(self.colors.changes(old.colors.get(..count).unwrap_or_default(), |color| color))
            .chain(self.uvs.changes(old.uvs.get(..count).unwrap_or_default(), |uv| uv));
        let changed: Vec<u32> = changes.take(MAX_CHANGED + 1).collect();
        (changed.len() <= MAX_CHANGED).then(|| sorted(changed.into_iter()))
    }

    /// Some of the faces, with only their own points, of which `first` come first.
    fn part(&self, faces: &[Range<usize>], first: &[u32]) -> Polygons<'static> {
        let mut kept: Vec<usize> = first.iter().map(|&point| point as usize).collect();
        let mut numbers: FxHashMap<i32, i32> = first.iter().map(|&point| point as i32).zip(0..).collect();
        let mut corners = Vec::new();
        for face in faces {
            corners.extend(self.corners[face.clone()].iter().map(|&corner| {
                *numbers.entry(corner).or_insert_with(|| {
                    kept.push(corner as usize);
                    kept.len() as i32 - 1
                })
            }));
            corners.push(-1);
        }
        // A face of one corner draws nothing, and keeps the points that no other face names.
        corners.extend((0..first.len() as i32).flat_map(|point| [point, -1]));
        Polygons {
            points: Cow::Owned(kept.iter().map(|&point| self.points[point]).collect()),
            corners: corners.into(),
            normals: match self.normals {
                Normals::Given(ref given) => Normals::Given(given.of_points(&kept)),
                Normals::Made { crease_angle, weld } => Normals::Made { crease_angle, weld },
            },
            colors: self.colors.of_points(&kept),
            uvs: self.uvs.of_points(&kept),
            clockwise: self.clockwise,
            pattern: Pattern::Loose,
        }
    }
}

/// Puts the patch's vertices of the inner points in place of the old ones. `origins` gives the point of
/// each vertex of the patch, and `places` where its indices go. The old mesh has `points` points.
fn splice(
    old: &Rc<Mesh>,
    patch: &Mesh,
    origins: &[u32],
    inner: &[u32],
    places: Vec<Range<usize>>,
    points: usize,
) -> Mesh {
    let is_inner = |vertex: u32| (origins[vertex as usize] as usize) < inner.len();
    let pairs = || places.iter().cloned().flatten().zip(patch.indices.iter().copied());
    let freed = pairs().filter(|&(_, vertex)| is_inner(vertex)).map(|(place, _)| old.indices[place]);
    let earlier = old.lineage.0.iter().flat_map(|revision| &revision.spare).copied();
    let mut spare = sorted(freed.filter(|&vertex| vertex as usize >= points).chain(earlier));

    let more = patch.positions.len();
    let mut mesh = Mesh {
        topology: Topology::Triangles,
        positions: roomy(&old.positions, more),
        indices: old.indices.clone(),
        normals: roomy(&old.normals, more),
        colors: roomy(&old.colors, more),
        uvs: roomy(&old.uvs, more),
        ..Mesh::default()
    };
    fn copy<T: Copy>(from: &[T], vertex: usize, to: &mut Vec<T>, place: usize) {
        super::polygons::put(to, place, from.get(vertex).copied());
    }
    let mut numbers = vec![None; more];
    for vertex in (0..more).filter(|&vertex| is_inner(vertex as u32)) {
        let number =
            inner.get(vertex).copied().or_else(|| spare.pop()).unwrap_or(mesh.positions.len() as u32);
        numbers[vertex] = Some(number);
        copy(&patch.positions, vertex, &mut mesh.positions, number as usize);
        copy(&patch.normals, vertex, &mut mesh.normals, number as usize);
        copy(&patch.colors, vertex, &mut mesh.colors, number as usize);
        copy(&patch.uvs, vertex, &mut mesh.uvs, number as usize);
    }
    // A face with an outer point has not moved, so it is cut into the same triangles as before.
    for (place, vertex) in pairs() {
        mesh.indices[place] = numbers[vertex as usize].unwrap_or(old.indices[place]);
    }
    let vertices = sorted(numbers.into_iter().flatten());
    mesh.lineage.0 = Some(Box::new(Revision { of: Rc::downgrade(old), vertices, indices: places, spare }));
    mesh
}

#[cfg(test)]
mod tests {
    use glam::vec3;
    use proptest::prelude::*;

    use super::*;

    const SIDE: i32 = 72;

    /// A sheet of triangles, quadrilaterals or pentagons, whose first point is in no face.
    fn sheet(shape: usize) -> Polygons<'static> {
        let place = |at: i32| ((at % SIDE) as f32, (at / SIDE) as f32);
        let points = (-1..SIDE * SIDE).map(place).map(|(x, y)| vec3(x, y, (x / 5.0).sin() + (y / 7.0).cos()));
        let cells = (0..SIDE * (SIDE - 2)).filter(|at| at % SIDE < SIDE - 2).map(|at| at + 1);
        let face = |a: i32| match shape {
            0 => vec![a, a + 1, a + SIDE, -1, a + 1, a + SIDE + 1, a + SIDE, -1],
            1 => vec![a, a + 1, a + SIDE + 1, a + SIDE, -1],
            _ => vec![a, a + 1, a + SIDE + 2, a + 2 * SIDE + 1, a + SIDE, -1],
        };
        Polygons { points: points.collect(), corners: cells.flat_map(face).collect(), ..Polygons::default() }
    }

    type Corner<'a> = (Vec3, Option<&'a Vec3>, Option<&'a [u8; 4]>);

    fn corners(mesh: &Mesh) -> Vec<Corner<'_>> {
        let corner = |at: usize| (mesh.positions[at], mesh.normals.get(at), mesh.colors.get(at));
        mesh.indices.iter().map(|&index| corner(index as usize)).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_revised_mesh_equals_a_whole_build(
            (shape, shading, clockwise, painted) in (0..3usize, 0..4usize, any::<bool>(), any::<bool>()),
            moves in prop::collection::vec((0..3usize, 0..4usize, -4.0..4.0f32), 4),
        ) {
            let mut polygons = Polygons { clockwise, ..sheet(shape) };
            polygons.normals = match shading {
                3 => Normals::Given(Attribute::PerPoint(polygons.points.clone())),
                _ => Normals::Made { crease_angle: [0.0, 0.5, 3.0][shading], weld: false },
            };
            let mut colors = vec![[9, 9, 9, 255]; 200];
            let paint = |colors: &Vec<_>| if painted { Attribute::PerPoint(colors.clone().into()) } else { Attribute::Absent };
            polygons.colors = paint(&colors);
            let mut mesh = Rc::new(polygons.clone().mesh(Topology::Triangles));
            for (column, row, height) in moves {
                let point = column + row * SIDE as usize;
                polygons.points.to_mut()[point].z = height;
                colors[point % 150][0] += 50;
                polygons.colors = paint(&colors);
                prop_assert!(polygons.recipe().is_some());
                let (revised, whole) = (polygons.revise(&mesh).unwrap(), polygons.clone().mesh(Topology::Triangles));
                prop_assert!(corners(&revised) == corners(&whole));
                prop_assert_eq!(revised.bounds, whole.bounds);
                mesh = Rc::new(revised);
            }
        }
    }

    #[test]
    fn a_crease_that_comes_and_goes_adds_vertices_only_once() {
        let mut polygons = Polygons { normals: Normals::Made { crease_angle: 0.8, weld: false }, ..sheet(0) };
        let mut mesh = Rc::new(polygons.clone().mesh(Topology::Triangles));
        let mut counts = vec![mesh.positions.len()];
        for lift in [9.0, -9.0, 9.0, -9.0] {
            polygons.points.to_mut()[2000].z += lift;
            mesh = Rc::new(polygons.revise(&mesh).unwrap());
            counts.push(mesh.positions.len());
        }
        assert!(counts[1] > counts[0] && counts[2..].iter().all(|&count| count == counts[1]), "{counts:?}");
    }

    #[test]
    fn faces_that_cannot_be_found_among_the_triangles_are_built_whole() {
        let mut polygons = sheet(0);
        polygons.corners.to_mut().splice(0..0, [1, -1]);
        let mesh = Rc::new(polygons.clone().mesh(Topology::Triangles));
        polygons.points.to_mut()[2000].z = 3.0;
        assert!(polygons.revise(&mesh).is_none());
    }
}
