//! Lays a text out afresh. It changes only spaces, line breaks and the commas among numbers.

use std::ops::Range;

use super::layout::{Layout, Rows, may_be_flat};
use super::lexer::{Lexer, Token};
use super::{Child, Entry, Node, Note, Severity, Tree, Value};
use crate::schema::{Element, Kind};

/// The text in ivlab's style, or its first error, since the meaning of such a text is unsure.
pub fn format(text: &str) -> Result<String, Note> {
    let tree = Tree::parse(text);
    if let Some(error) = tree.notes(text).into_iter().find(|note| note.severity == Severity::Error) {
        return Err(error);
    }
    let line_end = match text.find(['\n', '\r']).map(|at| &text.as_bytes()[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    };
    let mut formatter = Formatter { text, pos: 0, layout: Layout::new(line_end) };
    formatter.body(&tree.root, 0, text.len());
    Ok(formatter.layout.finish())
}

/// The tree says where things start and end. The words come from the text, so that what the tree
/// leaves out is kept too.
struct Formatter<'a> {
    text: &'a str,
    /// The end of what has been written.
    pos: usize,
    layout: Layout,
}

enum Part<'a> {
    Entry(&'a Entry),
    Child(&'a Child),
}

impl<'a> Formatter<'a> {
    /// The number of line ends from the cursor to `end`.
    fn line_ends(&self, end: usize) -> usize {
        let gap = &self.text.as_bytes()[self.pos..end];
        let ends = |at: usize| gap[at] == b'\n' || (gap[at] == b'\r' && gap.get(at + 1) != Some(&b'\n'));
        (0..gap.len()).filter(|&at| ends(at)).count()
    }

    /// Writes the comments at the cursor, and finds the token that follows them before `end`.
    fn peek(&mut self, end: usize) -> Option<(Token, Range<usize>)> {
        while !self.layout.spoilt() {
            let (token, span) = Lexer::at(&self.text[..end], self.pos).token_or_comment();
            if token != Token::Comment {
                return (token != Token::End).then_some((token, span));
            }
            let line_ends = self.line_ends(span.start);
            if line_ends > 1 {
                self.layout.blank_line();
            }
            self.layout.comment(self.text[span.clone()].trim_ascii_end(), line_ends == 0 && self.pos > 0);
            self.pos = span.end;
        }
        None
    }

    fn take(&mut self, span: Range<usize>) -> &'a str {
        self.pos = span.end;
        &self.text[span]
    }

    /// Starts a line for what stands at `start`, after a blank one if the text has any there.
    fn line(&mut self, start: usize) {
        if self.line_ends(start) > 1 {
            self.layout.blank_line();
        }
        self.layout.line();
    }

    /// Writes the tokens up to `end` on one line. Those that touch stay together, as a name's must.
    fn words(&mut self, end: usize) {
        let start = self.pos;
        while let Some((_, span)) = self.peek(end) {
            if span.start == self.pos && self.pos > start {
                self.layout.join();
            }
            let word = self.take(span);
            self.layout.word(word);
        }
    }

    /// Writes what the tree does not hold, such as declarations and unknown fields, in its own lines.
    fn loose(&mut self, end: usize, mut own_line: bool) {
        let (start, mut depth) = (self.pos, 0usize);
        while let Some((token, span)) = self.peek(end) {
            match token {
                Token::Mark(b',') => self.layout.join(),
                Token::Mark(b'~') => {}
                _ if own_line || self.line_ends(span.start) > 0 => {
                    self.line(span.start);
                    own_line = false;
                }
                _ if span.start == self.pos && self.pos > start => self.layout.join(),
                _ => {}
            }
            let word = self.take(span);
            let ends_line =
                || self.text[self.pos..end].trim_start_matches([' ', '\t']).starts_with(['\n', '\r']);
            match token {
                Token::Mark(b'[' | b'{') if depth > 0 || ends_line() => {
                    self.layout.open(word);
                    depth += 1;
                }
                Token::Mark(b']' | b'}') if depth > 0 => {
                    self.layout.close(word);
                    depth -= 1;
                }
                _ => self.layout.word(word),
            }
        }
        (0..depth).for_each(|_| self.layout.close(""));
    }

    /// Runs `write` on one line if all of it fits there, and otherwise again with its line breaks.
    fn flat_if_short(&mut self, write: impl Fn(&mut Self)) {
        let pos = self.pos;
        if let Some(before) = self.layout.try_flat() {
            write(self);
            if self.layout.fitted(before) {
                return;
            }
            self.pos = pos;
        }
        write(self);
    }

    fn node(&mut self, node: &Node, start: usize) {
        let end = start + node.len as usize;
        self.peek(end);
        if matches!(node.kind, Kind::Use | Kind::ROUTE) {
            self.pos = self.pos.max(start);
            self.words(end);
        } else if node.kind.is_statement() {
            self.proto(node, start, end);
        } else if may_be_flat(node) {
            self.flat_if_short(|this| this.block(node, start, end));
        } else {
            self.block(node, start, end);
        }
    }

    fn block(&mut self, node: &Node, start: usize, end: usize) {
        let mut head = Lexer::at(&self.text[..end], start);
        while !matches!(head.token().0, Token::Mark(b'{') | Token::End) {}
        self.pos = start;
        self.words(head.pos - 1);
        self.layout.open("{");
        self.pos = head.pos;
        self.body(node, start, end - 1);
        self.layout.close("}");
        self.pos = end;
    }

    /// The interface, and then the body or the addresses.
    fn proto(&mut self, node: &Node, start: usize, end: usize) {
        let (mut lexer, mut depth, mut bracket) = (Lexer::at(&self.text[..end], start), 0, start);
        loop {
            match lexer.token() {
                (Token::Mark(b'['), span) => {
                    bracket = if depth == 0 { span.start } else { bracket };
                    depth += 1;
                }
                (Token::Mark(b']'), _) if depth > 1 => depth -= 1,
                (Token::Mark(b']') | Token::End, _) => break,
                _ => {}
            }
        }
        self.pos = start;
        self.words(bracket);
        self.pos = bracket + 1;
        self.layout.open("[");
        self.body(node, start, lexer.pos - 1);
        self.layout.close("]");
        self.pos = lexer.pos;
        if node.kind == Kind::EXTERNPROTO {
            return self.loose(end, false);
        }
        self.peek(end);
        self.layout.open("{");
        self.pos = lexer.token().1.end;
        self.body(node, start, end - 1);
        self.layout.close("}");
        self.pos = end;
    }

    /// Writes the node's parts from the cursor up to `end`.
    fn body(&mut self, node: &Node, start: usize, end: usize) {
        // The entry of a connection starts where the entry of its field's value does.
        let own_start = |entry: &Entry| match entry.value {
            Value::Connection(_) => entry.value_start,
            _ => entry.start,
        };
        let entries = node.entries.iter().map(|entry| (own_start(entry), Part::Entry(entry)));
        let mut parts: Vec<_> =
            entries.chain(node.children.iter().map(|child| (child.start, Part::Child(child)))).collect();
        parts.sort_by_key(|part| part.0);
        for (offset, part) in parts {
            let at = start + offset as usize;
            if at < self.pos || at > end {
                continue;
            }
            self.loose(at, true);
            if self.layout.spoilt() {
                return;
            }
            if !matches!(part, Part::Entry(Entry { value: Value::Connection(_), .. })) {
                self.line(at);
                self.layout.field();
            }
            self.pos = at;
            match part {
                Part::Child(child) => self.node(&child.node, at),
                Part::Entry(entry) => self.entry(node, entry, start),
            }
        }
        self.loose(end, true);
    }

    fn entry(&mut self, node: &Node, entry: &Entry, start: usize) {
        let (value_start, end) = (start + entry.value_start as usize, start + entry.end as usize);
        self.words(value_start);
        if self.layout.spoilt() {
            return;
        }
        self.pos = value_start;
        let ty = node.field_type(entry.field);
        let count = match &entry.value {
            Value::Connection(connection) => {
                let source = start + connection.source.start as usize;
                self.words(source);
                self.node(&connection.source.node, source);
                self.words(end - connection.output.len());
                return self.words(end);
            }
            Value::Nodes(nodes) => return self.nodes(nodes, start, end),
            Value::None if node.kind.child_field() == Some(entry.field) => {
                let before = |offset: u32| node.children.partition_point(|child| child.start < offset);
                return self.nodes(&node.children[before(entry.value_start)..before(entry.end)], start, end);
            }
            Value::Floats(values) => values.len(),
            Value::Ints(values) => values.len(),
            Value::Texts(values) => values.len(),
            Value::None => 0,
        };
        let is_item = |token: Token| !matches!(token, Token::Mark(b'[' | b',' | b']'));
        let mut lexer = Lexer::at(&self.text[..end], value_start);
        let tokens = std::iter::repeat_with(|| lexer.token().0).take_while(|&token| token != Token::End);
        let items = tokens.filter(|&token| is_item(token)).try_fold(0, |count, token| {
            matches!(token, Token::Number | Token::Text(_) | Token::Word).then_some(count + 1)
        });
        // A value whose tokens are not simply its items, such as a bit mask, keeps its own commas.
        let Some(ty) =
            ty.filter(|_| items == Some(count) && !matches!(node.kind, Kind::Path | Kind::Instance))
        else {
            return self.loose(end, false);
        };
        let bracketed = self.text[value_start..end].starts_with('[');
        let block = bracketed || matches!(ty.element, Element::Matrix | Element::Image | Element::Image3);
        self.flat_if_short(|this| {
            let mut rows = Rows::new(entry.field, ty, count);
            if block {
                this.layout.open(if bracketed { "[" } else { "" });
            }
            while let Some((token, span)) = this.peek(end) {
                if is_item(token) && block && this.line_ends(span.start) > 1 {
                    this.layout.blank_line();
                }
                let word = this.take(span);
                if is_item(token) && block {
                    this.layout.item(&mut rows, word);
                } else if is_item(token) {
                    this.layout.word(word);
                }
            }
            if block {
                this.layout.close(if bracketed { "]" } else { "" });
            }
        });
    }

    fn nodes(&mut self, nodes: &[Child], start: usize, end: usize) {
        let bracketed = self.text[self.pos..end].starts_with('[');
        if bracketed {
            self.layout.open("[");
            self.pos += 1;
        }
        for child in nodes {
            let at = start + child.start as usize;
            self.loose(at, bracketed);
            if self.layout.spoilt() {
                return;
            }
            if bracketed {
                self.line(at);
            }
            self.node(&child.node, at);
        }
        self.loose(end - usize::from(bracketed), bracketed);
        if bracketed {
            self.layout.close("]");
            self.pos = end;
        }
    }
}
