//! What a node inherits. Each slot of the state points at the field that last set it.
//!
//! The state records which slots are read, so a cached result knows exactly what it depends on.

use std::cell::Cell;

use glam::Affine3A;

use super::rig::{JointNumber, STILL};
use super::{MAX_CLIP_PLANES, MAX_LIGHTS};
use crate::schema::{Constant, Field, Kind};
use crate::syntax::Node;

/// The most profiles or texture transforms that are in force at once.
const MAX_GATHERED: usize = 4096;

macro_rules! slots {
    ($($slot:ident: $kind:ident . $field:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Slot { $($slot,)* }

        /// Each slot, with the field whose default it has until something sets it.
        const SLOTS: &[(Slot, Kind, Field)] = &[$((Slot::$slot, Kind::$kind, Field::$field),)*];
    };
}

slots! {
    Ambient: Material.ambientColor,
    Diffuse: Material.diffuseColor,
    Specular: Material.specularColor,
    Emissive: Material.emissiveColor,
    Shininess: Material.shininess,
    Transparency: Material.transparency,
    MaterialBinding: MaterialBinding.value,
    Coordinates: VertexProperty.vertex,
    Normals: Normal.vector,
    NormalBinding: NormalBinding.value,
    TextureCoordinates: TextureCoordinate2.point,
    TextureBinding: TextureCoordinateBinding.value,
    Texture: Texture2.image,
    TextureUnit: TextureUnit.unit,
    TextureQuality: Complexity.textureQuality,
    LightModel: LightModel.model,
    Environment: Environment.ambientIntensity,
    Style: DrawStyle.style,
    PointSize: DrawStyle.pointSize,
    LineWidth: DrawStyle.lineWidth,
    LinePattern: DrawStyle.linePattern,
    VertexOrdering: ShapeHints.vertexOrdering,
    ShapeType: ShapeHints.shapeType,
    CreaseAngle: ShapeHints.creaseAngle,
    ComplexityType: Complexity.r#type,
    Complexity: Complexity.value,
    FontName: Font.name,
    FontSize: Font.size,
    ProfileCoordinates: ProfileCoordinate2.point,
    PickStyle: PickStyle.style,
    PolygonOffset: PolygonOffset.on,
    Units: Units.units,
    // These hold a number of their own.
    Switch: Switch.whichChild,
    OnTop: Switch.whichChild,
    // These gather a list.
    Lights: PointLight.on,
    ClipPlanes: ClipPlane.on,
    Profiles: LinearProfile.index,
    TextureTransforms: Texture2Transform.center,
}

impl Slot {
    pub fn all() -> impl Iterator<Item = Self> {
        SLOTS.iter().map(|row| row.0)
    }

    /// The type and the field whose default the slot has until something sets it.
    pub fn origin(self) -> (Kind, Field) {
        (SLOTS[self as usize].1, SLOTS[self as usize].2)
    }

    fn bit(self) -> u64 {
        1 << self as u8
    }

    fn default(self) -> Constant {
        let (_, kind, field) = SLOTS[self as usize];
        kind.field(field).map_or(Constant::None, |spec| spec.default)
    }
}

#[derive(Clone, Copy)]
struct Setting<'a> {
    node: Option<&'a Node>,
    field: Field,
    /// A number, or one more than the index of a list's last link.
    number: i32,
    /// Stands for the whole value.
    stamp: u64,
}

/// One member of a list, with the state that it was met in.
#[derive(Clone, Copy)]
pub struct Gathered<'a> {
    pub node: &'a Node,
    /// In world space for lights and clipping planes.
    pub matrix: Affine3A,
    /// The coordinates that a profile indexes.
    pub coordinates: Option<&'a Node>,
    previous: i32,
    /// How many members come before it.
    rank: usize,
}

