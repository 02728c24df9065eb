//! Syntax colours, from the same lexer as the parser uses.

use std::ops::Range;

use super::lexer::{Lexer, Token};
use super::{Dialect, header, vrml};
use crate::schema::FieldType;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Highlight {
    Comment,
    /// `DEF` and `USE`, and VRML97's `PROTO`, `IS`, `ROUTE` and the rest.
    Keyword,
    /// What follows `DEF` or `USE`.
    Name,
    Type,
    Field,
    /// An enum value, `TRUE`, `FALSE` or `NULL`.
    Constant,
    Number,
    String,
}

impl Highlight {
    pub fn name(self) -> &'static str {
        match self {
            Self::Comment => "comment",
            Self::Keyword => "keyword",
            Self::Name => "name",
            Self::Type => "type",
            Self::Field => "field",
            Self::Constant => "constant",
            Self::Number => "number",
            Self::String => "string",
        }
    }
}

/// How far back the lexer starts. Only a string that is longer than this is coloured wrongly.
const RUN_UP: usize = 8 << 10;

/// The coloured spans that overlap `range`, in order.
pub fn highlight(text: &str, range: Range<usize>) -> Vec<(Range<usize>, Highlight)> {
    let start = match range.start.min(text.len()).checked_sub(RUN_UP) {
        Some(from) => {
            let run_up = &text.as_bytes()[from..from + RUN_UP];
            from + memchr::memchr2(b'\n', b'\r', run_up)
                .or_else(|| memchr::memchr(b' ', run_up))
                .unwrap_or(RUN_UP)
        }
        None => 0,
    };
    let mut lexer = Lexer::at(text, (start..).find(|&at| text.is_char_boundary(at)).unwrap_or(0));
    let is_vrml = header::find(text).is_some_and(|found| found.0 == Dialect::Vrml97);
    let mut spans: Vec<(Range<usize>, Highlight)> = Vec::new();
    while lexer.pos < range.end {
        let (token, span) = lexer.token_or_comment();
        let word = &text[span.clone()];
        let highlight = match token {
            Token::End => break,
            Token::Mark(_) => continue,
            Token::Comment => Highlight::Comment,
            Token::Number => Highlight::Number,
            Token::Text(_) => Highlight::String,
            Token::Word if matches!(word, "DEF" | "USE") => Highlight::Keyword,
            Token::Word if { lexer }.peek() == b'{' => Highlight::Type,
            Token::Word if matches!(word, "ROUTE" | "TO") => Highlight::Keyword,
            Token::Word if is_vrml && matches!(word, "PROTO" | "EXTERNPROTO" | "IS") => Highlight::Keyword,
            Token::Word if is_vrml && vrml::ACCESS.contains(&word) => {
                spans.push((span, Highlight::Keyword));
                continue;
            }
            Token::Word if is_vrml && FieldType::named(word).is_some() => Highlight::Type,
            Token::Word if word.starts_with(char::is_lowercase) => Highlight::Field,
            Token::Word => Highlight::Constant,
        };
        match spans.last_mut() {
            // One span for a line of numbers keeps a long list cheap to show.
            Some((last, Highlight::Number))
                if highlight == Highlight::Number
                    && text[last.end..span.start].bytes().all(|byte| matches!(byte, b' ' | b',')) =>
            {
                last.end = span.end
            }
            _ => spans.push((span, highlight)),
        }
        if highlight == Highlight::Keyword && { lexer }.token_or_comment().0 != Token::Comment {
            let mut ahead = lexer;
            ahead.peek();
            let len = ahead.name(name_stops(word)).len();
            if len > 0 {
                lexer = ahead;
                spans.push((lexer.pos - len..lexer.pos, Highlight::Name));
            }
        }
    }
    spans.retain(|(span, _)| span.end > range.start && span.start < range.end);
    spans
}

/// The length of a node's head, such as `DEF wheel Cylinder`, given the text from its start on.
pub fn head_len(text: &str) -> usize {
    let mut lexer = Lexer::at(text, 0);
    let keyword = lexer.word();
    if matches!(keyword, "DEF" | "USE" | "PROTO" | "EXTERNPROTO") {
        lexer.peek();
        lexer.name(name_stops(keyword));
    }
    if keyword == "DEF" {
        lexer.peek();
        lexer.word();
    }
    lexer.pos
}

/// What ends the name that follows a keyword.
fn name_stops(keyword: &str) -> &'static [u8] {
    match keyword {
        "DEF" => b"",
        "PROTO" | "EXTERNPROTO" => b"[",
        _ => b".,]",
    }
}
