//! The values that connections give at one time.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Scene;
use super::engines::{Machine, Measure, with_values};
use crate::schema::{Category, Field};
use crate::syntax::{Flags, Node, NodeId, Value};

#[derive(Debug, Default)]
pub struct Moment {
    /// In seconds.
    pub time: f64,
    /// Whether any connection follows the clock.
    pub animated: bool,
    /// For each connected node, a copy that holds its connections' values as plain entries.
    nodes: FxHashMap<NodeId, Rc<Node>>,
    /// Whether the engines asked for more numbers than one moment may compute, and some were left out.
    pub exhausted: bool,
    /// Handed on from moment to moment, for as long as the scene stays.
    machine: Option<Rc<RefCell<Machine>>>,
}

impl Moment {
    /// A node whose values are as they were in `previous` is the same allocation, so that nothing
    /// made from it is made again.
    pub fn new(scene: &Scene, time: f64, previous: &Self, measure: Measure) -> Self {
        if scene.connected.is_empty() {
            return Self { time, ..Self::default() };
        }
        let shared = match &previous.machine {
            Some(machine) if machine.borrow().root == scene.root.id => machine.clone(),
            old => {
                let old = old.as_ref().map(|old| old.borrow());
                Rc::new(Machine::new(scene, old.as_deref(), measure).into())
            }
        };
        let mut machine = shared.borrow_mut();
        machine.run(time, measure);
        let mut nodes = FxHashMap::with_capacity_and_hasher(previous.nodes.len(), Default::default());
        for (node, values) in
            machine.results().filter(|(node, _)| node.kind.spec().category != Category::Engine)
        {
            let unchanged = |old: &&Rc<Node>| {
                let old = &old.entries[node.entries.len()..];
                old.len() == values.clone().count()
                    && old
                        .iter()
                        .zip(values.clone())
                        .all(|(old, new)| old.field == new.0 && old.value == *new.1)
            };
            let old = previous.nodes.get(&node.id).filter(unchanged).cloned();
            nodes.insert(node.id, old.unwrap_or_else(|| with_values(node, values)));
        }
        let (animated, exhausted) = (machine.is_animated(), machine.is_exhausted());
        drop(machine);
        Self { time, animated, nodes, exhausted, machine: Some(shared) }
    }

    /// The values of each node's connected fields, engines' inputs included. Only the latest moment
    /// of a scene has them.
    pub fn connected_values(&self) -> FxHashMap<NodeId, Vec<(Field, Value)>> {
        let machine = self.machine.as_ref().map(|machine| machine.borrow());
        let results =
            machine.iter().filter(|machine| machine.time == self.time).flat_map(|machine| machine.results());
        results
            .map(|(node, values)| (node.id, values.map(|(field, value)| (field, value.clone())).collect()))
            .collect()
    }

    /// The node as it is at this moment.
    #[inline]
    pub fn node<'a>(&'a self, node: &'a Rc<Node>) -> &'a Rc<Node> {
        if node.flags.contains(Flags::CONNECTED) { self.nodes.get(&node.id).unwrap_or(node) } else { node }
    }
}
