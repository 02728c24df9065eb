//! Turns the state into the material and the look that a shape is drawn with.

use std::rc::{Rc, Weak};

use glam::{Affine2, Affine3A, Mat4, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::properties::winding;
use super::state::{Gathered, Slot, State, mix, mix_floats};
use super::*;
use crate::geometry::{Image, Rgba, Topology, byte};
use crate::scene::Scene;
use crate::schema::{Field, Kind};
use crate::syntax::Node;

#[inline]
fn color(values: &[f32], index: usize) -> [u8; 3] {
    let colors = values.as_chunks::<3>().0;
    colors.get(index).or(colors.last()).map_or([0; 3], |color| color.map(byte))
}

/// Coin3D packs diffuse colours into 8 bits a channel without clamping, so what is over 1 wraps around
/// and spills into the channel before it. The reader warns of such colours.
#[inline]
fn diffuse_color(values: &[f32], index: usize) -> [u8; 3] {
    let colors = values.as_chunks::<3>().0;
    let channels = colors.get(index).or(colors.last()).unwrap_or(&[0.0; 3]);
    let [_, r, g, b] =
        channels.iter().fold(0u32, |packed, value| packed << 8 | (value * 255.0 + 0.5) as u32).to_be_bytes();
    [r, g, b]
}

/// A colour that is packed into one number. Version 2.0's `rgba` has its bytes the other way round.
#[inline]
fn packed(source: Option<(&Node, Field)>, index: usize) -> Option<Rgba> {
    let (node, field) = source.filter(|source| matches!(source.1, Field::orderedRGBA | Field::rgba))?;
    let colors = node.ints(field);
    let color = colors.get(index).or(colors.last())?;
    Some(if field == Field::rgba { color.to_le_bytes() } else { color.to_be_bytes() })
}

/// The diffuse colour and opacity of material number `index`. A list that is too short repeats its last.
#[inline]
fn diffuse(state: &State, index: usize) -> Rgba {
    let [r, g, b] = match packed(state.source(Slot::Diffuse), index) {
        Some([r, g, b, _]) => [r, g, b],
        None => diffuse_color(state.floats(Slot::Diffuse), index),
    };
    let opacity =
        packed(state.source(Slot::Transparency), index).map(|color| color[3]).unwrap_or_else(|| {
            let values = state.floats(Slot::Transparency);
            byte(1.0 - values.get(index).or(values.last()).unwrap_or(&0.0))
        });
    [r, g, b, opacity]
}

/// All the diffuse colours. As in Inventor 2.1, nothing else of a material varies within a shape.
pub(super) fn palette(state: &State) -> Vec<Rgba> {
    let count = state
        .source(Slot::Diffuse)
        .map_or(1, |(node, field)| node.ints(field).len().max(node.floats(field).len() / 3));
    (0..count.max(1)).map(|index| diffuse(state, index)).collect()
}

#[inline]
pub fn material(state: &State) -> Material {
    let padded = |slot| {
        let [r, g, b] = color(state.floats(slot), 0);
        [r, g, b, 0]
    };
    Material {
        diffuse: diffuse(state, 0),
        ambient: match state.source(Slot::Ambient) {
            Some((node, field @ Field::ambientIntensity)) => {
                node.array(Field::diffuseColor).map(|value| byte(value * node.float(field)))
            }
            _ => color(state.floats(Slot::Ambient), 0),
        },
        shininess: byte(state.float(Slot::Shininess)),
        specular: padded(Slot::Specular),
        emissive: padded(Slot::Emissive),
    }
}

/// What a look takes from its mesh.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Traits {
    pub topology: Topology,
    /// Lines and points without normals take no light.
    pub unlit: bool,
    pub billboard: bool,
    pub translucent: bool,
    /// Whether the shape has edges that the file's ShapeHints do not speak of.
    pub open: bool,
    /// What a shape says of itself, where no ShapeHints has a say.
    pub sides: Option<Sides>,
}

impl Traits {
    #[inline]
    pub fn key(self) -> u64 {
        [self.unlit, self.billboard, self.translucent, self.open]
            .into_iter()
            .fold(self.sides.map_or(0, |sides| sides as u64 + 1) * 4 + self.topology as u64, |key, bit| {
                key << 1 | u64::from(bit)
            })
    }
}

