//! Typographic quotes and dashes, bullets, invisible characters and colour codes, outside strings and
//! comments. The private-use characters here stand for the bytes that Windows-1252 has for the same marks.

use std::ops::Range;

use super::{Mend, Slip};
use crate::schema::{Field, Kind};
use crate::syntax::lexer::{Lexer, Token, is_word_byte};
use crate::syntax::{Note, escaped_byte, quote};

const DOUBLE: [char; 11] = ['"', '“', '”', '„', '‟', '«', '»', '″', '\u{f784}', '\u{f793}', '\u{f794}'];
const SINGLE: [char; 6] = ['\'', '‘', '’', '‚', '\u{f791}', '\u{f792}'];
/// The marks that can end a string, by the mark that opens it.
pub const CLOSERS: [&[char]; 2] = [&DOUBLE, &SINGLE];
const DASHES: [char; 11] = ['−', '–', '—', '‐', '‑', '‒', '―', '﹣', '－', '\u{f796}', '\u{f797}'];
const BULLETS: [char; 9] = ['•', '◦', '▪', '‣', '●', '·', '\u{f0a7}', '\u{f0b7}', '\u{f795}'];

/// Whether a character has no width.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || matches!(c, '\u{feff}' | '\u{f7ad}')
}

pub(super) fn note(text: &str, slip: Slip, span: Range<usize>) -> Note {
    let found = text[span.start..].chars().next().unwrap_or_default();
    let shown = escaped_byte(found).map_or(quote(&found.to_string()), |byte| format!("byte 0x{byte:02X}"));
    let message = match slip {
        Slip::Quotes => format!("{shown} is no quote that a scene knows"),
        Slip::Dashes => format!("expected a number, found {shown}"),
        Slip::Invisible => format!("the invisible character U+{:04X} cuts this in two", u32::from(found)),
        Slip::Codes => "the escape character starts a code that is no part of a scene".into(),
        _ => format!("expected a node or a field, found {shown}"),
    };
    Note::error(span.start..span.start + found.len_utf8(), message).hint(slip.hint())
}

/// All from `start` on, in order.
pub(super) fn find(text: &str, start: usize) -> Vec<(Slip, Mend)> {
    let (mut lexer, mut found) = (Lexer::at(text, start), Vec::new());
    let (mut last, mut in_expression) = ((Token::End, start..start), false);
    loop {
        let (token, span) = lexer.token();
        let gap = &text[last.1.end..span.start];
        if !gap.is_empty() && gap.chars().all(is_invisible) && is_cut(text, &last, &(token, span.clone())) {
            found.push((Slip::Invisible, (last.1.end..span.start, String::new())));
        }
        let rest = &text[span.start..];
        let first = rest.chars().next().unwrap_or_default();
        // A mark that touches the end of a word is part of a name, or of a string without quotes.
        let in_word = last.0 == Token::Word && gap.is_empty();
        if token == Token::Word {
            in_expression = &text[span.clone()] == "expression";
        }
        match token {
            Token::End => return found,
            Token::Text(true) if in_expression => {
                let dashes =
                    text[span.clone()].match_indices(DASHES).map(|(at, dash)| (span.start + at, dash.len()));
                found.extend(dashes.map(|(at, len)| (Slip::Dashes, (at..at + len, "-".into()))));
            }
            Token::Word if matches!(&text[span.clone()], "DEF" | "USE") => {
                lexer.peek();
                lexer.name(b".,]");
            }
            Token::Text(true) if curly_end(text, span.clone()).is_none() => {}
            Token::Text(_) => lexer.pos = string(text, span.start, &mut found).unwrap_or(lexer.pos),
            Token::Mark(b'[') if gap.ends_with('\x1b') => {
                let after = rest[1..].trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
                if let Some(after) = after.strip_prefix(['m', 'K']) {
                    lexer.pos = text.len() - after.len();
                    found.push((Slip::Codes, (span.start - 1..lexer.pos, String::new())));
                }
            }
            Token::Mark(_) if is_invisible(first) => {
                found.push((Slip::Invisible, (span.clone(), String::new())))
            }
            Token::Mark(_) if DASHES.contains(&first) || BULLETS.contains(&first) => {
                let after = text[span.end..]
                    .trim_start_matches(|c| matches!(c, ' ' | '\t' | '\u{a0}') || is_invisible(c));
                let whole = span.start..text.len() - after.len();
                let is_number = after.starts_with(|c: char| c.is_ascii_digit() || c == '.' || c == 'π')
                    || Lexer::at(after, 0).word().eq_ignore_ascii_case("pi");
                if DASHES.contains(&first) && is_number {
                    let is_name = in_word
                        && text[last.1.clone()].len() > 1
                        && Field::named(&text[last.1.clone()]).is_none();
                    found.extend((!is_name).then(|| (Slip::Dashes, (whole.clone(), "-".into()))));
                } else if !in_word {
                    found.push((Slip::Bullets, (whole.clone(), String::new())));
                }
                lexer.pos = whole.end;
            }
            Token::Mark(_) if !in_word && CLOSERS.iter().any(|marks| marks.contains(&first)) => {
                lexer.pos = string(text, span.start, &mut found).unwrap_or_else(|| {
                    found.push((Slip::Quotes, (span.clone(), "\"".into())));
                    span.end
                });
            }
            _ => {}
        }
        last = (token, span.start..lexer.pos);
    }
}

