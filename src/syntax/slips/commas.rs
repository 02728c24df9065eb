//! Decimal commas. A comma also separates numbers, so `0,5` is told from `0, 5` by how the commas of
//! its list stand. A field with a fixed count needs none of this, since it gets too many numbers.

use std::ops::Range;

use super::{Mend, Slip};
use crate::schema::Field;
use crate::syntax::lexer::{Lexer, Token};
use crate::syntax::{Flags, Note, Tree};

/// A longer list is a program's work, and has points throughout if it starts with them.
const TYPED: usize = 16 << 10;
/// How many numbers are weighed, from the first comma between digits on.
const SAMPLE: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
enum Gap {
    Space,
    /// A comma between two digits.
    Tight,
    /// A comma with a space.
    Loose,
    /// A comma at the end of a line, which may be a tight one that was wrapped.
    Wrapped,
}

/// The numbers from `start` on, each with the gap before it.
fn numbers(text: &str, start: usize) -> impl Iterator<Item = (Gap, Range<usize>)> {
    let mut lexer = Lexer::at(text, start);
    lexer.eat(b'[');
    std::iter::from_fn(move || {
        let (end, mut has_comma) = (lexer.pos, false);
        while lexer.eat(b',') {
            has_comma = true;
        }
        let (token, span) = lexer.token();
        let gap = match &text[end..span.start] {
            _ if !has_comma => Gap::Space,
            "," if text.as_bytes().get(span.start).is_some_and(u8::is_ascii_digit) => Gap::Tight,
            gap if gap.contains(['\n', '\r']) => Gap::Wrapped,
            // Before a sign a comma is no decimal one, and says nothing of the others.
            "," => Gap::Wrapped,
            _ => Gap::Loose,
        };
        (token == Token::Number).then_some((gap, span))
    })
}

/// The two halves of each number that may have a decimal comma: those that tight commas join in twos,
/// and that have no point.
fn pairs(text: &str, numbers: &[(Gap, Range<usize>)]) -> Vec<[Range<usize>; 2]> {
    let runs = numbers.chunk_by(|_, next| next.0 == Gap::Tight);
    let runs = runs
        .filter(|run| run.len() % 2 == 0 && run.iter().all(|(_, span)| !text[span.clone()].contains('.')));
    runs.flat_map(|run| run.as_chunks().0)
        .map(|[(_, whole), (_, part)]| [whole.clone(), part.clone()])
        .collect()
}

/// Nearly every list leaves here, so this is written for the compiler to vectorise.
fn first_tight_comma(list: &[u8]) -> Option<usize> {
    let is_tight = |three: &[u8]| three[0].is_ascii_digit() & (three[1] == b',') & three[2].is_ascii_digit();
    (0..list.len()).step_by(256).find_map(|from| {
        let block = &list[from..list.len().min(from + 258)];
        let any = block.windows(3).fold(false, |any, three| any | is_tight(three));
        any.then(|| block.windows(3).position(is_tight))?.map(|at| from + at + 1)
    })
}

/// Whether any of the first numbers from `start` on may have a decimal comma.
pub fn has_pairs(text: &str, start: usize) -> bool {
    !pairs(text, &numbers(text, start).take(32).collect::<Vec<_>>()).is_empty()
}

