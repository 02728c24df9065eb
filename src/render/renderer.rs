//! One frame, from a draw list to submitted commands.

use std::rc::{Rc, Weak};

use super::draws::{Call, State};
use super::fragments::Fragments;
use super::frame::Frame;
use super::looks::Looks;
use super::meshes::Meshes;
use super::outline::Mask;
use super::pipelines::{Cull, DEPTH_FORMAT, Mode, Pipelines, SAMPLES, Variant};
use super::plan::{OUTLINED, Plan};
use super::table::Table;
use super::visible::{self, Frustum, Overlap};
use super::{Gpu, View};
use crate::traverse::{DrawList, Fragment};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FrameStats {
    /// Draw calls, those of the grid and the axes left out.
    pub draws: u32,
    /// The scene's instances that were not culled.
    pub instances: u32,
    /// Whether the draws were worked out again, as a new scene or newly visible parts require.
    pub replanned: bool,
    /// Whether something was left out because the device has no room for it.
    pub incomplete: bool,
    /// The GPU memory that holds meshes, matrices and materials.
    pub gpu_bytes: u64,
}

/// What the current plan was made for.
#[derive(Default)]
struct Planned {
    root: Weak<Fragment>,
    overlay: Option<Weak<Fragment>>,
    outline: Option<Weak<Fragment>>,
    placements: Vec<u64>,
    instances: u32,
}

/// The multisampled attachments.
struct Targets {
    size: [u32; 2],
    color: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl Drop for Targets {
    /// Dragging a pane's edge would otherwise pile up memory until the browser's collector runs.
    fn drop(&mut self) {
        self.color.texture().destroy();
        self.depth.texture().destroy();
    }
}

pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    meshes: Meshes,
    fragments: Fragments,
    looks: Looks,
    plan: Plan,
    planned: Planned,
    plan_table: Table,
    frame_buffer: wgpu::Buffer,
    /// With the two tables that it binds, which are replaced as they grow.
    frame_group: Option<([wgpu::TextureView; 2], wgpu::BindGroup)>,
    targets: Option<Targets>,
    mask: Option<Mask>,
}

