//! A text that is being edited. UTF-8 offsets, UTF-16 offsets and lines meet here and nowhere else.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;

use str_indices::{chars, lines_crlf, utf16};

use super::Change;
use super::encoding::stand_ins;

/// The distance between checkpoints, in bytes.
const STRIDE: usize = 4 << 10;

#[derive(Clone, Debug, Default)]
pub struct Text {
    text: String,
    /// Laid out on demand, as far as anyone has asked.
    checkpoints: RefCell<Vec<Checkpoint>>,
    /// Found out on demand, and then kept up, so that no keystroke has to search the whole text.
    stand_ins: OnceCell<bool>,
}

/// Stands between two characters, and never inside a CR LF.
#[derive(Clone, Copy, Debug, Default)]
struct Checkpoint {
    byte: usize,
    utf16: usize,
    line: usize,
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl Text {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// False when the text is known to hold no stand-in for an undecodable byte.
    pub fn may_hold_stand_ins(&self) -> bool {
        *self.stand_ins.get_or_init(|| stand_ins(&self.text).next().is_some())
    }

    /// The nearest character boundary at or before `byte`.
    fn floor(&self, byte: usize) -> usize {
        (0..=byte.min(self.text.len())).rev().find(|&at| self.text.is_char_boundary(at)).unwrap_or(0)
    }

    /// The range, moved onto character boundaries inside the text.
    pub fn clamp(&self, range: Range<usize>) -> Range<usize> {
        self.floor(range.start)..self.floor(range.end.max(range.start))
    }

    /// The same replacement, without the start and the end that it would leave as they are.
    pub fn narrowed<'a>(&self, range: Range<usize>, insert: &'a str) -> (Range<usize>, &'a str) {
        let old = &self.text[range.clone()];
        let tail: usize = old
            .chars()
            .rev()
            .zip(insert.chars().rev())
            .take_while(|(a, b)| a == b)
            .map(|(c, _)| c.len_utf8())
            .sum();
        let (old, insert) = (&old[..old.len() - tail], &insert[..insert.len() - tail]);
        let head: usize =
            old.chars().zip(insert.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum();
        (range.start + head..range.end - tail, &insert[head..])
    }

    pub fn replace(&mut self, range: Range<usize>, insert: &str) -> Change {
        let range = self.clamp(range);
        let change = Change::new(range.clone(), insert.len());
        let checkpoints = self.checkpoints.get_mut();
        let later = checkpoints.split_off(checkpoints.partition_point(|point| point.byte <= range.end));
        checkpoints.retain(|point| point.byte < range.start);
        // Doubling, which a String would do, is too much for a text of many megabytes.
        if self.text.len() + insert.len() > self.text.capacity() + range.len() {
            self.text.reserve_exact(insert.len() + self.text.len() / 64 + 4096);
        }
        self.text.replace_range(range, insert);
        if stand_ins(insert).next().is_some() {
            self.stand_ins = true.into();
        }
        if let Some(&old) = later.first() {
            let base = self.checkpoints.get_mut().last().copied().unwrap_or_default();
            let new = self.advance(base, change.forward(old.byte));
            self.checkpoints.get_mut().extend(later.iter().map(|point| Checkpoint {
                byte: point.byte - old.byte + new.byte,
                utf16: point.utf16 - old.utf16 + new.utf16,
                line: point.line - old.line + new.line,
            }));
        }
        change
    }

    fn advance(&self, from: Checkpoint, byte: usize) -> Checkpoint {
        let between = &self.text[from.byte..byte];
        Checkpoint {
            byte,
            utf16: from.utf16 + utf16::count(between),
            line: from.line + lines_crlf::count_breaks(between),
        }
    }

    /// The last checkpoint for which `precedes` holds.
    fn checkpoint(&self, precedes: impl Fn(&Checkpoint) -> bool) -> Checkpoint {
        let mut checkpoints = self.checkpoints.borrow_mut();
        loop {
            let last = checkpoints.last().copied().unwrap_or_default();
            if !precedes(&last) || last.byte + STRIDE >= self.text.len() {
                break;
            }
            let next = self.floor(last.byte + STRIDE);
            checkpoints.push(self.advance(last, next - usize::from(self.text[..next].ends_with('\r'))));
        }
        checkpoints[..checkpoints.partition_point(precedes)].last().copied().unwrap_or_default()
    }

    fn at(&self, byte: usize) -> Checkpoint {
        self.advance(self.checkpoint(|point| point.byte <= byte), self.floor(byte))
    }

    pub fn to_utf16(&self, byte: usize) -> usize {
        self.at(byte).utf16
    }

    pub fn from_utf16(&self, offset: usize) -> usize {
        let point = self.checkpoint(|point| point.utf16 <= offset);
        point.byte + utf16::to_byte_idx(&self.text[point.byte..], offset - point.utf16)
    }

    /// The line around `byte`, without its line end.
    pub fn line_span(&self, byte: usize) -> Range<usize> {
        let (before, after) = self.text.as_bytes().split_at(self.floor(byte));
        let start = memchr::memrchr2(b'\n', b'\r', before).map_or(0, |at| at + 1);
        start..before.len() + memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len())
    }

    /// Both count from 1, and columns count characters.
    pub fn line_column(&self, byte: usize) -> (usize, usize) {
        let point = self.at(byte);
        (point.line + 1, chars::count(&self.text[self.line_span(byte).start..point.byte]) + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_follow_edits_across_checkpoints() {
        let mut text = Text::from("aé😀\r\n".repeat(9000));
        let mut seed = 7usize;
        for insert in ["", "\n", "\r", "😀x", "\r\n"].into_iter().cycle().take(200) {
            seed = seed.wrapping_mul(1_103_515_245).wrapping_add(12345) % (1 << 31);
            let at = seed % text.as_str().len();
            text.replace(at..at + seed % 7, insert);
            let probe = text.floor(seed / 7 % text.as_str().len());
            let before = &text.as_str()[..probe];
            assert_eq!(text.to_utf16(probe), before.encode_utf16().count());
            assert_eq!(text.from_utf16(text.to_utf16(probe)), probe);
            assert_eq!(
                text.line_column(probe).0,
                before.replace("\r\n", "\n").matches(['\n', '\r']).count() + 1
            );
        }
    }
}
