//! What word processors, slides and other languages' habits do to a text. The grammar knows none of it:
//! where the reader has found a fault, this names the cause, and it finds all such places for a quick fix.

mod case;
mod colors;
mod commas;
mod habits;
mod marks;
mod names;

use std::ops::Range;

pub(super) use case::keyword;
pub(super) use colors::{bright_color, is_plain_color, spelled_color};
pub(super) use commas::{acquit_levels, has_pairs, in_list, in_loose_numbers, in_vector};
pub(super) use habits::without_suffix;
pub(super) use marks::{CLOSERS, curly_end, is_invisible};
pub(super) use names::loose_name;

use super::{Flags, Note, Severity, Tree};

/// Lines longer than this are made by programs, and are not searched for a cause.
const MAX_LINE: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slip {
    Quotes,
    Dashes,
    Bullets,
    Invisible,
    /// What colours text on a terminal, in a program's output that was sent to a file.
    Codes,
    Commas,
    Case,
    /// The zero bytes of UTF-16 that has no byte order mark.
    Zeros,
    /// `//` and `/* */`.
    Comments,
    /// `=`, `:`, `;` and parentheses around a value.
    Punctuation,
    /// `0.2 + 1.5`, `pi/2`, `90°` and `50%`.
    Sums,
    /// `1.5f` and `0L`.
    Suffixes,
    /// `red` and `#ff0000`.
    Colors,
    /// `DEF Left Arm` and `DEF "arm"`.
    Names,
}

/// A piece of the text, and what should stand there.
pub type Mend = (Range<usize>, String);

impl Slip {
    const ALL: [Self; 14] = [
        Self::Quotes,
        Self::Dashes,
        Self::Bullets,
        Self::Invisible,
        Self::Codes,
        Self::Commas,
        Self::Case,
        Self::Zeros,
        Self::Comments,
        Self::Punctuation,
        Self::Sums,
        Self::Suffixes,
        Self::Colors,
        Self::Names,
    ];

    /// How the hint of a note about it ends.
    pub(super) const fn hint(self) -> &'static str {
        match self {
            Self::Quotes => "strings take plain double quotes: `\"`",
            Self::Dashes => "this is a typographic dash; type a plain `-`",
            Self::Bullets => "this is a bullet, as pasted from a slide; remove it",
            Self::Invisible => "it comes with text from slides and web pages; remove it",
            Self::Codes => "this is a terminal's colour code; remove it",
            Self::Commas => "write decimals with a point, as in `0.5`: a comma separates numbers",
            Self::Case => "Upper and lower case differ",
            Self::Zeros => "save it as UTF-8, or remove the zero bytes",
            Self::Comments => "start it with `#`",
            Self::Punctuation => "a field is just its name and its value, as in `translation 0 1.5 0`",
            Self::Sums => "a scene does no sums, and has its angles in radians",
            Self::Suffixes => "a scene's numbers have no suffix for their type",
            Self::Colors => "a colour is three numbers from 0 to 1, for red, green and blue",
            Self::Names => "a name is one word, without spaces or quotes",
        }
    }

    /// The slip that a note's hint tells of.
    pub fn told_by(hint: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|slip| hint.ends_with(slip.hint()))
    }

    pub(super) fn is_told_in(self, note: &Note) -> bool {
        note.hint.as_deref().and_then(Self::told_by) == Some(self)
    }

    /// Where each value starts in which the reader finds this slip, in order.
    fn values(self, text: &str) -> Vec<usize> {
        let mut starts = Vec::new();
        Tree::parse(text).root.each_with(Flags::HAS_ERROR | Flags::HAS_WARNING, 0, &mut |node, start| {
            for note in node.notes().iter().filter(|note| self.is_told_in(note)) {
                let entry = node.entries.iter().rfind(|entry| entry.value_start as usize <= note.span.start);
                starts.extend(entry.map(|entry| start + entry.value_start as usize));
            }
        });
        starts.sort_unstable();
        starts.dedup();
        starts
    }

    /// What mends each slip of this kind in a text, in order.
    pub fn mends(self, text: &str) -> Vec<Mend> {
        let own = |found: Vec<(Self, Mend)>| {
            found.into_iter().filter(|found| found.0 == self).map(|found| found.1).collect()
        };
        match self {
            Self::Commas => commas::mends(text),
            Self::Case => case::mends(text),
            Self::Colors => colors::mends(text),
            Self::Names => names::mends(text),
            Self::Zeros => text.match_indices('\0').map(|(at, _)| (at..at + 1, String::new())).collect(),
            Self::Comments | Self::Punctuation | Self::Sums | Self::Suffixes => own(habits::find(text, 0)),
            _ => own(marks::find(text, 0)),
        }
    }
}

