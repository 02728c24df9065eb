//! The elementary motions that every transform is made of.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Mat3, Mat3A, Mat4, Quat, Vec3};

use crate::edit::{number, numbers, tidy};
use crate::schema::{Field, Kind};
use crate::syntax::Node;
use crate::traverse::local_matrix;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Translate(Vec3),
    /// About a unit axis, in radians.
    Rotate(Vec3, f32),
    Scale(Vec3),
    Matrix(Affine3A),
}

/// A motion, with its job in a Transform.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    pub motion: Motion,
    pub role: &'static str,
}

/// The product, with the first motion on the left.
pub fn product(motions: impl IntoIterator<Item = Motion>) -> Affine3A {
    motions.into_iter().fold(Affine3A::IDENTITY, |product, motion| product * motion.matrix())
}

/// Whether a matrix flattens space, however large or small it makes things.
pub fn is_singular(matrix: &Affine3A) -> bool {
    let Mat3A { x_axis, y_axis, z_axis } = matrix.matrix3;
    let [x, y, z] = [x_axis, y_axis, z_axis].map(glam::Vec3A::normalize_or_zero);
    x.cross(y).dot(z).abs() < 1e-6 || !matrix.inverse().is_finite()
}

/// The index of the coordinate axis that a unit vector points along.
pub fn principal(axis: Vec3) -> Option<usize> {
    Vec3::AXES.iter().position(|&unit| axis.abs_diff_eq(unit, 1e-5))
}

impl Motion {
    /// A turn about minus X reads better as the opposite turn about X.
    fn rotation(axis: Vec3, angle: f32) -> Self {
        match axis.try_normalize() {
            Some(axis) if principal(-axis).is_some() => Self::Rotate(-axis, -angle),
            Some(axis) => Self::Rotate(axis, angle),
            None => Self::Rotate(Vec3::Z, 0.0),
        }
    }

    fn written_rotation(node: &Node, field: Field) -> Self {
        let [x, y, z, angle] = node.array(field);
        Self::rotation(Vec3::new(x, y, z), angle)
    }

    /// A turn of no angle has no axis of its own, and keeps `usual`.
    fn of_quaternion(turn: Quat, usual: Vec3) -> Self {
        let angle = 2.0 * turn.xyz().length().atan2(turn.w);
        let axis = turn.xyz().try_normalize().unwrap_or(usual);
        Self::rotation(axis, if angle > PI { angle - TAU } else { angle })
    }

    /// The simplest motion with a matrix.
    pub fn of(matrix: Affine3A) -> Self {
        let linear = Mat3::from(matrix.matrix3);
        let scale = Vec3::new(linear.x_axis.x, linear.y_axis.y, linear.z_axis.z);
        let near = |other: Mat3| linear.abs_diff_eq(other, 2e-6 * scale.abs().max_element());
        if near(Mat3::IDENTITY) {
            Self::Translate(matrix.translation.into())
        } else if near(Mat3::from_diagonal(scale)) && matrix.translation.length() < 1e-6 {
            Self::Scale(scale)
        } else {
            Self::Matrix(matrix)
        }
    }

    pub fn matrix(self) -> Affine3A {
        match self {
            Self::Translate(by) => Affine3A::from_translation(by),
            Self::Rotate(axis, angle) => Affine3A::from_axis_angle(axis, angle),
            Self::Scale(by) => Affine3A::from_scale(by),
            Self::Matrix(matrix) => matrix,
        }
    }

    /// A part of the way, from 0 for none to 1 for all.
    #[must_use]
    pub fn partly(self, amount: f32) -> Self {
        match self {
            _ if amount >= 1.0 => self,
            Self::Translate(by) => Self::Translate(by * amount),
            Self::Rotate(axis, angle) => Self::Rotate(axis, angle * amount),
            Self::Scale(by) => Self::Scale(Vec3::ONE.lerp(by, amount)),
            Self::Matrix(matrix) => {
                // Blending the numbers of a half turn would pass through zero, so the turn is taken out first.
                let up = Vec3::from(matrix.y_axis);
                let axes = Vec3::from(matrix.x_axis).try_normalize().and_then(|x| {
                    let z = x.cross(up).try_normalize()?;
                    Some(Mat3::from_cols(x, z.cross(x), z))
                });
                let turn = axes.map_or(Quat::IDENTITY, |axes| Quat::from_mat3(&axes).normalize());
                let rest = Mat3A::from_quat(turn.inverse()) * matrix.matrix3;
                let turned = Self::of_quaternion(turn, Vec3::Z).partly(amount).matrix().matrix3;
                Self::Matrix(Affine3A {
                    matrix3: turned * (Mat3A::IDENTITY * (1.0 - amount) + rest * amount),
                    translation: matrix.translation * amount,
                })
            }
        }
    }

