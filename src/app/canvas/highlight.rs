//! The hover tint, the selection's outline, the headlight and the draw style.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::{Rc, Weak};

use glam::Vec2;
use ivlab::edit::style::{DrawStyle, Styler};
use ivlab::render::View;
use ivlab::traverse::{DrawList, Fragment, pick};
use leptos::prelude::request_animation_frame;

use super::{HEADLIGHT, STYLE};
use crate::state::{doc, singleton};
use crate::{pointer, update, viewer};

/// More instances or triangles than this are not worth drawing once more for an outline or a hover.
fn is_light(instances: u32, triangles: u64) -> bool {
    instances <= 20_000 && triangles <= 300_000
}

#[derive(Default)]
struct Highlight {
    pointer: Cell<Option<Vec2>>,
    pick_due: Cell<bool>,
    hovered: Cell<Option<u32>>,
    /// The picture and the instances that `outline` was made from.
    outlined: RefCell<(Weak<Fragment>, Range<u32>)>,
    outline: RefCell<Option<Rc<Fragment>>>,
    styler: RefCell<Option<(DrawStyle, [f32; 3], Styler)>>,
}

singleton!(fn state() -> Highlight = Highlight::default());

/// Tints what lies under a pixel. It is looked for at most once in a frame.
pub fn hover(pixel: Option<Vec2>) {
    if state().pointer.replace(pixel) == pixel || state().pick_due.replace(true) {
        return;
    }
    request_animation_frame(|| {
        state().pick_due.set(false);
        let hovered = state().pointer.get().filter(|_| !update::is_busy()).and_then(|pixel| {
            let root =
                Some(doc().picture().root.clone()).filter(|root| is_light(root.instances, root.triangles))?;
            Some(pick(&root, &viewer::camera(), pointer::in_view(pixel), viewer::size())?.ordinal)
        });
        if state().hovered.replace(hovered) != hovered {
            viewer::request_frame();
        }
    });
}

/// Completes a view, and gives what it is to show. A selection too large to outline stays tinted.
pub fn dress(picture: &Rc<DrawList>, view: &mut View) -> Rc<DrawList> {
    let (state, root) = (state(), &picture.root);
    view.headlight = HEADLIGHT.is_on();
    // The selection keeps its true colours, since those may be being edited.
    let hovered = state.hovered.get().filter(|ordinal| !view.selection.contains(ordinal));
    view.hover = hovered.map_or(0..0, |ordinal| ordinal..ordinal + 1);

    let last = state.outlined.replace((Rc::downgrade(root), view.selection.clone()));
    if last.0.as_ptr() != Rc::as_ptr(root) || last.1 != view.selection {
        let count = view.selection.len() as u32;
        let part = (count > 0 && is_light(count, 0)).then(|| root.part(&view.selection));
        state.outline.replace(part.filter(|part| is_light(count, part.triangles)));
    }
    view.outline = state.outline.borrow().clone();
    if view.outline.is_some() {
        view.selection = 0..0;
    }

    let style = match &*STYLE.get() {
        "wireframe" => DrawStyle::Wireframe,
        "hidden-line" => DrawStyle::HiddenLine,
        "points" => DrawStyle::Points,
        "boxes" => DrawStyle::Boxes,
        _ => {
            state.styler.take();
            return picture.clone();
        }
    };
    let mut styler = state.styler.borrow_mut();
    styler.take_if(|last| (last.0, last.1) != (style, view.background));
    let [r, g, b] = view.background.map(ivlab::geometry::byte);
    styler
        .get_or_insert_with(|| (style, view.background, Styler::new(style, [r, g, b, 255])))
        .2
        .apply(picture)
}
