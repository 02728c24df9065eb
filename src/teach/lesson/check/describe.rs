//! Says how one part differs from another, by finding the simplest motion that would mend it.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

use super::Flaw;
use super::gauge::{Gauge, Side};
use super::part::Part;
use super::surface::Surface;
use crate::edit::{decimals_for, number, round};
use crate::geometry::Topology;
use crate::teach::lesson::rules::listed;

const AXES: [&str; 3] = ["x", "y", "z"];
/// How many turns are tried, of those that bring the axes of two parts together.
const MAX_TURNS: usize = 64;

/// With two digits, or with those that `largest` has.
fn amount(value: f32, largest: f32) -> String {
    number(round(value, decimals_for(largest.abs() / 10.0)))
}

pub fn place(point: Vec3A, size: f32) -> String {
    format!("({})", point.to_array().map(|value| amount(value, size.min(1.0))).join(", "))
}

fn times(ratio: f32) -> String {
    match round(ratio, if (0.9..1.1).contains(&ratio) { 2 } else { decimals_for(ratio / 10.0) }) {
        2.0 => "twice".into(),
        0.5 => "half".into(),
        ratio => format!("{} times", number(ratio)),
    }
}

fn shift(offset: Vec3A) -> String {
    let largest = offset.abs().max_element();
    let axes = (0..3).filter(|&axis| offset[axis].abs() > largest / 10.0).enumerate().map(|(count, axis)| {
        let (far, sign) =
            (if count == 0 { " too far" } else { "" }, if offset[axis] > 0.0 { '+' } else { '-' });
        format!("{}{far} along {sign}{}", amount(offset[axis].abs(), largest), AXES[axis])
    });
    format!("is {}", listed(axes.collect(), "and"))
}

fn turn(rotation: Quat) -> String {
    let (axis, angle) = if rotation.w < 0.0 { -rotation } else { rotation }.to_axis_angle();
    let main = axis.abs().max_position();
    let (axis, degrees) = (axis * axis[main].signum(), angle.to_degrees() * axis[main].signum());
    let degrees = if degrees.abs() > 179.5 { 180.0 } else { degrees };
    let about =
        if axis[main] > 0.998 { AXES[main].into() } else { format!("the axis {}", place(axis.into(), 1.0)) };
    format!("is turned by {}° about {about}", amount(degrees, degrees.abs().min(10.0)))
}

/// The turns that take the axes of one part to those of the other in any order.
fn turns(goal: Mat3A, own: Mat3A) -> Vec<Quat> {
    let square = |axes: Mat3A| {
        let y = axes.y_axis.try_normalize()?;
        let x =
            axes.x_axis.reject_from_normalized(y).try_normalize().or(y.cross(axes.z_axis).try_normalize())?;
        Some(Mat3A::from_cols(x, y, x.cross(y)))
    };
    let (Some(goal), Some(own)) = (square(goal), square(own)) else { return Vec::new() };
    let directions = || (0..3).flat_map(|axis| [own.col(axis), -own.col(axis)]);
    let mut turns = Vec::new();
    for x in directions() {
        // A part that is round about one axis needs no more than that axis turned.
        turns.extend((0..3).map(|axis| Quat::from_rotation_arc(goal.col(axis).into(), x.into())));
        let frames =
            directions().filter(|y| x.dot(*y).abs() < 0.5).map(|y| Mat3A::from_cols(x, y, x.cross(y)));
        turns.extend(frames.map(|frame| Quat::from_mat3a(&(frame * goal.transpose())).normalize()));
    }
    turns
}

