//! The scene's lights as things on the canvas.

use glam::{Affine3A, Vec3};

use super::boxes::roll;
use super::figure::{Handle, Motion, Tint, dot, head, polygon, square};
use super::handles::{ARM, sliders};
use super::pose::role;
use super::site::Site;
use crate::document::Document;
use crate::edit::scope::find_all;
use crate::edit::sight::{Sight, undo};
use crate::geometry::Aabb;
use crate::overlay::circle;
use crate::scene::Path;
use crate::schema::{Category, Field, Kind};
use crate::syntax::Node;

/// More icons than this would hide the scene.
const MAX_LAMPS: usize = 32;

/// One instance of a light.
#[derive(Clone, Debug)]
pub struct Lamp {
    pub path: Path,
    /// PointLight, DirectionalLight or SpotLight.
    pub kind: Kind,
    pub color: Vec3,
    pub is_on: bool,
    site: Site,
    /// A unit vector, in the light's own space.
    direction: Vec3,
    cut_off: f32,
}

/// The lights that the traversal reaches.
pub fn lamps(document: &mut Document) -> Vec<Lamp> {
    let (scene, moment, bounds) = (document.scene(), document.moment(), document.picture().root.bounds);
    let lamp = |path: Path| {
        let (matrix, at) = (document.instance(&path)?.matrix, scene.locate(&path)?);
        Some(Lamp::new(path, moment.node(&at.node), matrix, &bounds))
    };
    find_all(&scene, Category::Light, MAX_LAMPS).into_iter().filter_map(lamp).collect()
}

impl Lamp {
    pub(super) fn new(path: Path, node: &Node, space: Affine3A, scene: &Aabb) -> Self {
        let kind = role(node);
        // A directional light has no place, so it is shown shining at the middle of the scene.
        let middle = if scene.is_empty() { space.translation } else { scene.center() };
        let pivot = match kind {
            Kind::DirectionalLight => undo(&space.matrix3.into()) * Vec3::from(middle - space.translation),
            _ => node.vec3(Field::location),
        };
        Self {
            path,
            kind,
            color: node.vec3(Field::color),
            is_on: node.bool(Field::on),
            site: Site { position: 0, new: None, space, pivot },
            direction: node.vec3(Field::direction).normalize_or(Vec3::NEG_Z),
            cut_off: node.float(Field::cutOffAngle),
        }
    }

    /// The light's direction, in its own space, at the length that appears as `pixels`.
    fn beam(&self, sight: &Sight, pixels: f32) -> Vec3 {
        let length = pixels * sight.pixel_size(self.site.world(self.site.pivot));
        self.direction * length / (self.site.linear() * self.direction).length()
    }

    /// Where its icon stands, in its own space.
    fn source(&self, sight: &Sight) -> Vec3 {
        match self.kind {
            Kind::DirectionalLight => self.site.pivot - self.beam(sight, 0.4 * sight.size.min_element()),
            _ => self.site.pivot,
        }
    }

    /// Where its icon stands in the world.
    pub fn position(&self, sight: &Sight) -> Vec3 {
        self.site.world(self.source(sight))
    }

    pub(super) fn handles(&self, sight: &Sight, directions: [Option<Vec3>; 3]) -> Vec<Handle> {
        let mut handles = self.aim(sight).unwrap_or_default();
        if self.kind != Kind::DirectionalLight {
            handles.extend(sliders(&self.site, sight, directions, false));
        }
        // The icon takes the place of the free dot.
        for handle in handles
            .iter_mut()
            .filter(|handle| handle.name == "Move freely" || handle.name == "Swing the light")
        {
            let icon = sight.pixel(self.position(sight)).map(|middle| polygon(middle, 15.0, 24));
            handle.area = icon.unwrap_or_default();
        }
        handles
    }

    fn aim(&self, sight: &Sight) -> Option<Vec<Handle>> {
        let (site, source) = (&self.site, self.source(sight));
        let from = site.world(source);
        if self.kind == Kind::DirectionalLight {
            let ends = [0.1, 0.5].map(|share| from.lerp(site.world(site.pivot), share));
            let arrow = Handle::new(
                "Aim the light",
                Tint::Selected,
                site,
                roll(site, sight, source.lerp(site.pivot, 0.5))?,
            );
            let arrow = arrow.path(sight, &ends).solid(head(sight.pixel(from)?, sight.pixel(ends[1])?));
            return Some(vec![
                arrow,
                Handle::new("Swing the light", Tint::Selected, site, roll(site, sight, source)?),
            ]);
        }
        let tip = (self.kind == Kind::SpotLight).then(|| source + self.beam(sight, 1.9 * ARM))?;
        let to = site.world(tip);
        let (axis, angle) = ((to - from).try_normalize()?, self.cut_off.clamp(0.0, 1.57));
        let (length, radius) = (from.distance(to) * angle.cos(), from.distance(to) * angle.sin());
        let base = from + axis * length;
        let side = axis.cross(sight.to_eye(base)).normalize_or(axis.any_orthonormal_vector());
        let cone = Handle::guide(Tint::Selected).path(sight, &circle(base, axis, radius));
        let cone =
            cone.path(sight, &[base + side * radius, from, base - side * radius]).path(sight, &[from, to]);
        let rim =
            Handle::new("Set the cone's angle", Tint::Selected, site, Motion::Spread { base, side, length });
        let aim = Handle::new("Aim the light", Tint::Selected, site, roll(site, sight, tip)?);
        Some(vec![
            cone,
            rim.solid(square(sight.pixel(base + side * radius)?)),
            aim.solid(dot(sight.pixel(to)?)),
        ])
    }
}
