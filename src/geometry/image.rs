//! Pictures for textures.

use std::fmt;
use std::io::Cursor;

use glam::Vec4;
use image::codecs::{gif::GifDecoder, jpeg::JpegDecoder, png::PngDecoder};
use image::{ColorType, ImageDecoder, ImageResult, Limits};
use image_extras::sgi::SgiDecoder;

use super::Rgba;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ImageError {
    UnknownFormat,
    TooLarge { width: u32, height: u32 },
    Damaged { format: &'static str, cause: String },
}

impl fmt::Display for ImageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownFormat => f.write_str("it is not a PNG, JPEG, GIF or SGI picture"),
            Self::TooLarge { width, height } => {
                write!(f, "it has {width} × {height} pixels, and the limit is {} a side", Image::MAX_SIDE)
            }
            Self::Damaged { format, cause } => {
                write!(f, "its {format} data is damaged or cut short ({cause})")
            }
        }
    }
}

impl std::error::Error for ImageError {}

type Open = for<'a> fn(Cursor<&'a [u8]>) -> ImageResult<Box<dyn ImageDecoder + 'a>>;

/// Each format's name, first bytes and decoder.
const FORMATS: [(&str, &[u8], Open); 5] = [
    ("PNG", b"\x89PNG", |bytes| Ok(Box::new(PngDecoder::with_limits(bytes, Limits::default())?))),
    ("JPEG", b"\xff\xd8\xff", |bytes| Ok(Box::new(JpegDecoder::new(bytes)?))),
    ("GIF", b"GIF87a", |bytes| Ok(Box::new(GifDecoder::new(bytes)?))),
    ("GIF", b"GIF89a", |bytes| Ok(Box::new(GifDecoder::new(bytes)?))),
    ("SGI", b"\x01\xda", |bytes| Ok(Box::new(SgiDecoder::new(bytes)?))),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    /// Rows from the bottom up, as texture coordinates run. Never empty.
    pub pixels: Vec<Rgba>,
    /// Whether any pixel's opacity is below 255.
    pub translucent: bool,
}

/// The three pixels that make up pixel `at` when a side grows `from` one length `to` another, with
/// their weights on a quadratic B-spline. The picture is mirrored at its edges.
fn sources(at: u32, from: u32, to: u32) -> [(usize, f32); 3] {
    let place = (at * from) as f32 / to as f32;
    let (nearest, side) = (place.round(), from as i32);
    let past = place - nearest;
    [(-1, (0.5 - past).powi(2) / 2.0), (0, 0.75 - past * past), (1, (0.5 + past).powi(2) / 2.0)].map(
        |(step, weight)| {
            let index = (nearest as i32 + step).abs();
            (index.min(2 * side - 1 - index).max(0) as usize, weight)
        },
    )
}

impl Image {
    /// The greatest width or height.
    pub const MAX_SIDE: u32 = 8192;
    /// Up to this side, single pixels are part of how a texture looks.
    const MAX_COARSE_SIDE: u32 = 32;

    pub fn new(width: u32, height: u32, pixels: Vec<Rgba>) -> Self {
        let translucent = pixels.iter().any(|pixel| pixel[3] < u8::MAX);
        Self { width, height, pixels, translucent }
    }

    /// The picture with each side stretched to a power of two, as Inventor hands it to OpenGL. `None`
    /// when that changes nothing, or when the picture is too fine for the change to show.
    pub fn with_binary_sides(&self) -> Option<Self> {
        let [width, height] = [self.width, self.height].map(u32::next_power_of_two);
        if (width, height) == (self.width, self.height) || width.max(height) > Self::MAX_COARSE_SIDE {
            return None;
        }
        let pixel = |x: u32, y: u32| {
            let mut sum = Vec4::splat(0.5);
            for (row, share) in sources(y, self.height, height) {
                for (column, part) in sources(x, self.width, width) {
                    let color = self.pixels[row * self.width as usize + column].map(f32::from);
                    sum += Vec4::from(color) * share * part;
                }
            }
            sum.to_array().map(|channel| channel as u8)
        };
        Some(Self::new(width, height, (0..width * height).map(|at| pixel(at % width, at / width)).collect()))
    }

    /// Whether `bytes` begin as a picture in a format that [`Image::decode`] reads.
    pub fn is_image(bytes: &[u8]) -> bool {
        FORMATS.iter().any(|(_, magic, _)| bytes.starts_with(magic))
    }

