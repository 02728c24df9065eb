//! The views that teach hierarchical modelling, as plain data that a panel can show.

pub mod bounds;
pub mod graph;
pub mod level;
pub mod mesh;
pub mod sheet;
