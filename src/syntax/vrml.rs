//! What VRML97 adds to the grammar: lists of children, PROTO, IS and ROUTE.
//!
//! No node's reading depends on a PROTO, or an edit could not reuse it. So the fields of a type that
//! the schema does not know are read by their looks, and the linker gives them their types.

use super::array;
use super::hints::{self, quote};
use super::lexer::{Lexer, Token};
use super::parser::{Open, Parser};
use super::slips::{self, Slip};
use super::values::AFTER_USE;
use super::{Binding, Child, Entry, Flags, MAX_DEPTH, Note, Value};
use crate::schema::{Element, Field, FieldType, Kind};

/// What starts each line of a PROTO's or a Script's interface.
pub(super) const ACCESS: [&str; 4] = ["field", "exposedField", "eventIn", "eventOut"];
/// Whole numbers up to this size pass through a float unchanged.
const EXACT: f32 = (1 << 24) as f32;

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn is_vrml97(&self) -> bool {
        self.flags.contains(Flags::VRML97)
    }

    pub(super) fn name_of(&self, kind: Kind) -> &'static str {
        if self.is_vrml97() { kind.vrml_name() } else { kind.name() }
    }

    /// The words with which something can start at the top of a file.
    pub(super) fn first_words(&self) -> impl Iterator<Item = &'static str> {
        let vrml = self.is_vrml97();
        let keywords = &["DEF", "USE", "ROUTE", "PROTO", "EXTERNPROTO"][..if vrml { 5 } else { 2 }];
        let types = Kind::all().filter(move |ty| ty.vrml || !vrml).map(|ty| self.name_of(ty.kind));
        types.chain(keywords.iter().copied())
    }

    /// Reads the field whose name has just been taken.
    #[inline]
    pub(super) fn vrml_field(&mut self, open: &mut Open, start: usize, name: &str) {
        let mut ahead = self.lexer;
        if ahead.peek() == b'I' && ahead.word() == "IS" && self.is_vrml97() {
            self.lexer = ahead;
            return self.binding(open, start, name);
        }
        match open.kind.field_named(name) {
            Some(spec) if Some(spec.field) == open.kind.child_field() => {
                self.children(open, start, spec.field)
            }
            Some(spec) => self.entry(open, start, spec.field, spec.ty),
            None if open.kind == Kind::VRMLScript && ACCESS.contains(&name) => {
                self.declaration(open, start, name).unwrap_or_else(|note| open.note(note));
            }
            None if open.kind == Kind::Instance => {
                if !self.statement(open, start, name) {
                    self.argument(open, start, name);
                }
            }
            None => self.unlisted_field(open, start, name),
        }
    }

    fn push_entry(&mut self, open: &Open, field: Field, start: usize, value_start: usize, value: Value) {
        let (start, value_start, end) =
            (open.offset(start), open.offset(value_start), open.offset(self.lexer.pos));
        self.stacks.entries.push(Entry {
            field,
            ignored: false,
            start,
            value_start: value_start.min(end),
            end,
            value,
        });
    }

    /// The nodes of a group's list become its children, and an entry with no value marks the list's place.
    fn children(&mut self, open: &mut Open, start: usize, field: Field) {
        let name_end = self.lexer.pos;
        self.lexer.peek();
        let value_start = self.lexer.pos;
        if self.lexer.eat(b'[') {
            self.list(open, Self::member);
        } else if let Err(note) = self.member(open) {
            open.note(note);
            self.lexer.pos = name_end;
        }
        self.push_entry(open, field, start, value_start, Value::None);
    }

    #[inline]
    fn member(&mut self, open: &mut Open) -> Result<(), Note> {
        let start = self.lexer.pos;
        let node = match self.lexer.at_word().then(|| self.reused()).flatten() {
            Some(node) => node,
            None if self.lexer.at_node() => self.node(AFTER_USE),
            None => {
                let word = self.lexer.word();
                if word == "NULL" || self.statement(open, start, word) {
                    return Ok(());
                }
                self.lexer.pos = start;
                return Err(hints::expected(self.lexer.text, self.lexer.lookahead().1, "a node or `]`"));
            }
        };
        self.stacks.children.push(Child { start: open.offset(start), node });
        Ok(())
    }

    /// A node that stands in a group as it would in Inventor's.
    #[cold]
    pub(super) fn bare_child(&mut self, open: &mut Open, start: usize, field: Field) {
        let field = field.as_str().unwrap_or_default();
        let note = Note::warning(start..self.lexer.pos, format!("this node stands outside `{field}`"));
        open.note(note.hint(format!("other programs need `{field} [ … ]` round it")));
        self.lexer.pos = start;
        let child = self.child(open, b",");
        self.stacks.children.push(child);
    }

    /// The next word, or a note that `what` is missing.
    fn expect_word(&mut self, what: &str) -> Result<&'a str, Note> {
        let mut ahead = self.lexer;
        ahead.peek();
        if !ahead.at_word() {
            return Err(hints::expected(ahead.text, ahead.lookahead().1, what));
        }
        self.lexer = ahead;
        Ok(self.lexer.word())
    }

    fn expect_mark(&mut self, mark: u8) -> Result<usize, Note> {
        match self.lexer.eat(mark) {
            true => Ok(self.lexer.pos - 1),
            false => Err(hints::expected(
                self.lexer.text,
                self.lexer.lookahead().1,
                &format!("`{}`", char::from(mark)),
            )),
        }
    }

    /// Reads what follows `IS`.
    fn binding(&mut self, open: &mut Open, start: usize, field: &str) {
        match self.expect_word("the name of one of the PROTO's fields") {
            Ok(name) => {
                let (start, end) = (open.offset(start), open.offset(self.lexer.pos));
                open.bindings.push(Binding { field: field.into(), name: name.into(), start, end });
            }
            Err(note) => open.note(note),
        }
    }

    /// Reads the rest of a line such as `field SFFloat radius 1`.
    fn declaration(&mut self, open: &mut Open, start: usize, access: &str) -> Result<(), Note> {
        let (text, span) = (self.lexer.text, self.lexer.lookahead().1);
        let ty = FieldType::named(&text[span.clone()])
            .ok_or_else(|| hints::expected(text, span.clone(), "a field type, such as `SFFloat`"))?;
        self.lexer.pos = span.end;
        let name = self.expect_word("a field's name")?;
        let field = open.declare(name, ty, access == "eventOut");
        let mut ahead = self.lexer;
        ahead.peek();
        if open.kind == Kind::VRMLScript && ahead.word() == "IS" {
            self.lexer = ahead;
            self.binding(open, start, name);
        } else if access.ends_with("ield") && open.kind != Kind::EXTERNPROTO {
            self.entry(open, start, field, ty);
        }
        Ok(())
    }

    /// Reads a field of a type that only a PROTO can define.
    fn argument(&mut self, open: &mut Open, start: usize, name: &str) {
        let mut ahead = self.lexer;
        let many = ahead.eat(b'[');
        while ahead.peek() == b',' {
            ahead.pos += 1;
        }
        let (token, span) = ahead.lookahead();
        let element = match (token, &ahead.text[span.clone()]) {
            (Token::Number, _) if !many => return self.loose_numbers(open, start, name),
            (Token::Number, word) if word.contains(['x', 'X']) => Element::Int32,
            (Token::Number | Token::Mark(b']'), _) => Element::Float,
            (Token::Text(_), _) => Element::String,
            (Token::Word, "TRUE" | "FALSE") => Element::Bool,
            (Token::Word, word) if word == "NULL" || ahead.at_node() => Element::Node,
            // Some programs write Inventor's nodes into VRML97 files, enums and all.
            (Token::Word | Token::Mark(b'('), word) if !word.contains(char::is_lowercase) => Element::BitMask,
            _ => {
                return open.note(hints::expected(ahead.text, span, &format!("a value for {}", quote(name))));
            }
        };
        let ty = FieldType { element, many };
        let field = open.declare(name, ty, false);
        self.entry(open, start, field, ty);
    }

    /// Any number of numbers with no brackets, as a vector or an image has them.
    fn loose_numbers(&mut self, open: &mut Open, start: usize, name: &str) {
        fn read<T: array::Number>(mut lexer: Lexer) -> (Vec<T>, usize) {
            let (mut values, mut end) = (Vec::new(), lexer.pos);
            loop {
                while lexer.peek() == b',' {
                    lexer.pos += 1;
                }
                let Some(value) = array::number(&mut lexer) else { return (values, end) };
                values.push(value);
                end = lexer.pos;
            }
        }
        let value_start = self.lexer.lookahead().1.start;
        let ((floats, float_end), (ints, int_end)) = (read::<f32>(self.lexer), read::<i32>(self.lexer));
        // An image's pixels may be hexadecimal, or too long for a float.
        let is_image = floats.len() > 3 && floats.iter().any(|float| float.abs() > EXACT);
        let count = floats.len();
        let whole = int_end > float_end || (int_end == float_end && is_image);
        let (element, value) = match whole {
            true => (Element::Int32, Value::Ints(ints.into())),
            false => (Element::Float, Value::Floats(floats.into())),
        };
        self.lexer.pos = float_end.max(int_end);
        if let Some(note) =
            slips::in_loose_numbers(self.lexer.text, value_start..float_end.max(value_start), count)
        {
            open.note(note);
        }
        let field = open.declare(name, FieldType::list(element), false);
        self.push_entry(open, field, start, value_start, value);
    }

    /// Reads a ROUTE or a PROTO as a child, if the word that has just been taken starts one.
    pub(super) fn statement(&mut self, parent: &Open, start: usize, word: &str) -> bool {
        let kind = match word {
            "ROUTE" => Kind::ROUTE,
            "PROTO" if self.is_vrml97() => Kind::PROTO,
            "EXTERNPROTO" if self.is_vrml97() => Kind::EXTERNPROTO,
            _ => return false,
        };
        let mut open = self.open(kind, start);
        self.depth += 1;
        let read = match kind {
            _ if self.depth > MAX_DEPTH => Err(Note::error(
                start..self.lexer.pos,
                format!("nodes are nested more than {MAX_DEPTH} deep"),
            )),
            Kind::ROUTE => {
                self.route(&mut open).map_err(|note| note.hint("write `ROUTE node.event TO node.field`"))
            }
            _ => self.proto(&mut open),
        };
        self.depth -= 1;
        read.unwrap_or_else(|note| open.note(note));
        let node = self.close(open);
        self.stacks.children.push(Child { start: parent.offset(start), node });
        true
    }

    fn route(&mut self, open: &mut Open) -> Result<(), Note> {
        self.route_end(open, Field::fromNode, Field::fromField)?;
        let span = self.lexer.lookahead().1;
        if &self.lexer.text[span.clone()] != "TO" {
            return Err(hints::expected(self.lexer.text, span, "`TO`"));
        }
        self.lexer.pos = span.end;
        self.route_end(open, Field::toNode, Field::toField)
    }

    fn route_end(&mut self, open: &mut Open, node: Field, field: Field) -> Result<(), Note> {
        let push = |parser: &mut Self, field, word: &str| {
            let start = parser.lexer.pos - word.len();
            parser.push_entry(open, field, start, start, Value::Texts([word.into()].into()));
        };
        let mut ahead = self.lexer;
        ahead.peek();
        let name = ahead.name(b".,]");
        if name.is_empty() {
            return Err(hints::expected(ahead.text, ahead.lookahead().1, "a node's name"));
        }
        self.lexer = ahead;
        push(self, node, name);
        self.expect_mark(b'.')?;
        let name = self.expect_word("the name of an event or a field")?;
        push(self, field, name);
        Ok(())
    }

    /// The interface gives the declarations and the entries, and the body the children.
    fn proto(&mut self, open: &mut Open<'a>) -> Result<(), Note> {
        let name = self.expect_word("the new type's name")?;
        open.name = Some(name);
        if Kind::vrml_named(name).is_some() {
            let span = self.lexer.pos - name.len()..self.lexer.pos;
            let note =
                Note::warning(span, format!("{} is a standard type, which keeps its meaning", quote(name)));
            open.note(note.hint("give the PROTO another name"));
        }
        self.expect_mark(b'[')?;
        self.list(open, |parser, open| {
            let span = parser.lexer.lookahead().1;
            let access = &parser.lexer.text[span.clone()];
            if !ACCESS.contains(&access) {
                let what = "`field`, `exposedField`, `eventIn` or `eventOut`";
                let last = parser.stacks.entries[open.first_entry..].last();
                let commas = last.is_some_and(|last| {
                    slips::has_pairs(parser.lexer.text, open.start + last.value_start as usize)
                });
                let note = hints::expected(parser.lexer.text, span, what);
                return Err(note.maybe_hint(commas.then(|| Slip::Commas.hint().into())));
            }
            parser.lexer.pos = span.end;
            parser.declaration(open, span.start, access)
        });
        if open.kind == Kind::EXTERNPROTO {
            let start = self.lexer.lookahead().1.start;
            self.lexer.pos = start;
            self.entry(open, start, Field::address, FieldType::list(Element::String));
            return Ok(());
        }
        let brace = self.expect_mark(b'{')?;
        self.body(open);
        if !open.closed {
            self.judge(open, brace);
        }
        Ok(())
    }
}
