//! The camera moves of the walk, fly and plane viewers, and the jumps that all viewers share.

use std::f32::consts::FRAC_PI_4;

use glam::{Mat3, Quat, Vec2, Vec3};

use super::navigate::orbit;
use crate::traverse::{Camera, Lens};

/// Turns the eye where it stands: `angles.x` radians to the right and `angles.y` upwards. It stops
/// short of looking straight up or down.
pub fn look(camera: &Camera, angles: Vec2, up: Vec3) -> Camera {
    let pitch = camera.forward().dot(up).clamp(-1.0, 1.0).asin();
    let limit = pitch.abs().max(1.5);
    let angles = Vec2::new(angles.x, (pitch + angles.y).clamp(-limit, limit) - pitch);
    Camera { position: camera.position, ..orbit(camera, angles, up) }
}

/// Moves along the line of sight.
pub fn fly(camera: &Camera, distance: f32) -> Camera {
    Camera { position: camera.position + camera.forward() * distance, ..*camera }
}

/// Moves ahead at the same height.
pub fn walk(camera: &Camera, distance: f32, up: Vec3) -> Camera {
    let ahead = up.cross(camera.orientation * Vec3::X).normalize_or_zero();
    Camera { position: camera.position + ahead * distance, ..*camera }
}

/// Turns the picture anticlockwise about its middle.
pub fn roll(camera: &Camera, angle: f32) -> Camera {
    Camera { orientation: (camera.orientation * Quat::from_rotation_z(-angle)).normalize(), ..*camera }
}

/// Goes a `share` of the way to facing a point from half as far, and makes it the centre of orbits.
pub fn seek(camera: &Camera, point: Vec3, share: f32) -> Camera {
    let depth = (point - camera.position).dot(camera.forward());
    let mut focal_distance = camera.focal_distance;
    let lens = match camera.lens {
        Lens::Perspective { .. } => {
            focal_distance += (depth.max(focal_distance * 1e-3) / 2.0 - focal_distance) * share;
            camera.lens
        }
        Lens::Orthographic { height } => Lens::Orthographic { height: height * (1.0 - share / 2.0) },
    };
    let position = camera.target().lerp(point, share) - camera.forward() * focal_distance;
    Camera { position, focal_distance, lens, ..*camera }
}

/// Looks at the same target from the side that `from` points to, with `up` up if it can be.
pub fn from_side(camera: &Camera, from: Vec3, up: Vec3) -> Camera {
    let right = up.cross(from).try_normalize().unwrap_or(if from.x == 0.0 { Vec3::X } else { Vec3::Y });
    let orientation = Quat::from_mat3(&Mat3::from_cols(right, from.cross(right), from));
    Camera { position: camera.target() + from * camera.focal_distance, orientation, ..*camera }
}

/// The other kind of projection, in which what lies at the target keeps its size.
pub fn other_lens(camera: &Camera) -> Camera {
    let height = camera.height_at(camera.focal_distance);
    if matches!(camera.lens, Lens::Perspective { .. }) {
        return Camera { lens: Lens::Orthographic { height }, ..*camera };
    }
    let focal_distance = height / 2.0 / (FRAC_PI_4 / 2.0).tan();
    let position = camera.target() - camera.forward() * focal_distance;
    Camera { position, focal_distance, lens: Lens::Perspective { angle: FRAC_PI_4 }, ..*camera }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn camera() -> Camera {
        Camera::looking_at(Vec3::new(0.0, 3.0, 4.0), Vec3::ZERO)
    }

    #[track_caller]
    fn assert_near(found: Vec3, expected: Vec3) {
        assert!(found.abs_diff_eq(expected, 1e-4), "{found} is not {expected}");
    }

    #[test]
    fn walking_keeps_the_height_and_flying_does_not() {
        assert_near(walk(&camera(), 1.0, Vec3::Y).position, Vec3::new(0.0, 3.0, 3.0));
        assert_near(fly(&camera(), 5.0).position, Vec3::ZERO);
    }

    #[test]
    fn looking_turns_on_the_spot_and_never_over() {
        let turned = look(&camera(), Vec2::new(0.5, 9.0), Vec3::Y);
        assert_eq!(turned.position, camera().position);
        assert!(turned.forward().x > 0.0 && turned.forward().y > 0.99);
        assert!((turned.orientation * Vec3::Y).y > 0.0);
    }

    #[test]
    fn a_roll_turns_the_picture_anticlockwise() {
        let seen = roll(&camera(), 0.3).project(Vec3::X, 1.0).unwrap();
        assert!((seen.to_angle() - 0.3).abs() < 1e-5);
    }

    #[test]
    fn a_seek_starts_where_it_is_and_ends_on_its_point() {
        assert_near(seek(&camera(), Vec3::X, 0.0).position, camera().position);
        let end = seek(&camera(), Vec3::X, 1.0);
        assert_near(end.target(), Vec3::X);
        assert!((end.focal_distance - 2.5).abs() < 1e-4);
    }

    #[test]
    fn an_axis_view_keeps_the_target() {
        for from in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let view = from_side(&camera(), from, Vec3::Y);
            assert_near(view.position, from * 5.0);
            assert_near(view.target(), Vec3::ZERO);
        }
    }

    #[test]
    fn the_other_lens_keeps_the_size_of_the_target() {
        let flat = other_lens(&camera());
        assert!(
            flat.project(Vec3::X, 1.0).unwrap().abs_diff_eq(camera().project(Vec3::X, 1.0).unwrap(), 1e-5)
        );
        assert_near(other_lens(&flat).position, camera().position);
    }
}