    /// The inverse. What a motion has flattened stays flat.
    pub fn undone(self) -> Affine3A {
        match self {
            Self::Scale(by) => {
                Affine3A::from_scale(Vec3::select(by.recip().is_finite_mask(), by.recip(), Vec3::ONE))
            }
            Self::Matrix(matrix) if is_singular(&matrix) => {
                let Mat3A { x_axis: x, y_axis: y, z_axis: z } = matrix.matrix3;
                let normal = |a: glam::Vec3A, b| a.cross(b).normalize_or_zero();
                let filled = [[x, y, normal(x, y)], [x, normal(z, x), z], [normal(y, z), y, z]]
                    .map(|[x, y, z]| Affine3A::from_cols(x, y, z, matrix.translation));
                let usable = filled.into_iter().find(|filled| !is_singular(filled));
                usable.unwrap_or(Affine3A::from_translation(matrix.translation.into())).inverse()
            }
            _ => self.matrix().inverse(),
        }
    }

    /// Whether it maps the plane Z = 0 and its parallels to such planes, all in the same way.
    pub fn is_flat(self) -> bool {
        let Mat3A { x_axis, y_axis, z_axis } = self.matrix().matrix3;
        [x_axis.z, y_axis.z, z_axis.x, z_axis.y].iter().all(|entry| entry.abs() < 1e-6)
    }

    /// The field of a VRML97 Transform that does the same. It has none for a matrix.
    pub fn vrml_field(self) -> Option<String> {
        match self {
            Self::Translate(by) => Some(format!("translation {}", numbers(&by.to_array()))),
            Self::Scale(by) => Some(format!("scale {}", numbers(&by.to_array()))),
            Self::Rotate(axis, angle) => {
                Some(format!("rotation {}", numbers(&tidy(axis.extend(angle).to_array()))))
            }
            Self::Matrix(_) => None,
        }
    }

    /// An Inventor node that does the same.
    pub fn node_text(self) -> String {
        let vector = |by: Vec3| numbers(&by.to_array());
        match self {
            Self::Translate(by) => format!("Translation {{ translation {} }}", vector(by)),
            Self::Scale(by) => format!("Scale {{ scaleFactor {} }}", vector(by)),
            Self::Rotate(axis, angle) => {
                let angle = number(tidy([angle])[0]);
                match principal(axis) {
                    Some(index) => {
                        format!("RotationXYZ {{ axis {}  angle {angle} }}", ["X", "Y", "Z"][index])
                    }
                    None => format!("Rotation {{ rotation {}  {angle} }}", numbers(&tidy(axis.to_array()))),
                }
            }
            Self::Matrix(matrix) => {
                format!("MatrixTransform {{ matrix {} }}", numbers(&Mat4::from(matrix).to_cols_array()))
            }
        }
    }
}

impl From<Motion> for Part {
    fn from(motion: Motion) -> Self {
        Self { motion, role: "" }
    }
}

/// The motions whose product is a node's [`local_matrix`], with the outermost first.
pub fn parts_of(node: &Node, time: f64) -> Vec<Part> {
    let usable = |field| !node.is_ignored(field);
    let motion = match node.kind.spec().behaviour {
        Kind::Transform => return transform_parts(node, Field::scaleFactor),
        Kind::VRMLTransform => return transform_parts(node, Field::scale),
        Kind::Rotation if usable(Field::rotation) => Motion::written_rotation(node, Field::rotation),
        Kind::RotationXYZ if usable(Field::angle) => {
            Motion::Rotate(Vec3::AXES[node.int(Field::axis).clamp(0, 2) as usize], node.float(Field::angle))
        }
        Kind::Scale if usable(Field::scaleFactor) => Motion::Scale(node.vec3(Field::scaleFactor)),
        Kind::Rotor | Kind::Pendulum => {
            let field = if node.kind == Kind::Rotor { Field::rotation } else { Field::rotation0 };
            Motion::of_quaternion(crate::scene::Motion::of(node).rotation(time), node.vec3(field))
        }
        Kind::MatrixTransform => Motion::Matrix(local_matrix(node, time)),
        _ => Motion::of(local_matrix(node, time)),
    };
    vec![motion.into()]
}

fn transform_parts(node: &Node, scale: Field) -> Vec<Part> {
    let given = |field| node.has(field) && !node.is_ignored(field);
    let (turns, scales) = (given(Field::rotation), given(scale));
    let (pivots, skews) =
        (given(Field::center) && (turns || scales), given(Field::scaleOrientation) && scales);
    let (center, axes) = (node.vec3(Field::center), Motion::written_rotation(node, Field::scaleOrientation));
    let all = [
        (given(Field::translation), Motion::Translate(node.vec3(Field::translation)), "translation"),
        (pivots, Motion::Translate(center), "pivot back"),
        (turns, Motion::written_rotation(node, Field::rotation), "rotation"),
        (skews, axes, "scale axes back"),
        (scales, Motion::Scale(node.vec3(scale)), "scale"),
        (skews, axes.partly(-1.0), "to the scale axes"),
        (pivots, Motion::Translate(-center), "pivot to origin"),
    ];
    all.into_iter().filter(|part| part.0).map(|(_, motion, role)| Part { motion, role }).collect()
}