/// Whether two tokens with only invisible characters between them are the halves of one.
fn is_cut(text: &str, left: &(Token, Range<usize>), right: &(Token, Range<usize>)) -> bool {
    let (before, after) = (&text[left.1.clone()], &text[right.1.clone()]);
    let is_known = |word: &str| {
        matches!(word, "DEF" | "USE")
            || Kind::named(word).or(Kind::vrml_named(word)).is_some()
            || Field::named(word).is_some()
    };
    match left.0 {
        _ if !after.bytes().next().is_some_and(|byte| is_word_byte(byte) || byte == b'.') => false,
        Token::Word => !is_known(before) || is_known(&[before, after].concat()),
        token => matches!(token, Token::Number | Token::Mark(b'-' | b'+' | b'.')),
    }
}

/// The typographic quote that was meant to end a string. The string has then run on to the quote that
/// opens the next, which shows in a word right after it.
pub fn curly_end(text: &str, string_span: Range<usize>) -> Option<Range<usize>> {
    let mut found = Vec::new();
    text[string_span.end..].chars().next().filter(|&c| !c.is_whitespace() && !",]}#~=".contains(c))?;
    string(&text[..string_span.end], string_span.start, &mut found)?;
    found.pop().map(|(_, (span, _))| span)
}

/// Records the marks at both ends of the string that opens at `start`, and gives its end. `None` when
/// its line does not close it.
fn string(text: &str, start: usize, found: &mut Vec<(Slip, Mend)>) -> Option<usize> {
    let line =
        text[start..].char_indices().take(super::MAX_LINE).take_while(|(_, c)| !matches!(c, '\n' | '\r'));
    let opener = text[start..].chars().next()?;
    let closers = CLOSERS.into_iter().find(|marks| marks.contains(&opener))?;
    // An apostrophe has a letter after it, and a quotation inside a string has a mark before it.
    let mut depth = 0;
    let (at, closer) = line.skip(1).find(|&(at, c)| {
        let after = text[start + at + c.len_utf8()..].chars().next();
        let is_last = after.is_none_or(|next| next.is_whitespace() || matches!(next, ',' | ']' | '}' | '#'));
        let is_mark = closers.contains(&c) && !text[..start + at].ends_with('\\');
        depth += i32::from(is_mark && !is_last && text[..start + at].ends_with(' '))
            - i32::from(is_mark && is_last);
        is_mark && is_last && depth < 0
    })?;
    for (at, mark) in [(start, opener), (start + at, closer)].into_iter().filter(|(_, mark)| *mark != '"') {
        found.push((Slip::Quotes, (at..at + mark.len_utf8(), "\"".into())));
    }
    Some(start + at + closer.len_utf8())
}
