//! The Calculator engine.

mod formula;
mod functions;
mod parse;

use std::hash::BuildHasher;
use std::rc::Rc;

use glam::Vec3;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use self::formula::Formula;
use self::functions::{Apply, Type};
use self::parse::{Fault, compile};
use super::signal::{Inputs, Signal};
use super::stateless::{at, list};
use crate::schema::Field;
use crate::syntax::{Node, Note, Value};

const INPUTS: [Field; 16] = {
    use Field as F;
    [F::a, F::b, F::c, F::d, F::e, F::f, F::g, F::h, F::A, F::B, F::C, F::D, F::E, F::F, F::G, F::H]
};

/// Inputs, variables and outputs have sixteen each: eight numbers, then eight vectors.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Register(usize);

const VARIABLES: usize = 16;
const OUTPUTS: usize = 32;

impl Register {
    fn named(name: &str) -> Option<Self> {
        let (bank, letter) = match *name.as_bytes() {
            [letter @ (b'a'..=b'h' | b'A'..=b'H')] => (0, letter),
            [b't', letter @ (b'a'..=b'h' | b'A'..=b'H')] => (VARIABLES, letter),
            [b'o', letter @ (b'a'..=b'd' | b'A'..=b'D')] => (OUTPUTS, letter),
            _ => return None,
        };
        Some(Self(bank + usize::from(if letter >= b'a' { letter - b'a' } else { letter - b'A' + 8 })))
    }

    fn is_input(self) -> bool {
        self.0 < VARIABLES
    }

    fn ty(self) -> Type {
        if self.0 & 8 == 0 { Type::Number } else { Type::Vector }
    }
}

#[derive(Clone, Copy)]
enum Step {
    Number(f32),
    /// A register, or one component of it.
    Load(Register, Option<usize>),
    Store(Register, Option<usize>),
    /// Replaces this many values by their result.
    Call(usize, Apply),
    Random,
}

#[derive(Default)]
pub(super) struct Program {
    steps: Vec<Step>,
    /// The inputs that it reads.
    inputs: Vec<Register>,
    /// A bit for each register that it sets.
    assigned: u64,
}

fn truth(holds: bool) -> Vec3 {
    if holds { Vec3::ONE } else { Vec3::ZERO }
}

type Source = Rc<[Box<str>]>;

/// Compiled expressions, kept between moments and between edits.
pub(super) struct Programs {
    by_cell: Vec<Option<Rc<Program>>>,
    by_source: FxHashMap<Source, Rc<Program>>,
    /// Those of the scene before the last edit.
    inherited: FxHashMap<Source, Rc<Program>>,
}

impl Programs {
    pub fn new(cells: usize, previous: Option<&Self>) -> Self {
        let inherited = previous.map(|previous| previous.by_source.clone()).unwrap_or_default();
        Self { by_cell: vec![None; cells], by_source: FxHashMap::default(), inherited }
    }

    /// A program with a fault in it does nothing.
    pub fn of(&mut self, cell: usize, inputs: &Inputs) -> &Program {
        // An expression that comes through a connection may differ each time, so it is not kept.
        let changes = inputs.wires.iter().any(|wire| wire.0 == Field::expression);
        self.by_cell[cell].take_if(|_| changes);
        self.by_cell[cell].get_or_insert_with(|| {
            let Value::Texts(source) = inputs.value(Field::expression) else { return Rc::default() };
            let known = self.by_source.get(&source).or(self.inherited.get(&source)).cloned();
            let program = known.unwrap_or_else(|| {
                let mut program = Program::default();
                let compiled = source.iter().try_for_each(|text| compile(text, &mut program));
                Rc::new(compiled.map_or(Program::default(), |()| program))
            });
            self.by_source.extend((!changes).then(|| (source, program.clone())));
            program
        })
    }
}

