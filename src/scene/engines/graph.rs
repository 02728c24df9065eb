//! The connections of a scene as cells that read and write numbered signals, sources first.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::convert::Port;
use super::signal::Signal;
use super::{stateful, vrml};
use crate::scene::{Route, Scene};
use crate::schema::{Category, Field, Kind, Role};
use crate::syntax::{Connection, Flags, Node, NodeId, Value};

/// The signal of the global `realTime`.
pub(super) const CLOCK: usize = 0;

/// Fields, each with the number of its signal.
type Wires = Vec<(Field, usize)>;

pub(super) struct Cell {
    pub node: Rc<Node>,
    pub job: Job,
    /// Each connected input, and the signal that it reads.
    pub wires: Wires,
    pub outputs: Range<usize>,
}

pub(super) enum Job {
    /// A connected field, which converts the signal of its one wire. Where several ROUTEs lead to it,
    /// the one that sent last counts.
    Field {
        from: Port,
        to: Port,
        written: bool,
    },
    Engine,
    /// The field that a Rotor, Pendulum, Shuttle or Blinker moves.
    Motion,
}

#[derive(Default)]
pub(super) struct Graph {
    pub cells: Vec<Cell>,
    /// As they are before anything has run.
    pub signals: Vec<Signal>,
    /// The signals of each connected node's fields.
    pub fields: Vec<(Rc<Node>, Wires)>,
    /// The cells that the clock does not reach, in an order in which they can run.
    pub still: Vec<usize>,
    /// The others.
    pub moving: Vec<usize>,
    /// The moving cells whose past matters, and those that they read.
    pub replayed: Vec<usize>,
}

struct Builder<'a> {
    scene: &'a Scene,
    graph: Graph,
    /// Where each connected node stands in `graph.fields`.
    connected: FxHashMap<NodeId, usize>,
    /// The first output of each engine and moving node.
    outputs: FxHashMap<NodeId, usize>,
    /// The ROUTEs that lead to each node.
    routes: FxHashMap<NodeId, Vec<&'a Route>>,
}

fn connections(node: &Node) -> impl DoubleEndedIterator<Item = (Field, &Connection)> {
    node.entries.iter().filter_map(|entry| match &entry.value {
        Value::Connection(connection) => Some((entry.field, &**connection)),
        _ => None,
    })
}

fn moved_field(kind: Kind) -> Option<Field> {
    match kind {
        Kind::Rotor | Kind::Pendulum => Some(Field::rotation),
        Kind::Shuttle => Some(Field::translation),
        Kind::Blinker => Some(Field::whichChild),
        _ => None,
    }
}

impl Graph {
    pub fn new(scene: &Scene) -> Self {
        let (graph, connected, outputs, routes) = Default::default();
        let mut builder = Builder { scene, graph, connected, outputs, routes };
        scene.routes.iter().for_each(|route| builder.routes.entry(route.to.id).or_default().push(route));
        builder.signal(Value::None);
        // Every field gets its signal first, so that joining them needs no recursion.
        for node in &scene.connected {
            let mut wires: Vec<(Field, usize)> = Vec::new();
            let routed = builder.routes(node).into_iter().map(|route| route.field);
            for field in connections(node).map(|connection| connection.0).chain(routed) {
                if wires.iter().all(|wire| wire.0 != field) {
                    wires.push((field, builder.signal(node.value(field))));
                }
            }
            builder.connected.insert(node.id, builder.graph.fields.len());
            builder.graph.fields.push((node.clone(), wires));
        }
        for node in &scene.connected {
            for (field, signal) in builder.wires(node) {
                builder.connect(node, field, signal);
            }
        }
        builder.graph.schedule();
        builder.graph
    }

    fn schedule(&mut self) {
        let mut writer = vec![None; self.signals.len()];
        for (index, cell) in self.cells.iter().enumerate() {
            writer[cell.outputs.clone()].fill(Some(index));
        }
        let sources: Vec<Vec<usize>> = self
            .cells
            .iter()
            .map(|cell| cell.wires.iter().filter_map(|wire| writer[wire.1]).collect())
            .collect();
        let mut readers = vec![Vec::new(); sources.len()];
        for (index, sources) in sources.iter().enumerate() {
            sources.iter().for_each(|&source| readers[source].push(index));
        }
        let moves = reach(&readers, |index| self.cells[index].reads_clock());
        let moving_wire = |wire: &&(Field, usize)| writer[wire.1].map_or(wire.1 == CLOCK, |cell| moves[cell]);
        let replayed = reach(&sources, |index| {
            let Cell { node, job, wires, .. } = &self.cells[index];
            matches!(job, Job::Engine)
                && wires.iter().filter(moving_wire).any(|wire| stateful::remembers(node, wire.0))
        });
        (self.moving, self.still) = sources_first(&sources).into_iter().partition(|&index| moves[index]);
        self.replayed = self.moving.iter().copied().filter(|&index| replayed[index]).collect();
    }
}

