//! A shape as lists of points, normals and faces, before its polygons become triangles.

use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::layout::{Binding, Layout};
use super::{nurbs, primitives, vertex};
use crate::geometry::{Attribute, Normals, Topology};
use crate::schema::Field;
use crate::syntax::Node;
use crate::traverse::properties::winding;
use crate::traverse::{Item, Slot, State};

/// In the shape's own space.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    pub topology: Topology,
    pub points: Vec<Vec3>,
    /// Empty when they are made from the faces.
    pub normals: Vec<Vec3>,
    /// The point and the normal of each corner of each polygon or polyline. One that names a
    /// missing point is not drawn, and has no corners here.
    pub faces: Vec<Vec<[u32; 2]>>,
    /// How many faces there are, listed or not.
    pub total: usize,
    /// Whether the numbers are those of the text. Otherwise the shape computes its own points.
    pub is_written: bool,
    /// Whether the corners run clockwise when seen from the front.
    pub clockwise: bool,
    pub net: Option<Net>,
}

/// The control points of a NURBS curve or surface, row by row, each multiplied by its weight.
#[derive(Clone, Debug, PartialEq)]
pub struct Net {
    pub points: Vec<Vec4>,
    pub columns: usize,
}

impl Listing {
    /// Takes what an observer is shown of a shape, and lists up to `most` faces.
    pub fn new(node: &Node, state: &State, item: &Item, most: usize) -> Self {
        let mesh = item.mesh.solid();
        let mut listing = Self { topology: mesh.topology, net: nurbs::net(node, state), ..Self::default() };
        let has = |field| node.kind.spec().behaviour.field(field).is_some();
        if let Some((_, scale)) = primitives::key_and_scale(node) {
            let solid = primitives::solid(node, state).polygons(&[], false);
            let Normals::Given(Attribute::PerPoint(normals)) = solid.normals else { return listing };
            let cofactors = Vec3::new(scale.y * scale.z, scale.x * scale.z, scale.x * scale.y);
            let points: Vec<Vec3> = solid.points.iter().map(|&point| point * scale).collect();
            let normals: Vec<Vec3> = normals.iter().map(|&normal| normal * cofactors).collect();
            let faces = solid.corners.split(|&corner| corner < 0).filter(|face| !face.is_empty());
            listing.weld(&points, &normals, &mut faces.map(bytemuck::cast_slice), most);
        } else if listing.net.is_none() && (has(Field::coordIndex) || has(Field::startIndex)) {
            listing.read(node, state, most);
        } else {
            let mut faces = mesh.indices.chunks_exact(mesh.topology.corners());
            listing.weld(&mesh.positions, &mesh.normals, &mut faces, most);
        }
        listing
    }

    fn read(&mut self, node: &Node, state: &State, most: usize) {
        self.is_written = true;
        self.clockwise =
            if node.kind.spec().vrml { node.ints(Field::ccw) == [0] } else { winding(state).0 == Some(true) };
        self.points = vertex::points(state).into_owned();
        self.normals =
            state.source(Slot::Normals).map(|(node, field)| node.list(field).to_vec()).unwrap_or_default();
        let layout = Layout::new(node, self.points.len());
        let binding = match node.ints(Field::normalPerVertex) {
            [0] => Binding::Face { indexed: true },
            [_] => Binding::Vertex { indexed: true },
            _ => Binding::named(state.choice(Slot::NormalBinding)),
        };
        let (indices, is_indexed) = (vertex::own_indices(node, Field::normalIndex), layout.is_indexed());
        let mut face = Vec::new();
        layout.each_corner(|corner| {
            if self.faces.len() < most {
                if let Ok(point) = u32::try_from(corner.point) {
                    let normal = binding.select(&corner, indices, is_indexed);
                    face.push([point, normal.min(self.normals.len().saturating_sub(1)) as u32]);
                    return;
                }
                let is_whole = face.iter().all(|corner| (corner[0] as usize) < self.points.len());
                self.faces.push(if is_whole { face.clone() } else { Vec::new() });
                face.clear();
            }
            self.total += usize::from(corner.point < 0);
        });
    }

    /// Lists each place and each direction once, so that neighbouring faces share their edges.
    fn weld(
        &mut self,
        points: &[Vec3],
        normals: &[Vec3],
        faces: &mut dyn Iterator<Item = &[u32]>,
        most: usize,
    ) {
        let mut known = FxHashMap::default();
        let mut number = |is_normal: bool, list: &mut Vec<Vec3>, value: Vec3, unit: f32| {
            *known.entry((is_normal, (value / unit).round().as_i64vec3())).or_insert_with(|| {
                list.push(value);
                list.len() as u32 - 1
            })
        };
        let unit =
            points.iter().fold(f32::MIN_POSITIVE, |far, point| far.max(point.abs().max_element())) * 1e-5;
        for face in faces {
            self.total += 1;
            if self.faces.len() < most {
                let corner = |&index: &u32| {
                    let normal = normals.get(index as usize).map(|normal| normal.normalize_or_zero());
                    [
                        number(false, &mut self.points, points[index as usize], unit),
                        normal.map_or(0, |normal| number(true, &mut self.normals, normal, 1e-4)),
                    ]
                };
                self.faces.push(face.iter().map(corner).collect());
            }
        }
    }
}