pub struct State<'a> {
    /// From the current object space to that of the fragment which is being built. For an observer,
    /// that is world space.
    pub matrix: Affine3A,
    /// What the matrix is in the rig.
    pub(super) joint: JointNumber,
    settings: [Setting<'a>; SLOTS.len()],
    undo: Vec<(Slot, Setting<'a>)>,
    /// The slots that `undo` has taken since the last save. It needs each only once.
    logged: Cell<u64>,
    links: Vec<Gathered<'a>>,
    /// The slots that anything has set.
    set: u64,
    /// The slots that have been set since the innermost cached computation began.
    local: u64,
    /// The other slots that it has read.
    reads: Cell<u64>,
    /// Within [`State::tracking`], where nothing is set, every read counts.
    all_reads: Cell<u64>,
}

/// The state as a Separator found it.
#[derive(Clone, Copy)]
pub(super) struct Saved {
    pub matrix: Affine3A,
    joint: JointNumber,
    undo: usize,
    logged: u64,
    links: usize,
    set: u64,
    local: u64,
}

/// Mixes two numbers into one, well enough to stand for both in a cache key.
#[inline]
pub(super) fn mix(a: u64, b: u64) -> u64 {
    let x = (a.rotate_left(26) ^ b).wrapping_add(0x2545_f491_4f6c_dd1d).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (x ^ (x >> 31)).wrapping_mul(0xbf58_476d_1ce4_e5b9) ^ (x >> 29)
}

pub(super) fn mix_floats(seed: u64, floats: impl IntoIterator<Item = f32>) -> u64 {
    floats.into_iter().fold(seed, |hash, float| mix(hash, float.to_bits().into()))
}

impl Default for State<'_> {
    fn default() -> Self {
        let settings =
            std::array::from_fn(|index| Setting { node: None, field: SLOTS[index].2, number: 0, stamp: 0 });
        let (undo, logged, links, reads, all_reads) = Default::default();
        Self {
            matrix: Affine3A::IDENTITY,
            joint: STILL,
            settings,
            undo,
            logged,
            links,
            set: 0,
            local: 0,
            reads,
            all_reads,
        }
    }
}

/// Reading.
impl<'a> State<'a> {
    #[inline]
    fn setting(&self, slot: Slot) -> &Setting<'a> {
        self.depend_on(slot.bit());
        &self.settings[slot as usize]
    }

    /// The node and the field that set a slot.
    #[inline]
    pub fn source(&self, slot: Slot) -> Option<(&'a Node, Field)> {
        let setting = self.setting(slot);
        Some((setting.node?, setting.field))
    }

    #[inline]
    pub fn node(&self, slot: Slot) -> Option<&'a Node> {
        self.setting(slot).node
    }

    #[inline]
    pub fn floats(&self, slot: Slot) -> &'a [f32] {
        match self.source(slot) {
            Some((node, field)) => node.floats(field),
            None => match slot.default() {
                Constant::Floats(values) => values,
                _ => &[],
            },
        }
    }

    pub fn float(&self, slot: Slot) -> f32 {
        self.floats(slot).first().copied().unwrap_or(0.0)
    }

    pub fn int(&self, slot: Slot) -> i32 {
        match (self.source(slot), slot.default()) {
            (Some((node, field)), _) => node.int(field),
            (None, Constant::Ints(&[value, ..])) => value,
            _ => 0,
        }
    }

    /// The word for an enum's value.
    pub fn choice(&self, slot: Slot) -> &'static str {
        let (_, kind, field) = SLOTS[slot as usize];
        let (choices, value) = (kind.field(field).map_or(&[][..], |spec| spec.choices), self.int(slot));
        choices.iter().find(|choice| choice.1 == value).map_or("", |choice| choice.0)
    }

    /// The number that a slot holds of its own.
    pub fn number(&self, slot: Slot) -> Option<i32> {
        let setting = self.setting(slot);
        setting.node.map(|_| setting.number)
    }

    /// The members of a list, in the order in which they were met.
    pub fn gathered(&self, slot: Slot) -> Vec<Gathered<'a>> {
        let link = |number: i32| self.links.get(usize::try_from(number - 1).ok()?).copied();
        let mut members: Vec<_> =
            std::iter::successors(link(self.setting(slot).number), |last| link(last.previous)).collect();
        members.reverse();
        members
    }
}

/// Changing.
impl<'a> State<'a> {
    #[inline]
    fn put(&mut self, slot: Slot, setting: Setting<'a>) {
        let old = std::mem::replace(&mut self.settings[slot as usize], setting);
        if self.logged.replace(self.logged.get() | slot.bit()) & slot.bit() == 0 {
            self.undo.push((slot, old));
        }
        self.set |= slot.bit();
        self.local |= slot.bit();
    }

