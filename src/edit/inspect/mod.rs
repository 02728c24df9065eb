//! The inspector: a node's fields as cells to fill in, and what the node inherits.

mod cells;
mod inherited;

pub use cells::{Control, FieldRow, field_rows, set_cell, set_ignored};
pub use inherited::{Inherited, inherited};

use super::round;
use crate::geometry::byte;

/// A colour as `#rrggbb`.
pub fn hex(color: &[f32]) -> String {
    format!("#{:06x}", color.iter().take(3).fold(0, |all, &channel| all << 8 | u32::from(byte(channel))))
}

/// The numbers for `#rrggbb`. A channel that looks the same as in `old` keeps its exact value.
pub fn rgb(hex: &str, old: &[f32]) -> Option<[f32; 3]> {
    let [_, bytes @ ..] = u32::from_str_radix(hex.strip_prefix('#')?, 16).ok()?.to_be_bytes();
    Some(std::array::from_fn(|index| {
        let exact = f32::from(bytes[index]) / 255.0;
        let candidates = old.get(index).copied().into_iter().chain([round(exact, 2)]);
        candidates.into_iter().find(|&value| byte(value) == bytes[index]).unwrap_or(round(exact, 3))
    }))
}
