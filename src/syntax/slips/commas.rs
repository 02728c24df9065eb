//! Decimal commas. A comma also separates numbers, so `0,5` is told from `0, 5` by how the commas of
//! its list or vector stand. The value is always that of the separate numbers.

use std::ops::Range;

use super::{Mend, Slip};
use crate::schema::Field;
use crate::syntax::lexer::{Lexer, Token};
use crate::syntax::{Node, Note, Severity, quote};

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

/// Nobody writes a whole number as `05`.
fn has_leading_zero(part: &str) -> bool {
    matches!(part.as_bytes(), [b'0', b'0'..=b'9', ..])
}

/// The warning for a pair that may be one number.
fn doubt(text: &str, span: Range<usize>) -> Note {
    Note::warning(span.clone(), format!("{} is read as two numbers", quote(&text[span])))
        .hint(Slip::Commas.hint())
}

/// The warning for one vector without brackets, which has as many numbers as its field takes. Where more
/// follow, those get the note.
#[cold]
pub fn in_vector(text: &str, start: usize, arity: usize) -> Option<Note> {
    let numbers: Vec<_> = numbers(text, start).take(arity + 1).collect();
    let pairs = if numbers.len() == arity { pairs(text, &numbers) } else { return None };
    let is_mixed = is_ragged(&numbers, arity);
    let [whole, part] = pairs.iter().find(|[_, part]| is_mixed || has_leading_zero(&text[part.clone()]))?;
    Some(doubt(text, whole.start..part.end))
}

/// Takes back the doubts about a list of ranges that has just one number between each two levels.
#[cold]
pub fn acquit_levels(node: &Node, notes: &mut Vec<Note>) {
    let Some(ranges) = node.entry(Field::range).or_else(|| node.entry(Field::screenArea)) else { return };
    if ranges.value.scalar_count() + 1 == node.children.len() {
        let span = ranges.start as usize..ranges.end as usize;
        notes.retain(|note| {
            note.severity == Severity::Error
                || !span.contains(&note.span.start)
                || !Slip::Commas.is_told_in(note)
        });
    }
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
    let is_no_number =
        |part: &str| has_leading_zero(part) || part.parse().is_ok_and(|value: f32| value > most);
    let is_sure = halves().any(|[_, part]| is_no_number(part));
    let in_vectors = |arity: usize| {
        let would_fit = left == 0 || (count - pairs.len()).is_multiple_of(arity);
        let is_ragged = is_ragged(&sample, arity);
        // A list that is whole only as it is read may be untidy and no more, so it gets a warning.
        if count.is_multiple_of(arity) {
            is_ragged && would_fit
        } else {
            would_fit || is_ragged && !sample.iter().any(has_point)
        }
    };
    // Twos that are set apart by spaces read either way. Equal ones are knots, and bits are corners.
    let in_twos = count > 2
        && !sample.iter().any(has_point)
        && sample.chunk_by(|_, next| next.0 == Gap::Tight).all(|run| run.len() <= 2);
    // `[1,5]` alone reads either way too, unless it is round, or one number would be of no use.
    let needs_two = matches!(
        field,
        Field::key | Field::keyValue | Field::knotVector | Field::uKnotVector | Field::vKnotVector
    );
    let is_fraction =
        |[whole, part]: [&str; 2]| whole != part && !part.ends_with('0') && [whole, part] != ["0", "1"];
    let is_lone = count == 2 && !needs_two && halves().any(is_fraction);
    let (is_error, is_doubtful) = match arity {
        Some(1) => (false, is_lone || in_twos && halves().any(|[whole, part]| whole != part)),
        Some(2) => {
            let spaced = sample[1..].iter().any(|number| number.0 == Gap::Space);
            let is_doubtful = in_twos && spaced && halves().any(|[_, part]| !matches!(part, "0" | "1"));
            (in_vectors(2), is_doubtful || fits && is_ragged(&sample, 2))
        }
        Some(arity) => (in_vectors(arity), fits && is_ragged(&sample, arity)),
        None => {
            let is_odd = in_vectors(3) || is_ragged(&sample, 3);
            (false, in_twos && is_odd && halves().any(|[whole, part]| whole != part))
        }
    };
    let span = whole.start..part.end;
    if is_sure || is_error {
        let note = Note::error(span, "the numbers in this list seem to have decimal commas");
        return Some(note.hint(Slip::Commas.hint()));
    }
    is_doubtful.then(|| doubt(text, span))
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
    if is_pair { Some(doubt(text, span)) } else { in_list(text, span, Field::point, None, count) }
}

/// Each node lists only some of its faults, so the text is read again for as long as that finds more.
pub(super) fn mends(text: &str) -> Vec<Mend> {
    let (mut text, mut commas) = (text.to_owned(), Vec::new());
    for _ in 0..8 {
        let known = commas.len();
        for start in Slip::Commas.values(&text) {
            let value: Vec<_> = numbers(&text, start).collect();
            commas.extend(pairs(&text, &value).iter().map(|[whole, _]| whole.end));
        }
        if commas.len() == known {
            break;
        }
        commas[known..].iter().for_each(|&at| text.replace_range(at..at + 1, "."));
    }
    commas.sort_unstable();
    commas.dedup();
    commas.into_iter().map(|at| (at..at + 1, ".".into())).collect()
}
