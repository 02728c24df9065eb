//! Gives a scene the parameter values of a case, or says why it cannot be compared at them.

use crate::document::Document;
use crate::edit::model::parameters::{self, Parameters};
use crate::edit::model::solids::Solid;
use crate::syntax::quote;

pub enum Refusal {
    /// No comment names this parameter. The second string says so for the lesson's writer.
    Lacks(String, String),
    Declined(String),
}

impl Refusal {
    pub fn into_words(self) -> String {
        let (Self::Lacks(_, words) | Self::Declined(words)) = self;
        words
    }
}

/// The solids whose results are drawn, each after a checksum of its operands.
fn solids(document: &mut Document) -> Vec<(String, Solid)> {
    let drawn = Solid::all(document).into_iter().flatten().filter(|solid| !solid.shows_operands());
    drawn.map(|solid| (solid.operands.checksum(), solid)).collect()
}

/// A solid's result is text, which only the page's worker can make anew. So values that change an operand
/// would leave the scene with a result that is not theirs, and are refused.
pub fn assign(document: &mut Document, values: &[(String, String)]) -> Result<(), Refusal> {
    let before = if values.is_empty() { Vec::new() } else { solids(document) };
    for value in values.chunks(1) {
        let name = &value[0].0;
        parameters::assign(document, value).map_err(|cause| {
            let all = Parameters::of(document);
            let mut names = all.list.iter().map(|own| &own.name).chain(all.faults.iter().map(|own| &own.0));
            match names.any(|own| own == name) {
                true => Refusal::Declined(cause.0),
                false => Refusal::Lacks(name.clone(), cause.0),
            }
        })?;
        let after = if before.is_empty() { Vec::new() } else { solids(document) };
        let has_changed = |(sum, solid): &&(String, Solid)| {
            before.iter().any(|(old_sum, old)| old.path == solid.path && old_sum != sum)
        };
        if let Some((_, solid)) = after.iter().find(has_changed) {
            return Err(Refusal::Declined(format!(
                "{} changes an operand of a solid ({}), and a lesson does not compute solids again. \
                 Let the parameter move the whole solid, or use plain shapes",
                quote(name),
                solid.title(document)
            )));
        }
    }
    Ok(())
}

/// The comment that makes a parameter in a scene, as it is written there.
pub fn comment_of(document: &Document, name: &str) -> Option<String> {
    let texts = document.names().filter_map(|file| document.text(file));
    let tails = texts.flat_map(|text| text.as_str().lines()).filter_map(|line| line.split_once("@param"));
    let mut tails = tails.map(|(_, tail)| tail.trim());
    tails.find(|tail| tail.split_whitespace().next() == Some(name)).map(|tail| format!("# @param {tail}"))
}

/// Tells a student how to give the scene a parameter. `comment` is the one that their start had.
pub fn advice(name: &str, comment: Option<&String>) -> String {
    let remedy = match comment {
        Some(comment) => format!("Put the comment {} back", quote(comment)),
        None => format!("Write {} and its least and greatest value", quote(&format!("# @param {name}"))),
    };
    format!(
        "the check tries several values of the parameter {}, which the scene lacks. \
         {remedy} after the value that it sets, on the same line.",
        quote(name)
    )
}
