//! From the pointer to amounts, and from amounts to edits.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3};

use super::Rig;
use super::figure::{Handle, Motion};
use super::pose::{self, Precision};
use super::site::{Site, along_axis};
use crate::document::Document;
use crate::edit::rewrite::{Rewriter, Values};
use crate::edit::sight::{Sight, magnitude};
use crate::edit::{Declined, Outcome, decimals_for, numbers, round};
use crate::overlay::circle;
use crate::scene::Path;
use crate::schema::Field;

/// For amounts that were typed or snapped.
const EXACT: Precision = Precision { length: 1e-6, ratio: 1e-6 };

/// The steps of a drag. One that is not positive leaves its kind of drag free.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Snap {
    pub distance: f32,
    pub degrees: f32,
    pub factor: f32,
}

pub struct Drag {
    site: Site,
    motion: Motion,
    sight: Sight,
    pressed: Vec2,
    rewriter: Rewriter,
    /// The angle so far, which may exceed a turn.
    angle: f32,
    /// The last amount, for people to read.
    pub readout: String,
}

/// Rounds `amount` so that `start + amount` is a multiple of `step`.
fn snapped(amount: f32, start: f32, step: Option<f32>) -> f32 {
    step.map_or(amount, |step| ((start + amount) / step).round() * step - start)
}

impl Rig {
    /// The node that a handle changes, or the group to which it adds one, and whether it adds one.
    pub fn target(&self, handle: &Handle) -> Option<(Path, bool)> {
        handle.grip.as_ref().map(|(site, _)| (self.owner(site), site.new.is_some()))
    }

    /// Takes hold of one of this rig's handles at a pixel. Nothing is changed yet.
    pub fn grab(
        &self,
        document: &mut Document,
        handle: &Handle,
        sight: &Sight,
        pressed: Vec2,
    ) -> Result<Drag, Declined> {
        use Field as F;
        let (site, mut motion) = handle.grip.clone().ok_or("This is not a handle.")?;
        let fields: &[Field] = match &motion {
            Motion::Slide { .. } => &[F::translation, F::location, F::matrix],
            Motion::Recenter { .. } => &[F::translation, F::center],
            Motion::Turn { .. } | Motion::Roll { .. } => &[F::rotation, F::angle, F::direction, F::matrix],
            Motion::Stretch { anchor, .. } if *anchor == site.pivot => &[F::scaleFactor, F::scale, F::matrix],
            Motion::Stretch { .. } => &[F::scaleFactor, F::scale, F::translation, F::matrix],
            Motion::Spread { .. } => &[F::cutOffAngle],
        };
        let rewriter = self.rewriter(document, &site, fields)?;
        // A new node's `center` has been rounded, and the handle must not make up for that.
        if let Motion::Stretch { anchor, .. } = &mut motion
            && *anchor == site.pivot
        {
            *anchor = pose::own_pivot(rewriter.node());
        }
        Ok(Drag { site, motion, sight: *sight, pressed, rewriter, angle: 0.0, readout: String::new() })
    }
}

impl Drag {
    /// The edits that follow the pointer to a pixel. They must be applied before the next call. Where
    /// the pointer has left the handle's plane, as above a floor's horizon, there are none.
    pub fn follow(&mut self, document: &Document, pixel: Vec2, snap: Option<Snap>) -> Outcome {
        let step = snap.map(|snap| match self.motion {
            Motion::Slide { .. } | Motion::Recenter { .. } => snap.distance,
            Motion::Stretch { .. } => snap.factor,
            _ => snap.degrees.to_radians(),
        });
        let step = step.filter(|&step| step > 0.0);
        let Some(amounts) = self.amounts(pixel, step) else { return Ok(Vec::new()) };
        let fine = || {
            let moved = self.site.world(self.site.pivot + self.shift(amounts));
            let length = self.sight.pixel_size(moved).abs() / magnitude(&self.site.linear()) / 2.0;
            Precision { length, ratio: 1e-3 }
        };
        let precision = if step.is_some() { EXACT } else { fine() };
        self.readout = self.describe(amounts, precision);
        let values = self.values(amounts, precision);
        self.rewriter.write(document, &values)
    }

