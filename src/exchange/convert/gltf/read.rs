//! A `.glb` or `.gltf` file as a model.

use glam::{Affine2, Affine3A, Mat4, Quat, Vec2, Vec3};
use gltf::json::material::AlphaMode;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::texture::{Info, MagFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Material, Node, Root};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use super::accessors::{Data, entry};
use super::look::{self, extension, extras, number, numbers};
use super::{LIGHTS, UNLIT};
use crate::exchange::convert::model::{Content, Geometry, MAX_LIGHTS, Model, Paint, Part, Surface};
use crate::exchange::convert::picture::Picture;
use crate::exchange::convert::{Neighbours, loss};
use crate::exchange::format::without_mark;
use crate::exchange::side_files::OLDER_MATERIAL;
use crate::geometry::Topology;
use crate::traverse::{Camera, Lens};

/// The text has this limit too, and needs a few levels of its own.
const MAX_DEPTH: usize = crate::syntax::MAX_DEPTH - 8;
const INSTANCING: &str = "EXT_mesh_gpu_instancing";
const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";
const UNDERSTOOD: [&str; 6] =
    [LIGHTS, UNLIT, INSTANCING, TEXTURE_TRANSFORM, OLDER_MATERIAL, "KHR_mesh_quantization"];

/// All that a geometry is made from, so that primitives which share their accessors share it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Recipe {
    mode: u32,
    /// The accessors of the indices, positions, normals, colours and texture coordinates.
    sources: [Option<usize>; 5],
    /// As bits: what multiplies the colours, whether their opacity counts, and the texture's matrix.
    tint: ([u32; 4], bool),
    mapping: [u32; 6],
}

struct Reader<'a> {
    root: &'a Root,
    data: Data<'a>,
    model: Model,
    visited: Vec<bool>,
    meshes: FxHashMap<usize, Option<Content>>,
    geometries: FxHashMap<Recipe, Option<usize>>,
    /// By image, and whether it is made opaque.
    pictures: FxHashMap<(usize, bool), Option<usize>>,
}

pub fn read(bytes: &[u8], neighbours: Neighbours) -> Result<Model, String> {
    let glb = bytes.starts_with(b"glTF").then(|| {
        let stated =
            bytes.get(8..).and_then(<[u8]>::first_chunk).map(|&length| u32::from_le_bytes(length) as usize);
        match stated {
            Some(length @ 20..) if length <= bytes.len() => {
                gltf::Glb::from_slice(bytes).map_err(|cause| cause.to_string())
            }
            _ => Err("it is cut short, or its header is damaged".into()),
        }
    });
    let glb = glb.transpose()?;
    let json = glb.as_ref().map_or(without_mark(bytes), |glb| &glb.json);
    let root = Root::from_slice(json).map_err(|cause| format!("in its JSON, {cause}"))?;
    if !root.asset.version.starts_with("2.") {
        return Err(format!("it has version {}, and only version 2 is read", root.asset.version));
    }
    let is_needed =
        |name: &&String| !UNDERSTOOD.contains(&name.as_str()) && !name.starts_with("KHR_materials_");
    if let Some(name) = root.extensions_required.iter().find(is_needed) {
        return Err(format!("it needs the extension {name}. Export it again without that"));
    }
    let data = Data::new(&root, glb.as_ref().and_then(|glb| glb.bin.as_deref()), neighbours);
    let (model, meshes, geometries, pictures) = Default::default();
    let visited = vec![false; root.nodes.len()];
    let mut reader = Reader { root: &root, data, model, visited, meshes, geometries, pictures };
    let tops: Vec<usize> = if root.scenes.is_empty() {
        let mut is_top = vec![true; root.nodes.len()];
        let children = root.nodes.iter().flat_map(|node| node.children.iter().flatten());
        children
            .for_each(|child| is_top.get_mut(child.value()).into_iter().for_each(|is_top| *is_top = false));
        (0..is_top.len()).filter(|&index| is_top[index]).collect()
    } else {
        let scene = entry(&root.scenes, root.scene.map_or(0, |scene| scene.value()), "scene")?;
        scene.nodes.iter().map(|node| node.value()).collect()
    };
    let parts = reader.nodes(tops.into_iter(), &Affine3A::IDENTITY, 0)?;
    let mut model = reader.model;
    model.root.sort_by_key(|part| matches!(part.content, Content::Light(_)));
    model.root.extend(parts);
    let lost = [
        (!root.animations.is_empty(), loss::ANIMATION),
        (!root.skins.is_empty(), "skins"),
        (root.scenes.len() > 1, "the file's other scenes"),
        (
            root.meshes.iter().flat_map(|mesh| &mesh.primitives).any(|part| part.targets.is_some()),
            "morph targets",
        ),
    ];
    model.losses.extend(lost.into_iter().filter_map(|(is_lost, what)| is_lost.then_some(what)));
    model.focus_cameras();
    Ok(model)
}

