//! Names with spaces or quotes, as in `DEF Left Arm Separator` and `USE "Left Arm"`.

use std::ops::Range;

use super::{Mend, Slip};
use crate::schema::Kind;
use crate::syntax::lexer::{Lexer, Token};
use crate::syntax::{Note, quote};

/// More words than this are not taken for one name.
const MAX_WORDS: usize = 6;

fn is_type(word: &str) -> bool {
    Kind::named(word).or(Kind::vrml_named(word)).is_some()
}

/// The name that starts at the cursor, if it is quoted, or is several words that a node follows.
fn span(mut lexer: Lexer) -> Option<Range<usize>> {
    let (text, start) = (lexer.text, lexer.pos);
    if let (Token::Text(true), quoted) = lexer.lookahead() {
        return Some(quoted).filter(|quoted| !text[quoted.clone()].contains(['\n', '\r']));
    }
    lexer.name(b"");
    let mut last = "";
    for _ in 0..MAX_WORDS {
        let end = lexer.pos;
        lexer.peek();
        let (at_node, on_new_line) = (lexer.at_node(), text[end..lexer.pos].contains(['\n', '\r']));
        let word = lexer.name(b"[]");
        // A type that has lost its braces is no part of the name, as in `DEF up Translation 0 1 0`.
        if matches!(word, "" | "DEF" | "USE") || (is_type(last) && (on_new_line || !at_node)) {
            return None;
        }
        if at_node || on_new_line {
            // Nor is a type that is still being typed, above the next node.
            let is_begun = on_new_line && Kind::all().any(|ty| ty.kind.vrml_name().starts_with(last));
            return (at_node && !last.is_empty() && !is_begun).then_some(start..end);
        }
        last = word;
    }
    None
}

/// The same, with the one word that should stand there.
fn find(lexer: Lexer) -> Option<Mend> {
    let span = span(lexer)?;
    let words = lexer.text[span.clone()].split(|c: char| !c.is_alphanumeric() && c != '_');
    let joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    let lead = if joined.chars().next()?.is_ascii_digit() { "_" } else { "" };
    Some((span, [lead, &joined].concat()))
}

/// The note for the name after the keyword that ends at `start`, if it has spaces or quotes.
pub fn loose_name(text: &str, start: usize) -> Option<Note> {
    let mut lexer = Lexer::at(text, start);
    lexer.peek();
    let (span, right) = find(lexer)?;
    let message = format!("{} cannot be a name", quote(&text[span.clone()]));
    Some(Note::error(span, message).hint(format!("make it {}; {}", quote(&right), Slip::Names.hint())))
}

/// Each such name where it is given, and where it is used.
pub(super) fn mends(text: &str) -> Vec<Mend> {
    let (mut lexer, mut mends) = (Lexer::at(text, 0), Vec::new());
    let mut given = std::collections::BTreeMap::new();
    loop {
        let (token, span) = lexer.token();
        let keyword = &text[span];
        if token == Token::End {
            return mends;
        } else if !matches!(keyword, "DEF" | "USE" | "ROUTE" | "TO") {
            continue;
        }
        let mend = if lexer.peek() == b'"' || keyword == "DEF" {
            find(lexer).inspect(|(span, right)| {
                given.insert(text[span.clone()].trim_matches('"'), right.clone());
            })
        } else {
            // Nothing tells where a used name ends, so the longest that has been given is meant.
            let rest = lexer.rest();
            let ends = rest.char_indices().take(200).chain((rest.len() < 200).then_some((rest.len(), ' ')));
            let ends = ends.filter(|(_, next)| !next.is_alphanumeric() && *next != '_');
            let known = |(len, _)| Some((lexer.pos..lexer.pos + len, given.get(&rest[..len])?.clone()));
            ends.filter_map(known).last()
        };
        match &mend {
            Some((span, _)) => lexer.pos = span.end,
            None => _ = lexer.name(b".,]"),
        }
        mends.extend(mend);
    }
}
