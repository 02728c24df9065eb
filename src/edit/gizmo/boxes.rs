//! Inventor's manipulators, which fit themselves around the selection: Trackball, TabBox and Jack.

use glam::{BVec3, Vec3, Vec3A};

use super::figure::{Handle, Motion, Tint, facet, head, square};
use super::handles::{ARM, NAMES, radius_for};
use super::site::Site;
use super::{Axes, Rig};
use crate::edit::sight::{Sight, keeps, spanning_axes};
use crate::geometry::Aabb;
use crate::overlay::{BOX_EDGES, circle};

/// The motion that rolls a site's ball by one of its points. A flattened ball cannot be rolled.
pub(super) fn roll(site: &Site, sight: &Sight, held: Vec3) -> Option<Motion> {
    let arm = held - site.pivot;
    let line_of_sight = site.linear().inverse() * sight.to_eye(site.world(held));
    let motion = Motion::Roll { radius: arm.length(), far: arm.dot(line_of_sight) < 0.0 };
    (spanning_axes(&site.linear()).len() == 3).then_some(motion)
}

impl Rig {
    fn extent(&self) -> Aabb {
        if self.bounds.is_empty() { Aabb { min: Vec3A::NEG_ONE, max: Vec3A::ONE } } else { self.bounds }
    }

    /// From a site's pivot to the selection's farthest corner, but neither tiny nor beyond the canvas.
    fn reach(&self, site: &Site, sight: &Sight) -> f32 {
        let inner = self.inner(site.position);
        let distances =
            self.extent().corners().map(|corner| inner.transform_point3(corner.into()).distance(site.pivot));
        let [least, most] =
            [0.8 * ARM, 0.27 * sight.size.min_element()].map(|pixels| radius_for(site, sight, pixels));
        distances.into_iter().fold(least, f32::max).min(most)
    }

    pub(super) fn trackball(&self, sight: &Sight) -> Vec<Handle> {
        let site = self.free_turn_site();
        let radius = self.reach(&site, sight);
        let facing = (site.linear().inverse() * sight.to_eye(site.world(site.pivot))).normalize_or(Vec3::Z);
        let rim = circle(site.pivot, facing, radius)
            .into_iter()
            .skip(1)
            .map(|point| sight.pixel(site.world(point)));
        let ball = roll(&site, sight, site.pivot + facing * radius).zip(rim.collect());
        let ball =
            ball.map(|(motion, rim)| Handle::new("Roll the ball", Tint::Neutral, &site, motion).wash(rim));
        ball.into_iter().chain(self.rings(Axes::Local, sight, &|site| self.reach(site, sight))).collect()
    }

