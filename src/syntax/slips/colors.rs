//! Colours as web pages and paint programs write them: `red`, `#ff0000`, `rgb(255, 0, 0)` and `255 0 0`.

use std::ops::Range;

use super::{MAX_LINE, Mend, Slip};
use crate::schema::Field;
use crate::syntax::lexer::{Lexer, Token};
use crate::syntax::{Note, array, quote};

/// The everyday names. Any other word is only told what a colour is.
const NAMES: [(&str, [f32; 3]); 14] = [
    ("black", [0.0, 0.0, 0.0]),
    ("white", [1.0, 1.0, 1.0]),
    ("grey", [0.5, 0.5, 0.5]),
    ("gray", [0.5, 0.5, 0.5]),
    ("red", [1.0, 0.0, 0.0]),
    ("green", [0.0, 1.0, 0.0]),
    ("blue", [0.0, 0.0, 1.0]),
    ("yellow", [1.0, 1.0, 0.0]),
    ("cyan", [0.0, 1.0, 1.0]),
    ("magenta", [1.0, 0.0, 1.0]),
    ("orange", [1.0, 0.5, 0.0]),
    ("purple", [0.5, 0.0, 0.5]),
    ("brown", [0.6, 0.3, 0.1]),
    ("pink", [1.0, 0.75, 0.8]),
];

fn from_bytes(channels: [f32; 3]) -> [f32; 3] {
    channels.map(|channel| (channel / 255.0 * 1000.0).round() / 1000.0)
}

fn hexadecimal(digits: &str) -> Option<[f32; 3]> {
    let value = u32::from_str_radix(digits, 16).ok()?;
    let channel = |place: u32| match digits.len() {
        3 => Some((value >> (4 * place) & 0xf) * 0x11),
        6 => Some(value >> (8 * place) & 0xff),
        _ => None,
    };
    Some(from_bytes([channel(2)?, channel(1)?, channel(0)?].map(|byte| byte as f32)))
}

/// The colour that a text starts with, and the length of its spelling.
fn spelled(text: &str) -> Option<([f32; 3], usize)> {
    let quotes = usize::from(text.starts_with('"'));
    let has_hash = text[quotes..].starts_with('#');
    let mut lexer = Lexer::at(text, quotes + usize::from(has_hash));
    let word = lexer.word();
    let color = match word.strip_prefix("0x") {
        _ if has_hash => hexadecimal(word)?,
        Some(digits) if digits.len() == 6 => hexadecimal(digits)?,
        _ if word.eq_ignore_ascii_case("rgb") && lexer.eat(b'(') => {
            let mut channel = || {
                lexer.eat(b',');
                text[lexer.token().1].parse().ok().filter(|value| (0.0..=255.0).contains(value))
            };
            let channels: [f32; 3] = [channel()?, channel()?, channel()?];
            lexer.eat(b')').then_some(())?;
            if channels.iter().any(|&channel| channel > 1.0) { from_bytes(channels) } else { channels }
        }
        _ => match NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)) {
            Some(&(_, color)) => color,
            None => hexadecimal(word).filter(|_| word.len() == 6)?,
        },
    };
    (quotes == 0 || lexer.byte(0) == b'"').then_some((color, lexer.pos + quotes))
}

/// The colours in other spellings in the value that starts after `start`, and where that value ends. To
/// the grammar `#ff0000` starts a comment, so this is only asked about a value that is faulty or empty.
fn find(text: &str, start: usize) -> Option<(Vec<Mend>, usize)> {
    let (mut lexer, mut found) = (Lexer::at(text, start), Vec::new());
    let (mut in_list, mut has_numbers) = (false, false);
    loop {
        let (token, span) = lexer.token_or_comment();
        let here = Lexer::at(text, span.start);
        let is_number = array::number::<f32>(&mut { here }).is_some();
        let is_meant = |&(_, len): &(_, usize)| match token {
            Token::Comment if span.len() > MAX_LINE => false,
            // Programs number the rows of a list, as in `1 0 0, #100`.
            Token::Comment if in_list => {
                !has_numbers || here.rest()[len..].trim_start_matches(' ').starts_with([',', ']'])
            }
            Token::Comment => !matches!(lexer.lookahead().0, Token::Number | Token::Mark(b'[')),
            _ => !is_number && !here.at_node(),
        };
        match (spelled(here.rest()).filter(is_meant), token) {
            (Some(([r, g, b], len)), _) => {
                lexer.pos = span.start + len;
                found.push((span.start..lexer.pos, format!("{r} {g} {b}")));
                if !in_list {
                    return Some((found, lexer.pos));
                }
            }
            (_, Token::Comment) => {}
            (_, Token::Mark(b'[')) if !in_list => in_list = true,
            (_, Token::Mark(b']')) if in_list => return Some((found, lexer.pos)),
            (_, Token::Mark(b',') | Token::Number) if in_list => has_numbers |= is_number,
            _ => return None,
        }
    }
}

/// The note for a value that has colours in another spelling, and where the value ends.
pub fn spelled_color(text: &str, start: usize) -> Option<(Note, usize)> {
    let (found, end) = find(text, start)?;
    let (span, right) = found.into_iter().next()?;
    let message = format!("{} is no colour that a scene knows", quote(&text[span.clone()]));
    Some((Note::error(span, message).hint(format!("it comes to `{right}`; {}", Slip::Colors.hint())), end))
}

/// Whether a colour field holds something, and nothing that is worth a second look.
#[inline]
pub fn is_plain_color(field: Field, channels: &[f32]) -> bool {
    // A diffuse colour that is too bright turns dark. Others only saturate, so their first few are enough.
    let (count, most) = if wraps(field) { (usize::MAX, 1.002) } else { (48, 10.0) };
    !channels.is_empty() && channels.iter().take(count).all(|&channel| channel <= most)
}

fn wraps(field: Field) -> bool {
    matches!(field, Field::diffuseColor | Field::rgb)
}

/// The warning for a colour that is not plain, at its field's name. A light may be too bright on purpose.
pub fn bright_color(text: &str, name: Range<usize>, field: Field, channels: &[f32]) -> Option<Note> {
    let are_bytes = channels.iter().all(|channel| channel.fract() == 0.0 && (0.0..=255.0).contains(channel));
    let message = match wraps(field) {
        true => "a colour runs from 0 to 1, and what is more wraps around".into(),
        false if are_bytes => format!("{} is a colour, which runs from 0 to 1", quote(&text[name.clone()])),
        false => return None,
    };
    Some(Note::warning(name, message).hint("divide values from 0 to 255 by 255"))
}

pub(super) fn mends(text: &str) -> Vec<Mend> {
    let values = Slip::Colors.values(text).into_iter();
    values.filter_map(|start| find(text, start)).flat_map(|(found, _)| found).collect()
}
