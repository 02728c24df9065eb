//! Gathers what the reader, the linker and the traversal found, and gives each its place.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::ser::SerializeStruct;

use super::Document;
use crate::scene::Moment;
use crate::syntax::{Node, NodeId, Note, Severity, Value, emptiness, explain, head_len, undecodable};
use crate::traverse::Fault;

/// Errors are kept before warnings.
const MAX_DIAGNOSTICS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub hint: Option<String>,
    pub file: String,
    pub span: Range<usize>,
    /// Both count from 1, and columns count characters.
    pub line: usize,
    pub column: usize,
}

/// The hint is part of the message.
impl serde::Serialize for Diagnostic {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_struct("Diagnostic", 5)?;
        object.serialize_field("severity", &self.severity)?;
        object.serialize_field(
            "message",
            &self.hint.iter().fold(self.message.clone(), |cause, hint| format!("{cause}; {hint}")),
        )?;
        object.serialize_field("file", &self.file)?;
        object.serialize_field("line", &self.line)?;
        object.serialize_field("column", &self.column)?;
        object.end()
    }
}

impl Document {
    /// By file and position.
    pub fn diagnostics(&mut self) -> Vec<Diagnostic> {
        let mut found = self.diagnostics.take().unwrap_or_else(|| self.gather());
        while found.iter().filter(|diagnostic| self.translate(&diagnostic.file)).count() > 0 {
            found = self.gather();
        }
        self.diagnostics.insert(found).clone()
    }

    fn gather(&mut self) -> Vec<Diagnostic> {
        let (scene, moment) = (self.scene(), self.moment());
        let (stage, setting, cache) = self.stage();
        let faults = stage.neutral_drawing(setting, cache).faults();

        let mut notes = Vec::new();
        if moment.exhausted {
            let message = "the engines compute more than 33 million numbers at once, which is the limit";
            notes.push((scene.main.clone(), Note::error(0..0, message)));
        }
        let mut linked: FxHashMap<&Rc<str>, Vec<Note>> = FxHashMap::default();
        scene.notes.iter().for_each(|(file, note)| linked.entry(file).or_default().push(note.clone()));
        for (name, source) in scene.files.iter().filter_map(|name| Some((name, self.files.source(name)?))) {
            let text = source.text.as_str();
            let strays = if source.text.may_hold_stand_ins() { undecodable(text) } else { Vec::new() };
            let linked = linked.remove(name).unwrap_or_default();
            // A binary file has no text until one is asked for.
            let empty = emptiness(text).filter(|_| !source.encoding.binary);
            let all = [source.tree.notes(text), linked, strays, Vec::from_iter(empty)].concat();
            notes.extend(explain(text, all).into_iter().map(|note| (name.clone(), note)));
        }
        let mut placer = Placer {
            document: self,
            moment: &moment,
            faults: FxHashMap::default(),
            seen: FxHashSet::default(),
            notes,
        };
        for fault in &faults {
            if let Fault::Warning { node, .. } | Fault::Refusal { node, .. } = fault {
                placer.faults.entry(*node).or_default().push(fault);
            }
        }
        placer.search(&scene.root, &scene.main, 0);
        for fault in std::mem::take(&mut placer.faults).into_values().flatten() {
            placer.place(fault, &Node::draft(crate::schema::Kind::Root), &scene.main, 0);
        }

        let mut notes = placer.notes;
        let file_rank = |name: &Rc<str>| scene.files.iter().position(|file| file == name);
        notes.sort_by_cached_key(|(file, note)| {
            (std::cmp::Reverse(note.severity), file_rank(file), note.span.start, note.message.clone())
        });
        notes.dedup();
        notes.truncate(MAX_DIAGNOSTICS);
        notes.sort_by_key(|(file, note)| (file_rank(file), note.span.start));
        let diagnostic = |(file, note): (Rc<str>, Note)| {
            let text = self.text(&file)?;
            let Note { severity, span, message, hint } = note;
            let (line, column) = text.line_column(span.start);
            Some(Diagnostic {
                severity,
                message,
                hint,
                file: file.to_string(),
                span: text.clamp(span),
                line,
                column,
            })
        };
        notes.into_iter().filter_map(diagnostic).collect()
    }
}

/// Finds where the nodes with faults are written.
struct Placer<'a> {
    document: &'a Document,
    moment: &'a Moment,
    faults: FxHashMap<NodeId, Vec<&'a Fault>>,
    seen: FxHashSet<Rc<str>>,
    notes: Vec<(Rc<str>, Note)>,
}

impl Placer<'_> {
    fn search(&mut self, node: &Rc<Node>, file: &Rc<str>, start: usize) {
        if self.faults.is_empty() {
            return;
        }
        for id in [node.id, self.moment.node(node).id] {
            for fault in self.faults.remove(&id).into_iter().flatten() {
                self.place(fault, node, file, start);
            }
        }
        for part in node.parts() {
            self.search(&part.node, file, start + part.start as usize);
        }
        let is_instance = node.kind == crate::schema::Kind::Instance;
        if let Some(included) = node.included().filter(|&file| is_instance || self.seen.insert(file.clone()))
        {
            node.children.iter().for_each(|child| self.search(&child.node, included, child.start as usize));
        }
    }

    fn place(&mut self, fault: &Fault, node: &Node, file: &Rc<str>, start: usize) {
        let text = self.document.text(file).map_or("", |text| text.as_str());
        let head = start..start + head_len(text.get(start..start + node.len as usize).unwrap_or_default());
        let note = match fault {
            Fault::Warning { field, number, message, .. } => {
                let entry = field.and_then(|field| node.entry(field));
                let number = entry.zip(*number).and_then(|(entry, number)| match &entry.value {
                    Value::Ints(values) => {
                        values.spans(text, start + entry.value_start as usize, number).next()
                    }
                    Value::Floats(values) => {
                        values.spans(text, start + entry.value_start as usize, number).next()
                    }
                    _ => None,
                });
                let name = entry
                    .map(|entry| start + entry.start as usize)
                    .map(|at| at..at + head_len(text.get(at..).unwrap_or_default()));
                Note::warning(number.or(name).unwrap_or(head), message)
            }
            Fault::Refusal { message, .. } => Note::error(head, message),
            Fault::NeedsFont(_) => return,
        };
        self.notes.push((file.clone(), note));
    }
}
