//! What flows along a connection, and how an engine sees its inputs.

use std::cell::Cell;
use std::rc::Rc;

use crate::schema::Field;
use crate::syntax::{Entry, Node, Value};

#[derive(Clone, Debug, Default)]
pub(super) struct Signal {
    /// `Value::None` when there is none, which leaves a connected field as it is.
    pub value: Value,
    /// A time in full precision, which `value` lacks.
    pub seconds: Option<f64>,
    pub touch: Touch,
}

/// Inventor tells a field when its source is set, even to the same value. That is what triggers feel.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Touch {
    /// How often it has happened in this step.
    pub count: u32,
    /// Whether it has happened since the start.
    pub ever: bool,
    /// The clock at the last time.
    pub at: f64,
}

impl Touch {
    pub fn happened(self) -> bool {
        self.count > 0
    }

    /// Starts a new step, with `count` touches in it.
    pub fn renew(&mut self, count: u32, at: f64) {
        *self = Self { count, ever: self.ever || count > 0, at: if count > 0 { at } else { self.at } };
    }

    /// What comes through either of two inputs. One cause often reaches both, so it counts once.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self { count: self.count.max(other.count), ever: self.ever || other.ever, at: self.at.max(other.at) }
    }
}

impl Signal {
    pub fn set_seconds(&mut self, seconds: f64) {
        (self.value, self.seconds) = (floats(&[seconds as f32]), Some(seconds));
    }
}

pub(super) fn floats(values: &[f32]) -> Value {
    Value::Floats(values.into())
}

pub(super) fn int(value: impl Into<i32>) -> Value {
    Value::Ints([value.into()][..].into())
}

/// The scalars from `start` on, if there are `count` of them.
pub(super) fn slice(value: &Value, start: usize, count: usize) -> Option<Value> {
    let range = start..start.checked_add(count)?;
    Some(match value {
        Value::Floats(values) => Value::Floats(values.get(range)?.into()),
        Value::Ints(values) => Value::Ints(values.get(range)?.into()),
        Value::Texts(values) => Value::Texts(values.get(range)?.into()),
        Value::Nodes(values) => Value::Nodes(values.get(range)?.into()),
        Value::None | Value::Connection(_) => return None,
    })
}

/// How much may still be computed, in numbers. Ten Concatenates in a row can ask for ten billion.
pub(super) struct Budget(Cell<Option<usize>>);

impl Budget {
    pub fn new(numbers: usize) -> Self {
        Self(Cell::new(Some(numbers)))
    }

    pub fn spend(&self, numbers: usize) -> Option<()> {
        self.0.set(self.0.get()?.checked_sub(numbers));
        self.0.get().map(|_| ())
    }

    /// `None` once something has been refused.
    pub fn left(&self) -> Option<usize> {
        self.0.get()
    }
}

/// An engine's inputs: the signals of those that are connected, and its own fields for the rest.
pub(super) struct Inputs<'a> {
    pub node: &'a Rc<Node>,
    pub wires: &'a [(Field, usize)],
    pub signals: &'a [Signal],
    pub budget: &'a Budget,
    /// The clock.
    pub now: f64,
}

impl<'a> Inputs<'a> {
    fn signal(&self, field: Field) -> Option<&'a Signal> {
        self.wires.iter().find(|wire| wire.0 == field).map(|wire| &self.signals[wire.1])
    }

    pub fn value(&self, field: Field) -> Value {
        self.signal(field).map_or_else(|| self.node.value(field), |signal| signal.value.clone())
    }

    pub fn floats(&self, field: Field) -> &'a [f32] {
        match self.signal(field).map(|signal| &signal.value) {
            Some(Value::Floats(values)) => values,
            _ => self.node.floats(field),
        }
    }

    pub fn ints(&self, field: Field) -> &'a [i32] {
        match self.signal(field).map(|signal| &signal.value) {
            Some(Value::Ints(values)) => values,
            _ => self.node.ints(field),
        }
    }

    pub fn number(&self, field: Field) -> f64 {
        let rounded = || self.floats(field).first().copied().unwrap_or(0.0).into();
        self.signal(field).and_then(|signal| signal.seconds).unwrap_or_else(rounded)
    }

    pub fn int(&self, field: Field) -> i32 {
        self.ints(field).first().copied().unwrap_or(0)
    }

    pub fn bool(&self, field: Field) -> bool {
        self.int(field) != 0
    }

    pub fn touch(&self, field: Field) -> Touch {
        self.signal(field).map_or(Touch::default(), |signal| signal.touch)
    }

    pub fn touches(&self) -> impl Iterator<Item = Touch> {
        self.wires.iter().map(|wire| self.signals[wire.1].touch)
    }

    /// The node with the values of its inputs.
    pub fn settled(&self) -> Rc<Node> {
        with_values(self.node, self.wires.iter().map(|&(field, slot)| (field, &self.signals[slot].value)))
    }
}

/// A copy of the node in which entries with these values come last, and so prevail.
pub(in crate::scene) fn with_values<'a>(
    node: &Node,
    values: impl Iterator<Item = (Field, &'a Value)>,
) -> Rc<Node> {
    let entry = |(field, value): (Field, &Value)| {
        let written = node.entries.iter().find(|entry| entry.field == field);
        let (start, value_start, end) =
            written.map_or((0, 0, 0), |old| (old.start, old.value_start, old.end));
        Entry { field, ignored: false, start, value_start, end, value: value.clone() }
    };
    let entries = node.entries.iter().cloned().chain(values.map(entry)).collect();
    let (name, children, extra) = (node.name.clone(), node.children.clone(), node.extra.clone());
    Node { entries, name, children, extra, ..*node }.finish()
}
