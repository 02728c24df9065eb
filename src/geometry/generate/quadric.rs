//! The general quadric, by marching tetrahedra.

use glam::{DMat4, DVec3, UVec3, uvec3};
use rustc_hash::FxHashMap;

use super::Surface;

/// A crossing that lies within this fraction of an edge from a grid point joins the others around that
/// point, which leaves no slivers.
const SNAP: f64 = 0.25;

/// The six tetrahedra around a cell's diagonal. Each number's bits are a corner's X, Y and Z, and all
/// are in right-handed order.
const TETRAHEDRA: [[u32; 4]; 6] =
    [[0, 1, 3, 7], [0, 3, 2, 7], [0, 2, 6, 7], [0, 6, 4, 7], [0, 4, 5, 7], [0, 5, 1, 7]];

/// The orders of four corners that keep a tetrahedron right-handed, enough to bring any one corner
/// or any two to the front.
const ORDERS: [[usize; 4]; 6] =
    [[0, 1, 2, 3], [1, 2, 0, 3], [2, 3, 0, 1], [3, 0, 2, 1], [0, 2, 3, 1], [1, 3, 2, 0]];

struct Marcher {
    form: DMat4,
    reach: f64,
    cells: u32,
    surface: Surface,
    /// By edge, or by one grid point twice. With how far along its edge the point was found.
    crossings: FxHashMap<(UVec3, UVec3), (u32, f64)>,
}

/// The part of Ax² + 2Bxy + 2Cxz + 2Dx + Ey² + 2Fyz + 2Gy + Hz² + 2Iz + J = 0 that lies within `reach`
/// of the origin along each axis. Every point lies on the quadric, and has its true normal.
pub fn quadric([a, b, c, d, e, f, g, h, i, j]: [f64; 10], reach: f64, cells: u32) -> Surface {
    // Either sign gives the same surface, and this one makes an ellipsoid face outwards.
    let sign = if a + e + h < 0.0 { -1.0 } else { 1.0 };
    let form = DMat4::from_cols_array(&[a, b, c, d, b, e, f, g, c, f, h, i, d, g, i, j]) * sign;
    let mut marcher =
        Marcher { form, reach, cells, surface: Surface::default(), crossings: FxHashMap::default() };
    let count = cells + 1;
    let node = |index: u32, count: u32| uvec3(index % count, index / count % count, index / count / count);
    let inside: Vec<bool> =
        (0..count.pow(3)).map(|index| marcher.value(marcher.position(node(index, count))) < 0.0).collect();
    let is_inside = |node: UVec3| inside[(node.x + count * (node.y + count * node.z)) as usize];
    for cell in (0..cells.pow(3)).map(|index| node(index, cells)) {
        let corner = |bits: u32| cell + node(bits, 2);
        if (1..8).any(|bits| is_inside(corner(bits)) != is_inside(cell)) {
            TETRAHEDRA.iter().for_each(|corners| marcher.cut(corners.map(corner), &is_inside));
        }
    }
    even_out(&mut marcher.surface);
    let normal = |point: &DVec3| (form * point.extend(1.0)).truncate().normalize_or(DVec3::Y);
    Surface { normals: marcher.surface.points.iter().map(normal).collect(), ..marcher.surface }
}

