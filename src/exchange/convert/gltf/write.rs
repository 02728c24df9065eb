//! A model as a `.glb` file. Its nodes form a tree, so shared groups are unfolded and only meshes are shared.

use std::collections::BTreeMap;

use glam::Vec3;
use gltf::json::accessor::ComponentType::{F32, U16, U32};
use gltf::json::buffer::Target;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::scene::UnitQuaternion;
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Accessor, Index, Node};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::buffer::Draft;
use super::{LIGHTS, UNLIT, look, to_linear, typed};
use crate::exchange::convert::model::{Content, Geometry, Model, Paint, Part, png, unit};
use crate::exchange::convert::split::Split;
use crate::geometry::Aabb;
use crate::traverse::{Camera, Lens};

const MAX_NODES: u64 = 3_000_000;

struct Writer<'a> {
    model: &'a Model,
    bounds: Aabb,
    has_scoped_lights: bool,
    draft: Draft,
    /// By geometry, with no material yet.
    primitives: FxHashMap<usize, Primitive>,
    meshes: FxHashMap<(usize, usize), Index<json::Mesh>>,
    /// By surface, and whether the mesh's own colours are translucent.
    materials: FxHashMap<(usize, bool), Index<json::Material>>,
    textures: FxHashMap<Paint, usize>,
    lights: Vec<Value>,
    times: Option<Index<Accessor>>,
    channels: Vec<json::animation::Channel>,
    samplers: Vec<json::animation::Sampler>,
}

pub fn write(model: &Model) -> Result<Vec<u8>, String> {
    let summary = model.summary(&model.root);
    if summary.parts > MAX_NODES {
        return Err(format!(
            "the scene unfolds to {} glTF nodes, and the limit is {} million. VRML keeps its instances",
            summary.parts,
            MAX_NODES / 1_000_000
        ));
    }
    let (draft, primitives, meshes, materials, textures, lights, times, channels, samplers) =
        Default::default();
    let (bounds, has_scoped_lights) = (summary.bounds, model.scoped_lights().next().is_some());
    let mut writer = Writer {
        model,
        bounds,
        has_scoped_lights,
        draft,
        primitives,
        meshes,
        materials,
        textures,
        lights,
        times,
        channels,
        samplers,
    };
    writer.draft.root.nodes.reserve(summary.parts as usize);
    for image in model.pictures.iter().filter_map(|picture| picture.image()) {
        let view = writer.draft.view(&png(image)?, None);
        writer.draft.root.images.push(typed(json!({ "bufferView": view, "mimeType": "image/png" }))?);
    }
    let nodes = writer.parts(&model.root)?;
    let Writer { mut draft, lights, channels, samplers, .. } = writer;
    if !lights.is_empty() {
        draft.uses(LIGHTS);
        draft.root.extensions = Some(typed(json!({ LIGHTS: { "lights": lights } }))?);
    }
    let Draft { mut root, bytes } = draft;
    if !channels.is_empty() {
        root.push(json::Animation {
            name: Some("Motion".into()),
            channels,
            samplers,
            extensions: None,
            extras: None,
        });
    }
    root.asset.generator = Some("ivlab".into());
    root.scene = Some(root.push(json::Scene { nodes, name: None, extensions: None, extras: None }));
    root.buffers.push(typed(json!({ "byteLength": bytes.len() }))?);
    let json = root.to_vec().map_err(|cause| cause.to_string())?;
    let length =
        u32::try_from(json.len() as u64 + bytes.len() as u64 + 36).map_err(|_| "glTF holds at most 4 GB")?;
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length };
    gltf::Glb { header, json: json.into(), bin: Some(bytes.into()) }
        .to_vec()
        .map_err(|cause| cause.to_string())
}

fn quaternion(rotation: glam::DQuat) -> [f32; 4] {
    rotation.as_quat().to_array()
}

