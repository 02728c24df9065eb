//! The camera, and when frames are drawn: only after a change, and no faster than the GPU takes them.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use glam::{Vec2, Vec3};
use ivlab::edit::navigate;
use ivlab::render::View;
use ivlab::teach::level;
use ivlab::traverse::{Camera, DrawList};
use leptos::prelude::*;

use crate::clock::clock;
use crate::screen::Screen;
use crate::state::{app, doc, inform, publish, singleton};
use crate::{autosave, canvas, device, host, layers, update};

/// How many frames may wait for the GPU before another is held back.
const MAX_BACKLOG: usize = 2;

#[derive(Default)]
struct Viewer {
    screen: RefCell<Option<Screen>>,
    /// The last picture, with its selected instances. It is shown again while the document is busy.
    shown: RefCell<(Rc<DrawList>, Range<u32>)>,
    /// As a file would have it, whatever the canvas's shape. `None` until a new scene has been read.
    camera: Cell<Option<Camera>>,
    /// Whether the user has chosen the view, here or before the scene was saved.
    has_moved: Cell<bool>,
    /// Whether to go home once the document has been read.
    home_due: Cell<bool>,
    /// The home view, where the user has set one.
    home: Cell<Option<Camera>>,
    /// The axis that an orbit turns around.
    up: Cell<Vec3>,
    /// In CSS pixels.
    size: Cell<Vec2>,
    background: Cell<[f32; 3]>,
    selection_color: Cell<[f32; 3]>,
    level_colors: Cell<[[f32; 3]; level::COLORS]>,
    /// Whether the last frame is out of date.
    stale: Cell<bool>,
    frame_due: Cell<bool>,
    frames: Cell<u32>,
    frame_time: Cell<f64>,
}

singleton!(fn viewer() -> Viewer = Viewer::default());

/// Connects the canvas to the GPU, and returns the name of the back end if there is one.
pub async fn start() -> Option<&'static str> {
    Effect::new(|| {
        app().grid.value.track();
        app().axes.value.track();
        request_frame();
    });
    device::start().await
}

/// Takes the canvas's size in CSS pixels.
pub fn resize(width: f32, height: f32) {
    viewer().size.set(Vec2::new(width, height).max(Vec2::ONE));
    request_frame();
}

pub fn set_screen(screen: Option<Screen>) {
    viewer().screen.replace(screen);
    request_frame();
}

pub fn warm_up_outline() {
    if let Some(screen) = &mut *viewer().screen.borrow_mut() {
        screen.warm_up_outline();
    }
}

/// The colour of a level of the hierarchy, for overlays.
pub fn level_color(level: usize) -> [f32; 3] {
    viewer().level_colors.get()[level % level::COLORS]
}

/// Takes the canvas's colours from the style sheet.
pub fn theme_changed() {
    let color = |name: &str| {
        let [_, channels @ ..] = host::theme_color(name).to_be_bytes();
        channels.map(|channel| f32::from(channel) / 255.0)
    };
    viewer().background.set(color("--canvas"));
    viewer().selection_color.set(color("--selection"));
    viewer().level_colors.set(std::array::from_fn(|index| color(&format!("--{}", level::class(index)))));
    layers::redraw();
}

/// The camera for the canvas's present shape.
pub fn camera() -> Camera {
    navigate::fit_to_view(&viewer().camera.get().unwrap_or_default(), aspect())
}

/// The camera to store with the scene.
pub fn chosen_camera() -> Option<Camera> {
    viewer().camera.get()
}

pub fn up() -> Vec3 {
    viewer().up.get()
}

pub fn size() -> Vec2 {
    viewer().size.get()
}

pub fn aspect() -> f32 {
    size().x / size().y
}

pub fn frames() -> u32 {
    viewer().frames.get()
}

/// The milliseconds that the last frame took this thread, from the scene to the GPU's commands.
pub fn frame_time() -> f64 {
    viewer().frame_time.get()
}

/// How many submitted frames the GPU has not finished.
pub fn backlog() -> usize {
    viewer().screen.borrow_mut().as_mut().map_or(0, Screen::backlog)
}

/// Lets go of the old scene. Without a camera, the new one is seen from its home.
pub fn reset(camera: Option<Camera>) {
    viewer().shown.take();
    viewer().home.take();
    set_aside().take();
    viewer().camera.set(camera);
    viewer().has_moved.set(camera.is_some());
    viewer().home_due.set(camera.is_none());
    viewer().up.set(navigate::up_axis(&camera.unwrap_or_default()));
}

/// Whether the last picture had nothing in it.
pub fn is_empty() -> bool {
    viewer().shown.borrow().0.root.bounds.is_empty()
}

/// Files that were missing can change the scene's extent, so a view that the user has not touched follows.
pub fn files_arrived() {
    viewer().home_due.set(viewer().home_due.get() || !viewer().has_moved.get());
}

