//! Meshes and the algorithms that make them. Nothing here knows about Inventor.

mod bounds;
mod extrusion;
pub mod generate;
mod image;
pub mod linkage;
mod mesh;
mod normals;
pub mod nurbs;
mod polygons;
pub mod primitives;
mod revise;
pub mod solids;
pub mod spatial;
pub mod text;
mod triangulate;

pub use bounds::Aabb;
pub use extrusion::Extrusion;
pub use image::{Image, ImageError};
pub use mesh::{Mesh, Rgba, Topology, byte};
pub use normals::newell;
pub use polygons::{Attribute, Normals, Pattern, Polygons};
pub use revise::{Lineage, Recipe, Revision};
