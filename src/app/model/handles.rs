//! What the tab shows in the picture and lets the user drag: the end of a chain, and control points.

use glam::{Vec2, Vec3};
use ivlab::document::Document;
use ivlab::edit::model::generators::{ControlPoints, Generated};
use ivlab::overlay::{Overlay, Pen};
use leptos::prelude::*;
use web_sys::PointerEvent;

use super::joints::{self, posing};
use super::{PAGE, form, pose, work};
use crate::pointer::{self, CLICK_SLACK, Drag};
use crate::state::{app, doc};
use crate::{editing, layers, update, viewer};

const LAYER: &str = "model";
/// How near to a handle a press must be, in CSS pixels.
const REACH: f32 = 13.0;

pub fn show() {
    posing().is_picking.set(false);
    layers::show(LAYER, draw);
}

pub fn hide() {
    layers::hide(LAYER);
}

fn is_on(pages: &[&str]) -> bool {
    untrack(|| app().side.get() == Some("Model") && pages.iter().any(|page| PAGE.is(page)))
}

fn control_points(document: &mut Document) -> Option<ControlPoints> {
    let path = document.selected().filter(|_| is_on(&["shapes"]))?.clone();
    Generated::around(document, &path)?.ok()?.control_points(document)
}

/// The free joints and then the end, if there is a chain to pose.
fn chain_points(document: &mut Document) -> Option<Vec<Vec3>> {
    let chain = is_on(&["joints", "keys"]).then(|| joints::chain(document))?.ok()?;
    Some(chain.points()).filter(|points| points.len() > 1)
}

fn draw(overlay: &mut Overlay) {
    let pen = |color: &str, width: f32| Pen::new(layers::color(color), width).on_top();
    let dots = |overlay: &mut Overlay, points: &[Vec3], size: f32| {
        overlay.points(pen("--paper", size + 4.0), points);
        overlay.points(pen("--accent", size), points);
    };
    let document = &mut *doc();
    if let Some(ControlPoints { points, .. }) = control_points(document) {
        for line in 0..4 {
            overlay.path(pen("--accent", 1.0), &points[line * 4..][..4]);
            overlay.path(pen("--accent", 1.0), &[0, 4, 8, 12].map(|row| points[row + line]));
        }
        dots(overlay, &points, 8.0);
    }
    if let Some(points) = chain_points(document) {
        let (pivots, end) = points.split_at(points.len() - 1);
        overlay.path(pen("--accent", 2.0), &points);
        dots(overlay, pivots, 5.0);
        dots(overlay, end, 14.0);
    }
}

/// Moves a point in the plane that faces the viewer.
struct Hold {
    /// The index of a control point, or `None` for the end of the chain.
    index: Option<usize>,
    point: Vec3,
    pressed: Vec2,
    has_moved: bool,
}

impl Drag for Hold {
    fn moved(&mut self, to: Vec2) {
        if !self.has_moved && to.distance(self.pressed) > CLICK_SLACK {
            self.has_moved = true;
            work::hold();
        }
        if !self.has_moved || !editing::in_gesture() {
            return;
        }
        let camera = viewer::camera();
        let ray = |pixel| camera.ray(pointer::in_view(pixel), viewer::aspect());
        let in_plane = |(origin, direction): (Vec3, Vec3)| {
            origin + direction * (self.point - origin).dot(camera.forward()) / direction.dot(camera.forward())
        };
        let point = self.point + in_plane(ray(to)) - in_plane(ray(self.pressed));
        match self.index {
            Some(index) => work::edit(&|document| {
                control_points(document)
                    .ok_or("That patch is no longer there.")?
                    .move_to(document, index, point)
            }),
            None => pose(&|document| joints::chain(document)?.reach(document, point, ray(to).1)),
        }
    }

    fn released(&mut self, _: Vec2) {
        work::release();
    }

    fn cancelled(&mut self) {
        editing::cancel();
        work::release();
    }
}

/// Chooses the target of the chain.
struct Pick;

impl Drag for Pick {
    fn moved(&mut self, _: Vec2) {}

    fn released(&mut self, at: Vec2) {
        let hit = doc().pick(&viewer::camera(), pointer::in_view(at), viewer::size());
        posing().is_picking.set(false);
        form::refresh();
        hit.into_iter().for_each(|hit| joints::reach_for(&hit.path));
    }
}

pub fn press(event: &PointerEvent) -> Option<Box<dyn Drag>> {
    if event.button() != 0 || update::is_busy() || !is_on(&["shapes", "joints", "keys"]) {
        return None;
    }
    if posing().is_picking.get() {
        return Some(Box::new(Pick));
    }
    let (pressed, document) = (pointer::position(event), &mut *doc());
    let handles: Vec<(Option<usize>, Vec3)> = match control_points(document) {
        Some(net) => (0..).map(Some).zip(net.points).collect(),
        None => vec![(None, chain_points(document)?.pop()?)],
    };
    let distance = |point: Vec3| {
        let at = viewer::camera().project(point, viewer::aspect());
        at.map_or(f32::MAX, |at| ((at - pointer::in_view(pressed)) * viewer::size() / 2.0).length())
    };
    let (index, point) = handles.into_iter().min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)))?;
    (distance(point) < REACH).then(|| Box::new(Hold { index, point, pressed, has_moved: false }) as _)
}