pub fn move_camera(camera: Camera) {
    if viewer().camera.get().is_some() {
        viewer().camera.set(Some(navigate::free_of_view(&camera, aspect())));
        viewer().has_moved.set(true);
        request_frame();
        autosave::view_changed();
    }
}

// The user's camera, while a tool has taken the view elsewhere.
singleton!(fn set_aside() -> Cell<Option<Camera>> = Cell::default());

/// Moves the camera for a tool, until `end_detour`.
pub fn detour(to: Camera) {
    set_aside().set(set_aside().get().or(chosen_camera()));
    move_camera(to);
}

pub fn end_detour() {
    if let Some(camera) = set_aside().take() {
        move_camera(navigate::fit_to_view(&camera, aspect()));
    }
}

/// The scene's own camera, or else an overview.
fn home_camera(picture: &DrawList) -> Camera {
    let camera =
        viewer().home.get().or(picture.camera).unwrap_or_else(|| navigate::overview(&picture.root.bounds));
    viewer().up.set(navigate::up_axis(&camera));
    camera
}

pub fn go_home() {
    move_camera(navigate::fit_to_view(&home_camera(&viewer().shown.borrow().0), aspect()));
}

pub fn set_home() {
    viewer().home.set(chosen_camera());
    inform("This is the home view now.");
}

/// Goes to a view, which is home from now on.
pub fn start_from(camera: Camera) {
    viewer().home.set(Some(camera));
    go_home();
}

/// Takes on a camera of the file, and its idea of what is up.
pub fn look_through(camera: Camera) {
    viewer().up.set(navigate::up_axis(&camera));
    move_camera(navigate::fit_to_view(&camera, aspect()));
}

pub fn view_all() {
    move_camera(camera().framing(&viewer().shown.borrow().0.root.bounds, aspect()));
}

pub fn view_selection() {
    let selected = doc().selection();
    if let Some(selected) = selected {
        move_camera(camera().framing(&selected.bounds, aspect()));
    }
}

/// To be called when the document has read its changes.
pub fn scene_changed() {
    if viewer().home_due.take() {
        viewer().camera.set(Some(home_camera(&doc().picture())));
    }
    viewer().stale.set(true);
}

/// Draws at the browser's next frame.
pub fn request_frame() {
    viewer().stale.set(true);
    if !viewer().frame_due.replace(true) {
        request_animation_frame(|| {
            viewer().frame_due.set(false);
            draw_if_free();
        });
    }
}

/// Draws what is out of date: now if the GPU keeps up, and otherwise when it has.
pub fn draw_if_free() {
    if !viewer().stale.get() {
        return;
    }
    if backlog() >= MAX_BACKLOG {
        request_frame();
    } else {
        draw_if_stale();
    }
}

/// Draws even if nothing has changed, since a canvas can be read only in the task that drew it.
pub fn draw_now() {
    viewer().stale.set(true);
    draw_if_stale();
}

pub fn draw_if_stale() {
    let viewer = viewer();
    if !viewer.stale.replace(false) {
        return;
    }
    let start = host::now();
    if !update::is_busy() {
        take_picture();
    }
    let picture = viewer.shown.borrow().0.clone();
    let staged = crate::teach::picture().map(|staged| (staged, 0..0));
    let overlay = layers::for_frame(&picture);
    if let Some(screen) = &mut *viewer.screen.borrow_mut() {
        let (picture, selection) = &staged.unwrap_or_else(|| viewer.shown.borrow().clone());
        let pixel_ratio =
            (window().device_pixel_ratio() as f32).min(screen.max_side() as f32 / size().max_element());
        let mut view = View {
            camera: camera(),
            size: (size() * pixel_ratio).round().as_uvec2().to_array().map(|side| side.max(1)),
            pixel_ratio,
            background: viewer.background.get(),
            selection: selection.clone(),
            selection_color: viewer.selection_color.get(),
            grid: app().grid.value.get_untracked(),
            axes: app().axes.value.get_untracked(),
            overlay,
            ..View::default()
        };
        let picture = canvas::highlight::dress(layers::stand_in().as_ref().unwrap_or(picture), &mut view);
        crate::share::picture::pose(&mut view, screen.max_side());
        publish(app().no_picture, screen.draw(&picture, &view).err());
        viewer.frames.set(viewer.frames.get().wrapping_add(1));
    }
    canvas::tools::refresh();
    viewer.frame_time.set(host::now() - start);
    app().drawn.notify();
    if clock().is_playing() && !update::is_busy() {
        request_frame();
    }
}

fn take_picture() {
    clock().tick();
    let mut document = doc();
    document.set_viewer(camera(), size());
    let picture = document.picture();
    publish(clock().animated, picture.animated || crate::lesson::needs_clock());
    let selected = document.selected().cloned().and_then(|path| document.instance(&path));
    viewer().shown.replace((picture, selected.map(|instance| instance.ordinals).unwrap_or_default()));
}
