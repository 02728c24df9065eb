//! Runs the graph for one time.
//!
//! Most cells are functions of the clock, and run once. Those that remember their past are replayed
//! from 0 in fixed ticks, so that the result does not depend on which moments were asked for before.
//! The last tick is kept, so playing forwards costs only the ticks that are new.

use std::rc::Rc;

use super::calculator::{self, Programs};
use super::convert::convert;
use super::graph::{CLOCK, Cell, Graph, Job};
use super::signal::{Budget, Inputs, Signal, Touch, floats, int};
use super::stateful::{self, Memory};
use super::{Measure, stateless, vrml};
use crate::scene::{Motion, Scene, blinker_child};
use crate::schema::{Field, Kind};
use crate::syntax::{Node, NodeId, Value};

const TICKS_PER_SECOND: f64 = 60.0;
/// How many numbers one step may compute.
const STEP_BUDGET: usize = 1 << 25;
/// How many a whole replay may. What time is left after that is taken in one step.
const REPLAY_BUDGET: usize = 1 << 26;
/// What running a cell costs by itself, and measuring a subtree.
const CELL_COST: usize = 32;
const MEASURE_COST: usize = 1 << 14;

pub(in crate::scene) struct Machine {
    /// The root of the scene that it was made for.
    pub root: NodeId,
    /// That of the last run.
    pub time: f64,
    graph: Graph,
    programs: Programs,
    /// After the still cells have run.
    start: State,
    last_tick: State,
    now: State,
}

#[derive(Clone, Default)]
struct State {
    signals: Vec<Signal>,
    memories: Vec<Memory>,
    ticks: u32,
    spent: usize,
    exhausted: bool,
}

impl std::fmt::Debug for Machine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Machine of {} cells", self.graph.cells.len())
    }
}

impl Machine {
    pub fn new(scene: &Scene, previous: Option<&Self>, measure: Measure) -> Self {
        let mut graph = Graph::new(scene);
        let mut programs = Programs::new(graph.cells.len(), previous.map(|previous| &previous.programs));
        let (signals, memories) =
            (std::mem::take(&mut graph.signals), vec![Memory::default(); graph.cells.len()]);
        let mut start = State { signals, memories, ..State::default() };
        start.step(&graph.cells, &graph.still, 0.0, &mut programs, measure);
        start.spent = 0;
        Self {
            root: scene.root.id,
            time: 0.0,
            graph,
            programs,
            last_tick: start.clone(),
            start,
            now: State::default(),
        }
    }

    pub fn is_animated(&self) -> bool {
        !self.graph.moving.is_empty()
    }

    /// Whether the last run left values out, because there were too many.
    pub fn is_exhausted(&self) -> bool {
        self.now.exhausted
    }

    pub fn run(&mut self, time: f64, measure: Measure) {
        self.time = time;
        let Self { graph, programs, last_tick, .. } = self;
        let ticks =
            if graph.replayed.is_empty() { 0 } else { ((time * TICKS_PER_SECOND).ceil() as u32).max(1) };
        if last_tick.ticks > ticks {
            last_tick.clone_from(&self.start);
        }
        while last_tick.ticks < ticks && last_tick.spent < REPLAY_BUDGET {
            let time = f64::from(last_tick.ticks) / TICKS_PER_SECOND;
            last_tick.step(&graph.cells, &graph.replayed, time, programs, measure);
            last_tick.ticks += 1;
        }
        self.now.signals.clone_from(&last_tick.signals);
        self.now.memories.clone_from(&last_tick.memories);
        (self.now.spent, self.now.exhausted) = (0, last_tick.exhausted);
        self.now.step(&graph.cells, &graph.moving, time, programs, measure);
    }

    /// Each connected node, with the values that the last run gave its fields.
    pub fn results(
        &self,
    ) -> impl Iterator<Item = (&Rc<Node>, impl Iterator<Item = (Field, &Value)> + Clone)> {
        let value = |&(field, signal): &(Field, usize)| (field, &self.now.signals[signal].value);
        self.graph.fields.iter().map(move |(node, wires)| (node, wires.iter().map(value)))
    }
}

impl State {
    fn step(&mut self, cells: &[Cell], order: &[usize], now: f64, programs: &mut Programs, measure: Measure) {
        let budget = &Budget::new(STEP_BUDGET);
        self.signals[CLOCK].set_seconds(now);
        self.signals[CLOCK].touch.renew(1, now);
        let mut outputs = Vec::new();
        for &index in order {
            let Cell { node, job, wires, outputs: range } = &cells[index];
            if let Job::Field { from, to, written } = *job {
                let later =
                    |a: &'_ Signal, b: &'_ Signal| (b.touch.ever, b.touch.at) >= (a.touch.ever, a.touch.at);
                let others = wires[1..].iter().map(|wire| &self.signals[wire.1]);
                let source = others.fold(&self.signals[wires[0].1], |a, b| if later(a, b) { b } else { a });
                let (touch, seconds) = (source.touch, source.seconds);
                // A value that the file gives stands until the source is set anew.
                let value =
                    (touch.ever || !written).then(|| convert(&source.value, from, to, budget)).flatten();
                let signal = &mut self.signals[range.start];
                signal.touch = touch;
                if let Some(value) = value {
                    (signal.value, signal.seconds) =
                        (value, seconds.filter(|_| to.ty.element == from.ty.element));
                }
                continue;
            }
            // An engine reads only fields, so its outputs can be taken out while it runs.
            outputs.extend(self.signals[range.clone()].iter_mut().map(std::mem::take));
            let inputs = Inputs { node, wires, signals: &self.signals, budget, now };
            if !stateful::run(&inputs, &mut self.memories[index], &mut outputs) {
                let clock = cells[index].reads_clock().then_some(self.signals[CLOCK].touch);
                let touch = inputs.touches().fold(clock.unwrap_or_default(), Touch::or);
                outputs.iter_mut().for_each(|output| output.touch = touch);
                match node.kind {
                    _ if matches!(job, Job::Motion) => outputs[0].value = motion(&inputs),
                    Kind::Calculator => {
                        _ = calculator::run(&inputs, index, programs.of(index, &inputs), &mut outputs)
                    }
                    Kind::ComputeBoundingBox => {
                        self.spent = self.spent.saturating_add(MEASURE_COST);
                        stateless::bounding_box(&inputs, measure, &mut outputs);
                    }
                    kind if kind.spec().vrml => _ = vrml::run(&inputs, &mut outputs),
                    _ => _ = stateless::run(&inputs, &mut outputs),
                }
            }
            self.signals[range.clone()].iter_mut().zip(outputs.drain(..)).for_each(|(slot, new)| *slot = new);
        }
        self.exhausted |= budget.left().is_none();
        let spent = STEP_BUDGET - budget.left().unwrap_or(0) + CELL_COST * order.len();
        self.spent = self.spent.saturating_add(spent);
    }
}

fn motion(inputs: &Inputs) -> Value {
    let node = inputs.settled();
    match node.kind {
        Kind::Shuttle => floats(&Motion::of(&node).translation(inputs.now).to_array()),
        Kind::Blinker => int(blinker_child(&node, inputs.now)),
        _ => floats(&stateless::rotation_numbers(Motion::of(&node).rotation(inputs.now))),
    }
}
