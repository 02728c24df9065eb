//! Help on the word under the pointer, and the ways between a `DEF` and its `USE`s.

use std::ops::Range;

use super::spot::{around, entry_at, named_at, top};
use crate::document::Document;
use crate::edit::structure::Names;
use crate::schema::{FieldSpec, Kind, Role};
use crate::syntax::{Highlight, head_len, highlight};

#[derive(Clone, Debug, PartialEq)]
pub struct Help {
    pub span: Range<usize>,
    pub title: String,
    pub text: String,
    /// A term and its value on each line.
    pub rows: Vec<(String, String)>,
}

/// The spans of the name in the `DEF` and in each `USE` of the node at an offset.
pub fn uses(document: &mut Document, file: &str, offset: usize) -> Vec<Range<usize>> {
    let (Some(at), Some(top), Some(text)) =
        (named_at(document, file, offset), top(document, file), document.text(file))
    else {
        return Vec::new();
    };
    Names::of(text.as_str(), &top.node).mentions(at.start)
}

fn field_rows(spec: &FieldSpec) -> Vec<(String, String)> {
    let choices = spec.choices.iter().map(|choice| choice.0).collect::<Vec<_>>().join(", ");
    let rows = [("type", spec.ty.to_string()), ("default", spec.default_text.into()), ("choices", choices)];
    rows.into_iter().filter(|row| !row.1.is_empty()).map(|(term, value)| (term.into(), value)).collect()
}

pub fn help(document: &mut Document, file: &str, offset: usize) -> Option<Help> {
    let at = around(document, file, offset).pop()?;
    let text = document.text(file)?.as_str();
    let (span, class) = highlight(text, offset..offset + 1).pop()?;
    let in_head = span.start < at.start + head_len(text.get(at.span())?) && at.node.kind != Kind::Root;
    match class {
        Highlight::Keyword | Highlight::Name if in_head => {
            let (named, count) =
                (named_at(document, file, offset)?, uses(document, file, offset).len().checked_sub(1)?);
            let line = document.text(file)?.line_column(named.start).0;
            let title = format!("DEF {} {}", named.node.name.as_deref()?, named.node.type_name());
            let used = if count == 0 { "no USE".into() } else { format!("{count} USE") };
            Some(Help {
                span,
                title,
                text: format!("Named on line {line}, with {used} in this file."),
                rows: Vec::new(),
            })
        }
        Highlight::Type if in_head && at.node.kind != Kind::Unknown => {
            let ty = at.node.kind.spec();
            let fields = ty.fields.iter().filter(|spec| spec.role != Role::Old);
            let default = |spec: &FieldSpec| match (spec.role, spec.default_text) {
                (Role::Output, _) => format!("output, {}", spec.ty),
                (_, "") => spec.ty.to_string(),
                (_, default) => default.into(),
            };
            let rows = fields.map(|spec| (spec.name.into(), default(spec))).collect();
            Some(Help { span, title: at.node.type_name().into(), text: ty.help.into(), rows })
        }
        Highlight::Field | Highlight::Constant => {
            let spec = at.node.kind.field(entry_at(&at, offset)?.field)?;
            Some(Help { span, title: spec.name.into(), text: spec.help.into(), rows: field_rows(spec) })
        }
        _ => None,
    }
}
