//! A node's fields as the ASCII and the binary writer both see them.

use std::fmt::Write;

use super::{Connection, Declaration, Node, Value};
use crate::schema::{Category, Element, Field, FieldType, Kind};

/// All the entries of one field, taken together.
pub(super) struct Written<'a> {
    pub field: Field,
    pub name: &'a str,
    pub ty: FieldType,
    pub value: Option<&'a Value>,
    pub ignored: bool,
    pub connection: Option<&'a Connection>,
}

/// Each field that the node sets, once.
pub(super) fn written(node: &Node) -> Vec<Written<'_>> {
    let mut fields: Vec<Written> = Vec::new();
    for entry in &node.entries {
        let Some(ty) = field_type(node, entry.field) else { continue };
        let index = fields.iter().position(|known| known.field == entry.field).unwrap_or_else(|| {
            let (field, name) = (entry.field, node.field_name(entry.field));
            fields.push(Written { field, name, ty, value: None, ignored: false, connection: None });
            fields.len() - 1
        });
        let field = &mut fields[index];
        field.ignored |= entry.ignored;
        match &entry.value {
            Value::None => {}
            Value::Connection(connection) => field.connection = Some(connection),
            value => field.value = Some(value),
        }
    }
    fields.retain(|field| field.value.is_some() || field.ignored || field.connection.is_some());
    if is_typed(node.kind) {
        // The type of the other fields must be known before they are read.
        fields.retain(|field| field.field != Field::r#type);
        let (field, ty) = (Field::r#type, FieldType::single(Element::Name));
        let value = node.entry(field).map(|entry| &entry.value);
        fields.insert(0, Written { field, name: "type", ty, value, ignored: false, connection: None });
    }
    fields
}

fn field_type(node: &Node, field: Field) -> Option<FieldType> {
    node.field_type(field).or(is_typed(node.kind).then_some(FieldType::list(Element::Float)))
}

/// Whether the `type` field decides the types of the others.
pub(super) fn is_typed(kind: Kind) -> bool {
    matches!(kind, Kind::Concatenate | Kind::Gate | Kind::SelectOne | Kind::GlobalField)
}

pub(super) fn is_engine(node: &Node) -> bool {
    node.kind.spec().category == Category::Engine || outputs(node).next().is_some()
}

pub(super) fn outputs(node: &Node) -> impl Iterator<Item = &Declaration> {
    node.declarations().iter().filter(|declared| declared.output)
}

/// The names and types that go before the fields of a node which a reader may not know.
pub(super) fn descriptions<'a>(node: &'a Node, fields: &[Written<'a>]) -> Option<Vec<(&'a str, FieldType)>> {
    let spec = node.kind.spec();
    let declared = node.declarations().iter().filter(|declared| !declared.output);
    let implied =
        |ty: FieldType| node.kind == Kind::GlobalField || (spec.open && ty.element == Element::Node);
    let is_standard =
        !spec.coin && !matches!(node.kind, Kind::Unknown | Kind::PolygonOffset | Kind::MaterialIndex);
    if is_standard && declared.clone().all(|declared| implied(declared.ty)) {
        return None;
    }
    let unset = declared.filter(|declared| fields.iter().all(|field| field.field != declared.field));
    let set = fields.iter().map(|field| (field.name, field.ty));
    Some(set.chain(unset.map(|declared| (&*declared.name, declared.ty))).collect())
}

/// The words for the value of an enum or a bit mask.
pub(super) fn choice_words(node: &Node, field: &Written, value: i32) -> Vec<&'static str> {
    let choices = node.kind.field(field.field).map_or(&[][..], |spec| spec.choices);
    if let Some(exact) = choices.iter().find(|choice| choice.1 == value) {
        return vec![exact.0];
    }
    let bits = choices.iter().filter(|choice| choice.1.count_ones() == 1 && choice.1 & value != 0);
    bits.map(|choice| choice.0).collect()
}

/// The name with each byte that Inventor forbids in one spelled out, as in `a_2Eb` for `a.b`.
pub(super) fn legal_name(name: &[u8]) -> String {
    let mut legal = String::from(if name.first().is_none_or(u8::is_ascii_digit) { "_" } else { "" });
    for &byte in name {
        if byte.is_ascii_graphic() && !br##""'\{}[].,#~="##.contains(&byte) {
            legal.push(char::from(byte));
        } else {
            let _ = write!(legal, "_{byte:02X}");
        }
    }
    legal
}
