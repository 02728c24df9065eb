//! Puts nodes into the text and takes them out. Nothing here looks after names.

use std::ops::Range;

use super::fields::value_span;
use super::{Declined, Edit, Outcome, Source, check_dialect, set_value};
use crate::document::Document;
use crate::scene::{Located, Path};
use crate::schema::{Category, Kind};
use crate::syntax::Flags;

/// Where a node goes, seen from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Before,
    After,
    /// As the first child.
    First,
    /// As the last child.
    Last,
}

/// Inserts `text`, which is one or more nodes written with no indentation. The empty path is the
/// top level of the main file.
pub fn insert_node(document: &mut Document, path: &Path, place: Place, text: &str) -> Outcome {
    let (parent, index) = gap(document, path, place)?;
    let edits = insertion(document, &parent, index, place != Place::Before && place != Place::First, text)?;
    check_dialect(document, &edits).map(|()| edits)
}

/// Removes the node, or the `USE`, at the end of a path.
pub fn remove_node(document: &mut Document, path: &Path) -> Outcome {
    let (parent, index) = gap(document, path, Place::Before)?;
    let (source, child) = (Source::around(document, &parent)?, child_at(&parent, index)?);
    sound(&source, &child)?;
    Ok(vec![child_removal(&source, &parent, child.span())])
}

/// A node's text with its indentation taken off, as [`insert_node`] wants it.
pub fn node_text(document: &Document, at: &Located) -> Result<String, Declined> {
    let source = Source::of(document, &at.file)?;
    sound(&source, at)?;
    Ok(source.dedented(at.span()))
}

pub(super) const GONE: &str = "That node is no longer there.";

/// The group, as it is written, and the index of the child before which a place lies.
pub(super) fn gap(document: &mut Document, path: &Path, place: Place) -> Result<(Located, usize), Declined> {
    let scene = document.scene();
    let (group, index) = match (place, path.0.last()) {
        (Place::First | Place::Before, None) | (Place::First, _) => (path.clone(), Some(0)),
        (Place::Last, _) | (Place::After, None) => (path.clone(), None),
        (_, Some(step)) => match &step.field {
            Some(field) => {
                return Err(Declined(format!("This node is the value of {field}, not a group's child.")));
            }
            None => (
                path.parent().unwrap_or_default(),
                Some(step.index as usize + usize::from(place == Place::After)),
            ),
        },
    };
    let mut group = scene.locate(&group).ok_or(GONE)?;
    let list = group.node.kind.child_field().and_then(|list| list.as_str());
    if let Some(bound) = group.node.bindings().iter().find(|binding| Some(&*binding.field) == list) {
        return Err(Declined(format!(
            "These nodes come from the instance's {}. Change them in the text.",
            bound.name
        )));
    } else if group.node.kind == Kind::Instance {
        return Err(Declined(format!(
            "The nodes of {} are those of its PROTO. Change them in the text.",
            group.node.type_name()
        )));
    } else if let Some(file) = group.node.included().cloned().filter(|_| !group.node.children.is_empty()) {
        let node = document.tree(&file).ok_or(GONE)?.root.clone();
        group = Located { node, file, start: 0, usage: None };
    }
    if !holds_children(group.node.kind) {
        return Err(Declined(format!("{} holds no children.", group.node.type_name())));
    }
    let count = group.node.children.len();
    Ok((group, Some(index.unwrap_or(count)).filter(|&index| index <= count).ok_or(GONE)?))
}

pub(super) fn holds_children(kind: Kind) -> bool {
    kind == Kind::Root || kind.spec().category == Category::Grouping
}

/// A child as it is written, so that a `USE` stays one.
pub(super) fn child_at(parent: &Located, index: usize) -> Result<Located, Declined> {
    let child = parent.node.children.get(index).ok_or(GONE)?;
    let start = parent.start + child.start as usize;
    Ok(Located { node: child.node.clone(), file: parent.file.clone(), start, usage: None })
}

/// Declines if there is an error anywhere in the node, since its end may then be the wrong brace.
pub(super) fn sound(source: &Source, at: &Located) -> Result<(), Declined> {
    let mut first = None;
    at.node.each_with(Flags::HAS_ERROR, at.start, &mut |node, start| {
        let error = node.notes().iter().find(|note| note.severity == crate::syntax::Severity::Error);
        first = first.take().or_else(|| error.map(|note| note.at(start)));
    });
    first.map_or(Ok(()), |note| Err(source.broken(&note)))
}

/// Where a VRML97 group has its children, with the brackets if there are any.
fn child_list(parent: &Located) -> Option<Range<usize>> {
    let field = parent.node.kind.child_field()?;
    Some(value_span(parent, parent.node.entries.iter().rfind(|entry| entry.field == field)?))
}

/// The span of a VRML97 group's one child, if that has no brackets round it.
pub(super) fn lone_child(source: &Source, parent: &Located) -> Option<Range<usize>> {
    child_list(parent).filter(|list| !source.slice(list.clone()).starts_with('['))
}

