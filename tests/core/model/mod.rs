//! The modelling tools.

mod parameters;

use ivlab::document::{Document, Path};
use ivlab::edit::{self, Outcome};

use crate::support::text;

/// The innermost node around the first place where `needle` stands.
fn path_to(document: &mut Document, needle: &str) -> Path {
    let (file, offset) = (document.main().to_string(), text(document).find(needle).unwrap());
    document.select(None);
    document.path_at(&file, offset + 1).unwrap()
}

/// Makes the edits of a gesture, which must leave a text with nothing wrong in it.
#[track_caller]
fn perform(document: &mut Document, gesture: impl FnOnce(&mut Document) -> Outcome) {
    let edits = gesture(document).unwrap();
    edit::apply(document, &edits);
    assert_eq!(document.diagnostics(), [], "{}", text(document));
}
