//! What the formats have in common: a DAG of named parts, with meshes at its leaves.

use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use glam::{Affine3A, Vec2, Vec3};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::loss::Losses;
use super::morph::Morph;
use super::picture::Picture;
pub use crate::geometry::byte;
use crate::geometry::{Aabb, Rgba, Topology};
use crate::traverse::{Camera, Lens, Light, LightSource, Sides};

/// The most triangles, lines and points that a format without instances gets.
const MAX_FLAT: u64 = 10_000_000;

/// The stroke of one pixel, which is all that most formats know.
pub const THIN: u16 = 10;
pub const MAX_LIGHTS: usize = u32::BITS as usize;

#[derive(Default)]
pub struct Model {
    /// Cameras and lights stand only here, before the rest.
    pub root: Vec<Part>,
    groups: Vec<(Rc<[Part]>, Summary)>,
    pub geometries: Vec<Geometry>,
    pub surfaces: Vec<Surface>,
    pub pictures: Vec<Picture>,
    /// Their places are those of their parts, which look or shine along -Z.
    pub cameras: Vec<Camera>,
    pub lights: Vec<Light>,
    /// When the motions were sampled, in seconds from the first sample.
    pub times: Vec<f32>,
    /// By geometry.
    pub morphs: FxHashMap<usize, Morph>,
    pub losses: Losses,
    /// Whole sentences for the user.
    pub remarks: Vec<String>,
    group_by_hash: FxHashMap<u64, usize>,
    surface_by_value: FxHashMap<Surface, usize>,
}

/// One use of some content.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub name: Option<Rc<str>>,
    pub matrix: Affine3A,
    pub content: Content,
    /// Tells it from its siblings, at any time of an animation.
    pub slot: u64,
    pub motion: Option<Rc<Motion>>,
}

/// Each holds indices into the model's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    Group(usize),
    Shape { geometry: usize, surface: usize },
    Camera(usize),
    Light(usize),
}

/// Each list has an entry for each of the model's times, or is empty if nothing changes.
#[derive(Debug, PartialEq)]
pub struct Motion {
    pub matrices: Vec<Affine3A>,
    pub shown: Vec<bool>,
}

/// Each list of attributes is empty or as long as `positions`, and every number is finite.
#[derive(Clone, Default)]
pub struct Geometry {
    pub topology: Topology,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// Replaces the surface's diffuse colour.
    pub colors: Vec<Rgba>,
    pub uvs: Vec<Vec2>,
    pub indices: Vec<u32>,
    /// The corners of each polygon. Only an import has any but triangles, and otherwise this is empty.
    pub sizes: Vec<u32>,
    /// For faces without normals.
    pub crease_angle: f32,
    /// Set by [`Model::geometry`].
    pub bounds: Aabb,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Surface {
    pub name: Option<Rc<str>>,
    pub diffuse: Rgba,
    pub ambient: [u8; 3],
    pub specular: [u8; 3],
    pub emissive: [u8; 3],
    pub shininess: u8,
    pub lit: bool,
    /// One bit for each of the model's lights that reaches it.
    pub lights: u32,
    pub sides: Sides,
    /// The width of lines or the size of points, in tenths of a pixel.
    pub stroke: u16,
    pub paint: Option<Paint>,
}

/// A picture that multiplies the colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Paint {
    pub picture: usize,
    pub repeat: [bool; 2],
    pub smooth: bool,
}

/// What some parts unfold to.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub parts: u64,
    pub shapes: u64,
    pub primitives: u64,
    /// The lights that reach some lit shape, and those that miss one.
    pub reaching: u32,
    pub missing: u32,
    /// Not tight.
    pub bounds: Aabb,
}

impl Default for Surface {
    /// Inventor's default material.
    fn default() -> Self {
        Self {
            name: None,
            diffuse: [204, 204, 204, 255],
            ambient: [51; 3],
            specular: [0; 3],
            emissive: [0; 3],
            shininess: 51,
            lit: true,
            lights: u32::MAX,
            sides: Sides::LitFromBoth,
            stroke: THIN,
            paint: None,
        }
    }
}

