//! From a shape node and the state to an item of the draw list.

mod earlier;
mod layout;
mod listing;
mod nurbs;
mod primitives;
mod profiles;
mod survey;
mod text;
mod vertex;
mod vrml;

use std::rc::Rc;

use glam::{Affine3, Affine3A, Vec3, Vec4};

pub use listing::{Listing, Net};
pub use primitives::parts_of;
pub use vrml::generated_faces;

use self::earlier::{Earlier, Making};
use super::appearance::{self, Looks, Mapping, Traits};
use super::budget::Made;
use super::memo::Memo;
use super::properties::winding;
use super::state::{Slot, State, mix, mix_floats};
use super::{Fault, Item, Look, TextureSource};
use crate::geometry::text::Face;
use crate::geometry::{Aabb, Image, Mesh, Polygons, Topology};
use crate::scene::Scene;
use crate::schema::{Field, Kind};
use crate::syntax::Node;
pub use survey::VertexShape;

/// What a mesh is made from. Whatever is read from `state` becomes part of the mesh's cache key.
struct Input<'a, 'n> {
    node: &'n Node,
    state: &'a State<'n>,
    /// False when only measurements are wanted, which need no normals, colours or texture coordinates.
    shaded: bool,
    fonts: &'a dyn Fn(Face) -> Option<Rc<[u8]>>,
    faults: Vec<Fault>,
    /// The polygons' own edges, where a wireframe should not show those of the triangles.
    edges: Vec<[u32; 2]>,
    earlier: &'a Earlier,
    /// Set where the next version of the mesh can be made from this one.
    making: Option<Making>,
    /// How many times as long a corner takes to make as one of a plain face set.
    slowness: u64,
}

impl Input<'_, '_> {
    /// Whether the mesh needs texture coordinates of its own.
    fn wants_uvs(&self) -> bool {
        self.shaded
            && appearance::texture_node(self.state).is_some()
            && texture_function(self.state).is_none()
    }

    /// Warns about a field of the shape, or about one number in it.
    fn warn(&mut self, field: Field, number: Option<usize>, message: String) {
        self.faults.push(Fault::Warning { node: self.node.id, field: Some(field), number, message });
    }

    fn fill(&mut self, polygons: Polygons) -> Mesh {
        if self.state.choice(Slot::Style) == "FILLED" {
            self.making = Making::of(self.node, &polygons);
            let revised = self.making.as_ref().and_then(|making| self.earlier.revise(making, &polygons));
            return revised.unwrap_or_else(|| polygons.mesh(Topology::Triangles));
        }
        let (mesh, edges) = polygons.mesh_and_edges();
        self.edges = edges;
        mesh
    }
}

/// What is kept beside a cached mesh.
#[derive(Clone, Default)]
struct About {
    traits: Traits,
    faults: Option<Rc<[Fault]>>,
}

#[derive(Default)]
pub(super) struct Shapes {
    meshes: Memo<Mesh, About>,
    earlier: Earlier,
    looks: Memo<Look>,
    shared_looks: Looks,
    images: Memo<Image>,
    pub made: Made,
    /// Whether a shape was left out, because the meshes had used up their allowance.
    pub is_spent: bool,
}

/// What stays the same through a traversal.
pub(super) struct Context<'a> {
    pub scene: &'a Scene,
    pub shaded: bool,
    pub fonts: &'a dyn Fn(Face) -> Option<Rc<[u8]>>,
}

impl Shapes {
    /// The item, with its ordinal still to be set. `None` when the shape draws nothing.
    #[inline]
    pub fn item<'n>(
        &mut self,
        node: &'n Node,
        state: &State<'n>,
        context: &Context,
        faults: &mut Vec<Fault>,
    ) -> Option<Item> {
        let (key, scale) =
            primitives::key_and_scale(node).map_or((node.id << 16, None), |(key, scale)| (key, Some(scale)));
        let (mesh, about) = self.meshes.get_or(mix(key, context.shaded.into()), state, || {
            self.is_spent = self.made.is_spent(context.scene.size);
            if self.is_spent {
                Default::default()
            } else {
                build(node, state, context, &mut self.earlier, &mut self.made)
            }
        });
        if let Some(found) = &about.faults {
            faults.extend_from_slice(found);
        }
        if mesh.indices.is_empty() {
            return None;
        }
        let texture = match node.kind {
            Kind::Image => Some((node, (TextureSource::Uv, [Vec4::X, Vec4::Y]))),
            _ if about.traits.billboard || !context.shaded => None,
            _ => appearance::texture_node(state)
                .map(|texture| (texture, mapping(state, &mesh, scale.unwrap_or(Vec3::ONE)))),
        };
        let key = texture.map_or(about.traits.key(), |(node, (source, rows))| {
            mix_floats(
                mix(node.id, about.traits.key() * 4 + source as u64),
                rows.into_iter().flat_map(|row| row.to_array()),
            )
        });
        let (look, ()) = self.looks.get_or(key, state, || {
            let textured = texture.and_then(|(node, mapping)| {
                let image = self.images.get(node.id, state).map(|found| found.0).or_else(|| {
                    self.is_spent = self.made.is_spent(context.scene.size);
                    let image = appearance::image_of(node, context.scene).filter(|_| !self.is_spent)?;
                    self.made.add(node.ints(Field::image).len() / 4, 1);
                    let resized = (node.kind != Kind::Image).then(|| image.with_binary_sides());
                    Some(resized.flatten().map_or(image, Rc::new))
                })?;
                self.images.insert(node.id, 0, state, &image, ());
                Some((node, image, mapping))
            });
            (self.shared_looks.share(appearance::look(state, about.traits, textured)), ())
        });
        if self.is_spent {
            return None;
        }
        let mut material = appearance::material(state);
        if node.kind == Kind::Image {
            material.diffuse = [u8::MAX; 4];
        }
        if mesh.topology != Topology::Triangles {
            vrml::tint(node, state, &mut material);
        }
        Some(Item { matrix: scaled(state.matrix, scale), material, mesh, look, ordinal: 0 })
    }
}

