//! Brings what the traversal draws down to what other formats know: a mesh with its own texture
//! coordinates, and a texture that multiplies the colour.

use std::rc::Rc;

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::loss;
use super::model::{Content, Geometry, Model, Paint, Surface, byte, unit};
use super::picture::Picture;
use crate::geometry::{Image, Mesh, Rgba};
use crate::traverse::{Item, Look, Material, Texture, TextureModel, TextureSource};

/// Whether texture coordinates come from positions, and the bits of their matrix.
type Mapping = Option<(bool, [[u32; 4]; 2])>;
/// The colours for which a picture's 0 and 255 stand, where it had to be painted anew.
type Tint = Option<(Rgba, Option<[u8; 3]>)>;

/// What was made from a `T` in a certain way. Each entry holds on to what its key points to.
type Known<T, Way, Made> = FxHashMap<(*const T, Way), (Rc<T>, Made)>;

#[derive(Default)]
pub struct Shapes {
    geometries: Known<Mesh, Mapping, Option<usize>>,
    pictures: Known<Image, Tint, usize>,
}

impl Shapes {
    /// `None` for what no format can hold.
    pub fn content(&mut self, item: &Item, lights: u32, model: &mut Model) -> Option<Content> {
        let look = &*item.look;
        if look.billboard {
            model.losses.insert("Text2 or Image nodes");
            return None;
        }
        note_losses(look, model);
        let texture = look.texture.as_ref().filter(|texture| texture.source != TextureSource::Reflection);
        let mapping = texture.map(|texture| {
            let bits = texture.matrix.map(|row| row.to_array().map(f32::to_bits));
            (texture.source == TextureSource::Position, bits)
        });
        let known = self.geometries.entry((Rc::as_ptr(&item.mesh), mapping));
        let make = || (item.mesh.clone(), geometry(&item.mesh, texture).map(|made| model.geometry(made)));
        let geometry = known.or_insert_with(make).1?;
        let Material { diffuse, ambient, shininess, specular: [r, g, b, _], emissive } = item.material;
        let mut surface = Surface {
            name: None,
            diffuse: if item.mesh.colors.is_empty() { diffuse } else { [u8::MAX; 4] },
            ambient,
            specular: [r, g, b],
            emissive: [emissive[0], emissive[1], emissive[2]],
            shininess,
            lit: look.lit,
            lights,
            sides: look.sides,
            stroke: (look.stroke * 10.0).round() as u16,
            paint: None,
        };
        if let Some(texture) = texture {
            self.paint(texture, &mut surface, model);
        }
        Some(Content::Shape { geometry, surface: model.surface(surface) })
    }

    fn paint(&mut self, texture: &Texture, surface: &mut Surface, model: &mut Model) {
        let (image, under) = (&texture.image, surface.diffuse);
        let tint = match texture.model {
            TextureModel::Decal if image.translucent => Some((under, None)),
            TextureModel::Blend(color) => Some((under, Some(color.to_array().map(byte)))),
            _ => None,
        };
        if texture.model != TextureModel::Modulate {
            let opacity = if texture.model == TextureModel::Replace { u8::MAX } else { under[3] };
            surface.diffuse = [u8::MAX, u8::MAX, u8::MAX, opacity];
            surface.lit &= tint.is_some();
        }
        let known = self.pictures.entry((Rc::as_ptr(image), tint));
        let (_, picture) = *known.or_insert_with(|| {
            let mix = |from: u8, to: u8, share: u8| byte(unit(from) + (unit(to) - unit(from)) * unit(share));
            let picture = match tint {
                None => Picture::Pixels(image.clone()),
                Some((_, blend)) => Picture::repainted(image, |texel| {
                    std::array::from_fn(|channel| match (blend, channel) {
                        (Some(_), 3) => texel[3],
                        (None, 3) => u8::MAX,
                        (Some(blend), _) => mix(under[channel], blend[channel], texel[channel]),
                        (None, _) => mix(under[channel], texel[channel], texel[3]),
                    })
                }),
            };
            model.losses.extend(tint.map(|_| loss::TEXTURE_MODELS));
            (image.clone(), model.picture(picture))
        });
        surface.paint = Some(Paint { picture, repeat: texture.repeat, smooth: texture.smooth });
    }
}

fn note_losses(look: &Look, model: &mut Model) {
    let reflects = look.texture.as_ref().is_some_and(|texture| texture.source == TextureSource::Reflection);
    let lost = [
        (reflects, loss::REFLECTIONS),
        (look.fog.is_some(), loss::FOG),
        (!look.clip_planes.is_empty(), "clipping planes"),
        (look.line_pattern != u16::MAX, loss::PATTERNS),
        (look.on_top || look.offset != (0.0, 0.0), loss::DEPTH),
        (look.ambient.max_element() > 0.2 || look.attenuation != Vec3::Z, loss::ENVIRONMENT),
    ];
    model.losses.extend(lost.into_iter().filter_map(|(is_lost, what)| is_lost.then_some(what)));
}

/// `None` if nothing of it is finite.
pub fn geometry(mesh: &Mesh, texture: Option<&Texture>) -> Option<Geometry> {
    let mut indices = mesh.indices.clone();
    if !mesh.positions.iter().all(|position| position.is_finite()) {
        let finite =
            |corners: &&[u32]| corners.iter().all(|&index| mesh.positions[index as usize].is_finite());
        indices = mesh.indices.chunks(mesh.topology.corners()).filter(finite).flatten().copied().collect();
    }
    let uv = |texture: &Texture, vertex: usize| {
        let source = match texture.source {
            TextureSource::Position => mesh.positions[vertex],
            _ => mesh.uvs.get(vertex).copied().unwrap_or_default().extend(0.0),
        };
        let uv = Vec2::from(texture.matrix.map(|row| row.dot(source.extend(1.0))));
        if uv.is_finite() { uv } else { Vec2::ZERO }
    };
    let uvs = texture.map(|texture| (0..mesh.positions.len()).map(|vertex| uv(texture, vertex)).collect());
    (!indices.is_empty()).then(|| Geometry {
        topology: mesh.topology,
        positions: mesh.positions.clone(),
        normals: mesh.normals.iter().map(|normal| normal.normalize_or(Vec3::Z)).collect(),
        colors: mesh.colors.clone(),
        uvs: uvs.unwrap_or_default(),
        indices,
        ..Geometry::default()
    })
}
