//! The axes and ghosts that the pages draw over the scene.

use std::rc::Rc;

use glam::{Affine3A, Vec3};
use ivlab::geometry::Rgba;
use ivlab::overlay::{Overlay, Pen};
use ivlab::teach::notation::AXES;
use ivlab::traverse::Fragment;

use crate::{layers, viewer};

/// A ghost of more than this is only a box, since it is made anew for each frame.
const MAX_GHOST: (u32, u64) = (2000, 300_000);

pub fn level_color(level: usize) -> Rgba {
    let [red, green, blue] = viewer::level_color(level).map(ivlab::geometry::byte);
    [red, green, blue, 255]
}

/// A length of the world that takes up a share of the picture, at the point that the camera turns around.
pub fn share_of_view(share: f32) -> f32 {
    let camera = viewer::camera();
    camera.height_at(camera.focal_distance) * viewer::aspect().min(1.0) * share
}

/// A frame's axes. The longest has a fixed share of the picture, and the others keep their proportion.
pub fn axes(overlay: &mut Overlay, matrix: &Affine3A, color: Rgba, is_bold: bool, title: &str) {
    let (origin, length) = (Vec3::from(matrix.translation), share_of_view(if is_bold { 0.2 } else { 0.13 }));
    let axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(Vec3::from);
    let longest = axes.iter().fold(0f32, |longest, axis| longest.max(axis.length()));
    let tips = axes.map(|axis| axis / longest * length);
    let (width, gap) = (if is_bold { 4.5 } else { 3.0 }, share_of_view(0.03));
    // A rim in the page's colour keeps the axes apart from whatever lies behind them.
    let rim = Pen::new(layers::color("--paper"), width + 3.0).on_top();
    overlay.lines(rim, tips.map(|tip| [origin, origin + tip * 0.85]).as_flattened());
    for (tip, name) in tips.into_iter().zip(AXES) {
        overlay.arrow(Pen::new(color, width).on_top(), origin, origin + tip, share_of_view(0.035));
        // An axis that points at the viewer has no room for its name.
        if tip.cross(viewer::camera().forward()).length() > length * 0.45 {
            overlay.label(origin + tip + tip.normalize_or_zero() * gap, name, color);
        }
    }
    if !title.is_empty() {
        overlay.label(origin - (tips[0] + tips[1] * 1.5).normalize_or_zero() * gap * 1.8, title, color);
    }
}

pub fn ghost(overlay: &mut Overlay, object: &Rc<Fragment>, matrix: Affine3A, color: Rgba, opacity: u8) {
    if object.instances > MAX_GHOST.0 || object.triangles > MAX_GHOST.1 {
        overlay.cuboid(Pen::new(color, 2.0).dashed(), &object.bounds, &matrix);
    } else if object.instances > 0 && matrix.is_finite() {
        overlay.ghost(Pen::new(color, 2.0).opacity(opacity), object, &(0..object.instances), matrix);
    }
}

/// The middle of an object, in its own space.
pub fn middle(object: &Fragment) -> Vec3 {
    if object.bounds.is_empty() { Vec3::ZERO } else { object.bounds.center().into() }
}
