//! Gestures on the tree, the inspector and the help in the editor, as text in and text out.

mod editor;
mod inspector;
mod laws;
mod primitives;
mod structure;
mod vrml;

use ivlab::document::{Document, Path};
use ivlab::edit::structure::Revised;
use ivlab::edit::{self, Outcome};
use ivlab::scene::Step;

use crate::support::{HEADER, open, text};

fn path(indices: &[u32]) -> Path {
    Path(indices.iter().map(|&index| Step { field: None, index, copy: 0 }).collect())
}

/// The text after a gesture, without its header, or else the reason why the gesture declined.
fn after(body: &str, gesture: impl FnOnce(&mut Document) -> Outcome) -> String {
    let mut document = open(body);
    match gesture(&mut document) {
        Ok(edits) => edit::apply(&mut document, &edits),
        Err(reason) => return format!("declined: {reason}"),
    }
    text(&document).trim_start_matches(HEADER).into()
}

fn revised(body: &str, gesture: impl FnOnce(&mut Document) -> Revised) -> String {
    after(body, |document| Ok(gesture(document)?.edits))
}

/// A document without the `‸` in `body`, and the offset at which that stood.
fn with_cursor(body: &str) -> (Document, usize) {
    let offset = text(&open(body)).find('‸').unwrap();
    (open(&body.replace('‸', "")), offset)
}
