//! What the editor draws between the words: colour swatches, degrees, and the places that can fold.

use std::ops::Range;

use super::spot::{around, degrees, each_in, element, elements_in, entry_at, is_angle, number_index, top};
use crate::document::Document;
use crate::edit::fields::value_span;
use crate::edit::inspect::{hex, rgb};
use crate::edit::{Outcome, Source, set_floats_from};
use crate::scene::Located;
use crate::schema::{Element, Kind};
use crate::syntax::{Entry, Flags, Node};

/// A list of more bytes than this is folded when its file opens.
const HUGE: usize = 8000;
/// The editor keeps up with this many folds.
const MAX_FOLDS: usize = 2000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Adornments {
    /// Before a colour's first number, as `#rrggbb`.
    pub swatches: Vec<(usize, String)>,
    /// After an angle.
    pub degrees: Vec<(usize, String)>,
    /// The insides of the braces and brackets that open in the range, outer ones first.
    pub folds: Vec<Range<usize>>,
}

/// What stands between the brackets of a list, or the pixels of an image.
fn inside(text: &str, span: Range<usize>) -> Option<Range<usize>> {
    let value = text.get(span.clone())?;
    (value.starts_with('[') && value.ends_with(']')).then(|| span.start + 1..span.end - 1)
}

fn list(text: &str, at: &Located, entry: &Entry) -> Option<Range<usize>> {
    let span = value_span(at, entry);
    if element(&at.node, entry.field) == Some(Element::Image) {
        return Some(super::spot::number_spans(text, at, entry, 2).next()?.end..span.end);
    }
    inside(text, span)
}

pub fn adornments(document: &mut Document, file: &str, range: &Range<usize>) -> Adornments {
    let mut all = Adornments::default();
    let (Some(top), Ok(source)) = (top(document, file), Source::of(document, file)) else { return all };
    each_in(&top, range, &mut |at| {
        let (node, closed) = (&at.node, !at.node.flags.contains(Flags::UNCLOSED));
        if closed && !matches!(node.kind, Kind::Root | Kind::Use) {
            all.folds.extend(source.body(at).ok());
        }
        for entry in node.entries.iter().filter(|entry| at.start + (entry.start as usize) < range.end) {
            all.folds.extend(list(source.text, at, entry));
            let Some(element) = element(node, entry.field) else { continue };
            let elements = || elements_in(source.text, at, entry, element.arity(), range).into_iter();
            if element == Element::Color {
                all.swatches.extend(elements().map(|(color, spans)| (spans[0].start, hex(color))));
            } else if is_angle(node, entry.field) {
                let last = element.arity() - 1;
                let turning = elements().filter(|(values, _)| values[last] != 0.0);
                all.degrees.extend(turning.map(|(values, spans)| (spans[last].end, degrees(values[last]))));
            }
        }
    });
    all.folds.retain(|fold| (range.start..=range.end).contains(&fold.start));
    all
}

/// The insides of the lists of numbers that are too long to read.
pub fn huge_lists(document: &mut Document, file: &str) -> Vec<Range<usize>> {
    fn search(text: &str, at: &Located, found: &mut Vec<Range<usize>>) {
        let node: &Node = &at.node;
        let long =
            node.entries.iter().filter(|entry| entry.span().len() > HUGE && entry.value.nodes().is_empty());
        found.extend(long.filter_map(|entry| list(text, at, entry)));
        for part in node.parts().filter(|part| part.node.len as usize > HUGE) {
            let start = at.start + part.start as usize;
            search(text, &Located { node: part.node.clone(), start, ..at.clone() }, found);
        }
    }
    let mut found = Vec::new();
    if let (Some(top), Some(text)) = (top(document, file), document.text(file)) {
        search(text.as_str(), &top, &mut found);
    }
    found.truncate(MAX_FOLDS);
    found
}

/// Sets the colour whose swatch stands at an offset, from `#rrggbb`.
pub fn set_color(document: &mut Document, file: &str, offset: usize, color: &str) -> Outcome {
    const GONE: &str = "That colour is no longer there.";
    let at = around(document, file, offset).pop().ok_or(GONE)?;
    let entry = entry_at(&at, offset)
        .filter(|entry| element(&at.node, entry.field) == Some(Element::Color))
        .ok_or(GONE)?;
    let first = number_index(Source::of(document, file)?.text, &at, entry, offset).ok_or(GONE)? / 3 * 3;
    let old = at.node.floats(entry.field).get(first..first + 3).ok_or(GONE)?;
    set_floats_from(document, &at, entry.field, first, &rgb(color, old).ok_or(GONE)?)
}
