//! Text that a tool has written and may write again: a header comment, and the rest of its group.

use std::ops::Range;

use flate2::Crc;

use super::comments::{self, Comment};
use crate::document::Document;
use crate::edit::{Declined, Outcome, Source};
use crate::scene::{Located, Path};
use crate::schema::Category;
use crate::syntax::{Dialect, Flags, Lexer, Token, quote};

/// Of the formats of all headers.
const VERSION: &str = "1";
/// Starts each further line of a header.
const MORE: &str = "# @ ";
const WIDTH: usize = 60;
const SUM: &str = "sum";

/// `# @tag VERSION name key=value key="a value"`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Header {
    pub name: String,
    pub values: Vec<(String, String)>,
}

impl Header {
    /// The header that starts with a comment, and where it ends.
    pub fn read(source: &Source, comment: &Comment) -> Result<(Self, usize), String> {
        let (mut words, mut end) = (comment.words.clone(), comment.span.end);
        while let Some(more) = source.text[end..].trim_start().strip_prefix(MORE) {
            let line = more.split(['\n', '\r']).next().unwrap_or_default();
            (words, end) = (words + " " + line, source.text.len() - more.len() + line.len());
        }
        let mut quoted = false;
        let parts = words.split(|c: char| {
            quoted ^= c == '"';
            !quoted && c.is_whitespace()
        });
        let mut parts = parts.filter(|part| !part.is_empty());
        if parts.next() != Some(VERSION) {
            return Err(format!("this version of ivlab reads only format {VERSION} of this comment"));
        }
        let name = parts.next().unwrap_or_default().into();
        let pair = |part: &str| match part.split_once('=') {
            Some((key, value)) => Ok((key.into(), value.trim_matches('"').into())),
            None => Err(format!("expected key=value, but found {}", quote(part))),
        };
        Ok((Self { name, values: parts.map(pair).collect::<Result<_, _>>()? }, end))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.values.iter().find(|pair| pair.0 == key).map(|pair| &*pair.1)
    }

    pub fn write(&self, tag: &str) -> String {
        let mut text = format!("# {tag} {VERSION} {}", self.name);
        for (key, value) in &self.values {
            let mark = if value.contains(' ') { "\"" } else { "" };
            let pair = format!("{key}={mark}{value}{mark}");
            let is_full = text.lines().last().unwrap_or_default().len() + pair.len() >= WIDTH;
            text.extend(if is_full { ["\n", MORE, &pair] } else { ["", " ", &pair] });
        }
        text
    }

    /// The header, with the checksum of `body`, and then that.
    pub fn over(mut self, tag: &str, body: &str) -> String {
        self.values.push((SUM.into(), checksum(body)));
        format!("{}\n{body}", self.write(tag)).trim_end().into()
    }
}

/// Of the tokens and comments, so that a new layout changes nothing.
pub(super) fn checksum(text: &str) -> String {
    let (mut lexer, mut tokens) = (Lexer::at(text, 0), String::with_capacity(text.len()));
    loop {
        match lexer.token_or_comment() {
            (Token::End, _) => break,
            (_, span) if &text[span.clone()] == "," => {}
            (_, span) => tokens.extend([text[span].trim_end(), " "]),
        }
    }
    let mut crc = Crc::new();
    crc.update(tokens.as_bytes());
    format!("{:08x}", crc.sum())
}

#[derive(Clone, Debug)]
pub struct Block {
    /// To the group.
    pub path: Path,
    pub at: Located,
    pub(super) header: Header,
    header_span: Range<usize>,
}

impl Block {
    /// The path to each group with a tag in it, and its block or what is wrong with that.
    pub(super) fn all(document: &mut Document, tag: &str) -> Vec<(Path, Result<Self, String>)> {
        let comments = comments::tagged(document, tag);
        let read = |comment: &Comment| {
            let (at, path) = (comment.at.clone(), comment.path.clone());
            if path.0.is_empty() || at.node.is_link() || at.node.kind.spec().category != Category::Grouping {
                return Err(format!("{tag} must stand directly inside a group"));
            }
            let source = Source::of(document, &comment.file).map_err(|declined| declined.0)?;
            let (header, end) = Header::read(&source, comment)?;
            Ok(Self { path, at, header, header_span: comment.span.start..end })
        };
        let both = |comment: &Comment| {
            (comment.path.clone(), read(comment).map_err(|cause| comment.fault(document, &cause)))
        };
        comments.iter().map(both).collect()
    }

    /// The settings, which are all of the header's values but the checksum.
    pub(super) fn settings(&self) -> impl Iterator<Item = &(String, String)> {
        self.header.values.iter().filter(|pair| pair.0 != SUM)
    }

    fn body(&self, source: &Source) -> Range<usize> {
        let start = self.header_span.end;
        start..start + source.slice(start..self.at.span().end - 1).trim_end().len()
    }

    pub fn is_changed_by_hand(&self, document: &Document) -> bool {
        let sum =
            Source::of(document, &self.at.file).map(|source| checksum(source.slice(self.body(&source))));
        self.header.get(SUM) != sum.as_deref().ok()
    }

    /// Declines if writing the block anew would lose what someone has typed.
    pub(super) fn guard(&self, document: &Document, discard: bool) -> Result<(), Declined> {
        let line = Source::around(document, &self.at)?.line(self.header_span.start);
        if self.at.node.flags.contains(Flags::UNCLOSED) {
            return Err(Declined(format!("The group around line {line} has no closing brace.")));
        }
        if !discard && self.is_changed_by_hand(document) {
            return Err(Declined(format!(
                "What follows line {line} was changed by hand, and is left as it is."
            )));
        }
        Ok(())
    }

    pub(super) fn replace(&self, document: &Document, text: &str) -> Outcome {
        let source = Source::around(document, &self.at)?;
        let (span, indent) =
            (self.header_span.start..self.body(&source).end, source.indent(self.header_span.start));
        // An empty body ends in the header, which must not swallow a closing brace.
        let tail = if source.line_rest(span.end).is_none() { source.new_line(indent) } else { String::new() };
        Ok(vec![source.edit(span, source.indented(text, indent) + &tail)])
    }

    /// Takes the header out, which leaves ordinary nodes.
    pub fn detach(&self, document: &Document) -> Outcome {
        Ok(vec![Source::around(document, &self.at)?.removal(self.header_span.clone())])
    }
}

/// Declines for a VRML file, in which the nodes that the tools write would be unknown.
pub(super) fn need_inventor(document: &mut Document, file: &str) -> Result<(), Declined> {
    match document.tree(file).map(|tree| tree.dialect) {
        Some(Dialect::Vrml1 | Dialect::Vrml97) => {
            Err("This tool writes Inventor nodes, and the file is VRML. Convert it to Inventor first.".into())
        }
        _ => Ok(()),
    }
}

/// `head { ... }` around lines that have no indentation.
pub(super) fn nested(head: &str, lines: &str) -> String {
    format!("{head} {{\n  {}\n}}", lines.replace('\n', "\n  "))
}
