//! The images of textures, and their files.

use std::rc::Rc;

use image::ImageEncoder;
use image::codecs::png::PngEncoder;

use crate::exchange::File;
use crate::geometry::{Image, Rgba};

pub enum Picture {
    Pixels(Rc<Image>),
    /// An imported file, with its name's ending.
    Encoded(Vec<u8>, &'static str),
    /// The name of a file that is not at hand.
    Missing(String),
}

impl Picture {
    /// An imported file, or why it is of no use. With `opaque`, its transparency is taken out.
    pub fn imported(bytes: Vec<u8>, opaque: bool) -> Result<Self, String> {
        let image = Image::decode(&bytes).map_err(|cause| cause.to_string())?;
        Ok(match bytes[0] {
            _ if opaque && image.translucent => Self::repainted(&image, |[r, g, b, _]| [r, g, b, u8::MAX]),
            0x89 => Self::Encoded(bytes, "png"),
            0xff => Self::Encoded(bytes, "jpg"),
            _ => Self::Pixels(image.into()),
        })
    }

    pub fn repainted(image: &Image, change: impl Fn(Rgba) -> Rgba) -> Self {
        Self::Pixels(
            Image::new(image.width, image.height, image.pixels.iter().copied().map(change).collect()).into(),
        )
    }

    /// Repeats each pixel, as often as fits in a square of this side.
    pub fn enlarge(&mut self, side: u32) {
        let Some(Image { width, height, pixels, .. }) = self.image() else { return };
        let times = side / width.max(height);
        if times > 1 {
            let row =
                |y: u32| (0..width * times).map(move |x| pixels[(y / times * width + x / times) as usize]);
            *self = Self::Pixels(
                Image::new(width * times, height * times, (0..height * times).flat_map(row).collect()).into(),
            );
        }
    }

    pub fn image(&self) -> Option<&Image> {
        if let Self::Pixels(image) = self { Some(image) } else { None }
    }

    /// As the file of picture number `index`, beside a scene whose name has this stem.
    pub fn name(&self, stem: &str, index: usize) -> String {
        let stem = stem.replace(char::is_whitespace, "_");
        match self {
            Self::Pixels(_) => format!("{stem}-{}.png", index + 1),
            Self::Encoded(_, ending) => format!("{stem}-{}.{ending}", index + 1),
            Self::Missing(name) => name.clone(),
        }
    }

    pub fn file(&self, stem: &str, index: usize) -> Result<Option<File<'static>>, String> {
        let bytes = match self {
            Self::Pixels(image) => png(image)?,
            Self::Encoded(bytes, _) => bytes.clone(),
            Self::Missing(_) => return Ok(None),
        };
        Ok(Some(File::new(self.name(stem, index), bytes)))
    }
}

pub fn png(image: &Image) -> Result<Vec<u8>, String> {
    let (channels, color) = if image.translucent {
        (4, image::ExtendedColorType::Rgba8)
    } else {
        (3, image::ExtendedColorType::Rgb8)
    };
    let pixels = image.pixels.chunks(image.width as usize).rev().flatten();
    let samples: Vec<u8> = pixels.flat_map(|pixel| &pixel[..channels]).copied().collect();
    let mut bytes = Vec::new();
    let written = PngEncoder::new(&mut bytes).write_image(&samples, image.width, image.height, color);
    written.map(|()| bytes).map_err(|cause| format!("a texture cannot be written: {cause}"))
}
