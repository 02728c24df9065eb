//! A point of view.

use glam::{Affine3A, Quat, Vec2, Vec3};

use crate::schema::{Field, Kind};
use crate::syntax::Node;

/// Looks along its own -Z axis with +Y up. The clipping planes are fitted to the scene when drawing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub position: Vec3,
    pub orientation: Quat,
    /// The distance to the point that an orbit turns around.
    pub focal_distance: f32,
    pub lens: Lens,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// The vertical angle of view, in radians.
    Perspective { angle: f32 },
    /// The height of the view, in world units.
    Orthographic { height: f32 },
}

impl Default for Camera {
    fn default() -> Self {
        let lens = Lens::Perspective { angle: std::f32::consts::FRAC_PI_4 };
        Self { position: Vec3::Z, orientation: Quat::IDENTITY, focal_distance: 5.0, lens }
    }
}

impl Camera {
    /// The focal distance of a node that gives none.
    pub const NO_FOCUS: f32 = 1e-6;

    /// A 45° perspective camera with Y up, or -Z up when it looks along Y.
    pub fn looking_at(eye: Vec3, target: Vec3) -> Self {
        let back = (eye - target).try_normalize().unwrap_or(Vec3::Z);
        let right = Vec3::Y.cross(back).try_normalize().unwrap_or(Vec3::X);
        let orientation = Quat::from_mat3(&glam::Mat3::from_cols(right, back.cross(right), back));
        Self { position: eye, orientation, focal_distance: eye.distance(target), ..Self::default() }
    }

    /// The camera that a node describes, in the space that `matrix` leads to.
    pub fn of_node(node: &Node, matrix: &Affine3A) -> Option<Self> {
        let own = node.rotation(Field::orientation);
        let (back, up) = (matrix.transform_vector3(own * Vec3::Z), matrix.transform_vector3(own * Vec3::Y));
        let right = up.cross(back).try_normalize()?;
        let orientation =
            Quat::from_mat3(&glam::Mat3::from_cols(right, back.normalize().cross(right), back.normalize()));
        let angle = match node.kind {
            Kind::FrustumCamera => {
                2.0 * ((node.float(Field::top) - node.float(Field::bottom)) / 2.0)
                    .atan2(node.float(Field::nearDistance))
            }
            Kind::VRMLViewpoint => node.float(Field::fieldOfView),
            _ => node.float(Field::heightAngle),
        };
        let lens = match node.kind {
            Kind::OrthographicCamera => {
                Lens::Orthographic { height: (node.float(Field::height) * up.length()).abs().max(1e-20) }
            }
            _ => Lens::Perspective { angle: angle.clamp(1e-4, 3.1) },
        };
        let position = matrix.transform_point3(node.vec3(Field::position));
        let focal_distance = (node.float(Field::focalDistance) * back.length()).max(Self::NO_FOCUS);
        (position.is_finite() && orientation.is_finite() && focal_distance.is_finite()).then_some(Self {
            position,
            orientation,
            focal_distance,
            lens,
        })
    }

    /// Where a point appears in the view, which runs from -1 to 1 with Y up. `None` behind the eye.
    pub fn project(&self, point: Vec3, aspect: f32) -> Option<Vec2> {
        let local = self.orientation.inverse() * (point - self.position);
        let height = self.height_at(-local.z);
        (height > 0.0).then(|| local.truncate() * 2.0 / (Vec2::new(aspect, 1.0) * height))
    }

    pub fn forward(&self) -> Vec3 {
        self.orientation * Vec3::NEG_Z
    }

    pub fn target(&self) -> Vec3 {
        self.position + self.forward() * self.focal_distance
    }

    /// The height of the view, in world units, at a distance in front of the camera.
    pub fn height_at(&self, distance: f32) -> f32 {
        match self.lens {
            Lens::Perspective { angle } => 2.0 * distance * (angle / 2.0).tan(),
            Lens::Orthographic { height } => height,
        }
    }

    /// The origin and unit direction of the ray through a point of the view, which runs from -1 to 1
    /// with Y up. `aspect` is width over height.
    pub fn ray(&self, point: Vec2, aspect: f32) -> (Vec3, Vec3) {
        let across = (point * Vec2::new(aspect, 1.0) * self.height_at(1.0) / 2.0).extend(0.0);
        match self.lens {
            Lens::Perspective { .. } => (self.position, (self.orientation * (across - Vec3::Z)).normalize()),
            Lens::Orthographic { .. } => (self.position + self.orientation * across, self.forward()),
        }
    }

    /// Moves along the line of sight, and sideways, until the box fills the view.
    #[must_use]
    pub fn framing(mut self, bounds: &crate::geometry::Aabb, aspect: f32) -> Self {
        if bounds.is_empty() || !bounds.size().is_finite() {
            return self;
        }
        let radius = Some(bounds.size().length() / 2.0).filter(|&radius| radius > 0.0).unwrap_or(1.0);
        let narrow = aspect.min(1.0);
        self.focal_distance = match &mut self.lens {
            Lens::Perspective { angle } => radius / ((*angle / 2.0).tan() * narrow).atan().sin(),
            Lens::Orthographic { height } => {
                *height = 2.0 * radius / narrow;
                3.0 * radius
            }
        };
        self.position = Vec3::from(bounds.center()) - self.forward() * self.focal_distance;
        self
    }
}
