//! The first line of a file.

use std::ops::Range;

use nom::branch::alt;
use nom::bytes::complete::{tag_no_case, take_till, take_while, take_while1};
use nom::character::complete::{char, digit1};
use nom::combinator::{opt, value};
use nom::{IResult, Parser};

use super::{Flags, Note};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// Versions 1.0 and 2.0.
    OldInventor,
    #[default]
    Inventor,
    Vrml1,
    Vrml97,
}

impl Dialect {
    pub(super) fn flags(self) -> Flags {
        match self {
            Self::OldInventor => Flags::OLD,
            Self::Vrml1 => Flags::VRML1,
            Self::Vrml97 => Flags::VRML97,
            Self::Inventor => Flags::empty(),
        }
    }
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{f7a0}' || super::slips::is_invisible(c)
}

fn header(input: &str) -> IResult<&str, Dialect> {
    let format = alt((value(false, tag_no_case("Inventor")), value(true, tag_no_case("VRML"))));
    let ends_line = |c| matches!(c, '\n' | '\r' | '\x0b' | '\u{2028}');
    let is_blank = |c| is_space(c) && !ends_line(c);
    let version = (take_while1(is_blank), opt(tag_no_case("V")), digit1, char('.'), digit1);
    let (rest, (_, _, vrml, (_, _, major, _, minor), _)) =
        (char('#'), take_while(is_blank), format, version, take_till(ends_line)).parse(input)?;
    let dialect = match (vrml, major, minor) {
        (true, "1", _) => Dialect::Vrml1,
        (true, ..) => Dialect::Vrml97,
        (false, "1", _) | (false, "2", "0") => Dialect::OldInventor,
        (false, ..) => Dialect::Inventor,
    };
    Ok((rest, dialect))
}

/// The dialect and the header's span, which blank lines may precede.
pub(super) fn find(text: &str) -> Option<(Dialect, Range<usize>)> {
    let line = text.trim_start_matches(is_space);
    let (rest, dialect) = header(line).ok()?;
    Some((dialect, text.len() - line.len()..text.len() - rest.len()))
}

/// Starts the second line of the text that is made from a damaged binary file.
pub(super) const DAMAGED: &str = "# The binary file is damaged at byte ";

fn damage(text: &str, header_end: usize) -> Option<Note> {
    let rest = text[header_end..].trim_start();
    let detail = rest.strip_prefix(DAMAGED)?.split(['\n', '\r']).next()?;
    let start = text.len() - rest.len();
    let message = format!("the binary file is damaged at byte {detail}");
    let note = Note::error(start..start + DAMAGED.len() + detail.len(), message);
    Some(note.hint("what came before the damage follows; delete this line to go on with that"))
}

/// A crash can also leave a file that has its length, and only zeros in it.
fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c == '\0' || is_space(c))
}

/// The warning for a file with nothing in it. No tree has it, since an empty tree also stands for a text
/// that is still to be read.
pub fn emptiness(text: &str) -> Option<Note> {
    let what = || if text.contains('\0') { "holds only zero bytes" } else { "is empty" };
    is_blank(text).then(|| Note::warning(0..0, format!("the file {}", what())))
}

pub(super) fn read(text: &str) -> (Dialect, Option<Note>) {
    match find(text) {
        Some((dialect, span)) => (dialect, damage(text, span.end)),
        None if is_blank(text) => (Dialect::Inventor, None),
        None => {
            let note = Note::warning(0..0, "the file has no header, so other programs will refuse it");
            (Dialect::Inventor, Some(note.hint("make `#Inventor V2.1 ascii` its first line")))
        }
    }
}
