//! Rewrites one node many times, as a drag does.
//!
//! Each version is made from the node's first text. So a number that comes back to its value has
//! its old spelling again, and a field that is not needed after all is gone.

use std::ops::Range;
use std::rc::Rc;

use super::scope::{Addition, child};
use super::{Declined, Edit, Outcome, Source, apply_to_text, set_floats};
use crate::document::Document;
use crate::scene::{Located, Path};
use crate::schema::Field;
use crate::syntax::{Flags, Node};

/// Stands for the children of a VRML97 Transform, so that a step costs the same however many it has.
const CHILDREN: &str = "DEF _children_ Group{}";

/// New values for some fields.
pub(super) type Values = Vec<(Field, Vec<f32>)>;

pub(super) struct Rewriter {
    /// Holds the node's first text alone, indented as it is in its file.
    scratch: Document,
    at: Located,
    file: String,
    start: usize,
    /// What the file has at `start`, and after the `gap` that the children take.
    current: [String; 2],
    gap: usize,
    /// The edit that brings the node into being, until it has been handed out.
    addition: Option<Edit>,
    /// Where the selection is once a new node has been written.
    selected: Option<Path>,
}

impl Rewriter {
    /// Declines unless the node's `fields` can be written and have an effect.
    pub fn existing(document: &mut Document, at: &Located, fields: &[Field]) -> Result<Self, Declined> {
        let node = &at.node;
        for &field in fields {
            let name = node.field_name(field);
            set_floats(document, at, field, node.floats(field))?;
            if node.is_ignored(field) {
                return Err(Declined(format!("{name} is ignored, by the ~ after it.")));
            }
            if document.scene().routes.iter().any(|route| route.to.id == node.id && route.field == field) {
                return Err(Declined(format!(
                    "{name} is connected by a ROUTE, so it takes its value from elsewhere."
                )));
            }
        }
        let children = node.children.first().zip(node.children.last());
        let children = children.map(|(first, last)| first.span().start..last.span().end);
        let children =
            children.filter(|span| !node.entries.iter().any(|entry| span.contains(&(entry.start as usize))));
        let source = Source::around(document, at)?;
        Self::new(&source, at.start, source.slice(at.span()), children, node.flags.contains(Flags::VRML97))
    }

    /// For a node that is added with the first change.
    pub fn added(document: &Document, addition: Addition) -> Result<Self, Declined> {
        let Addition { edit, span, children, selected } = addition;
        let (source, is_vrml) = (Source::of(document, &edit.file)?, children.is_some());
        let rewriter = Self::new(&source, edit.range.start, &edit.insert[span.clone()], children, is_vrml)?;
        Ok(Self {
            start: edit.range.start + span.start,
            addition: Some(edit),
            selected: Some(selected),
            ..rewriter
        })
    }

    fn new(
        source: &Source,
        start: usize,
        text: &str,
        children: Option<Range<usize>>,
        is_vrml: bool,
    ) -> Result<Self, Declined> {
        let gap = children.clone().unwrap_or(text.len()..text.len());
        let [head, tail] = [0..gap.start, gap.end..text.len()].map(|part| text.get(part).unwrap_or_default());
        let (header, end) =
            (if is_vrml { "#VRML V2.0 utf8" } else { "#Inventor V2.1 ascii" }, source.line_end());
        // The indented comment shows the file's unit of indentation.
        let lead = [header, end, source.indent_unit(), "#", end, source.indent(start)].concat();
        let mut scratch =
            Document::from_text("node", [&*lead, head, children.map_or("", |_| CHILDREN), tail].concat());
        let at =
            scratch.scene().locate(&child(&Path::default(), 0)).ok_or("This node cannot be rewritten.")?;
        let (file, current) = (source.file.into(), [head, tail].map(Into::into));
        Ok(Self { scratch, at, file, start, current, gap: gap.len(), addition: None, selected: None })
    }

    /// The node as it was at first.
    pub fn node(&self) -> &Rc<Node> {
        &self.at.node
    }

    /// What to select after the edit that added the node. It is given once.
    pub fn take_selection(&mut self) -> Option<Path> {
        self.selected.take_if(|_| self.addition.is_none())
    }

    /// The edits from the last version to one with these values. The caller must apply them.
    pub fn write(&mut self, document: &Document, values: &Values) -> Outcome {
        let mut edits = Vec::new();
        for (field, numbers) in values {
            edits.extend(set_floats(&self.scratch, &self.at, *field, numbers)?);
        }
        let next = apply_to_text(Source::of(&self.scratch, "node")?.text, &edits).split_off(self.at.start);
        let (head, tail) = next.split_once(CHILDREN).filter(|_| self.gap > 0).unwrap_or((&next, ""));
        let starts = [self.start, self.start + self.current[0].len() + self.gap];
        let source = Source::of(document, &self.file)?;
        let mut edits = Vec::new();
        for ((start, old), new) in starts.into_iter().zip(&self.current).zip([head, tail]) {
            if self.addition.is_none() && source.slice(start..start + old.len()) != old {
                return Err("The text has changed meanwhile.".into());
            }
            edits.extend((old != new).then(|| difference(&source, start, old, new)));
        }
        if let Some(mut addition) = self.addition.take_if(|_| !edits.is_empty()) {
            let origin = addition.range.start;
            edits.iter_mut().for_each(|edit| edit.range = edit.range.start - origin..edit.range.end - origin);
            addition.insert = apply_to_text(&addition.insert, &edits);
            edits = vec![addition];
        }
        self.current = [head, tail].map(Into::into);
        Ok(edits)
    }
}

/// Leaves out the words with which both versions start and end.
fn difference(source: &Source, start: usize, old: &str, new: &str) -> Edit {
    fn shared<'a>(a: impl Iterator<Item = &'a str>, b: impl Iterator<Item = &'a str>) -> usize {
        a.zip(b).take_while(|(a, b)| a == b).map(|(word, _)| word.len()).sum()
    }
    let head = shared(old.split_inclusive(' '), new.split_inclusive(' '));
    let (old, new) = (&old[head..], &new[head..]);
    let tail = shared(old.split_inclusive(' ').rev(), new.split_inclusive(' ').rev());
    source.edit(start + head..start + head + old.len() - tail, &new[..new.len() - tail])
}
