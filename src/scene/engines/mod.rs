//! Connections and engines. A scene's are compiled into a [`graph`] once, and run for each moment.

mod calculator;
mod convert;
mod graph;
mod machine;
mod signal;
mod stateful;
mod stateless;
mod vrml;

use std::rc::Rc;

use glam::Vec3;

pub use calculator::Formula;
pub(super) use calculator::expression_notes;
pub(super) use convert::mismatch;
pub(super) use machine::Machine;
pub(super) use signal::with_values;

use crate::geometry::Aabb;
use crate::syntax::Node;

/// Gives a subtree's bounds and centre, and how many numbers' worth of work that was.
pub(super) type Measure<'a> = &'a dyn Fn(&Rc<Node>) -> (Aabb, Vec3, usize);
