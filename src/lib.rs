//! Reads, draws and edits Open Inventor scenes.

pub mod geometry;
pub mod traverse;
