//! What a move, a turn or a stretch does to the fields of each type of node.

use std::f32::consts::{PI, TAU};

use glam::{BVec3, Mat3, Quat, Vec3};

use super::rig::unit_columns;
use super::site::is_parallel;
use crate::edit::rewrite::Values;
use crate::edit::sight::{magnitude, undo};
use crate::edit::{decimals_for, round};
use crate::schema::{Field, Kind};
use crate::syntax::Node;
use crate::traverse::local_matrix;

/// How finely new numbers are written.
#[derive(Clone, Copy)]
pub(super) struct Precision {
    /// The least length that matters, in the site's space.
    pub length: f32,
    /// The least angle, in radians, and the least share of a scale factor.
    pub ratio: f32,
}

/// `new`, rounded to `step`. A number that has hardly changed is kept as it is.
fn settled(old: f32, new: f32, step: f32) -> f32 {
    let step = step.max(new.abs() * 1e-6);
    if (new - old).abs() < step / 2.0 { old } else { round(new, decimals_for(step)) }
}

fn shifted(node: &Node, field: Field, by: Vec3, step: f32) -> (Field, Vec<f32>) {
    let old = node.vec3(field);
    (field, (0..3).map(|axis| settled(old[axis], old[axis] + by[axis], step)).collect())
}

/// The type of Inventor's that a node acts as.
pub(super) fn role(node: &Node) -> Kind {
    match node.kind {
        Kind::VRMLTransform => Kind::Transform,
        Kind::VRMLPointLight => Kind::PointLight,
        Kind::VRMLSpotLight => Kind::SpotLight,
        Kind::VRMLDirectionalLight => Kind::DirectionalLight,
        kind => kind.spec().behaviour,
    }
}

fn linear(node: &Node) -> Mat3 {
    local_matrix(node, 0.0).matrix3.into()
}

/// A MatrixTransform's numbers with other axes, and moved.
fn matrix(node: &Node, axes: Mat3, by: Vec3, precision: Precision) -> Values {
    let mut numbers: [f32; 16] = node.array(Field::matrix);
    let weight = if numbers[15] == 0.0 { 1.0 } else { numbers[15] };
    for row in 0..3 {
        for column in 0..3 {
            let (number, axis) = (&mut numbers[4 * column + row], axes.col(column) * weight);
            *number = settled(*number, axis[row], axis.length() * 1e-5);
        }
        numbers[12 + row] =
            settled(numbers[12 + row], numbers[12 + row] + by[row] * weight, precision.length);
    }
    vec![(Field::matrix, numbers.into())]
}

/// The point that a node's turns and stretches leave in place, in the space before it.
pub(super) fn own_pivot(node: &Node) -> Vec3 {
    match role(node) {
        Kind::Transform => node.vec3(Field::translation) + node.vec3(Field::center),
        _ => local_matrix(node, 0.0).translation.into(),
    }
}

/// The directions along which a node's three scale factors stretch, in the space before it.
pub(super) fn scale_axes(node: &Node) -> Mat3 {
    match role(node) {
        Kind::Transform => {
            Mat3::from_quat(node.rotation(Field::rotation) * node.rotation(Field::scaleOrientation))
        }
        Kind::MatrixTransform => unit_columns(linear(node)),
        _ => Mat3::IDENTITY,
    }
}

/// An axis, and an angle of at most half a turn.
pub(crate) fn spelt_rotation(turn: Quat) -> [f32; 4] {
    let turn = if turn.w < 0.0 { -turn } else { turn };
    let Some(axis) = turn.xyz().try_normalize() else { return [0.0, 0.0, 1.0, 0.0] };
    axis.extend(2.0 * turn.xyz().length().atan2(turn.w)).into()
}

/// The field that places a node.
pub(super) fn place_field(node: &Node) -> Field {
    if node.field_type(Field::location).is_some() { Field::location } else { Field::translation }
}

pub(super) fn moved(node: &Node, by: Vec3, precision: Precision) -> Values {
    match node.kind {
        Kind::MatrixTransform => matrix(node, linear(node), by, precision),
        _ => vec![shifted(node, place_field(node), by, precision.length)],
    }
}