impl Part {
    pub fn new(name: Option<Rc<str>>, matrix: Affine3A, content: Content) -> Self {
        Self { name, matrix, content, slot: 0, motion: None }
    }
}

impl Hash for Part {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.name, self.content, self.slot, self.matrix.to_cols_array().map(f32::to_bits)).hash(state);
        self.motion.as_ref().map(Rc::as_ptr).hash(state);
    }
}

impl Geometry {
    pub fn is_translucent(&self) -> bool {
        self.colors.iter().any(|color| color[3] < u8::MAX)
    }

    /// The corners of each polygon, line or point.
    pub fn primitives(&self) -> impl Iterator<Item = &[u32]> {
        let (mut rest, mut sizes) = (&self.indices[..], self.sizes.iter());
        std::iter::from_fn(move || {
            rest.split_off(..sizes.next().map_or(self.topology.corners(), |&size| size as usize))
        })
    }

    /// Leaves out the vertices that no index names.
    #[must_use]
    pub fn pruned(mut self) -> Self {
        let mut places = vec![u32::MAX; self.positions.len()];
        self.indices.iter().for_each(|&index| places[index as usize] = 0);
        if !places.contains(&u32::MAX) {
            return self;
        }
        places.iter_mut().filter(|place| **place == 0).zip(0..).for_each(|(place, next)| *place = next);
        fn keep<T>(values: &mut Vec<T>, places: &[u32]) {
            let mut places = places.iter();
            values.retain(|_| places.next() != Some(&u32::MAX));
        }
        keep(&mut self.positions, &places);
        keep(&mut self.normals, &places);
        keep(&mut self.colors, &places);
        keep(&mut self.uvs, &places);
        self.indices.iter_mut().for_each(|index| *index = places[*index as usize]);
        self
    }

    /// The same in a mirror across X, still with its outside out.
    #[must_use]
    pub fn mirrored(&self) -> Self {
        let mut copy = self.clone();
        copy.positions.iter_mut().chain(&mut copy.normals).for_each(|vector| vector.x = -vector.x);
        copy.indices = self.primitives().flat_map(|corners| corners.iter().rev().copied()).collect();
        copy
    }
}

pub fn unit(byte: u8) -> f32 {
    f32::from(byte) / 255.0
}

/// Where a light stands, with -Z along its rays.
pub fn light_pose(light: &Light) -> Affine3A {
    let (position, direction) = match light.source {
        LightSource::Directional { direction } => (Vec3::ZERO, direction),
        LightSource::Point { position } => (position, Vec3::NEG_Z),
        LightSource::Spot { position, direction, .. } => (position, direction),
    };
    Affine3A::from_rotation_translation(glam::Quat::from_rotation_arc(Vec3::NEG_Z, direction), position)
}

impl Model {
    /// Equal lists of parts become one group, which is how instances are found.
    pub fn group(&mut self, parts: &[Part]) -> Content {
        let hash = FxBuildHasher.hash_one(parts);
        if let Some(&known) = self.group_by_hash.get(&hash).filter(|&&known| *self.groups[known].0 == *parts)
        {
            return Content::Group(known);
        }
        self.group_by_hash.insert(hash, self.groups.len());
        self.groups.push((parts.into(), self.summary(parts)));
        Content::Group(self.groups.len() - 1)
    }

    pub fn parts(&self, group: usize) -> &Rc<[Part]> {
        &self.groups[group].0
    }

    pub fn geometry(&mut self, geometry: Geometry) -> usize {
        let geometry = geometry.pruned();
        self.geometries.push(Geometry { bounds: Aabb::of(geometry.positions.iter().copied()), ..geometry });
        self.geometries.len() - 1
    }

    pub fn surface(&mut self, surface: Surface) -> usize {
        *self.surface_by_value.entry(surface).or_insert_with_key(|surface| {
            self.surfaces.push(surface.clone());
            self.surfaces.len() - 1
        })
    }

    pub fn picture(&mut self, picture: Picture) -> usize {
        self.pictures.push(picture);
        self.pictures.len() - 1
    }