impl Writer<'_> {
    fn parts(&mut self, parts: &[Part]) -> Result<Vec<Index<Node>>, String> {
        parts.iter().map(|part| self.part(part)).collect()
    }

    fn part(&mut self, part: &Part) -> Result<Index<Node>, String> {
        let mut node = Node::default();
        let distance = part.matrix.translation.distance(self.bounds.center());
        match part.content {
            Content::Group(group) => node.children = Some(self.parts(self.model.parts(group))?),
            Content::Shape { geometry, surface } => node.mesh = Some(self.mesh(geometry, surface, part)?),
            Content::Camera(camera) => {
                node.camera = Some(self.camera(&self.model.cameras[camera], distance)?)
            }
            Content::Light(light) => {
                node.extensions = Some(typed(json!({ LIGHTS: { "light": self.lights.len() } }))?);
                self.lights.push(look::light(
                    &self.model.lights[light],
                    distance.max(self.bounds.size().length() / 4.0),
                ));
            }
        }
        let (matrices, shown) =
            part.motion.as_ref().map_or((&[][..], &[][..]), |motion| (&motion.matrices, &motion.shown));
        let first = Split::of(&part.matrix);
        let follow = |last: &mut Split, matrix| {
            *last = last.next(matrix);
            Some(*last)
        };
        let track: Vec<Split> = matrices.iter().scan(first, follow).collect();
        // A node cannot shear, but a scaled one with a turned child does.
        if first.is_sheared() || track.iter().any(Split::is_sheared) {
            node.rotation = Some(UnitQuaternion(quaternion(first.inner)));
            let inner = self.draft.root.push(node);
            self.channel(inner, "rotation", "LINEAR", track.iter().map(|split| quaternion(split.inner)))?;
            node = Node { children: Some(vec![inner]), ..Node::default() };
        }
        let (rotation, scale) = (quaternion(first.rotation), first.scale.as_vec3());
        node.name = part.name.as_deref().map(Into::into);
        node.translation = (first.translation != Vec3::ZERO).then(|| first.translation.into());
        node.rotation = (rotation[..3] != [0.0; 3]).then_some(UnitQuaternion(rotation));
        node.scale = (!scale.abs_diff_eq(Vec3::ONE, 2e-7)).then(|| scale.into());
        let mut index = self.draft.root.push(node);
        self.channel(index, "translation", "LINEAR", track.iter().map(|split| split.translation.to_array()))?;
        self.channel(index, "rotation", "LINEAR", track.iter().map(|split| quaternion(split.rotation)))?;
        self.channel(index, "scale", "LINEAR", track.iter().map(|split| split.scale.as_vec3().to_array()))?;
        // A node cannot hide either, but it can shrink to nothing.
        if let Some(&at_first) = shown.first() {
            let scale = |shown: bool| [f32::from(u8::from(shown)); 3];
            index = self.draft.root.push(Node {
                children: Some(vec![index]),
                scale: Some(scale(at_first)),
                ..Node::default()
            });
            self.channel(index, "scale", "STEP", shown.iter().copied().map(scale))?;
        }
        Ok(index)
    }

    /// Animates one property, unless it stays as it is.
    fn channel<const N: usize>(
        &mut self,
        node: Index<Node>,
        path: &str,
        interpolation: &str,
        values: impl Iterator<Item = [f32; N]>,
    ) -> Result<(), String>
    where
        [f32; N]: bytemuck::Pod,
    {
        let values: Vec<_> = values.collect();
        let Some(first) = values.first() else { return Ok(()) };
        let noise = first.iter().fold(0.0, |largest, value| value.abs().max(largest)) * 1e-6;
        if values.iter().all(|value| value.iter().zip(first).all(|(a, b)| (a - b).abs() <= noise)) {
            return Ok(());
        }
        let input = *self.times.get_or_insert_with(|| {
            let times = &self.model.times;
            let input = self.draft.accessor(times, F32, None);
            self.draft.bound(input, &times[..1], &times[times.len() - 1..]);
            input
        });
        let output = self.draft.accessor(&values, F32, None);
        self.channels.push(typed(
            json!({ "sampler": self.samplers.len(), "target": { "node": node, "path": path } }),
        )?);
        self.samplers
            .push(typed(json!({ "input": input, "output": output, "interpolation": interpolation }))?);
        Ok(())
    }

    fn camera(&mut self, camera: &Camera, distance: f32) -> Result<Index<json::Camera>, String> {
        let far = (distance + self.bounds.size().length()).clamp(1e-3, 1e30) * 2.0;
        let mut value = match camera.lens {
            Lens::Perspective { angle } => {
                json!({ "type": "perspective", "perspective": { "yfov": angle, "znear": far / 2000.0 } })
            }
            Lens::Orthographic { height } => {
                let lens = json!({ "xmag": height / 2.0, "ymag": height / 2.0, "znear": 0, "zfar": far });
                json!({ "type": "orthographic", "orthographic": lens })
            }
        };
        value["extras"] = json!({ "focalDistance": camera.focal_distance });
        Ok(self.draft.root.push(typed(value)?))
    }

    fn mesh(&mut self, geometry: usize, surface: usize, part: &Part) -> Result<Index<json::Mesh>, String> {
        if let Some(&known) = self.meshes.get(&(geometry, surface)) {
            return Ok(known);
        }
        let shape = &self.model.geometries[geometry];
        let material = Some(self.material(surface, shape.is_translucent())?);
        let bare = self.primitives.entry(geometry).or_insert_with(|| primitive(shape, &mut self.draft));
        let (primitives, name) =
            (vec![Primitive { material, ..bare.clone() }], part.name.as_deref().map(Into::into));
        let mesh = self.draft.root.push(json::Mesh {
            primitives,
            name,
            weights: None,
            extensions: None,
            extras: None,
        });
        self.meshes.insert((geometry, surface), mesh);
        Ok(mesh)
    }

    fn material(&mut self, index: usize, fading: bool) -> Result<Index<json::Material>, String> {
        if let Some(&known) = self.materials.get(&(index, fading)) {
            return Ok(known);
        }
        let surface = &self.model.surfaces[index];
        let texture = surface.paint.map(|paint| self.texture(paint)).transpose()?;
        let image = surface.paint.and_then(|paint| self.model.pictures[paint.picture].image());
        if !surface.lit {
            self.draft.uses(UNLIT);
        }
        let translucent = fading || image.is_some_and(|image| image.translucent);
        let material = self.draft.root.push(typed(look::material(
            surface,
            texture,
            translucent,
            self.has_scoped_lights,
        ))?);
        self.materials.insert((index, fading), material);
        Ok(material)
    }

    fn texture(&mut self, paint: Paint) -> Result<usize, String> {
        use json::texture::{CLAMP_TO_EDGE, LINEAR, LINEAR_MIPMAP_LINEAR, NEAREST, REPEAT};
        let root = &mut self.draft.root;
        let index = *self.textures.entry(paint).or_insert(root.textures.len());
        if index == root.textures.len() {
            let [s, t] = paint.repeat.map(|repeats| if repeats { REPEAT } else { CLAMP_TO_EDGE });
            let (near, far) = if paint.smooth { (LINEAR, LINEAR_MIPMAP_LINEAR) } else { (NEAREST, NEAREST) };
            root.samplers
                .push(typed(json!({ "wrapS": s, "wrapT": t, "magFilter": near, "minFilter": far }))?);
            root.textures.push(typed(json!({ "sampler": index, "source": paint.picture }))?);
        }
        Ok(index)
    }
}

