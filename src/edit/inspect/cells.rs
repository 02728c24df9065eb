//! Each field of a node as a row of cells, and the edits for what is typed into one.

use super::{hex, rgb};
use crate::document::Document;
use crate::edit::assist::{degrees, is_angle};
use crate::edit::fields::value_span;
use crate::edit::{Declined, Outcome, Source, number, quoted, round, set_floats, set_value};
use crate::scene::Located;
use crate::schema::{Element, Field, FieldType, Role, Scalar};
use crate::syntax::{Lexer, Severity, Token, Tree, Value};

/// A longer value is edited in the text.
const MAX_CELL: usize = 240;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Control {
    /// A cell for each number.
    Numbers,
    /// Three numbers, and then the colour as `#rrggbb`.
    Color,
    /// One cell, with one of the words.
    Choice(&'static [(&'static str, i32)]),
    /// For each word a cell, which is `TRUE` or `FALSE`.
    Mask(&'static [(&'static str, i32)]),
    /// One cell, which is `TRUE` or `FALSE`.
    Flag,
    /// One string, without its quotes.
    Text,
    /// The value as the file spells it.
    Spelt,
    /// A few words on a value that is edited in the text.
    #[default]
    Summary,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FieldRow {
    pub field: Field,
    pub name: String,
    pub help: String,
    pub control: Control,
    pub cells: Vec<String>,
    /// An angle in degrees.
    pub note: String,
    /// Whether the text gives it, as opposed to its having the default.
    pub written: bool,
    /// Whether it has a `~`.
    pub ignored: bool,
}

/// The schema's fields in its order, and then the node's own.
pub fn field_rows(document: &Document, at: &Located) -> Vec<FieldRow> {
    let node = &at.node;
    let listed = node
        .kind
        .spec()
        .fields
        .iter()
        .filter(|spec| spec.role == Role::Plain || spec.role == Role::Old && node.has(spec.field));
    let declared =
        node.declarations().iter().filter(|declared| !declared.output).map(|declared| declared.field);
    let Ok(source) = Source::of(document, &at.file) else { return Vec::new() };
    listed
        .map(|spec| spec.field)
        .filter(|&field| Some(field) != node.kind.child_field())
        .chain(declared.take(200))
        .filter_map(|field| row(&source, at, field))
        .collect()
}

fn flag(on: bool) -> String {
    if on { "TRUE" } else { "FALSE" }.into()
}

/// The words of a mask that stand for one bit each.
fn bits(choices: &'static [(&'static str, i32)]) -> &'static [(&'static str, i32)] {
    &choices[..choices.iter().take_while(|choice| choice.1.count_ones() == 1).count()]
}

fn row(source: &Source, at: &Located, field: Field) -> Option<FieldRow> {
    let (node, spec) = (&at.node, at.node.kind.field(field));
    let (ty, value) = (node.field_type(field)?, node.value(field));
    let (arity, choices) = (ty.element.arity(), spec.map_or(&[][..], |spec| spec.choices));
    let spelt = node
        .entry(field)
        .map_or(spec.map_or("", |spec| spec.default_text), |entry| source.slice(value_span(at, entry)));
    let connection =
        node.entries.iter().filter(|entry| entry.field == field).find_map(|entry| match &entry.value {
            Value::Connection(link) => Some(link),
            _ => None,
        });
    let summary = |text: String| (Control::Summary, vec![text]);
    let binding = node.bindings().iter().find(|binding| *binding.field == *node.field_name(field));
    let (control, cells) = match (&value, connection) {
        _ if binding.is_some() => summary(format!("IS {}", binding?.name)),
        (_, Some(link)) => {
            let from = link.source.node.target();
            summary(format!("from {} . {}", from.name.as_deref().unwrap_or(from.type_name()), link.output))
        }
        (Value::Floats(values), _)
            if values.len() == arity
                && !(ty.many && ty.element == Element::Vec3f && spelt.starts_with('[')) =>
        {
            let mut cells: Vec<String> = values.iter().map(|&value| number(value)).collect();
            cells.extend((ty.element == Element::Color).then(|| hex(values)));
            (if ty.element == Element::Color { Control::Color } else { Control::Numbers }, cells)
        }
        (Value::Ints(values), _) if !ty.many && ty.element == Element::Bool => {
            (Control::Flag, vec![flag(values[..] != [0])])
        }
        (Value::Ints(_), _) if !ty.many && ty.element == Element::Enum => {
            (Control::Choice(choices), vec![node.choice(field).into()])
        }
        (Value::Ints(_), _) if !ty.many && ty.element == Element::BitMask && !bits(choices).is_empty() => (
            Control::Mask(bits(choices)),
            bits(choices).iter().map(|bit| flag(node.int(field) & bit.1 != 0)).collect(),
        ),
        (Value::Ints(values), _) if !ty.many && matches!(ty.element, Element::Int32 | Element::Short) => {
            (Control::Numbers, values.iter().map(i32::to_string).collect())
        }
        (Value::Texts(texts), _)
            if ty.element.scalar() == Scalar::Text
                && texts.len() == 1
                && texts[0].len() <= MAX_CELL
                && !texts[0].contains(['\n', '\r']) =>
        {
            (Control::Text, vec![texts[0].to_string()])
        }
        (Value::Nodes(nodes), _) if nodes.len() == 1 => summary(nodes[0].node.target().type_name().into()),
        _ if matches!(ty.element.scalar(), Scalar::Node | Scalar::Nothing) => {
            summary(match value.nodes().len() {
                0 => "none".into(),
                count => format!("{count} nodes"),
            })
        }
        // A cell has one line, and could not keep a comment.
        _ if spelt.len() <= MAX_CELL && !spelt.contains(['\n', '\r', '#']) => {
            (Control::Spelt, vec![spelt.into()])
        }
        (Value::Ints(values), _) if ty.element == Element::Image && values.len() >= 2 => {
            summary(format!("{} × {} pixels", values[0], values[1]))
        }
        _ => summary(format!("{} values", length(&value) / arity)),
    };
    let angle = node.floats(field).last().filter(|_| control == Control::Numbers && is_angle(node, field));
    Some(FieldRow {
        field,
        name: node.field_name(field).into(),
        help: format!("{ty}. {}", spec.map_or("", |spec| spec.help)),
        control,
        cells,
        note: angle.filter(|&&angle| angle != 0.0).map(|&angle| degrees(angle)).unwrap_or_default(),
        written: node.entries.iter().any(|entry| entry.field == field),
        ignored: node.is_ignored(field),
    })
}

