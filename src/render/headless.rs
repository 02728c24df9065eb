//! Pictures with no window.

use std::rc::Rc;

use image::RgbaImage;

use super::{FrameStats, Gpu, GpuError, Renderer, View};
use crate::traverse::DrawList;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// Opens a device and draws one picture.
pub fn render(list: &Rc<DrawList>, view: &View) -> Result<RgbaImage, GpuError> {
    match Headless::new()?.render(list, view)? {
        (_, FrameStats { incomplete: true, .. }) => {
            Err(GpuError::Failed("the scene is larger than its buffers can be".to_owned()))
        }
        (picture, _) => Ok(picture),
    }
}

/// A device and a renderer, for drawing several pictures.
pub struct Headless {
    pub gpu: Gpu,
    pub renderer: Renderer,
}

impl Headless {
    pub fn new() -> Result<Self, GpuError> {
        let instance = wgpu::Instance::new(Gpu::instance_descriptor().with_env());
        let gpu = pollster::block_on(Gpu::new(&instance, None))?;
        Ok(Self { renderer: Renderer::new(&gpu, FORMAT), gpu })
    }

    pub fn render(&mut self, list: &Rc<DrawList>, view: &View) -> Result<(RgbaImage, FrameStats), GpuError> {
        let (size, limit) = (view.size, self.gpu.max_side());
        if !size.iter().all(|side| (1..=limit).contains(side)) {
            return Err(GpuError::Size { size, limit });
        }
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let target = self.gpu.texture(size, FORMAT, usage, 1, 1);
        let stats = self.renderer.draw(list, view, &target);
        let picture = self.read(target.texture());
        self.gpu.take_error().map_or(picture, Err).map(|picture| (picture, stats))
    }

    fn read(&self, texture: &wgpu::Texture) -> Result<RgbaImage, GpuError> {
        let (width, height) = (texture.width(), texture.height());
        let stride = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.gpu.buffer(u64::from(stride) * u64::from(height), wgpu::BufferUsages::MAP_READ);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        self.gpu.queue.submit([encoder.finish()]);

        // A failure to map shows when the range is asked for.
        buffer.map_async(wgpu::MapMode::Read, .., |_| ());
        let failed = |cause: &dyn std::error::Error| GpuError::Failed(cause.to_string());
        self.gpu.device.poll(wgpu::PollType::wait_indefinitely()).map_err(|cause| failed(&cause))?;
        let mapped = buffer.get_mapped_range(..).map_err(|cause| failed(&cause))?;
        let mut picture = RgbaImage::new(width, height);
        for (row, padded) in picture.chunks_exact_mut(4 * width as usize).zip(mapped.chunks(stride as usize))
        {
            row.copy_from_slice(&padded[..row.len()]);
        }
        Ok(picture)
    }
}
