//! What a conversion leaves out.

use std::collections::BTreeSet;

use super::model::{Content, Model, THIN};
use crate::exchange::format::Format;
use crate::geometry::Topology;
use crate::traverse::{Light, LightSource};

pub type Losses = BTreeSet<&'static str>;

pub const ANIMATION: &str = "animation";
pub const CHANGING_LOOKS: &str = "the animation of materials";
pub const CHANGING_MESHES: &str = "the animation of some meshes";
pub const MORE_LIGHTS: &str = "the lights after the first 32";
pub const REFLECTIONS: &str = "reflected textures";
pub const TEXTURE_MODELS: &str = "the exact mix of DECAL and BLEND textures";
pub const FOG: &str = "fog";
pub const ENVIRONMENT: &str = "ambient light and attenuation";
pub const PATTERNS: &str = "line patterns";
pub const DEPTH: &str = "annotations' and polygon offsets' depth order";
pub const OTHER_MAPS: &str = "textures other than the base colour";

/// "X leaves out a, b and c."
pub fn sentence(subject: &str, losses: &Losses) -> Option<String> {
    let losses: Vec<_> = losses.iter().copied().collect();
    Some(match losses.split_last()? {
        (only, []) => format!("{subject} leaves out {only}."),
        (last, others) => format!("{subject} leaves out {} and {last}.", others.join(", ")),
    })
}

impl Model {
    /// Adds what this scene has and the format cannot hold.
    pub fn note_losses_of(&mut self, format: Format) {
        let (is_stl, is_flat) = (format == Format::Stl, matches!(format, Format::Stl | Format::Obj));
        let (surfaces, geometries) = (&self.surfaces, &self.geometries);
        let fading = geometries.iter().any(|geometry| geometry.is_translucent());
        let nested = self.root.iter().any(|part| matches!(part.content, Content::Group(_)));
        let clamped =
            surfaces.iter().filter_map(|surface| surface.paint).any(|paint| paint.repeat != [true; 2]);
        let spreads = |light: &Light| match format {
            Format::Vrml97 => !matches!(light.source, LightSource::Directional { .. }),
            _ => format == Format::Gltf,
        };
        let lost = [
            (self.scoped_lights().any(spreads), "which shapes each light reaches"),
            (is_flat && !self.cameras.is_empty(), "cameras"),
            (is_flat && !self.lights.is_empty(), "lights"),
            (is_flat && nested, "hierarchy"),
            (is_stl, "colours"),
            (is_stl && !self.pictures.is_empty(), "textures"),
            (
                is_stl && geometries.iter().any(|mesh| mesh.topology != Topology::Triangles),
                "lines and points",
            ),
            (!is_stl && surfaces.iter().any(|surface| surface.stroke > THIN), "line widths and point sizes"),
            (matches!(format, Format::Obj | Format::Vrml97) && fading, "transparency that varies by vertex"),
            (format == Format::Obj && clamped, "the clamping of textures"),
            (format == Format::Vrml97 && self.has_flat_camera(), "orthographic projection"),
        ];
        self.losses.extend(lost.into_iter().filter_map(|(is_lost, what)| is_lost.then_some(what)));
        // These are details of something that is left out whole.
        if is_flat {
            self.losses.retain(|loss| ![MORE_LIGHTS, ENVIRONMENT].contains(loss));
        }
        if is_stl {
            self.losses.retain(|loss| ![REFLECTIONS, TEXTURE_MODELS, FOG, PATTERNS, DEPTH].contains(loss));
        }
    }
}
