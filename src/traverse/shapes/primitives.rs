//! Cube, Sphere, Cone and Cylinder. All of one kind share a unit mesh, which the item's matrix sizes.

use glam::{Vec2, Vec3, vec2, vec3};

use super::Input;
use crate::geometry::primitives::Solid;
use crate::geometry::{Mesh, Topology};
use crate::scene::Scene;
use crate::schema::{Field, Kind};
use crate::syntax::Node;
use crate::traverse::appearance::{image_of, palette};
use crate::traverse::state::{Slot, State};

/// A key that no node's id gives, and the scale from the unit mesh to the shape.
#[inline]
pub(super) fn key_and_scale(node: &Node) -> Option<(u64, Vec3)> {
    let size = |field, default: f32| {
        if node.has(field) && !node.is_ignored(field) { node.float(field) } else { default }
    };
    let round = |radius: f32| vec3(radius, size(Field::height, 2.0) / 2.0, radius);
    let (parts, scale) = match node.kind {
        Kind::Cube => {
            (0, vec3(size(Field::width, 2.0), size(Field::height, 2.0), size(Field::depth, 2.0)) / 2.0)
        }
        Kind::Sphere => (0, Vec3::splat(size(Field::radius, 1.0))),
        Kind::Cone => (node.int(Field::parts) & 7, round(size(Field::bottomRadius, 1.0))),
        Kind::Cylinder => (node.int(Field::parts) & 7, round(size(Field::radius, 1.0))),
        Kind::VRMLBox => (0, node.vec3(Field::size) / 2.0),
        Kind::VRMLSphere => (0, Vec3::splat(size(Field::radius, 1.0))),
        Kind::VRMLCone => (parts_of(node), round(size(Field::bottomRadius, 1.0))),
        Kind::VRMLCylinder => (parts_of(node), round(size(Field::radius, 1.0))),
        _ => return None,
    };
    Some(((node.kind as u64) << 3 | parts as u64, scale))
}

/// The parts of a cone or a cylinder, as Inventor's bit mask has them.
#[inline]
pub fn parts_of(node: &Node) -> i32 {
    let bit = |field, bit| if node.bool(field) { bit } else { 0 };
    match node.kind {
        Kind::VRMLCone => bit(Field::side, 1) | bit(Field::bottom, 2),
        Kind::VRMLCylinder => bit(Field::side, 1) | bit(Field::top, 2) | bit(Field::bottom, 4),
        _ => node.int(Field::parts),
    }
}

/// In a wireframe, and below the default complexity, the facets are part of the look, and are Coin3D's.
/// Otherwise the shapes are rounder than its.
pub(super) fn solid(node: &Node, state: &State) -> Solid {
    let has = |bit: i32| parts_of(node) & bit != 0;
    if matches!(node.kind, Kind::Cube | Kind::VRMLBox) {
        Solid::cube()
    } else {
        let complexity = state.float(Slot::Complexity).clamp(0.0, 1.0);
        let round = (complexity >= 0.5 && state.choice(Slot::Style) == "FILLED")
            .then_some((complexity * 16.0) as usize * 4);
        let slices = |most: f32| round.unwrap_or((complexity * most).max(4.0) as usize);
        let stacks = round.map_or((complexity * 30.0).max(3.0) as usize - 1, |slices| slices / 2);
        match node.kind {
            Kind::Sphere | Kind::VRMLSphere => Solid::sphere(slices(30.0), stacks),
            Kind::Cone | Kind::VRMLCone => Solid::tube(slices(40.0), 0.0, has(1), false, has(2)),
            _ => Solid::tube(slices(40.0), 1.0, has(1), has(2), has(4)),
        }
    }
}

pub(super) fn mesh(input: &mut Input) -> Mesh {
    let solid = solid(input.node, input.state);
    let by_part = match input.state.choice(Slot::MaterialBinding) {
        "PER_PART" | "PER_PART_INDEXED" => input.node.kind != Kind::Sphere,
        "PER_FACE" | "PER_FACE_INDEXED" => input.node.kind == Kind::Cube,
        _ => false,
    };
    let colors = if by_part && input.shaded { palette(input.state) } else { Vec::new() };
    let polygons = solid.polygons(&colors, input.wants_uvs());
    input.fill(polygons)
}

/// The box that stands for a shape when the complexity's type is BOUNDING_BOX.
pub(super) fn bounding_box(input: &mut Input, shape: Mesh) -> Mesh {
    let (center, half) = (Vec3::from(shape.bounds.center()), Vec3::from(shape.bounds.size()) / 2.0);
    let mut polygons = Solid::cube().polygons(&[], false);
    polygons.points.to_mut().iter_mut().for_each(|point| *point = center + *point * half);
    Mesh { surface: Some(shape.into()), ..input.fill(polygons) }
}

/// A dragger is no part of the model, so an outline marks its place.
pub(super) fn dragger() -> Mesh {
    let (mesh, edges) = Solid::cube().polygons(&[], false).mesh_and_edges();
    Mesh { normals: Vec::new(), surface: None, ..mesh.outlined(Topology::Lines, edges) }
}

/// The rectangle of an Image node, in pixels.
pub(super) fn picture(node: &Node, scene: &Scene) -> Mesh {
    let Some(image) = image_of(node, scene) else { return Mesh::default() };
    let side = |field, own: u32| if node.int(field) > 0 { node.int(field) as f32 } else { own as f32 };
    let size = vec2(side(Field::width, image.width), side(Field::height, image.height));
    let anchor = vec2(node.int(Field::horAlignment) as f32, node.int(Field::vertAlignment) as f32) / 2.0;
    let uvs = vec![Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
    let positions = uvs.iter().map(|&uv| ((uv - anchor) * size).extend(0.0)).collect();
    Mesh { uvs, ..Mesh::new(Topology::Triangles, positions, vec![0, 1, 2, 0, 2, 3]) }
}
