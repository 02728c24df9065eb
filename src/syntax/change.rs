//! An edit as the caches see it: which offsets have moved, and where to.

use std::ops::Range;

/// The bytes `start..old_end` of a text have become the bytes `start..new_end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    pub start: usize,
    pub old_end: usize,
    pub new_end: usize,
}

impl Change {
    pub fn new(replaced: Range<usize>, inserted: usize) -> Self {
        Self { start: replaced.start, old_end: replaced.end, new_end: replaced.start + inserted }
    }

    /// Where an old offset now is. One in the replaced text goes to the start of the new.
    pub fn forward(&self, pos: usize) -> usize {
        if pos >= self.old_end { pos - self.old_end + self.new_end } else { pos.min(self.start) }
    }

    /// Where an offset was, unless it is in the new text.
    pub fn backward(&self, pos: usize) -> Option<usize> {
        if pos >= self.new_end {
            Some(pos - self.new_end + self.old_end)
        } else {
            (pos < self.start).then_some(pos)
        }
    }

    /// Whether an old span is untouched, and with it the character that ends its last token.
    pub(super) fn spares(&self, span: Range<usize>) -> bool {
        span.end + char::MAX.len_utf8() <= self.start || span.start >= self.old_end
    }

    /// The change that takes this one back.
    #[must_use]
    pub fn reversed(&self) -> Self {
        Self { start: self.start, old_end: self.new_end, new_end: self.old_end }
    }
}
