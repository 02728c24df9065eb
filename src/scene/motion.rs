//! The nodes that move by themselves. `speed` counts whole cycles in a second.

use std::f64::consts::TAU;

use glam::{Quat, Vec3};

use crate::schema::{Field, Kind};
use crate::syntax::Node;

#[inline]
fn cycles(node: &Node, time: f64) -> f64 {
    if node.bool(Field::on) { time * f64::from(node.float(Field::speed)) } else { 0.0 }
}

/// From 0 to 1 and back in each cycle, slowing at both ends.
fn swing(node: &Node, time: f64) -> f32 {
    ((1.0 - (cycles(node, time) * TAU).cos()) / 2.0) as f32
}

/// The rotation of a Rotor or a Pendulum.
#[inline]
pub fn moving_rotation(node: &Node, time: f64) -> Quat {
    if node.kind == Kind::Pendulum {
        return node.rotation(Field::rotation0).slerp(node.rotation(Field::rotation1), swing(node, time));
    }
    // Inventor keeps a quaternion, so a negative angle turns the axis round, and a zero one loses it.
    let [x, y, z, start] = node.array(Field::rotation);
    let turns = f64::from(start) / TAU;
    // Within a turn's 1/10,000 of none, the quaternion's real part rounds to 1.
    let (axis, start) = match Vec3::new(x, y, z).try_normalize() {
        Some(axis) if (turns - turns.round()).abs() > 7.8e-5 => (axis, turns),
        _ => (Vec3::Z, 0.0),
    };
    let sense = if (start.floor() as i64) & 1 == 0 { 1.0 } else { -1.0 };
    Quat::from_axis_angle(axis, ((start + sense * cycles(node, time)).fract() * TAU) as f32)
}

/// The translation of a Shuttle.
pub fn moving_translation(node: &Node, time: f64) -> Vec3 {
    node.vec3(Field::translation0).lerp(node.vec3(Field::translation1), swing(node, time))
}

/// A Blinker shows each child in turn, starting with `whichChild`. An only child goes on and off.
pub fn blinker_child(node: &Node, time: f64) -> i32 {
    if !node.bool(Field::on) {
        return node.int(Field::whichChild);
    }
    let states = node.children.len().max(2) as f64;
    let first = f64::from(node.int(Field::whichChild).max(0));
    let state = (first + (cycles(node, time) * states).floor()).rem_euclid(states) as i32;
    if state as usize >= node.children.len() { -1 } else { state }
}
