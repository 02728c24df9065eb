//! Fills one polygon, which may be concave, with triangles that keep its winding.

use earcut::Earcut;
use glam::{Vec2, Vec3};

use super::newell;

/// A polygon with more corners is not worth searching for its roundest triangles.
const MAX_ROUNDED: usize = 16;

/// Holds scratch space between polygons.
#[derive(Default)]
pub(super) struct Triangulator {
    /// Whether a quadrilateral is split from its first corner whenever it can be.
    from_first: bool,
    /// Whether colours show how a convex polygon is split, so that a fan will not do.
    rounded: bool,
    earcut: Earcut<f64>,
    flat: Vec<Vec2>,
    triangles: Vec<u32>,
}

impl Triangulator {
    pub fn new(from_first: bool, rounded: bool) -> Self {
        Self { from_first, rounded, ..Self::default() }
    }

    /// Appends the triangles of the polygon whose corners are the vertices `corners`.
    #[inline]
    pub fn fill(&mut self, positions: &[Vec3], corners: &[u32], out: &mut Vec<u32>) {
        match *corners {
            [a, b, c] => out.extend([a, b, c]),
            [a, b, c, d] => {
                let points = [a, b, c, d].map(|corner| positions[corner as usize]);
                out.extend(split([a, b, c, d], splits_at_first(points, self.from_first)));
            }
            [_, _, _, _, _, ..] => self.fill_large(positions, corners, out),
            _ => {}
        }
    }

    fn fill_large(&mut self, positions: &[Vec3], corners: &[u32], out: &mut Vec<u32>) {
        let points = corners.iter().map(|&corner| positions[corner as usize]);
        let origin = positions[corners[0] as usize];
        let normal = newell(points.clone()).try_normalize().unwrap_or(Vec3::Z);
        let across = normal.any_orthonormal_vector();
        let up = normal.cross(across);
        self.flat.clear();
        self.flat
            .extend(points.map(|point| Vec2::new((point - origin).dot(across), (point - origin).dot(up))));

        if self.rounded && corners.len() <= MAX_ROUNDED && is_convex(&self.flat) {
            return fill_rounded(positions, corners, normal, out);
        }

        // A fan is right whenever each of its triangles turns the same way.
        let fans = self.flat[1..].windows(2).all(|pair| pair[0].perp_dot(pair[1]) >= 0.0);
        self.triangles.clear();
        if !fans && self.flat.iter().all(|point| point.is_finite()) && !is_tangle(&self.flat) {
            self.earcut.earcut(
                self.flat.iter().map(|point| point.as_dvec2().into()),
                &[],
                &mut self.triangles,
            );
        }
        if self.triangles.is_empty() {
            return out.extend(corners[1..].windows(2).flat_map(|pair| [corners[0], pair[0], pair[1]]));
        }
        for &[a, b, c] in self.triangles.as_chunks().0 {
            let [pa, pb, pc] = [a, b, c].map(|corner| self.flat[corner as usize]);
            let order = if (pb - pa).perp_dot(pc - pa) >= 0.0 { [a, b, c] } else { [a, c, b] };
            out.extend(order.map(|corner| corners[corner as usize]));
        }
    }
}

/// Whether an outline of very many corners runs across itself as often as one through a cloud of points does.
/// No filling of that is right, and the search for one takes minutes.
fn is_tangle(ring: &[Vec2]) -> bool {
    let reach = || ring.iter().map(|point| point.length()).fold(0.0, f32::max);
    let length = || ring.windows(2).map(|side| f64::from(side[0].distance(side[1]))).sum::<f64>();
    ring.len() > 10_000 && length() / f64::from(reach()) * ring.len() as f64 > 5e8
}

fn is_convex(ring: &[Vec2]) -> bool {
    let at = |index: usize| ring[index % ring.len()];
    (0..ring.len()).all(|index| (at(index + 1) - at(index)).perp_dot(at(index + 2) - at(index + 1)) > 0.0)
}

/// Cuts off the corner with the smallest circle first, as seen along the axis nearest to the normal.
/// Coin3D splits a face in this way when it may be concave.
fn fill_rounded(positions: &[Vec3], corners: &[u32], normal: Vec3, out: &mut Vec<u32>) {
    let across = Vec3::ONE - Vec3::AXES[normal.abs().max_position()];
    let seen = |corner: u32| positions[corner as usize] * across;
    let mut ring = corners.to_vec();
    while ring.len() > 4 {
        let ear = |start: usize| [0, 1, 2].map(|step| ring[(start + step) % ring.len()]);
        let size = |start: usize| {
            let [a, b, c] = ear(start).map(seen);
            circle(a, b, c)
        };
        let best =
            (1..ring.len()).fold(0, |best, next| if size(next) < TIE * size(best) { next } else { best });
        out.extend(ear(best));
        ring.rotate_left(best);
        ring.remove(1);
    }
    if let [a, b, c, d] = ring[..] {
        out.extend(split([a, b, c, d], splits_at_first([a, b, c, d].map(seen), false)));
    }
}

#[inline]
fn split([a, b, c, d]: [u32; 4], at_first: bool) -> [u32; 6] {
    if at_first { [a, b, c, a, c, d] } else { [b, c, d, b, d, a] }
}

/// A circle counts as smaller only below this share of another, so that rounding decides nothing.
const TIE: f32 = 0.9999;

/// The square of the diameter of the circle through a triangle's corners.
fn circle(a: Vec3, b: Vec3, c: Vec3) -> f32 {
    a.distance_squared(b) / (b - a).cross(c - a).length_squared()
        * b.distance_squared(c)
        * c.distance_squared(a)
}

/// Whether a quadrilateral's diagonal runs from its first corner. A concave one leaves no choice.
/// Otherwise the rounder triangles win, and in a rectangle the other diagonal, as in OpenGL's quads.
#[inline]
fn splits_at_first([a, b, c, d]: [Vec3; 4], preferred: bool) -> bool {
    let holds = |a: Vec3, b: Vec3, c: Vec3, d: Vec3| (b - a).cross(c - a).dot((c - a).cross(d - a)) > 0.0;
    match (holds(a, b, c, d), holds(b, c, d, a)) {
        (true, true) if !preferred => {
            circle(a, b, c).max(circle(c, d, a)) < TIE * circle(b, c, d).max(circle(d, a, b))
        }
        (first, second) => first || (preferred && !second),
    }
}
