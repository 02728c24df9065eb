//! The frames on the way to the selected node, and a clicked point in each of them.

use std::cell::RefCell;
use std::rc::Rc;

use glam::Vec3;
use ivlab::document::{Hit, Path};
use ivlab::overlay::{Overlay, Pen};
use ivlab::teach::chain::Chain;
use ivlab::teach::frames::{self, Frame};
use ivlab::teach::{motion, notation};
use leptos::prelude::*;

use super::board::{at_level, block, heading, note, words};
use super::{Kept, chain, chain_lesson, drawing, open_page};
use crate::settings::Setting;
use crate::state::{app, singleton};
use crate::ui::controls;
use crate::{layers, viewer};

const AXES: Setting = Setting::new("frames.axes", "on");
const PIVOTS: Setting = Setting::new("frames.pivots", "on");

// The shape that was clicked, and the point in its coordinates, so that the point moves with it.
singleton!(fn clicked() -> RefCell<Option<(Path, Vec3)>> = RefCell::default());
singleton!(fn clicked_chain() -> Kept<Path, Chain> = Kept::new());

fn chain_of(path: &Path) -> Option<Rc<Chain>> {
    clicked_chain().get(path.clone(), &Chain::of)
}

/// To be called with what a click in the picture has found.
pub fn probe(hit: Option<&Hit>) {
    let hit = hit.filter(|_| open_page().is_some_and(|page| page == "frames"));
    clicked().replace(hit.and_then(|hit| {
        let chain = chain_of(&hit.path)?;
        Some((hit.path.clone(), chain.undone(chain.factors.len()).transform_point3(hit.point)))
    }));
    layers::redraw();
}

/// Forgets the point, whose path means nothing in another scene.
pub fn forget() {
    clicked().take();
}

fn point() -> Option<Vec3> {
    let (path, point) = clicked().borrow().clone()?;
    Some(chain_of(&path)?.world.transform_point3(point))
}

fn row(class: &str, title: &str, numbers: &[String], remark: &str) -> AnyView {
    let number = |index: usize| words("number", numbers.get(index).map_or("", |number| number));
    let mut parts = vec![words("clipped", title)];
    parts.extend((0..3).filter(|_| !numbers.is_empty()).map(number));
    parts.push(words(if numbers.is_empty() { "warning wide" } else { "muted" }, remark));
    block(&["line ", class].concat(), parts)
}

fn table(mut rows: Vec<AnyView>) -> AnyView {
    rows.insert(0, row("muted", "", &notation::AXES.map(Into::into), ""));
    block("coordinates", rows)
}

fn probe_rows(point: Vec3, frames: &[Frame]) -> Vec<AnyView> {
    let seen = frames::project(point, &viewer::camera(), viewer::size());
    let flat = |title, point: Option<glam::Vec2>, unit| match point {
        Some(point) => row("", title, &notation::short(&point.to_array()), unit),
        None => row("", title, &[], "behind the eye"),
    };
    let mut rows = vec![
        flat("Device", seen.device.map(glam::Vec2::round), "pixels"),
        flat("Normalised", seen.normalised, "−1 to 1"),
        row("", "Eye", &notation::position(seen.eye), ""),
    ];
    rows.extend(frames.iter().map(|frame| match frame.coordinates(point) {
        Some(point) => row(&at_level("", frame.level), &frame.title, &notation::position(point), ""),
        None => row(&at_level("", frame.level), &frame.title, &[], "singular: no inverse"),
    }));
    rows
}

fn body(chain: &Rc<Chain>) -> Vec<AnyView> {
    // The point's place on the screen follows the camera.
    app().drawn.track();
    let frames = frames::frames(chain);
    let origin = |frame: &Frame| {
        let remark = match (motion::is_singular(&frame.matrix), frame.is_mirrored()) {
            (true, _) => "singular",
            (_, true) => "mirrored",
            _ => "",
        };
        row(
            &at_level("", frame.level),
            &frame.title,
            &notation::position(frame.matrix.translation.into()),
            remark,
        )
    };
    let probed = point().map(|point| table(probe_rows(point, &frames)));
    vec![
        heading("The clicked point, in each frame"),
        probed.unwrap_or_else(|| note("Click a point of a shape in the picture.")),
        heading("Each frame's origin, in the world"),
        table(frames.iter().map(origin).collect()),
    ]
}

fn draw(overlay: &mut Overlay) {
    let Some(chain) = chain() else { return };
    let frames = frames::frames(&chain);
    // Groups that share a frame share its axes.
    for same in frames.chunk_by(|outer, inner| outer.matrix == inner.matrix).filter(|_| AXES.is_on()) {
        let remark = if motion::is_singular(&same[0].matrix) { " (singular)" } else { "" };
        let title = same[0].title.clone() + remark;
        drawing::axes(overlay, &same[0].matrix, drawing::level_color(same[0].level), false, &title);
    }
    for (level, pivot) in frames::pivots(&chain).into_iter().filter(|_| PIVOTS.is_on()) {
        let pen = Pen::new(drawing::level_color(level), 3.0).on_top();
        overlay.circle(pen, pivot, viewer::camera().forward(), drawing::share_of_view(0.018));
    }
    if let Some(point) = point() {
        overlay.points(Pen::new(layers::color("--paper"), 14.0).on_top(), &[point]);
        overlay.points(Pen::new(layers::color("--ink"), 9.0).on_top(), &[point]);
    }
}

pub fn page() -> AnyView {
    Effect::new(|| {
        let _ = (AXES.get(), PIVOTS.get());
        layers::redraw();
    });
    let switches = vec![controls::switch(AXES, "Axes of each level"), controls::switch(PIVOTS, "Pivots")];
    chain_lesson("frames", vec![controls::bar("Overlays", switches)], body, draw)
}
