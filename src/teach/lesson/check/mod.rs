//! Checks a student's scene against an exercise's target, by what both draw.

mod checker;
mod degrees;
mod describe;
mod feedback;
mod gauge;
mod looks;
mod moments;
mod pairing;
mod part;
mod reuse;
pub(super) mod setting;
mod surface;

pub use checker::{Checker, MAX_SUBMISSION};
pub use part::MAX_PARTS;

use super::Inline;
use crate::document::Path;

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
    /// For each of the exercise's rules, whether it is known to hold. Empty if the scene was not compared.
    pub rules: Vec<bool>,
}

impl Verdict {
    pub fn passed(&self) -> bool {
        self.findings.is_empty()
    }
}

impl Finding {
    /// The message, with what stands between backticks as code.
    pub fn inlines(&self) -> Vec<Inline> {
        let pieces = self.message.split('`').zip([Inline::Text, Inline::Code].into_iter().cycle());
        pieces.filter(|piece| !piece.0.is_empty()).map(|(words, inline)| inline(words.into())).collect()
    }
}
