//! The values of a node's fields. Each getter falls back on the schema's default, and then on zero.

use std::rc::Rc;

use glam::{Quat, Vec2, Vec3};

use super::{Child, Entry, Node, Value};
use crate::schema::{Constant, Field};

impl Node {
    /// The entry that gives the field its value: the last that was read whole.
    #[inline]
    pub fn entry(&self, field: Field) -> Option<&Entry> {
        let valued = |entry: &&Entry| !matches!(entry.value, Value::None | Value::Connection(_));
        self.entries.iter().rev().filter(|entry| entry.field == field).find(valued)
    }

    #[inline]
    pub fn has(&self, field: Field) -> bool {
        self.entry(field).is_some()
    }

    #[inline]
    pub fn is_ignored(&self, field: Field) -> bool {
        self.entries.iter().any(|entry| entry.ignored && entry.field == field)
    }

    fn default(&self, field: Field) -> Constant {
        self.kind.field(field).map_or(Constant::None, |spec| spec.default)
    }

    fn proto_default(&self, field: Field) -> Option<&Value> {
        self.extra
            .as_ref()?
            .defaults
            .as_ref()?
            .iter()
            .find(|default| default.0 == field)
            .map(|default| &default.1)
    }

    pub fn value(&self, field: Field) -> Value {
        let value = self.entry(field).map(|entry| &entry.value).or_else(|| self.proto_default(field));
        value.map_or_else(|| self.default(field).into(), Value::clone)
    }

    #[inline]
    pub fn floats(&self, field: Field) -> &[f32] {
        match self.entry(field).map(|entry| &entry.value) {
            Some(Value::Floats(values)) => values,
            _ => match self.default(field) {
                Constant::Floats(values) => values,
                _ => &[],
            },
        }
    }

    #[inline]
    pub fn ints(&self, field: Field) -> &[i32] {
        match self.entry(field).map(|entry| &entry.value) {
            Some(Value::Ints(values)) => values,
            _ => match self.default(field) {
                Constant::Ints(values) => values,
                _ => &[],
            },
        }
    }

    pub fn texts(&self, field: Field) -> Vec<&str> {
        match (self.entry(field).map(|entry| &entry.value), self.default(field)) {
            (Some(Value::Texts(texts)), _) => texts.iter().map(|text| &**text).collect(),
            (_, Constant::Text(text)) => vec![text],
            _ => Vec::new(),
        }
    }

    pub fn nodes(&self, field: Field) -> &[Child] {
        self.entry(field).map_or(&[], |entry| entry.value.nodes())
    }

    /// The node in a field, seen through a `USE`.
    pub fn node(&self, field: Field) -> Option<&Rc<Node>> {
        self.nodes(field).first().map(|child| child.node.target())
    }

    /// The first `N` numbers.
    #[inline]
    pub fn array<const N: usize>(&self, field: Field) -> [f32; N] {
        self.floats(field).first_chunk().copied().unwrap_or([0.0; N])
    }

    #[inline]
    pub fn float(&self, field: Field) -> f32 {
        self.array::<1>(field)[0]
    }

    #[inline]
    pub fn int(&self, field: Field) -> i32 {
        self.ints(field).first().copied().unwrap_or(0)
    }

    #[inline]
    pub fn bool(&self, field: Field) -> bool {
        self.int(field) != 0
    }

    pub fn text(&self, field: Field) -> &str {
        self.texts(field).first().copied().unwrap_or_default()
    }

    /// The word for an enum's value.
    pub fn choice(&self, field: Field) -> &'static str {
        let (choices, value) = (self.kind.field(field).map_or(&[][..], |spec| spec.choices), self.int(field));
        choices.iter().find(|choice| choice.1 == value).map_or("", |choice| choice.0)
    }

    pub fn vec2(&self, field: Field) -> Vec2 {
        self.array(field).into()
    }

    #[inline]
    pub fn vec3(&self, field: Field) -> Vec3 {
        self.array(field).into()
    }

    /// The numbers as a list of vectors, or of any other plain type that is made of them.
    pub fn list<T: bytemuck::Pod>(&self, field: Field) -> &[T] {
        let (floats, arity) = (self.floats(field), size_of::<T>() / 4);
        bytemuck::try_cast_slice(&floats[..floats.len() / arity * arity]).unwrap_or(&[])
    }

    #[inline]
    pub fn rotation(&self, field: Field) -> Quat {
        axis_angle(self.array(field))
    }
}

/// The rotation that an axis and an angle stand for. A zero axis turns nothing.
#[inline]
pub fn axis_angle([x, y, z, angle]: [f32; 4]) -> Quat {
    match Vec3::new(x, y, z).try_normalize() {
        Some(axis) if angle != 0.0 => Quat::from_axis_angle(axis, angle),
        _ => Quat::IDENTITY,
    }
}
