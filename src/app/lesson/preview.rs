//! Draws a step for its writer, from the same files that a student gets.
//!
//! Where those are the workspace's own, they are drawn themselves, and all the tools can change them.

use ivlab::exchange::File;
use ivlab::scene::folder;
use ivlab::teach::lesson::Step;

use super::{lesson, stage, study};
use crate::state::{attempt, doc};
use crate::{autosave, selection, update};

/// The name in the workspace of one of the lesson's files.
pub fn beside(name: &str) -> String {
    [folder(&lesson().file), name].concat()
}

/// The drawn scene, by the name that the lesson has for it.
pub fn drawn_scene() -> Option<String> {
    let document = doc();
    let main = document.main();
    match document.previewed(main) {
        Some(name) => lesson().files.contains_key(name).then(|| name.into()),
        None => main.strip_prefix(&beside("")).filter(|_| main != lesson().file).map(str::to_owned),
    }
}

/// Draws a file of the workspace, and leaves the editor where it is. Tells whether that is a change.
pub fn draw(name: &str) -> bool {
    let is_other = doc().main() != name;
    if is_other {
        doc().set_main(name);
        update::changed();
        autosave::view_changed();
    }
    is_other
}

/// Tells whether the step's scene is not the one that was drawn.
fn draw_step(step: &Step) -> bool {
    let start = study::start_of(&lesson(), step).ok().filter(|_| step.view.scene.is_some());
    let is_own = |file: &File| doc().bytes(&beside(&file.name)).is_some_and(|bytes| bytes == file.bytes);
    if let Some(files) = start.as_ref().filter(|files| files.iter().all(is_own)) {
        return draw(&beside(&files[0].name));
    }
    let files = start.unwrap_or_else(study::blank_files).into_iter();
    let is_other = doc().preview(files.map(|file| (file.name, file.bytes.into_owned())).collect());
    if is_other {
        update::changed();
    }
    is_other
}

/// Shows a step's scene and its view.
pub fn set_up(step: &Step) {
    draw_step(step);
    let view = step.view.clone();
    attempt(async move {
        update::settle().await;
        stage::set_up(&view);
        Ok(())
    });
}

/// Follows a change to the step's scene, and keeps the camera. Another file that the writer has chosen to
/// look at stays, since *Use this view* may be about to write it into the step.
pub fn refresh(step: &Step) {
    let main = doc().main().to_owned();
    let is_file = doc().previewed(&main).is_none();
    let is_chosen = is_file && drawn_scene().is_some_and(|drawn| Some(&drawn) != step.view.scene.as_ref());
    if is_chosen || !draw_step(step) {
        return;
    }
    let view = step.view.clone();
    attempt(async move {
        update::settle().await;
        view.point_at(&mut doc());
        let selected = doc().selected().cloned();
        selection::keep(selected.unwrap_or_default());
        Ok(())
    });
}
