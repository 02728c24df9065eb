//! The front, back and sides of extruded text.
//!
//! A profile is the cross-section of the sides. Each of its points is a depth behind z = 0 and a
//! distance out from the letter's outline. Texture coordinates count in ems.

use glam::{Vec2, Vec3};

use super::{MAX_VERTICES, Text, TextError};
use crate::geometry::{Mesh, Topology};

/// How many times the profile's distance a sharp corner may jut out.
const MITRE_LIMIT: f32 = 2.5;

/// A corner of a contour.
struct Corner {
    point: Vec2,
    /// The move that shifts both of its edges outwards by one unit.
    mitre: Vec2,
}

/// One end of an edge, or both ends that meet at a smooth corner.
struct Rib {
    corner: usize,
    direction: Vec2,
    /// The length of the path up to here.
    distance: f32,
    /// Whether an edge runs from here to the next rib.
    joined: bool,
}

impl Text {
    /// The side that faces +z, at the profile's first point `start`.
    pub fn front(&self, start: Vec2) -> Mesh {
        self.cap(start, 1.0)
    }

    /// The side that faces -z, at the profile's last point `end`.
    pub fn back(&self, end: Vec2) -> Mesh {
        let mut mesh = self.cap(end, -1.0);
        mesh.indices.reverse();
        mesh
    }

    /// The walls along `profile`, shaded smoothly where they turn by less than `crease_angle`.
    pub fn sides(&self, profile: &[Vec2], crease_angle: f32) -> Result<Mesh, TextError> {
        let mut profile = profile.to_vec();
        profile.dedup();
        let rings = ribs(&profile, crease_angle, false);
        if self.points.saturating_mul(2 * rings.len()) > MAX_VERTICES {
            return Err(TextError::TooLong);
        }
        let length = rings.last().map_or(0.0, |ring| ring.distance);
        let (mut positions, mut normals, mut uvs, mut indices) = (vec![], vec![], vec![], vec![]);
        for letter in &self.letters {
            for contour in &self.glyphs[&letter.glyph].contours {
                let corners = corners(contour, letter.origin, letter.scale);
                let path: Vec<Vec2> =
                    corners.iter().chain(corners.first()).map(|corner| corner.point).collect();
                for rib in ribs(&path, crease_angle, true) {
                    let corner = &corners[rib.corner % corners.len()];
                    for ring in &rings {
                        if rib.joined && ring.joined {
                            let (here, next) =
                                (positions.len() as u32, (positions.len() + rings.len()) as u32);
                            indices.extend([here, here + 1, next + 1, here, next + 1, next]);
                        }
                        positions.push(corner.at(profile[ring.corner]));
                        let normal = (-rib.direction.perp() * ring.direction.x).extend(ring.direction.y);
                        normals.push(normal.normalize_or(Vec3::Z));
                        uvs.push(Vec2::new(length - ring.distance, rib.distance) / self.size);
                    }
                }
            }
        }
        Ok(Mesh { normals, uvs, ..Mesh::new(Topology::Triangles, positions, indices) })
    }

    fn cap(&self, at: Vec2, facing: f32) -> Mesh {
        let (mut positions, mut indices) = (Vec::with_capacity(self.points), Vec::new());
        for letter in &self.letters {
            let (glyph, first) = (&self.glyphs[&letter.glyph], positions.len() as u32);
            indices.extend(glyph.triangles.iter().map(|index| first + index));
            for contour in &glyph.contours {
                positions
                    .extend(corners(contour, letter.origin, letter.scale).iter().map(|corner| corner.at(at)));
            }
        }
        let normals = vec![Vec3::Z * facing; positions.len()];
        let uvs = positions.iter().map(|point| point.truncate() / self.size).collect();
        Mesh { normals, uvs, ..Mesh::new(Topology::Triangles, positions, indices) }
    }
}

impl Corner {
    fn new(point: Vec2, edges: [Vec2; 2]) -> Self {
        let outward = -(edges[0] + edges[1]).perp();
        let mitre = (outward / (1.0 + edges[0].dot(edges[1])).max(1e-6)).clamp_length_max(MITRE_LIMIT);
        Self { point, mitre }
    }

    fn at(&self, profile: Vec2) -> Vec3 {
        (self.point + self.mitre * profile.y).extend(0.0 - profile.x)
    }
}

fn corners(contour: &[Vec2], origin: Vec2, scale: Vec2) -> Vec<Corner> {
    let point = |i: usize| origin + contour[i % contour.len()] * scale;
    let edge = |i: usize| (point(i + 1) - point(i)).normalize_or_zero();
    (0..contour.len()).map(|i| Corner::new(point(i), [edge(i + contour.len() - 1), edge(i)])).collect()
}

/// The ribs along `path`. If it is `closed`, its last point repeats its first.
fn ribs(path: &[Vec2], crease_angle: f32, closed: bool) -> Vec<Rib> {
    let edges: Vec<Vec2> = path.windows(2).map(|pair| (pair[1] - pair[0]).normalize_or_zero()).collect();
    let (mut ribs, mut distance) = (Vec::new(), 0.0);
    for corner in 0..path.len() {
        let (arriving, leaving) = (corner.checked_sub(1).map(|i| edges[i]), edges.get(corner).copied());
        let before = arriving.or(edges.last().copied().filter(|_| closed));
        let after = leaving.or(edges.first().copied().filter(|_| closed));
        let smooth =
            before.zip(after).filter(|(a, b)| a.dot(*b) > crease_angle.min(std::f32::consts::PI).cos());
        let mut add = |direction, joined| ribs.push(Rib { corner, direction, distance, joined });
        if let Some((before, after)) = smooth {
            add((before + after).normalize_or_zero(), leaving.is_some());
        } else {
            arriving.into_iter().for_each(|direction| add(direction, false));
            leaving.into_iter().for_each(|direction| add(direction, true));
        }
        distance += path.get(corner + 1).map_or(0.0, |next| next.distance(path[corner]));
    }
    ribs
}
