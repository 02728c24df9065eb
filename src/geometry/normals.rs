//! Makes normals for polygons: smooth across edges that bend less than a crease angle.

use glam::{Vec3, Vec3A, Vec4};
use rustc_hash::FxHashMap;

use super::polygons::runs;

/// A point with more faces than this is compared with only this many, which bounds the work.
const MAX_NEIGHBOURS: usize = 512;

/// Newell's normal of a polygon. Its length is twice the area.
pub fn newell(mut points: impl Iterator<Item = Vec3>) -> Vec3 {
    let Some(first) = points.next() else { return Vec3::ZERO };
    let add = |(sum, last): (Vec3, Vec3), point: Vec3| (sum + last.cross(point - first), point - first);
    points.fold((Vec3::ZERO, Vec3::ZERO), add).0
}

#[inline(always)]
pub(super) fn face_normal(points: &[Vec3], face: &[i32]) -> Vec3 {
    let point = |index: i32| points[index as usize];
    let normal = match *face {
        [a, b, c] => (point(b) - point(a)).cross(point(c) - point(a)),
        _ => newell(face.iter().map(|&index| point(index))),
    };
    // The square of the length of a tiny or huge face's normal needs the wider type.
    normal.try_normalize().unwrap_or_else(|| normal.as_dvec3().normalize_or_zero().as_vec3())
}

/// The normal at a face's first corner, or the whole face's where that corner has no area.
pub(super) fn corner_normal(points: &[Vec3], face: &[i32]) -> Vec3 {
    match *face {
        [first, next, .., last] => Some(face_normal(points, &[first, next, last])),
        _ => None,
    }
    .filter(|&normal| normal != Vec3::ZERO)
    .unwrap_or_else(|| face_normal(points, face))
}

/// For each point, the sum of its faces' normals, and their number.
#[inline(never)]
fn sums(points: &[Vec3], corners: &[i32], facing: impl Fn(&[Vec3], &[i32]) -> Vec3) -> Vec<Vec4> {
    let mut sums = vec![Vec4::ZERO; points.len()];
    for (_, face) in runs(corners) {
        let normal = facing(points, face);
        let counted = normal.extend(f32::from(normal != Vec3::ZERO));
        face.iter().for_each(|&point| sums[point as usize] += counted);
    }
    sums
}

fn means(sums: &[Vec4]) -> Vec<Vec3> {
    sums.iter().map(|sum| Vec3A::from_vec4(*sum).normalize_or_zero().into()).collect()
}

pub(super) struct Smoothing {
    /// For each point, the mean normal of its faces.
    pub means: Vec<Vec3>,
    /// `None` when no crease runs through any point.
    pub creases: Option<Creases>,
}

pub(super) struct Creases {
    threshold: f32,
    face_normals: Vec<Vec3>,
    /// For each point, its stretch of `faces`, which is empty where the mean serves.
    spans: Vec<(u32, u32)>,
    faces: Vec<u32>,
}

impl Smoothing {
    /// A grid has no creases.
    pub fn of_grid(points: &[Vec3], corners: &[i32]) -> Self {
        Self { means: means(&sums(points, corners, corner_normal)), creases: None }
    }

    /// With `weld`, points at the same place count as one.
    pub fn new(points: &[Vec3], corners: &[i32], crease_angle: f32, weld: bool) -> Self {
        if weld {
            let mut firsts = FxHashMap::with_capacity_and_hasher(points.len(), Default::default());
            let key = |point: &Vec3| (*point + Vec3::ZERO).to_array().map(f32::to_bits);
            let twins: Vec<usize> = points
                .iter()
                .enumerate()
                .map(|(index, point)| *firsts.entry(key(point)).or_insert(index))
                .collect();
            let corners: Vec<i32> = corners
                .iter()
                .map(|&corner| if corner < 0 { -1 } else { twins[corner as usize] as i32 })
                .collect();
            let mut welded = Self::new(points, &corners, crease_angle, false);
            welded.means = twins.iter().map(|&twin| welded.means[twin]).collect();
            if let Some(creases) = &mut welded.creases {
                creases.spans = twins.iter().map(|&twin| creases.spans[twin]).collect();
            }
            return welded;
        }

        // Faces within half the angle of their mean are within the whole angle of each other. Each
        // normal adds at most 1 to the length of their sum, so that length often shows it at once.
        let crease_angle = crease_angle.min(std::f32::consts::PI);
        let near = (crease_angle / 2.0).cos();
        let sums = sums(points, corners, face_normal);
        let means = means(&sums);
        if sums.iter().zip(&means).all(|(sum, mean)| sum.truncate().dot(*mean) >= sum.w - 1.0 + near) {
            return Self { means, creases: None };
        }
        drop(sums);

        let face_normals: Vec<Vec3> = runs(corners).map(|(_, face)| face_normal(points, face)).collect();
        let mut creased = vec![false; points.len()];
        for ((_, face), &normal) in runs(corners).zip(&face_normals) {
            for &point in face {
                if means[point as usize].dot(normal) < near && normal != Vec3::ZERO {
                    creased[point as usize] = true;
                }
            }
        }
        let creases =
            creased.contains(&true).then(|| Creases::new(corners, &creased, face_normals, crease_angle));
        Self { means, creases }
    }
}

impl Creases {
    fn new(corners: &[i32], creased: &[bool], face_normals: Vec<Vec3>, crease_angle: f32) -> Self {
        let mut spans = vec![(0, 0); creased.len()];
        for &point in corners.iter().filter(|&&point| point >= 0 && creased[point as usize]) {
            spans[point as usize].1 += 1;
        }
        let mut total = 0;
        for span in &mut spans {
            (*span, total) = ((total, total), total + span.1);
        }
        let mut faces = vec![0; total as usize];
        for (index, (_, face)) in runs(corners).enumerate() {
            for &point in face.iter().filter(|&&point| creased[point as usize]) {
                faces[spans[point as usize].1 as usize] = index as u32;
                spans[point as usize].1 += 1;
            }
        }
        Self { threshold: crease_angle.cos(), face_normals, spans, faces }
    }

    /// The normal of a face's corner, where the point's mean does not serve.
    #[inline]
    pub fn normal(&self, face: usize, point: usize) -> Option<Vec3> {
        let (start, end) = self.spans[point];
        if start == end {
            return None;
        }
        let own = Vec3A::from(self.face_normals[face]);
        let around = self.faces[start as usize..end as usize].iter().take(MAX_NEIGHBOURS);
        let normals = around.map(|&other| Vec3A::from(self.face_normals[other as usize]));
        let sum: Vec3A = normals.filter(|normal| normal.dot(own) > self.threshold).sum();
        Some(sum.try_normalize().unwrap_or(own).into())
    }
}
