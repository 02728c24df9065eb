//! What other languages and the blackboard allow: their comments, their punctuation, suffixes and sums.

use std::f64::consts::PI;
use std::ops::Range;

use super::{Mend, Slip};
use crate::schema::{Field, Kind, Scalar};
use crate::syntax::lexer::{Lexer, Token, is_word_byte};
use crate::syntax::{Note, quote};

const BLANKS: [char; 3] = [' ', '\t', '\u{a0}'];

pub(super) fn note(text: &str, slip: Slip, (span, right): Mend) -> Note {
    let found = &text[span.clone()];
    let (len, fault, hint) = match slip {
        Slip::Comments => (2, "starts no comment in a scene", slip.hint().into()),
        Slip::Sums | Slip::Suffixes => {
            (found.len(), "is no plain number", format!("it comes to `{right}`; {}", slip.hint()))
        }
        _ => (1, "does not belong here", slip.hint().into()),
    };
    Note::error(span.start..span.start + len, format!("{} {fault}", quote(&found[..len]))).hint(hint)
}

/// The number in `1.5f`, `0L` or `2rad`.
pub fn without_suffix(word: &str) -> Option<&str> {
    let number = word.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let is_suffix = |suffix: &&str| suffix.eq_ignore_ascii_case(&word[number.len()..]);
    (["f", "d", "l", "u", "ul", "rad"].iter().any(is_suffix) && number.parse::<f32>().is_ok())
        .then_some(number)
}

/// All from `start` on, in order.
pub(super) fn find(text: &str, start: usize) -> Vec<(Slip, Mend)> {
    let fields = Kind::all().flat_map(|ty| ty.fields);
    let of_strings: Vec<Field> =
        fields.filter(|spec| spec.ty.element.scalar() == Scalar::Text).map(|spec| spec.field).collect();
    let last_block_end = text[start..].rfind("*/").map_or(0, |at| start + at);
    let (mut lexer, mut found) = (Lexer::at(text, start), Vec::new());
    let (mut last, mut field, mut closer) = (Token::End, None, None);
    loop {
        let (token, span) = lexer.token();
        let (word, rest) = (&text[span.clone()], &text[span.start..]);
        // A piece of a longer formula must not be worked out alone.
        let may_start_sum = match last {
            Token::Mark(mark) => b"[(,=:".contains(&mark),
            last => last != Token::Word || field.is_some(),
        };
        if may_start_sum && let Some((end, value)) = sum(text, span.start) {
            found.push((Slip::Sums, (span.start..end, value.to_string())));
            (lexer.pos, last, field) = (end, Token::Number, None);
            continue;
        }
        let is_idle = match token {
            Token::End => return found,
            Token::Mark(b':') => field.is_some(),
            Token::Mark(b'=') => field.is_some() && starts_value(lexer),
            Token::Mark(b';') => !lexer.at_number(),
            Token::Mark(b'(') => {
                closer = tuple_end(lexer);
                closer.is_some()
            }
            _ => closer == Some(span.start),
        };
        if is_idle {
            found.push((Slip::Punctuation, removal(text, span.clone())));
        } else if token == Token::Number {
            // A string needs no quotes, as in `string 3D`.
            let is_string = !word.contains('.') && field.is_some_and(|field| of_strings.contains(&field));
            let number = without_suffix(word).filter(|_| !is_string);
            found.extend(number.map(|number| (Slip::Suffixes, (span.clone(), number.into()))));
        } else if rest.starts_with("//") || rest.starts_with("/*") {
            let mend = comment(text, span.start, last_block_end);
            lexer.pos = mend.0.end;
            found.push((Slip::Comments, mend));
            continue;
        }
        (last, field) = (token, Field::named(word));
        // Names, and strings without quotes, may hold any of these marks.
        if matches!(word, "DEF" | "USE" | "ROUTE" | "TO") {
            lexer.peek();
            lexer.name(b",]");
        } else if field.is_some_and(|field| of_strings.contains(&field)) {
            field = field.filter(|_| !skip_bare_strings(&mut lexer));
        }
    }
}

/// Tells whether there were any. Several kinds of node have a field whose name elsewhere takes a string,
/// so what may be a number is left.
fn skip_bare_strings(lexer: &mut Lexer) -> bool {
    let mut ahead = *lexer;
    let in_list = ahead.eat(b'[');
    let start = lexer.pos;
    while (matches!(ahead.peek(), b'/' | b'.') || ahead.at_word()) && !ahead.name(b",]").is_empty() {
        *lexer = ahead;
        if !in_list {
            break;
        }
        ahead.eat(b',');
    }
    lexer.pos > start
}

