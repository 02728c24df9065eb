//! From the visible fragments to an ordered list of draws. A plan outlasts camera moves.

use std::rc::Rc;

use glam::{Affine3, Vec3A};
use rustc_hash::FxHashMap;

use super::draws::{self, Call, Draw, Draws, State};
use super::fragments::{Fragments, Group, Handedness, Member, Uploaded};
use super::looks::Looks;
use super::meshes::Slot;
use super::pipelines::{Cull, Mode, Variant};
use super::table::{self, RECORD, Texel};
use super::visible::Placed;
use crate::geometry::Topology;
use crate::traverse::{Fragment, Sides};

/// A scene up to this size pays for keeping the order of all its faces, not only the flat shapes'.
const SMALL_INSTANCES: u32 = 2_000;
const SMALL_TRIANGLES: u64 = 250_000;
/// A class with more instances than this is drawn batch by batch, with no work for each instance.
const MAX_SORTED: u64 = 20_000;
/// An order that takes more draws than this is kept only within each batch.
const MAX_SORTED_DRAWS: usize = 3_000;
/// The first ordinal of the placements that are drawn into the outline's mask alone.
pub const OUTLINED: u32 = u32::MAX;

#[derive(Clone, Copy)]
enum Class {
    Solid,
    /// Opaque faces of which the later must win where two are coplanar.
    Ordered,
    Stroke,
    Transparent,
    OnTop,
    Outlined,
}

/// One group of a fragment, at all the placements of that fragment that have one handedness.
struct Part<'a> {
    group: &'a Group,
    uploaded: &'a Uploaded,
    placed: &'a [&'a Placed<'a>],
    /// The texel at which the first placement's record starts.
    placement: u32,
    look: u32,
    mirrored: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Faces {
    All,
    Front,
    Back,
}

impl Part<'_> {
    fn faces(&self) -> Faces {
        let (look, triangles) = (&self.group.look, self.group.slot.topology == Topology::Triangles);
        if look.sides == Sides::FrontOnly && triangles && !look.billboard { Faces::Front } else { Faces::All }
    }

    /// Whether the back faces are painted before all others. The two sides of a thin plate would
    /// otherwise count as coplanar, and the far side could show.
    fn backs_go_first(&self) -> bool {
        self.faces() == Faces::All && !self.group.slot.planar
    }

    fn state(&self, mode: Mode, faces: Faces) -> State {
        let cull = match (faces, self.mirrored) {
            (Faces::All, _) => Cull::None,
            (Faces::Front, false) | (Faces::Back, true) => Cull::Clockwise,
            (Faces::Front, true) | (Faces::Back, false) => Cull::Anticlockwise,
        };
        let Group { slot, look, .. } = self.group;
        let variant = Variant::new(slot, look, mode, cull);
        State { variant, look: self.look, page: slot.page, mirrored: self.mirrored }
    }

    /// Equal for parts that are one batch, and close for those that may share a draw.
    fn batch(&self) -> u128 {
        let slot = &self.group.slot;
        u128::from(self.look) << 96
            | u128::from(self.mirrored) << 95
            | u128::from(slot.page) << 64
            | (self.placed.len() as u128) << 32
            | u128::from(slot.number)
    }

    fn members(&self) -> &[Member] {
        self.uploaded.members(self.group)
    }

    fn entry(&self, member: &Member, placement: u32) -> Texel {
        [
            self.uploaded.texels.start + member.index * RECORD,
            self.placement + placement * RECORD,
            member.ordinal,
            0,
        ]
    }
}

/// One instance, of a class small enough to be put in order.
struct Single {
    state: State,
    slot: Slot,
    entry: Texel,
    ordinal: u32,
    center: Vec3A,
}

/// The positions of `keys` in rising order, ties as they come. One sort serves all, to keep the code small.
fn order(keys: &mut dyn Iterator<Item = u128>) -> Vec<usize> {
    let mut keyed: Vec<(u128, usize)> = keys.zip(0..).collect();
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, at)| at).collect()
}

