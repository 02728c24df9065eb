//! Whether things touch. Two convex shapes are apart exactly when their shadows on some axis are.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3};

use crate::geometry::Aabb;

/// Corners may coincide, which makes a segment or a point.
pub type Triangle = [Vec3; 3];

fn edges([a, b, c]: [DVec3; 3]) -> [DVec3; 3] {
    [b - a, c - b, a - c]
}

fn shadow(corners: &[DVec3; 3], axis: DVec3) -> (f64, f64) {
    let along = DVec3::from(corners.map(|corner| corner.dot(axis)));
    (along.min_element(), along.max_element())
}

pub fn triangle_meets_box(triangle: &Triangle, bounds: &Aabb) -> bool {
    let (min, max) = (bounds.min.as_dvec3(), bounds.max.as_dvec3());
    let corners = triangle.map(|corner| corner.as_dvec3() - (min + max) / 2.0);
    let parts = |axis: DVec3| {
        let ((low, high), reach) = (shadow(&corners, axis), axis.abs().dot(max - min) / 2.0);
        low > reach || high < -reach
    };
    let edges = edges(corners);
    !(parts(edges[0].cross(edges[1]))
        || DVec3::AXES.iter().any(|&axis| parts(axis) || edges.iter().any(|edge| parts(edge.cross(axis)))))
}

/// Touching counts.
pub fn triangles_meet(a: &Triangle, b: &Triangle) -> bool {
    let [a, b] = [a, b].map(|triangle| triangle.map(|corner| corner.as_dvec3() - a[0].as_dvec3()));
    let parts = |axis: DVec3| {
        let (first, second) = (shadow(&a, axis), shadow(&b, axis));
        first.0 > second.1 || second.0 > first.1
    };
    let (edges_a, edges_b) = (edges(a), edges(b));
    let normals = [edges_a[0].cross(edges_a[1]), edges_b[0].cross(edges_b[1])];
    if normals.into_iter().any(parts) || edges_a.iter().any(|a| edges_b.iter().any(|b| parts(a.cross(*b)))) {
        return false;
    }
    // What lies in one plane is parted within it. Segments span that plane with their offset.
    let edges = [edges_a, edges_b];
    let edges = edges.as_flattened();
    let planes = normals.into_iter().chain(edges.iter().map(|edge| edge.cross(b[0])));
    let crossed = edges_a.iter().flat_map(|a| edges_b.map(|b| a.cross(b)));
    !(parts(b[0]) || planes.chain(crossed).any(|plane| edges.iter().any(|edge| parts(edge.cross(plane)))))
}

/// The ends of the segment that two triangles have in common, if they cross at an angle.
pub fn seam(a: &Triangle, b: &Triangle) -> Option<[Vec3; 2]> {
    let normal = |[a, b, c]: &Triangle| (b - a).cross(c - a).normalize_or_zero();
    let along = normal(a).cross(normal(b)).try_normalize()?;
    // Each triangle meets the other's plane in a stretch of the same line.
    let stretch = |own: &Triangle, other: &Triangle| {
        let heights = own.map(|corner| normal(other).dot(corner - other[0]));
        let mut points = [(0, 1), (1, 2), (2, 0)].into_iter().filter_map(|(from, to)| {
            let part = heights[from] / (heights[from] - heights[to]);
            (0.0..=1.0).contains(&part).then(|| own[from].lerp(own[to], part))
        });
        let first = points.next()?;
        Some(points.fold([first; 2], |[low, high], point| {
            [
                if along.dot(point - low) < 0.0 { point } else { low },
                if along.dot(point - high) > 0.0 { point } else { high },
            ]
        }))
    };
    let (a, b) = (stretch(a, b)?, stretch(b, a)?);
    Some([
        if along.dot(a[0] - b[0]) > 0.0 { a[0] } else { b[0] },
        if along.dot(a[1] - b[1]) < 0.0 { a[1] } else { b[1] },
    ])
}

/// Whether a surface is closed around a point: from there, it fills the whole sky.
pub fn encloses(surface: &[Triangle], point: Vec3) -> bool {
    let solid_angle = |triangle: &Triangle| {
        let [a, b, c] = triangle.map(|corner| (corner.as_dvec3() - point.as_dvec3()).normalize_or_zero());
        a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    surface.iter().map(solid_angle).sum::<f64>().abs() > TAU * 0.999
}

/// Calls `visit` with each box of `a` and box of `b` that overlap, by a sweep along the axis on
/// which they are most spread out. Each comparison costs one of `budget`. Tells whether it came to
/// the end, which it does not if the budget runs out or `visit` returns false.
pub fn overlapping_pairs(
    a: &[Aabb],
    b: &[Aabb],
    budget: &mut usize,
    visit: &mut dyn FnMut(usize, usize) -> bool,
) -> bool {
    let [around_a, around_b] = [a, b].map(|boxes| boxes.iter().fold(Aabb::EMPTY, |all, one| all.union(*one)));
    let common = around_a.intersection(around_b);
    let (sets, axis) = ([a, b], common.size().max_position());
    let mut starts = Vec::new();
    for (set, boxes) in sets.iter().enumerate() {
        let near = boxes.iter().enumerate().filter(|(_, bounds)| bounds.overlaps(&common));
        starts.extend(near.map(|(index, bounds)| (bounds.min[axis], set, index)));
    }
    starts.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut open: [Vec<usize>; 2] = Default::default();
    for (start, set, index) in starts {
        let others = sets[1 - set];
        open[1 - set].retain(|&other| others[other].max[axis] >= start);
        let Some(rest) = budget.checked_sub(open[1 - set].len()) else { return false };
        *budget = rest;
        for &other in open[1 - set].iter().filter(|&&other| others[other].overlaps(&sets[set][index])) {
            let (a, b) = if set == 0 { (index, other) } else { (other, index) };
            if !visit(a, b) {
                return false;
            }
        }
        open[set].push(index);
    }
    true
}