/// What is wrong with the expressions of the Calculator that stands at `start`.
pub(in crate::scene) fn expression_notes(node: &Node, start: usize) -> Vec<Note> {
    let Some(entry) = node.entry(Field::expression) else { return Vec::new() };
    let texts = node.texts(Field::expression);
    let span = start + entry.value_start as usize..start + entry.end as usize;
    let note = |(index, text): (usize, &&str)| {
        let Fault { left, message, hint } = compile(text, &mut Program::default()).err()?;
        let offset = text.len() - left;
        // The place in the file is known when the value is one string with nothing escaped in it.
        let note = if texts.len() == 1 && span.len() == text.len() + 2 {
            let width = text[offset..].chars().next().map_or(1, char::len_utf8);
            Note::error(span.start + 1 + offset..span.start + 1 + offset + width, message)
        } else {
            let column = text[..offset].chars().count() + 1;
            Note::error(span.clone(), format!("{message} (string {}, character {column})", index + 1))
        };
        Some(note.maybe_hint(hint))
    };
    texts.iter().enumerate().filter_map(note).take(5).collect()
}

/// `rand` is seeded by the clock and the cell, so that a moment always looks the same.
pub(super) fn run(inputs: &Inputs, cell: usize, program: &Program, outputs: &mut [Signal]) -> Option<()> {
    let mut lists: [&[f32]; 16] = [&[]; 16];
    let mut count = 1;
    for &input in &program.inputs {
        lists[input.0] = inputs.floats(INPUTS[input.0]);
        count = count.max(lists[input.0].len() / if input.ty() == Type::Number { 1 } else { 3 });
    }
    inputs.budget.spend(count.saturating_mul(program.steps.len()))?;
    let register = |output: usize| OUTPUTS + output % 4 + output / 4 * 8;
    let assigned = (0..outputs.len()).filter(|&output| program.assigned >> register(output) & 1 != 0);
    let mut registers = [Vec3::ZERO; 48];
    let (mut stack, mut results) = (Vec::with_capacity(8), Vec::new());
    let mut random = FxBuildHasher.hash_one((inputs.now.to_bits(), cell));
    for index in 0..count {
        for &input in &program.inputs {
            registers[input.0] = match input.ty() {
                Type::Number => Vec3::splat(at::<_, 1>(lists[input.0], index)[0]),
                Type::Vector => at(lists[input.0], index).into(),
            };
        }
        execute(&program.steps, &mut registers, &mut stack, &mut random)?;
        results.extend(assigned.clone().map(|output| registers[register(output)]));
    }
    let stride = results.len() / count;
    for (column, output) in assigned.enumerate() {
        let result = |index: usize| results[index * stride + column];
        outputs[output].value =
            if output < 4 { list(count, |i| [result(i).x]) } else { list(count, |i| result(i).to_array()) };
    }
    Some(())
}

fn execute(steps: &[Step], registers: &mut [Vec3], stack: &mut Vec<Vec3>, random: &mut u64) -> Option<()> {
    for &step in steps {
        match step {
            Step::Number(number) => stack.push(Vec3::splat(number)),
            Step::Load(Register(from), None) => stack.push(registers[from]),
            Step::Load(Register(from), Some(axis)) => stack.push(Vec3::splat(registers[from][axis])),
            Step::Store(Register(to), None) => registers[to] = stack.pop()?,
            Step::Store(Register(to), Some(axis)) => registers[to][axis] = stack.pop()?.x,
            Step::Call(count, apply) => {
                let first = stack.len().checked_sub(count)?;
                let result =
                    apply(std::array::from_fn(|i| stack.get(first + i).copied().unwrap_or_default()));
                stack.truncate(first);
                stack.push(result);
            }
            Step::Random => {
                // Knuth's linear congruential generator, whose high bits are good enough for motion.
                *random =
                    random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
                *stack.last_mut()? *= (*random >> 40) as f32 / (1 << 24) as f32;
            }
        }
    }
    Some(())
}
