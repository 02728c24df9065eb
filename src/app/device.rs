//! Getting a GPU, and getting one again whenever it is lost.

use std::cell::Cell;
use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, UrlSearchParams};
use wgpu::Backends;

use crate::screen::Screen;
use crate::state::{app, publish, singleton};
use crate::{host, viewer};

/// A device that is lost within this many milliseconds has not proved itself.
const TRIAL: f64 = 5000.0;
/// After this many such losses in a row, the other back end has its turn.
const STRIKES: u32 = 3;

#[derive(Default)]
struct Device {
    /// Counts the canvases. One that has had a context never gives out another, so each try takes a new one.
    canvas: RwSignal<u32>,
    is_canvas_used: Cell<bool>,
    /// The canvas whose loss has not been dealt with yet, and since when it has worked.
    working: Cell<Option<(u32, f64)>>,
    failures: Cell<u32>,
}

singleton!(fn device() -> Device = Device::default());

/// Changes whenever the page needs a new canvas element.
pub fn canvas_number() -> u32 {
    device().canvas.get()
}

/// The back ends that the page's address allows, the better first, and what to say if none works.
fn allowed() -> Result<(&'static [Backends], &'static str), String> {
    const BOTH: &[Backends] = &[Backends::BROWSER_WEBGPU, Backends::GL];
    let query = UrlSearchParams::new_with_str(&location().search().unwrap_or_default()).ok();
    match query.and_then(|query| query.get("backend")).as_deref() {
        None => Ok((BOTH, "This browser offers neither WebGPU nor WebGL2.")),
        Some("webgpu") => Ok((&BOTH[..1], "The address asks for WebGPU, which this browser does not offer.")),
        Some("webgl2") => Ok((&BOTH[1..], "The address asks for WebGL2, which this browser does not offer.")),
        Some(other) => Err(format!("The address asks for the back end “{other}”; use webgpu or webgl2.")),
    }
}

fn watch_canvas() {
    let canvas = host::element("canvas");
    host::watch_size(&canvas.clone(), move |width, height| {
        if canvas.is_connected() {
            viewer::resize(width, height);
        }
    });
}

async fn unused_canvas() -> web_sys::Element {
    if device().is_canvas_used.replace(true) {
        let had_focus = document().active_element() == Some(host::element("canvas"));
        device().canvas.update(|number| *number += 1);
        host::next_task().await;
        watch_canvas();
        if had_focus {
            let _ = host::element("canvas").unchecked_into::<HtmlElement>().focus();
        }
    }
    host::element("canvas")
}

/// Gives the name of the back end.
async fn connect() -> Result<&'static str, String> {
    let (backends, lack) = allowed()?;
    let turn = (device().failures.get() / STRIKES) as usize;
    for &backend in backends.iter().cycle().skip(turn % backends.len()).take(backends.len()) {
        if backend == Backends::BROWSER_WEBGPU && !wgpu::util::is_browser_webgpu_supported().await {
            continue;
        }
        let canvas = unused_canvas().await;
        let number = device().canvas.get_untracked();
        match Screen::new(canvas.unchecked_into(), backend, move || lose(number)).await {
            Ok(screen) => {
                let name = screen.backend();
                device().working.set(Some((number, host::now())));
                viewer::set_screen(Some(screen));
                return Ok(name);
            }
            Err(cause) => leptos::logging::warn!("ivlab cannot draw: {cause}"),
        }
    }
    Err(format!("{lack} Check that hardware acceleration is on."))
}

/// Connects the canvas to the GPU, and returns the name of the back end if there is one.
pub async fn start() -> Option<&'static str> {
    watch_canvas();
    connect().await.map_err(|why| app().no_picture.set(Some(why))).ok()
}

/// To be called when the present screen turns out to be lost.
pub fn lost() {
    lose(device().canvas.get_untracked());
}

fn lose(canvas: u32) {
    let Some((_, since)) = device().working.get().filter(|working| working.0 == canvas) else { return };
    device().working.set(None);
    if host::now() - since > TRIAL {
        device().failures.set(0);
    }
    retry();
}

/// A GPU process takes a moment to come back, and one that a scene keeps ending must not be kept busy.
fn retry() {
    let failures = device().failures.replace(device().failures.get() + 1);
    let wait = Duration::from_millis(25 << failures.min(10));
    let explain = || {
        let why = "The graphics device was lost, and ivlab is trying to get it back.";
        publish(app().no_picture, Some(why.into()));
    };
    if failures >= 2 * STRIKES {
        explain();
    }
    let reconnect = async move {
        viewer::set_screen(None);
        if connect().await.is_err() {
            explain();
            retry();
        }
    };
    set_timeout(|| spawn_local(reconnect), wait);
}
