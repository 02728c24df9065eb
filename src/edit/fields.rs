//! Sets, adds and removes the fields of one node, touching as little as possible.
//!
//! The edits for several fields of one node may be joined into one list.

use std::ops::Range;

use super::{Declined, Edit, Outcome, Source, number};
use crate::document::Document;
use crate::scene::Located;
use crate::schema::{Field, FieldType};
use crate::syntax::{Entry, Lexer, Numbers, Value};

/// Gives a field these numbers. Those that it has already keep their spelling, and a field that
/// is not written and would keep its default is not added.
pub fn set_floats(document: &Document, at: &Located, field: Field, values: &[f32]) -> Outcome {
    if values.iter().any(|value| !value.is_finite()) {
        return Err("The result would not be a finite number.".into());
    }
    let old = at.node.value(field);
    let old = if let Value::Floats(old) = &old { Some(old) } else { None };
    set_numbers(document, at, field, old, values, &number)
}

/// Changes the numbers from number `first` on, and keeps the rest of a list.
pub fn set_floats_from(
    document: &Document,
    at: &Located,
    field: Field,
    first: usize,
    values: &[f32],
) -> Outcome {
    let mut all = at.node.floats(field).to_vec();
    all.get_mut(first..first + values.len()).ok_or("The list is not that long.")?.copy_from_slice(values);
    set_floats(document, at, field, &all)
}

/// For whole numbers. Booleans and enums are words, which [`set_value`] writes.
pub fn set_ints(document: &Document, at: &Located, field: Field, values: &[i32]) -> Outcome {
    let old = at.node.value(field);
    let old = if let Value::Ints(old) = &old { Some(old) } else { None };
    set_numbers(document, at, field, old, values, &|value| value.to_string())
}

fn set_numbers<T: Copy + PartialEq>(
    document: &Document,
    at: &Located,
    field: Field,
    old: Option<&Numbers<T>>,
    values: &[T],
    spell: &dyn Fn(T) -> String,
) -> Outcome {
    let (source, ty) = writable(document, at, field)?;
    if old.is_some_and(|old| **old == *values) {
        return Ok(Vec::new());
    }
    if let (Some(entry), Some(old)) = (at.node.entry(field), old.filter(|old| old.len() == values.len())) {
        let differs = |index: &usize| old[*index] != values[*index];
        let first = (0..values.len()).find(differs).unwrap_or(0);
        let last = (0..values.len()).rfind(differs).unwrap_or(0);
        let span = value_span(at, entry);
        let spans = old.spans(source.slice(0..span.end), span.start, first);
        let pairs: Vec<_> = (first..=last).zip(spans).collect();
        // A `nan` is a value but no number token, which would put the count out.
        if pairs.len() == last + 1 - first
            && !at.node.notes().iter().any(|note| entry.span().contains(&note.span.start))
        {
            let changed = pairs.into_iter().filter(|(index, _)| differs(index));
            return Ok(changed
                .map(|(index, span)| replace_token(&source, span, spell(values[index])))
                .collect());
        }
    }
    let element = |parts: &[T]| parts.iter().map(|&part| spell(part)).collect::<Vec<_>>().join(" ");
    let elements: Vec<String> = values.chunks(ty.element.arity()).map(element).collect();
    let text = match &elements[..] {
        [] => "[ ]".into(),
        _ if !ty.many || elements.len() == 1 => elements.join(" "),
        _ => format!("[ {} ]", elements.join(", ")),
    };
    set_value(document, at, field, &text)
}

/// Keeps a token apart from its neighbours, as in `1-2`, where only the sign did so.
pub(super) fn replace_token(source: &Source, span: Range<usize>, text: String) -> Edit {
    let joins = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '_');
    let before = if source.slice(0..span.start).ends_with(joins) { " " } else { "" };
    let after = if source.slice(span.end..source.text.len()).starts_with(joins) { " " } else { "" };
    source.edit(span, [before, &text, after].concat())
}

