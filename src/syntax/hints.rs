//! The wording of notes that several readers share, and guesses at what the author meant.

use std::ops::Range;

use super::lexer::{Lexer, Token};
use super::{Child, Flags, Node, Note, escaped_byte};

/// "did you mean …?" with the candidate that is nearest to `word`, if any is near.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    if word.len() > 64 {
        return None;
    }
    let word = word.to_lowercase();
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let part = word.len() >= 4 && (candidate.starts_with(&word) || candidate.ends_with(&word));
        let far = candidate.len().abs_diff(word.len()) > word.len().div_ceil(3);
        let edits = if far { usize::MAX } else { strsim::osa_distance(&word, &candidate) };
        if part { edits.min(word.len().div_ceil(3)) } else { edits }
    };
    let (distance, nearest) =
        candidates.into_iter().map(|name| (distance(name), name)).min_by_key(|pair| pair.0)?;
    (distance <= word.len().div_ceil(3)).then(|| format!("did you mean {}?", quote(nearest)))
}

/// A piece of the user's text, cut short, in backquotes.
pub fn quote(text: &str) -> String {
    let visible = |c: char| if c.is_control() || escaped_byte(c).is_some() { '\u{fffd}' } else { c };
    let shown: String = text.chars().take(40).map(visible).collect();
    format!("`{shown}{}`", if text.chars().nth(40).is_some() { "…" } else { "" })
}

/// An error for the token at `span`, where `what` should have stood.
pub(super) fn expected(text: &str, span: Range<usize>, what: &str) -> Note {
    let found = &text[span.clone()];
    let message = match found {
        "" => format!("expected {what}, but the file ends here"),
        _ => format!("expected {what}, found {}", quote(found)),
    };
    let hint = match found.chars().next() {
        Some('−' | '–' | '—' | '‐' | '‑') => Some("this is a typographic dash; type a plain `-`"),
        Some('“' | '”' | '„' | '‘' | '’' | '\'') => Some("strings take plain double quotes: `\"`"),
        Some('/') => Some("a comment starts with `#`"),
        Some(';' | ':') => Some("a field is its name and then its value, with only spaces between"),
        Some('•') => Some("this is a bullet, as pasted from a slide; remove it"),
        _ => None,
    };
    Note::error(span, message).maybe_hint(hint.map(Into::into))
}

pub(super) fn unclosed_bracket(at: usize) -> Note {
    Note::error(at..at + 1, "this `[` is never closed").hint("end the list with `]`")
}

/// Whether the numbers from `start` on look like `0,5 1,25`: commas between digits, and spaces
/// between the pairs.
pub(super) fn has_decimal_commas(text: &str, start: usize, end: usize) -> bool {
    let sample = &text.as_bytes()[start..end.min(start + 120)];
    let joined = |word: &[u8]| {
        word.windows(3).filter(|w| w[1] == b',' && w[0].is_ascii_digit() && w[2].is_ascii_digit()).count()
    };
    let mut words = sample.split(u8::is_ascii_whitespace).map(joined);
    !sample.iter().any(|byte| matches!(byte, b'.' | b'#'))
        && words.clone().all(|count| count <= 1)
        && words.any(|count| count == 1)
}

/// The offset of a node's opening brace.
pub(super) fn opening_brace(text: &str, start: usize) -> usize {
    let mut lexer = Lexer::at(text, start);
    let mut tokens = std::iter::from_fn(|| Some(lexer.token()));
    tokens
        .find(|token| matches!(token.0, Token::Mark(b'{') | Token::End))
        .map_or(start, |token| token.1.start)
}

/// The indentation of the line around `pos`, and whether only that precedes `pos`.
fn indentation(text: &str, pos: usize) -> (usize, bool) {
    let before = &text.as_bytes()[pos.saturating_sub(400)..pos];
    let line = before.rsplit(|&byte| byte == b'\n' || byte == b'\r').next().unwrap_or(before);
    let blank = line.iter().take_while(|byte| matches!(byte, b' ' | b'\t'));
    (blank.clone().map(|&byte| if byte == b'\t' { 8 } else { 1 }).sum(), blank.count() == line.len())
}

/// A missing `}` shows only at the end of the file, since each group takes its parent's. The
/// culprit is the innermost node that is closed by a brace further left than its own first line.
pub(super) fn likely_unclosed(text: &str, node: &Node, start: usize) -> usize {
    let closed_too_far_left = |child: &&Child| {
        let (closed_at, alone) = indentation(text, start + child.span().end - 1);
        alone
            && !child.node.flags.contains(Flags::UNCLOSED)
            && closed_at < indentation(text, start + child.span().start).0
    };
    match node.children.iter().find(closed_too_far_left) {
        Some(child) => likely_unclosed(text, &child.node, start + child.span().start),
        None => start,
    }
}
