//! The wording of notes that several readers share, and guesses at what the author meant.

use std::ops::Range;

use super::lexer::{Lexer, Token};
use super::slips::{self, Slip};
use super::{Child, Flags, Node, Note, escaped_byte};
use crate::schema::{Kind, Role, Scalar};

/// "did you mean …?" with the candidate that is nearest to `word`, if any is near.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    if word.len() > 64 {
        return None;
    }
    let letters = |word: &str| word.bytes().fold(0u32, |set, byte| set | 1 << (byte & 31));
    let (own, most, lower) = (letters(word), word.len().div_ceil(3), word.to_lowercase());
    let distance = |candidate: &str| {
        // Each letter that the candidate lacks takes an edit, which rules out most at little cost.
        if (own & !letters(candidate)).count_ones() as usize > most {
            return usize::MAX;
        }
        let candidate = candidate.to_lowercase();
        let part = lower.len() >= 4 && (candidate.starts_with(&lower) || candidate.ends_with(&lower));
        let far = candidate.len().abs_diff(lower.len()) > most;
        let edits = if far { usize::MAX } else { strsim::osa_distance(&lower, &candidate) };
        if part { edits.min(most) } else { edits }
    };
    let (distance, nearest) =
        candidates.into_iter().map(|name| (distance(name), name)).min_by_key(|pair| pair.0)?;
    let question = format!("did you mean {}?", quote(nearest));
    match distance {
        0 if nearest != word => Some(format!("{question} {}", Slip::Case.hint())),
        _ => (distance <= most).then_some(question),
    }
}

/// The hint for a keyword in the wrong letter case.
pub(super) fn miscased_keyword(word: &str, vrml: bool) -> Option<String> {
    did_you_mean(word, [&*slips::keyword(word, vrml).filter(|right| right != word)?])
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
        Some('[') if text[..span.start].ends_with('\x1b') => Some(Slip::Codes.hint()),
        Some(letter) if !letter.is_ascii() && letter.is_alphabetic() => {
            Some("other text belongs in a comment, after `#`, or in a string")
        }
        Some('/') => Some("a comment starts with `#`"),
        Some(';' | ':') => Some("a field is its name and then its value, with only spaces between"),
        _ if !Lexer::at(found, 0).at_number() => None,
        _ if slips::without_suffix(found).is_some() => Some(Slip::Suffixes.hint()),
        _ if has_unit(found) => Some("a number has no unit, and a scene's lengths are all in the same one"),
        _ => None,
    };
    Note::error(span, message).maybe_hint(hint.map(Into::into).or_else(|| miscased_keyword(found, true)))
}

fn has_unit(word: &str) -> bool {
    let has = |unit: &&str| word.strip_suffix(unit).is_some_and(|number| number.parse::<f32>().is_ok());
    ["mm", "cm", "m", "km", "in", "ft", "px"].iter().any(has)
}

/// "its fields are …", unless they are too many to read.
pub(super) fn field_listing(names: &[&str]) -> Option<String> {
    (1..12).contains(&names.len()).then(|| format!("its fields are {}", names.join(", ")))
}

/// The hint for numbers that stand in a node with no field's name before them.
pub(super) fn nameless_numbers(kind: Kind, mut lexer: Lexer) -> Option<String> {
    let tokens =
        std::iter::from_fn(|| Some(lexer.token().0)).take(64).filter(|&token| token != Token::Mark(b','));
    let count = tokens.take_while(|&token| token == Token::Number).count();
    let specs = || kind.spec().fields.iter().filter(|spec| spec.role == Role::Plain);
    let mut fitting =
        specs().filter(|spec| spec.ty.element.scalar() == Scalar::Float && spec.ty.element.arity() == count);
    match (fitting.next(), fitting.next()) {
        (Some(only), None) => Some(format!("put the field's name `{}` before the value", only.name)),
        _ => field_listing(&specs().map(|spec| spec.name).collect::<Vec<_>>())
            .map(|listing| format!("a value needs a field's name before it; {listing}")),
    }
}

/// Why an image with these sides and this number of components is not drawn, if it is not.
pub(super) fn unusable_image(header: &[i32]) -> Option<String> {
    let (components, sides) = header.split_last()?;
    let most = crate::geometry::Image::MAX_SIDE;
    match sides.iter().find(|&&side| side as u32 > most) {
        Some(side) => Some(format!("this image has a side of {side} pixels, and the limit is {most}")),
        None => (!(1..=4).contains(components))
            .then(|| format!("an image has 1 to 4 components, not {components}")),
    }
}

pub(super) fn unclosed_bracket(at: usize) -> Note {
    Note::error(at..at + 1, "this `[` is never closed").hint("end the list with `]`")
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