impl Gauge {
    /// In words that follow the part's name.
    pub fn describe(&self, goal: &Part, own: &Part) -> (Flaw, String) {
        if goal.mesh.topology != own.mesh.topology {
            let noun = |part: &Part| match part.mesh.topology {
                Topology::Triangles => "faces",
                Topology::Lines => "lines",
                Topology::Points => "points",
            };
            return (Flaw::Shape, format!("is drawn as {}, not as {}", noun(own), noun(goal)));
        }
        if !own.is_sound() || !goal.is_sound() {
            return (Flaw::Moved, "is too far away to measure".into());
        }
        let (wanted, given) = (goal.moments(&self.budget), own.moments(&self.budget));
        let offset = given.center - wanted.center;
        let Some(mut faults) = self.rationed(2, |gauge| gauge.motion(goal, own)) else {
            return self.reshaped(goal, own);
        };
        if let (Some((Flaw::Turned, _)), true) = (faults.last(), offset.length() > self.reach(goal))
            && let Some(words) = self.swing(goal, own)
        {
            return (Flaw::Turned, words);
        }
        if offset.length() > self.reach(goal) / 2.0 || faults.is_empty() {
            faults.push((Flaw::Moved, shift(offset)));
        }
        (faults[0].0, faults.into_iter().map(|fault| fault.1).collect::<Vec<_>>().join(", and "))
    }

    /// Whether `linear`, applied about the middle, makes the student's shape of the target's.
    fn explains(&self, goal: &Part, own: &Part, linear: Mat3A) -> bool {
        if self.budget.left() == 0 {
            return false;
        }
        let (wanted, given, back) = (goal.moments(&self.budget), own.moments(&self.budget), linear.inverse());
        let motion = Affine3A { matrix3: back, translation: wanted.center - back * given.center };
        motion.is_finite() && self.compare(goal, &own.moved(motion, &self.budget)).is_some()
    }

    /// The smallest first.
    fn likely_turns(&self, goal: &Part, own: &Part) -> Vec<Quat> {
        let (wanted, given) = (goal.moments(&self.budget), own.moments(&self.budget));
        let mut turns =
            [turns(goal.matrix.matrix3, own.matrix.matrix3), turns(wanted.axes, given.axes)].concat();
        turns.retain(|turn| turn.w.abs() < 0.999_999);
        // Of equal turns, one about an axis of the world is the easiest to see.
        let rank = |turn: &Quat| turn.w.abs() + 1e-3 * turn.xyz().normalize_or_zero().abs().max_element();
        turns.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
        turns.dedup_by(|a, b| a.dot(*b).abs() > 0.999_999);
        turns.truncate(MAX_TURNS);
        turns
    }

    /// One wrong angle both turns a part and moves it, and is better told as a turn at its joint.
    fn swing(&self, goal: &Part, own: &Part) -> Option<String> {
        let (from, to) = (goal.moments(&self.budget).center, own.moments(&self.budget).center);
        self.likely_turns(goal, own).into_iter().find_map(|rotation| {
            let mut joints = goal.joints.into_iter().chain(own.joints).map(Vec3A::from);
            let joint =
                joints.find(|&joint| (joint + rotation * (from - joint)).distance(to) <= self.reach(goal))?;
            let is_inside = joint.distance(goal.bounds.center()) <= self.reach(goal);
            let at = if is_inside {
                String::new()
            } else {
                format!(" at the point {}", place(joint, self.scene_size / 10.0))
            };
            self.explains(goal, own, Mat3A::from_quat(rotation)).then(|| turn(rotation) + &at)
        })
    }

