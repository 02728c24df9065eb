//! What every gesture gives back: edits of the text, or the reason why there are none.

use std::fmt;
use std::ops::Range;

use crate::document::Document;

/// Puts `insert` in the place of a range of bytes. The edits of one list all count their offsets
/// in the text as it was before any of them, and do not overlap. Insertions at one place keep
/// their order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub file: String,
    pub range: Range<usize>,
    pub insert: String,
}

/// Why a gesture has left the text alone, as a sentence for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declined(pub String);

pub type Outcome = Result<Vec<Edit>, Declined>;

impl Edit {
    pub fn new(file: &str, range: Range<usize>, insert: impl Into<String>) -> Self {
        Self { file: file.into(), range, insert: insert.into() }
    }
}

impl From<&str> for Declined {
    fn from(reason: &str) -> Self {
        Self(reason.into())
    }
}

impl fmt::Display for Declined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// From the end of the text to its start, so that no edit moves those that are still to come.
fn backwards(edits: &[Edit]) -> impl Iterator<Item = &Edit> {
    let mut sorted: Vec<&Edit> = edits.iter().collect();
    sorted.sort_by_key(|edit| (edit.range.start, edit.range.end));
    sorted.into_iter().rev()
}

/// Changes a document that has no editor around it.
pub fn apply(document: &mut Document, edits: &[Edit]) {
    for edit in backwards(edits) {
        document.edit(&edit.file, edit.range.clone(), &edit.insert);
    }
}

/// The text after edits that were all made for it.
pub fn apply_to_text(text: &str, edits: &[Edit]) -> String {
    let (mut pieces, mut end) = (Vec::new(), text.len());
    for edit in backwards(edits) {
        pieces.extend([text.get(edit.range.end..end).unwrap_or_default(), &edit.insert]);
        end = edit.range.start;
    }
    pieces.push(text.get(..end).unwrap_or_default());
    pieces.into_iter().rev().collect()
}