/// Gives a field a value that is already spelt out, such as `TRUE`, `(SIDES | TOP)` or `"a"`.
pub fn set_value(document: &Document, at: &Located, field: Field, value: &str) -> Outcome {
    let (source, _) = writable(document, at, field)?;
    if let Some(entry) = at.node.entry(field) {
        let span = value_span(at, entry);
        if source.slice(span.clone()) == value {
            return Ok(Vec::new());
        }
        let value = source.indented(value, source.indent(at.start + entry.start as usize));
        return Ok(vec![replace_token(&source, span, value)]);
    }
    let text = format!("{} {value}", at.node.field_name(field));
    let body = source.body(at)?;
    let list = at.node.entries.iter().find(|entry| Some(entry.field) == at.node.kind.child_field());
    let first_child = at.node.children.first().filter(|_| !at.node.is_link()).map(|child| child.start);
    let first_child = list.map(|list| list.start).or(first_child);
    // Fields stand before the children, where every reader expects them.
    let leading = at.node.entries.iter().rfind(|entry| first_child.is_none_or(|child| entry.start < child));
    let (end, neighbour) = match leading {
        Some(entry) => (entry_end(&source, at, entry), Some(at.start + entry.start as usize)),
        None => (after_declarations(&source, body.start), first_child.map(|child| at.start + child as usize)),
    };
    Ok(vec![match source.line_rest(end) {
        Some(end) => {
            let indent = match neighbour.filter(|&start| source.starts_line(start)) {
                Some(start) => source.indent(start).into(),
                None => [source.indent(at.start), source.indent_unit()].concat(),
            };
            source.edit(end..end, source.new_line(&indent) + &source.indented(&text, &indent))
        }
        None if source.after_blanks(end) > end => source.edit(end..end, format!(" {text}")),
        None => source.edit(end..end, format!(" {text} ")),
    }])
}

/// Takes a field out, with its `~` and its connection, so that it has its default again.
pub fn remove_field(document: &Document, at: &Located, field: Field) -> Outcome {
    let source = Source::around(document, at)?;
    let mut spans: Vec<Range<usize>> = Vec::new();
    for entry in at.node.entries.iter().filter(|entry| entry.field == field) {
        let span = at.start + entry.start as usize..entry_end(&source, at, entry);
        match spans.last_mut().filter(|last| {
            source.after_blanks(last.end) >= span.start || matches!(entry.value, Value::Connection(_))
        }) {
            Some(last) => last.end = span.end,
            None => spans.push(span),
        }
    }
    Ok(spans.into_iter().map(|span| source.removal(span)).collect())
}

fn writable<'a>(
    document: &'a Document,
    at: &'a Located,
    field: Field,
) -> Result<(Source<'a>, FieldType), Declined> {
    let (source, node) = (Source::around(document, at)?, &at.node);
    let name = node.field_name(field);
    if node.entries.iter().any(|entry| entry.field == field && matches!(entry.value, Value::Connection(_))) {
        return Err(Declined(format!("{name} is connected, so it takes its value from elsewhere.")));
    }
    if let Some(binding) = node.bindings().iter().find(|binding| *binding.field == *name) {
        return Err(Declined(format!(
            "{name} IS {}, so each instance of the PROTO gives its value.",
            binding.name
        )));
    }
    let ty = node
        .field_type(field)
        .ok_or_else(|| Declined(format!("{} has no field {name}.", node.type_name())))?;
    Ok((source, ty))
}

pub(super) fn value_span(at: &Located, entry: &Entry) -> Range<usize> {
    at.start + entry.value_start as usize..at.start + entry.end as usize
}

/// With the `~` that may follow the value.
fn entry_end(source: &Source, at: &Located, entry: &Entry) -> usize {
    let mut lexer = Lexer::at(source.text, at.start + entry.end as usize);
    lexer.eat(b'~');
    lexer.pos
}

/// Passes `fields [ ... ]` and its like, which must come first in a node.
fn after_declarations(source: &Source, mut end: usize) -> usize {
    loop {
        let mut lexer = Lexer::at(source.text, end);
        lexer.peek();
        let declares = matches!(lexer.word(), "fields" | "inputs" | "outputs") && lexer.eat(b'[');
        match lexer.rest().find(']').filter(|_| declares) {
            Some(bracket) => end = lexer.pos + bracket + 1,
            None => return end,
        }
    }
}
