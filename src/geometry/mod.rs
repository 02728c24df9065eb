//! Meshes and the algorithms that make them. Nothing here knows about Inventor.

mod bounds;
mod image;
mod mesh;
pub mod nurbs;
pub mod text;

pub use bounds::Aabb;
pub use image::{Image, ImageError};
pub use mesh::{Mesh, Rgba, Topology};