    /// How many pixels a file says that it has, or 0 if it will not be decoded anyway.
    pub fn stated_pixels(bytes: &[u8]) -> u64 {
        let format = FORMATS.iter().find(|(_, magic, _)| bytes.starts_with(magic));
        let size = format.and_then(|(.., open)| Some(open(Cursor::new(bytes)).ok()?.dimensions()));
        size.filter(|size| size.0.max(size.1) <= Self::MAX_SIDE).map_or(0, |size| u64::from(size.0 * size.1))
    }

    /// Reads a PNG, JPEG, GIF (its first frame) or SGI file.
    pub fn decode(bytes: &[u8]) -> Result<Self, ImageError> {
        let &(format, _, open) =
            FORMATS.iter().find(|(_, magic, _)| bytes.starts_with(magic)).ok_or(ImageError::UnknownFormat)?;
        let damaged = |error: image::ImageError| {
            let cause = std::error::Error::source(&error).unwrap_or(&error).to_string();
            ImageError::Damaged { format, cause }
        };
        let mut decoder = open(Cursor::new(bytes)).map_err(damaged)?;
        let (width, height) = decoder.dimensions();
        if width.max(height) > Self::MAX_SIDE {
            return Err(ImageError::TooLarge { width, height });
        }
        if width == 0 || height == 0 {
            return Err(ImageError::Damaged { format, cause: "it has no pixels".into() });
        }
        // A GIF's frame can claim to be larger than the picture. The SGI decoder asks for 8 bytes a pixel.
        let mut limits = Limits::default();
        limits.max_alloc = Some(9 * u64::from(Self::MAX_SIDE).pow(2));
        decoder.set_limits(limits).map_err(damaged)?;
        let color = decoder.color_type();
        // The samples become pixels where they lie, so that a large picture is in memory only once.
        let (count, size) = ((width * height) as usize, decoder.total_bytes() as usize);
        let mut pixels: Vec<Rgba> = bytemuck::zeroed_vec(count.max(size.div_ceil(4)));
        decoder.read_image_boxed(&mut pixels.as_flattened_mut()[..size]).map_err(damaged)?;
        convert(&mut pixels, count, color);
        turn_over(&mut pixels, width as usize);
        Ok(Self::new(width, height, pixels))
    }

    /// A picture from one number a pixel, rows from the bottom up. The low `components` bytes of each
    /// number are grey; grey and opacity; red, green and blue; or those and opacity. It is `None`
    /// if the picture is empty or too large, or if `pixels` are too few.
    pub fn from_packed(width: u32, height: u32, components: u32, pixels: &[u32]) -> Option<Self> {
        let sides = 1..=Self::MAX_SIDE;
        if !(sides.contains(&width) && sides.contains(&height) && (1..=4).contains(&components)) {
            return None;
        }
        let pixels = pixels.get(..(width * height) as usize)?.iter();
        let pixels = pixels.map(|pixel| widen(&pixel.to_be_bytes()[4 - components as usize..]));
        Some(Self::new(width, height, pixels.collect()))
    }
}

fn widen(channels: &[u8]) -> Rgba {
    match *channels {
        [grey] => [grey, grey, grey, u8::MAX],
        [grey, alpha] => [grey, grey, grey, alpha],
        [r, g, b] => [r, g, b, u8::MAX],
        [r, g, b, alpha] => [r, g, b, alpha],
        _ => [u8::MAX; 4],
    }
}

/// Converts the `count` pixels that a decoder has left at the start of the buffer. `DynamicImage` could, but
/// it links every pair of pixel types into the page.
fn convert(pixels: &mut Vec<Rgba>, count: usize, color: ColorType) {
    let (stride, channels) = (usize::from(color.bytes_per_pixel()), usize::from(color.channel_count()));
    let depth = stride / channels;
    let high_byte = if cfg!(target_endian = "little") { depth - 1 } else { 0 };
    for step in 0..count {
        // Pixels that grow are taken from the end, so that none is overwritten before its turn.
        let at = if stride < 4 { count - 1 - step } else { step };
        let samples = &pixels.as_flattened()[at * stride..][..stride];
        let bytes: Rgba = std::array::from_fn(|i| samples.get(i * depth + high_byte).copied().unwrap_or(0));
        pixels[at] = widen(&bytes[..channels]);
    }
    pixels.truncate(count);
    pixels.shrink_to_fit();
}

/// Puts the bottom row first.
fn turn_over(pixels: &mut [Rgba], width: usize) {
    let mut rows = pixels.chunks_exact_mut(width);
    while let (Some(top), Some(bottom)) = (rows.next(), rows.next_back()) {
        top.swap_with_slice(bottom);
    }
}

