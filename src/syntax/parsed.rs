//! A whole text as it was read: the ways to get one, and the faults that it lists.

use std::collections::HashSet;
use std::rc::Rc;

use super::hints::{self, did_you_mean};
use super::parser::MAX_NOTES;
use super::recovery::{UNCLOSED, UNKNOWN};
use super::{Change, Dialect, Flags, Node, Note, Severity};
use crate::schema::Kind;

/// The most errors, and the most warnings, that a text lists.
const MAX_LISTED: usize = 200;

/// One text, read.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    pub dialect: Dialect,
    pub has_header: bool,
    pub root: Rc<Node>,
}

impl Tree {
    pub fn parse(text: &str) -> Self {
        Self::read(text, None, &|_| false)
    }

    /// The same as parsing `text` afresh, but it shares with this tree all that `change` spared.
    #[must_use]
    pub fn reparse(&self, text: &str, change: &Change) -> Self {
        Self::read(text, Some((self, change)), &|_| false)
    }

    /// Takes this tree of the start of `text` further, until the end or until `keep_going` says no.
    /// The root's length tells how far it has come.
    #[must_use]
    pub fn extend(&self, text: &str, keep_going: &dyn Fn() -> bool) -> Self {
        let done = self.root.len as usize;
        let change = Change::new(done..done, text.len() - done);
        Self::read(text, Some((self, &change)), &|pos| pos > done + (1 << 20) && !keep_going())
    }

    /// The number of errors, which is quick to find however many warnings there are.
    pub fn error_count(&self) -> usize {
        let mut count = 0;
        self.root.each_with(Flags::HAS_ERROR, 0, &mut |node, _| {
            count += node.notes().iter().filter(|note| note.severity == Severity::Error).count();
        });
        count
    }

    /// Whether the text says that it is a scene, or reads as one. Comments alone do not make one.
    pub fn is_scene(&self) -> bool {
        self.has_header
            || (!self.root.flags.contains(Flags::HAS_ERROR)
                && (self.root.len == 0 || !self.root.children.is_empty())
                && self.root.children.iter().all(|child| child.node.kind != Kind::Unknown))
    }

    /// The first errors and warnings, in the order of the text. An unknown type or field is reported once.
    pub fn notes(&self, text: &str) -> Vec<Note> {
        let (mut notes, mut seen, mut errors, mut unclosed) = (Vec::new(), HashSet::new(), 0, 0);
        self.root.each_with(Flags::HAS_WARNING | Flags::HAS_ERROR, 0, &mut |node, start| {
            for note in node.notes() {
                // Endless opening braces would crowd out the note on their depth.
                unclosed += usize::from(note.message == UNCLOSED && start + node.len as usize == text.len());
                if unclosed > MAX_NOTES && note.message == UNCLOSED {
                    continue;
                }
                errors += usize::from(note.severity == Severity::Error);
                let is_listed = match note.severity {
                    Severity::Error => errors <= MAX_LISTED,
                    Severity::Warning => seen.len() < MAX_LISTED && seen.insert(note.message.clone()),
                };
                if !is_listed {
                    continue;
                }
                let mut note = note.at(start);
                if note.message == UNCLOSED && start + node.len as usize == text.len() {
                    let brace = hints::opening_brace(text, hints::likely_unclosed(text, node, start));
                    note.span = brace..brace + 1;
                }
                // A guess is slow, and a file may hold a million nodes of one unknown type.
                if note.message.starts_with(UNKNOWN) && note.hint.is_none() {
                    note.hint = did_you_mean(node.type_name(), Kind::all().map(|ty| ty.name));
                }
                notes.push(note);
            }
        });
        notes.sort_by_key(|note| note.span.start);
        notes
    }
}
