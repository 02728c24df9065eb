//! Meshes and the algorithms that make them. Nothing here knows about Inventor.

mod bounds;
mod image;
mod mesh;

pub use bounds::Aabb;
pub use image::Image;
pub use mesh::{Mesh, Rgba, Topology};
