//! Tokens. The parser, the highlighter and the formatter all read through this cursor.

use std::ops::Range;

use super::slips::is_invisible;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token {
    Word,
    Number,
    /// With whether its closing quote was found. One that has none ends with its line.
    Text(bool),
    Comment,
    /// Any other character, by its first byte.
    Mark(u8),
    End,
}

#[derive(Clone, Copy)]
pub(crate) struct Lexer<'a> {
    pub text: &'a str,
    pub pos: usize,
}

const SPACE: u8 = 1;
const WORD: u8 = 2;
/// What may stand in the name after `DEF` or `USE`, which real files fill with almost anything.
const NAME: u8 = 4;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut i = 0;
    while i < 256 {
        classes[i] = match i as u8 {
            0..=b' ' | 0x7f => SPACE,
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => WORD | NAME,
            b'{' | b'}' | b'"' | b'#' | b'\\' => 0,
            _ => NAME,
        };
        i += 1;
    }
    classes
};

#[inline]
pub(super) fn is_word_byte(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & WORD != 0
}

impl<'a> Lexer<'a> {
    pub fn at(text: &'a str, pos: usize) -> Self {
        Self { text, pos }
    }

    /// The byte `ahead` of the cursor, or 0 past the end.
    #[inline]
    pub fn byte(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.pos + ahead).copied().unwrap_or(0)
    }

    #[inline]
    pub fn rest(&self) -> &'a str {
        self.text.get(self.pos..).unwrap_or_default()
    }

    #[inline]
    pub fn at_end(&self) -> bool {
        self.pos >= self.text.len()
    }

    #[inline]
    fn skip_class(&mut self, class: u8) {
        let bytes = self.text.as_bytes();
        while bytes.get(self.pos).is_some_and(|&byte| CLASSES[usize::from(byte)] & class != 0) {
            self.pos += 1;
        }
    }

    /// The length of a space beyond ASCII, such as slides and web pages leave in pasted text. One without
    /// width is no space inside a number, where the eye sees one number and the reader would see two.
    #[cold]
    fn wide_space(&self) -> Option<usize> {
        let rest = self.rest();
        let next = rest.chars().next()?;
        if !is_invisible(next) {
            return (next.is_whitespace() || next == '\u{f7a0}').then(|| next.len_utf8());
        }
        let after = rest.trim_start_matches(is_invisible);
        let in_number = |c: char| c.is_ascii_digit() || c == '.';
        let cuts = self.text[..self.pos].ends_with(in_number) && after.starts_with(in_number);
        (!cuts).then_some(rest.len() - after.len())
    }

    #[inline]
    fn skip_space(&mut self) {
        self.skip_class(SPACE);
        while self.byte(0) >= 0x80
            && let Some(len) = self.wide_space()
        {
            self.pos += len;
            self.skip_class(SPACE);
        }
    }

    /// Makes the text end at the cursor, if `stops_at` says so.
    pub fn stop_if(&mut self, stops_at: &dyn Fn(usize) -> bool) {
        if stops_at(self.pos) {
            self.text = &self.text[..self.pos];
        }
    }

    /// The line may also end with one of the two breaks that slides put inside a paragraph.
    pub fn skip_line(&mut self) {
        let rest = &self.text.as_bytes()[self.pos..];
        let line = &rest[..memchr::memchr3(b'\n', b'\r', 0x0b, rest).unwrap_or(rest.len())];
        let is_break = |&at: &usize| line[at..].starts_with("\u{2028}".as_bytes());
        self.pos += memchr::memchr_iter(0xe2, line).find(is_break).unwrap_or(line.len());
    }

    /// Skips spaces and comments, and gives the byte that follows.
    #[inline]
    pub fn peek(&mut self) -> u8 {
        loop {
            self.skip_space();
            match self.byte(0) {
                b'#' => self.skip_line(),
                byte => return byte,
            }
        }
    }

    /// Takes `mark` if it comes next, and otherwise stays in place.
    #[inline]
    pub fn eat(&mut self, mark: u8) -> bool {
        let mut ahead = *self;
        let found = ahead.peek() == mark;
        if found {
            self.pos = ahead.pos + 1;
        }
        found
    }

    #[inline]
    pub fn at_word(&self) -> bool {
        matches!(self.byte(0), b'a'..=b'z' | b'A'..=b'Z' | b'_')
    }

    #[inline]
    pub fn at_number(&self) -> bool {
        match self.byte(0) {
            b'+' | b'-' => {
                self.byte(1).is_ascii_digit() || (self.byte(1) == b'.' && self.byte(2).is_ascii_digit())
            }
            b'.' => self.byte(1).is_ascii_digit(),
            byte => byte.is_ascii_digit(),
        }
    }

    /// Letters, digits and underscores. Empty when there are none.
    #[inline]
    pub fn word(&mut self) -> &'a str {
        let start = self.pos;
        self.skip_class(WORD);
        self.text.get(start..self.pos).unwrap_or_default()
    }

    /// A name after `DEF` or `USE`, which ends before any byte of `stops`.
    pub fn name(&mut self, stops: &[u8]) -> &'a str {
        let start = self.pos;
        while CLASSES[usize::from(self.byte(0))] & NAME != 0
            && !stops.contains(&self.byte(0))
            && (self.byte(0) < 0xc0 || self.wide_space().is_none())
        {
            self.pos += 1;
        }
        &self.text[start..self.pos]
    }

    /// Whether a node starts here: `DEF`, `USE`, or a word and a brace.
    #[inline]
    pub fn at_node(&self) -> bool {
        let mut ahead = *self;
        self.at_word() && (matches!(ahead.word(), "DEF" | "USE") || ahead.peek() == b'{')
    }

    /// Passes the string whose quote is at the cursor, and tells whether it is closed.
    fn string(&mut self) -> bool {
        let bytes = self.text.as_bytes();
        let mut pos = self.pos + 1;
        while let Some(found) = bytes.get(pos..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
            pos += found + 1;
            if bytes[pos - 1] == b'"' {
                self.pos = pos;
                return true;
            }
            pos += usize::from(matches!(bytes.get(pos), Some(b'"' | b'\\')));
        }
        self.skip_line();
        false
    }

    /// The next token, comments included.
    pub fn token_or_comment(&mut self) -> (Token, Range<usize>) {
        self.skip_space();
        let start = self.pos;
        let token = match self.byte(0) {
            _ if self.at_end() => Token::End,
            b'#' => {
                self.skip_line();
                Token::Comment
            }
            b'"' => Token::Text(self.string()),
            _ if self.at_word() => {
                self.word();
                Token::Word
            }
            _ if self.at_number() => {
                self.pos += 1;
                let exponent = |lexer: &Self| lexer.text.as_bytes()[lexer.pos - 1] | 0x20 == b'e';
                while is_word_byte(self.byte(0))
                    || self.byte(0) == b'.'
                    || (matches!(self.byte(0), b'+' | b'-') && exponent(self))
                {
                    self.pos += 1;
                }
                Token::Number
            }
            byte => {
                self.pos += self.rest().chars().next().map_or(1, char::len_utf8);
                Token::Mark(byte)
            }
        };
        (token, start..self.pos)
    }

    pub fn token(&mut self) -> (Token, Range<usize>) {
        self.peek();
        self.token_or_comment()
    }

    /// The next token, without taking it.
    pub fn lookahead(&self) -> (Token, Range<usize>) {
        { *self }.token()
    }
}

/// The content of a quoted string. A backslash escapes only a quote or another backslash, so that
/// Windows paths read as they are written.
pub(super) fn unquote(quoted: &str) -> Box<str> {
    let mut chars = quoted.chars().skip(1).peekable();
    let mut content = String::with_capacity(quoted.len());
    while let Some(c) = chars.next().filter(|&c| c != '"') {
        content.push(if c == '\\' { chars.next_if(|c| matches!(c, '"' | '\\')).unwrap_or(c) } else { c });
    }
    content.into()
}
