//! Arrays that a vertex shader can index. WebGL2 has no storage buffers, so they are textures.

use std::ops::Range;

use glam::Affine3;

use super::Gpu;

pub type Texel = [u32; 4];

/// Texels to a row. `texel` in `scene.wgsl` assumes it.
const WIDTH: u32 = 2048;

/// The texels that an item or a placement takes.
pub const RECORD: u32 = 4;

/// A matrix by columns, followed by one texel of something else.
pub fn record(matrix: &Affine3, last: Texel) -> [Texel; RECORD as usize] {
    let [a, b, c]: [Texel; 3] = bytemuck::cast(matrix.to_cols_array());
    [a, b, c, last]
}

pub struct Table {
    pub view: wgpu::TextureView,
    rows: u32,
    max_rows: u32,
}

impl Table {
    pub fn new(gpu: &Gpu) -> Self {
        Self::with_rows(gpu, 4)
    }

    fn with_rows(gpu: &Gpu, rows: u32) -> Self {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        let view = gpu.texture([WIDTH, rows], wgpu::TextureFormat::Rgba32Uint, usage, 1, 1);
        Self { view, rows, max_rows: gpu.max_side() }
    }

    /// The most texels that the table can be made to hold.
    pub fn limit(&self) -> u32 {
        WIDTH.saturating_mul(self.max_rows)
    }

    pub fn bytes(&self) -> u64 {
        u64::from(WIDTH * self.rows) * size_of::<Texel>() as u64
    }

    /// Makes room for `length` texels, up to the limit. Returns true if the contents were lost.
    pub fn reserve(&mut self, gpu: &Gpu, length: u32) -> bool {
        let rows = length.div_ceil(WIDTH).min(self.max_rows);
        let grow = rows > self.rows;
        if grow {
            self.view.texture().destroy();
            *self = Self::with_rows(gpu, (rows + rows / 2).min(self.max_rows));
        }
        grow
    }

    /// Writes the end of one row, then whole rows, then the start of another.
    pub fn write(&self, gpu: &Gpu, mut start: u32, mut texels: &[Texel]) {
        while !texels.is_empty() {
            let (x, y, left) = (start % WIDTH, start / WIDTH, texels.len() as u32);
            let size = if x == 0 && left >= WIDTH { [WIDTH, left / WIDTH] } else { [left.min(WIDTH - x), 1] };
            let (now, later) = texels.split_at((size[0] * size[1]) as usize);
            gpu.write_texels(&self.view, 0, [x, y], size, now);
            start += now.len() as u32;
            texels = later;
        }
    }
}

/// Hands out ranges of a table, lowest first.
#[derive(Default)]
pub struct Ranges {
    /// In rising order. None touches another, or `end`.
    gaps: Vec<Range<u32>>,
    /// Everything from here on is free.
    pub end: u32,
}

impl Ranges {
    /// Returns nothing if the range would pass `limit`.
    pub fn take(&mut self, length: u32, limit: u32) -> Option<Range<u32>> {
        let Some(at) = self.gaps.iter().position(|gap| gap.end - gap.start >= length) else {
            let taken = self.end..self.end.checked_add(length).filter(|&end| end <= limit)?;
            self.end = taken.end;
            return Some(taken);
        };
        let start = self.gaps[at].start;
        self.gaps[at].start += length;
        if self.gaps[at].is_empty() {
            self.gaps.remove(at);
        }
        Some(start..start + length)
    }

    pub fn give_back(&mut self, mut range: Range<u32>) {
        let mut at = self.gaps.partition_point(|gap| gap.start < range.start);
        if self.gaps.get(at).is_some_and(|next| next.start == range.end) {
            range.end = self.gaps.remove(at).end;
        }
        if at > 0 && self.gaps[at - 1].end == range.start {
            at -= 1;
            range.start = self.gaps.remove(at).start;
        }
        if range.end == self.end {
            self.end = range.start;
        } else {
            self.gaps.insert(at, range);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

        #[test]
        fn ranges_never_overlap_and_all_come_back(steps in prop::collection::vec((1..20u32, any::<bool>()), 0..60)) {
            let (mut ranges, mut held) = (Ranges::default(), Vec::<Range<u32>>::new());
            for (length, release) in steps {
                if release && !held.is_empty() {
                    ranges.give_back(held.swap_remove(length as usize % held.len()));
                } else if let Some(new) = ranges.take(length, 200) {
                    prop_assert!(new.len() == length as usize && new.end <= 200);
                    prop_assert!(held.iter().all(|old| old.end <= new.start || new.end <= old.start));
                    held.push(new);
                }
            }
            held.into_iter().for_each(|range| ranges.give_back(range));
            prop_assert_eq!((ranges.end, ranges.gaps.len()), (0, 0));
        }
    }
}
