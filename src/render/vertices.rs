//! How a mesh's vertices lie in GPU memory.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3A};

use crate::geometry::{Mesh, Rgba, Topology};

/// Past this many lines or points, a mesh is drawn one pixel wide, which takes far less memory.
const MAX_STROKES: usize = 200_000;

/// Mesh numbers stay below this, since the next bit says that a vertex has its own colour.
pub const MAX_MESHES: u32 = 1 << 15;

/// Each layout extends the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    Plain,
    Painted,
    /// A corner of the quad that stands for a line or a point.
    Stroke,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Plain {
    position: Vec3,
    /// Zero where the mesh has none.
    normal: [i16; 3],
    /// Which mesh of the page this is, so that one draw can cover many.
    number: u16,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Painted {
    plain: Plain,
    color: Rgba,
    uv: Vec2,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Stroke {
    painted: Painted,
    other_end: Vec3,
    /// Bit 0 is the side of the line, and bit 1 is the end.
    corner: u32,
}

static ATTRIBUTES: [wgpu::VertexAttribute; 6] = wgpu::vertex_attr_array![
    0 => Float32x3, 1 => Sint16x4, 2 => Unorm8x4, 3 => Float32x2, 4 => Float32x3, 5 => Uint32
];

impl Layout {
    pub fn of(mesh: &Mesh) -> Self {
        if mesh.topology != Topology::Triangles && primitives(mesh) <= MAX_STROKES {
            Self::Stroke
        } else if mesh.colors.is_empty() && mesh.uvs.is_empty() {
            Self::Plain
        } else {
            Self::Painted
        }
    }

    pub fn buffer(self) -> wgpu::VertexBufferLayout<'static> {
        let (stride, attributes) = match self {
            Self::Plain => (size_of::<Plain>(), 2),
            Self::Painted => (size_of::<Painted>(), 4),
            Self::Stroke => (size_of::<Stroke>(), 6),
        };
        wgpu::VertexBufferLayout {
            array_stride: stride as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &ATTRIBUTES[..attributes],
        }
    }

    /// How many vertices and indices the mesh takes.
    pub fn counts(self, mesh: &Mesh) -> (usize, usize) {
        match self {
            Self::Stroke => (4 * primitives(mesh), 6 * primitives(mesh)),
            _ => (mesh.positions.len(), mesh.topology.corners() * primitives(mesh)),
        }
    }
}

fn primitives(mesh: &Mesh) -> usize {
    mesh.indices.len() / mesh.topology.corners()
}

#[inline]
pub fn plain(mesh: &Mesh, number: u16, index: usize) -> Plain {
    let normal = mesh.normals.get(index).map_or(Vec3::ZERO, |&normal| normal * f32::from(i16::MAX));
    let position = mesh.positions.get(index).copied().unwrap_or_default();
    Plain { position, normal: [normal.x as i16, normal.y as i16, normal.z as i16], number }
}

#[inline]
pub fn painted(mesh: &Mesh, number: u16, index: usize) -> Painted {
    let color = mesh.colors.get(index);
    Painted {
        plain: plain(mesh, if color.is_some() { number | MAX_MESHES as u16 } else { number }, index),
        color: color.copied().unwrap_or_default(),
        uv: mesh.uvs.get(index).copied().unwrap_or_default(),
    }
}

/// A point is drawn as a line of no length, which leaves just its square ends.
pub fn stroke(mesh: &Mesh, number: u16, index: usize) -> Stroke {
    let (corner, corners) = (index % 4, mesh.topology.corners());
    let first = index / 4 * corners;
    let ends = [mesh.indices[first], mesh.indices[first + corners - 1]].map(|end| end as usize);
    Stroke {
        painted: painted(mesh, number, ends[corner / 2]),
        other_end: mesh.positions.get(ends[1 - corner / 2]).copied().unwrap_or_default(),
        corner: corner as u32,
    }
}

pub fn stroke_index(index: usize) -> u32 {
    (index / 6 * 4 + [0, 1, 2, 2, 1, 3][index % 6]) as u32
}

/// Whether the mesh is made of triangles that all lie in one plane.
pub fn is_planar(mesh: &Mesh) -> bool {
    if mesh.topology != Topology::Triangles {
        return false;
    }
    let size = mesh.bounds.size();
    if size.min_element() <= 0.0 {
        return true;
    }
    // A wide triangle, picked from a few of the corners, gives an accurate plane.
    let point = |&index: &u32| Vec3A::from(mesh.positions.get(index as usize).copied().unwrap_or_default());
    let origin = mesh.indices.first().map_or(Vec3A::ZERO, point);
    let offset = |index| (point(index) - origin) / size.max_element();
    let samples = || mesh.indices.iter().step_by(mesh.indices.len() / 16 + 1).map(offset);
    let longer = |a: Vec3A, b: Vec3A| if b.length_squared() > a.length_squared() { b } else { a };
    let side = samples().fold(Vec3A::ZERO, longer);
    let normal = samples().map(|other| side.cross(other)).fold(Vec3A::ZERO, longer).try_normalize();
    normal.is_some_and(|normal| {
        samples().chain(mesh.indices.iter().map(offset)).all(|offset| offset.dot(normal).abs() < 2e-5)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tilted_quad_is_planar_until_a_corner_is_lifted() {
        let quad = |lift: f32| {
            let corners = vec![Vec3::X, Vec3::Y, Vec3::Z, Vec3::new(1.0, -1.0, 1.0 + lift)];
            Mesh::new(Topology::Triangles, corners, vec![0, 1, 2, 0, 2, 3])
        };
        assert!(is_planar(&quad(0.0)));
        assert!(!is_planar(&quad(0.001)));
    }
}