#[cfg(test)]
mod tests {
    use image::{ExtendedColorType, ImageFormat};
    use proptest::prelude::*;

    use super::*;

    fn sgi(run_length: bool, [width, height, channels]: [u16; 3], data: &[u8]) -> Vec<u8> {
        let mut bytes = vec![1, 0xda, run_length.into(), 1];
        bytes.extend([3, width, height, channels].into_iter().flat_map(u16::to_be_bytes));
        bytes.resize(512, 0);
        [&bytes, data].concat()
    }

    fn encoded(format: ImageFormat, color: ExtendedColorType, samples: &[u8]) -> Vec<u8> {
        let mut file = Cursor::new(Vec::new());
        image::write_buffer_with_format(&mut file, samples, 1, 2, color, format).unwrap();
        file.into_inner()
    }

    fn run_length_sample() -> Vec<u8> {
        let tables = [528_u32, 531, 3, 5].map(u32::to_be_bytes).concat();
        sgi(true, [3, 2, 1], &[&tables[..], &[3, 9, 0], &[0x83, 1, 2, 3, 0]].concat())
    }

    #[test]
    fn the_bottom_row_comes_first() {
        for format in [ImageFormat::Png, ImageFormat::Gif] {
            let image = Image::decode(&encoded(format, ExtendedColorType::Rgb8, &[255, 0, 0, 0, 0, 255]));
            assert_eq!(image, Ok(Image::new(1, 2, vec![[0, 0, 255, 255], [255, 0, 0, 255]])));
        }
    }

    #[test]
    fn reads_jpeg_and_sixteen_bit_png() {
        let jpeg = Image::decode(&encoded(ImageFormat::Jpeg, ExtendedColorType::L8, &[128, 128])).unwrap();
        assert_eq!(jpeg.pixels, [[128, 128, 128, 255]; 2]);
        let deep = [0x1234_u16, 0xabcd].map(u16::to_ne_bytes).concat();
        let png = Image::decode(&encoded(ImageFormat::Png, ExtendedColorType::L16, &deep)).unwrap();
        assert_eq!(png.pixels, [[0xab, 0xab, 0xab, 255], [0x12, 0x12, 0x12, 255]]);
    }

    #[test]
    fn sgi_and_packed_pixels_have_one_to_four_channels() {
        let expected = [[1, 1, 1, 255], [1, 1, 1, 2], [1, 2, 3, 255], [1, 2, 3, 4]];
        for (channels, pixel) in (1_u16..).zip(expected) {
            let image =
                Image::decode(&sgi(false, [1, 1, channels], &[1, 2, 3, 4][..channels.into()])).unwrap();
            assert_eq!((image.pixels[0], image.translucent), (pixel, channels % 2 == 0));
            let packed = 0x0102_0304 >> (8 * (4 - channels));
            assert_eq!(Image::from_packed(1, 1, channels.into(), &[packed]), Some(image));
        }
    }

    #[test]
    fn reads_run_length_sgi() {
        let image = Image::decode(&run_length_sample()).unwrap();
        assert_eq!(image.pixels.iter().map(|pixel| pixel[0]).collect::<Vec<_>>(), [9, 9, 9, 1, 2, 3]);
    }

    #[test]
    fn refuses_with_a_cause() {
        assert_eq!(Image::decode(b"GIF89 is text"), Err(ImageError::UnknownFormat));
        let huge = Image::decode(&sgi(false, [60_000, 60_000, 4], &[])).unwrap_err();
        assert_eq!(huge.to_string(), "it has 60000 × 60000 pixels, and the limit is 8192 a side");
        let short = Image::decode(&sgi(false, [4, 4, 3], &[0; 5])).unwrap_err();
        assert!(short.to_string().starts_with("its SGI data is damaged or cut short"), "{short}");
        for (width, components) in [(0, 3), (2, 3), (1, 0), (1, 5), (u32::MAX, 1)] {
            assert_eq!(Image::from_packed(width, 1, components, &[0]), None);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_damaged_file_gives_an_error_or_a_whole_picture(at in 512..536_usize, byte: u8, cut in 0..4_usize) {
            let mut bytes = run_length_sample();
            bytes[at] = byte;
            bytes.truncate(bytes.len() - cut);
            match Image::decode(&bytes) {
                Ok(image) => prop_assert_eq!(image.pixels.len(), 6),
                Err(error) => prop_assert!(error.to_string().contains("damaged")),
            }
        }
    }
}
