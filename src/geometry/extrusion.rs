//! The surface that an outline sweeps along a path, with the frames that VRML97 lays down.

use glam::{Mat3, Quat, Vec2, Vec3, vec2, vec3};

use super::{Attribute, Polygons};

pub struct Extrusion<'a> {
    /// As X and Z.
    pub outline: &'a [Vec2],
    pub path: &'a [Vec3],
    /// These two hold a value for each point of the path, and repeat their last.
    pub scales: &'a [Vec2],
    pub turns: &'a [Quat],
    /// Whether the first and the last outline are filled.
    pub caps: [bool; 2],
}

/// Gives each missing vector the one before it, and those at the start the first that there is.
fn filled(vectors: Vec<Option<Vec3>>) -> Option<Vec<Vec3>> {
    let mut last = vectors.iter().find_map(|vector| *vector)?;
    let fill = |vector: Option<Vec3>| {
        last = vector.unwrap_or(last);
        last
    };
    Some(vectors.into_iter().map(fill).collect())
}

/// For each point of a path, Y along the path and Z across the plane in which it bends.
fn frames(path: &[Vec3]) -> Vec<Mat3> {
    let mut distinct = path.to_vec();
    distinct.dedup();
    let last = distinct.len() - 1;
    let closed = last > 1 && distinct[0] == distinct[last];
    let neighbours = |i: usize| {
        let before = if i == 0 && closed { last - 1 } else { i.saturating_sub(1) };
        let after = if i == last && closed { 1 } else { (i + 1).min(last) };
        (distinct[before] - distinct[i], distinct[after] - distinct[i])
    };
    let along = (0..=last).map(neighbours).map(|(before, after)| (after - before).try_normalize());
    let along = filled(along.collect()).unwrap_or(vec![Vec3::Y; last + 1]);
    let across = (0..=last).map(neighbours).map(|(before, after)| {
        let normal = after.normalize_or_zero().cross(before.normalize_or_zero());
        (normal.length() > 1e-5).then(|| normal.normalize())
    });
    let straight = || {
        let down = along[0].y < -0.999_999;
        vec![if down { Vec3::NEG_Z } else { Quat::from_rotation_arc(Vec3::Y, along[0]) * Vec3::Z }; last + 1]
    };
    let mut across = filled(across.collect()).unwrap_or_else(straight);
    for i in 1..=last {
        if across[i].dot(across[i - 1]) < 0.0 {
            across[i] = -across[i];
        }
    }
    let mut i = 0;
    let frame = |point: &Vec3| {
        i += usize::from(*point != distinct[i] && i < last);
        Mat3::from_cols(along[i].cross(across[i]), along[i], across[i])
    };
    path.iter().map(frame).collect()
}

/// How far along a line each of its points is, from 0 to 1.
fn progress(points: impl Iterator<Item = Vec3> + Clone) -> Vec<f32> {
    let mut total = 0.0;
    let step = |(a, b): (Vec3, Vec3)| {
        total += a.distance(b);
        total
    };
    let lengths: Vec<f32> = [0.0].into_iter().chain(points.clone().zip(points.skip(1)).map(step)).collect();
    lengths.into_iter().map(|length| length / total.max(f32::MIN_POSITIVE)).collect()
}

impl Extrusion<'_> {
    /// The sides, and then the caps. They have no normals yet, and the points of a seam come twice.
    pub fn polygons(&self, textured: bool) -> Polygons<'static> {
        let (columns, rows) = (self.outline.len(), self.path.len());
        if columns < 2 || rows < 2 {
            return Polygons::default();
        }
        let mut points = Vec::with_capacity(columns * rows);
        for (row, frame) in frames(self.path).into_iter().enumerate() {
            let scale = self.scales.get(row).or(self.scales.last()).copied().unwrap_or(Vec2::ONE);
            let turn = self.turns.get(row).or(self.turns.last()).copied().unwrap_or_default();
            let place = |point: Vec2| self.path[row] + frame * (turn * vec3(point.x, 0.0, point.y));
            points.extend(self.outline.iter().map(|&point| place(point * scale)));
        }
        let (s, t) = (
            progress(self.outline.iter().map(|point| point.extend(0.0))),
            progress(self.path.iter().copied()),
        );
        let (mut corners, mut uvs) = (Vec::new(), Vec::new());
        let mut face = |ring: &mut dyn Iterator<Item = (usize, Vec2)>| {
            for (point, uv) in ring.map(|(point, uv)| (point as i32, uv)).chain([(-1, Vec2::ZERO)]) {
                corners.push(point);
                uvs.extend(textured.then_some(uv));
            }
        };
        for (row, column) in (1..rows).flat_map(|row| (1..columns).map(move |column| (row, column))) {
            let quad = [(row - 1, column - 1), (row - 1, column), (row, column), (row, column - 1)];
            face(
                &mut quad.into_iter().map(|(row, column)| (row * columns + column, vec2(s[column], t[row]))),
            );
        }
        let rim = &self.outline[..columns - usize::from(self.outline[0] == self.outline[columns - 1])];
        let low = rim.iter().copied().fold(Vec2::MAX, Vec2::min);
        let size =
            (rim.iter().copied().fold(Vec2::MIN, Vec2::max) - low).max_element().max(f32::MIN_POSITIVE);
        let cap = |row: usize| {
            (0..rim.len()).map(move |column| (row * columns + column, (rim[column] - low) / size))
        };
        if self.caps[0] {
            face(&mut cap(0).rev());
        }
        if self.caps[1] {
            face(&mut cap(rows - 1));
        }
        let uvs = if textured { Attribute::PerCorner(uvs) } else { Attribute::Absent };
        Polygons { points: points.into(), corners: corners.into(), uvs, ..Polygons::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Topology;

    const SQUARE: [Vec2; 5] =
        [vec2(1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, -1.0), vec2(-1.0, 1.0), vec2(1.0, 1.0)];

    #[test]
    fn a_straight_prism_faces_outwards_whichever_way_it_runs() {
        for end in [Vec3::Y, Vec3::NEG_Y, Vec3::X, vec3(0.0, 0.6, 0.8)] {
            let path = [Vec3::ZERO, Vec3::ZERO, end, end * 3.0];
            let prism = Extrusion { outline: &SQUARE, path: &path, scales: &[], turns: &[], caps: [true; 2] };
            let mesh = prism.polygons(false).mesh(Topology::Triangles);
            let volume: f32 = mesh.triangles().map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
            assert!((volume - 12.0).abs() < 1e-4, "{volume} along {end}");
        }
    }

    #[test]
    fn the_frame_does_not_flip_where_the_path_bends_the_other_way() {
        let zigzag = [Vec3::ZERO, Vec3::Y, vec3(1.0, 2.0, 0.0), vec3(1.0, 3.0, 0.0)];
        assert!(frames(&zigzag).iter().all(|frame| frame.z_axis.abs_diff_eq(Vec3::NEG_Z, 1e-6)));
    }
}
