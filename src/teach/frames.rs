//! The coordinate frames on the way to an instance, and one point in each of them.

use glam::{Affine3A, Vec2, Vec3};

use super::chain::Chain;
use super::motion::{self, Motion};
use crate::traverse::Camera;

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub level: usize,
    pub title: String,
    /// To world space.
    pub matrix: Affine3A,
}

impl Frame {
    /// A point of the world in this frame. A singular frame has no one answer.
    pub fn coordinates(&self, point: Vec3) -> Option<Vec3> {
        (!motion::is_singular(&self.matrix)).then(|| self.matrix.inverse().transform_point3(point))
    }

    pub fn is_mirrored(&self) -> bool {
        !motion::is_singular(&self.matrix) && self.matrix.matrix3.determinant() < 0.0
    }
}

/// The world's frame, and then each group's.
pub fn frames(chain: &Chain) -> Vec<Frame> {
    let world = Frame { level: 0, title: "World".into(), matrix: Affine3A::IDENTITY };
    let groups =
        chain.levels.iter().enumerate().filter(|(level, at)| *level > 0 || at.matrix != world.matrix);
    let groups = groups.map(|(level, at)| Frame { level, title: at.origin.title.clone(), matrix: at.matrix });
    [world.clone()].into_iter().chain(groups).collect()
}

/// The points of the world that the chain's rotations and scalings hold still, each with its level.
pub fn pivots(chain: &Chain) -> Vec<(usize, Vec3)> {
    let (mut pivots, mut matrix) = (Vec::new(), Affine3A::IDENTITY);
    for factor in &chain.factors {
        for motion in factor.motions() {
            if matches!(motion, Motion::Rotate(..) | Motion::Scale(_)) {
                pivots.push((factor.level, matrix.translation.into()));
            }
            matrix *= motion.matrix();
        }
    }
    pivots.dedup();
    pivots
}

/// A point of the world on its way to the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projected {
    /// From the camera, which looks along -Z.
    pub eye: Vec3,
    /// From -1 to 1 with Y up. `None` behind the eye.
    pub normalised: Option<Vec2>,
    /// In pixels from the top left corner.
    pub device: Option<Vec2>,
}

pub fn project(point: Vec3, camera: &Camera, size: Vec2) -> Projected {
    let normalised = camera.project(point, size.x / size.y);
    let device = normalised.map(|point| (point * Vec2::new(0.5, -0.5) + 0.5) * size);
    Projected { eye: camera.orientation.inverse() * (point - camera.position), normalised, device }
}
