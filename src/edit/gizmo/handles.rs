//! The handles that keep their size on the screen: move, rotate, scale and pivot.

use glam::{BVec3, Vec3};

use super::figure::{Handle, Motion, Tint, dot, facet, head, polygon, square};
use super::site::Site;
use super::{Axes, Rig, Tool};
use crate::edit::sight::{Sight, keeps, magnitude, spanning_axes, undo};
use crate::overlay::circle;

/// The length of an arrow and the radius of a ring, in pixels.
pub(super) const ARM: f32 = 72.0;
/// An arm that appears shorter than this points at the eye, and cannot be dragged.
const STUB: f32 = 14.0;
pub(super) const NAMES: [&str; 3] = ["X", "Y", "Z"];

/// The image of a direction, as long as an arm. `None` if the parents flatten it.
fn arm(site: &Site, sight: &Sight, direction: Vec3) -> Option<Vec3> {
    let length = ARM * sight.pixel_size(site.world(site.pivot));
    keeps(&site.linear(), direction).then(|| (site.linear() * direction).normalize() * length)
}

/// Arrows, squares between them, and a dot that moves freely.
pub(super) fn sliders(
    site: &Site,
    sight: &Sight,
    directions: [Option<Vec3>; 3],
    recenter: bool,
) -> Vec<Handle> {
    let verb = if recenter { "Move the pivot" } else { "Move" };
    let motion =
        |axes| if recenter { Motion::Recenter { axes } } else { Motion::Slide { through: site.pivot, axes } };
    let origin = site.world(site.pivot);
    let Some(middle) = sight.pixel(origin) else { return Vec::new() };
    let arms = directions.map(|direction| direction.zip(arm(site, sight, direction?)));
    let plane = |axis: usize| {
        let (i, j) = [(1, 2), (0, 2), (0, 1)][axis];
        let ((u, a), (v, b)) = (arms[i]?, arms[j]?);
        let corners =
            [(0.3, 0.3), (0.55, 0.3), (0.55, 0.55), (0.3, 0.55)].map(|(s, t)| origin + a * s + b * t);
        let name = format!("{verb} in {}{}", NAMES[i], NAMES[j]);
        Some(Handle::new(name, Tint::Axis(axis), site, motion(vec![u, v])).wash(facet(sight, corners)?))
    };
    let arrow = |axis: usize| {
        let (direction, arm) = arms[axis]?;
        let end = sight.pixel(origin + arm).filter(|end| end.distance(middle) > STUB)?;
        let handle = Handle::new(
            format!("{verb} along {}", NAMES[axis]),
            Tint::Axis(axis),
            site,
            motion(vec![direction]),
        );
        Some(handle.path(sight, &[origin + arm * 0.16, origin + arm]).solid(if recenter {
            dot(end)
        } else {
            head(middle, end)
        }))
    };
    // Under a flattening parent, the free dot moves in the plane or on the line that is left.
    let free: Vec<Vec3> = match &spanning_axes(&site.linear())[..] {
        [_, _, _] => {
            [Vec3::X, Vec3::Y].map(|axis| undo(&site.linear()) * (sight.camera.orientation * axis)).into()
        }
        axes => axes.iter().map(|&axis| Vec3::AXES[axis]).collect(),
    };
    let free = (!free.is_empty()).then(|| {
        Handle::new(format!("{verb} freely"), Tint::Selected, site, motion(free)).solid(dot(middle))
    });
    (0..3).filter_map(plane).chain((0..3).filter_map(arrow)).chain(free).collect()
}

/// The radius in a site's space that appears as `pixels`.
pub(super) fn radius_for(site: &Site, sight: &Sight, pixels: f32) -> f32 {
    pixels * sight.pixel_size(site.world(site.pivot)) / magnitude(&site.linear())
}

