//! Cameras and lights.

use glam::{Affine3A, Vec3};

use super::{Dialect, Scope, Writer, axis_angle};
use crate::edit::tidy;
use crate::exchange::convert::model::{Content, Part};
use crate::exchange::convert::split::Split;
use crate::traverse::{Camera, Lens, Light, LightSource};

impl Writer<'_> {
    fn begin(&mut self, part: &Part, kind: &str) {
        self.page.line("");
        self.name(part.name.as_deref());
        self.page.word(kind).open(" {");
    }

    fn field<const N: usize>(&mut self, name: &str, numbers: [f32; N]) {
        self.page.line(name).word(" ").numbers(&tidy(numbers));
    }

    /// A distance from a point within which the whole scene lies.
    fn reach(&self, from: Vec3) -> f32 {
        from.distance(self.bounds.center().into()) + self.bounds.size().length()
    }

    pub(super) fn camera(&mut self, part: &Part, camera: &Camera) {
        let Split { translation, rotation, .. } = Split::of(&part.matrix);
        let is_vrml97 = self.dialect == Dialect::Vrml97;
        let (kind, lens, size) = match camera.lens {
            Lens::Perspective { angle } if is_vrml97 => ("Viewpoint", "fieldOfView", angle),
            Lens::Orthographic { height } if is_vrml97 => {
                ("Viewpoint", "fieldOfView", 2.0 * (height / 2.0).atan2(camera.focal_distance))
            }
            Lens::Perspective { angle } => ("PerspectiveCamera", "heightAngle", angle),
            Lens::Orthographic { height } => ("OrthographicCamera", "height", height),
        };
        // Of several cameras, an Inventor viewer would apply each in turn.
        let is_spare =
            !is_vrml97 && self.model.cameras.first().is_some_and(|first| !std::ptr::eq(first, camera));
        if is_spare {
            self.page.line("").open("Switch {");
        }
        self.begin(part, kind);
        self.field("position", translation.to_array());
        self.field("orientation", axis_angle(rotation).unwrap_or([0.0, 0.0, 1.0, 0.0]));
        self.field(lens, [size]);
        if !is_vrml97 {
            self.field("focalDistance", [camera.focal_distance]);
        }
        if self.dialect == Dialect::Inventor {
            self.field("nearDistance", [self.reach(translation) / 1000.0]);
            self.field("farDistance", [self.reach(translation)]);
        }
        self.page.close("}");
        if is_spare {
            self.page.close("}");
        }
    }

    /// Of the lights still to be written, those that reach some of these parts, and those that miss some.
    pub(super) fn unwritten_lights(&self, parts: &[Part], scope: &Scope) -> (u32, u32) {
        let unwritten = ((1u64 << self.model.lights.len()) - 1) as u32 & !scope.lights;
        if unwritten == 0 {
            return (0, 0);
        }
        let summary = self.model.summary(parts);
        (summary.reaching & unwritten, summary.missing & unwritten)
    }

    /// Writes the lights that reach all of these parts. VRML97's lamps reach everything, wherever they stand.
    pub(super) fn lights(&mut self, parts: &[Part], scope: &mut Scope) {
        let (reaching, missing) = self.unwritten_lights(parts, scope);
        if reaching == 0 {
            return;
        }
        let fixtures = self.model.root.iter().take(self.model.cameras.len() + self.model.lights.len());
        for part in fixtures {
            let Content::Light(index) = part.content else { continue };
            let (light, bit) = (&self.model.lights[index], 1 << index);
            let spreads =
                self.dialect == Dialect::Vrml97 && !matches!(light.source, LightSource::Directional { .. });
            if reaching & bit != 0 && (missing & bit == 0 || spreads) {
                let pose = scope.world.inverse() * part.matrix;
                self.light(part, light, if pose.is_finite() { pose } else { part.matrix });
                scope.lights |= bit;
            }
        }
    }

    fn light(&mut self, part: &Part, light: &Light, pose: Affine3A) {
        let position = Vec3::from(pose.translation);
        let direction = pose.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z);
        let (kind, has_place, has_direction) = match light.source {
            LightSource::Directional { .. } => ("DirectionalLight", false, true),
            LightSource::Point { .. } => ("PointLight", true, false),
            LightSource::Spot { .. } => ("SpotLight", true, true),
        };
        self.begin(part, kind);
        let intensity = light.color.max_element();
        self.field("intensity", [intensity.clamp(0.0, 1.0)]);
        self.field("color", (light.color / intensity.max(1e-9)).max(Vec3::ZERO).to_array());
        if has_place {
            self.field("location", position.to_array());
        }
        if has_direction {
            self.field("direction", direction.to_array());
        }
        if has_place && self.dialect == Dialect::Vrml97 {
            self.field("radius", [self.reach(position)]);
        }
        if let LightSource::Spot { cut_off, exponent, .. } = light.source {
            self.field("cutOffAngle", [cut_off]);
            if self.dialect != Dialect::Vrml97 {
                self.field("dropOffRate", [exponent / 128.0]);
            }
        }
        self.page.close("}");
    }
}
