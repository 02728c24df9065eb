//! Pictures for textures.

use super::Rgba;

#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    /// Rows from the bottom up, as texture coordinates run. Never empty.
    pub pixels: Vec<Rgba>,
    /// Whether any pixel's opacity is below 255.
    pub translucent: bool,
}

impl Image {
    pub fn new(width: u32, height: u32, pixels: Vec<Rgba>) -> Self {
        let translucent = pixels.iter().any(|pixel| pixel[3] < u8::MAX);
        Self { width, height, pixels, translucent }
    }
}
