//! Indexed triangles, lines or points.

use std::rc::Rc;

use glam::{Vec2, Vec3};

use super::{Aabb, Lineage};

/// Red, green, blue and opacity, with no gamma step.
pub type Rgba = [u8; 4];

/// A colour channel from 0 to 1, as a byte.
#[inline]
pub fn byte(channel: f32) -> u8 {
    (channel * 255.0 + 0.5) as u8
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Topology {
    #[default]
    Triangles,
    Lines,
    Points,
}

impl Topology {
    /// How many indices make one primitive.
    pub fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}

/// Each attribute list is either empty or as long as `positions`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub topology: Topology,
    /// May hold vertices that no index names.
    pub positions: Vec<Vec3>,
    /// The front of a triangle is the side from which its corners run anticlockwise.
    pub indices: Vec<u32>,
    /// Unit vectors. Without them triangles are shaded flat, and lines and points are unlit.
    pub normals: Vec<Vec3>,
    /// Replaces the material's diffuse colour and opacity.
    pub colors: Vec<Rgba>,
    pub uvs: Vec<Vec2>,
    /// Tight around the vertices that `indices` names.
    pub bounds: Aabb,
    /// What Inventor takes for the middle, where that is not the middle of `bounds`.
    pub center: Option<Vec3>,
    /// The mesh that this one stands for, as its wireframe, its corners or its box.
    pub surface: Option<Rc<Mesh>>,
    pub lineage: Lineage,
}

impl Mesh {
    /// A mesh with no attributes. Every index must name a position.
    pub fn new(topology: Topology, positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        Self {
            topology,
            bounds: Self::bounds_of(&positions, &indices),
            positions,
            indices,
            ..Self::default()
        }
    }

    #[inline(never)]
    pub(super) fn bounds_of(positions: &[Vec3], indices: &[u32]) -> Aabb {
        let mut used = vec![false; positions.len()];
        for &index in indices {
            used[index as usize] = true;
        }
        Aabb::of(positions.iter().zip(used).filter_map(|(&point, used)| used.then_some(point)))
    }

    /// The same vertices as lines or points, standing for this mesh.
    #[must_use]
    pub fn outlined(self, topology: Topology, mut edges: Vec<[u32; 2]>) -> Self {
        if edges.is_empty() && self.topology == Topology::Triangles {
            edges =
                self.indices.as_chunks().0.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
        }
        let indices = if topology == Topology::Lines {
            edges.iter_mut().for_each(|edge| edge.sort_unstable());
            edges.sort_unstable();
            edges.dedup();
            edges.into_flattened()
        } else {
            let mut corners = self.indices.clone();
            corners.sort_unstable();
            corners.dedup();
            corners
        };
        let Self { positions, normals, colors, uvs, bounds, center, .. } = self;
        let surface = Self {
            topology: self.topology,
            positions: positions.clone(),
            indices: self.indices,
            bounds,
            ..Self::default()
        };
        Self {
            topology,
            positions,
            indices,
            normals,
            colors,
            uvs,
            bounds,
            center,
            surface: self.surface.or_else(|| Some(Rc::new(surface))),
            lineage: Lineage::default(),
        }
    }

    /// The mesh that counts for area and picking.
    pub fn solid(&self) -> &Self {
        self.surface.as_deref().unwrap_or(self)
    }

    pub fn triangle_count(&self) -> usize {
        if self.topology == Topology::Triangles { self.indices.len() / 3 } else { 0 }
    }

    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let corners = self.indices[..self.triangle_count() * 3].as_chunks::<3>().0;
        corners.iter().map(|corners| corners.map(|index| self.positions[index as usize]))
    }
}
