//! The one way by which gestures change the text: through the editor, as one step of its history.
//!
//! The file that is edited becomes the open one, so that the change is seen and can be undone.
//! Everything here calls the editor, so let go of the document first:
//! `let outcome = edit::set_floats(&doc(), …); editing::apply(outcome);`

use std::cell::RefCell;

use ivlab::edit::{Edit, Outcome, check_dialect};
use serde_json::{Value, json};

use crate::state::{doc, inform, singleton};
use crate::{host, workspace};

// The files that the gesture under way has changed.
singleton!(fn gesture() -> RefCell<Option<Vec<String>>> = RefCell::default());

/// Makes the edits, or shows why there are none, and tells which. Between [`begin`] and [`finish`]
/// they join the gesture's step of the history, and otherwise they are a step of their own. Their
/// offsets count in the text as it is now, and the document has them when this returns.
pub fn apply(outcome: Outcome) -> bool {
    if doc().is_suspended() {
        inform("The scene has not been read, so it can be changed only by typing.");
        return false;
    }
    let outcome = outcome.and_then(|edits| check_dialect(&mut doc(), &edits).map(|()| edits));
    let Ok(mut edits) = outcome.map_err(inform) else { return false };
    if edits.iter().any(|edit| doc().previewed(&edit.file).is_some()) {
        inform("This is the step's preview. To change the scene, open its file or type in its block.");
        return false;
    }
    while let Some(file) = edits.first().map(|edit| edit.file.clone()) {
        let here: Vec<Edit> = edits.extract_if(.., |edit| edit.file == file).collect();
        let Some(changes) = doc().text(&file).map(|text| {
            let change = |edit: &Edit| {
                let (from, to) = (text.to_utf16(edit.range.start), text.to_utf16(edit.range.end));
                json!({ "from": from, "to": to, "insert": edit.insert })
            };
            here.iter().map(change).collect::<Value>().to_string()
        }) else {
            return false;
        };
        workspace::show(&file);
        if let Some(files) = gesture().borrow_mut().as_mut().filter(|files| !files.contains(&file)) {
            files.push(file);
        }
        host::editor().change(&changes, in_gesture());
    }
    true
}

/// Starts a drag. It must end with [`finish`] or [`cancel`]; Escape does the latter.
pub fn begin() {
    finish();
    gesture().replace(Some(Vec::new()));
}

/// False once Escape has cancelled the drag, whose later moves are then to be ignored.
pub fn in_gesture() -> bool {
    gesture().borrow().is_some()
}

pub fn finish() {
    if gesture().take().is_some() {
        host::editor().end_gesture();
    }
}

/// Puts text and history back as they were at [`begin`].
pub fn cancel() {
    for file in gesture().take().unwrap_or_default() {
        workspace::show(&file);
        host::editor().revert_gesture();
    }
    host::editor().end_gesture();
}
