//! What VRML97's nodes do. They set the same slots as Inventor's, and each group keeps its state in.

use std::f32::consts::PI;

use glam::{Affine3A, Mat3, Quat, Vec3, Vec4};

use super::state::{Slot, State};
use super::transforms::Step;
use super::walker::{Flow, Walker};
use super::{Camera, Falloff, Fog, Look, groups, local_matrix, properties};
use crate::geometry::Aabb;
use crate::schema::{Category, Field, Kind};
use crate::syntax::{Node, Value};

/// The most colours of a sky and a ground together.
pub const MAX_SKY: usize = 32;

pub(super) fn keeps_state_in(node: &Node) -> bool {
    match node.kind {
        Kind::Instance => {
            node.members().next().is_none_or(|first| groups::keeps_state_in(first.1.node.target()))
        }
        Kind::VRMLAppearance => false,
        _ => !matches!(node.kind.spec().category, Category::Property | Category::Light | Category::Camera),
    }
}

impl<'a> Walker<'a> {
    #[inline(never)]
    pub fn vrml(&mut self, node: &'a Node) -> Flow {
        match node.kind {
            Kind::VRMLTransform => self.separated(|walker| {
                walker.take_step(Step::Times(local_matrix(node, 0.0)));
                walker.children(node, 0)
            }),
            Kind::VRMLShape => self.separated(|walker| {
                let appearance = walker.actor(node, Field::appearance);
                if appearance.is_none_or(|appearance| appearance.nodes(Field::material).is_empty()) {
                    // The shape has no such field as the slot's, so it reads as 0, which is BASE_COLOR.
                    walker.state.set_number(Slot::LightModel, node, 0);
                }
                walker.field(node, Field::appearance)?;
                walker.field(node, Field::geometry)
            }),
            Kind::VRMLAppearance => self.held(node),
            Kind::VRMLBillboard => self.separated(|walker| {
                let turn =
                    walker.viewer().and_then(|(camera, _)| facing(node, &walker.state.matrix, &camera));
                walker.take_step(Step::Times(Affine3A::from_quat(turn.unwrap_or_default())));
                walker.children(node, 0)
            }),
            Kind::VRMLSwitch => {
                self.member(node, usize::try_from(node.int(Field::whichChoice)).unwrap_or(usize::MAX))
            }
            Kind::VRMLLOD => {
                let level = self.level_by_distance(node).min(node.members().count().saturating_sub(1));
                self.member(node, level)
            }
            Kind::Instance => match node.members().next().filter(|_| node.is_link()) {
                Some((index, _)) => self.each_child(node, index..index + 1, 0),
                None => Ok(()),
            },
            Kind::VRMLInline => {
                let shared = std::mem::replace(&mut self.shared, true);
                self.separated(|walker| walker.children(node, 0))?;
                self.shared = shared;
                Ok(())
            }
            Kind::VRMLBackground if self.sky.is_empty() => {
                self.sky = sky(node);
                Ok(())
            }
            Kind::VRMLTextureTransform => {
                self.state.gather(Slot::TextureTransforms, node, false);
                Ok(())
            }
            Kind::VRMLBox | Kind::VRMLSphere | Kind::VRMLCone | Kind::VRMLCylinder => self.shape(node),
            _ => match node.kind.spec().category {
                Category::Grouping => self.separated(|walker| walker.children(node, 0)),
                Category::Shape => self.separated(|walker| {
                    walker.held(node)?;
                    walker.shape(node)
                }),
                Category::Property => {
                    properties::apply(node, &mut self.state);
                    Ok(())
                }
                _ => Ok(()),
            },
        }
    }