/// Moves `center`, and makes up for it in `translation`.
pub(super) fn recentered(node: &Node, by: Vec3, precision: Precision) -> Values {
    let center = shifted(node, Field::center, by, precision.length);
    let by = Vec3::from_slice(&center.1) - node.vec3(Field::center);
    let step = precision.length * magnitude(&linear(node)).min(1.0) / 100.0;
    vec![shifted(node, Field::translation, linear(node) * by - by, step.max(1e-6)), center]
}

/// The angle that a node has about an axis, if it turns about no other.
pub(super) fn angle_about(node: &Node, axis: Vec3) -> Option<f32> {
    let (own, angle) = match node.kind {
        Kind::RotationXYZ => {
            (Vec3::AXES[node.int(Field::axis).clamp(0, 2) as usize], node.float(Field::angle))
        }
        _ => (node.vec3(Field::rotation), node.array::<4>(Field::rotation)[3]),
    };
    is_parallel(own, axis).then(|| angle * own.dot(axis).signum())
}

/// `axis` is a unit vector.
pub(super) fn turned(node: &Node, axis: Vec3, angle: f32, precision: Precision) -> Values {
    let turn = Quat::from_axis_angle(axis, angle);
    if angle.abs() < precision.ratio / 2.0 {
        return Vec::new();
    }
    if node.kind == Kind::MatrixTransform {
        return matrix(node, Mat3::from_quat(turn) * linear(node), Vec3::ZERO, precision);
    }
    if node.field_type(Field::direction).is_some() {
        let old = node.vec3(Field::direction);
        return vec![shifted(
            node,
            Field::direction,
            turn * old - old,
            precision.ratio * old.length().min(1.0),
        )];
    }
    if node.kind == Kind::RotationXYZ {
        let old = node.float(Field::angle);
        return vec![(
            Field::angle,
            vec![settled(old, old + angle * axis.element_sum().signum(), precision.ratio)],
        )];
    }
    let [x, y, z, old] = node.array(Field::rotation);
    let written = Vec3::new(x, y, z);
    let rotation = if is_parallel(written, axis) {
        [x, y, z, settled(old, old + angle * written.dot(axis).signum(), precision.ratio)]
    } else if old == 0.0 {
        let angle = (angle + PI).rem_euclid(TAU) - PI;
        let [x, y, z] = axis.to_array().map(|part| round(part, decimals_for(precision.ratio / 10.0).min(6)));
        [x, y, z, round(angle, decimals_for(precision.ratio))]
    } else {
        let decimals = decimals_for(precision.ratio / 10.0).min(6);
        spelt_rotation(turn * node.rotation(Field::rotation)).map(|part| round(part, decimals))
    };
    vec![(Field::rotation, rotation.into())]
}

/// Multiplies some of the scale factors, and keeps `anchor` in place. A factor of 0 grows from there.
pub(super) fn stretched(
    node: &Node,
    which: BVec3,
    factor: f32,
    anchor: Vec3,
    precision: Precision,
) -> Values {
    let axes = scale_axes(node);
    let shift = |factors: Vec3| axes * ((Vec3::ONE - factors) * (undo(&axes) * (anchor - own_pivot(node))));
    let factors = Vec3::select(which, Vec3::splat(factor), Vec3::ONE);
    if node.kind == Kind::MatrixTransform {
        return matrix(node, linear(node) * Mat3::from_diagonal(factors), shift(factors), precision);
    }
    let field = if node.kind == Kind::VRMLTransform { Field::scale } else { Field::scaleFactor };
    let old = node.vec3(field);
    let new = Vec3::from([0, 1, 2].map(|axis| {
        let new =
            if old[axis] == 0.0 && !which.all() { factors[axis] - 1.0 } else { old[axis] * factors[axis] };
        settled(old[axis], new, new.abs().max(1e-9) * precision.ratio * 5.0)
    }));
    let mut values = vec![(field, new.to_array().into())];
    if node.kind != Kind::Scale {
        let rounded = Vec3::select(old.cmpeq(Vec3::ZERO), Vec3::ONE, new / old);
        values.insert(0, shifted(node, Field::translation, shift(rounded), precision.length / 4.0));
    }
    values
}

/// Sets a spot light's angle.
pub(super) fn spread(node: &Node, angle: f32, precision: Precision) -> Values {
    let angle = settled(node.float(Field::cutOffAngle), angle.clamp(0.01, 1.57), precision.ratio);
    vec![(Field::cutOffAngle, vec![angle])]
}
