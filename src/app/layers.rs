//! What the page's features draw over the scene: overlays, and labels pinned to points of the world.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use glam::{Affine3A, Vec2, dvec2};
use ivlab::document::Path;
use ivlab::geometry::Rgba;
use ivlab::overlay::{Label, Overlay};
use ivlab::teach::labels::{self, Area};
use ivlab::traverse::{Camera, DrawList, Fragment};

use crate::state::{doc, singleton};
use crate::{host, update, viewer};

/// More labels than this could not be read.
const MAX_LABELS: usize = 400;

struct Layer {
    name: &'static str,
    draw: Rc<dyn Fn(&mut Overlay)>,
    follows_camera: bool,
}

#[derive(Default)]
struct Layers {
    layers: RefCell<Vec<Layer>>,
    stale: Cell<bool>,
    /// What the layers were last drawn for.
    drawn_for: RefCell<(Weak<DrawList>, Option<Path>, Option<Camera>)>,
    fragment: RefCell<Option<Rc<Fragment>>>,
    labels: RefCell<Vec<Label>>,
    stand_in: RefCell<Option<Rc<DrawList>>>,
}

singleton!(fn layers() -> Layers = Layers::default());

/// Adds a layer, or replaces the one of that name. `draw` may use the document. It runs before the
/// next frame, and again whenever the picture or the selection has changed.
pub fn show(name: &'static str, draw: impl Fn(&mut Overlay) + 'static) {
    add(Layer { name, draw: Rc::new(draw), follows_camera: false });
}

/// Like [`show`], for a layer that must also be drawn anew when the camera moves. That costs more.
pub fn show_for_camera(name: &'static str, draw: impl Fn(&mut Overlay) + 'static) {
    add(Layer { name, draw: Rc::new(draw), follows_camera: true });
}

fn add(layer: Layer) {
    hide(layer.name);
    layers().layers.borrow_mut().push(layer);
    redraw();
}

pub fn hide(name: &'static str) {
    let index = layers().layers.borrow().iter().position(|layer| layer.name == name);
    if let Some(index) = index {
        layers().layers.borrow_mut().remove(index);
        redraw();
    }
}

/// Draws the layers anew, as when a setting or the theme has changed.
pub fn redraw() {
    layers().stale.set(true);
    viewer::request_frame();
}

/// A colour of the style sheet, such as `--accent`.
pub fn color(name: &str) -> Rgba {
    (host::theme_color(name) << 8 | 0xff).to_be_bytes()
}

/// The overlay for a frame that shows `picture`. It also moves the labels to their places.
pub fn for_frame(picture: &Rc<DrawList>) -> Option<Rc<Fragment>> {
    let state = layers();
    if !update::is_busy() && (state.stale.get() || !state.layers.borrow().is_empty()) {
        let camera = state.layers.borrow().iter().any(|layer| layer.follows_camera).then(viewer::camera);
        let selected = doc().selected().cloned();
        let last = state.drawn_for.replace((Rc::downgrade(picture), selected.clone(), camera));
        if state.stale.take()
            || last.0.as_ptr() != Rc::as_ptr(picture)
            || (last.1, last.2) != (selected, camera)
        {
            draw_all();
        }
    }
    place_labels(&viewer::camera(), viewer::size());
    state.fragment.borrow().clone()
}

/// What a layer has put in place of the scene, as of the last [`for_frame`].
pub fn stand_in() -> Option<Rc<DrawList>> {
    layers().stand_in.borrow().clone()
}

fn draw_all() {
    layers().stand_in.take();
    let draws: Vec<_> = layers().layers.borrow().iter().map(|layer| layer.draw.clone()).collect();
    let (mut all, mut labels) = (Overlay::default(), Vec::new());
    for draw in draws {
        let mut overlay = Overlay::default();
        draw(&mut overlay);
        if let Some(root) = overlay.scene.take() {
            layers().stand_in.replace(Some(Rc::new(DrawList { root, ..DrawList::default() })));
        }
        labels.append(&mut overlay.labels);
        overlay.finish().into_iter().for_each(|fragment| all.place(fragment, Affine3A::IDENTITY));
    }
    layers().fragment.replace(all.finish());
    layers().labels.replace(labels);
}

/// Puts the labels where a camera sees them in a picture of a size, in CSS pixels, and clear of each other.
pub fn place_labels(camera: &Camera, size: Vec2) {
    let (parent, labels) = (host::element("labels"), layers().labels.borrow());
    let in_sight = labels.iter().filter_map(|label| {
        let point =
            camera.project(label.at, size.x / size.y).filter(|point| point.abs().max_element() < 1.0)?;
        Some((label, ((point * Vec2::new(0.5, -0.5) + 0.5) * size).round()))
    });
    let style = |label: &Label, at: Vec2| {
        format!(
            "translate:{}px {}px;color:#{:08x}",
            at.x as i32,
            at.y as i32,
            u32::from_be_bytes(label.color)
        )
    };
    let (mut next, mut shown) = (parent.first_element_child(), Vec::new());
    for (label, at) in in_sight.take(MAX_LABELS) {
        let Some(span) = next.or_else(|| {
            let span = leptos::prelude::document().create_element("span").ok()?;
            parent.append_child(&span).ok().map(|_| span)
        }) else {
            return;
        };
        host::set_style(&span, &style(label, at));
        if span.text_content().as_ref() != Some(&label.text) {
            span.set_text_content(Some(&label.text));
        }
        next = span.next_element_sibling();
        shown.push((span, label, at));
    }
    while let Some(spare) = next {
        next = spare.next_element_sibling();
        spare.remove();
    }
    if shown.is_empty() {
        return;
    }
    // All are measured before any is moved, which costs the browser one layout.
    let [x, y, ..] = host::edges_in_window(&parent);
    let area = |span| {
        let [left, top, right, bottom] = host::edges_in_window(span);
        Area { corner: dvec2(left - x, top - y).as_vec2(), size: dvec2(right - left, bottom - top).as_vec2() }
    };
    let areas: Vec<_> = shown.iter().map(|(span, ..)| area(span)).collect();
    for ((span, label, at), shift) in shown.iter().zip(labels::spread(&areas, size)) {
        match shift {
            Some(shift) if shift == Vec2::ZERO => {}
            Some(shift) => host::set_style(span, &style(label, (*at + shift).round())),
            None => host::set_style(span, "display:none"),
        }
    }
}
