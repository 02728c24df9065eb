//! The matrix that each kind of transform node stands for.

use glam::{Affine3A, Mat3A, Mat4, Quat, Vec3, Vec3A};

use crate::scene::Motion;
use crate::schema::{Field, Kind};
use crate::syntax::Node;

/// The length in metres of each value of `Units`.
const METRES: [f32; 14] =
    [1.0, 0.01, 1e-3, 1e-6, 1e-6, 1e-9, 1e-10, 1e3, 0.3048, 0.0254, 3.527_778e-4, 0.9144, 1609.344, 1852.0];

pub(super) fn metres(units: i32) -> f32 {
    METRES.get(units as usize).copied().unwrap_or(1.0)
}

/// One factor of an object's matrix.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Shift(Vec3),
    Times(Affine3A),
    Move(Motion),
}

impl Step {
    #[inline(always)]
    pub fn after(&self, matrix: Affine3A, time: f64) -> Affine3A {
        match self {
            Self::Shift(by) => Affine3A { translation: matrix.transform_point3a((*by).into()), ..matrix },
            Self::Times(factor) => matrix * *factor,
            Self::Move(motion) => matrix * motion.matrix(time),
        }
    }
}

/// The matrix of a transform that depends on nothing but its fields and the clock.
#[inline(never)]
pub fn local_matrix(node: &Node, time: f64) -> Affine3A {
    match node.kind.spec().behaviour {
        Kind::Translation => Affine3A::from_translation(shift(node)),
        Kind::Rotation => Affine3A::from_quat(rotation(node, Field::rotation).unwrap_or_default()),
        Kind::Scale => Affine3A::from_scale(vector(node, Field::scaleFactor).unwrap_or(Vec3::ONE)),
        Kind::RotationXYZ if !node.is_ignored(Field::angle) => Affine3A::from_axis_angle(
            Vec3::AXES[node.int(Field::axis).clamp(0, 2) as usize],
            node.float(Field::angle),
        ),
        Kind::MatrixTransform | Kind::TextureMatrixTransform if !node.is_ignored(Field::matrix) => {
            affine(node.array(Field::matrix))
        }
        Kind::Rotor | Kind::Pendulum | Kind::Shuttle => Motion::of(node).matrix(time),
        Kind::Transform | Kind::Texture3Transform | Kind::Dragger => composed(node, Field::scaleFactor),
        Kind::VRMLTransform => composed(node, Field::scale),
        _ => Affine3A::IDENTITY,
    }
}

#[inline]
pub(super) fn shift(node: &Node) -> Vec3 {
    vector(node, Field::translation).unwrap_or_default()
}

#[inline]
fn vector(node: &Node, field: Field) -> Option<Vec3> {
    (node.has(field) && !node.is_ignored(field)).then(|| node.vec3(field))
}

#[inline]
fn rotation(node: &Node, field: Field) -> Option<Quat> {
    (node.has(field) && !node.is_ignored(field)).then(|| node.rotation(field))
}

/// Scales along `scaleOrientation` and rotates, both about `center`, and then translates.
fn composed(node: &Node, scale: Field) -> Affine3A {
    let mut matrix3 = rotation(node, Field::rotation).map_or(Mat3A::IDENTITY, Mat3A::from_quat);
    if let Some(scale) = vector(node, scale) {
        matrix3 *= match rotation(node, Field::scaleOrientation).map(Mat3A::from_quat) {
            Some(axes) => axes * Mat3A::from_diagonal(scale) * axes.transpose(),
            None => Mat3A::from_diagonal(scale),
        };
    }
    let mut translation = Vec3A::from(shift(node));
    if let Some(center) = vector(node, Field::center).map(Vec3A::from) {
        translation += center - matrix3 * center;
    }
    Affine3A { matrix3, translation }
}

/// A file's 16 numbers, with the translation at 12 to 14. Perspective terms are dropped.
pub(super) fn affine(numbers: [f32; 16]) -> Affine3A {
    let weight = if numbers[15] == 0.0 { 1.0 } else { numbers[15] };
    Affine3A::from_mat4(Mat4::from_cols_array(&numbers) / weight)
}

/// The rotation and translation of `matrix`, with one scale for all axes, as an AntiSquish leaves it.
pub(super) fn unsquished(matrix: Affine3A, sizing: &str) -> Affine3A {
    if !matrix.matrix3.inverse().is_finite() {
        return matrix;
    }
    // Averaging a matrix with its inverse transpose converges on the nearest rotation.
    let start = matrix.matrix3 / matrix.matrix3.determinant().abs().cbrt();
    let rotation = (0..24).fold(start, |near, _| (near + near.inverse().transpose()) * 0.5);
    let axes = matrix.matrix3;
    let scales = Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
    let scale = match sizing {
        "X" => scales.x,
        "Y" => scales.y,
        "Z" => scales.z,
        "BIGGEST_DIMENSION" => scales.max_element(),
        "SMALLEST_DIMENSION" => scales.min_element(),
        "LONGEST_DIAGONAL" => [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]]
            .map(|[y, z]| (axes * Vec3A::new(1.0, y, z)).length())
            .into_iter()
            .fold(0.0, f32::max),
        _ => scales.element_sum() / 3.0,
    };
    Affine3A { matrix3: rotation * scale, translation: matrix.translation }
}
