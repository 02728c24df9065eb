//! What stands at a place of the text.

use std::ops::Range;
use std::rc::Rc;

use crate::document::Document;
use crate::edit::fields::value_span;
use crate::edit::{number, round};
use crate::scene::Located;
use crate::schema::{Element, Field, Kind};
use crate::syntax::{Child, Entry, Node, Value};

pub(super) fn top(document: &mut Document, file: &str) -> Option<Located> {
    Some(Located { node: document.tree(file)?.root.clone(), file: file.into(), start: 0, usage: None })
}

fn place(parent: &Located, child: &Child) -> Located {
    Located {
        node: child.node.clone(),
        file: parent.file.clone(),
        start: parent.start + child.start as usize,
        usage: None,
    }
}

/// The nodes written directly in one that touch a range.
pub(super) fn parts_in<'a>(at: &'a Located, range: &'a Range<usize>) -> impl Iterator<Item = Located> + 'a {
    let children = &at.node.children;
    let first = children.partition_point(|child| at.start + child.span().end < range.start);
    let begun = move |child: &&Child| at.start + child.span().start <= range.end;
    let in_fields = at.node.entries.iter().flat_map(|entry| entry.value.nodes()).filter(begun);
    let in_fields = in_fields.filter(move |child| at.start + child.span().end >= range.start);
    in_fields.chain(children[first..].iter().take_while(begun)).map(|child| place(at, child))
}

/// Calls `visit` with `at` and with each node in it that touches a range, outer ones first.
pub(super) fn each_in(at: &Located, range: &Range<usize>, visit: &mut dyn FnMut(&Located)) {
    visit(at);
    parts_in(at, range).for_each(|part| each_in(&part, range, visit));
}

/// The nodes around an offset as they are written, from the root on.
pub(super) fn around(document: &mut Document, file: &str, offset: usize) -> Vec<Located> {
    let here = offset..offset;
    std::iter::successors(top(document, file), |at| parts_in(at, &here).last()).collect()
}

/// The field whose name or value touches an offset.
pub(super) fn entry_at(at: &Located, offset: usize) -> Option<&Entry> {
    let offset = offset.checked_sub(at.start)? as u32;
    at.node.entries.iter().find(|entry| (entry.start..=entry.end).contains(&offset))
}

/// The spans of an entry's numbers, from number `first` on.
pub(super) fn number_spans<'a>(
    text: &'a str,
    at: &Located,
    entry: &Entry,
    first: usize,
) -> Box<dyn Iterator<Item = Range<usize>> + 'a> {
    let span = value_span(at, entry);
    let text = text.get(..span.end).unwrap_or_default();
    match &entry.value {
        Value::Floats(values) => Box::new(values.spans(text, span.start, first)),
        Value::Ints(values) => Box::new(values.spans(text, span.start, first)),
        _ => Box::new(std::iter::empty()),
    }
}

/// The index of the entry's first number that ends at an offset or later.
pub(super) fn number_index(text: &str, at: &Located, entry: &Entry, offset: usize) -> Option<usize> {
    let span = value_span(at, entry);
    let text = text.get(..span.end)?;
    match &entry.value {
        Value::Floats(values) => values.index_at(text, span.start, offset),
        Value::Ints(values) => values.index_at(text, span.start, offset),
        _ => None,
    }
}

/// The elements of a field of floats whose numbers start in a range: their values and their spans.
pub(super) fn elements_in<'a>(
    text: &str,
    at: &Located,
    entry: &'a Entry,
    arity: usize,
    range: &Range<usize>,
) -> Vec<(&'a [f32], Vec<Range<usize>>)> {
    let (Value::Floats(values), true) = (&entry.value, at.start + entry.end as usize >= range.start) else {
        return Vec::new();
    };
    let Some(first) = number_index(text, at, entry, range.start).map(|index| index / arity * arity) else {
        return Vec::new();
    };
    let mut spans = number_spans(text, at, entry, first);
    let elements = values[first..]
        .chunks_exact(arity)
        .map(|values| (values, spans.by_ref().take(arity).collect::<Vec<_>>()));
    elements.take_while(|(_, spans)| spans.len() == arity && spans[0].start <= range.end).collect()
}

pub(super) fn element(node: &Node, field: Field) -> Option<Element> {
    Some(node.field_type(field)?.element)
}

/// Whether the last number of each of a field's elements is an angle in radians.
pub fn is_angle(node: &Node, field: Field) -> bool {
    match element(node, field) {
        Some(Element::Rotation) => true,
        Some(Element::Float) => node.kind.field(field).is_some_and(|spec| spec.help.contains("radians")),
        _ => false,
    }
}

pub fn degrees(radians: f32) -> String {
    number(round(radians.to_degrees(), 1)) + "°"
}

/// The node at an offset, or the one that a `USE` there names.
pub fn named_at(document: &mut Document, file: &str, offset: usize) -> Option<Located> {
    let at = around(document, file, offset).pop().filter(|at| at.node.kind != Kind::Root)?;
    if at.node.kind != Kind::Use {
        return Some(at);
    }
    let root: Rc<Node> = top(document, file)?.node;
    let names = crate::edit::structure::Names::of(document.text(file)?.as_str(), &root);
    let target = names.starting_at(at.start)?.target?;
    around(document, file, target).pop()
}

/// Where the value of a field starts, or else its node.
pub fn value_start(at: &Located, field: Field) -> usize {
    let entry = at.node.entries.iter().rfind(|entry| entry.field == field);
    at.start + entry.map_or(0, |entry| entry.value_start as usize)
}
