//! Sets up what a step shows: the selection, the clock, the camera and the side panel.

use ivlab::document::Path;
use ivlab::edit::navigate;
use ivlab::exchange::Playback;
use ivlab::teach::lesson::{SETTINGS, View, locate};

use super::exercise;
use crate::clock::clock;
use crate::state::{app, doc, inform, publish};
use crate::ui::side;
use crate::{selection, settings, viewer};

/// The step's scene must be open and read.
pub fn set_up(view: &View) {
    for (key, _) in SETTINGS {
        settings::assign(key, view.settings.get(*key));
    }
    match &view.tab {
        Some(tab) => side::open(tab),
        None => publish(app().side, None),
    }
    crate::teach::forget();
    set_clock(view);
    // The student may have renamed or removed a node, and then nothing is selected.
    view.point_at(&mut doc());
    let picture = doc().picture();
    let ghost = exercise::ghost().map(|ghost| ghost.bounds);
    let bounds = ghost.map_or(picture.root.bounds, |ghost| ghost.union(picture.root.bounds));
    // The viewer fits a square view to the canvas, whose shape may be about to change.
    let camera = view.camera.map(|viewpoint| viewpoint.camera(&bounds, 1.0));
    viewer::start_from(camera.or(picture.camera).unwrap_or_else(|| navigate::overview(&bounds)));
    let selected = doc().selected().cloned();
    selection::keep(selected.unwrap_or_default());
}

pub fn set_clock(view: &View) {
    clock().restore(Playback { time: view.time, playing: view.play, speed: 1.0 });
    clock().autoplay();
    viewer::request_frame();
}

pub fn select(path: Path) {
    doc().select(Some(path));
    viewer::request_frame();
    selection::show();
}

/// Selects a node that the lesson's text names.
pub fn select_named(node: &str) {
    let found = locate(&mut doc(), node);
    match found {
        Ok(path) => select(path),
        Err(_) => inform(format!("The scene has no {node} now.")),
    }
}
