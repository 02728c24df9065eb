//! Holds a binary file to the limits of its text, before memory is spent on it.

use super::input::{Read, fault};
use crate::syntax::lexer::is_word_byte;
use crate::syntax::size::{MAX_WORDS, over_word_limit};
use crate::syntax::{ImportError, MAX_TEXT};

/// A pixel takes at least five bytes as text, as in `0x7f `.
const MAX_PIXELS: usize = MAX_TEXT / 5;

/// What has been read so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Room {
    words: usize,
    pixels: usize,
}

/// The names of types and fields, told by their looks: a short length, and that many letters. This takes
/// a small part of the time that reading does.
fn count_names(bytes: &[u8], most: usize) -> usize {
    let is_name = |&(index, word): &(usize, &[u8; 4])| {
        let len = u32::from_be_bytes(*word) as usize;
        (1..=u8::MAX.into()).contains(&len)
            && bytes[4 * index + 4..]
                .get(..len)
                .is_some_and(|name| name.iter().all(|&byte| is_word_byte(byte)))
    };
    bytes.as_chunks().0.iter().enumerate().filter(is_name).take(most).count()
}

impl Room {
    /// Refuses at once the bytes after a header, if they have too many names.
    pub fn new(bytes: &[u8]) -> Result<Self, ImportError> {
        // A name takes at least eight bytes.
        let words = if bytes.len() > 8 * MAX_WORDS { count_names(bytes, MAX_WORDS + 1) } else { 0 };
        Self { words, pixels: 0 }.check().map(|()| Self::default())
    }

    #[inline]
    pub fn take_words(&mut self, count: usize) -> Read<()> {
        self.words = self.words.saturating_add(count);
        if self.words > MAX_WORDS { fault(0, "it has too many words") } else { Ok(()) }
    }

    pub fn take_pixels(&mut self, count: usize) -> Read<()> {
        self.pixels = self.pixels.saturating_add(count);
        if self.pixels > MAX_PIXELS { fault(0, "it has too many pixels") } else { Ok(()) }
    }

    /// A file past a limit is not damaged, so it is refused whole.
    pub fn check(self) -> Result<(), ImportError> {
        if self.words > MAX_WORDS {
            Err(ImportError(over_word_limit()))
        } else if self.pixels > MAX_PIXELS {
            Err(ImportError(format!(
                "its images come to more than {} MB of text, which is the limit",
                MAX_TEXT >> 20
            )))
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::count_names;
    use crate::syntax::{Tree, binary};

    #[test]
    fn names_are_counted_and_numbers_are_not() {
        let text = "Separator { Cube { width 1 } IndexedFaceSet { coordIndex [ 1, 2, 3, -1, 4, 65, 66 ] } }";
        let bytes = binary::write(&Tree::parse(text).root);
        assert_eq!((count_names(&bytes, 99), count_names(&bytes, 2)), (5, 2));
    }
}
