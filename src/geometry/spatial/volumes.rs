//! The sphere and the oriented box around a convex hull.

use glam::{Affine3A, DMat3, DVec3, Mat3A, Vec3};

use super::greatest;
use super::hull::{Hull, outline};
use crate::geometry::Aabb;

/// How many of the hull's largest faces a box is laid against, and how many turns it tries on each.
const FACES: usize = 12;
const TURNS: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ball {
    pub center: Vec3,
    pub radius: f32,
}

/// The point among one to four others that is equally far from each.
fn circumcenter(points: &[DVec3]) -> DVec3 {
    let to = |index: usize| points[index] - points[0];
    let half = |index| to(index).length_squared() / 2.0;
    let solve = |third: DVec3, reach: f64| {
        let rows = DMat3::from_cols(to(1), to(2), third).transpose();
        rows.inverse() * DVec3::new(half(1), half(2), reach)
    };
    points[0]
        + match points.len() {
            1 => DVec3::ZERO,
            2 => to(1) / 2.0,
            3 => solve(to(1).cross(to(2)), 0.0),
            _ => solve(to(3), half(3)),
        }
}

impl Ball {
    /// The smallest ball. It rests on at most four points, and takes in the furthest outsider
    /// until there is none.
    pub fn around(points: &[Vec3]) -> Self {
        let Some(first) = points.first() else { return Self::default() };
        let furthest = |from: DVec3| {
            points[greatest(points.len(), &|index| points[index].as_dvec3().distance_squared(from))]
                .as_dvec3()
        };
        let (mut support, mut center, mut radius) = (vec![first.as_dvec3()], first.as_dvec3(), 0.0);
        for _ in 0..64 {
            let outsider = furthest(center);
            if outsider.distance(center) <= radius * (1.0 + 1e-7) {
                break;
            }
            let old = std::mem::take(&mut support);
            radius = f64::INFINITY;
            for choice in (0..1_u32 << old.len()).filter(|choice| choice.count_ones() < 4) {
                let mut chosen = vec![outsider];
                chosen
                    .extend((0..old.len()).filter(|index| choice >> index & 1 != 0).map(|index| old[index]));
                let middle = circumcenter(&chosen);
                let reach =
                    old.iter().fold(outsider.distance(middle), |far, at| far.max(at.distance(middle)));
                if middle.is_finite() && reach < radius {
                    (support, center, radius) = (chosen, middle, reach);
                }
            }
        }
        Self { center: center.as_vec3(), radius: furthest(center).distance(center) as f32 }
    }
}

/// A box with axes of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OrientedBox {
    /// A rotation, from the box's space to that of the points.
    pub frame: Affine3A,
    pub bounds: Aabb,
}

impl OrientedBox {
    fn along(axes: Mat3A, points: &[Vec3]) -> Self {
        let back = axes.transpose();
        let frame = Affine3A { matrix3: axes, ..Affine3A::IDENTITY };
        Self { frame, bounds: Aabb::of(points.iter().map(|&point| back * point)) }
    }

    /// The smallest of the boxes that lie against a large face of the hull, or along an axis.
    /// The true optimum takes cubic time, and is seldom much smaller.
    pub fn around(hull: &Hull) -> Self {
        let points = &hull.vertices[..];
        let mut best = Self::along(Mat3A::IDENTITY, points);
        // The padding lets area decide among flat boxes, and length among thin ones.
        let padding = best.bounds.size().length() * 1e-4;
        let cost = |own: &Self| (own.bounds.size() + padding).as_dvec3().element_product();
        let mut normals: Vec<Vec3> = (0..hull.triangles.len()).map(|face| hull.normal(face)).collect();
        let mut tried = Vec3::AXES.to_vec();
        if let [a, b] = *points {
            tried.extend((b - a).try_normalize().map(|along| along.any_orthonormal_vector()));
        }
        for _ in 0..FACES {
            let largest = greatest(normals.len(), &|face| normals[face].length_squared().into());
            let Some(normal) = normals.get(largest).and_then(|normal| normal.try_normalize()) else { break };
            normals.retain(|other| other.normalize_or_zero().dot(normal).abs() < 0.999);
            tried.push(normal);
        }
        for normal in tried {
            let ring = outline(points, normal.as_dvec3());
            let turned = |edge: usize| {
                let across = normal.cross(ring[(edge + 1) % ring.len()] - ring[edge]).try_normalize()?;
                let along = across.cross(normal).try_normalize()?;
                Some(Mat3A::from_cols(along.into(), normal.cross(along).into(), normal.into()))
            };
            let area = |axes| (Self::along(axes, &ring).bounds.size() + padding).truncate().element_product();
            let stride = ring.len().div_ceil(TURNS).max(1);
            let edge = stride
                * greatest(ring.len().div_ceil(stride), &|turn| {
                    turned(turn * stride).map_or(f64::NEG_INFINITY, |axes| -f64::from(area(axes)))
                });
            let candidate = ring.get(edge).and_then(|_| turned(edge)).map(|axes| Self::along(axes, points));
            // A box that is no better than the last would only make the picture flicker.
            best = candidate.filter(|own| cost(own) < cost(&best) * 0.999).unwrap_or(best);
        }
        best
    }
}