/// The note for a list of `count` floats that seems to have decimal commas. `arity` is `None` where only
/// a PROTO knows it.
pub fn in_list(
    text: &str,
    span: Range<usize>,
    field: Field,
    arity: Option<usize>,
    count: usize,
) -> Option<Note> {
    let list = &text.as_bytes()[span.clone()];
    let fits = count.is_multiple_of(arity.unwrap_or(1));
    if fits && list.len() > TYPED && list[..256].contains(&b'.') {
        return None;
    }
    let first = span.start + first_tight_comma(list)?;
    let mut left = SAMPLE;
    let is_wanted = |(_, at): &(Gap, Range<usize>)| {
        left -= usize::from(at.start > first);
        left > 0
    };
    let sample: Vec<_> = numbers(&text[..span.end], span.start).take_while(is_wanted).collect();
    let pairs = pairs(text, &sample);
    let has_point = |(_, span): &(Gap, Range<usize>)| text[span.clone()].contains('.');
    // Whoever writes `0.5,1` separates numbers in that way.
    if sample.windows(2).any(|two| two[1].0 == Gap::Tight && two.iter().any(has_point)) {
        return None;
    }
    let [whole, part] = pairs.first()?;
    let halves = || pairs.iter().map(|pair| pair.clone().map(|span| &text[span]));
    let most = match field {
        Field::transparency | Field::shininess => 1.0,
        Field::skyAngle | Field::groundAngle => 4.0,
        _ => f32::INFINITY,
    };
    let is_no_number = |part: &str| {
        matches!(part.as_bytes(), [b'0', b'0'..=b'9', ..])
            || part.parse().is_ok_and(|value: f32| value > most)
    };
    let is_sure = halves().any(|[_, part]| is_no_number(part));
    let in_vectors = |arity: usize| {
        let would_fit = left == 0 || (count - pairs.len()).is_multiple_of(arity);
        !count.is_multiple_of(arity) && would_fit
            || is_ragged(&sample, arity) && (would_fit || !sample.iter().any(has_point))
    };
    // Twos that are set apart by spaces read either way. Equal ones are knots, and bits are corners.
    let in_twos = count > 2
        && !sample.iter().any(has_point)
        && sample.chunk_by(|_, next| next.0 == Gap::Tight).all(|run| run.len() <= 2);
    let (is_error, is_doubtful) = match arity {
        Some(1) => (false, in_twos && halves().any(|[whole, part]| whole != part)),
        Some(2) => {
            let spaced = sample[1..].iter().any(|number| number.0 == Gap::Space);
            (in_vectors(2), in_twos && spaced && halves().any(|[_, part]| !matches!(part, "0" | "1")))
        }
        Some(arity) => (in_vectors(arity), false),
        None => (false, in_twos && in_vectors(3) && halves().any(|[whole, part]| whole != part)),
    };
    let span = whole.start..part.end;
    let note = match is_sure || is_error {
        true => Note::error(span, "the numbers in this list seem to have decimal commas"),
        false if is_doubtful => {
            Note::warning(span.clone(), format!("`{}` is read as two numbers", &text[span]))
        }
        false => return None,
    };
    Some(note.hint(Slip::Commas.hint()))
}

/// Whether the commas pay no heed to where the vectors end.
fn is_ragged(numbers: &[(Gap, Range<usize>)], arity: usize) -> bool {
    // A matrix is written in rows.
    let arity = if arity == 16 { 4 } else { arity };
    let has = |gap: Gap, inside: bool| {
        numbers
            .iter()
            .enumerate()
            .skip(1)
            .any(|(index, number)| number.0 == gap && (index % arity != 0) == inside)
    };
    let [space, tight, loose, wrapped] =
        [Gap::Space, Gap::Tight, Gap::Loose, Gap::Wrapped].map(|gap| has(gap, true));
    (space && (tight || loose || wrapped)) || (loose && (tight || has(Gap::Tight, false)))
}

/// The same for the numbers that an instance of a PROTO gives a field without brackets.
pub fn in_loose_numbers(text: &str, span: Range<usize>, count: usize) -> Option<Note> {
    let written = &text[span.clone()];
    let is_pair = count == 2 && first_tight_comma(written.as_bytes()).is_some() && !written.contains('.');
    let pair = || {
        Note::warning(span.clone(), format!("`{written}` is read as two numbers")).hint(Slip::Commas.hint())
    };
    if is_pair { Some(pair()) } else { in_list(text, span, Field::point, None, count) }
}

/// Each node lists only some of its faults, so the text is read again for as long as that finds more.
pub(super) fn mends(text: &str) -> Vec<Mend> {
    let (mut text, mut commas) = (text.to_owned(), Vec::new());
    for _ in 0..8 {
        let known = commas.len();
        Tree::parse(&text).root.each_with(Flags::HAS_ERROR | Flags::HAS_WARNING, 0, &mut |node, start| {
            for note in node.notes().iter().filter(|note| note.hint.as_deref() == Some(Slip::Commas.hint())) {
                let entry = node.entries.iter().rfind(|entry| entry.value_start as usize <= note.span.start);
                let value =
                    entry.map(|entry| numbers(&text, start + entry.value_start as usize).collect::<Vec<_>>());
                commas.extend(pairs(&text, &value.unwrap_or_default()).iter().map(|[whole, _]| whole.end));
            }
        });
        if commas.len() == known {
            break;
        }
        commas[known..].iter().for_each(|&at| text.replace_range(at..at + 1, "."));
    }
    commas.sort_unstable();
    commas.dedup();
    commas.into_iter().map(|at| (at..at + 1, ".".into())).collect()
}