/// Whether what follows a `=` is a value, and not even the beginning of a connection.
fn starts_value(mut lexer: Lexer) -> bool {
    let byte = lexer.peek();
    let is_constant = lexer.at_word() && !lexer.at_node() && {
        let word = { lexer }.word();
        word == "pi" || !word.bytes().any(|byte| byte.is_ascii_lowercase())
    };
    is_constant || lexer.at_number() || matches!(byte, b'(' | b'[' | b'"' | b'-') || byte >= 0x80
}

/// Where the `)` is, if the `(` before the cursor holds several numbers.
fn tuple_end(mut lexer: Lexer) -> Option<usize> {
    let (mut last, mut has_several) = (Token::End, false);
    for _ in 0..64 {
        let (token, span) = lexer.token();
        match token {
            Token::Mark(b')') => return has_several.then_some(span.start),
            Token::Mark(b'(' | b'{' | b'}' | b'|') | Token::Text(_) | Token::End => return None,
            Token::Word if last == Token::End => return None,
            Token::Number => has_several |= last == Token::Mark(b',') || last == Token::Number,
            _ => {}
        }
        last = token;
    }
    None
}

/// Takes a mark away, and leaves one space where it parted two words.
fn removal(text: &str, span: Range<usize>) -> Mend {
    let after = &text[span.end..];
    if text[..span.start].ends_with(BLANKS) {
        return (span.start..text.len() - after.trim_start_matches(BLANKS).len(), String::new());
    }
    let is_parted = text[..span.start].ends_with(['[', ','])
        || after.chars().next().is_none_or(|next| next.is_whitespace() || ",;]".contains(next));
    (span, if is_parted { "" } else { " " }.into())
}

/// The comment that starts at `start`, written with `#`.
fn comment(text: &str, start: usize, last_block_end: usize) -> Mend {
    let rest = &text[start + 2..];
    let is_block = text[start..].starts_with("/*") && last_block_end >= start + 2;
    let Some((inside, after)) = is_block.then(|| rest.split_once("*/")).flatten() else {
        let mut line = Lexer::at(text, start);
        line.skip_line();
        return (start..line.pos, ["#", &text[start + 2..line.pos]].concat());
    };
    let ends_line = after.trim_start_matches(BLANKS).chars().next().is_none_or(|c| c == '\n' || c == '\r');
    let lines = inside.trim_end_matches(BLANKS).replace('\n', "\n#");
    (start..text.len() - after.len(), ["#", &lines, if ends_line { "" } else { "\n" }].concat())
}

/// The end and the value of what starts at `start`, if that is a sum and not just a number.
fn sum(text: &str, start: usize) -> Option<(usize, f32)> {
    let (mut term, mut rest, mut is_plain) = factor(&text[start..])?;
    let mut total = 0.0;
    loop {
        let ahead = rest.trim_start_matches(BLANKS);
        let Some(sign) = ahead.chars().next() else { break };
        let after = &ahead[sign.len_utf8()..];
        // `1 -2` and even `1-2` are two numbers.
        let joins = after.starts_with(BLANKS) || (ahead.len() == rest.len() && (sign == '+' || !is_plain));
        match sign {
            '/' if after.starts_with(['/', '*']) => break,
            '*' | '×' | '/' => {}
            '+' | '-' if joins => {}
            '^' | '(' | '−' | '–' if joins || sign == '^' => return None,
            _ => break,
        }
        let (value, after, _) = factor(after.trim_start_matches(BLANKS))?;
        (total, term) = match sign {
            '+' => (total + term, value),
            '-' => (total + term, -value),
            '/' => (total, term / value),
            _ => (total, term * value),
        };
        (rest, is_plain) = (after, false);
    }
    // A comma between digits may be a decimal one.
    let is_digit = |c: char| c.is_ascii_digit();
    let is_cut = text[..start].strip_suffix(',').is_some_and(|before| before.ends_with(is_digit))
        || rest.strip_prefix(',').is_some_and(|after| after.starts_with(is_digit));
    let value = (total + term) as f32;
    (!is_plain && !is_cut && value.is_finite()).then_some((text.len() - rest.len(), value))
}

/// The value of `2`, `90°`, `-pi` or `2π`, the text after it, and whether it is a plain number.
fn factor(text: &str) -> Option<(f64, &str, bool)> {
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let digits = &text[..text.len() - rest.len()];
    let degree = PI / 180.0;
    let units = [("pi", PI), ("PI", PI), ("Pi", PI), ("π", PI), ("°", degree), ("deg", degree), ("%", 0.01)];
    let unit = units.into_iter().find_map(|(name, size)| Some((size, rest.strip_prefix(name)?)));
    let (size, rest) = unit.unwrap_or((1.0, rest));
    let count = if digits.is_empty() && size == PI { 1.0 } else { digits.parse().ok()? };
    (!rest.bytes().next().is_some_and(is_word_byte)).then_some((sign * count * size, rest, unit.is_none()))
}
