//! A part's area, centroid and principal axes, which do not depend on how it is cut into triangles.

use glam::{DMat3, DVec3, Mat3A, Vec3A};

use super::part::Part;
use crate::geometry::Topology;

#[derive(Clone, Debug)]
pub struct Moments {
    /// The area of faces or the length of lines. Points have none.
    pub measure: f32,
    pub center: Vec3A,
    /// The principal axes, as columns, and the part's extent along each. The longest comes first.
    pub axes: Mat3A,
    pub extents: Vec3A,
}

fn outer(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

impl Moments {
    pub fn of(part: &Part) -> Self {
        let origin = part.bounds.center();
        let (mut measure, mut total, mut first, mut second) = (0.0, 0.0, DVec3::ZERO, DMat3::ZERO);
        for facet in part.facets() {
            let [a, b, c] = part.corners(facet).map(|corner| (corner - origin).as_dvec3());
            let (own, mean, square) = match part.mesh.topology {
                Topology::Triangles => {
                    let square = (outer(a) + outer(b) + outer(c) + outer(a + b + c)) / 12.0;
                    ((b - a).cross(c - a).length() / 2.0, (a + b + c) / 3.0, square)
                }
                _ => (a.distance(b), (a + b) / 2.0, (outer(a) + outer(b) + outer(a + b)) / 6.0),
            };
            // What has no area at all still has a middle.
            let weight = own + 1e-100;
            (measure, total) = (measure + own, total + weight);
            (first, second) = (first + mean * weight, second + square * weight);
        }
        let center = first / total;
        let (axes, spreads) = eigen(second / total - outer(center));
        let extents = (spreads.max(DVec3::ZERO) * 12.0).map(f64::sqrt).as_vec3a();
        // A solid that is squashed flat covers its shadow twice.
        let is_squashed = part.mesh.topology == Topology::Triangles
            && part.mesh.bounds.size().min_element() > 0.0
            && part.extents().min_element() <= 1e-3 * part.size()
            && extents.z <= 2e-3 * part.size();
        let measure = if is_squashed { measure / 2.0 } else { measure } as f32;
        Self { measure, center: origin + center.as_vec3a(), axes: axes.as_mat3().into(), extents }
    }
}

/// The eigenvectors and falling eigenvalues of a symmetric matrix, by Jacobi's rotations.
fn eigen(mut matrix: DMat3) -> (DMat3, DVec3) {
    let mut vectors = DMat3::IDENTITY;
    for (p, q) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(18) {
        let (off, gap) = (matrix.col(p)[q], matrix.col(p)[p] - matrix.col(q)[q]);
        // Noise must not turn the axes of a part that is the same all round.
        if off.abs() > 1e-5 * (matrix.col(p)[p] + matrix.col(q)[q]).abs() {
            let (sin, cos) = ((2.0 * off / gap).atan() / 2.0).sin_cos();
            let mut turn = DMat3::IDENTITY;
            (turn.col_mut(p)[p], turn.col_mut(p)[q]) = (cos, sin);
            (turn.col_mut(q)[p], turn.col_mut(q)[q]) = (-sin, cos);
            (matrix, vectors) = (turn.transpose() * matrix * turn, vectors * turn);
        }
    }
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| matrix.col(b)[b].total_cmp(&matrix.col(a)[a]));
    let [x, y, z] = order.map(|index| vectors.col(index));
    (DMat3::from_cols(x, y, z), order.map(|index| matrix.col(index)[index]).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turned_diagonal_matrix_gives_back_its_axes() {
        let turn = DMat3::from_axis_angle(DVec3::new(1.0, 2.0, 3.0).normalize(), 0.9);
        let (axes, values) = eigen(turn * DMat3::from_diagonal(DVec3::new(1.0, 9.0, 4.0)) * turn.transpose());
        assert!(values.abs_diff_eq(DVec3::new(9.0, 4.0, 1.0), 1e-6), "{values}");
        assert!(axes.x_axis.dot(turn.y_axis).abs() > 0.999_999);
    }
}