    /// The edits for typed numbers, in the handle's [`unit`](Handle::unit).
    pub fn enter(&mut self, document: &Document, text: &str) -> Outcome {
        let words = text.split([' ', ',']).filter(|word| !word.is_empty());
        let parse = |word| fast_float2::parse::<f32, _>(word).ok().filter(|number| number.is_finite());
        let typed: Vec<f32> = words.map(parse).collect::<Option<_>>().unwrap_or_default();
        let amounts = match (&self.motion, &typed[..]) {
            (Motion::Slide { axes, .. } | Motion::Recenter { axes }, _) if axes.len() == 2 => match typed[..]
            {
                [u, v] => Vec3::new(u, v, 0.0),
                _ => return Err("Type two numbers, such as 1.5 -2.".into()),
            },
            (Motion::Turn { .. } | Motion::Spread { .. }, [degrees]) => Vec3::X * degrees.to_radians(),
            (Motion::Roll { .. }, _) => return Err("This handle takes no number.".into()),
            (_, [amount]) => Vec3::X * *amount,
            _ => return Err("Type one number, such as 1.5.".into()),
        };
        let values = self.values(amounts, EXACT);
        self.rewriter.write(document, &values)
    }

    /// What to select after the edits that added a node. It is given once.
    pub fn take_selection(&mut self) -> Option<Path> {
        self.rewriter.take_selection()
    }

    /// One number for most motions, two for a plane, and an axis times an angle for a ball.
    fn amounts(&mut self, pixel: Vec2, step: Option<f32>) -> Option<Vec3> {
        let (site, sight, node) = (&self.site, &self.sight, self.rewriter.node());
        let slide = |through: Vec3, axes: &[Vec3], field: Field| {
            let (origin, u) = (site.world(through), site.linear() * axes[0]);
            let place = |pixel| match axes.get(1) {
                Some(&v) => sight.on_plane(pixel, origin, u, site.linear() * v),
                None => sight.on_line(pixel, origin, u).map(|along| Vec2::X * along),
            };
            let mut amounts = (place(pixel)? - place(self.pressed)?).extend(0.0);
            for (index, &axis) in axes.iter().enumerate() {
                // Where one number of the field changes, it is that number which snaps.
                let start = along_axis(axis).map_or(0.0, |own| node.vec3(field)[own] / axis[own]);
                amounts[index] = snapped(amounts[index], start, step);
            }
            Some(amounts)
        };
        match self.motion {
            Motion::Slide { through, ref axes } => slide(through, axes, pose::place_field(node)),
            Motion::Recenter { ref axes } => slide(site.pivot, axes, Field::center),
            Motion::Turn { axis, radius } => {
                self.angle = self.turn(pixel, axis, radius)?;
                Some(Vec3::X * snapped(self.angle, pose::angle_about(node, axis).unwrap_or(0.0), step))
            }
            Motion::Roll { radius, far } => {
                let [from, to] = [self.pressed, pixel].map(|pixel| self.on_ball(pixel, radius, far));
                let [x, y, z, angle] = pose::spelt_rotation(Quat::from_rotation_arc(from?, to?));
                Some(Vec3::new(x, y, z) * snapped(angle, 0.0, step))
            }
            Motion::Stretch { anchor, arm, .. } => {
                let reach = |pixel: Vec2| match arm {
                    Some(arm) => sight.on_line(pixel, site.world(anchor), site.linear() * arm),
                    None => Some(pixel.distance(sight.pixel(site.world(anchor))?)),
                };
                let factor = snapped(reach(pixel)? / reach(self.pressed)?, 0.0, step);
                factor.is_finite().then_some(Vec3::X * factor)
            }
            Motion::Spread { base, side, length } => {
                let angle = |pixel| {
                    let axis = (base - site.world(site.pivot)).normalize_or_zero();
                    let place = sight.on_plane(pixel, base - axis * length, axis, side);
                    let across = sight.on_line(pixel, base, side).map(|across| Vec2::new(length, across));
                    place.filter(|_| axis.dot(sight.to_eye(base)).abs() < 0.9).or(across).map(Vec2::to_angle)
                };
                let angle = node.float(Field::cutOffAngle) + angle(pixel)? - angle(self.pressed)?;
                Some(Vec3::X * snapped(angle, 0.0, step))
            }
        }
    }