    #[inline]
    pub(super) fn set(&mut self, slot: Slot, node: &'a Node, field: Field) {
        self.put(
            slot,
            Setting { node: Some(node), field, number: 0, stamp: node.id << 16 | u64::from(field.number()) },
        );
    }

    pub(super) fn set_number(&mut self, slot: Slot, node: &'a Node, number: i32) {
        let stamp = u64::from(number as u32) | 1 << 32;
        self.put(slot, Setting { node: Some(node), field: SLOTS[slot as usize].2, number, stamp });
    }

    /// Adds a node to a list, or with `restart` makes it the only member.
    pub(super) fn gather(&mut self, slot: Slot, node: &'a Node, restart: bool) {
        let (previous, mut stamp) =
            if restart { (0, 0) } else { (self.setting(slot).number, self.setting(slot).stamp) };
        let room = match slot {
            Slot::Lights => MAX_LIGHTS,
            Slot::ClipPlanes => MAX_CLIP_PLANES,
            _ => MAX_GATHERED,
        };
        let rank = self.links.get((previous - 1) as usize).map_or(0, |last| last.rank + 1);
        if rank >= room {
            return;
        }
        let coordinates = if slot == Slot::Profiles { self.node(Slot::ProfileCoordinates) } else { None };
        if matches!(slot, Slot::Lights | Slot::ClipPlanes) {
            stamp = mix_floats(stamp, self.matrix.to_cols_array());
        }
        stamp = mix(mix(stamp, node.id), coordinates.map_or(0, |node| node.id));
        self.links.push(Gathered { node, matrix: self.matrix, coordinates, previous, rank });
        let number = self.links.len() as i32;
        self.put(slot, Setting { node: Some(node), field: SLOTS[slot as usize].2, number, stamp });
    }

    #[inline(never)]
    pub(super) fn save(&self) -> Saved {
        Saved {
            matrix: self.matrix,
            joint: self.joint,
            undo: self.undo.len(),
            logged: self.logged.replace(0),
            links: self.links.len(),
            set: self.set,
            local: self.local,
        }
    }

    #[inline(never)]
    pub(super) fn restore(&mut self, saved: &Saved) {
        while self.undo.len() > saved.undo
            && let Some((slot, setting)) = self.undo.pop()
        {
            self.settings[slot as usize] = setting;
        }
        self.links.truncate(saved.links);
        self.logged.set(saved.logged);
        (self.matrix, self.joint, self.set, self.local) = (saved.matrix, saved.joint, saved.set, saved.local);
    }
}

/// Dependencies, as masks of slots.
impl State<'_> {
    #[inline]
    pub(super) fn depend_on(&self, slots: u64) {
        self.reads.set(self.reads.get() | slots & !self.local);
        self.all_reads.set(self.all_reads.get() | slots);
    }

    /// Stands for the values of some slots.
    #[inline]
    pub(super) fn fingerprint(&self, slots: u64) -> u64 {
        let (mut hash, mut rest) = (slots, slots & self.set);
        while rest != 0 {
            let slot = rest.trailing_zeros();
            hash = mix(hash ^ u64::from(slot), self.settings[slot as usize].stamp);
            rest &= rest - 1;
        }
        hash
    }

    /// Runs a computation that changes nothing, and tells which slots it read.
    pub(super) fn tracking<T>(&self, compute: impl FnOnce() -> T) -> (T, u64) {
        let outer = self.all_reads.replace(0);
        let result = compute();
        let reads = self.all_reads.get();
        self.all_reads.set(outer | reads);
        (result, reads)
    }

    /// Starts to record what a subtree inherits. The result goes to [`end_subtree`](Self::end_subtree).
    pub(super) fn begin_subtree(&mut self) -> u64 {
        self.local = 0;
        self.reads.replace(0)
    }

    /// The slots that the subtree inherited. The state must have been restored.
    pub(super) fn end_subtree(&mut self, outer: u64) -> u64 {
        let reads = self.reads.replace(outer);
        self.depend_on(reads);
        reads
    }
}
