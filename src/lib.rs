//! Reads, draws and edits Open Inventor scenes.

pub mod document;
pub mod edit;
pub mod exchange;
pub mod geometry;
#[cfg(feature = "convert")]
pub mod jobs;
pub mod overlay;
#[cfg(feature = "render")]
pub mod render;
pub mod scene;
pub mod schema;
pub mod syntax;
pub mod teach;
pub mod traverse;