impl Cell {
    pub fn reads_clock(&self) -> bool {
        let measures_motion = || {
            let mut measured = self.node.entries.iter().flat_map(|entry| entry.value.nodes());
            measured.any(|child| child.node.flags.intersects(Flags::HAS_CLOCK | Flags::HAS_CONNECTION))
        };
        self.wires.iter().any(|wire| wire.1 == CLOCK)
            || matches!(self.job, Job::Motion)
            || (self.node.kind == Kind::ComputeBoundingBox && measures_motion())
    }
}

impl<'a> Builder<'a> {
    fn routes(&self, node: &Node) -> Vec<&'a Route> {
        self.routes.get(&node.id).cloned().unwrap_or_default()
    }

    fn signal(&mut self, value: Value) -> usize {
        self.graph.signals.push(Signal { value, ..Signal::default() });
        self.graph.signals.len() - 1
    }

    fn wires(&self, node: &Node) -> Vec<(Field, usize)> {
        self.connected.get(&node.id).map(|&index| self.graph.fields[index].1.clone()).unwrap_or_default()
    }

    fn connect(&mut self, node: &Rc<Node>, field: Field, signal: usize) -> Option<()> {
        let to = Port::field(node, field)?;
        let connection = connections(node).rfind(|connection| connection.0 == field);
        let sources: Vec<_> = match connection {
            Some((_, connection)) => self
                .source(self.scene.source(&connection.source.node), &connection.output)
                .into_iter()
                .collect(),
            None => {
                let routes = self.routes(node).into_iter().filter(|route| route.field == field);
                routes.filter_map(|route| self.source(&route.from, route.output)).collect()
            }
        };
        let from = Some(sources.first()?.1).filter(|from| from.converts_to(to))?;
        // A ROUTE carries events only, so even a default stands until the first.
        let job = Job::Field { from, to, written: node.has(field) || connection.is_none() };
        let wires = sources.into_iter().map(|source| (field, source.0)).collect();
        self.graph.cells.push(Cell { node: node.clone(), job, wires, outputs: signal..signal + 1 });
        Some(())
    }

    fn source(&mut self, node: &Rc<Node>, name: &str) -> Option<(usize, Port)> {
        if node.kind == Kind::GlobalField && name == "realTime" {
            return Some((CLOCK, Port::CLOCK));
        }
        let port = Port::named(node, name)?;
        let mut outputs = node.kind.spec().fields.iter().filter(|spec| spec.role == Role::Output);
        let count = outputs.clone().count();
        if let Some(index) = outputs.position(|spec| spec.name == name) {
            return Some((self.cell(node, Job::Engine, count) + index, port));
        }
        let field = node.field_named(name)?;
        if moved_field(node.kind) == Some(field) {
            return Some((self.cell(node, Job::Motion, 1), port));
        }
        // The outputs of an unknown engine have no value.
        let wired = self.inputs(node).into_iter().find(|wire| wire.0 == field);
        Some((wired.map_or_else(|| self.signal(node.value(field)), |wire| wire.1), port))
    }

    fn inputs(&self, node: &Node) -> Vec<(Field, usize)> {
        let mut wires = self.wires(node);
        let timed = node.kind.spec().category == Category::Engine && node.kind.field(Field::timeIn).is_some();
        let asleep = wires.is_empty() && vrml::is_asleep(node);
        if timed && !asleep && wires.iter().all(|wire| wire.0 != Field::timeIn) {
            wires.push((Field::timeIn, CLOCK));
        }
        wires
    }

    /// The first signal of the node's one cell.
    fn cell(&mut self, node: &Rc<Node>, job: Job, outputs: usize) -> usize {
        if let Some(&first) = self.outputs.get(&node.id) {
            return first;
        }
        let first = self.graph.signals.len();
        self.graph.signals.resize(first + outputs, Signal::default());
        let wires = self.inputs(node);
        self.graph.cells.push(Cell { node: node.clone(), job, wires, outputs: first..first + outputs });
        self.outputs.insert(node.id, first);
        first
    }
}

/// Marks the seeds, and all that edges lead to from them.
fn reach(edges: &[Vec<usize>], is_seed: impl Fn(usize) -> bool) -> Vec<bool> {
    let mut reached = vec![false; edges.len()];
    let mut pending: Vec<usize> = (0..edges.len()).filter(|&index| is_seed(index)).collect();
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut reached[index], true) {
            pending.extend(&edges[index]);
        }
    }
    reached
}

/// Each cell once, after its sources. A loop is cut where it returns to a cell that is waiting.
fn sources_first(sources: &[Vec<usize>]) -> Vec<usize> {
    let mut seen = vec![false; sources.len()];
    let (mut order, mut waiting) = (Vec::with_capacity(sources.len()), Vec::new());
    for first in 0..sources.len() {
        if !std::mem::replace(&mut seen[first], true) {
            waiting.push((first, sources[first].iter()));
        }
        while let Some((index, rest)) = waiting.last_mut() {
            match rest.find(|&&source| !std::mem::replace(&mut seen[source], true)) {
                Some(&source) => waiting.push((source, sources[source].iter())),
                None => {
                    order.push(*index);
                    waiting.pop();
                }
            }
        }
    }
    order
}
