//! A model as a `.glb` file. Its nodes form a tree, so shared groups are unfolded and only meshes are shared.

use glam::Vec3;
use gltf::json::accessor::ComponentType::F32;
use gltf::json::mesh::Primitive;
use gltf::json::scene::UnitQuaternion;
use gltf::json::{self, Accessor, Index, Node};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::buffer::Draft;
use super::mesh::primitive;
use super::{LIGHTS, UNLIT, look, typed};
use crate::exchange::convert::model::{Content, Model, Paint, Part};
use crate::exchange::convert::picture::png;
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
    /// By geometry, the times and the weights of its morph.
    weights: FxHashMap<usize, [Index<Accessor>; 2]>,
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
    let mut writer = Writer {
        model,
        bounds: summary.bounds,
        has_scoped_lights: model.scoped_lights().next().is_some(),
        draft: Draft::default(),
        primitives: FxHashMap::default(),
        meshes: FxHashMap::default(),
        materials: FxHashMap::default(),
        textures: FxHashMap::default(),
        weights: FxHashMap::default(),
        lights: Vec::new(),
        times: None,
        channels: Vec::new(),
        samplers: Vec::new(),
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
            let inner = self.node(node, part)?;
            self.channel(inner, "rotation", "LINEAR", track.iter().map(|split| quaternion(split.inner)))?;
            node = Node { children: Some(vec![inner]), ..Node::default() };
        }
        let (rotation, scale) = (quaternion(first.rotation), first.scale.as_vec3());
        node.name = part.name.as_deref().map(Into::into);
        node.translation = (first.translation != Vec3::ZERO).then(|| first.translation.into());
        node.rotation = (rotation[..3] != [0.0; 3]).then_some(UnitQuaternion(rotation));
        node.scale = (!scale.abs_diff_eq(Vec3::ONE, 2e-7)).then(|| scale.into());
        let mut index = self.node(node, part)?;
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

    /// Adds a node. If it holds a mesh that morphs, each keyframe has all the weight at its time.
    fn node(&mut self, node: Node, part: &Part) -> Result<Index<Node>, String> {
        let has_mesh = node.mesh.is_some();
        let index = self.draft.root.push(node);
        if let (true, Content::Shape { geometry, .. }) = (has_mesh, part.content)
            && let Some(morph) = self.model.morphs.get(&geometry)
        {
            let accessors = *self.weights.entry(geometry).or_insert_with(|| {
                let targets = || (0..morph.len()).filter(|&key| morph[key].1.is_some());
                let row = |key| targets().map(move |target| f32::from(u8::from(target == key)));
                let weights: Vec<f32> = (0..morph.len()).flat_map(row).collect();
                let times: Vec<f32> = morph.iter().map(|(time, _)| *time).collect();
                [self.draft.times(&times), self.draft.accessor(&weights, F32, None)]
            });
            self.animate(index, "weights", "LINEAR", accessors)?;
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
        let input = *self.times.get_or_insert_with(|| self.draft.times(&self.model.times));
        let output = self.draft.accessor(&values, F32, None);
        self.animate(node, path, interpolation, [input, output])
    }

    fn animate(
        &mut self,
        node: Index<Node>,
        path: &str,
        interpolation: &str,
        [input, output]: [Index<Accessor>; 2],
    ) -> Result<(), String> {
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
        let bare = self
            .primitives
            .entry(geometry)
            .or_insert_with(|| primitive(shape, self.model.morphs.get(&geometry), &mut self.draft));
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
