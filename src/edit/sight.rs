//! Between the pixels of a canvas and the world. Pixels count from the top left corner.

use glam::{Mat3, Vec2, Vec3};

use crate::traverse::{Camera, Lens};

/// A matrix that shrinks one direction this much more than another counts as flattening it.
const FLAT: f32 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    pub camera: Camera,
    /// In CSS pixels.
    pub size: Vec2,
}

impl Sight {
    /// `None` behind the eye.
    pub fn pixel(&self, point: Vec3) -> Option<Vec2> {
        let point = self.camera.project(point, self.size.x / self.size.y)?;
        Some((point * Vec2::new(0.5, -0.5) + 0.5) * self.size).filter(|pixel| pixel.is_finite())
    }

    /// The origin and the unit direction.
    pub fn ray(&self, pixel: Vec2) -> (Vec3, Vec3) {
        self.camera.ray((pixel / self.size - 0.5) * Vec2::new(2.0, -2.0), self.size.x / self.size.y)
    }

    /// The width of a pixel at a point, in world units.
    pub fn pixel_size(&self, point: Vec3) -> f32 {
        self.camera.height_at((point - self.camera.position).dot(self.camera.forward())) / self.size.y
    }

    /// The unit vector from a point towards the eye.
    pub fn to_eye(&self, point: Vec3) -> Vec3 {
        match self.camera.lens {
            Lens::Perspective { .. } => (self.camera.position - point).normalize_or(Vec3::Z),
            Lens::Orthographic { .. } => -self.camera.forward(),
        }
    }

    /// The multiple of `along` that leads from `origin` to the point that appears nearest to a pixel.
    pub fn on_line(&self, pixel: Vec2, origin: Vec3, along: Vec3) -> Option<f32> {
        let start = self.pixel(origin)?;
        let step = along.try_normalize()? * self.pixel_size(origin) * 20.0;
        let way = (self.pixel(origin + step)? - start).try_normalize()?;
        let foot = start + way * way.dot(pixel - start);
        let across = self.ray(foot).1.cross(along).try_normalize()?;
        // The ray through the foot meets the line, so any plane around the line but its own will do.
        self.on_plane(foot, origin, along, across * along.length()).map(|found| found.x)
    }

    /// The multiples of `u` and `v` that lead from `origin` to the point under a pixel.
    pub fn on_plane(&self, pixel: Vec2, origin: Vec3, u: Vec3, v: Vec3) -> Option<Vec2> {
        let (eye, direction) = self.ray(pixel);
        let [a, b] = [u.try_normalize()?, v.try_normalize()?];
        let axes = Mat3::from_cols(a, b, -direction).as_dmat3();
        let found = (axes.inverse() * (eye.as_dvec3() - origin.as_dvec3())).as_vec3();
        let in_front = found.z > 0.0 || matches!(self.camera.lens, Lens::Orthographic { .. });
        (axes.determinant().abs() > 1e-4 && in_front)
            .then(|| found.truncate() / Vec2::new(u.length(), v.length()))
    }
}

/// The length of the longest column.
pub fn magnitude(matrix: &Mat3) -> f32 {
    matrix.x_axis.length().max(matrix.y_axis.length()).max(matrix.z_axis.length())
}

/// Whether the matrix leaves anything of a vector.
pub fn keeps(matrix: &Mat3, vector: Vec3) -> bool {
    (*matrix * vector).length() > FLAT * magnitude(matrix) * vector.length()
}

/// The fewest axes whose images span all that the matrix reaches: three, unless it flattens.
pub fn spanning_axes(matrix: &Mat3) -> Vec<usize> {
    let least = FLAT * magnitude(matrix);
    let mut rest = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
    let mut axes = Vec::new();
    while axes.len() < 3 {
        let longest = Vec3::from(rest.map(Vec3::length)).max_position();
        let Some(unit) = rest[longest].try_normalize().filter(|_| rest[longest].length() > least) else {
            break;
        };
        axes.push(longest);
        rest = rest.map(|column| column.reject_from_normalized(unit));
    }
    axes
}

/// The inverse. For a matrix that flattens, it leads to a point whose image is as near as any.
pub fn undo(matrix: &Mat3) -> Mat3 {
    let mut rows = [Vec3::ZERO; 3];
    match spanning_axes(matrix)[..] {
        [] => {}
        [i] => rows[i] = matrix.col(i) / matrix.col(i).length_squared(),
        [i, j] => {
            let (a, b) = (matrix.col(i), matrix.col(j));
            let duals = Mat3::from_cols(a, b, a.cross(b).normalize()).inverse();
            (rows[i], rows[j]) = (duals.row(0), duals.row(1));
        }
        _ => return matrix.as_dmat3().inverse().as_mat3(),
    }
    Mat3::from_cols(rows[0], rows[1], rows[2]).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn undoing_reaches_all_that_a_flat_matrix_reaches() {
        let turn = Mat3::from_axis_angle(Vec3::new(1.0, 2.0, 3.0).normalize(), 0.8);
        for (scale, rank) in
            [([2.0, -1.0, 0.1], 3), ([0.5, 0.5, 0.0], 2), ([0.0, 3.0, 0.0], 1), ([0.0; 3], 0)]
        {
            let matrix = turn * Mat3::from_diagonal(scale.into()) * turn;
            assert_eq!(spanning_axes(&matrix).len(), rank);
            assert!((matrix * undo(&matrix) * matrix).abs_diff_eq(matrix, 1e-5));
        }
    }

    #[test]
    fn the_sky_lies_on_no_floor() {
        let sight =
            Sight { camera: Camera::looking_at(Vec3::new(0.0, 1.0, 9.0), Vec3::Y), size: Vec2::splat(200.0) };
        let point = sight.pixel(Vec3::new(1.0, 0.0, 2.0)).unwrap();
        let found = sight.on_plane(point, Vec3::ZERO, Vec3::X * 2.0, Vec3::Z).unwrap();
        assert!(found.abs_diff_eq(Vec2::new(0.5, 2.0), 1e-4));
        assert_eq!(sight.on_plane(Vec2::new(100.0, 20.0), Vec3::ZERO, Vec3::X, Vec3::Z), None);
    }
}
