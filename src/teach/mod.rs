//! The views that teach hierarchical modelling, as plain data that a panel can show.

pub mod bounds;
pub mod chain;
pub mod change;
pub mod frames;
pub mod graph;
pub mod labels;
pub mod lesson;
pub mod level;
pub mod listing;
pub mod mesh;
pub mod motion;
pub mod notation;
pub mod origin;
pub mod readings;
pub mod sheet;
pub mod stepper;
mod tracker;
pub mod why;

pub use tracker::Scope;