    /// The angle that keeps the point of the ring that was pressed in line with the pointer.
    fn turn(&self, pixel: Vec2, axis: Vec3, radius: f32) -> Option<f32> {
        let (site, sight) = (&self.site, &self.sight);
        let (origin, across) = (site.world(site.pivot), axis.any_orthonormal_vector());
        let [u, v] = [across, axis.cross(across)].map(|spoke| site.linear() * spoke);
        let width = u.cross(v).dot(sight.to_eye(origin)).abs() / (u.length_squared() + v.length_squared());
        if width > 0.04 {
            let [from, to] = [self.pressed, pixel].map(|pixel| sight.on_plane(pixel, origin, u, v));
            let angle = to?.to_angle() - from?.to_angle();
            return Some(self.angle + (angle - self.angle + PI).rem_euclid(TAU) - PI);
        }
        // A ring that is seen edge-on is pushed along like a wheel, by its nearest point.
        let ring = circle(Vec3::ZERO, axis, radius);
        let nearness = |spoke: &&Vec3| (site.linear() * **spoke).dot(sight.to_eye(origin));
        let speed = |spoke: Vec3| {
            Some(sight.pixel(origin + site.linear() * axis.cross(spoke) * 0.1)? - sight.pixel(origin)?)
        };
        let is_brisk = |spoke: &&Vec3| speed(**spoke).is_some_and(|speed| speed.length() > 2.0);
        let way =
            speed(*ring.iter().filter(is_brisk).max_by(|a, b| nearness(a).total_cmp(&nearness(b)))?)? * 10.0;
        Some(way.dot(pixel - self.pressed) / way.length_squared())
    }

    /// The direction from the pivot to the point of a ball that is under a pixel, or nearest to it.
    fn on_ball(&self, pixel: Vec2, radius: f32, far: bool) -> Option<Vec3> {
        let ((eye, direction), back) = (self.sight.ray(pixel), self.site.linear().inverse());
        let direction = (back * direction).try_normalize()?;
        let nearest = (back * (eye - self.site.world(self.site.pivot))).reject_from_normalized(direction);
        let depth = (radius * radius - nearest.length_squared()).max(0.0).sqrt();
        (nearest + direction * if far { depth } else { -depth }).try_normalize()
    }

    /// How far a sliding handle moves.
    fn shift(&self, amounts: Vec3) -> Vec3 {
        match &self.motion {
            Motion::Slide { axes, .. } | Motion::Recenter { axes } => {
                axes.iter().zip(amounts.to_array()).map(|(&axis, amount)| axis * amount).sum()
            }
            _ => Vec3::ZERO,
        }
    }

    fn values(&self, amounts: Vec3, precision: Precision) -> Values {
        let node = self.rewriter.node();
        match self.motion {
            Motion::Slide { .. } => pose::moved(node, self.shift(amounts), precision),
            Motion::Recenter { .. } => pose::recentered(node, self.shift(amounts), precision),
            Motion::Turn { axis, .. } => pose::turned(node, axis, amounts.x, precision),
            Motion::Roll { .. } => {
                pose::turned(node, amounts.normalize_or(Vec3::Z), amounts.length(), precision)
            }
            Motion::Stretch { which, anchor, .. } => {
                pose::stretched(node, which, amounts.x, anchor, precision)
            }
            Motion::Spread { .. } => pose::spread(node, amounts.x, precision),
        }
    }

    fn describe(&self, amounts: Vec3, precision: Precision) -> String {
        let spell = |values: &[f32], decimals| {
            numbers(&values.iter().map(|&value| round(value, decimals)).collect::<Vec<_>>())
        };
        match &self.motion {
            Motion::Slide { axes, .. } | Motion::Recenter { axes } => {
                spell(&amounts.as_ref()[..axes.len()], decimals_for(precision.length).min(5))
            }
            Motion::Stretch { .. } => format!("× {}", spell(&[amounts.x], 2)),
            Motion::Roll { .. } => spell(&[amounts.length().to_degrees()], 1) + "°",
            Motion::Turn { .. } | Motion::Spread { .. } => spell(&[amounts.x.to_degrees()], 1) + "°",
        }
    }
}
