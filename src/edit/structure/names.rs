//! The `DEF`s and `USE`s of one file.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::Document;
use crate::edit::nodes::{GONE, sound};
use crate::edit::{Declined, Outcome, Source};
use crate::scene::Located;
use crate::schema::Kind;
use crate::syntax::{Flags, Lexer, Node};

#[derive(Clone, Debug)]
pub struct Mark {
    pub name: Rc<str>,
    /// [`Kind::Use`] for a `USE`.
    pub kind: Kind,
    pub span: Range<usize>,
    /// Empty for a node that is only about to get its name.
    pub name_span: Range<usize>,
    /// Where the node that it names starts, which for a `DEF` is its own start.
    pub target: Option<usize>,
}

#[derive(Clone)]
pub struct Names {
    /// In the order of the text.
    pub marks: Vec<Mark>,
    taken: FxHashSet<Rc<str>>,
}

impl Names {
    pub fn of(text: &str, root: &Rc<Node>) -> Self {
        let mut marks = Vec::new();
        root.each_with(Flags::HAS_DEF | Flags::HAS_USE, 0, &mut |node, start| {
            let Some(name) = node.name.clone() else { return };
            let mut lexer = Lexer::at(text, start + "DEF".len());
            lexer.peek();
            let (span, name_span) = (start..start + node.len as usize, lexer.pos..lexer.pos + name.len());
            marks.push(Mark { name, kind: node.kind, span, name_span, target: None });
        });
        marks.sort_by_key(|mark| mark.span.start);
        let mut latest = FxHashMap::default();
        for mark in &mut marks {
            if mark.kind != Kind::Use {
                latest.insert(mark.name.clone(), mark.span.start);
            }
            mark.target = latest.get(&mark.name).copied();
        }
        Self { taken: marks.iter().map(|mark| mark.name.clone()).collect(), marks }
    }

    /// Declines if the file has an error, since a name could hide in what was not understood.
    pub fn of_sound(document: &mut Document, file: &Rc<str>) -> Result<Self, Declined> {
        let node = document.tree(file).ok_or(GONE)?.root.clone();
        let source = Source::of(document, file)?;
        sound(&source, &Located { node: node.clone(), file: file.clone(), start: 0, usage: None })?;
        Ok(Self::of(source.text, &node))
    }

    /// The index of the first mark that starts at an offset or later.
    pub fn index_from(&self, offset: usize) -> usize {
        self.marks.partition_point(|mark| mark.span.start < offset)
    }

    pub fn starting_at(&self, offset: usize) -> Option<&Mark> {
        self.marks.get(self.index_from(offset)).filter(|mark| mark.span.start == offset)
    }

    /// The `DEF` of the node that starts at an offset, and then its `USE`s.
    pub fn naming(&self, start: usize) -> impl Iterator<Item = &Mark> {
        self.marks.iter().filter(move |mark| mark.target == Some(start))
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.taken.contains(name)
    }

    /// Reserves `wish`, or else that with another number at its end.
    pub fn fresh(&mut self, wish: &str) -> Rc<str> {
        let stem = wish.trim_end_matches(|c: char| c.is_ascii_digit());
        let (mut name, mut number) = (Rc::from(wish), 1);
        while !self.taken.insert(Rc::clone(&name)) {
            number += 1;
            name = format!("{stem}{number}").into();
        }
        name
    }

    /// Gives the node at `span` a name like `wish`, unless it has one or is a `USE`.
    pub fn christen(&mut self, span: Range<usize>, kind: Kind, wish: &str) {
        if self.starting_at(span.start).is_none() {
            let (name, start) = (self.fresh(wish), span.start);
            let mark = Mark { name, kind, span, name_span: start..start, target: Some(start) };
            self.marks.insert(self.index_from(start), mark);
        }
    }

    /// Makes the nodes at `spans`, which are in order, count as the first of them, under a new name.
    pub fn merge(&mut self, spans: &[Range<usize>], kind: Kind, name: &str) {
        let Some(first) = spans.first() else { return };
        self.christen(first.clone(), kind, name);
        let name: Rc<str> = name.into();
        self.taken.insert(name.clone());
        for mark in &mut self.marks {
            if spans.binary_search_by_key(&mark.target, |span| Some(span.start)).is_ok() {
                (mark.name, mark.target) = (name.clone(), Some(first.start));
            }
        }
    }

    /// Declines a name that some reader would refuse, or that means another node already.
    pub fn check(&self, name: &str) -> Result<(), Declined> {
        let plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'));
        if !plain || !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            Err("A name starts with a letter, and goes on with letters, digits, _ and -.".into())
        } else if matches!(name, "DEF" | "USE" | "NULL") {
            Err(Declined(format!("{name} is a word of the format, and cannot be a name.")))
        } else if self.is_taken(name) {
            Err(Declined(format!("The name {name} is taken in this file.")))
        } else {
            Ok(())
        }
    }
}

/// Names a node, at its `DEF` and at each `USE`. The empty name takes the `DEF` away.
pub fn rename(document: &mut Document, at: &Located, name: &str) -> Outcome {
    if at.node.name.as_deref().unwrap_or_default() == name {
        return Ok(Vec::new());
    }
    let names = Names::of_sound(document, &at.file)?;
    let source = Source::of(document, &at.file)?;
    let marks: Vec<&Mark> = names.naming(at.start).collect();
    match marks[..] {
        [] if at.node.kind == Kind::Use => Err("This USE names no node.".into()),
        [def] if name.is_empty() => {
            Ok(vec![source.edit(at.start..source.after_blanks(def.name_span.end), "")])
        }
        _ if name.is_empty() => Err("The node needs its name, since a USE asks for it.".into()),
        [] => names.check(name).map(|()| vec![source.edit(at.start..at.start, format!("DEF {name} "))]),
        _ => names
            .check(name)
            .map(|()| marks.iter().map(|mark| source.edit(mark.name_span.clone(), name)).collect()),
    }
}
