//! The nodes that move by themselves. `speed` counts whole cycles in a second.

use std::f64::consts::TAU;

use glam::{Affine3A, Quat, Vec3};

use crate::schema::{Field, Kind};
use crate::syntax::Node;

#[inline]
fn speed(node: &Node) -> f32 {
    if node.bool(Field::on) { node.float(Field::speed) } else { 0.0 }
}

/// What a Rotor, a Pendulum or a Shuttle does, apart from the time.
#[derive(Clone, Copy, Debug)]
pub struct Motion {
    speed: f32,
    course: Course,
}

#[derive(Clone, Copy, Debug)]
enum Course {
    /// An axis, the turns at the start, and whether they count down.
    Turn(Vec3, f64, bool),
    Swing([Quat; 2]),
    Slide([Vec3; 2]),
}

impl Motion {
    #[inline]
    pub fn of(node: &Node) -> Self {
        let course = match node.kind.spec().behaviour {
            Kind::Pendulum => {
                Course::Swing([Field::rotation0, Field::rotation1].map(|end| node.rotation(end)))
            }
            Kind::Shuttle => {
                Course::Slide([Field::translation0, Field::translation1].map(|end| node.vec3(end)))
            }
            _ => turn(node.array(Field::rotation)),
        };
        Self { speed: speed(node), course }
    }

    #[inline]
    pub fn rotation(&self, time: f64) -> Quat {
        match self.course {
            Course::Turn(axis, start, is_reversed) => {
                let sense = if is_reversed { -1.0 } else { 1.0 };
                Quat::from_axis_angle(axis, ((start + sense * self.cycles(time)).fract() * TAU) as f32)
            }
            Course::Swing([from, to]) => from.slerp(to, self.swing(time)),
            Course::Slide(_) => Quat::IDENTITY,
        }
    }

    pub fn translation(&self, time: f64) -> Vec3 {
        if let Course::Slide([from, to]) = self.course { from.lerp(to, self.swing(time)) } else { Vec3::ZERO }
    }

    #[inline]
    pub fn matrix(&self, time: f64) -> Affine3A {
        match self.course {
            Course::Slide(_) => Affine3A::from_translation(self.translation(time)),
            _ => Affine3A::from_quat(self.rotation(time)),
        }
    }

    fn cycles(&self, time: f64) -> f64 {
        time * f64::from(self.speed)
    }

    /// From 0 to 1 and back in each cycle, slowing at both ends.
    fn swing(&self, time: f64) -> f32 {
        ((1.0 - (self.cycles(time) * TAU).cos()) / 2.0) as f32
    }
}

/// Inventor keeps a quaternion, so a negative angle turns the axis round, and a zero one loses it.
#[inline]
fn turn([x, y, z, start]: [f32; 4]) -> Course {
    let turns = f64::from(start) / TAU;
    // Within a turn's 1/10,000 of none, the quaternion's real part rounds to 1.
    let (axis, start) = match Vec3::new(x, y, z).try_normalize() {
        Some(axis) if (turns - turns.round()).abs() > 7.8e-5 => (axis, turns),
        _ => (Vec3::Z, 0.0),
    };
    Course::Turn(axis, start, (start.floor() as i64) & 1 != 0)
}

/// A Blinker shows each child in turn, starting with `whichChild`. An only child goes on and off.
pub fn blinker_child(node: &Node, time: f64) -> i32 {
    if !node.bool(Field::on) {
        return node.int(Field::whichChild);
    }
    let states = node.children.len().max(2) as f64;
    let first = f64::from(node.int(Field::whichChild).max(0));
    let state = (first + (time * f64::from(speed(node)) * states).floor()).rem_euclid(states) as i32;
    if state as usize >= node.children.len() { -1 } else { state }
}
