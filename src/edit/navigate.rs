//! Orbit, pan and zoom. Points and movements are in view coordinates, which run from -1 to 1 with Y up.

use glam::{Quat, Vec2, Vec3};

use crate::geometry::Aabb;
use crate::traverse::{Camera, Lens};

/// The view of a scene that has no camera: a flat drawing from the front, and anything else from a
/// little above and to the right, where its depth shows.
pub fn overview(bounds: &Aabb) -> Camera {
    let size = bounds.size();
    let flat = !bounds.is_empty() && size.z <= 0.02 * size.x.max(size.y);
    let eye = if flat { Vec3::Z } else { Vec3::new(0.4, 0.35, 1.0).normalize() };
    Camera::looking_at(eye * 6.0, Vec3::ZERO).framing(bounds, 1.0)
}

/// A camera as Inventor shows it: in a tall view, its angle or height spans the width instead.
pub fn fit_to_view(camera: &Camera, aspect: f32) -> Camera {
    widen(camera, 1.0 / aspect.min(1.0))
}

/// The reverse of [`fit_to_view`], which gives a camera that suits a view of any shape.
pub fn free_of_view(camera: &Camera, aspect: f32) -> Camera {
    widen(camera, aspect.min(1.0))
}

fn widen(camera: &Camera, factor: f32) -> Camera {
    let lens = match camera.lens {
        Lens::Perspective { angle } => {
            Lens::Perspective { angle: 2.0 * ((angle / 2.0).tan() * factor).atan() }
        }
        Lens::Orthographic { height } => Lens::Orthographic { height: height * factor },
    };
    Camera { lens, ..*camera }
}

/// The world axis that a camera treats as vertical. Files from robotics and CAD often have Z up.
pub fn up_axis(camera: &Camera) -> Vec3 {
    let (right, up) = (camera.orientation * Vec3::X, camera.orientation * Vec3::Y);
    // A level camera has its right hand square to the vertical. Inventor's own Y wins a close call.
    let fit = |axis: &Vec3| up.dot(*axis) - 2.0 * right.dot(*axis).abs() + 0.3 * axis.y;
    let axes = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    axes.max_by(|a, b| fit(a).total_cmp(&fit(b))).unwrap_or(Vec3::Y)
}

/// Turns the scene about the camera's target like a turntable, by `angles.x` radians to the right about
/// `up` and by `angles.y` upwards.
pub fn orbit(camera: &Camera, angles: Vec2, up: Vec3) -> Camera {
    // Upside down, the same turn would run against the pointer.
    let sense = if (camera.orientation * Vec3::Y).dot(up) < -1e-3 { -1.0 } else { 1.0 };
    let turn = Quat::from_axis_angle(up, -angles.x * sense);
    let orientation = (turn * camera.orientation * Quat::from_rotation_x(angles.y)).normalize();
    let position = camera.target() + orientation * Vec3::Z * camera.focal_distance;
    Camera { position, orientation, ..*camera }
}

/// Slides the camera so that what lies at the target's depth moves by `movement`.
pub fn pan(camera: &Camera, movement: Vec2, aspect: f32) -> Camera {
    let across = movement * Vec2::new(aspect, 1.0) * camera.height_at(camera.focal_distance) / 2.0;
    Camera { position: camera.position - camera.orientation * across.extend(0.0), ..*camera }
}

