//! Images in GPU memory, with their mipmaps.

use std::borrow::Cow;

use super::Gpu;
use super::cache::ByPointer;
use crate::geometry::{Image, Rgba};
use crate::traverse::Texture;

/// The most pixels that the queue copies at once. It keeps each copy until that has been submitted.
const BAND: u32 = 1 << 21;

struct Uploaded {
    view: wgpu::TextureView,
    /// One for each way of sampling.
    groups: [Option<wgpu::BindGroup>; 8],
}

pub struct Textures {
    gpu: Gpu,
    layout: wgpu::BindGroupLayout,
    images: ByPointer<Image, Uploaded>,
    /// Bound where a look has no texture.
    pub blank: wgpu::BindGroup,
}

impl Textures {
    pub fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout) -> Self {
        let white = upload(gpu, &Image::new(1, 1, vec![[u8::MAX; 4]]));
        let blank = bind(gpu, layout, &white, [true; 2], false);
        Self { gpu: gpu.clone(), layout: layout.clone(), images: ByPointer::default(), blank }
    }

    pub fn sweep(&mut self) {
        self.images.sweep(|_, uploaded| uploaded.view.texture().destroy());
    }

    pub fn group(&mut self, texture: &Texture) -> wgpu::BindGroup {
        let Texture { image, repeat, smooth, .. } = texture;
        let make = || Uploaded { view: upload(&self.gpu, image), groups: Default::default() };
        let Uploaded { view, groups } = self.images.get_or_insert_with(image, make);
        let way = usize::from(repeat[0]) | usize::from(repeat[1]) << 1 | usize::from(*smooth) << 2;
        groups[way].get_or_insert_with(|| bind(&self.gpu, &self.layout, view, *repeat, *smooth)).clone()
    }
}

fn bind(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    view: &wgpu::TextureView,
    repeat: [bool; 2],
    smooth: bool,
) -> wgpu::BindGroup {
    let [address_mode_u, address_mode_v] =
        repeat.map(|repeat| if repeat { wgpu::AddressMode::Repeat } else { wgpu::AddressMode::ClampToEdge });
    let mut sampler = wgpu::SamplerDescriptor { address_mode_u, address_mode_v, ..Default::default() };
    if smooth {
        (sampler.mag_filter, sampler.min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
        sampler.mipmap_filter = wgpu::MipmapFilterMode::Linear;
    } else {
        sampler.lod_max_clamp = 0.0;
    }
    let sampler = gpu.device.create_sampler(&sampler);
    gpu.bind(layout, &[wgpu::BindingResource::TextureView(view), wgpu::BindingResource::Sampler(&sampler)])
}

fn upload(gpu: &Gpu, image: &Image) -> wgpu::TextureView {
    let (mut size, mut pixels) = ([image.width, image.height], Cow::from(&image.pixels[..]));
    if pixels.is_empty() || pixels.len() as u64 != u64::from(size[0]) * u64::from(size[1]) {
        (size, pixels) = ([1, 1], Cow::from(vec![[u8::MAX; 4]]));
    }
    let limit = gpu.max_side();
    while size[0].max(size[1]) > limit {
        let smaller = size.map(|side| if side > limit { side / 2 } else { side });
        (pixels, size) = (shrink(&pixels, size, smaller).into(), smaller);
    }
    let levels = size[0].max(size[1]).ilog2() + 1;
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let view = gpu.texture(size, wgpu::TextureFormat::Rgba8Unorm, usage, levels, 1);
    for level in 0..levels {
        if level > 0 {
            let smaller = size.map(|side| (side / 2).max(1));
            (pixels, size) = (shrink(&pixels, size, smaller).into(), smaller);
        }
        let (width, rows) = (size[0] as usize, (BAND / size[0]).max(1));
        for (band, y) in pixels.chunks(width * rows as usize).zip((0..).step_by(rows as usize)) {
            if y > 0 {
                gpu.queue.submit([]);
                // A failure shows when the frame is drawn. A browser cannot wait, and frees as it goes.
                #[cfg(not(target_arch = "wasm32"))]
                let _ = gpu.device.poll(wgpu::PollType::wait_indefinitely());
            }
            gpu.write_texels(&view, level, [0, y], [size[0], (band.len() / width) as u32], band);
        }
    }
    view
}

/// Averages blocks of two by two. Each side of `to` is that of `from`, or half of it.
fn shrink(pixels: &[Rgba], from: [u32; 2], to: [u32; 2]) -> Vec<Rgba> {
    let [step_x, step_y] = [0, 1].map(|axis| if to[axis] < from[axis] { 2 } else { 1 });
    let row = |y: usize| &pixels[y * from[0] as usize..][..from[0] as usize];
    let mut smaller = Vec::with_capacity(to[0] as usize * to[1] as usize);
    for y in (0..to[1] as usize).map(|y| y * step_y) {
        let blocks = row(y).chunks_exact(step_x).zip(row(y + step_y - 1).chunks_exact(step_x));
        smaller.extend(blocks.map(|(low, high)| -> Rgba {
            let block = [low[0], low[step_x - 1], high[0], high[step_x - 1]];
            std::array::from_fn(|i| {
                ((block.iter().map(|pixel| u16::from(pixel[i])).sum::<u16>() + 2) / 4) as u8
            })
        }));
    }
    smaller
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shrinking_averages_along_the_sides_that_change() {
        let pixels = [0, 10, 99, 20, 30, 99].map(|value| [value; 4]);
        assert_eq!(shrink(&pixels, [3, 2], [1, 1]), [[15; 4]]);
        assert_eq!(shrink(&pixels, [3, 2], [3, 1]), [[10; 4], [20; 4], [99; 4]]);
    }
}
