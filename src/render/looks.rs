//! The looks of one plan, as uniforms and textures.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::Gpu;
use super::pipelines::Pipelines;
use super::textures::Textures;
use crate::traverse::{
    Falloff, Light, LightSource, Look, MAX_CLIP_PLANES, MAX_LIGHTS, Sides, TextureModel, TextureSource,
};

/// `Look` in `scene.wgsl`, which explains the fields. The size is a multiple of 256, as offsets must be.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uniform {
    lights: [[Vec4; 3]; MAX_LIGHTS],
    clip_planes: [Vec4; MAX_CLIP_PLANES],
    texture_matrix: [Vec4; 2],
    ambient: Vec3,
    light_count: u32,
    attenuation: Vec3,
    clip_count: u32,
    fog_color: Vec3,
    fog_falloff: u32,
    blend_color: Vec3,
    texture_model: u32,
    fog_visibility: f32,
    stroke: f32,
    offset_units: f32,
    line_pattern: u32,
    texture_source: u32,
    lit: u32,
    two_sided: u32,
    billboard: u32,
    padding: [Vec4; 10],
}

const STRIDE: u64 = size_of::<Uniform>() as u64;
const _: () = assert!(STRIDE.is_multiple_of(256));

impl Uniform {
    fn new(look: &Look) -> Self {
        let mut uniform = Self {
            ambient: look.ambient,
            light_count: look.lights.len().min(MAX_LIGHTS) as u32,
            attenuation: look.attenuation,
            clip_count: look.clip_planes.len().min(MAX_CLIP_PLANES) as u32,
            stroke: look.stroke,
            offset_units: look.offset.1,
            line_pattern: look.line_pattern.into(),
            lit: look.lit.into(),
            two_sided: (look.sides == Sides::LitFromBoth).into(),
            billboard: look.billboard.into(),
            ..Self::zeroed()
        };
        uniform.lights.iter_mut().zip(&look.lights).for_each(|(place, light)| *place = pack_light(light));
        uniform.clip_planes.iter_mut().zip(&look.clip_planes).for_each(|(place, plane)| *place = *plane);
        if let Some(fog) = look.fog {
            (uniform.fog_color, uniform.fog_visibility) = (fog.color, fog.visibility);
            uniform.fog_falloff = match fog.falloff {
                Falloff::Linear => 1,
                Falloff::Exponential => 2,
                Falloff::ExponentialSquared => 3,
            };
        }
        if let Some(texture) = &look.texture {
            uniform.texture_matrix = texture.matrix;
            (uniform.texture_model, uniform.blend_color) = match texture.model {
                TextureModel::Modulate => (0, Vec3::ZERO),
                // An image with no opacity of its own leaves the surface's, as a decal does.
                TextureModel::Replace if texture.image.translucent => (3, Vec3::ZERO),
                TextureModel::Decal | TextureModel::Replace => (1, Vec3::ZERO),
                TextureModel::Blend(color) => (2, color),
            };
            uniform.texture_source = match texture.source {
                TextureSource::Uv => 0,
                TextureSource::Position => 1,
                TextureSource::Reflection => 2,
            };
        }
        uniform
    }
}

fn pack_light(light: &Light) -> [Vec4; 3] {
    const NO_CONE: f32 = -2.0;
    let (place, axis, exponent) = match light.source {
        LightSource::Directional { direction } => ((-direction).extend(0.0), Vec3::ZERO.extend(NO_CONE), 0.0),
        LightSource::Point { position } => (position.extend(1.0), Vec3::ZERO.extend(NO_CONE), 0.0),
        LightSource::Spot { position, direction, cut_off, exponent } => {
            (position.extend(1.0), direction.extend(cut_off.cos()), exponent)
        }
    };
    [light.color.extend(exponent), place, axis]
}

pub struct Looks {
    pub textures: Textures,
    layout: wgpu::BindGroupLayout,
    buffer: wgpu::Buffer,
    group: wgpu::BindGroup,
    /// Holds only while a plan is built, during which the looks cannot be dropped.
    indices: FxHashMap<*const Look, u32>,
    uniforms: Vec<Uniform>,
    texture_groups: Vec<Option<wgpu::BindGroup>>,
}

impl Looks {
    pub fn new(gpu: &Gpu, pipelines: &Pipelines) -> Self {
        let layout = pipelines.look_layout.clone();
        let (buffer, group) = allocate(gpu, &layout, 16);
        Self {
            textures: Textures::new(gpu, &pipelines.texture_layout),
            layout,
            buffer,
            group,
            indices: FxHashMap::default(),
            uniforms: Vec::new(),
            texture_groups: Vec::new(),
        }
    }

    /// Starts on another plan.
    pub fn clear(&mut self) {
        self.indices.clear();
        self.texture_groups.clear();
    }

    pub fn index(&mut self, look: &Rc<Look>) -> u32 {
        *self.indices.entry(Rc::as_ptr(look)).or_insert_with(|| {
            self.uniforms.push(Uniform::new(look));
            self.texture_groups.push(look.texture.as_ref().map(|texture| self.textures.group(texture)));
            self.uniforms.len() as u32 - 1
        })
    }

    pub fn flush(&mut self, gpu: &Gpu) {
        let uniforms = std::mem::take(&mut self.uniforms);
        if uniforms.len() as u64 * STRIDE > self.buffer.size() {
            self.buffer.destroy();
            (self.buffer, self.group) = allocate(gpu, &self.layout, uniforms.len().next_power_of_two());
        }
        if !uniforms.is_empty() {
            gpu.queue.write_buffer(&self.buffer, 0, bytemuck::cast_slice(&uniforms));
        }
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>, index: u32) {
        let texture = self.texture_groups.get(index as usize).and_then(Option::as_ref);
        pass.set_bind_group(1, &self.group, &[index * STRIDE as u32]);
        pass.set_bind_group(2, texture.unwrap_or(&self.textures.blank), &[]);
    }
}

fn allocate(gpu: &Gpu, layout: &wgpu::BindGroupLayout, count: usize) -> (wgpu::Buffer, wgpu::BindGroup) {
    let buffer = gpu.buffer(count as u64 * STRIDE, wgpu::BufferUsages::UNIFORM);
    let binding = wgpu::BufferBinding { buffer: &buffer, offset: 0, size: wgpu::BufferSize::new(STRIDE) };
    let group = gpu.bind(layout, &[wgpu::BindingResource::Buffer(binding)]);
    (buffer, group)
}
