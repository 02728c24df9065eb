//! One selection in three views. Each view selects through here, and the other two follow.

use glam::Vec2;
use ivlab::document::{Path, Row, is_markdown};
use leptos::prelude::*;

use crate::state::{app, doc, open_file};
use crate::{bridge, update, viewer};

fn apply(path: Option<Path>) {
    if doc().selected() != path.as_ref() {
        viewer::request_frame();
    }
    doc().select(path);
    app().reveal.notify();
    update::refresh_panels();
}

/// Keeps the selection on a node whose path an edit has changed.
pub fn keep(path: Path) {
    apply(Some(path));
}

/// Selects the node at the editor's cursor.
pub fn select_at(file: &str, offset: usize) {
    if is_markdown(file) {
        crate::lesson::cursor_moved(offset);
    } else if !update::is_busy() {
        let path = doc().path_at(file, offset);
        apply(path);
    }
}

/// Selects an instance, and takes the editor's cursor to its node.
pub fn select(path: Option<Path>) {
    apply(path);
    move_cursor(false);
}

/// A row that stands for a `USE` leads to that `USE`.
pub fn select_row(row: Row) {
    apply(Some(row.path));
    move_cursor(row.is_use);
}

/// Brings all three views to the document's selection. If that is a `USE`, the cursor goes there.
pub fn show() {
    let path = doc().selected().cloned();
    let is_use =
        path.as_ref().and_then(|path| doc().scene().locate(path)).is_some_and(|at| at.usage.is_some());
    apply(path);
    move_cursor(is_use);
}

/// Takes the editor to a stored scene's selection once the scene is read, if it is in the open file.
pub async fn show_restored() {
    update::settle().await;
    let selected = doc().selection();
    if selected.is_some_and(|selected| *selected.file == *open_file()) {
        show();
    }
}

fn move_cursor(to_use: bool) {
    let Some(selected) = doc().selection() else { return };
    let (file, span) = selected.use_span.filter(|_| to_use).unwrap_or((selected.file, selected.head));
    bridge::go_to(&file, span.start, false);
}

/// Selects what lies under a point of the view.
pub fn pick(point: Vec2) {
    if !update::is_busy() {
        let hit = doc().pick(&viewer::camera(), point, viewer::size());
        crate::ui::space::clicked(hit.as_ref().map(|hit| hit.point));
        crate::teach::probe(hit.as_ref());
        select(hit.map(|hit| hit.path));
    }
}
