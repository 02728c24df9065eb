//! What the parser says of a fault in a node's frame, and how it finds its place again.

use super::hints::{self, quote};
use super::lexer::{Lexer, Token};
use super::parser::{Open, Parser};
use super::slips::{self, Slip};
use super::{Child, MAX_DEPTH, Note};
use crate::schema::{Element, Kind};

/// After this many errors, the rest of a text is not read.
const MAX_ERRORS: usize = 10_000;

pub(super) const UNKNOWN: &str = "unknown node type";
pub(super) const UNCLOSED: &str = "this `{` is never closed";

impl<'a> Parser<'a> {
    /// Ends the reading, if there have been too many errors.
    #[cold]
    pub fn weigh_errors(&mut self, open: &mut Open) {
        let before = self.errors;
        self.errors += std::mem::take(&mut open.errors);
        if before < MAX_ERRORS && self.errors >= MAX_ERRORS {
            let message =
                format!("the text has {MAX_ERRORS} errors by here, which is the limit; the rest is not read");
            open.notes.push(Note::error(self.lexer.pos..self.lexer.pos, message));
            self.lexer.pos = self.lexer.text.len();
        }
    }

    /// Takes a name with spaces or quotes after the keyword that ends at `start`, if there is one.
    #[cold]
    pub fn loose_name(&mut self, open: &mut Open<'a>, start: usize) -> bool {
        let text = self.lexer.text;
        let Some(note) = slips::loose_name(text, start) else { return false };
        // A `USE` that is written in the same way then finds the node.
        open.name = open.name.or(Some(text[note.span.clone()].trim_matches('"')));
        self.lexer.pos = note.span.end;
        open.note(note);
        true
    }

    /// Adds the notes that can be given only once the node has ended.
    #[cold]
    pub fn judge(&mut self, open: &mut Open, brace: usize) {
        if open.kind == Kind::VRMLScript {
            let note = Note::warning(open.start..brace, "this Script is kept, and never run");
            open.note(note.hint("what it would set keeps the value that the file gives"));
        }
        if let Some(name) = open.type_name.filter(|_| open.kind == Kind::Unknown) {
            let end = self.lexer.text[open.start..brace]
                .rfind(name)
                .map_or(brace, |at| open.start + at + name.len());
            let hint = open.described.then(|| {
                "it is kept, and drawn as its `alternateRep`, its `isA` type or the type that it plainly extends".into()
            });
            let note = Note::warning(end - name.len()..end, format!("{UNKNOWN} {}", quote(name)));
            open.notes.insert(0, note.maybe_hint(hint));
        }
        if !open.closed {
            let hint = if open.takes_children() || open.kind.child_field().is_some() || self.lexer.at_end() {
                "add a `}` where the node ends".into()
            } else {
                format!(
                    "{} holds no children, so a `}}` must come before the next node",
                    quote(self.name_of(open.kind))
                )
            };
            open.notes.push(Note::error(brace..brace + 1, UNCLOSED).hint(hint));
        }
    }

    /// Reports what can start neither a field nor a node, and goes on to what can.
    #[cold]
    pub fn stray(&mut self, open: &mut Open) {
        let (token, span) = self.lexer.lookahead();
        let last = self.stacks.entries[open.first_entry..].last().filter(|_| token == Token::Number);
        let note = match (token, last) {
            (Token::Mark(b'{'), _) => Note::error(span.clone(), "this `{` has no node type before it"),
            (Token::Text(false), _) => {
                Note::error(span.clone(), "this string is never closed").hint("end it with `\"`")
            }
            (_, Some(entry)) => {
                let name = entry.field.as_str().unwrap_or("the field");
                let ty = open.kind.field(entry.field).map(|spec| spec.ty);
                let is_color = ty.is_some_and(|ty| ty.element == Element::Color);
                let mut after = Lexer::at(self.lexer.text, span.end);
                after.eat(b',');
                let hint = if slips::has_pairs(self.lexer.text, open.start + entry.value_start as usize) {
                    Slip::Commas.hint()
                } else if is_color && after.token().0 != Token::Number {
                    "a colour has three numbers, and a Material's `transparency` makes it clear"
                } else if ty.is_some_and(|ty| ty.many) {
                    "put several values between `[` and `]`"
                } else {
                    "remove it, or put a field's name before it"
                };
                Note::error(span.clone(), format!("`{name}` has too many numbers")).hint(hint)
            }
            (Token::Number, None) if !open.takes_children() && open.has_room() => {
                hints::expected(self.lexer.text, span.clone(), "a field")
                    .maybe_hint(hints::nameless_numbers(open.kind, self.lexer))
            }
            _ => hints::expected(
                self.lexer.text,
                span.clone(),
                if open.takes_children() { "a node" } else { "a field" },
            ),
        };
        if token == Token::Mark(b'{') && open.takes_children() && self.depth < MAX_DEPTH {
            // It still pairs with a closing brace, so the nodes in it are read as a group's.
            let mut block = self.open(Kind::Group, span.start);
            block.note(note);
            self.lexer.pos = span.end;
            self.depth += 1;
            self.body(&mut block);
            self.depth -= 1;
            let node = self.close(block);
            self.stacks.children.push(Child { start: open.offset(span.start), node });
            return;
        }
        open.note(note);
        self.lexer.pos = span.end;
        self.skip_to_word();
        self.weigh_errors(open);
    }

    /// Passes all up to the next word or brace.
    pub fn skip_to_word(&mut self) {
        loop {
            let (token, span) = self.lexer.lookahead();
            if matches!(token, Token::Word | Token::End | Token::Mark(b'{' | b'}')) {
                return;
            }
            self.lexer.pos = span.end;
        }
    }

    /// Passes the rest of a block whose opening brace has been taken.
    pub fn skip_block(&mut self) {
        let mut depth = 1usize;
        while depth > 0 {
            match self.lexer.token().0 {
                Token::Mark(b'{') => depth += 1,
                Token::Mark(b'}') => depth -= 1,
                Token::End => return,
                _ => {}
            }
        }
    }
}
