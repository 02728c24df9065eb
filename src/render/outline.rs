//! The outline: some instances are drawn again into a mask, whose edge is painted over the picture.

use glam::Vec2;

use super::pipelines::{MASK_FORMAT, Pipelines, SAMPLES};
use super::{Gpu, View};
use crate::traverse::Fragment;

/// How far an outline, and a wide line inside it, may reach beyond their bounds, in CSS pixels.
const REACH: f32 = 16.0;

pub struct Mask {
    pub size: [u32; 2],
    samples: wgpu::TextureView,
    resolved: wgpu::TextureView,
    group: wgpu::BindGroup,
}

impl Drop for Mask {
    fn drop(&mut self) {
        self.samples.texture().destroy();
        self.resolved.texture().destroy();
    }
}

impl Mask {
    pub fn new(gpu: &Gpu, pipelines: &Pipelines, size: [u32; 2]) -> Self {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
        let samples = gpu.texture(size, MASK_FORMAT, usage, 1, SAMPLES);
        let resolved = gpu.texture(size, MASK_FORMAT, usage | wgpu::TextureUsages::TEXTURE_BINDING, 1, 1);
        let linear = wgpu::FilterMode::Linear;
        let sampler =
            wgpu::SamplerDescriptor { mag_filter: linear, min_filter: linear, ..Default::default() };
        let sampler = gpu.device.create_sampler(&sampler);
        let resources =
            [wgpu::BindingResource::TextureView(&resolved), wgpu::BindingResource::Sampler(&sampler)];
        Self { size, group: gpu.bind(&pipelines.texture_layout, &resources), samples, resolved }
    }

    pub fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.samples,
                depth_slice: None,
                resolve_target: Some(&self.resolved),
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
                    store: wgpu::StoreOp::Discard,
                },
            })],
            ..Default::default()
        })
    }

    /// Only the part of the view around `outlined` is painted.
    pub fn paint(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        pipelines: &mut Pipelines,
        view: &View,
        outlined: &Fragment,
    ) {
        let size = Vec2::from(view.size.map(|side| side as f32));
        let (mut least, mut most) = (size, Vec2::ZERO);
        for corner in outlined.bounds.corners() {
            let point = view.camera.project(corner.into(), view.aspect());
            let pixel = point.map(|point| (point * Vec2::new(0.5, -0.5) + 0.5) * size);
            (least, most) = match pixel.filter(|pixel| pixel.is_finite() && !outlined.billboards) {
                Some(pixel) => (least.min(pixel), most.max(pixel)),
                None => (least.min(Vec2::ZERO), most.max(size)),
            };
        }
        let reach = REACH * view.pixel_ratio;
        let [from, to] = [least - reach, most + reach].map(|pixel| pixel.clamp(Vec2::ZERO, size).as_uvec2());
        if from.cmplt(to).all() {
            pass.set_scissor_rect(from.x, from.y, to.x - from.x, to.y - from.y);
            pass.set_bind_group(2, &self.group, &[]);
            pass.set_pipeline(pipelines.outline());
            pass.draw(0..3, 0..1);
            // WebGL would resolve only the samples inside the rectangle.
            pass.set_scissor_rect(0, 0, view.size[0], view.size[1]);
        }
    }
}
