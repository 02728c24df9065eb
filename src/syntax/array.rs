//! Reads numbers, and bracketed lists of them, straight into packed buffers.
//!
//! A long list keeps a mark every few thousand numbers. After an edit inside it, only the stretch
//! between two marks is read again, and the rest is copied.

use std::ops::Range;
use std::rc::Rc;

use super::lexer::{Lexer, Token, is_word_byte};
use super::{Change, Note, Numbers, Value, hints};

const MARK_EVERY: usize = 2048;
const MAX_NOTES: usize = 5;
/// The length from which a list gets a buffer of its own.
const LONG: usize = 1 << 15;

#[derive(Debug)]
pub struct Array<T> {
    pub(super) values: Vec<T>,
    /// None stands after a fault, so what precedes a mark never needs a note.
    marks: Vec<Mark>,
    /// The length of the text, brackets included, when it is closed and has no fault.
    clean_len: Option<usize>,
}

/// The start of a number: its offset from the opening bracket, and how many numbers precede it.
#[derive(Clone, Copy, Debug)]
struct Mark {
    offset: usize,
    count: usize,
}

impl<T> Array<T> {
    pub(super) fn unmarked(values: Vec<T>) -> Self {
        Self { values, marks: Vec::new(), clean_len: None }
    }
}

pub(super) trait Number: Copy + Default {
    const NOUN: &str;
    /// The number at the start of `bytes`, and its length.
    fn parse(bytes: &[u8]) -> Option<(Self, usize)>;
    fn wrap(numbers: Numbers<Self>) -> Value;
    fn unwrap(value: &Value) -> Option<&Numbers<Self>>;
}

impl Number for f32 {
    const NOUN: &str = "number";

    #[inline(always)]
    fn parse(bytes: &[u8]) -> Option<(Self, usize)> {
        short_decimal(bytes).or_else(|| any_float(bytes))
    }

    fn wrap(numbers: Numbers<Self>) -> Value {
        Value::Floats(numbers)
    }

    fn unwrap(value: &Value) -> Option<&Numbers<Self>> {
        if let Value::Floats(numbers) = value { Some(numbers) } else { None }
    }
}

/// A number such as `-12.3456`, which is nearly all of a scene. The division of two exact values,
/// with this few digits, rounds as the general method does.
#[inline(always)]
fn short_decimal(bytes: &[u8]) -> Option<(f32, usize)> {
    const POWERS: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let window: &[u8; 16] = bytes.first_chunk()?;
    let negative = window[0] == b'-';
    let (mut len, mut digits) = (usize::from(negative), 0u64);
    let mut take_digits = |len: &mut usize| {
        let start = *len;
        while let Some(digit) =
            window.get(*len).map(|byte| byte.wrapping_sub(b'0')).filter(|&digit| digit < 10)
        {
            digits = digits * 10 + u64::from(digit);
            *len += 1;
        }
        *len - start
    };
    let (whole, mut decimals) = (take_digits(&mut len), 0);
    if window.get(len) == Some(&b'.') {
        len += 1;
        decimals = take_digits(&mut len);
    }
    if whole == 0 || window.get(len)? | 0x20 == b'e' || digits >= 1 << 27 {
        return None;
    }
    let value = (f64::from(digits as i32) / POWERS[decimals % 16]) as f32;
    Some((f32::from_bits(value.to_bits() | u32::from(negative) << 31), len))
}

#[inline(never)]
fn any_float(bytes: &[u8]) -> Option<(f32, usize)> {
    fast_float2::parse_partial::<f32, _>(bytes).ok().filter(|(value, _)| value.is_finite())
}

impl Number for i32 {
    const NOUN: &str = "whole number";

    #[inline(always)]
    fn parse(bytes: &[u8]) -> Option<(Self, usize)> {
        let sign = usize::from(bytes.first() == Some(&b'-'));
        let (mut value, mut len) = (0i32, sign);
        while let Some(digit) = bytes.get(len).map(|byte| byte.wrapping_sub(b'0')).filter(|&digit| digit < 10)
        {
            value = value.wrapping_mul(10).wrapping_add(i32::from(digit));
            len += 1;
        }
        let digits = len - sign;
        let plain = (digits == 1 || ((2..10).contains(&digits) && bytes[sign] != b'0'))
            && bytes.get(len).is_none_or(|&next| next != b'.' && next < b'A');
        if plain { Some((if sign == 1 { -value } else { value }, len)) } else { unusual_integer(bytes) }
    }

    fn wrap(numbers: Numbers<Self>) -> Value {
        Value::Ints(numbers)
    }

    fn unwrap(value: &Value) -> Option<&Numbers<Self>> {
        if let Value::Ints(numbers) = value { Some(numbers) } else { None }
    }
}

