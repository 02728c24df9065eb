//! Inverse kinematics: the angles that bring the end of a chain of matrices to a goal.

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DMat3, DVec3};

/// The most poses that are tried, and the most steps from each.
const STARTS: u32 = 48;
const STEPS: u32 = 80;
/// A goal counts as reached within this fraction of the chain's length.
const CLOSE: f64 = 1e-5;

/// A fixed matrix, and then a turn. The matrix may scale, shear, mirror or flatten.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub before: DAffine3,
    /// A unit vector.
    pub axis: DVec3,
    /// Which angle turns it. A shared node gives several links the same one.
    pub angle: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Linkage {
    pub links: Vec<Link>,
    /// In the space after the last link.
    pub end: DVec3,
}

#[derive(Clone, Copy, Debug)]
pub struct Goal {
    pub point: DVec3,
    /// A unit vector along which a miss counts for little, as it does along a line of sight; or zero.
    pub slack: DVec3,
}

impl Goal {
    fn weigh(&self, offset: DVec3) -> DVec3 {
        offset - self.slack * self.slack.dot(offset) * 0.95
    }
}

/// The least and the greatest value of an angle. Equal ones lock it, and `None` lets it go round.
pub type Limits = Option<[f64; 2]>;

impl Linkage {
    /// The matrix after each link.
    fn frames(&self, angles: &[f64]) -> Vec<DAffine3> {
        let next = |frame: &mut DAffine3, link: &Link| {
            *frame = *frame * link.before * DAffine3::from_axis_angle(link.axis, angles[link.angle]);
            Some(*frame)
        };
        self.links.iter().scan(DAffine3::IDENTITY, next).collect()
    }

    /// Where each link turns, and then the end.
    pub fn points(&self, angles: &[f64]) -> Vec<DVec3> {
        let frames = self.frames(angles);
        let end = frames.last().map_or(self.end, |frame| frame.transform_point3(self.end));
        frames.iter().map(|frame| frame.translation).chain([end]).collect()
    }

    pub fn end_at(&self, angles: &[f64]) -> DVec3 {
        self.points(angles).pop().unwrap_or_default()
    }

    pub fn length(&self, angles: &[f64]) -> f64 {
        self.points(angles).windows(2).map(|pair| pair[0].distance(pair[1])).sum()
    }

    /// How the end moves with each angle. Going from the end inwards needs no inverse, which a
    /// flattened parent would not have.
    fn rates(&self, angles: &[f64]) -> Vec<DVec3> {
        let (mut rates, mut end) = (vec![DVec3::ZERO; angles.len()], self.end);
        for (link, frame) in self.links.iter().zip(self.frames(angles)).rev() {
            rates[link.angle] += frame.transform_vector3(link.axis.cross(end));
            end = link.before.transform_point3(DMat3::from_axis_angle(link.axis, angles[link.angle]) * end);
        }
        rates
    }

    /// Damped least squares from one pose. Gives the distance that is left.
    fn descend(&self, angles: &mut Vec<f64>, limits: &[Limits], goal: Goal, length: f64) -> f64 {
        let offset = |angles: &[f64]| goal.weigh(goal.point - self.end_at(angles)) / length;
        let (mut error, mut damping) = (offset(angles), 0.01);
        for _ in 0..STEPS {
            if error.length() < CLOSE / 20.0 || damping > 1e6 {
                break;
            }
            let mut rates: Vec<DVec3> =
                self.rates(angles).iter().map(|&rate| goal.weigh(rate) / length).collect();
            // An angle that presses against its limit takes no part in this step.
            for ((rate, &angle), limits) in rates.iter_mut().zip(&*angles).zip(limits) {
                let push = rate.dot(error);
                if limits
                    .is_some_and(|[low, high]| angle <= low && push <= 0.0 || angle >= high && push >= 0.0)
                {
                    *rate = DVec3::ZERO;
                }
            }
            let square = |&rate: &DVec3| DMat3::from_cols(rate * rate.x, rate * rate.y, rate * rate.z);
            let pull =
                (rates.iter().map(square).sum::<DMat3>() + DMat3::IDENTITY * damping).inverse() * error;
            let moved = angles.iter().zip(&rates).zip(limits);
            let tried: Vec<f64> =
                moved.map(|((angle, rate), &limits)| within(angle + rate.dot(pull), limits)).collect();
            let left = offset(&tried);
            if left.length() < error.length() {
                (*angles, error, damping) = (tried, left, (damping / 5.0).max(1e-10));
            } else {
                damping *= 6.0;
            }
        }
        error.length()
    }

    /// The angles that bring the end as near to the goal as it can come. They stay near `start` unless
    /// another pose does clearly better.
    pub fn solve(&self, start: &[f64], limits: &[Limits], goal: Goal) -> Vec<f64> {
        let length = self.length(start);
        let start: Vec<f64> =
            start.iter().zip(limits).map(|(&angle, &limits)| within(angle, limits)).collect();
        if !(length.is_normal() && goal.point.is_finite()) {
            return start;
        }
        let mut best = start.clone();
        let mut least = self.descend(&mut best, limits, goal, length);
        // A straight or jammed chain has no way downhill, so other poses are tried, the nearer ones first.
        for attempt in 1..STARTS {
            if least < CLOSE {
                break;
            }
            let boldness = (f64::from(attempt) / 8.0).min(1.0);
            let pose = start.iter().zip(limits).enumerate().map(|(index, (&angle, limits))| {
                // Multiples of irrational numbers spread evenly, and the same drag always gives the same pose.
                let fraction = (f64::from(attempt) * (index as f64 * 4.0 + 2.0).sqrt()).fract();
                let [low, high] = limits.unwrap_or([angle - PI, angle + PI]);
                angle + (low + (high - low) * fraction - angle) * boldness
            });
            let mut pose: Vec<f64> = pose.collect();
            let left = self.descend(&mut pose, limits, goal, length);
            if left < least * 0.99 {
                (best, least) = (pose, left);
            }
        }
        for (angle, _) in
            best.iter_mut().zip(limits).filter(|(angle, limits)| limits.is_none() && angle.abs() > PI)
        {
            *angle -= (*angle / TAU).round() * TAU;
        }
        best
    }
}

fn within(angle: f64, limits: Limits) -> f64 {
    limits.map_or(angle, |[low, high]| angle.max(low).min(high))
}