    /// The lights that reach some lit shapes and miss others.
    pub fn scoped_lights(&self) -> impl Iterator<Item = &Light> {
        let Summary { reaching, missing, .. } = self.summary(&self.root);
        self.lights
            .iter()
            .zip(0..)
            .filter(move |(_, bit)| (reaching & missing) >> bit & 1 == 1)
            .map(|(light, _)| light)
    }

    /// Gives the distance to the scene's centre to each camera that has no point to orbit.
    pub fn focus_cameras(&mut self) {
        let center = self.summary(&self.root).bounds.center();
        for part in &self.root {
            if let Content::Camera(camera) = part.content
                && self.cameras[camera].focal_distance <= Camera::NO_FOCUS
            {
                self.cameras[camera].focal_distance = part.matrix.translation.distance(center).max(1e-3);
            }
        }
    }

    /// For a format that always smooths textures, enlarges the small ones that are meant to stay sharp.
    pub fn sharpen_pictures(&mut self) {
        for paint in self.surfaces.iter().filter_map(|surface| surface.paint).filter(|paint| !paint.smooth) {
            self.losses.insert("the hard edges of unsmoothed textures");
            self.pictures[paint.picture].enlarge(64);
        }
    }

    pub fn has_flat_camera(&self) -> bool {
        self.cameras.iter().any(|camera| matches!(camera.lens, Lens::Orthographic { .. }))
    }

    pub fn summary(&self, parts: &[Part]) -> Summary {
        parts.iter().fold(Summary::default(), |sum, part| {
            let inner = match part.content {
                Content::Group(group) => self.groups[group].1,
                Content::Shape { geometry, surface } => {
                    let Surface { lit, lights, .. } = self.surfaces[surface];
                    let (reaching, missing) = if lit { (lights, !lights) } else { (0, 0) };
                    let Geometry { indices, topology, bounds, .. } = &self.geometries[geometry];
                    let primitives = (indices.len() / topology.corners()) as u64;
                    Summary { parts: 0, shapes: 1, primitives, reaching, missing, bounds: *bounds }
                }
                Content::Camera(_) | Content::Light(_) => Summary::default(),
            };
            Summary {
                parts: sum.parts.saturating_add(inner.parts).saturating_add(1),
                shapes: sum.shapes.saturating_add(inner.shapes),
                primitives: sum.primitives.saturating_add(inner.primitives),
                reaching: sum.reaching | inner.reaching,
                missing: sum.missing | inner.missing,
                bounds: sum.bounds.union(inner.bounds.transformed(&part.matrix)),
            }
        })
    }

    /// Each shape in world space, under the nearest name, for a format that has no instances.
    pub fn flatten(&self) -> Result<Vec<Placed<'_>>, String> {
        let total = self.summary(&self.root).primitives;
        if total > MAX_FLAT {
            return Err(format!(
                "the scene unfolds to {total} triangles, and the limit for a format without instances is {} \
                 million. Lower its Complexity, or export glTF or VRML",
                MAX_FLAT / 1_000_000
            ));
        }
        let mut placed = Vec::new();
        self.place(&self.root, None, Affine3A::IDENTITY, &mut placed);
        Ok(placed)
    }

    fn place<'a>(
        &'a self,
        parts: &'a [Part],
        name: Option<&'a str>,
        outer: Affine3A,
        out: &mut Vec<Placed<'a>>,
    ) {
        for part in parts {
            let (name, matrix) = (part.name.as_deref().or(name), outer * part.matrix);
            match part.content {
                Content::Group(group) => self.place(self.parts(group), name, matrix, out),
                Content::Shape { geometry, surface } if matrix.is_finite() => {
                    out.push(Placed { name, matrix, geometry: &self.geometries[geometry], surface })
                }
                _ => {}
            }
        }
    }
}

pub struct Placed<'a> {
    pub name: Option<&'a str>,
    pub matrix: Affine3A,
    pub geometry: &'a Geometry,
    pub surface: usize,
}

impl Placed<'_> {
    /// Whether corners must be taken in reverse, to keep the outside out.
    pub fn is_mirrored(&self) -> bool {
        self.matrix.matrix3.as_dmat3().determinant() < 0.0
    }
}
