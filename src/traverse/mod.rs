//! What a scene means: one traversal, and the draw list that it leaves.

mod camera;
mod list;
mod look;

pub use camera::{Camera, Lens};
pub use list::{DrawList, Fragment, Item, Placement};
pub use look::*;
