//! The `DEF`s and `USE`s of one file.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::Document;
use crate::edit::nodes::{GONE, sound};
use crate::edit::{Declined, Outcome, Source};
use crate::scene::Located;
use crate::schema::{Field, Kind};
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
    /// The names in VRML97's ROUTEs, with where the node that each means starts.
    routes: Vec<(Range<usize>, usize)>,
}

impl Names {
    pub fn of(text: &str, root: &Rc<Node>) -> Self {
        let mut marks = Vec::new();
        root.each_with(Flags::HAS_DEF | Flags::HAS_USE, 0, &mut |node, start| {
            let Some(name) = node.name.clone().filter(|_| !node.kind.is_statement()) else { return };
            let mut lexer = Lexer::at(text, start + "DEF".len());
            lexer.peek();
            let (span, name_span) = (start..start + node.len as usize, lexer.pos..lexer.pos + name.len());
            marks.push(Mark { name, kind: node.kind, span, name_span, target: None });
        });
        marks.sort_by_key(|mark| mark.span.start);
        let (mut protos, mut ends) = (Vec::new(), Vec::new());
        root.each_with(Flags::HAS_REFERENCE, 0, &mut |node, start| match node.kind {
            Kind::PROTO => protos.push(start..start + node.len as usize),
            Kind::ROUTE => {
                let named =
                    [Field::fromNode, Field::toNode].into_iter().filter_map(|field| node.entry(field));
                ends.extend(
                    named.map(|entry| start + entry.value_start as usize..start + entry.end as usize),
                );
            }
            _ => {}
        });
        // Each PROTO has names of its own.
        let scope = |offset: usize| protos.iter().rposition(|proto| proto.contains(&offset));
        let mut defs: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for mark in &mut marks {
            let namesakes = defs.entry((scope(mark.span.start), mark.name.clone())).or_default();
            namesakes.extend((mark.kind != Kind::Use).then_some(mark.span.start));
            mark.target = namesakes.last().copied();
        }
        let route = |span: Range<usize>| {
            let namesakes = defs.get(&(scope(span.start), text.get(span.clone())?.into()))?;
            let target = namesakes.iter().rfind(|&&start| start < span.start).or(namesakes.last())?;
            Some((span, *target))
        };
        let routes = ends.into_iter().filter_map(route).collect();
        Self { taken: marks.iter().map(|mark| mark.name.clone()).collect(), marks, routes }
    }

    /// Declines if a ROUTE names a node that is written in a range, since a ROUTE stays where it is.
    pub fn refuse_routed(&self, source: &Source, range: &Range<usize>) -> Result<(), Declined> {
        match self.routes.iter().find(|(_, target)| range.contains(target)) {
            Some((span, _)) => Err(Declined(format!(
                "The ROUTE on line {} names {}, and would lose it.",
                source.line(span.start),
                source.slice(span.clone())
            ))),
            None => Ok(()),
        }
    }

    /// The spans of a node's name: in its `DEF`, and then in each `USE` and ROUTE.
    pub fn mentions(&self, start: usize) -> Vec<Range<usize>> {
        self.naming(start).map(|mark| mark.name_span.clone()).chain(self.in_routes(start)).collect()
    }

    pub fn in_routes(&self, start: usize) -> impl Iterator<Item = Range<usize>> {
        self.routes.iter().filter(move |route| route.1 == start).map(|route| route.0.clone())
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
    match &names.mentions(at.start)[..] {
        [] if at.node.kind == Kind::Use || at.node.kind.is_statement() => {
            Err("Only a node can have a name.".into())
        }
        [def] if name.is_empty() => Ok(vec![source.edit(at.start..source.after_blanks(def.end), "")]),
        _ if name.is_empty() => Err("The node needs its name, since it is used by that name.".into()),
        [] => names.check(name).map(|()| vec![source.edit(at.start..at.start, format!("DEF {name} "))]),
        spans => {
            names.check(name).map(|()| spans.iter().map(|span| source.edit(span.clone(), name)).collect())
        }
    }
}
