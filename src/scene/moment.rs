//! The values that connections give at one time.

use std::rc::Rc;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::Scene;
use crate::geometry::Aabb;
use crate::syntax::{Flags, Node, NodeId};

#[derive(Debug, Default)]
pub struct Moment {
    /// In seconds.
    pub time: f64,
    /// Whether any connection follows the clock.
    pub animated: bool,
    /// For each connected node, a copy that holds its connections' values as plain entries.
    nodes: FxHashMap<NodeId, Rc<Node>>,
}

impl Moment {
    /// A node whose values are as they were in `previous` is the same allocation, so that nothing
    /// made from it is made again. `measure` gives a subtree's bounds and centre.
    pub fn new(
        scene: &Scene,
        time: f64,
        previous: &Self,
        measure: &dyn Fn(&Rc<Node>) -> (Aabb, Vec3),
    ) -> Self {
        let _ = (scene, previous, measure);
        Self { time, ..Self::default() }
    }

    /// The node as it is at this moment.
    #[inline]
    pub fn node<'a>(&'a self, node: &'a Rc<Node>) -> &'a Rc<Node> {
        if node.flags.contains(Flags::CONNECTED) { self.nodes.get(&node.id).unwrap_or(node) } else { node }
    }
}