/// The size of a primitive, which its item's matrix holds so that all sizes share one mesh.
pub fn scale_of(node: &Node) -> Option<Vec3> {
    primitives::key_and_scale(node).map(|(_, scale)| scale)
}

#[inline]
pub fn scaled(mut matrix: Affine3A, scale: Option<Vec3>) -> Affine3 {
    if let Some(scale) = scale {
        matrix.x_axis *= scale.x;
        matrix.y_axis *= scale.y;
        matrix.z_axis *= scale.z;
    }
    matrix.into()
}

fn build<'n>(
    node: &'n Node,
    state: &State<'n>,
    context: &Context,
    earlier: &mut Earlier,
    made: &mut Made,
) -> (Rc<Mesh>, About) {
    let style = state.choice(Slot::Style);
    if style == "INVISIBLE" {
        return Default::default();
    }
    let mut input = Input {
        node,
        state,
        shaded: context.shaded,
        fonts: context.fonts,
        faults: Vec::new(),
        edges: Vec::new(),
        earlier,
        making: None,
        slowness: 1,
    };
    let kind = node.kind.spec().behaviour;
    let mut mesh = match kind {
        Kind::Cube | Kind::Sphere | Kind::Cone | Kind::Cylinder => primitives::mesh(&mut input),
        Kind::VRMLBox | Kind::VRMLSphere | Kind::VRMLCone | Kind::VRMLCylinder => {
            primitives::mesh(&mut input)
        }
        _ if kind.spec().vrml => vrml::mesh(&mut input),
        Kind::Dragger => primitives::dragger(),
        Kind::Image => primitives::picture(node, context.scene),
        Kind::NurbsCurve | Kind::NurbsSurface | Kind::IndexedNurbsCurve | Kind::IndexedNurbsSurface => {
            nurbs::mesh(&mut input)
        }
        Kind::Text2 | Kind::Text3 | Kind::AsciiText => text::mesh(&mut input),
        _ => vertex::mesh(&mut input),
    };
    made.add(mesh.indices.len().max(mesh.positions.len()), input.slowness);
    let billboard = matches!(kind, Kind::Text2 | Kind::Image);
    if !billboard && !mesh.indices.is_empty() {
        if state.choice(Slot::ComplexityType) == "BOUNDING_BOX" {
            mesh = primitives::bounding_box(&mut input, mesh);
            input.making = None;
        }
        let edges = std::mem::take(&mut input.edges);
        mesh = match (style, mesh.topology) {
            ("LINES", Topology::Triangles) => mesh.outlined(Topology::Lines, edges),
            ("POINTS", Topology::Triangles | Topology::Lines) => mesh.outlined(Topology::Points, edges),
            _ => mesh,
        };
    }
    let traits = Traits {
        topology: mesh.topology,
        unlit: billboard || (mesh.topology != Topology::Triangles && mesh.normals.is_empty()),
        billboard,
        translucent: mesh.colors.iter().any(|color| color[3] < u8::MAX),
        sides: vrml::sides(node),
        open: match kind {
            Kind::Text3 | Kind::AsciiText => true,
            // Its triangles always run anticlockwise, so clockwise hints cannot be meant for it.
            Kind::NurbsSurface | Kind::IndexedNurbsSurface => winding(state).0 == Some(true),
            _ => billboard,
        },
    };
    let (mesh, Input { faults, making, .. }) = (Rc::new(mesh), &mut input);
    let about = About { traits, faults: (!faults.is_empty()).then(|| std::mem::take(faults).into()) };
    if let Some(making) = making.take() {
        earlier.remember(making, &mesh);
    }
    (mesh, about)
}

/// The node that computes texture coordinates, if one is in force.
fn texture_function<'n>(state: &State<'n>) -> Option<&'n Node> {
    state
        .node(Slot::TextureCoordinates)
        .filter(|node| matches!(node.kind, Kind::TextureCoordinatePlane | Kind::TextureCoordinateEnvironment))
}

/// `scale` takes the mesh to the shape's own space.
fn mapping(state: &State, mesh: &Mesh, scale: Vec3) -> Mapping {
    match texture_function(state) {
        Some(node) if node.kind == Kind::TextureCoordinatePlane => (
            TextureSource::Position,
            [Field::directionS, Field::directionT]
                .map(|direction| (node.vec3(direction) * scale).extend(0.0)),
        ),
        Some(_) => (TextureSource::Reflection, [Vec4::X, Vec4::Y]),
        None if mesh.uvs.is_empty() => (TextureSource::Position, box_mapping(&mesh.bounds)),
        None => (TextureSource::Uv, [Vec4::X, Vec4::Y]),
    }
}

/// S runs from 0 to 1 along the box's longest side, and T along the next. SGI's manual has T run at
/// the rate of S, but Coin3D stretches it.
fn box_mapping(bounds: &Aabb) -> [Vec4; 2] {
    let size = bounds.size();
    // Of two equal sides Inventor takes the later axis first.
    let mut axes = [2, 1, 0];
    axes.sort_by(|&a, &b| size[b].total_cmp(&size[a]));
    let side = |axis: usize| if size[axis] > 0.0 { size[axis] } else { f32::INFINITY };
    [axes[0], axes[1]].map(|axis| Vec3::AXES[axis].extend(-bounds.min[axis]) / side(axis))
}
