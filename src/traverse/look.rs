//! How a shape is drawn, apart from its mesh and its place.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use crate::geometry::Rgba;

/// OpenGL guarantees eight lights, and the headlight takes one of them.
pub const MAX_LIGHTS: usize = 8;
pub const MAX_CLIP_PLANES: usize = 6;

/// Phong's coefficients, each from 0 to 255.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Material {
    /// With the opacity.
    pub diffuse: Rgba,
    pub ambient: [u8; 3],
    /// 255 stands for a specular exponent of 128.
    pub shininess: u8,
    /// The fourth byte is padding.
    pub specular: [u8; 4],
    /// The fourth byte is padding.
    pub emissive: [u8; 4],
}

/// The state that many shapes have in common. Positions and directions are in world space.
#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    /// When false, the diffuse colour is drawn as it stands.
    pub lit: bool,
    pub sides: Sides,
    /// The scene's own lights, at most [`MAX_LIGHTS`]. The headlight is added when drawing.
    pub lights: Vec<Light>,
    pub ambient: Vec3,
    /// The squared, linear and constant terms, for point and spot lights.
    pub attenuation: Vec3,
    pub fog: Option<Fog>,
    /// A point `p` is kept where `plane.dot(p.extend(1)) >= 0`. At most [`MAX_CLIP_PLANES`].
    pub clip_planes: Vec<Vec4>,
    pub texture: Option<Texture>,
    /// The width of lines or the size of points, in CSS pixels.
    pub stroke: f32,
    /// One bit for each pixel along a line, lowest first.
    pub line_pattern: u16,
    /// OpenGL's polygon offset: factor and units.
    pub offset: (f32, f32),
    /// Drawn after all else, with no depth test.
    pub on_top: bool,
    /// The mesh's X and Y are CSS pixels on the screen, measured from the image of its origin.
    pub billboard: bool,
    /// Whether the mesh's own colours hold an opacity below 1.
    pub translucent_mesh: bool,
    pub picking: Picking,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            lit: true,
            sides: Sides::LitFromFront,
            lights: Vec::new(),
            ambient: Vec3::splat(0.2),
            attenuation: Vec3::Z,
            fog: None,
            clip_planes: Vec::new(),
            texture: None,
            stroke: 1.0,
            line_pattern: u16::MAX,
            offset: (0.0, 0.0),
            on_top: false,
            billboard: false,
            translucent_mesh: false,
            picking: Picking::Shape,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sides {
    /// Back faces are not drawn.
    FrontOnly,
    /// Both sides are drawn with the front's normal, so a headlight leaves the back dark.
    LitFromFront,
    /// The back is drawn with the normal reversed.
    LitFromBoth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Picking {
    Shape,
    BoundingBox,
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Colour times intensity.
    pub color: Vec3,
    pub source: LightSource,
}

/// Directions are unit vectors along which the light travels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightSource {
    Directional {
        direction: Vec3,
    },
    Point {
        position: Vec3,
    },
    /// `cut_off` is the angle from the axis, in radians; `exponent` is OpenGL's, from 0 to 128.
    Spot {
        position: Vec3,
        direction: Vec3,
        cut_off: f32,
        exponent: f32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    pub falloff: Falloff,
    pub color: Vec3,
    /// The distance at which the fog hides everything. Zero stands for the far plane.
    pub visibility: f32,
}

/// Inventor's HAZE, FOG and SMOKE.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Falloff {
    Linear,
    Exponential,
    ExponentialSquared,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub image: Rc<crate::geometry::Image>,
    /// Whether S and T repeat. Otherwise they are clamped.
    pub repeat: [bool; 2],
    pub model: TextureModel,
    pub source: TextureSource,
    /// S and T are the dot products of these with the source's coordinates, extended by 1.
    pub matrix: [Vec4; 2],
    /// When false, the nearest texel is taken.
    pub smooth: bool,
}

/// OpenGL's texture environments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TextureModel {
    Modulate,
    Decal,
    Blend(Vec3),
    Replace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureSource {
    /// The mesh's `uvs`, with 0 as the third coordinate.
    Uv,
    /// The mesh's `positions`.
    Position,
    /// OpenGL's sphere map, with 0 as the third coordinate.
    Reflection,
}