type StateOf<'a> = &'a dyn Fn(&Part<'_>) -> Option<State>;

fn batches(parts: &[Part<'_>], state_of: StateOf<'_>, table: &mut Vec<Texel>) -> Vec<Draw> {
    let mut draws = Draws::default();
    let order = order(&mut parts.iter().map(Part::batch));
    for batch in order.chunk_by(|&a, &b| parts[a].batch() == parts[b].batch()) {
        let (first, start) = (&parts[batch[0]], table.len() as u32);
        let Some(state) = state_of(first) else { continue };
        for part in batch.iter().map(|&at| &parts[at]) {
            table.extend(part.members().iter().map(|member| part.entry(member, 0)));
        }
        draws.push(state, &first.group.slot, start..table.len() as u32, first.placed.len() as u32);
    }
    draws.0
}

/// Each instance of the parts, unless there are too many.
fn singles(parts: &[Part<'_>], state_of: StateOf<'_>) -> Option<Vec<Single>> {
    let count: u64 = parts.iter().map(|part| part.members().len() as u64 * part.placed.len() as u64).sum();
    let mut singles = Vec::with_capacity((count <= MAX_SORTED).then_some(count)? as usize);
    for part in parts {
        let Some(state) = state_of(part) else { continue };
        for (at, placed) in (0..).zip(part.placed) {
            singles.extend(part.members().iter().map(|member| Single {
                state,
                slot: part.group.slot,
                entry: part.entry(member, at),
                ordinal: placed.first.saturating_add(member.ordinal),
                center: placed.fragment.items[member.index as usize].center(&placed.matrix),
            }));
        }
    }
    Some(singles)
}

/// Draws the instances by rising key, or else batch by batch with the key rising within each.
fn sequence(singles: &[Single], key: &dyn Fn(&Single) -> u64, table: &mut Vec<Texel>) -> Vec<Draw> {
    let start = table.len();
    let mut attempt = |key: &dyn Fn(&Single) -> u128| {
        table.truncate(start);
        let mut draws = Draws::default();
        for single in order(&mut singles.iter().map(key)).into_iter().map(|at| &singles[at]) {
            draws.push(single.state, &single.slot, table.len() as u32..table.len() as u32 + 1, 1);
            table.push(single.entry);
        }
        draws.0
    };
    let exact = attempt(&|single| key(single).into());
    if exact.len() <= MAX_SORTED_DRAWS {
        return exact;
    }
    attempt(&|single| {
        let State { look, mirrored, page, .. } = single.state;
        let mesh = u128::from(page) << 16 | u128::from(single.slot.number);
        u128::from(look) << 104 | u128::from(mirrored) << 103 | mesh << 64 | u128::from(key(single))
    })
}

fn in_order(parts: &[Part<'_>], state_of: StateOf<'_>, table: &mut Vec<Texel>) -> Vec<Draw> {
    match singles(parts, state_of) {
        Some(singles) => sequence(&singles, &|single| single.ordinal.into(), table),
        None => batches(parts, state_of, table),
    }
}

#[derive(Default)]
pub struct Plan {
    /// Placement records, entries, the entries of `transparent`, and last the draws' records.
    pub table: Vec<Texel>,
    pub calls: Vec<Call>,
    pub first_record: u32,
    pub shift: u32,
    /// Whether everything found room on the device.
    pub complete: bool,
    /// The part of the table that does not depend on the camera.
    fixed: usize,
    before: Vec<Draw>,
    transparent: Vec<Single>,
    after: Vec<Draw>,
    /// The line of sight that `transparent` was last sorted along.
    sorted_for: Option<Vec3A>,
}

impl Plan {
    /// Every fragment of `visible` must have been added to `fragments`.
    pub fn rebuild(
        &mut self,
        root: &Fragment,
        visible: &[Placed<'_>],
        fragments: &Fragments,
        looks: &mut Looks,
    ) {
        // The placements of one fragment are brought together, so that one entry serves them all.
        let mut seen = FxHashMap::default();
        let sets: Vec<_> = (visible.iter().enumerate())
            .map(|(at, placed)| {
                let first =
                    *seen.entry((Rc::as_ptr(placed.fragment), placed.first == OUTLINED)).or_insert(at);
                (first, Handedness::of(&placed.matrix.matrix3))
            })
            .collect();
        let order =
            order(&mut sets.iter().map(|&(first, handedness)| (first as u128) << 2 | handedness as u128));
        let sorted: Vec<_> = order.iter().map(|&at| &visible[at]).collect();
        self.table.clear();
        for placed in &sorted {
            self.table.extend(table::record(&Affine3::from(placed.matrix), [placed.first, 0, 0, 0]));
        }

        let small = root.instances <= SMALL_INSTANCES && root.triangles <= SMALL_TRIANGLES;
        let mut classes: [Vec<Part<'_>>; 6] = Default::default();
        let mut end = 0;
        self.complete = true;
        for set in order.chunk_by(|&a, &b| sets[a] == sets[b]) {
            let (handedness, start) = (sets[set[0]].1, end);
            end += set.len();
            let uploaded = fragments.get(sorted[start].fragment);
            self.complete &= uploaded.is_some_and(|uploaded| uploaded.complete);
            let Some(uploaded) = uploaded else { continue };
            for group in &uploaded.groups {
                let both = [handedness, group.handedness];
                let flat = group.slot.planar || both.contains(&Handedness::Flattened);
                let [outer, inner] = both.map(|handedness| handedness == Handedness::Mirrored);
                let outlined = sorted[start].first == OUTLINED;
                classes[if outlined { Class::Outlined } else { class(group, small || flat) } as usize].push(
                    Part {
                        group,
                        uploaded,
                        placed: &sorted[start..end],
                        placement: start as u32 * RECORD,
                        look: looks.index(&group.look),
                        mirrored: outer != inner && !group.look.billboard,
                    },
                );
            }
        }
        self.arrange(&classes, small);
    }

    fn arrange(
        &mut self,
        [solid, ordered, strokes, transparent, on_top, outlined]: &[Vec<Part<'_>>; 6],
        small: bool,
    ) {
        let table = &mut self.table;
        let with = |mode| move |part: &Part<'_>| Some(part.state(mode, part.faces()));
        let backs = |part: &Part<'_>| part.backs_go_first().then(|| part.state(Mode::Color, Faces::Back));
        let fronts = |part: &Part<'_>| {
            Some(part.state(Mode::Color, if part.backs_go_first() { Faces::Front } else { part.faces() }))
        };
        self.before = batches(solid, &with(Mode::Solid), table);
        self.before.extend(batches(ordered, &with(Mode::Depth), table));
        self.before.extend(batches(ordered, &backs, table));
        self.before.extend(in_order(ordered, &fronts, table));
        self.before.extend(if small { in_order } else { batches }(strokes, &with(Mode::Solid), table));
        self.transparent = singles(transparent, &with(Mode::Blend)).unwrap_or_else(|| {
            self.before.extend(batches(transparent, &with(Mode::Blend), table));
            Vec::new()
        });
        self.after = in_order(on_top, &with(Mode::OnTop), table);
        self.after.extend(batches(outlined, &with(Mode::Mask), table));
        self.fixed = table.len();
        self.sorted_for = None;
    }

    /// Sorts the transparent instances from far to near and issues the calls. Returns the texel from
    /// which the table has changed, if it has.
    pub fn finish(&mut self, eye: Vec3A, forward: Vec3A) -> Option<usize> {
        let changed = match self.sorted_for.replace(forward) {
            None => 0,
            Some(before) if before == forward || self.transparent.len() < 2 => return None,
            Some(_) => self.fixed,
        };
        self.table.truncate(self.fixed);
        let key = |single: &Single| {
            // Flipping these bits makes the order of floats that of unsigned integers.
            let nearness = (eye - single.center).dot(forward).to_bits();
            let nearness = if nearness >> 31 == 1 { !nearness } else { nearness | 1 << 31 };
            u64::from(nearness) << 32 | u64::from(single.ordinal)
        };
        let sorted = sequence(&self.transparent, &key, &mut self.table);
        self.first_record = self.table.len() as u32;
        self.calls.clear();
        let draws = [&self.before[..], &sorted, &self.after].concat();
        self.shift = draws::issue(&draws, &mut self.table, &mut self.calls);
        Some(changed)
    }
}

fn class(group: &Group, ordered: bool) -> Class {
    if group.look.on_top {
        Class::OnTop
    } else if group.transparent {
        Class::Transparent
    } else if group.slot.topology != Topology::Triangles {
        Class::Stroke
    } else if ordered {
        Class::Ordered
    } else {
        Class::Solid
    }
}