/// Takes out a child, and the comments that `span` includes.
pub(super) fn child_removal(source: &Source, parent: &Located, span: Range<usize>) -> Edit {
    match lone_child(source, parent) {
        Some(_) => source.edit(span, "[ ]"),
        None => source.removal(span),
    }
}

/// Inserts before child number `index`. With `follows`, the text goes next to the child before.
pub(super) fn insertion(
    document: &Document,
    parent: &Located,
    index: usize,
    follows: bool,
    text: &str,
) -> Outcome {
    let source = Source::around(document, parent)?;
    let (Some(field), true) = (
        parent.node.kind.child_field(),
        parent.node.children.is_empty() || lone_child(&source, parent).is_some(),
    ) else {
        return Ok(vec![among_children(&source, parent, index, follows, text)?]);
    };
    let unit = source.indent_unit();
    let list = format!("[\n{unit}{}\n]", source.indented(text, unit));
    match (child_list(parent), lone_child(&source, parent)) {
        (None, _) => set_value(document, parent, field, &list),
        (Some(span), None) => Ok(vec![only_child(&source, span.start, span.end - 1, text)]),
        (_, Some(span)) if parent.node.children.is_empty() => {
            Ok(vec![source.edit(span.clone(), source.indented(&list, source.indent(span.start)))])
        }
        (_, Some(span)) => {
            let edit = among_children(&source, parent, index, follows, text)?;
            let (start, end) = (span.start.min(edit.range.start), span.end.max(edit.range.end));
            let gap = if end > span.end || text.contains('#') {
                source.new_line(source.indent(span.start))
            } else {
                " ".into()
            };
            Ok(vec![source.edit(start..start, "[ "), edit, source.edit(end..end, gap + "]")])
        }
    }
}

fn among_children(
    source: &Source,
    parent: &Located,
    index: usize,
    follows: bool,
    text: &str,
) -> Result<Edit, Declined> {
    let before = index.checked_sub(1).map(|index| child_at(parent, index)).transpose()?;
    if let Some(before) = before.as_ref().filter(|before| before.node.flags.contains(Flags::UNCLOSED)) {
        sound(source, before)?;
    }
    // A comment at the end of the new text must not swallow what follows it.
    let open_ended = text.rsplit(['\n', '\r']).next().is_some_and(|line| line.contains('#'));
    let space = |indent: &str| if open_ended { source.new_line(indent) } else { " ".into() };
    match (before, child_at(parent, index).ok()) {
        (Some(before), next) if follows || next.is_none() => {
            let (indent, end) = (source.indent(before.start), before.span().end);
            let text = source.indented(text, indent);
            Ok(match source.line_rest(end).filter(|_| source.starts_line(before.start)) {
                Some(end) => source.edit(end..end, source.new_line(indent) + &text),
                None if open_ended || source.after_blanks(end) == end && source.line_rest(end).is_none() => {
                    source.edit(end..end, format!(" {text}{}", space(indent)))
                }
                None => source.edit(end..end, format!(" {text}")),
            })
        }
        (_, Some(next)) => {
            let indent = source.indent(next.start);
            let text = source.indented(text, indent);
            Ok(if source.starts_line(next.start) {
                let start = above_comments(source, next.start);
                source.edit(start..start, text + &source.new_line(indent))
            } else {
                let lead = if source.before_blanks(next.start) == next.start { " " } else { "" };
                source.edit(next.start..next.start, [lead, &text, &space(indent)].concat())
            })
        }
        _ if parent.node.kind == Kind::Root => {
            let end = source.text.len();
            let lead = if source.starts_line(end) { "" } else { source.line_end() };
            Ok(source.edit(end..end, [lead, &source.indented(text, ""), source.line_end()].concat()))
        }
        _ => Ok(only_child(source, parent.start, source.body(parent)?.end, text)),
    }
}

/// The comment lines just above a node tell of it, and stay with it.
pub(super) fn above_comments(source: &Source, mut start: usize) -> usize {
    let indent = source.indent(start);
    while source.starts_line(start) {
        let above = source.slice(0..source.before_blanks(start));
        let above =
            above.strip_suffix("\r\n").or_else(|| above.strip_suffix(['\n', '\r'])).unwrap_or_default();
        // The first line is the header.
        let Some(line) = above.rfind(['\n', '\r']).map(|at| at + 1) else { break };
        match above[line..].strip_prefix(indent) {
            Some(comment) if comment.starts_with('#') && !comment.contains('"') => {
                start = line + indent.len()
            }
            _ => break,
        }
    }
    start
}

/// Fills a pair of braces or brackets that opens on the line of `opening` and closes at `end`.
fn only_child(source: &Source, opening: usize, end: usize, text: &str) -> Edit {
    let outer = source.indent(opening);
    let inner = [outer, source.indent_unit()].concat();
    let (start, text) = (source.before_blanks(end), source.indented(text, &inner));
    if source.starts_line(end) {
        source.edit(start..start, [&inner, &text, source.line_end()].concat())
    } else {
        source.edit(start..end, source.new_line(&inner) + &text + &source.new_line(outer))
    }
}
