//! What the canvas offers beyond orbiting and selecting: tools, viewers and ways of drawing.

pub mod controls;
mod drawing;
pub mod highlight;
pub mod material;
pub mod tools;
pub mod viewers;

use ivlab::document::Path;
use ivlab::edit::structure::instance_count;
use ivlab::scene::Step;
use leptos::prelude::*;
use web_sys::PointerEvent;

use crate::settings::Setting;
use crate::state::{app, doc, singleton};
use crate::{pointer, selection};

pub const TOOL: Setting = Setting::new("canvas.tool", "select");
pub const SNAP: Setting = Setting::new("canvas.snap", "off");
pub const VIEWER: Setting = Setting::new("canvas.viewer", "examiner");
pub const STYLE: Setting = Setting::new("canvas.style", "as-is");
pub const HEADLIGHT: Setting = Setting::new("canvas.headlight", "on");

// The selection before the last steps to a parent, which steps to a child retrace.
singleton!(fn descent() -> StoredValue<Path> = StoredValue::default());

/// For every move of a pointer over the canvas, before a drag hears of it.
pub fn pointer_moved(event: &PointerEvent) {
    let is_free = event.buttons() == 0 && event.type_() == "pointermove";
    let pixel = is_free.then(|| pointer::position(event));
    let is_on_tool = tools::hover(pixel, event.ctrl_key() || event.meta_key());
    highlight::hover(pixel.filter(|_| !is_on_tool));
}

/// A node's name or type, with its line, and the number of its instances if it has several.
fn describe(path: &Path) -> String {
    let mut document = doc();
    let Some(at) = document.scene().locate(path).filter(|_| !path.0.is_empty()) else {
        return "the file".into();
    };
    let line = document.text(&at.file).map_or(0, |text| text.line_column(at.start).0);
    let place = format!("{} on line {line}", at.node.name.as_deref().unwrap_or(at.node.type_name()));
    match instance_count(&mut document, path) {
        0 | 1 => place,
        count => format!("{place}, which has {count} instances"),
    }
}

pub fn select_parent() {
    let Some(path) = doc().selected().cloned() else { return };
    if !descent().get_value().0.starts_with(&path.0) {
        descent().set_value(path.clone());
    }
    if path.0.len() > 1 {
        selection::select(path.parent());
    }
}

/// Goes back the way that [`select_parent`] came, or else to the first child that draws something.
pub fn select_child() {
    let path = doc().selected().cloned().unwrap_or_default();
    let drawn = || {
        let mut document = doc();
        let first = if path.0.is_empty() { Some(0) } else { document.instance(&path)?.ordinals.next() }?;
        document.traverse(|traversal, cache| traversal.path_of(cache, first))?
    };
    let onward = |goal: Path| goal.0.strip_prefix(&path.0[..])?.first().cloned();
    let scene = doc().scene();
    let first = || Some(Step::all(&scene.locate(&path)?.node).next()?.0);
    let retraced =
        onward(descent().get_value()).filter(|step| scene.locate(&path.join(step.clone())).is_some());
    if let Some(step) = retraced.or_else(|| onward(drawn()?)).or_else(first) {
        selection::select(Some(path.join(step)));
    }
}

pub fn open_material_editor() {
    app().side.set(Some("Inspect"));
}
