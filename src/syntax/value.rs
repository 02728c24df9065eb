//! The values of fields. Numbers are packed, with no node for each.

use std::ops::Deref;
use std::rc::Rc;

use super::Child;
use super::array::Array;
use crate::schema::Constant;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// A trigger, or a value that could not be read.
    #[default]
    None,
    Floats(Numbers<f32>),
    /// Also booleans, enums, bit masks, unsigned numbers (by their bits) and images (size, then pixels).
    Ints(Numbers<i32>),
    /// Also names, and the words of enums that no schema lists.
    Texts(Rc<[Box<str>]>),
    Nodes(Box<[Child]>),
    /// Stands in an entry of its own, after the entry with the field's written value.
    Connection(Box<Connection>),
}

/// The `= source . output` after a field.
#[derive(Clone, Debug, PartialEq)]
pub struct Connection {
    pub source: Child,
    /// An engine's output, or any field.
    pub output: Box<str>,
}

/// A flat list of numbers. Short ones need no allocation, and long ones are shared.
#[derive(Clone, Debug)]
pub enum Numbers<T> {
    Inline(u8, [T; 4]),
    Shared(Rc<Array<T>>),
}

impl<T> Deref for Numbers<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Inline(count, values) => &values[..usize::from(*count).min(4)],
            Self::Shared(array) => &array.values,
        }
    }
}

impl<T: PartialEq> PartialEq for Numbers<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Copy + Default> From<&[T]> for Numbers<T> {
    #[inline]
    fn from(values: &[T]) -> Self {
        if values.len() > 4 {
            return values.to_vec().into();
        }
        Self::Inline(values.len() as u8, std::array::from_fn(|i| values.get(i).copied().unwrap_or_default()))
    }
}

impl<T: Copy + Default> From<Vec<T>> for Numbers<T> {
    fn from(values: Vec<T>) -> Self {
        if values.len() <= 4 { values[..].into() } else { Self::Shared(Rc::new(Array::unmarked(values))) }
    }
}

impl From<Constant> for Value {
    fn from(constant: Constant) -> Self {
        match constant {
            Constant::None => Self::None,
            Constant::Floats(values) => Self::Floats(values.into()),
            Constant::Ints(values) => Self::Ints(values.into()),
            Constant::Text(text) => Self::Texts(Rc::new([text.into()])),
        }
    }
}

impl Value {
    /// A vector counts as its numbers, and a text or a node as one.
    pub fn scalar_count(&self) -> usize {
        match self {
            Self::Floats(values) => values.len(),
            Self::Ints(values) => values.len(),
            Self::Texts(values) => values.len(),
            Self::Nodes(values) => values.len(),
            Self::None | Self::Connection(_) => 0,
        }
    }

    /// The nodes that stand inside the value.
    pub fn nodes(&self) -> &[Child] {
        match self {
            Self::Nodes(nodes) => nodes,
            Self::Connection(connection) => std::slice::from_ref(&connection.source),
            _ => &[],
        }
    }

    pub fn nodes_mut(&mut self) -> &mut [Child] {
        match self {
            Self::Nodes(nodes) => nodes,
            Self::Connection(connection) => std::slice::from_mut(&mut connection.source),
            _ => &mut [],
        }
    }
}