/// Magnifies by `factor`, and keeps in place what lies under `point` at the target's depth.
pub fn zoom(camera: &Camera, factor: f32, point: Vec2, aspect: f32) -> Camera {
    let mut zoomed = pan(camera, -point, aspect);
    match &mut zoomed.lens {
        Lens::Perspective { .. } => {
            zoomed.focal_distance /= factor;
            zoomed.position += camera.forward() * (camera.focal_distance - zoomed.focal_distance);
        }
        Lens::Orthographic { height } => *height /= factor,
    }
    // Past these limits the numbers run out of digits, and there would be no way back.
    let height = zoomed.height_at(zoomed.focal_distance);
    let finest = (zoomed.position.length() * 1e-6).max(1e-12);
    let usable = if factor > 1.0 { height > finest } else { height < 1e15 };
    if usable { pan(&zoomed, point, aspect) } else { *camera }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_PI_2;

    use super::*;

    const ASPECT: f32 = 1.5;

    fn cameras() -> [Camera; 2] {
        let camera = Camera::looking_at(Vec3::new(3.0, 4.0, 5.0), Vec3::new(1.0, 0.0, -1.0));
        [camera, Camera { lens: Lens::Orthographic { height: 7.0 }, ..camera }]
    }

    /// What lies under a point of the view, at the target's depth.
    fn under(camera: &Camera, point: Vec2) -> Vec3 {
        let (origin, direction) = camera.ray(point, ASPECT);
        origin + direction * camera.focal_distance / direction.dot(camera.forward())
    }

    #[track_caller]
    fn assert_near(found: Vec3, expected: Vec3) {
        assert!(found.abs_diff_eq(expected, 1e-4), "{found} is not {expected}");
    }

    #[test]
    fn the_scene_turns_with_the_pointer() {
        let front = Camera::looking_at(Vec3::Z * 5.0, Vec3::ZERO);
        assert_near(orbit(&front, Vec2::X * FRAC_PI_2, Vec3::Y).position, Vec3::X * -5.0);
        assert_near(orbit(&front, Vec2::Y * FRAC_PI_2, Vec3::Y).position, Vec3::Y * -5.0);
    }

    #[test]
    fn an_orbit_keeps_the_target_and_the_horizon() {
        for start in cameras() {
            let end = (0..50).fold(start, |camera, _| orbit(&camera, Vec2::new(0.3, -0.11), Vec3::Y));
            assert_near(end.target(), start.target());
            assert!((end.orientation * Vec3::X).y.abs() < 1e-4);
        }
    }

    #[test]
    fn a_pan_follows_the_pointer() {
        let (from, to) = (Vec2::new(-0.3, 0.2), Vec2::new(0.5, -0.6));
        for camera in cameras() {
            assert_near(under(&pan(&camera, to - from, ASPECT), to), under(&camera, from));
        }
    }

    #[test]
    fn a_zoom_magnifies_about_the_pointer() {
        let point = Vec2::new(0.5, -0.25);
        for camera in cameras() {
            let zoomed = zoom(&camera, 2.0, point, ASPECT);
            assert_near(under(&zoomed, point), under(&camera, point));
            assert_near(under(&zoomed, point + Vec2::splat(0.4)), under(&camera, point + Vec2::splat(0.2)));
        }
    }

    #[test]
    fn an_endless_zoom_can_be_undone() {
        for (camera, factor) in cameras().into_iter().flat_map(|camera| [(camera, 2.0), (camera, 0.5)]) {
            let end = (0..500).fold(camera, |camera, _| zoom(&camera, factor, Vec2::ZERO, ASPECT));
            assert!(end.position.is_finite());
            assert_ne!(zoom(&end, 1.0 / factor, Vec2::ZERO, ASPECT), end);
        }
    }

    #[test]
    fn a_tall_view_crops_nothing() {
        for camera in cameras() {
            let height = |aspect| fit_to_view(&camera, aspect).height_at(3.0) / camera.height_at(3.0);
            assert!((height(0.5) - 2.0).abs() < 1e-5 && (height(2.0) - 1.0).abs() < 1e-5);
            let back = free_of_view(&fit_to_view(&camera, 0.5), 0.5);
            assert!((back.height_at(3.0) - camera.height_at(3.0)).abs() < 1e-5);
        }
    }

    #[test]
    fn the_vertical_comes_from_the_camera() {
        assert_eq!(up_axis(&cameras()[0]), Vec3::Y);
        let orientation = Quat::from_rotation_z(0.7) * Quat::from_rotation_x(1.1);
        assert_eq!(up_axis(&Camera { orientation, ..Camera::default() }), Vec3::Z);
    }

    #[test]
    fn only_a_flat_scene_is_seen_from_the_front() {
        let up_to = |corner| Aabb::of([Vec3::ZERO, corner]);
        assert_near(overview(&up_to(Vec3::new(4.0, 2.0, 0.0))).forward(), Vec3::NEG_Z);
        let solid = overview(&up_to(Vec3::splat(2.0)));
        assert_near(solid.target(), Vec3::ONE);
        assert!(solid.forward().y < 0.0);
    }
}