    pub(super) fn tab_box(&self, sight: &Sight) -> Vec<Handle> {
        let bounds = self.extent();
        let (center, half) = (Vec3::from(bounds.center()), Vec3::from(bounds.size()) / 2.0);
        let object = self.before(self.links.len());
        let world = |signs: Vec3| object.transform_point3(center + half * signs);
        let (mover, site) = (self.move_site(), self.box_site());
        let at = |site: &Site, signs: Vec3| self.inner(site.position).transform_point3(center + half * signs);
        let signs = Aabb { min: Vec3A::NEG_ONE, max: Vec3A::ONE }.corners().map(Vec3::from);

        let edge =
            |guide: Handle, ends: &[u32; 2]| guide.path(sight, &ends.map(|end| world(signs[end as usize])));
        let mut handles = vec![BOX_EDGES.as_chunks().0.iter().fold(Handle::guide(Tint::Neutral), edge)];
        let tab = |name: String, tint, signs: Vec3| {
            let (anchor, arm) = (at(&site, -signs), at(&site, signs) - at(&site, -signs));
            let (from, to) = (sight.pixel(world(-signs))?, sight.pixel(world(signs))?);
            let motion = Motion::Stretch { which: signs.cmpne(Vec3::ZERO), anchor, arm: Some(arm) };
            (from.distance(to) > 12.0).then(|| Handle::new(name, tint, &site, motion).solid(square(to)))
        };
        let mut tabs: Vec<_> = signs
            .iter()
            .filter_map(|&signs| tab("Scale from the far corner".into(), Tint::Neutral, signs))
            .collect();
        for (axis, side) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
            let (i, j) = [(1, 2), (0, 2), (0, 1)][axis];
            let [normal, u, v] = [Vec3::AXES[axis] * side, Vec3::AXES[i], Vec3::AXES[j]];
            let name = format!("Stretch the {}{} side", if side > 0.0 { '+' } else { '−' }, NAMES[axis]);
            tabs.extend(tab(name, Tint::Axis(axis), normal));
            // A face is seen from outside if the eye and the opposite face lie on its two sides.
            let across = (world(u) - world(-u)).cross(world(v) - world(-v));
            let depth = across.dot(world(normal) - world(-normal));
            let faces_eye =
                across.dot(sight.to_eye(world(normal))) * depth > 0.0 || depth == 0.0 && side > 0.0;
            let corners = [u + v, u - v, -u - v, v - u].map(|corner| world(normal + corner));
            if let Some(area) = facet(sight, corners).filter(|_| faces_eye) {
                let axes = [i, j].map(|axis| self.object_axes(mover.position).col(axis)).into();
                let motion = Motion::Slide { through: at(&mover, normal), axes };
                handles.push(
                    Handle::new(format!("Move in {}{}", NAMES[i], NAMES[j]), Tint::Neutral, &mover, motion)
                        .wash(area),
                );
            }
        }
        handles.extend(tabs);
        handles
    }

    pub(super) fn jack(&self, sight: &Sight) -> Vec<Handle> {
        let (mover, turner, scaler) = (self.move_site(), self.free_turn_site(), self.even_scale_site());
        let (axes, size) = (self.object_axes(mover.position), 0.28 * self.reach(&mover, sight));
        let [x, y, z] = [axes.x_axis, axes.y_axis, axes.z_axis];
        let slide = |name, axes| {
            Handle::new(name, Tint::Selected, &mover, Motion::Slide { through: mover.pivot, axes })
        };
        let plate = facet(
            sight,
            [x + z, x - z, -x - z, z - x].map(|corner| mover.world(mover.pivot + corner * size)),
        );
        let mut handles: Vec<_> =
            plate.map(|area| slide("Move in XZ", vec![x, z]).wash(area)).into_iter().collect();

        for (axis, side) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
            let arm =
                |site: &Site| self.object_axes(site.position).col(axis) * side * self.reach(site, sight);
            let (spoke, end) = (arm(&turner), scaler.world(scaler.pivot + arm(&scaler)));
            let ends = [0.36, 1.0].map(|share| turner.world(turner.pivot + spoke * share));
            let motion = roll(&turner, sight, turner.pivot + spoke * 0.8);
            let handle = motion.map_or(Handle::guide(Tint::Axis(axis)), |motion| {
                Handle::new("Turn by this spoke", Tint::Axis(axis), &turner, motion)
            });
            handles.push(handle.path(sight, &ends));
            let motion =
                Motion::Stretch { which: BVec3::TRUE, anchor: scaler.pivot, arm: Some(arm(&scaler)) };
            let end = sight.pixel(end).filter(|_| keeps(&scaler.linear(), arm(&scaler)));
            handles.extend(end.map(|end| {
                Handle::new("Scale evenly", Tint::Axis(axis), &scaler, motion).solid(square(end))
            }));
        }

        let shaft = [-0.8, 0.8].map(|share| mover.world(mover.pivot + y * size * share));
        if let [Some(from), Some(to)] = shaft.map(|end| sight.pixel(end))
            && from.distance(to) > 8.0
        {
            handles.push(slide("Move along Y", vec![y]).path(sight, &shaft).solid(head(from, to)));
        }
        handles
    }
}
