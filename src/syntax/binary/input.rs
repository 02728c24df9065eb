//! A cursor over the bytes, which checks each count against what is left before anything is allocated.

/// What is wrong, and the offset of the byte where it shows.
#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub offset: usize,
    pub cause: String,
}

pub(super) type Read<T> = Result<T, Box<Fault>>;

#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub bytes: &'a [u8],
    pub pos: usize,
}

#[cold]
pub(super) fn fault<T>(offset: usize, cause: impl Into<String>) -> Read<T> {
    Err(Box::new(Fault { offset, cause: cause.into() }))
}

impl<'a> Input<'a> {
    pub fn left(&self) -> usize {
        self.bytes.len() - self.pos
    }

    #[inline]
    pub fn take(&mut self, len: usize) -> Read<&'a [u8]> {
        let Some(taken) = self.bytes[self.pos..].get(..len) else {
            return fault(self.bytes.len(), "it is cut short");
        };
        self.pos += len;
        Ok(taken)
    }

    #[inline]
    pub fn word(&mut self) -> Read<u32> {
        Ok(u32::from_be_bytes(self.take(4)?.try_into().unwrap_or_default()))
    }

    /// The number of items that follow, each of which takes at least `size` bytes.
    #[inline]
    pub fn count(&mut self, size: usize) -> Read<usize> {
        let count = self.word()? as usize;
        if count.saturating_mul(size) > self.left() {
            let cause = format!("a count of {count} needs more than the {} bytes that are left", self.left());
            return fault(self.pos - 4, cause);
        }
        Ok(count)
    }

    /// Passes the bytes that fill up the last word of something `len` bytes long.
    #[inline]
    pub fn pad(&mut self, len: usize) {
        self.pos += (len.next_multiple_of(4) - len).min(self.left());
    }

    #[inline]
    pub fn string(&mut self) -> Read<&'a [u8]> {
        let len = self.count(1)?;
        let string = self.take(len)?;
        self.pad(len);
        Ok(string)
    }

    /// The name of a type, a field or a choice.
    #[inline]
    pub fn name(&mut self) -> Read<&'a str> {
        let start = self.pos;
        let name = self.string()?;
        let is_word = name.first().is_some_and(|first| !first.is_ascii_digit())
            && name.iter().all(|&byte| crate::syntax::lexer::is_word_byte(byte));
        match str::from_utf8(name) {
            Ok(name) if is_word => Ok(name),
            _ => fault(start, "a name is expected"),
        }
    }

    /// Takes `name` if it comes next.
    pub fn eat(&mut self, name: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.word().is_ok_and(|len| len as usize == name.len())
            && ahead.take(name.len()).is_ok_and(|next| next == name.as_bytes());
        if found {
            ahead.pad(name.len());
            *self = ahead;
        }
        found
    }
}
