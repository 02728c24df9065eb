//! Saves the picture as a PNG. One frame is drawn on the canvas at the chosen size and copied, and the
//! next takes its place before the browser paints, which works the same on both back ends.

use std::cell::Cell;

use glam::{UVec2, Vec2};
use ivlab::edit::navigate;
use ivlab::exchange::format::stem;
use ivlab::render::View;
use ivlab::traverse::Camera;
use js_sys::Promise;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Element;

use super::dialog::remark;
use crate::state::{app, attempt, inform, singleton};
use crate::ui::widgets::entry;
use crate::{host, layers, update, viewer, workspace};

#[wasm_bindgen(js_namespace = ivlabHost)]
extern "C" {
    #[wasm_bindgen(js_name = savePicture)]
    fn save_picture(name: &str, canvas: &Element, labels: &Element, scale: f32) -> Promise;
}

/// A larger frame, with its samples and depths, takes more memory than many GPUs give a page.
const MAX_SIDE: u32 = 4096;
/// The shorter side of a canvas on which labels have room, in CSS pixels.
const ROOMY: f32 = 600.0;

// The size of the frame that is wanted, until it has been drawn.
singleton!(fn wanted() -> Cell<Option<UVec2>> = Cell::default());

/// The canvas in CSS pixels, or a usual size while it is hidden.
fn seen() -> Vec2 {
    Some(viewer::size()).filter(|size| size.min_element() > 1.0).unwrap_or(Vec2::new(800.0, 600.0))
}

/// The angle of view spans the shorter side, so lines and labels grow with that. Those of a narrow canvas
/// would crowd a large picture, and grow less.
fn scale(size: UVec2) -> f32 {
    let (side, density) = (size.min_element() as f32, window().device_pixel_ratio() as f32);
    (side / seen().min_element()).min(density.max(side / ROOMY))
}

fn camera(size: UVec2) -> Camera {
    navigate::fit_to_view(&viewer::chosen_camera().unwrap_or_default(), size.x as f32 / size.y as f32)
}

/// Turns a frame's view into the picture's, if one is wanted and the GPU can draw it.
pub fn pose(view: &mut View, max_side: u32) {
    let Some(size) = wanted().get().filter(|size| size.max_element() <= max_side) else { return };
    wanted().set(None);
    view.camera = camera(size);
    (view.size, view.pixel_ratio) = (size.into(), scale(size));
    (view.selection, view.hover, view.outline) = (0..0, 0..0, None);
}

async fn save(size: UVec2) -> Result<(), String> {
    update::settle().await;
    let draw = || {
        viewer::request_frame();
        viewer::draw_if_stale();
    };
    let name = format!("{}.png", stem(&workspace::main_file()));
    wanted().set(Some(size));
    draw();
    layers::place_labels(&camera(size), size.as_vec2() / scale(size));
    let too_large = wanted().take().map(|_| "This GPU cannot draw one of that size.".to_owned());
    let saving = match app().no_picture.get_untracked().or(too_large) {
        Some(reason) => Err(reason),
        None => Ok(save_picture(&name, &host::element("canvas"), &host::element("labels"), scale(size))),
    };
    draw();
    let failed = |reason| format!("The picture was not saved. {reason}");
    JsFuture::from(saving.map_err(failed)?).await.map_err(|error| failed(host::reason(error)))?;
    inform(format!("Saved {name}."));
    Ok(())
}

pub fn page() -> AnyView {
    let pixels = seen() * window().device_pixel_ratio() as f32;
    let times = |factor: f32| {
        (pixels * factor.min(MAX_SIDE as f32 / pixels.max_element())).round().as_uvec2().max(UVec2::ONE)
    };
    let sizes = [
        ("As on screen", times(1.0)),
        ("Sharper, for print", times(3.0)),
        ("A slide", UVec2::new(1920, 1080)),
        ("A 4K slide", UVec2::new(3840, 2160)),
    ];
    let choice = |(title, size): (&'static str, UVec2)| {
        let content = view! {
            <span class="grow">{title}</span>
            <span class="muted">{format!("{} × {}", size.x, size.y)}</span>
        };
        entry(content.into_any(), false, move || attempt(save(size)))
    };
    let about =
        remark("Save a PNG".into(), "It shows this view, without the selection's outline or handles.");
    (about, sizes.map(choice)).into_any()
}