fn matrix(translation: Option<[f32; 3]>, rotation: Option<[f32; 4]>, scale: Option<[f32; 3]>) -> Affine3A {
    let rotation = rotation.and_then(|rotation| glam::Vec4::from(rotation).try_normalize());
    Affine3A::from_scale_rotation_translation(
        scale.map_or(Vec3::ONE, Vec3::from),
        rotation.map_or(Quat::IDENTITY, Quat::from_vec4),
        translation.unwrap_or_default().into(),
    )
}

fn node_extension<'a>(node: &'a Node, name: &str) -> &'a Value {
    node.extensions.as_ref().and_then(|all| all.others.get(name)).unwrap_or(&Value::Null)
}

fn index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

fn vector([x, y, z, _]: [f64; 4]) -> Vec3 {
    glam::dvec3(x, y, z).as_vec3()
}

impl Reader<'_> {
    fn nodes(
        &mut self,
        nodes: impl Iterator<Item = usize>,
        outer: &Affine3A,
        depth: usize,
    ) -> Result<Vec<Part>, String> {
        nodes.filter_map(|index| self.node(index, outer, depth).transpose()).collect()
    }

    fn node(&mut self, index: usize, outer: &Affine3A, depth: usize) -> Result<Option<Part>, String> {
        let node = entry(&self.root.nodes, index, "node")?;
        if std::mem::replace(&mut self.visited[index], true) {
            return Err(format!("node {index} has two parents, or is inside itself"));
        }
        if depth > MAX_DEPTH {
            return Err(format!("its nodes nest more than {MAX_DEPTH} deep, which is the limit"));
        }
        let own = node.matrix.map(|numbers| Affine3A::from_mat4(Mat4::from_cols_array(&numbers)));
        let own =
            own.unwrap_or_else(|| matrix(node.translation, node.rotation.map(|turn| turn.0), node.scale));
        if !own.is_finite() {
            return Err(format!("node {index} has a number that is too large"));
        }
        let (name, world) =
            (node.name.as_deref().filter(|name| !name.is_empty()).map(Into::into), *outer * own);
        for content in [self.camera(node)?, self.light(node)].into_iter().flatten() {
            self.model.root.push(Part::new(Option::clone(&name), world, content));
        }
        let mut parts = Vec::new();
        if let Some(mesh) = node.mesh.map(|mesh| self.mesh(mesh.value())).transpose()?.flatten() {
            parts.extend(self.copies(node)?.into_iter().map(|matrix| Part::new(None, matrix, mesh)));
        }
        parts.extend(self.nodes(
            node.children.iter().flatten().map(|child| child.value()),
            &world,
            depth + 1,
        )?);
        Ok(match &parts[..] {
            [] => None,
            [only] if only.name.is_none() && (only.matrix == Affine3A::IDENTITY || name.is_none()) => {
                Some(Part::new(name, own * only.matrix, only.content))
            }
            _ => Some(Part::new(name, own, self.model.group(&parts))),
        })
    }

    /// The places of a node's mesh: one, unless the node has instances.
    fn copies(&self, node: &Node) -> Result<Vec<Affine3A>, String> {
        let attributes = &node_extension(node, INSTANCING)["attributes"];
        let read = |name: &str, least| match index(&attributes[name]) {
            Some(accessor) => self.data.read(accessor, least, |numbers| numbers.map(|number| number as f32)),
            None => Ok(Vec::new()),
        };
        let (places, turns, sizes) = (read("TRANSLATION", 3)?, read("ROTATION", 4)?, read("SCALE", 3)?);
        let three = |list: &[[f32; 4]], at: usize| list.get(at).map(|&[x, y, z, _]| [x, y, z]);
        let count = places.len().max(turns.len()).max(sizes.len()).max(1);
        Ok((0..count)
            .map(|at| matrix(three(&places, at), turns.get(at).copied(), three(&sizes, at)))
            .collect())
    }

    fn camera(&mut self, node: &Node) -> Result<Option<Content>, String> {
        let Some(index) = node.camera else { return Ok(None) };
        let camera = entry(&self.root.cameras, index.value(), "camera")?;
        let lens = match (&camera.perspective, &camera.orthographic) {
            (Some(lens), _) => Lens::Perspective { angle: lens.yfov },
            (_, Some(lens)) => Lens::Orthographic { height: lens.ymag.abs() * 2.0 },
            _ => return Err(format!("camera {index} has no projection")),
        };
        let focal_distance = number(&extras(&camera.extras)["focalDistance"]).unwrap_or(0.0);
        self.model.cameras.push(Camera { lens, focal_distance, ..Camera::default() });
        Ok(Some(Content::Camera(self.model.cameras.len() - 1)))
    }

    fn light(&mut self, node: &Node) -> Option<Content> {
        let index = index(&node_extension(node, LIGHTS)["light"])?;
        let light = look::read_light(&self.root.extensions.as_ref()?.others.get(LIGHTS)?["lights"][index])?;
        if self.model.lights.len() == MAX_LIGHTS {
            self.model.losses.insert(loss::MORE_LIGHTS);
            return None;
        }
        self.model.lights.push(light);
        Some(Content::Light(self.model.lights.len() - 1))
    }

    fn mesh(&mut self, index: usize) -> Result<Option<Content>, String> {
        if let Some(&known) = self.meshes.get(&index) {
            return Ok(known);
        }
        let mut parts = Vec::new();
        for primitive in &entry(&self.root.meshes, index, "mesh")?.primitives {
            let shape = self.primitive(primitive).map_err(|cause| format!("in mesh {index}, {cause}"))?;
            parts.extend(shape.map(|shape| Part::new(None, Affine3A::IDENTITY, shape)));
        }
        let content = if parts.len() > 1 {
            Some(self.model.group(&parts))
        } else {
            parts.pop().map(|only| only.content)
        };
        self.meshes.insert(index, content);
        Ok(content)
    }

    fn primitive(&mut self, primitive: &Primitive) -> Result<Option<Content>, String> {
        let (plain, root) = (Material::default(), self.root);
        let material = primitive
            .material
            .map_or(Ok(&plain), |index| entry(&root.materials, index.value(), "material"))?;
        let pbr = &material.pbr_metallic_roughness;
        let older = Info::deserialize(&extension(material, OLDER_MATERIAL)["diffuseTexture"]).ok();
        let texture = older.as_ref().or(pbr.base_color_texture.as_ref());
        let other_glow = material
            .emissive_texture
            .as_ref()
            .is_some_and(|glow| Some(glow.index) != texture.map(|base| base.index));
        if other_glow
            || pbr.metallic_roughness_texture.is_some()
            || material.normal_texture.is_some()
            || material.occlusion_texture.is_some()
        {
            self.model.losses.insert(loss::OTHER_MAPS);
        }
        let moved = texture.and_then(|texture| texture.extensions.as_ref()?.others.get(TEXTURE_TRANSFORM));
        let moved = moved.unwrap_or(&Value::Null);
        let mapping = Affine2::from_scale_angle_translation(
            numbers(&moved["scale"]).map_or(Vec2::ONE, Vec2::from),
            -number(&moved["rotation"]).unwrap_or(0.0),
            numbers(&moved["offset"]).map_or(Vec2::ZERO, Vec2::from),
        );
        let source = |semantic| primitive.attributes.get(&Valid(semantic)).map(|accessor| accessor.value());
        let set =
            texture.map(|texture| index(&moved["texCoord"]).map_or(texture.tex_coord, |set| set as u32));
        let (uvs, colors) =
            (set.and_then(|set| source(Semantic::TexCoords(set))), source(Semantic::Colors(0)));
        let opaque = material.alpha_mode == Valid(AlphaMode::Opaque);
        let paint = texture
            .filter(|_| uvs.is_some())
            .map(|texture| self.paint(texture, opaque))
            .transpose()?
            .flatten();
        let Valid(mode) = primitive.mode else { return Err("a primitive has an unknown mode".into()) };
        let indices = primitive.indices.map(|accessor| accessor.value());
        let recipe = Recipe {
            mode: mode.as_gl_enum(),
            sources: [indices, source(Semantic::Positions), source(Semantic::Normals), colors, uvs],
            tint: colors.map_or(([0; 4], true), |_| (look::base_color(material).map(f32::to_bits), opaque)),
            mapping: mapping.to_cols_array().map(f32::to_bits),
        };
        if !self.geometries.contains_key(&recipe) {
            let geometry = self.geometry(recipe, mode)?.map(|geometry| self.model.geometry(geometry));
            self.geometries.insert(recipe, geometry);
        }
        let surface = self.model.surface(Surface { paint, ..look::surface(material) });
        Ok(self.geometries[&recipe].map(|geometry| Content::Shape { geometry, surface }))
    }

    fn geometry(&self, recipe: Recipe, mode: Mode) -> Result<Option<Geometry>, String> {
        let [indices, Some(positions), normals, colors, uvs] = recipe.sources else { return Ok(None) };
        let positions = self.data.read(positions, 3, vector)?;
        let count = positions.len();
        let corners = match indices {
            Some(accessor) => self.data.read(accessor, 1, |[index, ..]| index as u32)?,
            None => (0..count as u32).collect(),
        };
        if let Some(index) = corners.iter().find(|&&index| index as usize >= count) {
            return Err(format!("index {index} is out of range: there are only {count} vertices"));
        }
        fn attribute<T: Clone>(read: Option<Result<Vec<T>, String>>, count: usize) -> Result<Vec<T>, String> {
            let fits = |values: Vec<T>| {
                (values.len() == count).then_some(values).ok_or("the attributes differ in length".into())
            };
            read.map_or(Ok(Vec::new()), |values| values.and_then(fits))
        }
        let (tint, opaque) = (recipe.tint.0.map(f32::from_bits), recipe.tint.1);
        let color = |own: [f64; 4]| {
            look::color(std::array::from_fn(
                |at| if at == 3 && opaque { 1.0 } else { own[at] as f32 * tint[at] },
            ))
        };
        let mapping = Affine2::from_cols_array(&recipe.mapping.map(f32::from_bits));
        let uv =
            |numbers| Vec2::Y + mapping.transform_point2(vector(numbers).truncate()) * Vec2::new(1.0, -1.0);
        let normal = |numbers| vector(numbers).normalize_or(Vec3::Z);
        let (topology, indices) = unrolled(mode, corners);
        let geometry = Geometry {
            topology,
            positions,
            normals: attribute(normals.map(|accessor| self.data.read(accessor, 3, normal)), count)?,
            colors: attribute(colors.map(|accessor| self.data.read(accessor, 3, color)), count)?,
            uvs: attribute(uvs.map(|accessor| self.data.read(accessor, 2, uv)), count)?,
            indices,
            ..Geometry::default()
        };
        Ok(Some(geometry).filter(|geometry| !geometry.indices.is_empty()))
    }

    fn paint(&mut self, info: &Info, opaque: bool) -> Result<Option<Paint>, String> {
        let root = self.root;
        let texture = entry(&root.textures, info.index.value(), "texture")?;
        let sampler =
            texture.sampler.map(|index| entry(&root.samplers, index.value(), "sampler")).transpose()?;
        let sampler = sampler.cloned().unwrap_or_default();
        let (wraps, source) = ([sampler.wrap_s, sampler.wrap_t], texture.source.value());
        self.model.losses.extend(
            wraps.contains(&Valid(WrappingMode::MirroredRepeat)).then_some("the mirroring of textures"),
        );
        let image = entry(&root.images, source, "image")?;
        let picture = *self.pictures.entry((source, opaque)).or_insert_with(|| {
            let bytes = match (&image.uri, image.buffer_view) {
                (_, Some(view)) => self.data.view(view).map(<[u8]>::to_vec),
                (uri, None) => self.data.address(uri.as_deref().unwrap_or_default()),
            };
            match bytes.and_then(|bytes| Picture::imported(bytes, opaque)) {
                Ok(picture) => Some(self.model.picture(picture)),
                Err(cause) => {
                    self.model.remarks.push(format!("Image {source} is left out: {cause}."));
                    None
                }
            }
        });
        let repeat = wraps.map(|wrap| wrap != Valid(WrappingMode::ClampToEdge));
        Ok(picture.map(|picture| Paint {
            picture,
            repeat,
            smooth: sampler.mag_filter != Some(Valid(MagFilter::Nearest)),
        }))
    }
}

/// Strips, fans and loops as separate triangles and lines.
fn unrolled(mode: Mode, mut corners: Vec<u32>) -> (Topology, Vec<u32>) {
    let topology = match mode {
        Mode::Points => Topology::Points,
        Mode::Lines | Mode::LineLoop | Mode::LineStrip => Topology::Lines,
        Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan => Topology::Triangles,
    };
    if mode == Mode::LineLoop {
        corners.extend(corners.first().copied());
    }
    let threes = corners.windows(3);
    let indices = match mode {
        Mode::LineLoop | Mode::LineStrip => corners.windows(2).flatten().copied().collect(),
        Mode::TriangleStrip => {
            threes.enumerate().flat_map(|(at, three)| [three[at % 2], three[1 - at % 2], three[2]]).collect()
        }
        Mode::TriangleFan => threes.flat_map(|three| [corners[0], three[1], three[2]]).collect(),
        Mode::Points | Mode::Lines | Mode::Triangles => {
            corners.truncate(corners.len() - corners.len() % topology.corners());
            corners
        }
    };
    (topology, indices)
}
