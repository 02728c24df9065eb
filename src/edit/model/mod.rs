//! The modelling tools. All that they write is plain Inventor, and what they need to remember rides
//! in comments, which docs/modelling.md describes.

mod alone;
mod block;
mod comments;
pub mod generators;
mod job;
pub mod joints;
pub mod keyframes;
mod meshing;
pub mod parameters;
pub mod recipe;
pub mod solids;
pub mod summary;

pub use alone::triangles;
pub use block::Block;
pub use job::{Job, Order};
pub use meshing::most_triangles;