pub(super) fn length(value: &Value) -> usize {
    match value {
        Value::Floats(values) => values.len(),
        Value::Ints(values) => values.len(),
        Value::Texts(texts) => texts.len(),
        _ => 0,
    }
}

/// The edits for typing into one cell of a field's row. An angle may end in `°` or `deg`.
pub fn set_cell(document: &Document, at: &Located, field: Field, cell: usize, typed: &str) -> Outcome {
    let row = row(&Source::of(document, &at.file)?, at, field)
        .filter(|row| cell < row.cells.len())
        .ok_or("This node has no such field.")?;
    let node = &at.node;
    let mut floats = if let Value::Floats(old) = node.value(field) { old.to_vec() } else { Vec::new() };
    if row.cells[cell] == typed {
        return Ok(Vec::new());
    }
    let spelt = match row.control {
        Control::Color if cell == 3 => {
            return set_floats(document, at, field, &rgb(typed, &floats).ok_or("That is not a colour.")?);
        }
        Control::Numbers | Control::Color if cell < floats.len() => {
            let in_degrees = typed.trim().strip_suffix('°').or_else(|| typed.trim().strip_suffix("deg"));
            let in_degrees = in_degrees.filter(|_| is_angle(node, field) && cell + 1 == floats.len());
            let value = fast_float2::parse::<f32, _>(in_degrees.unwrap_or(typed).trim());
            let value =
                value.map_err(|_| Declined(format!("“{typed}” is not a number. Write it as in -1.5.")))?;
            floats[cell] = if in_degrees.is_some() { round(value.to_radians(), 5) } else { value };
            return set_floats(document, at, field, &floats);
        }
        Control::Mask(bits) => {
            let on = |index: &usize| if *index == cell { typed } else { &row.cells[*index] } == "TRUE";
            match &(0..bits.len()).filter(on).map(|index| bits[index].0).collect::<Vec<_>>()[..] {
                [word] => word.to_string(),
                words => format!("({})", words.join(" | ")),
            }
        }
        Control::Choice(choices) if choices.iter().any(|choice| choice.0 == typed) => typed.into(),
        Control::Text => quoted(typed),
        Control::Summary | Control::Choice(_) => {
            return Err("This value can only be changed in the text.".into());
        }
        _ => checked(node.field_type(field).ok_or("This node has no such field.")?, typed.trim())?,
    };
    set_value(document, at, field, &spelt)
}

/// The text, if it is one whole value of a type and nothing else.
fn checked(ty: FieldType, typed: &str) -> Result<String, Declined> {
    let value = if ty.many && !typed.starts_with('[') { format!("[ {typed} ]") } else { typed.into() };
    let head = format!("Field {{ fields [ {ty} value ] value {value}");
    let text = format!("{head}\n}}");
    let tree = Tree::parse(&text);
    if let Some(note) = tree.notes(&text).iter().find(|note| note.severity == Severity::Error) {
        return Err(Declined(format!("That is no {ty}: {}.", note.message)));
    }
    match tree.root.children.first().map(|child| &child.node.entries[..]) {
        Some([entry]) if entry.end as usize == head.len() && entry.value != Value::None => Ok(value),
        _ => Err(Declined(format!("That is not one value of the type {ty}."))),
    }
}

/// Adds or removes the `~` that makes a written field leave the inherited value in force.
pub fn set_ignored(document: &Document, at: &Located, field: Field, ignored: bool) -> Outcome {
    let source = Source::around(document, at)?;
    if ignored && at.node.kind.spec().vrml {
        return Err("VRML97 has no ~, since its nodes inherit no values.".into());
    }
    let entries = at.node.entries.iter().filter(|entry| entry.field == field);
    if ignored && !at.node.is_ignored(field) {
        let Some(entry) = at.node.entry(field) else { return set_value(document, at, field, "~") };
        let end = value_span(at, entry).end;
        return Ok(vec![source.edit(end..end, " ~")]);
    }
    let removal = |entry: &crate::syntax::Entry| {
        let end = value_span(at, entry).end;
        let (token, tilde) = Lexer::at(source.text, end).token();
        let start = if entry.value == Value::None { at.start + entry.start as usize } else { tilde.start };
        (token == Token::Mark(b'~')).then(|| source.removal(start..tilde.end))
    };
    Ok(entries.filter(|entry| entry.ignored && !ignored).filter_map(removal).collect())
}