    /// What, besides a shift, makes the student's part of the target's.
    fn motion(&self, goal: &Part, own: &Part) -> Option<Vec<(Flaw, String)>> {
        let (wanted, given) = (goal.moments(&self.budget), own.moments(&self.budget));
        let explains = |linear| self.explains(goal, own, linear);
        if explains(Mat3A::IDENTITY) {
            return Some(Vec::new());
        }
        let ratio = given.extents.length() / wanted.extents.length();
        let is_resized = (ratio - 1.0).abs() > self.tolerance / 2.0;
        let sized = |mut faults: Vec<(Flaw, String)>| {
            faults.extend(
                is_resized.then(|| (Flaw::Size, format!("is {} as large as it should be", times(ratio)))),
            );
            Some(faults)
        };
        let is_similar = (given.extents / ratio).abs_diff_eq(wanted.extents, 4.0 * self.reach(goal));
        if is_similar {
            if explains(Mat3A::IDENTITY * ratio) {
                return sized(Vec::new());
            }
            let mut turns = self.likely_turns(goal, own).into_iter();
            if let Some(found) = turns.find(|&turn| explains(Mat3A::from_quat(turn) * ratio)) {
                return sized(vec![(Flaw::Turned, turn(found))]);
            }
            let mirror = |axis: usize| Mat3A::from_diagonal(Vec3::ONE - 2.0 * Vec3::AXES[axis]) * ratio;
            if let Some(axis) = (0..3).find(|&axis| explains(mirror(axis))) {
                return sized(vec![(Flaw::Turned, format!("is mirrored along {}", AXES[axis]))]);
            }
        }
        let (is_flat, sizes) =
            (goal.bounds.size().cmple(Vec3A::splat(1e-4 * goal.size())), own.bounds.size());
        let ratios = Vec3A::select(is_flat, Vec3A::ONE, sizes / goal.bounds.size());
        // Axes with one factor are named together, as a cylinder's x and z are.
        let mut factors: Vec<(String, Vec<String>)> = Vec::new();
        for axis in (0..3).filter(|&axis| (ratios[axis] - 1.0).abs() > self.tolerance / 2.0) {
            let (factor, name) = (times(ratios[axis]), AXES[axis].to_string());
            match factors.iter_mut().find(|known| known.0 == factor) {
                Some((_, axes)) => axes.push(name),
                None => factors.push((factor, vec![name])),
            }
        }
        let stretch = |(factor, axes)| format!("{factor} as long along {}", listed(axes, "and"));
        let stretches: Vec<String> = factors.into_iter().map(stretch).collect();
        (!stretches.is_empty() && explains(Mat3A::from_diagonal(ratios.into())))
            .then(|| vec![(Flaw::Size, format!("is {} as it should be", listed(stretches, "and")))])
    }

    fn reshaped(&self, goal: &Part, own: &Part) -> (Flaw, String) {
        let (wanted, given) = (goal.moments(&self.budget), own.moments(&self.budget));
        if self.is_same_mesh(&goal.mesh, &own.mesh) {
            let axis = (given.extents - wanted.extents).abs().max_position();
            let words = [["short", "long"], ["narrow", "wide"], ["thin", "thick"]][axis];
            let word = words[usize::from(given.extents[axis] > wanted.extents[axis])];
            return (
                Flaw::Size,
                format!("has other proportions than the ghost's: it is too {word}, or slanted"),
            );
        }
        let reach = self.reach(goal) + self.slack(goal, own.lever);
        let (goals, owns) = (Surface::new([goal], &self.budget), Surface::new([own], &self.budget));
        // Widening the reach until nothing is off leaves about the point that is off the most.
        let worst = |side, from: &Surface, onto: &Surface| {
            self.rationed(2, |gauge| {
                let off = |reach| gauge.cover(side, &from.facets, onto, &|_| reach, reach, &mut |_| {}).err();
                let points = (0..16).map_while(|step| off(reach * 1.4f32.powi(step)));
                let point = points.take_while(|_| gauge.budget.left() > 0).last();
                (point.is_some() || gauge.budget.left() > 0).then_some(point)
            })
        };
        let (Some(gap), Some(bump)) = (worst(Side::Goal, &goals, &owns), worst(Side::Own, &owns, &goals))
        else {
            return (Flaw::Shape, "does not match the ghost".into());
        };
        let near = |point| place(point, goal.size());
        let words = match (gap, bump) {
            (Some(point), None) => format!("lacks a piece of its surface near {}", near(point)),
            (None, Some(point)) => format!("has a piece too many near {}", near(point)),
            (Some(point), Some(_)) => format!("has another shape: it leaves the ghost near {}", near(point)),
            (None, None) if given.measure > wanted.measure => "is too thick, or has some faces twice".into(),
            (None, None) => "is too thin, or lacks some small faces".into(),
        };
        (Flaw::Shape, words)
    }
}