fn primitive(geometry: &Geometry, draft: &mut Draft) -> Primitive {
    const VERTICES: Option<Target> = Some(Target::ArrayBuffer);
    const INDICES: Option<Target> = Some(Target::ElementArrayBuffer);
    let Geometry { topology, positions, normals, colors, uvs, indices, bounds, .. } = geometry;
    let points = draft.accessor(positions, F32, VERTICES);
    draft.bound(points, &bounds.min.to_array(), &bounds.max.to_array());
    let mut attributes = BTreeMap::from([(Valid(Semantic::Positions), points)]);
    if !normals.is_empty() {
        attributes.insert(Valid(Semantic::Normals), draft.accessor(normals, F32, VERTICES));
    }
    if !colors.is_empty() {
        let wide = |share: f32| (share * 65535.0 + 0.5) as u16;
        let linear: [u16; 256] = std::array::from_fn(|byte| wide(to_linear(unit(byte as u8))));
        let convert = |&[r, g, b, opacity]: &[u8; 4]| {
            [linear[usize::from(r)], linear[usize::from(g)], linear[usize::from(b)], wide(unit(opacity))]
        };
        let colors: Vec<_> = colors.iter().map(convert).collect();
        attributes.insert(Valid(Semantic::Colors(0)), draft.accessor(&colors, U16, VERTICES));
    }
    if !uvs.is_empty() {
        // glTF counts rows from the top.
        let uvs: Vec<_> = uvs.iter().map(|uv| [uv.x, 1.0 - uv.y]).collect();
        attributes.insert(Valid(Semantic::TexCoords(0)), draft.accessor(&uvs, F32, VERTICES));
    }
    let indices = if positions.len() < usize::from(u16::MAX) {
        draft.accessor(&indices.iter().map(|&index| index as u16).collect::<Vec<_>>(), U16, INDICES)
    } else {
        draft.accessor(indices, U32, INDICES)
    };
    let mode = Valid([Mode::Triangles, Mode::Lines, Mode::Points][*topology as usize]);
    Primitive {
        attributes,
        indices: Some(indices),
        mode,
        material: None,
        targets: None,
        extensions: None,
        extras: None,
    }
}
