//! The conversions that Inventor puts between two fields of different types.

use glam::{Mat4, Quat};

use super::signal::{Budget, slice};
use super::stateless::{rotation_numbers, rotation_of};
use crate::schema::{Element, Field, FieldType, Kind, Scalar};
use crate::syntax::{Flags, Node, Tree, Value, axis_angle};

/// One end of a connection.
#[derive(Clone, Copy, Debug)]
pub(super) struct Port {
    pub ty: FieldType,
    choices: &'static [(&'static str, i32)],
}

impl Port {
    pub const CLOCK: Self = Self { ty: FieldType::single(Element::Time), choices: &[] };

    pub fn field(node: &Node, field: Field) -> Option<Self> {
        let choices = node.kind.field(field).map_or(&[][..], |spec| spec.choices);
        Some(Self { ty: node.field_type(field)?, choices })
    }

    /// An engine's output, or else any field.
    pub fn named(node: &Node, name: &str) -> Option<Self> {
        let Some(spec) = node.kind.output_named(name) else {
            return Self::field(node, node.field_named(name)?);
        };
        let ty = match spec.ty.element {
            Element::Typed => FieldType {
                many: node.kind != Kind::SelectOne,
                ..FieldType::named(node.text(Field::r#type))?
            },
            _ => spec.ty,
        };
        Some(Self { ty, choices: &[] })
    }

    fn is_text(self) -> bool {
        self.ty.element.scalar() == Scalar::Text
    }

    pub fn converts_to(self, to: Self) -> bool {
        use Element::*;
        let (from, onto) = (self.ty.element, to.ty.element);
        let numeric = |element: Element| matches!(element.scalar(), Scalar::Float | Scalar::Int);
        let turns = |a: Element, b: Element| a == Rotation && b == Matrix;
        from == onto
            || onto == Trigger
            || (self.is_text() && (to.is_text() || numeric(onto)))
            || (numeric(from) && to.is_text())
            || (numeric(from)
                && numeric(onto)
                && from.arity() == onto.arity()
                && from != Image
                && onto != Image)
            || turns(from, onto)
            || turns(onto, from)
    }
}

/// Why `output` of `source` cannot feed the node's field, if it cannot.
pub(in crate::scene) fn mismatch(source: &Node, output: &str, node: &Node, field: Field) -> Option<String> {
    let (from, to) = (Port::named(source, output)?, Port::field(node, field)?);
    (!from.converts_to(to))
        .then(|| format!("{} cannot be converted to {}, so this connection does nothing", from.ty, to.ty))
}

/// `None` when the source has no value that the field can take.
#[inline]
pub(super) fn convert(value: &Value, from: Port, to: Port, budget: &Budget) -> Option<Value> {
    let (source, target) = (from.ty.element, to.ty.element);
    // A node that holds a connection might come to hold itself.
    if value.nodes().iter().any(|child| child.node.flags.contains(Flags::HAS_CONNECTION)) {
        return None;
    }
    let narrows = from.ty.many && !to.ty.many && (target != Element::String || from.is_text());
    let value = if narrows { slice(value, 0, source.arity())? } else { value.clone() };
    if source == target && from.choices == to.choices {
        return (!matches!(value, Value::None)).then_some(value);
    }
    budget.spend(value.scalar_count() * if from.is_text() || to.is_text() { 100 } else { 4 })?;
    Some(match (&value, source, target) {
        (Value::None, ..) | (.., Element::Trigger) => return None,
        (Value::Texts(_), ..) if to.is_text() => value,
        (Value::Texts(texts), ..) => read(texts, to)?,
        _ if to.is_text() => spell(&value, from, to.ty.many),
        (Value::Ints(_), ..) if !from.choices.is_empty() && !to.choices.is_empty() => {
            let Value::Texts(words) = spell(&value, from, true) else { return None };
            read(&words, to)?
        }
        (Value::Floats(numbers), Element::Rotation, Element::Matrix) => {
            each(numbers, |rotation| Mat4::from_quat(axis_angle(rotation)).to_cols_array())
        }
        (Value::Floats(numbers), Element::Matrix, Element::Rotation) => {
            each(numbers, |matrix| rotation_numbers(rotation_of(Mat4::from_cols_array(&matrix))))
        }
        (Value::Floats(numbers), Element::Rotation, Element::Vec4f) => {
            each(numbers, |rotation| axis_angle(rotation).to_array())
        }
        (Value::Floats(numbers), Element::Vec4f, Element::Rotation) => {
            each(numbers, |vector| rotation_numbers(Quat::from_array(vector).normalize()))
        }
        (Value::Floats(numbers), ..) if target.scalar() == Scalar::Int => Value::Ints(
            numbers.iter().map(|&number| narrow(number as i64, target)).collect::<Vec<_>>().into(),
        ),
        (Value::Ints(numbers), ..) if target.scalar() == Scalar::Float => Value::Floats(
            numbers.iter().map(|&number| widen(number, source) as f32).collect::<Vec<_>>().into(),
        ),
        (Value::Ints(numbers), ..) => Value::Ints(
            numbers.iter().map(|&number| narrow(number.into(), target)).collect::<Vec<_>>().into(),
        ),
        _ => value,
    })
}

fn each<const N: usize, const M: usize>(numbers: &[f32], map: impl Fn([f32; N]) -> [f32; M]) -> Value {
    Value::Floats(numbers.as_chunks().0.iter().copied().flat_map(map).collect::<Vec<_>>().into())
}

fn widen(number: i32, element: Element) -> i64 {
    if element == Element::UInt32 { (number as u32).into() } else { number.into() }
}

/// As a cast in C does.
fn narrow(number: i64, element: Element) -> i32 {
    match element {
        Element::Bool => (number != 0).into(),
        Element::Short => (number as i16).into(),
        Element::UShort => (number as u16).into(),
        _ => number as i32,
    }
}

/// Numbers as text: a string for each element, or one for all.
fn spell(value: &Value, from: Port, many: bool) -> Value {
    let word = |&number: &i32| match from.choices.iter().find(|choice| choice.1 == number) {
        Some(choice) => choice.0.into(),
        None if from.ty.element == Element::Bool => if number == 0 { "FALSE" } else { "TRUE" }.into(),
        None => widen(number, from.ty.element).to_string(),
    };
    let words: Vec<String> = match value {
        Value::Floats(numbers) => numbers.iter().map(f32::to_string).collect(),
        Value::Ints(numbers) => numbers.iter().map(word).collect(),
        _ => Vec::new(),
    };
    let elements: Vec<Box<str>> =
        words.chunks(from.ty.element.arity()).map(|words| words.join(" ").into()).collect();
    Value::Texts(match elements.len() == 1 || many {
        true => elements.into(),
        false => [format!("[ {} ]", elements.join(", ")).into()].into(),
    })
}

/// Strings are read as a file's text would be.
fn read(texts: &[Box<str>], to: Port) -> Option<Value> {
    if !to.choices.is_empty() {
        let choice = |word: &str| {
            let word = word.trim_matches([' ', '(', ')']);
            to.choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1).or(word.parse().ok())
        };
        let mask = |text: &str| text.split('|').try_fold(0, |mask, word| Some(mask | choice(word)?));
        return Some(Value::Ints(texts.iter().map(|text| mask(text)).collect::<Option<Vec<_>>>()?.into()));
    }
    let list = if texts.len() == 1 { texts[0].to_string() } else { format!("[ {} ]", texts.join(", ")) };
    let tree = Tree::parse(&format!("Converted {{ fields [ {} value ] value {list} }}", to.ty));
    let node = &tree.root.children.first()?.node;
    let entry = node.entries.first().filter(|_| !tree.root.flags.contains(Flags::HAS_ERROR))?;
    (!matches!(entry.value, Value::None)).then(|| entry.value.clone())
}