/// One stray character can throw the reader off for the rest of its line. So the notes on a line that has
/// some give way to one for each kind of them.
pub fn explain(text: &str, mut notes: Vec<Note>) -> Vec<Note> {
    notes.sort_by_key(|note| note.span.start);
    // A note with no span tells of the whole file, and the fault of a brace lies on another line.
    let stands = |note: &Note| matches!(text.get(note.span.clone()), Some("" | "{"));
    let (mut explained, notes): (Vec<_>, Vec<_>) = notes.into_iter().partition(stands);
    let mut rest = &notes[..];
    while let Some(first) = rest.first() {
        let line = line_around(text, first.span.start).unwrap_or_default();
        let (own, later) = rest.split_at(rest.partition_point(|note| note.span.start < line.end).max(1));
        let severity = own.iter().map(|note| note.severity).fold(first.severity, Ord::max);
        let mut causes = causes(&text[..line.end], line.start, severity);
        // The parentheses of `rgb(255, 0, 0)` are no slip of their own.
        causes.retain(|cause| {
            !own.iter().any(|note| Slip::Colors.is_told_in(note) && note.span.contains(&cause.span.start))
        });
        explained.extend(if causes.is_empty() { own.to_vec() } else { causes });
        rest = later;
    }
    explained
}

/// A note for each kind of slip in the last line of `text`, which begins at `start`.
fn causes(text: &str, start: usize, severity: Severity) -> Vec<Note> {
    let one_of_each = |mut found: Vec<(Slip, Mend)>| {
        found.sort_by_key(|(slip, _)| *slip as u8);
        found.dedup_by_key(|(slip, _)| *slip);
        found.into_iter()
    };
    let habits = if severity == Severity::Error { habits::find(text, start) } else { Vec::new() };
    let comment = habits.iter().find(|found| found.0 == Slip::Comments);
    let marks = marks::find(&text[..comment.map_or(text.len(), |(_, (span, _))| span.start)], start);
    // Between curly quotes, a string's words would be taken for the scene's own.
    if marks.is_empty() {
        return one_of_each(habits).map(|(slip, mend)| habits::note(text, slip, mend)).collect();
    }
    one_of_each(marks).map(|(slip, (span, _))| Note { severity, ..marks::note(text, slip, span) }).collect()
}

fn line_around(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, after) = text.as_bytes().split_at_checked(at)?;
    let (before, after) = (&before[at.saturating_sub(MAX_LINE)..], &after[..after.len().min(MAX_LINE)]);
    let start = memchr::memrchr2(b'\n', b'\r', before).map(|end| at - before.len() + end + 1);
    let end = memchr::memchr2(b'\n', b'\r', after).map(|len| at + len);
    Some(start.or((at <= MAX_LINE).then_some(0))?..end.or((after.len() < MAX_LINE).then_some(text.len()))?)
}

/// The note for a text that was saved in a format which is not plain text.
pub(super) fn wrong_format(text: &str) -> Option<Note> {
    let head = &text.as_bytes()[..text.len().min(16)];
    let is_wide = head.len() == 16
        && head.iter().all(|&byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace() || byte == 0)
        && head.as_chunks().0.iter().all(|&[a, b]| (a == 0) != (b == 0));
    if is_wide {
        let message = "every other byte is zero, as in UTF-16 without a byte order mark, or in UTF-32";
        return Some(Note::error(0..1, message).hint(Slip::Zeros.hint()));
    }
    let rich = Note::error(0..5, "this is rich text (RTF), as WordPad and TextEdit save it");
    text.starts_with("{\\rtf").then(|| rich.hint("save it as plain text"))
}
