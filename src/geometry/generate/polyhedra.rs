//! The five regular polyhedra, and spheres that are made of them.

use glam::{DVec3, dvec3};
use rustc_hash::FxHashMap;

use super::{Surface, edges};

const GOLDEN: f64 = 1.618_033_988_749_895;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Polyhedron {
    Tetrahedron,
    Cube,
    Octahedron,
    Dodecahedron,
    Icosahedron,
}

/// A point with every choice of signs, and its coordinates in each cyclic order.
fn symmetric(point: DVec3) -> Vec<DVec3> {
    let mut points = Vec::new();
    for turned in [point, dvec3(point.z, point.x, point.y), dvec3(point.y, point.z, point.x)] {
        for signs in 0..8 {
            let signed = turned * DVec3::from([1, 2, 4].map(|bit| if signs & bit == 0 { 1.0 } else { -1.0 }));
            if !points.contains(&signed) {
                points.push(signed);
            }
        }
    }
    points
}

impl Polyhedron {
    pub const ALL: [Self; 5] =
        [Self::Tetrahedron, Self::Cube, Self::Octahedron, Self::Dodecahedron, Self::Icosahedron];

    /// With its corners on the unit sphere. The tetrahedron stands on a face.
    pub fn surface(self) -> Surface {
        let (cube, octahedron) = (symmetric(DVec3::ONE), symmetric(DVec3::X));
        let icosahedron = symmetric(dvec3(0.0, 1.0, GOLDEN));
        let dodecahedron = [cube.clone(), symmetric(dvec3(0.0, GOLDEN, 1.0 / GOLDEN))].concat();
        let (near, wide) = (2f64.sqrt(), 6f64.sqrt());
        let tetrahedron =
            vec![DVec3::Y, dvec3(0.0, -1.0, -2.0 * near), dvec3(wide, -1.0, near), dvec3(-wide, -1.0, near)];
        // The corners of its dual point at a solid's faces.
        let (corners, normals) = match self {
            Self::Tetrahedron => (tetrahedron.clone(), tetrahedron.iter().map(|&corner| -corner).collect()),
            Self::Cube => (cube, octahedron),
            Self::Octahedron => (octahedron, cube),
            Self::Dodecahedron => (dodecahedron, icosahedron),
            Self::Icosahedron => (icosahedron, dodecahedron),
        };
        let points: Vec<DVec3> = corners.into_iter().map(DVec3::normalize).collect();
        let mut surface = Surface::default();
        for normal in normals.into_iter().map(DVec3::normalize) {
            let height = points.iter().fold(0.0, |height, point| point.dot(normal).max(height));
            let on_face = |&index: &u32| points[index as usize].dot(normal) > height - 1e-9;
            let mut face: Vec<u32> = (0..points.len() as u32).filter(on_face).collect();
            // Any direction will do to count angles from, as long as no corner lies opposite it.
            let right = normal.cross(dvec3(0.3, 0.5, 0.7));
            let angle = |&index: &u32| {
                let point = points[index as usize];
                point.dot(normal.cross(right)).atan2(point.dot(right))
            };
            face.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
            surface.add_face(&face);
        }
        Surface { points, ..surface }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subdivision {
    /// A new point in the middle of each edge, so a triangle becomes four.
    Edge,
    /// A new point in the middle of each face, so a triangle becomes three.
    Centre,
}

/// One step, which leaves triangles only. With `project`, new points move out onto the unit sphere.
pub fn subdivide(old: &Surface, method: Subdivision, project: bool) -> Surface {
    let mut new = Surface { points: old.points.clone(), ..Surface::default() };
    let middle = |new: &mut Surface, of: &[u32]| {
        let mean = of.iter().map(|&index| old.points[index as usize]).sum::<DVec3>() / of.len() as f64;
        new.add_point(if project { mean.normalize() } else { mean })
    };
    let mut midpoints = FxHashMap::default();
    for face in old.faces() {
        let mut inner = face.to_vec();
        if method == Subdivision::Edge {
            let midpoint = |(a, b): (u32, u32)| {
                *midpoints.entry((a.min(b), a.max(b))).or_insert_with(|| middle(&mut new, &[a, b]))
            };
            inner = edges(face).map(midpoint).collect();
            edges(&inner).zip(edges(face)).for_each(|((a, b), (_, corner))| new.add_face(&[a, corner, b]));
        }
        if method == Subdivision::Edge && face.len() == 3 {
            new.add_face(&inner);
        } else {
            let centre = middle(&mut new, face);
            edges(&inner).for_each(|(a, b)| new.add_face(&[a, b, centre]));
        }
    }
    new
}

impl Subdivision {
    /// How many triangles some steps make of a surface.
    pub fn triangles(self, start: &Surface, steps: i32) -> f64 {
        let (factor, first): (f64, fn(usize) -> usize) = match self {
            _ if steps == 0 => return start.triangles().count() as f64,
            Self::Edge => (4.0, |sides| if sides == 3 { 4 } else { sides * 2 }),
            Self::Centre => (3.0, |sides| sides),
        };
        start.faces().map(|face| first(face.len())).sum::<usize>() as f64 * factor.powi(steps - 1)
    }
}
