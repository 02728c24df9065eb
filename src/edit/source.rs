//! One file's text, and its habits of layout, which edits follow.

use std::ops::Range;

use super::{Declined, Edit};
use crate::document::Document;
use crate::scene::Located;
use crate::schema::Kind;
use crate::syntax::{Lexer, Note, Severity, Text, Token};

const BLANKS: [char; 2] = [' ', '\t'];

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub file: &'a str,
    pub text: &'a str,
    lines: &'a Text,
}

impl<'a> Source<'a> {
    pub fn of(document: &'a Document, file: &'a str) -> Result<Self, Declined> {
        let lines = document.text(file).ok_or_else(|| Declined(format!("{file} has no text to edit.")))?;
        Ok(Self { file, text: lines.as_str(), lines })
    }

    /// The text of a node whose own fields and braces can be trusted. Its children may be broken.
    pub fn around(document: &'a Document, at: &'a Located) -> Result<Self, Declined> {
        let source = Self::of(document, &at.file)?;
        if source.text.get(at.span()).is_none() {
            return Err("The text has changed meanwhile.".into());
        }
        match at.node.notes().iter().find(|note| note.severity == Severity::Error) {
            Some(note) => Err(source.broken(&note.at(at.start))),
            None => Ok(source),
        }
    }

    /// The refusal for an error in the text.
    pub fn broken(&self, note: &Note) -> Declined {
        Declined(format!("Fix line {} of {} first: {}.", self.line(note.span.start), self.file, note.message))
    }

    /// Counts from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.lines.line_column(offset).0
    }

    pub fn edit(&self, range: Range<usize>, insert: impl Into<String>) -> Edit {
        Edit::new(self.file, range, insert)
    }

    pub fn slice(&self, range: Range<usize>) -> &'a str {
        self.text.get(range).unwrap_or_default()
    }

    /// That of the first line.
    pub fn line_end(&self) -> &'static str {
        match self.text.as_bytes()[self.lines.line_span(0).end..] {
            [b'\r', b'\n', ..] => "\r\n",
            [b'\r', ..] => "\r",
            _ => "\n",
        }
    }

    /// The blanks at the start of the line around an offset.
    pub fn indent(&self, offset: usize) -> &'a str {
        let line = self.slice(self.lines.line_span(offset));
        &line[..line.len() - line.trim_start_matches(BLANKS).len()]
    }

    /// One level of indentation: that of the first indented line.
    pub fn indent_unit(&self) -> &'a str {
        let lines = self.slice(self.lines.clamp(0..4096)).split(['\n', '\r']);
        let indent = |line: &'a str| line.find(|c| !BLANKS.contains(&c)).map(|end| &line[..end]);
        lines.filter_map(indent).find(|indent| !indent.is_empty()).unwrap_or("  ")
    }

    /// Where the blanks before an offset start.
    pub fn before_blanks(&self, offset: usize) -> usize {
        self.slice(0..offset).trim_end_matches(BLANKS).len()
    }

    pub fn after_blanks(&self, offset: usize) -> usize {
        self.text.len() - self.slice(offset..self.text.len()).trim_start_matches(BLANKS).len()
    }

    /// Whether only blanks precede an offset on its line.
    pub fn starts_line(&self, offset: usize) -> bool {
        let start = self.before_blanks(offset);
        start == 0 || matches!(self.text.as_bytes()[start - 1], b'\n' | b'\r')
    }

    /// The end of the line, if no more than blanks and a comment follow an offset on it.
    pub fn line_rest(&self, offset: usize) -> Option<usize> {
        let next = self.after_blanks(offset);
        matches!(self.text.as_bytes().get(next), None | Some(b'\n' | b'\r' | b'#'))
            .then(|| self.lines.line_span(next).end)
    }

    /// A line break and an indentation.
    pub fn new_line(&self, indent: &str) -> String {
        [self.line_end(), indent].concat()
    }

    /// Gives the lines of `text` after the first an indentation, and this file's line ends.
    pub fn indented(&self, text: &str, indent: &str) -> String {
        map_lines(text, |line| [self.line_end(), if line.is_empty() { "" } else { indent }, line].concat())
    }

    /// A range as it would be written with no indentation.
    pub fn dedented(&self, range: Range<usize>) -> String {
        dedent(self.slice(range.clone()), self.indent(range.start))
    }

    /// What stands between a node's braces. For the root, that is the whole text.
    pub fn body(&self, at: &Located) -> Result<Range<usize>, Declined> {
        if at.node.kind == Kind::Root {
            return Ok(0..self.text.len());
        }
        let mut lexer = Lexer::at(self.slice(0..at.span().end), at.start);
        loop {
            match lexer.token() {
                (Token::Mark(b'{'), brace) => return Ok(brace.end..brace.end.max(at.span().end - 1)),
                (Token::End, _) => return Err("This USE names no node.".into()),
                _ => {}
            }
        }
    }

    /// Takes a range out, with its line if nothing else stands on it, and otherwise with the blanks
    /// on one side. Comments stay.
    pub fn removal(&self, range: Range<usize>) -> Edit {
        let (start, end) = (self.before_blanks(range.start), self.after_blanks(range.end));
        let line_end = match self.text.as_bytes()[end..] {
            [b'\r', b'\n', ..] => 2,
            [b'\r' | b'\n', ..] => 1,
            _ => 0,
        };
        let range = match (self.starts_line(range.start), line_end > 0 || end == self.text.len()) {
            (true, true) => start..end + line_end,
            (false, true) => start..end,
            _ if end > range.end || self.starts_line(range.start) => range.start..end,
            _ if self.text[end..].starts_with('}') => start..end,
            _ => range,
        };
        self.edit(range, "")
    }
}

/// Takes an indentation off the lines after the first.
pub(super) fn dedent(text: &str, indent: &str) -> String {
    map_lines(text, |line| ["\n", line.strip_prefix(indent).unwrap_or(line)].concat())
}

/// Replaces each line break and the line after it. A break inside a string is part of a value, and
/// is left alone.
fn map_lines(text: &str, replace: impl Fn(&str) -> String) -> String {
    let (mut result, mut lexer) = (String::new(), Lexer::at(text, 0));
    let (mut line_start, mut first) = (0, true);
    let mut finish = |line: &str| {
        result.push_str(&if std::mem::take(&mut first) { line.into() } else { replace(line) });
    };
    loop {
        let gap = lexer.pos;
        let (token, span) = lexer.token_or_comment();
        for (at, _) in text[gap..span.start].match_indices(['\n', '\r']) {
            let at = gap + at;
            if at >= line_start {
                finish(&text[line_start..at]);
                line_start = at + if text[at..].starts_with("\r\n") { 2 } else { 1 };
            }
        }
        if token == Token::End {
            finish(&text[line_start..]);
            return result;
        }
    }
}
