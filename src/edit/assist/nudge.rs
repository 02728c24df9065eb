//! Steps a number of the text up and down.

use std::ops::Range;

use super::spot::{around, element, entry_at, number_index, number_spans};
use crate::document::Document;
use crate::edit::{Edit, Source, number, round};
use crate::schema::{Element, Field, Scalar};
use crate::syntax::{Node, Value};

/// A number as it was written when a drag began. It keeps its decimals, so its step stays the same.
#[derive(Clone, Debug, PartialEq)]
pub struct Nudge {
    value: f32,
    decimals: i32,
    step: f32,
    limits: (f32, f32),
    spelling: String,
}

impl Nudge {
    /// For one number of a field. `None` if it is not a decimal number, or too long to step.
    pub fn new(node: &Node, field: Field, spelling: &str) -> Option<Self> {
        let value = fast_float2::parse::<f32, _>(spelling).ok().filter(|value| value.abs() < 1e6)?;
        let element = element(node, field)?;
        let fraction = element == Element::Color
            || node.kind.field(field).is_some_and(|spec| {
                spec.help.contains("from 0 to 1") || matches!(field, Field::shininess | Field::transparency)
            });
        let written = number(value).split_once('.').map_or(0, |parts| parts.1.len()).max(
            spelling
                .split_once('.')
                .map_or(0, |parts| parts.1.bytes().take_while(u8::is_ascii_digit).count()),
        ) as i32;
        // Two digits count, however many zeros lead and however many digits follow.
        let significant = if value == 0.0 { written } else { (1.0 - value.abs().log10().floor()) as i32 };
        let stepped = match element.scalar() {
            Scalar::Int => 0,
            _ if fraction => 2,
            _ if value.abs() >= 100.0 => written.min(1),
            _ => written.clamp(1, significant.clamp(2, 9)),
        };
        let limits = if fraction { (value.min(0.0), value.max(1.0)) } else { (f32::MIN, f32::MAX) };
        let decimals = if stepped == 0 { 0 } else { written.clamp(stepped, stepped.max(6)) };
        Some(Self { value, decimals, step: 10f32.powi(-stepped), limits, spelling: spelling.into() })
    }

    /// The number at an offset, and its span.
    pub fn at(document: &mut Document, file: &str, offset: usize) -> Option<(Self, Range<usize>)> {
        let at = around(document, file, offset).pop()?;
        let (source, entry) = (Source::around(document, &at).ok()?, entry_at(&at, offset)?);
        let words =
            matches!(element(&at.node, entry.field)?, Element::Bool | Element::Enum | Element::BitMask);
        if words || !matches!(entry.value, Value::Floats(_) | Value::Ints(_)) {
            return None;
        }
        let index = number_index(source.text, &at, entry, offset)?;
        let span = number_spans(source.text, &at, entry, index).next().filter(|span| span.start <= offset)?;
        Some((Self::new(&at.node, entry.field, source.slice(span.clone()))?, span))
    }

    /// How the number is written after some steps.
    pub fn after(&self, steps: i32) -> String {
        if steps == 0 {
            return self.spelling.clone();
        }
        let moved = (f64::from(self.value) + f64::from(self.step) * f64::from(steps)) as f32;
        let mut text = number(round(moved.clamp(self.limits.0, self.limits.1), self.decimals));
        if self.decimals > 0 && !text.contains('e') {
            let written = text.split_once('.').map(|parts| parts.1.len());
            text.extend(written.is_none().then_some('.'));
            text.push_str(&"0".repeat((self.decimals as usize).saturating_sub(written.unwrap_or(0))));
        }
        text
    }

    /// Rewrites the number, which now stands at `span`, and moves `span` to its new text.
    pub fn edit(&self, source: &Source, span: &mut Range<usize>, steps: i32) -> Edit {
        let text = self.after(steps);
        let edit = crate::edit::fields::replace_token(source, span.clone(), text.clone());
        let start = span.start + edit.insert.find(&text).unwrap_or(0);
        *span = start..start + text.len();
        edit
    }
}
