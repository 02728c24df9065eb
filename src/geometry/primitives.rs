//! The cube, sphere, cone and cylinder that fit the box from -1 to 1, with Y as their axis.
//! Textures wrap anticlockwise from the back.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

use super::{Attribute, Normals, Polygons, Rgba};

/// A solid that is put together from numbered parts.
#[derive(Default)]
pub struct Solid {
    points: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    parts: Vec<usize>,
    corners: Vec<i32>,
}

/// The point of the unit circle at a fraction of the way round.
fn around(fraction: f32) -> Vec3 {
    let (sin, cos) = (fraction.fract() * TAU).sin_cos();
    vec3(-sin, 0.0, -cos)
}

impl Solid {
    /// The parts are the front, back, left, right, top and bottom.
    pub fn cube() -> Self {
        let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
        let mut solid = Self::default();
        for (part, (right, up)) in [(x, y), (-x, y), (z, y), (-z, y), (x, -z), (x, z)].into_iter().enumerate()
        {
            let normal = right.cross(up);
            let corner =
                |uv: Vec2| (normal + right * (2.0 * uv.x - 1.0) + up * (2.0 * uv.y - 1.0), normal, uv);
            solid.sheet(part, 1, 1, corner);
        }
        solid
    }

    pub fn sphere(slices: usize, stacks: usize) -> Self {
        let mut solid = Self::default();
        solid.sheet(0, slices, stacks, |uv| {
            let radius = if uv.y == 1.0 { 0.0 } else { (uv.y * PI).sin() };
            let point = around(uv.x) * radius - Vec3::Y * (uv.y * PI).cos();
            (point, point, uv)
        });
        solid
    }

    /// A cylinder, or a cone when `top_radius` is 0. The parts are the sides and then each cap.
    pub fn tube(slices: usize, top_radius: f32, sides: bool, top: bool, bottom: bool) -> Self {
        let mut solid = Self::default();
        if sides {
            solid.sheet(0, slices, 1, |uv| {
                let point = around(uv.x) * (1.0 + (top_radius - 1.0) * uv.y) + Vec3::Y * (2.0 * uv.y - 1.0);
                (point, around(uv.x) * 2.0 + Vec3::Y * (1.0 - top_radius), uv)
            });
        }
        for (wanted, part, y) in [(top, 1, 1.0), (bottom, if top_radius > 0.0 { 2 } else { 1 }, -1.0)] {
            for slice in (0..slices).filter(|_| wanted) {
                let rim = around(if y > 0.0 { slice } else { slices - slice } as f32 / slices as f32);
                solid.corners.push(solid.points.len() as i32);
                solid.vertex(part, (rim + Vec3::Y * y, Vec3::Y * y, vec2(rim.x, -y * rim.z) / 2.0 + 0.5));
            }
            solid.corners.push(-1);
        }
        solid
    }

    fn vertex(&mut self, part: usize, (point, normal, uv): (Vec3, Vec3, Vec2)) {
        self.points.push(point);
        self.normals.push(normal);
        self.uvs.push(uv);
        self.parts.push(part);
    }

    /// Adds a grid of quadrilaterals over the unit square, from the top down. Those at a pole are triangles.
    fn sheet(&mut self, part: usize, columns: usize, rows: usize, at: impl Fn(Vec2) -> (Vec3, Vec3, Vec2)) {
        let first = self.points.len();
        for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
            self.vertex(part, at(vec2(column as f32 / columns as f32, row as f32 / rows as f32)));
        }
        for cell in (0..rows)
            .rev()
            .flat_map(|row| (0..columns).map(move |column| first + row * (columns + 1) + column))
        {
            let mut quad = vec![cell, cell + 1, cell + columns + 2, cell + columns + 1];
            quad.dedup_by_key(|&mut corner| self.points[corner]);
            self.corners.extend(quad.into_iter().map(|corner| corner as i32).chain([-1]));
        }
    }

    /// `colors` gives each part its own, unless it is empty.
    pub fn polygons(self, colors: &[Rgba], textured: bool) -> Polygons<'static> {
        let color = |&part: &usize| colors[part.min(colors.len() - 1)];
        Polygons {
            colors: if colors.is_empty() {
                Attribute::Absent
            } else {
                Attribute::PerPoint(self.parts.iter().map(color).collect())
            },
            uvs: if textured { Attribute::PerPoint(self.uvs.into()) } else { Attribute::Absent },
            normals: Normals::Given(Attribute::PerPoint(self.normals.into())),
            points: self.points.into(),
            corners: self.corners.into(),
            ..Polygons::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Topology;

    #[test]
    fn each_solid_faces_outwards_and_has_its_volume() {
        let tube = |top_radius, top| Solid::tube(200, top_radius, true, top, true);
        for (solid, volume) in [
            (Solid::cube(), 8.0),
            (Solid::sphere(200, 100), 4.0 * PI / 3.0),
            (tube(1.0, true), TAU),
            (tube(0.0, false), TAU / 3.0),
        ] {
            let mesh = solid.polygons(&[], false).mesh(Topology::Triangles);
            let measured: f32 = mesh.triangles().map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
            assert!((measured / volume - 1.0).abs() < 1e-3, "{measured} against {volume}");
        }
    }
}
