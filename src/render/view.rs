//! What one frame shows, apart from the scene.

use std::ops::Range;
use std::rc::Rc;

use crate::traverse::{Camera, Fragment};

#[derive(Clone, Debug)]
pub struct View {
    pub camera: Camera,
    /// The size of the target, in device pixels.
    pub size: [u32; 2],
    /// Device pixels to one CSS pixel.
    pub pixel_ratio: f32,
    pub background: [f32; 3],
    /// Whether a white light shines along the line of sight.
    pub headlight: bool,
    /// The ordinals of the instances to tint.
    pub selection: Range<u32>,
    /// The ordinals of the instances to tint faintly.
    pub hover: Range<u32>,
    /// What to draw a line around, in world space. The line shows through all that lies in front.
    pub outline: Option<Rc<Fragment>>,
    pub selection_color: [f32; 3],
    /// Whether to draw a grid in the plane Y = 0.
    pub grid: bool,
    /// Whether to draw the world's X, Y and Z axes, in red, green and blue.
    pub axes: bool,
    /// Extras in world space, which are drawn with the scene but never selected or counted.
    pub overlay: Option<Rc<Fragment>>,
}

impl Default for View {
    fn default() -> Self {
        Self {
            camera: Camera::default(),
            size: [256, 256],
            pixel_ratio: 1.0,
            background: [0.0; 3],
            headlight: true,
            selection: 0..0,
            hover: 0..0,
            outline: None,
            selection_color: [1.0, 0.6, 0.1],
            grid: false,
            axes: false,
            overlay: None,
        }
    }
}

impl View {
    /// Width over height.
    pub fn aspect(&self) -> f32 {
        self.size[0].max(1) as f32 / self.size[1].max(1) as f32
    }
}