/// Joining crossings can flatten a triangle until it tips over. Such a triangle has a very wide angle,
/// so turning each edge that fails Delaunay's test sets it right.
fn even_out(surface: &mut Surface) {
    let triangles: Vec<[u32; 3]> = surface.triangles().collect();
    let sides = |[a, b, c]: [u32; 3]| [((a, b), c), ((b, c), a), ((c, a), b)];
    let mut opposite: FxHashMap<(u32, u32), u32> = triangles.iter().copied().flat_map(sides).collect();
    // Where more than two triangles meet in an edge, as they may at a cone's tip, nothing is turned.
    if opposite.len() != triangles.len() * 3 {
        return;
    }
    let at = |index: u32| surface.points[index as usize];
    let angle = |apex: u32, a: u32, b: u32| (at(a) - at(apex)).angle_between(at(b) - at(apex));
    let mut pending: Vec<(u32, u32)> = triangles.iter().copied().flat_map(sides).map(|side| side.0).collect();
    // The bound on the steps keeps rounding from turning one edge back and forth for ever.
    for _ in 0..triangles.len() * 30 {
        let Some((a, b)) = pending.pop() else { break };
        let (Some(&c), Some(&d)) = (opposite.get(&(a, b)), opposite.get(&(b, a))) else { continue };
        let is_new = c != d && !opposite.contains_key(&(c, d)) && !opposite.contains_key(&(d, c));
        if is_new && angle(c, a, b) + angle(d, a, b) > std::f64::consts::PI + 0.1 {
            opposite.remove(&(a, b));
            opposite.remove(&(b, a));
            opposite.extend([[c, a, d], [d, b, c]].into_iter().flat_map(sides));
            pending.extend([(c, a), (a, d), (d, b), (b, c)]);
        }
    }
    let firsts = opposite.into_iter().filter(|&((a, b), c)| a < b && a < c);
    let mut triangles: Vec<[u32; 3]> = firsts.map(|((a, b), c)| [a, b, c]).collect();
    triangles.sort_unstable();
    surface.corners.clear();
    triangles.iter().for_each(|triangle| surface.add_face(triangle));
}

impl Marcher {
    fn position(&self, node: UVec3) -> DVec3 {
        (node.as_dvec3() / f64::from(self.cells) * 2.0 - 1.0) * self.reach
    }

    fn value(&self, point: DVec3) -> f64 {
        point.extend(1.0).dot(self.form * point.extend(1.0))
    }

    fn cut(&mut self, corners: [UVec3; 4], is_inside: &dyn Fn(UVec3) -> bool) {
        for [a, b, c, d] in ORDERS.map(|order| order.map(|index| corners[index])) {
            let edges: &[(UVec3, UVec3)] = match [a, b, c, d].map(is_inside) {
                [true, false, false, false] => &[(a, b), (a, c), (a, d)],
                [false, true, true, true] => &[(b, a), (d, a), (c, a)],
                [true, true, false, false] => &[(a, c), (a, d), (b, d), (b, c)],
                _ => continue,
            };
            let face: Vec<u32> =
                edges.iter().map(|&(inside, outside)| self.crossing(inside, outside)).collect();
            return face[1..].windows(2).for_each(|pair| self.surface.add_face(&[face[0], pair[0], pair[1]]));
        }
    }

    fn crossing(&mut self, inside: UVec3, outside: UVec3) -> u32 {
        let (from, to) = (self.position(inside), self.position(outside));
        // Along the edge the function is at² + bt + c, and it has exactly one root from 0 to 1.
        let along = (to - from).extend(0.0);
        let (a, c) = (along.dot(self.form * along), self.value(from));
        let b = self.value(to) - a - c;
        let root = (-2.0 * c / (b + (b * b - 4.0 * a * c).max(0.0).sqrt())).clamp(0.0, 1.0);
        let root = if root.is_nan() { 0.0 } else { root };
        let (near, far, distance) =
            if root < 0.5 { (inside, outside, root) } else { (outside, inside, 1.0 - root) };
        // A point on a wall of the box stays on it, so that the border is clean.
        let keeps_to_walls =
            (0..3).all(|axis| !near[axis].is_multiple_of(self.cells) || near[axis] == far[axis]);
        let snaps = distance < 1e-9 || distance < SNAP && keeps_to_walls;
        let (key, point) = (if snaps { (near, near) } else { (inside, outside) }, from.lerp(to, root));
        let known = self.crossings.entry(key).or_insert_with(|| (self.surface.add_point(point), distance));
        if distance < known.1 {
            (self.surface.points[known.0 as usize], known.1) = (point, distance);
        }
        known.0
    }
}