impl Renderer {
    /// `format` is that of the targets. Colours are written as they stand, so it should not be sRGB.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let pipelines = Pipelines::new(gpu, format);
        Self {
            gpu: gpu.clone(),
            looks: Looks::new(gpu, &pipelines),
            pipelines,
            meshes: Meshes::new(gpu),
            fragments: Fragments::new(gpu),
            plan: Plan::default(),
            planned: Planned::default(),
            plan_table: Table::new(gpu),
            frame_buffer: gpu.buffer(size_of::<Frame>() as u64, wgpu::BufferUsages::UNIFORM),
            frame_group: None,
            targets: None,
            mask: None,
        }
    }

    /// Compiles the pipelines that most scenes need, so that the first one does not wait for them.
    pub fn warm_up(&mut self) {
        for variant in Variant::common() {
            self.pipelines.scene(variant);
        }
        self.pipelines.guides();
    }

    /// Compiles the pipelines that the first selection needs.
    pub fn warm_up_outline(&mut self) {
        for cull in [Cull::None, Cull::Clockwise] {
            self.pipelines.scene(Variant::plain(Mode::Mask, cull));
        }
        self.pipelines.outline();
    }

    /// Draws into `target`, which has the view's size, and submits. See [`Gpu::take_error`] for failures.
    pub fn draw(&mut self, list: &Rc<DrawList>, view: &View, target: &wgpu::TextureView) -> FrameStats {
        if view.size.contains(&0) {
            return FrameStats::default();
        }
        let replanned = self.update_plan(&list.root, view);
        if let Some(mut changed) = self.plan.finish(view.camera.position.into(), view.camera.forward().into())
        {
            if self.plan.table.len() > self.plan_table.limit() as usize {
                self.plan = Plan::default();
                changed = 0;
            }
            if self.plan_table.reserve(&self.gpu, self.plan.table.len() as u32) {
                changed = 0;
            }
            self.plan_table.write(&self.gpu, changed as u32, &self.plan.table[changed..]);
        }
        let frame = Frame::new(view, list, &self.plan);
        self.gpu.queue.write_buffer(&self.frame_buffer, 0, bytemuck::bytes_of(&frame));

        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.encode(&mut encoder, view, !list.sky.is_empty(), target);
        self.gpu.queue.submit([encoder.finish()]);
        FrameStats {
            draws: self.plan.calls.len() as u32,
            instances: self.planned.instances,
            replanned,
            incomplete: !self.plan.complete,
            gpu_bytes: self.meshes.bytes() + self.fragments.table.bytes() + self.plan_table.bytes(),
        }
    }

    /// Returns whether the plan had to be made again.
    fn update_plan(&mut self, root: &Rc<Fragment>, view: &View) -> bool {
        let same_scene = self.planned.root.as_ptr() == Rc::as_ptr(root)
            && self.planned.overlay.as_ref().map(Weak::as_ptr) == view.overlay.as_ref().map(Rc::as_ptr)
            && self.planned.outline.as_ref().map(Weak::as_ptr) == view.outline.as_ref().map(Rc::as_ptr);
        let frustum = Frustum::new(view);
        if same_scene
            && self.planned.instances == root.instances
            && frustum.overlap(&root.bounds) == Overlap::Inside
        {
            return false;
        }
        let mut visible = Vec::new();
        visible::collect(root, 0, Some(&frustum), &mut visible);
        if same_scene && visible::covers(&self.planned.placements, &visible) {
            return false;
        }
        self.planned = Planned {
            root: Rc::downgrade(root),
            overlay: view.overlay.as_ref().map(Rc::downgrade),
            outline: view.outline.as_ref().map(Rc::downgrade),
            placements: visible.iter().map(|placed| placed.key()).collect(),
            instances: visible
                .iter()
                .fold(0, |sum, placed| sum.saturating_add(placed.fragment.items.len() as u32)),
        };
        if let Some(overlay) = &view.overlay {
            visible::collect(overlay, root.instances, None, &mut visible);
        }
        if let Some(outline) = &view.outline {
            visible::collect(outline, OUTLINED, None, &mut visible);
        }

        self.sweep();
        for placed in &visible {
            self.fragments.add(placed.fragment, &mut self.meshes);
        }
        self.meshes.flush();
        self.fragments.flush(&self.gpu);
        self.plan.rebuild(root, &visible, &self.fragments, &mut self.looks);
        self.looks.flush(&self.gpu);
        true
    }

    /// Frees what belonged to earlier scenes.
    fn sweep(&mut self) {
        self.looks.clear();
        self.fragments.sweep();
        self.meshes.sweep();
        self.looks.textures.sweep();
        if self.meshes.is_sparse() {
            self.meshes = Meshes::new(&self.gpu);
            self.fragments = Fragments::new(&self.gpu);
        }
    }

    fn frame_group(&mut self) -> wgpu::BindGroup {
        let tables = [self.fragments.table.view.clone(), self.plan_table.view.clone()];
        self.frame_group.take_if(|(bound, _)| *bound != tables);
        let (_, group) = self.frame_group.get_or_insert_with(|| {
            let [items, plan] = tables.each_ref().map(wgpu::BindingResource::TextureView);
            let resources = [self.frame_buffer.as_entire_binding(), items, plan];
            (tables.clone(), self.gpu.bind(&self.pipelines.frame_layout, &resources))
        });
        group.clone()
    }

    fn encode(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
        sky: bool,
        target: &wgpu::TextureView,
    ) {
        let frame_group = self.frame_group();
        let is_scene = |call: &Call| call.state.variant.mode != Mode::Mask;
        let (calls, outlined) = self.plan.calls.split_at(self.plan.calls.partition_point(is_scene));
        self.mask.take_if(|mask| mask.size != view.size);
        if view.outline.is_some() {
            let mask = self.mask.get_or_insert_with(|| Mask::new(&self.gpu, &self.pipelines, view.size));
            let mut pass = mask.begin(encoder);
            pass.set_bind_group(0, &frame_group, &[]);
            encode_calls(&mut pass, outlined, &mut self.pipelines, &self.looks, &self.meshes);
        }

        self.targets.take_if(|targets| targets.size != view.size);
        let targets = self.targets.get_or_insert_with(|| {
            let [color, depth] = [self.pipelines.format, DEPTH_FORMAT].map(|format| {
                self.gpu.texture(view.size, format, wgpu::TextureUsages::RENDER_ATTACHMENT, 1, SAMPLES)
            });
            Targets { size: view.size, color, depth }
        });
        let [r, g, b] = view.background.map(f64::from);
        let store = wgpu::StoreOp::Discard;
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &targets.color,
                depth_slice: None,
                resolve_target: Some(target),
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }), store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &targets.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_bind_group(0, &frame_group, &[]);

        if sky {
            self.looks.bind(&mut pass, 0);
            pass.set_pipeline(self.pipelines.guides());
            pass.draw(0..6, 4..5);
        }
        // The guides are hidden by what is opaque, and seen through what is not.
        let is_opaque = |call: &Call| !matches!(call.state.variant.mode, Mode::Blend | Mode::OnTop);
        let (opaque, blended) = calls.split_at(calls.partition_point(is_opaque));
        encode_calls(&mut pass, opaque, &mut self.pipelines, &self.looks, &self.meshes);
        if view.grid || view.axes {
            self.looks.bind(&mut pass, 0);
            pass.set_pipeline(self.pipelines.guides());
            // The first quad is the grid, and three more are the axes.
            pass.draw(0..6, u32::from(!view.grid)..if view.axes { 4 } else { 1 });
        }
        encode_calls(&mut pass, blended, &mut self.pipelines, &self.looks, &self.meshes);
        if let (Some(mask), Some(outline)) = (&self.mask, &view.outline) {
            self.looks.bind(&mut pass, 0);
            mask.paint(&mut pass, &mut self.pipelines, view, outline);
        }
    }
}

fn encode_calls(
    pass: &mut wgpu::RenderPass<'_>,
    calls: &[Call],
    pipelines: &mut Pipelines,
    looks: &Looks,
    meshes: &Meshes,
) {
    let mut bound: Option<State> = None;
    for Call { state, indices, instances } in calls {
        if bound.is_none_or(|bound| bound.variant != state.variant) {
            pass.set_pipeline(pipelines.scene(state.variant));
        }
        if bound.is_none_or(|bound| bound.look != state.look) {
            looks.bind(pass, state.look);
        }
        if bound.is_none_or(|bound| bound.page != state.page) {
            meshes.bind(pass, state.page);
        }
        bound = Some(*state);
        pass.draw_indexed(indices.clone(), 0, instances.clone());
    }
}
