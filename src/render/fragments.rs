//! Fragments in GPU memory: each item's matrix and material, uploaded once, and the items grouped
//! by what they can be drawn with.

use std::ops::Range;
use std::rc::Rc;

use glam::Mat3A;
use rustc_hash::FxHashMap;

use super::Gpu;
use super::cache::ByPointer;
use super::meshes::{Meshes, Slot};
use super::table::{self, RECORD, Ranges, Table, Texel};
use crate::traverse::{Fragment, Item, Look, TextureModel};

/// How many texels are gathered before they are handed to the queue.
const CHUNK: usize = 1 << 15;

/// What a matrix does to the sides of a face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Handedness {
    Kept,
    Mirrored,
    Flattened,
}

impl Handedness {
    pub fn of(matrix: &Mat3A) -> Self {
        // Rounding leaves a turned singular matrix a tiny determinant of either sign. Most matrices are
        // far from that, which their plain determinant shows.
        let size = matrix.x_axis.abs().max(matrix.y_axis.abs()).max(matrix.z_axis.abs()).max_element();
        if matrix.determinant() > 1e-5 * size * size * size + f32::MIN_POSITIVE {
            return Self::Kept;
        }
        let [x, y, z] =
            [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| axis / axis.abs().max_element());
        match x.cross(y).dot(z) {
            volume if volume > 1e-6 => Self::Kept,
            volume if volume < -1e-6 => Self::Mirrored,
            _ => Self::Flattened,
        }
    }
}

/// The items of one fragment that differ only in matrix and material.
pub struct Group {
    pub slot: Slot,
    pub look: Rc<Look>,
    pub handedness: Handedness,
    pub transparent: bool,
    members: Range<usize>,
}

#[derive(Clone, Copy, Default)]
pub struct Member {
    /// Into the fragment's items.
    pub index: u32,
    pub ordinal: u32,
}

pub struct Uploaded {
    pub texels: Range<u32>,
    pub groups: Vec<Group>,
    /// Whether every item found room on the device.
    pub complete: bool,
    members: Vec<Member>,
}

impl Uploaded {
    /// By rising ordinal.
    pub fn members(&self, group: &Group) -> &[Member] {
        &self.members[group.members.clone()]
    }
}

pub struct Fragments {
    pub table: Table,
    ranges: Ranges,
    uploaded: ByPointer<Fragment, Uploaded>,
    unwritten: Vec<Rc<Fragment>>,
}

impl Fragments {
    pub fn new(gpu: &Gpu) -> Self {
        let (table, ranges) = (Table::new(gpu), Ranges::default());
        Self { table, ranges, uploaded: ByPointer::default(), unwritten: Vec::new() }
    }

    pub fn get(&self, fragment: &Rc<Fragment>) -> Option<&Uploaded> {
        self.uploaded.get(fragment)
    }

    pub fn sweep(&mut self) {
        self.uploaded.sweep(|_, uploaded| self.ranges.give_back(uploaded.texels.clone()));
    }

    /// Uploads a fragment that has items, if it is new. It can be drawn after [`Self::flush`].
    pub fn add(&mut self, fragment: &Rc<Fragment>, meshes: &mut Meshes) {
        if self.get(fragment).is_none()
            && let Some(texels) =
                self.ranges.take((fragment.items.len() as u32).saturating_mul(RECORD), self.table.limit())
        {
            self.uploaded.insert(fragment, group(&fragment.items, texels, meshes));
            self.unwritten.push(Rc::clone(fragment));
        }
    }

    pub fn flush(&mut self, gpu: &Gpu) {
        if self.table.reserve(gpu, self.ranges.end) {
            let old: Vec<_> = {
                let new: rustc_hash::FxHashSet<_> = self.unwritten.iter().map(Rc::as_ptr).collect();
                self.uploaded.keys().filter(|fragment| !new.contains(&Rc::as_ptr(fragment))).collect()
            };
            self.unwritten.extend(old);
        }
        // Fragments that lie side by side go in one write.
        let (mut start, mut records) = (0, Vec::<[Texel; RECORD as usize]>::new());
        for fragment in std::mem::take(&mut self.unwritten) {
            let Some(uploaded) = self.uploaded.get(&fragment) else { continue };
            let firsts = uploaded.texels.clone().step_by(CHUNK);
            for (first, items) in firsts.zip(fragment.items.chunks(CHUNK / RECORD as usize)) {
                let texels = records.as_flattened();
                if start + texels.len() as u32 != first || texels.len() >= CHUNK {
                    self.table.write(gpu, start, texels);
                    records.clear();
                    start = first;
                }
                records.extend(
                    items.iter().map(|item| table::record(&item.matrix, bytemuck::cast(item.material))),
                );
            }
        }
        self.table.write(gpu, start, records.as_flattened());
    }
}

fn is_transparent(item: &Item) -> bool {
    let by_texture = (item.look.texture.as_ref())
        .is_some_and(|texture| texture.image.translucent && texture.model != TextureModel::Decal);
    let by_color = match item.mesh.colors.is_empty() {
        true => item.material.diffuse[3] < u8::MAX,
        false => item.look.translucent_mesh,
    };
    by_color || by_texture
}

/// A counting sort, which keeps the items of each group in their order.
fn group(items: &[Item], texels: Range<u32>, meshes: &mut Meshes) -> Uploaded {
    let mut groups = Vec::<Group>::new();
    let mut known = FxHashMap::default();
    let mut last = None;
    let mut homes = Vec::with_capacity(items.len());
    for item in items {
        let (handedness, transparent) = (Handedness::of(&item.matrix.matrix3.into()), is_transparent(item));
        let key = (Rc::as_ptr(&item.mesh), Rc::as_ptr(&item.look), handedness, transparent);
        let home = match last {
            Some((last_key, home)) if last_key == key => home,
            _ => *known.entry(key).or_insert_with(|| {
                let slot = meshes.slot(&item.mesh)?;
                groups.push(Group {
                    slot,
                    look: Rc::clone(&item.look),
                    handedness,
                    transparent,
                    members: 0..0,
                });
                Some(groups.len() - 1)
            }),
        };
        last = Some((key, home));
        homes.push(home);
        if let Some(home) = home {
            groups[home].members.end += 1;
        }
    }

    let mut count = 0;
    for group in &mut groups {
        count += std::mem::replace(&mut group.members, count..count).end;
    }
    let mut members = vec![Member::default(); count];
    for ((index, item), home) in (0..).zip(items).zip(homes) {
        if let Some(home) = home {
            members[groups[home].members.end] = Member { index, ordinal: item.ordinal };
            groups[home].members.end += 1;
        }
    }
    Uploaded { texels, groups, complete: count == items.len(), members }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn handedness_survives_turns_and_extreme_scales() {
        for step in 0..50 {
            let turn = Mat3A::from_axis_angle(Vec3::new(1.0, 2.0, 3.0).normalize(), step as f32 * 0.13);
            for size in [1e-20, 1.0, 1e20] {
                let of =
                    |z| Handedness::of(&(turn * Mat3A::from_diagonal(Vec3::new(0.5, 2.0, z) * size) * turn));
                assert_eq!(
                    [of(1.0), of(-1.0), of(0.0)],
                    [Handedness::Kept, Handedness::Mirrored, Handedness::Flattened]
                );
            }
        }
    }
}
