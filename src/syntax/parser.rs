//! Reads nodes, recovering from each fault as near to it as possible.

use std::rc::Rc;

use super::hints::{self, quote};
use super::lexer::{Lexer, Token};
use super::reuse::Reuse;
use super::size::too_many_words;
use super::slips::{self, Slip};
use super::{
    Binding, Change, Child, Declaration, Entry, Extra, Flags, MAX_DEPTH, Node, Note, Severity, Tree, Value,
    header,
};
use crate::schema::{Category, Element, Field, FieldType, Kind};

/// Notes past this many in one node are dropped.
pub(super) const MAX_NOTES: usize = 20;
/// After this many errors, the rest of a text is not read.
const MAX_ERRORS: usize = 10_000;

impl Tree {
    pub(super) fn read(
        text: &str,
        before: Option<(&Self, &Change)>,
        stops_at: &dyn Fn(usize) -> bool,
    ) -> Self {
        let (dialect, note) = header::read(text);
        // Counting takes a pass over the text, which neither a keystroke nor a further slice can afford.
        let is_new = before.is_none_or(|(old, change)| {
            let is_slice = change.start == old.root.len as usize && change.start > 0;
            old.root.children.is_empty() || (change.new_end - change.start > 1 << 20 && !is_slice)
        });
        let refusal = slips::wrong_format(text).or_else(|| is_new.then(|| too_many_words(text)).flatten());
        let reuse = before
            .filter(|(old, _)| old.dialect == dialect)
            .map(|(old, change)| Reuse::new(&old.root, change));
        let lexer = Lexer::at(text, 0);
        let mut parser = Parser {
            lexer,
            reuse,
            flags: dialect.flags(),
            depth: 0,
            stacks: Stacks::default(),
            stops_at,
            next_poll: 0,
            errors: 0,
        };
        let mut root = parser.open(Kind::Root, 0);
        if let Some(refusal) = refusal {
            root.notes.push(refusal);
            parser.lexer.pos = text.len();
        } else {
            root.notes.extend(note);
            parser.body(&mut root);
        }
        Self { dialect, has_header: header::find(text).is_some(), root: parser.close(root) }
    }
}

pub(super) const UNKNOWN: &str = "unknown node type";
pub(super) const UNCLOSED: &str = "this `{` is never closed";

pub(super) struct Parser<'a> {
    pub lexer: Lexer<'a>,
    pub reuse: Option<Reuse<'a>>,
    pub stacks: Stacks,
    /// Asked now and then whether to act as if the text ended at an offset.
    pub stops_at: &'a dyn Fn(usize) -> bool,
    next_poll: usize,
    /// How many there have been. No node with one is taken over, so an edit counts as a fresh read does.
    errors: usize,
    pub flags: Flags,
    pub depth: usize,
}

/// Shared by all open nodes, so that each allocates once, when it closes.
#[derive(Default)]
pub(super) struct Stacks {
    pub entries: Vec<Entry>,
    pub children: Vec<Child>,
    pub floats: Vec<f32>,
    pub ints: Vec<i32>,
}

/// A node that is being read. Its notes still count from the top of the text.
pub(super) struct Open<'a> {
    pub kind: Kind,
    pub start: usize,
    pub notes: Vec<Note>,
    /// Those that the parser has not counted yet, listed or not.
    errors: usize,
    pub declarations: Vec<Declaration>,
    pub bindings: Vec<Binding>,
    pub first_entry: usize,
    first_child: usize,
    pub name: Option<&'a str>,
    type_name: Option<&'a str>,
    /// Whether it has a `fields [...]` list.
    pub described: bool,
    pub closed: bool,
}

impl Open<'_> {
    /// Whether a further note is worth a hint.
    pub fn has_room(&self) -> bool {
        self.notes.len() < MAX_NOTES
    }

    pub fn note(&mut self, note: Note) {
        self.errors += usize::from(note.severity == Severity::Error);
        let first_error =
            note.severity == Severity::Error && self.notes.iter().all(|old| old.severity != Severity::Error);
        if self.has_room() || first_error {
            self.notes.push(note);
        }
    }

    pub fn offset(&self, pos: usize) -> u32 {
        (pos - self.start) as u32
    }

    pub fn declare(&mut self, name: &str, ty: FieldType, output: bool) -> Field {
        let field = Field::named(name).unwrap_or(Field::declared(self.declarations.len()));
        if self.declarations.len() < Field::MAX_DECLARED {
            self.declarations.push(Declaration { field, name: name.into(), ty, output });
        }
        field
    }

    fn takes_children(&self) -> bool {
        let spec = self.kind.spec();
        (spec.category == Category::Grouping && !spec.vrml)
            || matches!(self.kind, Kind::Unknown | Kind::Instance | Kind::PROTO)
    }
}

