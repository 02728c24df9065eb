//! Tells that a text's tree or a tree's text would be too large, before any of it is built.

use super::lexer::{Lexer, Token};
use super::{Node, Note, Value};

/// The most words and strings in one text. Each node and each field has one.
pub const MAX_WORDS: usize = 24_000_000;

/// No fewer than the words and strings, since it counts those in comments too. It takes a small part of
/// the time that reading does.
fn rough_count(bytes: &[u8]) -> usize {
    let is_letter = |byte: u8| ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte == b'_');
    let starts =
        |two: &[u8]| (is_letter(two[1]) & !is_letter(two[0]) & !two[0].is_ascii_digit()) | (two[1] == b'"');
    let block = |from: usize| {
        bytes[from..bytes.len().min(from + 129)].windows(2).map(|two| u8::from(starts(two))).sum::<u8>()
    };
    (0..bytes.len()).step_by(128).map(|from| usize::from(block(from))).sum()
}

/// The fewest bytes that the values below a node take as text.
pub fn least_size(node: &Node) -> usize {
    let own = node.entries.iter().map(|entry| match &entry.value {
        Value::Floats(values) => 2 * values.len(),
        Value::Ints(values) => 2 * values.len(),
        Value::Texts(texts) => texts.iter().map(|text| text.len() + 2).sum(),
        _ => 0,
    });
    own.chain(node.parts().map(|part| least_size(&part.node))).fold(0, usize::saturating_add)
}

pub(super) fn too_many_words(text: &str) -> Option<Note> {
    if text.len() < 2 * MAX_WORDS || rough_count(text.as_bytes()) <= MAX_WORDS {
        return None;
    }
    let mut lexer = Lexer::at(text, 0);
    let tokens = std::iter::from_fn(|| Some(lexer.token().0).filter(|&token| token != Token::End));
    tokens.filter(|token| matches!(token, Token::Word | Token::Text(_))).nth(MAX_WORDS)?;
    Some(Note::error(0..0, over_word_limit()))
}

pub(super) fn over_word_limit() -> String {
    format!("the file has more than {} million words, which is the limit", MAX_WORDS / 1_000_000)
}
