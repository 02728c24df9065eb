//! The canvas as a wgpu surface.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use ivlab::render::{Gpu, GpuError, Renderer, View};
use ivlab::traverse::DrawList;
use wasm_bindgen::prelude::*;
use web_sys::{HtmlCanvasElement, WebGl2RenderingContext, WebGlSync};
use wgpu::{Backends, CurrentSurfaceTexture};

pub struct Screen {
    gpu: Gpu,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    renderer: Renderer,
    backlog: Backlog,
    is_lost: bool,
}

impl Screen {
    /// `lost` is called when the device or the context is lost, even while nothing is drawn.
    pub async fn new(
        canvas: HtmlCanvasElement,
        backends: Backends,
        lost: impl Fn() + Copy + Send + 'static,
    ) -> Result<Self, String> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..Gpu::instance_descriptor() });
        let surface = instance
            .create_surface(wgpu::SurfaceTarget::Canvas(canvas.clone()))
            .map_err(|cause| cause.to_string())?;
        let gpu = Gpu::new(&instance, Some(&surface)).await.map_err(|cause| cause.to_string())?;
        if backends == Backends::GL {
            let listener = Closure::<dyn Fn()>::new(lost).into_js_value();
            let _ = canvas.add_event_listener_with_callback("webglcontextlost", listener.unchecked_ref());
        } else {
            gpu.device.set_device_lost_callback(move |_, _| lost());
        }
        let mut config = surface.get_default_config(&gpu.adapter, 1, 1).ok_or("no surface format")?;
        // Inventor's colours take no gamma step, and WebGL2's default format would add one.
        config.format = config.format.remove_srgb_suffix();
        surface.configure(&gpu.device, &config);
        let mut renderer = Renderer::new(&gpu, config.format);
        renderer.warm_up();
        Ok(Self { gpu, surface, config, renderer, backlog: Backlog::of(&canvas), is_lost: false })
    }

    pub fn warm_up_outline(&mut self) {
        self.renderer.warm_up_outline();
    }

    pub fn backend(&self) -> &'static str {
        if matches!(self.backlog, Backlog::WebGl(..)) { "webgl2" } else { "webgpu" }
    }

    /// The most pixels along one side.
    pub fn max_side(&self) -> u32 {
        self.gpu.max_side()
    }

    /// How many frames the GPU is behind.
    pub fn backlog(&mut self) -> usize {
        self.backlog.count()
    }

    pub fn draw(&mut self, picture: &Rc<DrawList>, view: &View) -> Result<(), String> {
        self.is_lost |= matches!(&self.backlog, Backlog::WebGl(context, _) if context.is_context_lost());
        if self.is_lost {
            crate::device::lost();
            return Ok(());
        }
        if [self.config.width, self.config.height] != view.size {
            [self.config.width, self.config.height] = view.size;
            self.surface.configure(&self.gpu.device, &self.config);
        }
        if let CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) =
            self.surface.get_current_texture()
        {
            self.renderer.draw(picture, view, &frame.texture.create_view(&Default::default()));
            self.gpu.queue.present(frame);
            self.backlog.add(&self.gpu.queue);
        }
        let error = self.gpu.take_error();
        self.is_lost = matches!(error, Some(GpuError::Lost(_)));
        error.filter(|_| !self.is_lost).map_or(Ok(()), |error| Err(format!("Drawing stopped, since {error}")))
    }
}

/// The frames that are submitted and that the GPU has not finished.
enum Backlog {
    /// Each unfinished frame holds a clone.
    WebGpu(Arc<()>),
    /// The renderer has wgpu treat WebGL's work as done at once, so these fences are the page's own.
    WebGl(WebGl2RenderingContext, VecDeque<WebGlSync>),
}

impl Backlog {
    fn of(canvas: &HtmlCanvasElement) -> Self {
        // A canvas gives out the context that it already has, and none of another kind.
        match canvas.get_context("webgl2") {
            Ok(Some(context)) => Self::WebGl(context.unchecked_into(), VecDeque::new()),
            _ => Self::WebGpu(Arc::new(())),
        }
    }

    fn add(&mut self, queue: &wgpu::Queue) {
        self.count();
        match self {
            Self::WebGpu(frames) => {
                let frame = Arc::clone(frames);
                queue.on_submitted_work_done(move || drop(frame));
            }
            Self::WebGl(context, fences) => {
                fences.extend(context.fence_sync(WebGl2RenderingContext::SYNC_GPU_COMMANDS_COMPLETE, 0));
                context.flush();
            }
        }
    }

    fn count(&mut self) -> usize {
        match self {
            Self::WebGpu(frames) => Arc::strong_count(frames) - 1,
            Self::WebGl(context, fences) => {
                let is_done = |fence: &WebGlSync| {
                    let status = context.get_sync_parameter(fence, WebGl2RenderingContext::SYNC_STATUS);
                    status != WebGl2RenderingContext::UNSIGNALED
                };
                while fences.front().is_some_and(is_done) {
                    context.delete_sync(fences.pop_front().as_ref());
                }
                fences.len()
            }
        }
    }
}
