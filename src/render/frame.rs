//! What the shaders know about one frame: the projection, fitted to the scene, and the grid.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3, Vec3A, Vec4};

use super::View;
use super::plan::Plan;
use crate::geometry::Aabb;
use crate::traverse::{Camera, DrawList, Lens, MAX_SKY};

/// Faces closer together than this share of their distance count as coplanar.
const COPLANAR: f32 = 1e-5;

/// `Frame` in `frame.wgsl`, which explains the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Frame {
    projection: Mat4,
    eye: Vec3,
    perspective: f32,
    right: Vec3,
    pixel_ratio: f32,
    up: Vec3,
    fog_end: f32,
    back: Vec3,
    headlight: f32,
    selection_color: Vec3,
    near: f32,
    grid_center: Vec3,
    grid_radius: f32,
    grid_color: Vec3,
    grid_spacing: f32,
    grid_phase: Vec2,
    half_size: Vec2,
    selection: [u32; 2],
    first_record: u32,
    shift: u32,
    depth_push: f32,
    depth_per_pixel: f32,
    hover: [u32; 2],
    sky: [Vec4; MAX_SKY],
    reach: Vec2,
    padding: [f32; 2],
}

impl Frame {
    pub fn new(view: &View, list: &DrawList, plan: &Plan) -> Self {
        let root = &list.root;
        let camera = &view.camera;
        let bounds = view.overlay.as_ref().map_or(root.bounds, |overlay| root.bounds.union(overlay.bounds));
        let (nearest, farthest) = depths(camera, &bounds);
        let (near, far) = clipping_planes(camera, nearest, farthest);
        let size = Vec2::from(view.size.map(|side| side as f32));
        let height = camera.height_at(1.0);
        let perspective = matches!(camera.lens, Lens::Perspective { .. });

        // `depth_scale` is what moving a point away adds to its clip Z, for each unit by which it
        // moves. In perspective, the unit is the point's own distance.
        let (z_axis, w_axis, depth_scale, depth_push) = if perspective {
            let ratio = far / (far - near);
            (
                Vec4::new(0.0, 0.0, -ratio, -1.0),
                Vec4::Z * -near * ratio,
                near * ratio,
                COPLANAR * near * ratio,
            )
        } else {
            let scale = 1.0 / (far - near);
            (Vec4::Z * -scale, Vec4::new(0.0, 0.0, -near * scale, 1.0), scale, COPLANAR / 3.0)
        };
        let lens =
            Mat4::from_cols(Vec4::X * 2.0 / (height * view.aspect()), Vec4::Y * 2.0 / height, z_axis, w_axis);

        let (grid_center, grid_radius, grid_spacing) = grid(&root.bounds);
        let light_background = Vec3::from(view.background).dot(Vec3::new(0.3, 0.6, 0.1)) > 0.5;
        Self {
            projection: lens * Mat4::from_quat(camera.orientation.conjugate()),
            eye: camera.position,
            perspective: perspective.into(),
            right: camera.orientation * Vec3::X,
            pixel_ratio: view.pixel_ratio,
            up: camera.orientation * Vec3::Y,
            fog_end: farthest.max(4.0 * camera.focal_distance),
            back: -camera.forward(),
            headlight: view.headlight.into(),
            selection_color: view.selection_color.into(),
            near,
            grid_center: grid_center - camera.position,
            grid_radius,
            grid_color: Vec3::splat(if light_background { 0.1 } else { 0.85 }),
            grid_spacing,
            grid_phase: (Vec2::new(grid_center.x, grid_center.z) / grid_spacing).round() % 10.0,
            half_size: size / 2.0,
            // The overlay's ordinals follow the scene's.
            selection: [view.selection.start, view.selection.end.min(root.instances)],
            first_record: plan.first_record,
            shift: plan.shift,
            depth_push,
            depth_per_pixel: depth_scale * height / size.y,
            reach: Vec2::new(view.aspect(), 1.0) * if perspective { height / 2.0 } else { 0.4 },
            sky: std::array::from_fn(|index| {
                list.sky.get(index).or(list.sky.last()).copied().unwrap_or_default()
            }),
            padding: [0.0; 2],
            hover: [view.hover.start, view.hover.end.min(root.instances)],
        }
    }
}

/// The least and greatest distance of the box along the line of sight.
fn depths(camera: &Camera, bounds: &Aabb) -> (f32, f32) {
    let forward = Vec3A::from(camera.forward());
    let middle = (bounds.center() - Vec3A::from(camera.position)).dot(forward);
    let reach = (bounds.size() / 2.0).dot(forward.abs());
    if (middle.abs() + reach).is_finite() {
        (middle - reach, middle + reach)
    } else {
        (0.0, 1e3 * camera.focal_distance)
    }
}

/// The planes stand well clear of the scene. Close ones would only magnify the rounding of positions.
fn clipping_planes(camera: &Camera, nearest: f32, farthest: f32) -> (f32, f32) {
    match camera.lens {
        Lens::Perspective { .. } => {
            let farthest = if farthest > 0.0 { farthest } else { 1.0 };
            // From inside the scene, depth precision is given up only to see what is in focus.
            let least = (farthest / 1e3).min(camera.focal_distance / 20.0).max(farthest / 1e6);
            ((nearest / 2.0).max(least), 2.0 * farthest)
        }
        Lens::Orthographic { height } => {
            let margin = nearest.abs().max(farthest.abs()).max(height.abs());
            (nearest - margin, farthest + margin)
        }
    }
}

/// The grid's centre, radius and spacing. They move in steps, so that animation leaves them still.
fn grid(bounds: &Aabb) -> (Vec3, f32, f32) {
    let radius = bounds.size().length() / 2.0;
    let (center, radius) = if radius.is_normal() { (bounds.center(), radius) } else { (Vec3A::ZERO, 2.0) };
    let radius = radius.log2().ceil().exp2();
    let spacing = 10f32.powf((radius / 2.0).log10().floor());
    let step = spacing * (radius / spacing / 2.0).round();
    ((Vec3::new(center.x, 0.0, center.z) / step).round() * step, 2.5 * radius, spacing)
}
