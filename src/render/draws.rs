//! Draw calls, and the table through which their vertices find a matrix and a material.
//!
//! A draw covers `k` entries for each of its meshes, and `m` placements for each entry. Instance `i`
//! of a vertex whose mesh has the number `n` uses entry `base + n * k + i / m`, and the placement
//! `i % m` places after that entry's first.

use std::ops::Range;

use super::meshes::Slot;
use super::pipelines::Variant;
use super::table::Texel;

/// Flags beside `k` in a draw's record.
const MIRRORED: u32 = 1 << 31;
const PUSHED_BACK: u32 = 1 << 30;

/// What must be the same throughout one draw.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct State {
    pub variant: Variant,
    pub look: u32,
    pub page: u32,
    pub mirrored: bool,
}

#[derive(Clone)]
pub struct Draw {
    state: State,
    indices: Range<u32>,
    numbers: Range<u32>,
    first_entry: u32,
    k: u32,
    m: u32,
}

/// Draws whose entries lie one after another in the table.
#[derive(Default)]
pub struct Draws(pub Vec<Draw>);

impl Draws {
    /// Draws a mesh for each of the `entries`, which follow those of the last call, at `m` placements.
    /// With one entry and one placement at a time, the order of the calls is kept.
    pub fn push(&mut self, state: State, slot: &Slot, entries: Range<u32>, m: u32) {
        let k = entries.end - entries.start;
        if let Some(last) = self.0.last_mut().filter(|last| last.state == state && last.m == m) {
            if last.numbers == (slot.number..slot.number + 1) {
                last.k += k;
                return;
            }
            if last.numbers.end == slot.number && last.k == k {
                last.numbers.end += 1;
                last.indices.end += slot.index_count;
                return;
            }
        }
        let indices = slot.first_index..slot.first_index + slot.index_count;
        let numbers = slot.number..slot.number + 1;
        self.0.push(Draw { state, indices, numbers, first_entry: entries.start, k, m });
    }
}

pub struct Call {
    pub state: State,
    pub indices: Range<u32>,
    pub instances: Range<u32>,
}

/// Appends a call and a record for each draw, and returns the shift that leads from one to the other.
///
/// The high bits of the instance index name the record, so no binding changes between draws. A draw
/// with more instances than the low bits can count becomes several calls.
pub fn issue(draws: &[Draw], table: &mut Vec<Texel>, calls: &mut Vec<Call>) -> u32 {
    let instances = |draw: &Draw| draw.k.saturating_mul(draw.m);
    let fits = |&shift: &u32| {
        let calls: u64 = draws.iter().map(|draw| u64::from(instances(draw).div_ceil(1 << shift))).sum();
        calls < 1 << (31 - shift)
    };
    let shift = [20, 16, 12, 8].into_iter().find(fits).unwrap_or(8);
    let first_record = table.len();
    for draw in draws {
        let base = draw.first_entry.wrapping_sub(draw.numbers.start.wrapping_mul(draw.k));
        let mirrored = if draw.state.mirrored { MIRRORED } else { 0 };
        let pushed = if draw.state.variant.is_pushed_back() { PUSHED_BACK } else { 0 };
        for skipped in (0..instances(draw)).step_by(1 << shift) {
            let record = (table.len() - first_record) as u32;
            if record >= 1 << (31 - shift) {
                return shift;
            }
            let (first, count) = (record << shift, (instances(draw) - skipped).min(1 << shift));
            table.push([base, draw.k | mirrored | pushed, draw.m, skipped]);
            calls.push(Call {
                state: draw.state,
                indices: draw.indices.clone(),
                instances: first..first + count,
            });
        }
    }
    shift
}
