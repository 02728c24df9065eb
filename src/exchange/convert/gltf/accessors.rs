//! The numbers of a file that is being read. The library's own readers panic on a damaged file.

use std::cell::{Cell, OnceCell};

use base64::Engine;
use gltf::json::accessor::ComponentType;
use gltf::json::buffer::View;
use gltf::json::validation::{Checked::Valid, USize64};
use gltf::json::{Index, Root};

use crate::exchange::convert::Neighbours;
use crate::exchange::side_files::uri_name;

/// The most numbers that one file may give. More would not fit in the longest text that is read.
const MAX_NUMBERS: u64 = 120_000_000;

pub struct Data<'a> {
    root: &'a Root,
    blob: Option<&'a [u8]>,
    neighbours: Neighbours<'a>,
    buffers: Vec<OnceCell<Result<Vec<u8>, String>>>,
    spent: Cell<u64>,
}

/// An entry of one of the file's lists.
pub fn entry<'a, T>(list: &'a [T], index: usize, noun: &str) -> Result<&'a T, String> {
    list.get(index).ok_or_else(|| format!("{noun} {index} is used, but there are only {}", list.len()))
}

fn size(number: Option<USize64>) -> usize {
    number.map_or(0, |number| number.0.try_into().unwrap_or(usize::MAX))
}

/// One number, from the start of `bytes`, and what stands for 1 if it is normalized.
fn component(bytes: &[u8], kind: ComponentType) -> (f64, f64) {
    match (kind, bytes) {
        (ComponentType::F32, &[a, b, c, d, ..]) => (f32::from_le_bytes([a, b, c, d]).into(), 1.0),
        (ComponentType::U32, &[a, b, c, d, ..]) => (u32::from_le_bytes([a, b, c, d]).into(), u32::MAX.into()),
        (ComponentType::U16, &[a, b, ..]) => (u16::from_le_bytes([a, b]).into(), 65535.0),
        (ComponentType::I16, &[a, b, ..]) => (i16::from_le_bytes([a, b]).into(), 32767.0),
        (ComponentType::U8, &[a, ..]) => (a.into(), 255.0),
        (ComponentType::I8, &[a, ..]) => ((a as i8).into(), 127.0),
        _ => (f64::NAN, 1.0),
    }
}

impl<'a> Data<'a> {
    pub fn new(root: &'a Root, blob: Option<&'a [u8]>, neighbours: Neighbours<'a>) -> Self {
        Self {
            root,
            blob,
            neighbours,
            buffers: vec![OnceCell::new(); root.buffers.len()],
            spent: Cell::new(0),
        }
    }

    /// The bytes in a `data:` address, or of the file beside this one. Nothing is fetched.
    pub fn address(&self, uri: &str) -> Result<Vec<u8>, String> {
        if let Some((_, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
            let decoded = base64::engine::general_purpose::STANDARD_NO_PAD.decode(data.trim_end_matches('='));
            return decoded.map_err(|cause| format!("its embedded data is damaged ({cause})"));
        }
        let name = uri_name(uri);
        (self.neighbours)(&name).ok_or_else(|| format!("it needs {name}, which is missing"))
    }

    pub fn view(&self, index: Index<View>) -> Result<&[u8], String> {
        let view = entry(&self.root.buffer_views, index.value(), "buffer view")?;
        let buffer = match &entry(&self.root.buffers, view.buffer.value(), "buffer")?.uri {
            Some(uri) => self.buffers[view.buffer.value()].get_or_init(|| self.address(uri)).as_ref()?,
            None => self.blob.ok_or("it has no binary part")?,
        };
        let bytes =
            buffer.get(size(view.byte_offset)..).and_then(|rest| rest.get(..size(Some(view.byte_length))));
        bytes.ok_or_else(|| format!("buffer view {index} reaches past the end of its buffer"))
    }

    /// The start of each of `count` elements of `width` bytes.
    fn elements(
        &self,
        view: Index<View>,
        offset: usize,
        count: usize,
        width: usize,
    ) -> Result<impl Iterator<Item = &[u8]>, String> {
        let bytes = self.view(view)?.get(offset..).unwrap_or_default();
        let stride =
            self.root.buffer_views[view.value()].byte_stride.map_or(width, |stride| stride.0.max(width));
        if count > 0 && (count - 1).saturating_mul(stride).saturating_add(width) > bytes.len() {
            return Err(format!("an accessor reaches past the end of buffer view {view}"));
        }
        Ok(bytes.chunks(stride).take(count))
    }

    /// Each element of an accessor, which must have at least `least` numbers. Those it lacks are 1.
    pub fn read<T: Clone>(
        &self,
        index: usize,
        least: usize,
        make: impl Fn([f64; 4]) -> T,
    ) -> Result<Vec<T>, String> {
        let accessor = entry(&self.root.accessors, index, "accessor")?;
        let wrong = |cause: &str| format!("accessor {index} {cause}");
        let (Valid(kind), Valid(shape)) = (accessor.component_type, accessor.type_) else {
            return Err(wrong("has an unknown type"));
        };
        let (kind, numbers, count) = (kind.0, shape.multiplicity(), size(Some(accessor.count)));
        if !(least..=4).contains(&numbers) {
            return Err(wrong("has the wrong type for its use"));
        }
        // With no buffer behind them the numbers are zeros, which cost the file nothing, so they count more.
        let weight = numbers as u64 * if accessor.buffer_view.is_some() { 1 } else { 10 };
        self.spent.set(self.spent.get().saturating_add(accessor.count.0.saturating_mul(weight)));
        if self.spent.get() > MAX_NUMBERS {
            return Err(format!(
                "it has more than {} million numbers, which is the limit",
                MAX_NUMBERS / 1_000_000
            ));
        }
        let (width, finite) = (numbers * kind.size(), Cell::new(true));
        let element = |bytes: &[u8]| {
            let mut values = [1.0; 4];
            for (value, bytes) in values.iter_mut().zip(bytes[..width].chunks_exact(kind.size())) {
                let (number, one) = component(bytes, kind);
                *value = if accessor.normalized { (number / one).max(-1.0) } else { number };
                finite.set(finite.get() && number.is_finite());
            }
            make(values)
        };
        let mut values = match accessor.buffer_view {
            Some(view) => {
                self.elements(view, size(accessor.byte_offset), count, width)?.map(element).collect()
            }
            None => vec![element(&[0; 16]); count],
        };
        if let Some(sparse) = &accessor.sparse {
            let Valid(place_kind) = sparse.indices.component_type else {
                return Err(wrong("has an unknown type"));
            };
            let (count, places, given) = (size(Some(sparse.count)), &sparse.indices, &sparse.values);
            let places = self.elements(
                places.buffer_view,
                size(Some(places.byte_offset)),
                count,
                place_kind.0.size(),
            )?;
            let given = self.elements(given.buffer_view, size(Some(given.byte_offset)), count, width)?;
            for (place, bytes) in places.zip(given) {
                let value = values.get_mut(component(place, place_kind.0).0 as usize);
                *value.ok_or_else(|| wrong("replaces an element that it does not have"))? = element(bytes);
            }
        }
        if finite.get() { Ok(values) } else { Err(wrong("holds something that is not a number")) }
    }
}
