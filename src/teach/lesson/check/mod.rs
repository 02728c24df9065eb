//! Checks a student's scene against an exercise's target, by what both draw.

use std::rc::Rc;

use super::{Inline, Lesson, Problem, Step};
use crate::document::{Document, Path};
use crate::traverse::Fragment;

/// A time and parameter values at which the scenes are compared.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Case {
    pub time: f64,
    pub set: Vec<(String, String)>,
}

/// How a finding's part is off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Flaw {
    /// The scene has errors, or lacks a parameter or a file.
    Broken,
    /// The scene is too large to check.
    Limit,
    Missing,
    Surplus,
    Moved,
    Turned,
    Size,
    Shape,
    Color,
    Normals,
    Lights,
    Rule,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub flaw: Flaw,
    /// Whole sentences, with names between backticks. [`Finding::inlines`] gives them as a tree.
    pub message: String,
    /// The student's node, to select.
    pub path: Option<Path>,
    /// The ordinal of the target's part in [`Checker::ghost`], to highlight.
    pub ghost: Option<u32>,
    /// Where it was found. The page may set the clock and the parameters to this.
    pub case: Case,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    /// The weightiest first, and at most twelve. Empty for a pass.
    pub findings: Vec<Finding>,
    /// How many of the target's parts are right, in the first case that fails, and how many it has.
    pub matched: usize,
    pub parts: usize,
    /// The ordinals of the target's parts that are not matched in that case.
    pub unmatched: Vec<u32>,
}

impl Verdict {
    pub fn passed(&self) -> bool {
        self.findings.is_empty()
    }
}

// The signatures that follow are fixed. Their bodies come with the `mod lesson` line.
//
// impl Finding { pub fn inlines(&self) -> Vec<Inline> }
//
// /// Keeps the target's geometry, so make one for each exercise and keep it.
// impl Checker {
//     pub fn new(lesson: &Lesson, step: &Step) -> Result<Self, Problem>
//     /// Leaves the document's text, clock and selection as they were.
//     pub fn check(&mut self, student: &mut Document) -> Verdict
//     /// The target at the student's time and parameter values: for `Overlay::ghost(pen, &root, &(0..root.instances), IDENTITY)`.
//     pub fn ghost(&mut self, student: &mut Document) -> Rc<Fragment>
// }
//
// pub fn locate(document: &mut Document, node: &str) -> Result<Path, String>     (in locate.rs)
// impl Display for Rule                                                           (in rules.rs)
// pub fn assign(document: &mut Document, values: &[(String, String)]) -> Result<(), Declined>   (edit::model::parameters)
