//! The views that teach hierarchical modelling, as plain data that a panel can show.

pub mod level;
