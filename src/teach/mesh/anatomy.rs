//! What follows from a shape's lists: its edges, its faces' normals, and what is wrong with them.

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::geometry::{Topology, newell};
use crate::traverse::Listing;

/// How far a given normal may be from its face's, in degrees: where it stands for the whole face,
/// and where the corners have normals of their own, as on a rounded surface.
const FLAT_SLACK: f32 = 10.0;
const SMOOTH_SLACK: f32 = 80.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub ends: [u32; 2],
    /// Each face that has it, and whether that runs from the first end to the second.
    pub faces: Vec<(u32, bool)>,
}

impl Edge {
    /// Neighbours that are wound alike run along their common edge in opposite directions.
    pub fn is_miswound(&self) -> bool {
        matches!(self.faces[..], [(_, first), (_, second)] if first == second)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Face {
    /// By Newell's method, from the corners as they are listed. Its length is twice the area.
    pub newell: Vec3,
    /// A unit vector out of the front.
    pub normal: Vec3,
    /// The given normals that disagree with it, each with its angle in degrees.
    pub disagreeing: Vec<(u32, f32)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Anatomy {
    pub listing: Listing,
    /// The points that the faces name, in rising order, each with the faces that do.
    pub vertices: Vec<(u32, Vec<u32>)>,
    pub edges: Vec<Edge>,
    pub faces: Vec<Face>,
    /// Whether the surface is closed, and all its fronts face inwards.
    pub is_inside_out: bool,
}

impl Anatomy {
    pub fn new(listing: Listing) -> Self {
        let has_faces = listing.topology == Topology::Triangles;
        let (mut edges, mut faces, mut volume) = (Vec::<Edge>::new(), Vec::new(), 0.0);
        let (mut known, mut users) = (FxHashMap::default(), vec![Vec::new(); listing.points.len()]);
        for (number, corners) in (0..).zip(&listing.faces) {
            for (at, &[from, _]) in corners.iter().enumerate() {
                users[from as usize].push(number);
                let next = corners.get(at + 1).or(corners.first().filter(|_| has_faces && corners.len() > 2));
                if let Some(&[to, _]) =
                    next.filter(|next| next[0] != from && listing.topology != Topology::Points)
                {
                    let ends = [from.min(to), from.max(to)];
                    let index = *known.entry(ends).or_insert(edges.len());
                    edges.extend((index == edges.len()).then(|| Edge { ends, faces: Vec::new() }));
                    edges[index].faces.push((number, from < to));
                }
            }
            let mut points = corners.iter().map(|corner| listing.points[corner[0] as usize]);
            let sum = if has_faces { newell(points.clone()) } else { Vec3::ZERO };
            let front = if listing.clockwise { -sum } else { sum };
            volume += points.next().map_or(0.0, |first| front.dot(first - listing.points[0]));
            let normal = front.as_dvec3().normalize_or_zero().as_vec3();
            // Shapes that compute their own normals cannot be given wrong ones.
            let is_checked = listing.is_written && normal != Vec3::ZERO;
            let disagreeing = if is_checked { disagreeing(&listing, corners, normal) } else { Vec::new() };
            faces.push(Face { newell: sum, normal, disagreeing });
        }
        let is_closed = has_faces && edges.iter().all(|edge| edge.faces.len() == 2 && !edge.is_miswound());
        let vertices = (0..).zip(users).filter(|vertex| !vertex.1.is_empty()).collect();
        Self { listing, vertices, edges, faces, is_inside_out: is_closed && volume < 0.0 }
    }

    pub fn point(&self, number: u32) -> Vec3 {
        self.listing.points[number as usize]
    }

    pub fn corners(&self, face: usize) -> Vec<Vec3> {
        self.listing.faces[face].iter().map(|corner| self.point(corner[0])).collect()
    }

    pub fn is_miswound(&self, edge: usize) -> bool {
        self.listing.topology == Topology::Triangles && self.edges[edge].is_miswound()
    }
}

fn disagreeing(listing: &Listing, corners: &[[u32; 2]], normal: Vec3) -> Vec<(u32, f32)> {
    let given = |corner: &[u32; 2]| listing.normals.get(corner[1] as usize);
    let is_flat = corners.iter().all(|corner| given(corner) == given(&corners[0]));
    let check = |corner: &[u32; 2]| {
        let angle = given(corner)?.normalize_or_zero().dot(normal).clamp(-1.0, 1.0).acos().to_degrees();
        (angle > if is_flat { FLAT_SLACK } else { SMOOTH_SLACK }).then_some((corner[1], angle))
    };
    let mut found: Vec<_> = corners.iter().filter_map(check).collect();
    found.dedup();
    found
}

/// What each edge of a polygon adds to its normal, as textbooks write Newell's method.
pub fn newell_terms(corners: &[Vec3]) -> Vec<Vec3> {
    let term = |at: usize| {
        let (from, to) = (corners[at], corners[(at + 1) % corners.len()]);
        let (less, more) = (from - to, from + to);
        Vec3::new(less.y * more.z, less.z * more.x, less.x * more.y)
    };
    (0..corners.len()).map(term).collect()
}