/// Where texture coordinates come from, before the texture transforms.
pub(super) type Mapping = (TextureSource, [Vec4; 2]);

/// The texture node that is in force.
#[inline]
pub(super) fn texture_node<'a>(state: &State<'a>) -> Option<&'a Node> {
    let has_image = |node: &&Node| node.included().is_some() || node.ints(Field::image).len() > 3;
    state.node(Slot::Texture).filter(has_image).filter(|_| state.float(Slot::TextureQuality) > 0.0)
}

/// The image of a Texture2 or an Image: from its file, or else written in the node.
pub(super) fn image_of(node: &Node, scene: &Scene) -> Option<Rc<Image>> {
    if let Some(name) = node.included() {
        return scene.images.get(name).cloned();
    }
    let (&[width, height, components], pixels) =
        bytemuck::cast_slice::<_, u32>(node.ints(Field::image)).split_first_chunk()?;
    Image::from_packed(width, height, components, pixels).map(Rc::new)
}

pub(super) fn look(state: &State, traits: Traits, texture: Option<(&Node, Rc<Image>, Mapping)>) -> Look {
    let mut look = Look {
        lit: !traits.unlit && state.choice(Slot::LightModel) == "PHONG",
        on_top: state.number(Slot::OnTop).is_some(),
        billboard: traits.billboard,
        translucent_mesh: traits.translucent,
        texture: texture.map(|(node, image, mapping)| self::texture(state, node, image, mapping)),
        picking: match state.choice(Slot::PickStyle) {
            "UNPICKABLE" => Picking::Never,
            "BOUNDING_BOX" | "BOUNDING_BOX_ON_TOP" => Picking::BoundingBox,
            _ => Picking::Shape,
        },
        ..Look::default()
    };
    look.clip_planes = state.gathered(Slot::ClipPlanes).iter().filter_map(clip_plane).collect();
    if look.lit {
        look.lights = state.gathered(Slot::Lights).iter().map(light).collect();
    }
    match traits.topology {
        Topology::Triangles => {
            look.sides = traits.sides.unwrap_or_else(|| match winding(state) {
                (None, _) => Sides::LitFromFront,
                (Some(_), true) if !traits.open => Sides::FrontOnly,
                (Some(_), _) => Sides::LitFromBoth,
            });
        }
        Topology::Lines => {
            look.stroke = state.float(Slot::LineWidth).max(1.0);
            look.line_pattern = state.int(Slot::LinePattern) as u16;
        }
        Topology::Points => look.stroke = state.float(Slot::PointSize).max(1.0),
    }
    let offset = state
        .node(Slot::PolygonOffset)
        .filter(|node| node.bool(Field::on) && node.int(Field::styles) & 1 << traits.topology as u8 != 0);
    look.offset = offset.map_or((0.0, 0.0), |node| (node.float(Field::factor), node.float(Field::units)));
    if let Some(node) = state.node(Slot::Environment).filter(|node| !node.kind.spec().vrml) {
        look.ambient = node.vec3(Field::ambientColor) * node.float(Field::ambientIntensity);
        look.attenuation = node.vec3(Field::attenuation);
        let falloff = match node.choice(Field::fogType) {
            "HAZE" => Some(Falloff::Linear),
            "FOG" => Some(Falloff::Exponential),
            "SMOKE" => Some(Falloff::ExponentialSquared),
            _ => None,
        };
        look.fog = falloff.map(|falloff| Fog {
            falloff,
            color: node.vec3(Field::fogColor),
            visibility: crate::syntax::old::fog_visibility(node),
        });
    }
    vrml::surroundings(state, &mut look);
    look
}

fn light(&Gathered { node, matrix, .. }: &Gathered) -> Light {
    let direction = matrix.transform_vector3(node.vec3(Field::direction)).normalize_or(Vec3::NEG_Z);
    let position = matrix.transform_point3(node.vec3(Field::location));
    let source = match node.kind.spec().behaviour {
        Kind::PointLight | Kind::VRMLPointLight => LightSource::Point { position },
        Kind::SpotLight | Kind::VRMLSpotLight => {
            let cut_off = node.float(Field::cutOffAngle).clamp(0.0, std::f32::consts::FRAC_PI_2);
            LightSource::Spot {
                position,
                direction,
                cut_off,
                exponent: node.float(Field::dropOffRate).clamp(0.0, 1.0) * 128.0,
            }
        }
        _ => LightSource::Directional { direction },
    };
    Light { color: node.vec3(Field::color) * node.float(Field::intensity), source }
}

