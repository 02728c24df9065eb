//! Bind group layouts, and the pipelines, each compiled when it is first needed.

use rustc_hash::FxHashMap;
use wgpu::{BindingType, ShaderStages};

use super::Gpu;
use super::meshes::Slot;
use super::vertices::Layout;
use crate::geometry::Topology;
use crate::traverse::Look;

pub const SAMPLES: u32 = 4;
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth24Plus;
pub const MASK_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;

/// Faces leave their depth this many pixels' worth of their slope too far away. That covers what
/// snapping the corners to the rasteriser's grid does to a coplanar face.
const SLOPE_PUSH: f32 = 0.125;

const SCENE: &str =
    concat!(include_str!("frame.wgsl"), include_str!("scene.wgsl"), include_str!("shade.wgsl"));
const OUTLINE: &str = concat!(include_str!("frame.wgsl"), include_str!("outline.wgsl"));
const GUIDES: &str = concat!(include_str!("frame.wgsl"), include_str!("guides.wgsl"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// Writes colour and depth.
    Solid,
    Depth,
    Color,
    Blend,
    /// Blends, with no depth test.
    OnTop,
    /// Covers the mask of the outline.
    Mask,
}

/// Which triangles are left out, by how their corners run on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cull {
    None,
    Clockwise,
    Anticlockwise,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    layout: Layout,
    topology: Topology,
    pub mode: Mode,
    cull: Cull,
    /// Whether the shader handles textures, fog, clipping and line patterns.
    effects: bool,
    /// The factor of the polygon offset, in whole steps so that there are few pipelines.
    slope: i8,
}

impl Variant {
    pub fn new(slot: &Slot, look: &Look, mode: Mode, cull: Cull) -> Self {
        let faces = slot.topology == Topology::Triangles;
        let dashed = slot.topology == Topology::Lines && look.line_pattern != u16::MAX;
        let tinted = mode != Mode::Depth && (look.texture.is_some() || look.fog.is_some());
        let factor = if faces { look.offset.0 } else { 0.0 };
        Self {
            layout: slot.layout,
            topology: slot.topology,
            mode,
            cull,
            effects: dashed || tinted || !look.clip_planes.is_empty(),
            slope: factor.abs().ceil().copysign(factor).clamp(-16.0, 16.0) as i8,
        }
    }

    /// What a scene of plain, opaque shapes is drawn with.
    pub fn common() -> impl Iterator<Item = Self> {
        [Mode::Solid, Mode::Depth, Mode::Color]
            .into_iter()
            .flat_map(|mode| [(mode, Cull::None), (mode, Cull::Clockwise)])
            .chain([(Mode::Color, Cull::Anticlockwise)])
            .map(|(mode, cull)| Self::plain(mode, cull))
    }

    pub fn plain(mode: Mode, cull: Cull) -> Self {
        Self { layout: Layout::Plain, topology: Topology::Triangles, mode, cull, effects: false, slope: 0 }
    }

    pub fn writes_depth(self) -> bool {
        matches!(self.mode, Mode::Solid | Mode::Depth)
    }

    /// Whether the depth is moved away a little, so that a coplanar face drawn later passes the test.
    pub fn is_pushed_back(self) -> bool {
        self.writes_depth() && self.topology == Topology::Triangles
    }

    fn entry_points(self) -> [&'static str; 2] {
        let faces = self.topology == Topology::Triangles;
        let vertex = match self.layout {
            Layout::Plain if faces => "plain_face",
            Layout::Painted if faces => "painted_face",
            Layout::Plain => "plain_hairline",
            Layout::Painted => "painted_hairline",
            Layout::Stroke if self.topology == Topology::Lines => "wide_line",
            Layout::Stroke => "wide_point",
        };
        let fragment = match (self.effects, self.mode) {
            (_, Mode::Mask) => "masked",
            (true, _) => "with_effects",
            (false, Mode::Depth) => "depth_only",
            (false, _) => "without_effects",
        };
        [vertex, fragment]
    }
}