/// The near half of the way that a point takes when the site turns, or all of it if it faces the eye.
pub(super) fn ring(name: String, tint: Tint, site: &Site, sight: &Sight, axis: Vec3, radius: f32) -> Handle {
    let origin = site.world(site.pivot);
    let (to_eye, slack) = (sight.to_eye(origin), 0.3 * radius * magnitude(&site.linear()));
    let points = circle(site.pivot, axis, radius).into_iter().map(|point| site.world(point));
    let mut near = points.map(|point| ((point - origin).dot(to_eye) > -slack).then_some(point));
    Handle::new(name, tint, site, Motion::Turn { axis, radius }).line(sight, &mut near)
}

impl Rig {
    /// In the order of drawing.
    pub fn handles(&self, tool: Tool, axes: Axes, sight: &Sight) -> Vec<Handle> {
        let sliders = |site: Site, axes, position, recenter| {
            sliders(&site, sight, [0, 1, 2].map(|axis| self.direction(position, axes, axis)), recenter)
        };
        if let Some(lamp) = &self.lamp {
            let directions = [0, 1, 2].map(|axis| self.direction(0, axes, axis));
            return lamp.handles(sight, directions);
        }
        match tool {
            Tool::Move => {
                let site = self.move_site();
                sliders(site.clone(), axes, site.position, false)
            }
            Tool::Pivot => {
                let site = self.center_site();
                let after = site.position + usize::from(site.new.is_none());
                sliders(site, axes, after, true)
            }
            Tool::Rotate => self.turners(axes, sight),
            Tool::Scale => self.stretchers(axes, sight),
            Tool::Trackball => self.trackball(sight),
            Tool::TabBox => self.tab_box(sight),
            Tool::Jack => self.jack(sight),
        }
    }

    pub(super) fn rings(&self, axes: Axes, sight: &Sight, radius: &dyn Fn(&Site) -> f32) -> Vec<Handle> {
        let ring = |axis: usize| {
            let (site, normal) = self.turn_site(axes, axis)?;
            Some(ring(
                format!("Rotate about {}", NAMES[axis]),
                Tint::Axis(axis),
                &site,
                sight,
                normal,
                radius(&site),
            ))
        };
        (0..3).filter_map(ring).collect()
    }

    fn turners(&self, axes: Axes, sight: &Sight) -> Vec<Handle> {
        let site = self.free_turn_site();
        let facing = (site.linear().transpose() * sight.to_eye(site.world(site.pivot))).try_normalize();
        let radius = radius_for(&site, sight, 1.2 * ARM);
        let outer =
            facing.map(|axis| ring("Rotate in the view".into(), Tint::Neutral, &site, sight, axis, radius));
        outer.into_iter().chain(self.rings(axes, sight, &|site| radius_for(site, sight, ARM))).collect()
    }

    fn stretchers(&self, axes: Axes, sight: &Sight) -> Vec<Handle> {
        let site = self.even_scale_site();
        let even = sight.pixel(site.world(site.pivot)).map(|middle| {
            let motion = Motion::Stretch { which: BVec3::TRUE, anchor: site.pivot, arm: None };
            let mut rim = polygon(middle, 1.25 * ARM, 64);
            rim.push(rim[0]);
            Handle { lines: vec![rim], ..Handle::new("Scale evenly", Tint::Neutral, &site, motion) }
        });
        let along = |axis: usize| {
            let (site, number, direction) = self.scale_site(axes, axis)?;
            let (origin, arm) = (site.world(site.pivot), arm(&site, sight, direction)?);
            let (middle, end) = (sight.pixel(origin)?, sight.pixel(origin + arm)?);
            let which = Vec3::AXES[number].cmpgt(Vec3::ZERO);
            let motion = Motion::Stretch { which, anchor: site.pivot, arm: Some(direction) };
            let handle = Handle::new(format!("Scale along {}", NAMES[axis]), Tint::Axis(axis), &site, motion);
            (end.distance(middle) > STUB)
                .then(|| handle.path(sight, &[origin + arm * 0.2, origin + arm]).solid(square(end)))
        };
        even.into_iter().chain((0..3).filter_map(along)).collect()
    }
}
