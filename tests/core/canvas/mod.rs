//! The gestures of the canvas: text in, text out.

mod following;
mod staging;
mod transforms;
mod vrml;

use glam::{Vec2, Vec3};
use ivlab::document::{Document, Path};
use ivlab::edit::gizmo::{Axes, Drag, Handle, Rig, Tool};
use ivlab::edit::sight::Sight;
use ivlab::edit::{Declined, Outcome, apply};
use ivlab::traverse::Camera;

use crate::support::{HEADER, open, text};

fn sight() -> Sight {
    Sight { camera: Camera::looking_at(Vec3::new(9.0, 8.0, 14.0), Vec3::ZERO), size: Vec2::new(800.0, 600.0) }
}

/// Opens a scene, and selects the node that follows a `^`.
fn select(body: &str) -> (Document, Path) {
    let mut document = open(&body.replace('^', ""));
    let offset = body.find('^').unwrap() + if body.starts_with('#') { 0 } else { HEADER.len() };
    let path = document.path_at("scene.iv", offset + 1).unwrap();
    document.select(Some(path.clone()));
    (document, path)
}

fn body(document: &Document) -> String {
    text(document).strip_prefix(HEADER).unwrap_or(text(document)).into()
}

/// Keeps each result in the folder that `KEEP_SCENES` names, for other readers to be tried on.
fn finish(document: &mut Document, outcome: Outcome) -> Result<String, Declined> {
    apply(document, &outcome?);
    if let Some(folder) = std::env::var_os("KEEP_SCENES") {
        let hash = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, text(document));
        std::fs::write(std::path::Path::new(&folder).join(format!("{hash:x}.iv")), text(document)).unwrap();
    }
    Ok(body(document))
}

/// A pixel on a handle.
fn spot(handle: &Handle) -> Vec2 {
    match handle.lines.iter().max_by_key(|line| line.len()).filter(|_| handle.area.is_empty()) {
        Some(line) => line[line.len() / 2],
        None => handle.area.iter().sum::<Vec2>() / handle.area.len() as f32,
    }
}

/// Presses on the handle with a name, and tells where.
fn grab(
    document: &mut Document,
    sight: &Sight,
    tool: Tool,
    axes: Axes,
    name: &str,
) -> Result<(Drag, Vec2), Declined> {
    let path = document.selected().unwrap().clone();
    let rig = Rig::of(document, &path)?;
    let handles = rig.handles(tool, axes, sight);
    let handle = handles.iter().find(|handle| handle.name == name).ok_or("no such handle")?;
    Ok((rig.grab(document, handle, sight, spot(handle))?, spot(handle)))
}

/// The text after a number has been typed for a handle, or the reason why not.
fn typed(scene: &str, tool: Tool, axes: Axes, name: &str, amount: &str) -> String {
    let (mut document, _) = select(scene);
    let outcome = grab(&mut document, &sight(), tool, axes, name)
        .and_then(|(mut drag, _)| drag.enter(&document, amount));
    finish(&mut document, outcome).unwrap_or_else(|reason| reason.0)
}
