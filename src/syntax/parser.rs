//! Reads nodes, recovering from each fault as near to it as possible.

use std::rc::Rc;

use super::hints::quote;
use super::lexer::Lexer;
use super::reuse::Reuse;
use super::size::too_many_words;
use super::slips;
use super::{
    Binding, Change, Child, Declaration, Entry, Extra, Flags, MAX_DEPTH, Node, Note, Severity, Tree, Value,
    header,
};
use crate::schema::{Category, Element, Field, FieldType, Kind};

/// Notes past this many in one node are dropped.
pub(super) const MAX_NOTES: usize = 20;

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

pub(super) struct Parser<'a> {
    pub lexer: Lexer<'a>,
    pub reuse: Option<Reuse<'a>>,
    pub stacks: Stacks,
    /// Asked now and then whether to act as if the text ended at an offset.
    pub stops_at: &'a dyn Fn(usize) -> bool,
    next_poll: usize,
    /// How many there have been. No node with one is taken over, so an edit counts as a fresh read does.
    pub errors: usize,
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
    pub errors: usize,
    pub declarations: Vec<Declaration>,
    pub bindings: Vec<Binding>,
    pub first_entry: usize,
    first_child: usize,
    pub name: Option<&'a str>,
    pub type_name: Option<&'a str>,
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

    pub fn takes_children(&self) -> bool {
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
            if !open.notes.is_empty() {
                slips::acquit_levels(&node, &mut open.notes);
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
                if !self.loose_name(open, keyword.end) {
                    open.note(Note::error(keyword.clone(), format!("`{word}` needs a name after it")));
                }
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
            if word.is_empty() && !nameless && self.loose_name(open, keyword.end) {
                ahead = self.lexer;
                ahead.peek();
                word = ahead.word();
            }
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
