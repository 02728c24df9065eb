//! Reads, draws and edits Open Inventor scenes.

pub mod edit;
pub mod exchange;
pub mod geometry;
pub mod traverse;