/// Hexadecimal and octal as in C, unsigned values up to 32 bits, and whole numbers written as `2.0`.
#[inline(never)]
fn unusual_integer(bytes: &[u8]) -> Option<(i32, usize)> {
    let sign = usize::from(matches!(bytes.first()?, b'-' | b'+'));
    let digits = |from: usize, radix: u32| {
        let len = bytes[from..].iter().take_while(|&&byte| char::from(byte).is_digit(radix)).count();
        let value = u32::from_str_radix(str::from_utf8(&bytes[from..from + len]).ok()?, radix).ok()? as i32;
        Some((if bytes[0] == b'-' { value.wrapping_neg() } else { value }, from + len))
    };
    if let [b'0', b'x' | b'X', ..] = bytes[sign..] {
        return digits(sign + 2, 16);
    }
    let (value, len) = fast_float2::parse_partial::<f64, _>(bytes).ok()?;
    let octal = digits(sign, 8).filter(|octal| bytes[sign] == b'0' && octal.1 == len);
    let fits = value.fract() == 0.0 && (f64::from(i32::MIN)..=f64::from(u32::MAX)).contains(&value);
    octal.or(fits.then_some((value as i64 as i32, len)))
}

/// Takes the number at the cursor, unless it runs on into a word, as `90deg` does.
#[inline(always)]
pub(super) fn number<T: Number>(lexer: &mut Lexer) -> Option<T> {
    let bytes = lexer.text.as_bytes().get(lexer.pos..)?;
    let (value, len) = T::parse(bytes)?;
    if bytes.get(len).is_some_and(|&next| is_word_byte(next)) {
        return None;
    }
    lexer.pos += len;
    Some(value)
}

/// The length of a `nan`, an `inf` or a number too large to hold, as C programs print them.
fn non_finite(rest: &str) -> Option<usize> {
    let (value, len) = fast_float2::parse_partial::<f32, _>(rest).ok()?;
    (!value.is_finite() && !rest.as_bytes().get(len).is_some_and(|&next| is_word_byte(next))).then_some(len)
}

/// Takes a number that is not finite, which reads as 0 as it does in Coin3D.
#[cold]
pub(super) fn take_non_finite(lexer: &mut Lexer) -> Option<Note> {
    let span = lexer.pos..lexer.pos + non_finite(lexer.rest())?;
    lexer.pos = span.end;
    let message =
        format!("{} is not a finite number, and is read as 0", hints::quote(&lexer.text[span.clone()]));
    Some(Note::warning(span, message))
}

/// The list as it was before an edit.
pub(super) struct Before<'a, T> {
    pub array: &'a Rc<Array<T>>,
    /// Where its opening bracket stood.
    pub start: usize,
    pub change: &'a Change,
}

/// Reads the list whose `[` is at the cursor. `buffer` is scratch space.
pub(super) fn list<T: Number>(
    lexer: &mut Lexer,
    buffer: &mut Vec<T>,
    before: Option<Before<T>>,
    stops_at: &dyn Fn(usize) -> bool,
    notes: &mut Vec<Note>,
) -> Numbers<T> {
    let start = lexer.pos;
    let mut marks = Vec::new();
    // The old marks that follow the edit, as they now stand in the text.
    let mut later: Vec<Mark> = Vec::new();
    buffer.clear();
    lexer.pos += 1;
    if let Some(Before { array, start: old_start, change }) = before {
        if let Some(len) = array.clean_len.filter(|len| change.spares(old_start..old_start + len)) {
            lexer.pos = start + len;
            return Numbers::Shared(array.clone());
        }
        marks.extend(array.marks.iter().take_while(|mark| change.spares(old_start..old_start + mark.offset)));
        if let Some(Mark { offset, count }) = marks.pop() {
            buffer.reserve(array.values.len() + MARK_EVERY);
            buffer.extend_from_slice(&array.values[..count]);
            lexer.pos = start + offset;
        }
        if array.clean_len.is_some() {
            let after = array.marks.iter().filter(|mark| old_start + mark.offset >= change.old_end);
            later.extend(after.map(|&mark| Mark { offset: change.forward(old_start + mark.offset), ..mark }));
        }
    }

    let mut later = &later[..];
    let mut faults = 0;
    let mut next_mark = if lexer.pos > start + 1 { 0 } else { MARK_EVERY };
    let closed = loop {
        read_run(lexer, buffer, next_mark, later.first().map_or(usize::MAX, |mark| mark.offset));
        let byte = lexer.peek();
        later = &later[later.iter().take_while(|mark| mark.offset < lexer.pos).count()..];
        if let (Some(first), Some(Before { array, start: old_start, change })) = (later.first(), &before)
            && let Some(len) = array.clean_len.filter(|_| first.offset == lexer.pos)
        {
            let moved = |mark: &Mark| Mark {
                offset: mark.offset - start,
                count: mark.count - first.count + buffer.len(),
            };
            marks.extend(later.iter().map(moved).filter(|_| faults == 0));
            buffer.extend_from_slice(&array.values[first.count..]);
            lexer.pos = change.forward(old_start + len);
            break true;
        }
        let offset = lexer.pos - start;
        if let Some(value) = number(lexer) {
            if buffer.len() >= next_mark {
                marks.extend((faults == 0).then_some(Mark { offset, count: buffer.len() }));
                next_mark = buffer.len() + MARK_EVERY;
                lexer.stop_if(stops_at);
                if next_mark > buffer.capacity() && buffer.len() >= LONG {
                    // Growing by doubling would copy a long list several times, and leave holes in memory.
                    let rest = memchr::memchr(b']', lexer.rest().as_bytes()).unwrap_or(0);
                    let expected = rest as f64 * buffer.len() as f64 / offset as f64;
                    buffer.reserve_exact((expected * 1.02) as usize + buffer.len() / 8);
                }
            }
            buffer.push(value);
        } else if matches!(byte, b',' | b']') {
            lexer.pos += 1;
            if byte == b']' {
                break true;
            }
        } else if let Some(note) = fault(lexer, buffer) {
            faults += 1;
            notes.extend((faults <= MAX_NOTES).then_some(note));
        } else {
            notes.push(hints::unclosed_bracket(start));
            break false;
        }
    };

    if buffer.len() <= 4 {
        return buffer[..].into();
    }
    // Copying a short list keeps the buffer for the next one; a long one takes it along.
    let mut values = if buffer.len() < LONG { buffer.clone() } else { std::mem::take(buffer) };
    values.shrink_to_fit();
    Numbers::Shared(Rc::new(Array {
        values,
        marks,
        clean_len: (closed && faults == 0).then(|| lexer.pos - start),
    }))
}