impl<'a> Parser<'a> {
    #[inline]
    pub fn open(&self, kind: Kind, start: usize) -> Open<'a> {
        let (first_entry, first_child) = (self.stacks.entries.len(), self.stacks.children.len());
        let (notes, declarations, bindings) = Default::default();
        Open {
            kind,
            start,
            notes,
            declarations,
            bindings,
            errors: 0,
            first_entry,
            first_child,
            name: None,
            type_name: None,
            described: false,
            closed: true,
        }
    }

    #[inline]
    pub fn close(&mut self, mut open: Open) -> Rc<Node> {
        let mut node = Node::draft(open.kind);
        node.flags = if open.closed { self.flags } else { self.flags | Flags::UNCLOSED };
        node.flags.set(Flags::DESCRIBED, open.described);
        node.len = open.offset(self.lexer.pos);
        node.name = open.name.map(Into::into);
        if self.stacks.entries.len() > open.first_entry {
            node.entries = self.stacks.entries.drain(open.first_entry..).collect();
        }
        if self.stacks.children.len() > open.first_child {
            node.children = self.stacks.children.drain(open.first_child..).collect();
        }
        if open.type_name.is_some()
            || !open.notes.is_empty()
            || !open.declarations.is_empty()
            || !open.bindings.is_empty()
        {
            if open.errors > 0 {
                self.weigh_errors(&mut open);
                node.len = open.offset(self.lexer.pos);
            }
            for note in &mut open.notes {
                note.span = note.span.start - open.start..note.span.end - open.start;
            }
            let Open { notes, declarations, type_name, bindings, .. } = open;
            node.extra = Some(Box::new(Extra {
                described: open.described && type_name.is_some(),
                type_name: type_name.map(Into::into),
                declarations,
                notes,
                included: None,
                bindings,
                defaults: None,
            }));
        }
        node.finish()
    }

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

    /// Takes over the old node that starts at the cursor, if it would read the same.
    #[inline]
    pub fn reused(&mut self) -> Option<Rc<Node>> {
        let node = self.reuse.as_mut()?.node(self.lexer.pos)?;
        // Where the name of a `USE` ends depends on what it stands in, unless a space follows it; and before
        // a brace it is no name. Nothing closes an EXTERNPROTO either, so what follows could join it.
        let mut after = Lexer::at(self.lexer.text, self.lexer.pos + node.len as usize);
        let same = !node.flags.contains(Flags::HAS_ERROR)
            && self.depth + usize::from(node.height) <= MAX_DEPTH
            && (node.kind != Kind::Use
                || node.name.as_ref().is_some_and(|name| !name.contains(['.', ',', ']', '~', '=']))
                    && after.byte(0) <= b' '
                    && after.peek() != b'{')
            && node.kind != Kind::EXTERNPROTO;
        same.then(|| {
            self.lexer.pos += node.len as usize;
            node.clone()
        })
    }

    /// Reads the node that starts at the cursor. The name of a `USE` ends before any of `stops`.
    pub fn child(&mut self, parent: &Open, stops: &[u8]) -> Child {
        let start = parent.offset(self.lexer.pos);
        Child { start, node: self.reused().unwrap_or_else(|| self.node(stops)) }
    }

    pub fn node(&mut self, stops: &[u8]) -> Rc<Node> {
        let mut open = self.open(Kind::Unknown, self.lexer.pos);
        if self.head(&mut open, stops) {
            let brace = self.lexer.pos - 1;
            self.depth += 1;
            if self.depth > MAX_DEPTH {
                open.note(Note::error(
                    brace..brace + 1,
                    format!("nodes are nested more than {MAX_DEPTH} deep"),
                ));
                self.skip_block();
            } else if open.kind == Kind::Path {
                self.path(&mut open);
            } else {
                self.body(&mut open);
            }
            self.depth -= 1;
            if matches!(open.kind, Kind::Unknown | Kind::VRMLScript) || !open.closed {
                self.judge(&mut open, brace);
            }
        }
        self.close(open)
    }

    /// Reads up to and including the opening brace, and tells whether there is one.
    #[inline]
    fn head(&mut self, open: &mut Open<'a>, stops: &[u8]) -> bool {
        let mut word = self.lexer.word();
        if let "DEF" | "USE" = word {
            let keyword = open.start..self.lexer.pos;
            let mut ahead = self.lexer;
            ahead.peek();
            let name = ahead.name(if word == "USE" { stops } else { b"" });
            open.name = Some(name).filter(|name| !name.is_empty());
            let nameless = name.is_empty() || { ahead }.peek() == b'{';
            if nameless {
                open.name = None;
                open.note(Note::error(keyword, format!("`{word}` needs a name after it")));
            } else {
                self.lexer = ahead;
            }
            if word == "USE" {
                open.kind = Kind::Use;
                return false;
            }
            ahead = self.lexer;
            ahead.peek();
            word = if ahead.at_node() { ahead.word() } else { "" };
            if matches!(word, "" | "DEF" | "USE") {
                if !nameless {
                    let note =
                        Note::error(open.start..self.lexer.pos, format!("{} names nothing", quote(name)));
                    open.note(note.hint("a node must follow, as in `DEF wheel Cylinder { }`"));
                }
                return false;
            }
            self.lexer = ahead;
        }
        // Whether a PROTO defines a name is for the linker to say, so that no node's reading depends on another.
        let (kind, otherwise) = match self.is_vrml97() {
            true => (Kind::vrml_named(word), Kind::Instance),
            false => (Kind::named(word), Kind::Unknown),
        };
        match kind {
            Some(kind) => open.kind = kind,
            None => (open.kind, open.type_name) = (otherwise, Some(word)),
        }
        self.lexer.eat(b'{')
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

    pub fn body(&mut self, open: &mut Open) {
        let (root, takes_children) = (open.kind == Kind::Root, open.takes_children());
        loop {
            let end = self.lexer.pos;
            if end >= self.next_poll {
                self.next_poll = end + (64 << 10);
                self.lexer.stop_if(self.stops_at);
            }
            let byte = self.lexer.peek();
            let start = self.lexer.pos;
            if self.lexer.at_word() {
                if takes_children && let Some(node) = self.reused() {
                    self.stacks.children.push(Child { start: open.offset(start), node });
                    continue;
                }
                let word = self.lexer.word();
                if !matches!(word, "DEF" | "USE") && { self.lexer }.peek() != b'{' {
                    self.field(open, word);
                    continue;
                }
                if !takes_children {
                    if let Some(field) = open.kind.child_field() {
                        self.bare_child(open, start, field);
                        continue;
                    }
                    (self.lexer.pos, open.closed) = (end, false);
                    return;
                }
                self.lexer.pos = start;
                let node = self.node(b",");
                self.stacks.children.push(Child { start: open.offset(start), node });
            } else if self.lexer.at_end() {
                open.closed = root;
                return;
            } else if byte == b'}' {
                self.lexer.pos += 1;
                if !root {
                    return;
                }
                open.note(Note::warning(start..start + 1, "this `}` closes nothing").hint("remove it"));
            } else if byte == b',' {
                self.lexer.pos += 1;
            } else {
                self.stray(open);
            }
        }
    }

    /// Reports what can start neither a field nor a node, and goes on to what can.
    #[cold]
    fn stray(&mut self, open: &mut Open) {
        let (token, span) = self.lexer.lookahead();
        let last = self.stacks.entries[open.first_entry..].last().filter(|_| token == Token::Number);
        let note = match (token, last) {
            (Token::Mark(b'{'), _) => Note::error(span.clone(), "this `{` has no node type before it"),
            (Token::Text(false), _) => {
                Note::error(span.clone(), "this string is never closed").hint("end it with `\"`")
            }
            (_, Some(entry)) => {
                let name = entry.field.as_str().unwrap_or("the field");
                let hint = if slips::has_pairs(self.lexer.text, open.start + entry.value_start as usize) {
                    Slip::Commas.hint()
                } else if open.kind.field(entry.field).is_some_and(|spec| spec.ty.many) {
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

    /// A path is its head node, a count, and that many child indices.
    fn path(&mut self, open: &mut Open) {
        self.lexer.peek();
        self.entry(open, self.lexer.pos, Field::head, FieldType::single(Element::Node));
        self.lexer.peek();
        let start = open.offset(self.lexer.pos);
        let mut numbers = Vec::new();
        while let Some(index) = super::array::number::<i32>(&mut self.lexer) {
            numbers.push(index);
            self.lexer.peek();
        }
        let value = Value::Ints(numbers.get(1..).unwrap_or_default().into());
        let end = open.offset(self.lexer.pos);
        self.stacks.entries.push(Entry {
            field: Field::index,
            ignored: false,
            start,
            value_start: start,
            end,
            value,
        });
        self.body(open);
    }
}
