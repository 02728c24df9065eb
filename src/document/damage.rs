//! Keeps the last good look of broken text on screen.
//!
//! The screen shows the text with the edits that broke it taken back. Each such edit is a *patch*.
//! A later edit that touches a patch joins it, and a patch that no longer breaks anything is let
//! through, so the rest of the scene goes on following the keys.

use std::collections::BTreeMap;
use std::ops::Range;

use super::stage::Stage;
use super::workspace::{Source, Workspace};
use crate::scene::{Content, Files, Scene};
use crate::syntax::{Change, Severity, Tree};

/// An insertion of this many bytes is pasted rather than typed, and is shown with its faults.
const PASTED: usize = 200;

pub(super) struct Display {
    pub stage: Stage,
    /// The number of errors in what is shown.
    errors: usize,
    damaged: BTreeMap<String, Damaged>,
}

struct Damaged {
    /// Of the text with all patches taken back.
    tree: Tree,
    /// In the order of the text, and apart from each other.
    patches: Vec<Patch>,
}

#[derive(Clone)]
struct Patch {
    /// In the text as it is.
    range: Range<usize>,
    /// What stood there.
    good: String,
}

/// A stretch of the text with some of its patches taken back.
fn taken_back<'a>(text: &str, range: Range<usize>, patches: impl IntoIterator<Item = &'a Patch>) -> String {
    let (mut result, mut done) = (String::with_capacity(range.len()), range.start);
    for patch in patches {
        result.push_str(&text[done..patch.range.start]);
        result.push_str(&patch.good);
        done = patch.range.end;
    }
    result + &text[done..range.end]
}

fn errors(scene: &Scene, files: &dyn Files) -> usize {
    let in_file = |name: &std::rc::Rc<str>| {
        if let Some(Content::Scene(tree)) = files.get(name) { tree.error_count() } else { 0 }
    };
    scene.files.iter().map(in_file).sum::<usize>()
        + scene.notes.iter().filter(|(_, note)| note.severity == Severity::Error).count()
}

/// The workspace with the damaged files as they are shown.
struct Shown<'a>(&'a Workspace, &'a BTreeMap<String, Damaged>);

impl Files for Shown<'_> {
    fn get(&self, name: &str) -> Option<Content<'_>> {
        self.1.get(name).map(|damaged| Content::Scene(&damaged.tree)).or_else(|| self.0.get(name))
    }

    fn names(&self) -> Vec<&str> {
        Files::names(self.0)
    }
}

impl Display {
    pub fn new(stage: Stage, files: &Workspace) -> Self {
        Self { errors: errors(&stage.scene, files), stage, damaged: BTreeMap::new() }
    }

    /// Makes an edit that is about to happen a patch, or part of one, and gives that patch's index.
    pub fn record(&mut self, name: &str, source: &Source, change: Change) -> usize {
        let damaged = self
            .damaged
            .entry(name.into())
            .or_insert_with(|| Damaged { tree: source.tree.clone(), patches: Vec::new() });
        let patches = &mut damaged.patches;
        let first = patches.partition_point(|patch| patch.range.end < change.start);
        let touched: Vec<Patch> = patches
            .drain(first..patches.partition_point(|patch| patch.range.start <= change.old_end))
            .collect();
        let start = touched.first().map_or(change.start, |patch| patch.range.start.min(change.start));
        let end = touched.last().map_or(change.old_end, |patch| patch.range.end.max(change.old_end));
        for later in &mut patches[first..] {
            later.range = change.forward(later.range.start)..change.forward(later.range.end);
        }
        let good = taken_back(source.text.as_str(), start..end, &touched);
        patches.insert(first, Patch { range: start..change.forward(end), good });
        first
    }

    /// Lets a patch through if it breaks nothing. `None` when the screen can show the text as it is.
    pub fn settle(
        mut self,
        name: &str,
        index: usize,
        inserted: usize,
        truth: &Stage,
        files: &Workspace,
    ) -> Option<Self> {
        if errors(&truth.scene, files) <= self.errors || inserted >= PASTED {
            return None;
        }
        if self.damaged.values().map(|damaged| damaged.patches.len()).sum::<usize>() == 1 {
            return Some(self);
        }
        let text = files.source(name)?.text.as_str();

        let damaged = self.damaged.get_mut(name)?;
        let patch = damaged.patches.remove(index);
        let moved: isize = damaged.patches[..index]
            .iter()
            .map(|other| other.good.len() as isize - other.range.len() as isize)
            .sum();
        let start = patch.range.start.saturating_add_signed(moved);
        let change = Change::new(start..start + patch.good.len(), patch.range.len());
        let tree = damaged.tree.reparse(&taken_back(text, 0..text.len(), &damaged.patches), &change);
        let held = std::mem::replace(&mut damaged.tree, tree);

        let mut stage = self.stage.clone();
        stage.relink(&Shown(files, &self.damaged), &truth.scene.main);
        let count = errors(&stage.scene, &Shown(files, &self.damaged));
        if count <= self.errors {
            (self.stage, self.errors) = (stage, count);
        } else {
            let damaged = self.damaged.get_mut(name)?;
            damaged.tree = held;
            damaged.patches.insert(index, patch);
        }
        Some(self)
    }

    /// The changes that lead from a file as it is shown to the file as it is, one after the other.
    pub fn changes(&self, name: &str) -> Vec<Change> {
        let patches = self.damaged.get(name).map_or(&[][..], |damaged| &damaged.patches);
        patches
            .iter()
            .map(|patch| {
                Change::new(patch.range.start..patch.range.start + patch.good.len(), patch.range.len())
            })
            .collect()
    }
}