    /// The node that acts in a field.
    fn actor(&self, node: &'a Node, field: Field) -> Option<&'a Node> {
        node.nodes(field).first().map(|part| &**self.moment.node(part.node.actor()))
    }

    /// Visits the node in each field that holds one.
    #[inline]
    fn held(&mut self, node: &'a Node) -> Flow {
        for entry in node.entries.iter().filter(|entry| matches!(entry.value, Value::Nodes(_))) {
            if node.entry(entry.field).is_some_and(|last| std::ptr::eq(last, entry)) {
                self.field(node, entry.field)?;
            }
        }
        Ok(())
    }

    fn member(&mut self, node: &'a Node, number: usize) -> Flow {
        self.spend(node, node.children.len() / 8)?;
        let Some((index, _)) = node.members().nth(number) else { return Ok(()) };
        self.separated(|walker| walker.each_child(node, index..index + 1, 0))
    }
}

/// The turn that brings a Billboard's +Z side towards the camera.
fn facing(node: &Node, matrix: &Affine3A, camera: &Camera) -> Option<Quat> {
    let inverse = matrix.inverse();
    let eye = inverse.transform_point3(camera.position).try_normalize()?;
    let Some(axis) = node.vec3(Field::axisOfRotation).try_normalize() else {
        let right = inverse.transform_vector3(camera.orientation * Vec3::Y).cross(eye).try_normalize()?;
        return Some(Quat::from_mat3(&Mat3::from_cols(right, eye.cross(right), eye)));
    };
    let [from, to] = [Vec3::Z, eye].map(|direction| direction.reject_from_normalized(axis));
    Some(Quat::from_axis_angle(axis, from.cross(to).dot(axis).atan2(from.dot(to))))
}

/// A Background's colours from straight up to straight down. The ground hides the sky where it reaches.
fn sky(node: &Node) -> Vec<Vec4> {
    let stops = |colors, angles| {
        let angles = [0.0].iter().chain(node.floats(angles));
        let stops = node
            .list::<Vec3>(colors)
            .iter()
            .zip(angles)
            .map(|(color, angle)| color.extend(angle.clamp(0.0, PI)));
        let stops: Vec<Vec4> = stops.collect();
        let kept = stops.len().min(MAX_SKY / 2 - 1);
        (0..kept).map(|index| stops[index * (stops.len() - 1) / (kept - 1).max(1)]).collect::<Vec<_>>()
    };
    let (mut sky, mut ground) =
        (stops(Field::skyColor, Field::skyAngle), stops(Field::groundColor, Field::groundAngle));
    if let [only] = ground[..] {
        ground.push(only.with_w(PI / 2.0));
    }
    let Some(horizon) = ground.last().map(|edge| PI - edge.w) else { return sky };
    let above = sky.partition_point(|stop| stop.w < horizon);
    let before = sky.get(above.saturating_sub(1)).copied().unwrap_or_default();
    let edge = sky
        .get(above)
        .map_or(before, |&after| before.lerp(after, (horizon - before.w) / (after.w - before.w).max(1e-6)));
    sky.truncate(above);
    sky.push(edge.with_w(horizon));
    sky.extend(ground.iter().rev().map(|stop| stop.with_w(PI - stop.w)));
    sky
}

/// A Viewpoint has no point to orbit, so it takes the one ahead that is nearest to the scene's centre.
pub fn focused(camera: Camera, bounds: &Aabb) -> Camera {
    if camera.focal_distance > Camera::NO_FOCUS {
        return camera;
    }
    let ahead = (Vec3::from(bounds.center()) - camera.position).dot(camera.forward());
    let distance = ahead.max(bounds.size().length() / 20.0);
    Camera { focal_distance: if distance.is_normal() { distance } else { 10.0 }, ..camera }
}

/// Adds what Inventor keeps in an Environment, and VRML97 in its Fog and its lights.
pub(super) fn surroundings(state: &State, look: &mut Look) {
    let fog = state.node(Slot::Environment).filter(|node| node.float(Field::visibilityRange) > 0.0);
    if let Some(node) = fog {
        let falloff =
            if node.text(Field::fogType) == "EXPONENTIAL" { Falloff::Exponential } else { Falloff::Linear };
        look.fog = Some(Fog {
            falloff,
            color: node.vec3(Field::color),
            visibility: node.float(Field::visibilityRange),
        });
    }
    if look.lights.is_empty() {
        return;
    }
    for light in
        state.gathered(Slot::Lights).iter().map(|light| light.node).filter(|node| node.kind.spec().vrml)
    {
        look.ambient += light.vec3(Field::color) * light.float(Field::ambientIntensity);
        if let [constant, linear, squared] = *light.floats(Field::attenuation)
            && constant + linear + squared > 0.0
        {
            look.attenuation = Vec3::new(squared, linear, constant);
        }
    }
}