pub struct Pipelines {
    pub frame_layout: wgpu::BindGroupLayout,
    pub look_layout: wgpu::BindGroupLayout,
    pub texture_layout: wgpu::BindGroupLayout,
    pub format: wgpu::TextureFormat,
    device: wgpu::Device,
    module: wgpu::ShaderModule,
    scene: FxHashMap<Variant, wgpu::RenderPipeline>,
    guides: Option<wgpu::RenderPipeline>,
    outline: Option<wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let device = gpu.device.clone();
        let layout = |bindings: &[(ShaderStages, BindingType)]| {
            let entries: Vec<_> = (0..)
                .zip(bindings)
                .map(|(binding, &(visibility, ty))| wgpu::BindGroupLayoutEntry {
                    binding,
                    visibility,
                    ty,
                    count: None,
                })
                .collect();
            device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let uniform = |has_dynamic_offset| {
            let ty = wgpu::BufferBindingType::Uniform;
            (
                ShaderStages::VERTEX_FRAGMENT,
                BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None },
            )
        };
        let texture = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let table = (ShaderStages::VERTEX, texture(wgpu::TextureSampleType::Uint));
        Self {
            frame_layout: layout(&[uniform(false), table, table]),
            look_layout: layout(&[uniform(true)]),
            texture_layout: layout(&[
                (ShaderStages::FRAGMENT, texture(wgpu::TextureSampleType::Float { filterable: true })),
                (ShaderStages::FRAGMENT, BindingType::Sampler(wgpu::SamplerBindingType::Filtering)),
            ]),
            format,
            module: compile(&device, SCENE),
            device,
            scene: FxHashMap::default(),
            guides: None,
            outline: None,
        }
    }

    pub fn scene(&mut self, variant: Variant) -> &wgpu::RenderPipeline {
        if !self.scene.contains_key(&variant) {
            let buffers = [Some(variant.layout.buffer())];
            let pipeline = self.create(&self.module, variant.entry_points(), &buffers, variant);
            self.scene.insert(variant, pipeline);
        }
        &self.scene[&variant]
    }

    pub fn guides(&mut self) -> &wgpu::RenderPipeline {
        let pipeline = self.guides.take();
        let create = || self.unbuffered(GUIDES, ["place_guide", "paint_guide"], Mode::Blend);
        self.guides.insert(pipeline.unwrap_or_else(create))
    }

    pub fn outline(&mut self) -> &wgpu::RenderPipeline {
        let pipeline = self.outline.take();
        let create = || self.unbuffered(OUTLINE, ["cover", "paint_outline"], Mode::OnTop);
        self.outline.insert(pipeline.unwrap_or_else(create))
    }

    /// For a shader that makes up its own triangles.
    fn unbuffered(&self, source: &str, entry_points: [&str; 2], mode: Mode) -> wgpu::RenderPipeline {
        let (layout, topology) = (Layout::Plain, Topology::Triangles);
        let variant = Variant { layout, topology, mode, cull: Cull::None, effects: false, slope: 0 };
        self.create(&compile(&self.device, source), entry_points, &[], variant)
    }

    fn create(
        &self,
        module: &wgpu::ShaderModule,
        [vertex, fragment]: [&str; 2],
        buffers: &[Option<wgpu::VertexBufferLayout<'_>>],
        variant: Variant,
    ) -> wgpu::RenderPipeline {
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[&self.frame_layout, &self.look_layout, &self.texture_layout].map(Some),
            immediate_size: 0,
        });
        let primitive = wgpu::PrimitiveState {
            topology: match (variant.layout, variant.topology) {
                (Layout::Stroke, _) | (_, Topology::Triangles) => wgpu::PrimitiveTopology::TriangleList,
                (_, Topology::Lines) => wgpu::PrimitiveTopology::LineList,
                (_, Topology::Points) => wgpu::PrimitiveTopology::PointList,
            },
            cull_mode: match variant.cull {
                Cull::None => None,
                Cull::Clockwise => Some(wgpu::Face::Back),
                Cull::Anticlockwise => Some(wgpu::Face::Front),
            },
            ..Default::default()
        };
        // The constant part of the bias is the shader's, since its unit differs among back ends.
        let slope_scale = f32::from(variant.slope) + if variant.is_pushed_back() { SLOPE_PUSH } else { 0.0 };
        let depth = wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(variant.writes_depth()),
            depth_compare: Some(match variant.mode {
                Mode::OnTop => wgpu::CompareFunction::Always,
                _ => wgpu::CompareFunction::LessEqual,
            }),
            stencil: wgpu::StencilState::default(),
            bias: wgpu::DepthBiasState { slope_scale, ..Default::default() },
        };
        let target = wgpu::ColorTargetState {
            format: if variant.mode == Mode::Mask { MASK_FORMAT } else { self.format },
            blend: matches!(variant.mode, Mode::Blend | Mode::OnTop)
                .then_some(wgpu::BlendState::ALPHA_BLENDING),
            write_mask: if variant.mode == Mode::Depth {
                wgpu::ColorWrites::empty()
            } else {
                wgpu::ColorWrites::ALL
            },
        };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers,
            },
            primitive,
            depth_stencil: (variant.mode != Mode::Mask).then_some(depth),
            multisample: wgpu::MultisampleState { count: SAMPLES, ..Default::default() },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets: &[Some(target)],
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

fn compile(device: &wgpu::Device, source: &str) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
}
