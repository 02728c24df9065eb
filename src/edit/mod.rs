//! Gestures and refactorings, as plain functions that know nothing of the page.

pub mod assist;
pub mod gizmo;
pub mod inspect;
pub mod model;
pub mod navigate;
pub mod paint;
pub mod sight;
pub mod staging;
pub mod structure;
pub mod style;
pub mod travel;

mod change;
mod fields;
mod nodes;
mod number;
mod rewrite;
mod scope;
mod source;
mod vrml;

pub use change::{Declined, Edit, Outcome, apply, apply_to_text};
pub use fields::{remove_field, set_floats, set_floats_from, set_ints, set_value};
pub use nodes::{Place, insert_node, node_text, remove_node};
pub use number::{decimals_for, number, numbers, quoted, round, tidy};
pub use source::Source;
pub use vrml::check_dialect;