/// The hot loop: plain numbers between commas and spaces, up to a count or a position.
#[inline(never)]
fn read_run<T: Number>(lexer: &mut Lexer, buffer: &mut Vec<T>, max_count: usize, max_pos: usize) {
    let mut cursor = *lexer;
    let bytes = cursor.text.as_bytes();
    while buffer.len() < max_count {
        while bytes.get(cursor.pos).is_some_and(|&byte| byte <= b' ' || byte == b',') {
            cursor.pos += 1;
        }
        if cursor.pos >= max_pos {
            break;
        }
        let Some(value) = number(&mut cursor) else { break };
        buffer.push(value);
    }
    lexer.pos = cursor.pos;
}

/// Passes a token that does not belong in the list. `None` when the list has plainly ended.
#[cold]
fn fault<T: Number>(lexer: &mut Lexer, buffer: &mut Vec<T>) -> Option<Note> {
    if let Some(note) = take_non_finite(lexer) {
        buffer.push(T::default());
        return Some(note);
    }
    let mut ahead = *lexer;
    let (token, span) = ahead.token();
    // A word before a bracket or a brace is the next field or node.
    if matches!(token, Token::End | Token::Mark(b'}'))
        || lexer.at_node()
        || (token == Token::Word && ahead.peek() == b'[')
    {
        return None;
    }
    lexer.pos = span.end;
    // A spoilt number keeps its place, so that those after it keep theirs.
    buffer.extend((token == Token::Number).then(T::default));
    Some(hints::expected(lexer.text, span, &format!("a {}", T::NOUN)))
}

impl<T> Numbers<T> {
    /// The spans of the numbers from number `first` on, given the offset of the value in the text.
    pub fn spans<'a>(
        &self,
        text: &'a str,
        start: usize,
        first: usize,
    ) -> impl Iterator<Item = Range<usize>> + use<'a, T> {
        let mark = self.last_mark(|mark| mark.count <= first);
        let mut lexer = Lexer::at(text, start + mark.offset);
        let tokens = std::iter::from_fn(move || Some(lexer.token()).filter(|token| token.0 != Token::End));
        let numbers = tokens.filter(|token| token.0 == Token::Number).map(|token| token.1);
        numbers.take(self.len() - mark.count).skip(first - mark.count)
    }

    /// The index of the number at or after `offset`, given the offset of the value in the text.
    pub fn index_at(&self, text: &str, start: usize, offset: usize) -> Option<usize> {
        let first = self.last_mark(|mark| start + mark.offset <= offset).count;
        Some(first + self.spans(text, start, first).position(|span| span.end >= offset)?)
    }

    fn last_mark(&self, precedes: impl Fn(&Mark) -> bool) -> Mark {
        let marks = if let Self::Shared(array) = self { &array.marks[..] } else { &[] };
        marks[..marks.partition_point(precedes)].last().copied().unwrap_or(Mark { offset: 0, count: 0 })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5000, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_short_way_reads_what_the_library_reads(number in "-?[0-9]{1,5}(\\.0{0,7}[0-9]{0,9})?(e-?[0-9])?") {
            let text = format!("{number},                ");
            let bits = |found: Option<(f32, usize)>| found.map(|(value, len)| (value.to_bits(), len));
            prop_assert_eq!(bits(f32::parse(text.as_bytes())), bits(any_float(text.as_bytes())));
        }
    }
}