fn clip_plane(&Gathered { node, matrix, .. }: &Gathered) -> Option<Vec4> {
    let plane = Vec4::from(node.array(Field::plane));
    let local = plane.truncate().try_normalize()?.extend(-plane.w);
    Some(Mat4::from(matrix.inverse()).transpose() * local).filter(|plane| plane.is_finite())
}

fn texture(state: &State, node: &Node, image: Rc<Image>, (source, rows): Mapping) -> Texture {
    // Version 1.0 kept the texture transform in the texture node.
    let own = texture_matrix(node);
    let matrix = state
        .gathered(Slot::TextureTransforms)
        .iter()
        .fold(Affine3A::IDENTITY, |product, next| product * texture_matrix(next.node))
        * own;
    let row = |axis: usize| {
        rows[0] * matrix.x_axis[axis] + rows[1] * matrix.y_axis[axis] + Vec4::W * matrix.translation[axis]
    };
    let model = match node.choice(Field::model) {
        "DECAL" => TextureModel::Decal,
        "BLEND" => TextureModel::Blend(node.vec3(Field::blendColor)),
        "REPLACE" => TextureModel::Replace,
        _ => TextureModel::Modulate,
    };
    let repeat = [(Field::wrapS, Field::repeatS), (Field::wrapT, Field::repeatT)]
        .map(|(wrap, repeat)| node.choice(wrap) == "REPEAT" || node.bool(repeat));
    Texture {
        image,
        repeat,
        model,
        source,
        matrix: [row(0), row(1)],
        smooth: state.float(Slot::TextureQuality) >= 0.2,
    }
}

fn texture_matrix(node: &Node) -> Affine3A {
    if !matches!(node.kind, Kind::Texture2Transform | Kind::Texture2 | Kind::VRMLTextureTransform) {
        return local_matrix(node, 0.0);
    }
    let scale = if node.kind.spec().vrml { Field::scale } else { Field::scaleFactor };
    let (center, scale) = (node.vec2(Field::center), node.vec2(scale));
    let flat = Affine2::from_scale_angle_translation(
        scale,
        node.float(Field::rotation),
        node.vec2(Field::translation) + center,
    ) * Affine2::from_translation(-center);
    let column = |column: glam::Vec2| column.extend(0.0).into();
    Affine3A::from_cols(column(flat.x_axis), column(flat.y_axis), glam::Vec3A::Z, column(flat.translation))
}

/// Makes equal looks one allocation, so that the renderer can tell by a pointer what it may batch.
#[derive(Default)]
pub(super) struct Looks {
    known: FxHashMap<u64, Weak<Look>>,
    sweep_at: usize,
}

impl Looks {
    pub fn share(&mut self, look: Look) -> Rc<Look> {
        let flags = [look.lit, look.on_top, look.billboard, look.translucent_mesh, look.fog.is_some()];
        let mut hash = flags
            .into_iter()
            .fold(look.sides as u64 * 4 + look.picking as u64, |hash, bit| hash << 1 | u64::from(bit));
        hash = mix_floats(
            mix(hash, look.line_pattern.into()),
            [look.stroke, look.offset.0, look.offset.1, look.ambient.x],
        );
        hash = mix_floats(
            hash,
            look.lights
                .iter()
                .map(|light| light.color.element_sum())
                .chain(look.clip_planes.iter().map(|plane| plane.w)),
        );
        if let Some(texture) = &look.texture {
            hash = mix_floats(
                mix(hash, Rc::as_ptr(&texture.image).addr() as u64),
                texture.matrix.iter().flat_map(|row| row.to_array()),
            );
        }
        if let Some(known) = self.known.get(&hash).and_then(Weak::upgrade).filter(|known| **known == look) {
            return known;
        }
        if self.known.len() >= self.sweep_at {
            self.known.retain(|_, look| look.strong_count() > 0);
            self.sweep_at = 2 * self.known.len() + 64;
        }
        let look = Rc::new(look);
        self.known.insert(hash, Rc::downgrade(&look));
        look
    }
}
