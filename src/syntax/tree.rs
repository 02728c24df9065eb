//! The tree. Nodes never change and count their offsets from their own start, so an edit shares
//! every node that it did not touch, and a node's id stands for all that is in it.

use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Note, Severity, Value};
use crate::schema::{Category, Element, Field, FieldType, Kind};

/// Unique in the process, and never 0.
pub type NodeId = u64;

#[derive(Debug)]
pub struct Node {
    pub id: NodeId,
    pub kind: Kind,
    pub flags: Flags,
    /// The number of levels from this node down, itself included.
    pub height: u16,
    /// The number of nodes that are written inside this one, itself included.
    pub weight: u32,
    /// From `DEF` to the closing brace, in bytes.
    pub len: u32,
    /// What `DEF` names it, or what a `USE` asks for.
    pub name: Option<Rc<str>>,
    pub entries: Box<[Entry]>,
    pub children: Box<[Child]>,
    pub extra: Option<Box<Extra>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Child {
    pub start: u32,
    pub node: Rc<Node>,
}

/// One field as it is written.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub field: Field,
    /// Whether `~` follows.
    pub ignored: bool,
    pub start: u32,
    pub value_start: u32,
    /// The end of the value.
    pub end: u32,
    pub value: Value,
}

/// What few nodes have.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extra {
    /// As written, when the schema does not know it.
    pub type_name: Option<Box<str>>,
    pub declarations: Vec<Declaration>,
    /// Whether a `fields` list, which may be empty, tells of an unknown type.
    pub described: bool,
    pub notes: Vec<Note>,
    /// Once linked, the file that the node names: where its children are written, or its image.
    pub included: Option<Rc<str>>,
    pub bindings: Vec<Binding>,
    /// Once linked, what an instance's PROTO gives the fields that it leaves out.
    pub defaults: Option<Rc<[(Field, Value)]>>,
}

/// A `field IS name` in the body of a PROTO.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    /// The node's own field or event, as written.
    pub field: Box<str>,
    /// The PROTO's.
    pub name: Box<str>,
    /// Of all three words, counted from the start of the node.
    pub start: u32,
    pub end: u32,
}

/// A field that the schema does not list for its node.
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub field: Field,
    pub name: Box<str>,
    pub ty: FieldType,
    /// Declared among an engine's `outputs`.
    pub output: bool,
}

bitflags::bitflags! {
    /// Each `HAS_` flag tells of the node itself or of any below it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u16 {
        const HAS_WARNING = 1;
        const HAS_ERROR = 1 << 1;
        const HAS_DEF = 1 << 2;
        const HAS_USE = 1 << 3;
        const HAS_CONNECTION = 1 << 4;
        /// A type that names another file, another type, or functions in an expression; or VRML97's
        /// ROUTE, PROTO and IS.
        const HAS_REFERENCE = 1 << 5;
        /// A type that follows the clock.
        const HAS_CLOCK = 1 << 6;
        /// A type whose meaning depends on where in the world it stands.
        const HAS_ANCHOR = 1 << 7;
        /// The node itself has a connected field.
        const CONNECTED = 1 << 8;
        /// The node itself is written in a VRML 1.0 file.
        const VRML1 = 1 << 9;
        /// The node itself is written in an Inventor 1.0 or 2.0 file.
        const OLD = 1 << 10;
        /// The node itself has no closing brace.
        const UNCLOSED = 1 << 11;
        /// The node itself has a `fields [...]` list, even if an empty one.
        const DESCRIBED = 1 << 12;
        /// The node itself is written in a VRML97 file.
        const VRML97 = 1 << 13;
        /// A ROUTE may lead to the node itself, which only the linker knows.
        const ROUTED = 1 << 14;
    }
}

impl Flags {
    const INHERITED: Self = Self::from_bits_retain(0xff);
    const WRITTEN: Self = Self::VRML1
        .union(Self::OLD)
        .union(Self::UNCLOSED)
        .union(Self::DESCRIBED)
        .union(Self::VRML97)
        .union(Self::ROUTED);

    fn of(kind: Kind) -> Self {
        use Kind::*;
        match kind.spec().behaviour {
            Use => Self::HAS_USE,
            File | WWWInline | Texture2 | Image | Unknown | Calculator => Self::HAS_REFERENCE,
            ROUTE | PROTO | EXTERNPROTO | Instance | VRMLInline | VRMLImageTexture => Self::HAS_REFERENCE,
            VRMLBillboard | VRMLLOD | VRMLBackground => Self::HAS_ANCHOR,
            Rotor | Shuttle | Pendulum | Blinker => Self::HAS_CLOCK,
            ResetTransform | AntiSquish | ClipPlane | LOD | LevelOfDetail | PathSwitch | SurroundScale => {
                Self::HAS_ANCHOR
            }
            _ if matches!(kind.spec().category, Category::Light | Category::Camera) => Self::HAS_ANCHOR,
            _ => Self::empty(),
        }
    }
}

/// Compares content, not ids.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, self.flags, self.len, &self.name, &self.entries, &self.children, &self.extra)
            == (
                other.kind,
                other.flags,
                other.len,
                &other.name,
                &other.entries,
                &other.children,
                &other.extra,
            )
    }
}

impl Node {
    /// A node with nothing in it, to be filled in and then [`finish`](Self::finish)ed.
    pub fn draft(kind: Kind) -> Self {
        let (entries, children) = Default::default();
        Self {
            id: 0,
            kind,
            flags: Flags::empty(),
            height: 1,
            weight: 1,
            len: 0,
            name: None,
            entries,
            children,
            extra: None,
        }
    }

    /// A copy, to be changed and then [`finish`](Self::finish)ed.
    pub fn redraft(&self) -> Self {
        let (name, extra) = (self.name.clone(), self.extra.clone());
        Self { name, extra, entries: self.entries.clone(), children: self.children.clone(), ..*self }
    }

    /// Gives the node a new id, and sums up what is in it.
    #[inline]
    pub fn finish(mut self) -> Rc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let mut flags = (self.flags & Flags::WRITTEN) | Flags::of(self.kind);
        let (mut height, mut weight) = (0, 1u32);
        let mut add = |child: &Child| {
            flags |= child.node.flags & Flags::INHERITED;
            height = height.max(child.node.height);
            weight = weight.saturating_add(child.node.weight);
        };
        self.children.iter().for_each(&mut add);
        let mut connected = self.flags.contains(Flags::ROUTED);
        for entry in &self.entries {
            entry.value.nodes().iter().for_each(&mut add);
            connected |= matches!(entry.value, Value::Connection(_));
        }
        if connected {
            flags |= Flags::CONNECTED | Flags::HAS_CONNECTION;
        }
        if self.name.is_some() && self.kind != Kind::Use {
            flags |= Flags::HAS_DEF;
        }
        if !self.bindings().is_empty() {
            flags |= Flags::HAS_REFERENCE;
        }
        for note in self.notes() {
            flags |= if note.severity == Severity::Error { Flags::HAS_ERROR } else { Flags::HAS_WARNING };
        }
        self.id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        self.weight = if self.is_link() { 1 } else { weight };
        (self.flags, self.height) =
            (flags, if self.kind == Kind::Use { height.max(1) } else { height.saturating_add(1) });
        Rc::new(self)
    }

    /// Whether the children are written elsewhere: at a `DEF`, in a PROTO, or in another file.
    #[inline]
    pub fn is_link(&self) -> bool {
        self.kind == Kind::Use || self.included().is_some()
    }

    #[inline]
    pub fn included(&self) -> Option<&Rc<str>> {
        self.extra.as_ref()?.included.as_ref()
    }

    /// The node that a linked `USE` stands for, and otherwise the node itself.
    #[inline]
    pub fn target(self: &Rc<Self>) -> &Rc<Self> {
        match &self.children[..] {
            [target] if self.kind == Kind::Use => &target.node,
            _ => self,
        }
    }

    /// As the file writes it.
    pub fn type_name(&self) -> &str {
        let own = if self.flags.contains(Flags::VRML97) { self.kind.vrml_name() } else { self.kind.name() };
        self.extra.as_ref().and_then(|extra| extra.type_name.as_deref()).unwrap_or(own)
    }

    #[inline]
    pub fn bindings(&self) -> &[Binding] {
        self.extra.as_ref().map_or(&[], |extra| &extra.bindings)
    }

    /// The children that are nodes, with their indices. ROUTEs and PROTOs may stand among them.
    pub fn members(&self) -> impl Iterator<Item = (usize, &Child)> {
        self.children.iter().enumerate().filter(|(_, child)| !child.node.kind.is_statement())
    }

    /// The node that acts for this one: a `USE`'s target, and the first node of a PROTO's body.
    #[inline]
    pub fn actor(self: &Rc<Self>) -> &Rc<Self> {
        let mut node = self.target();
        while node.kind == Kind::Instance
            && node.is_link()
            && let Some((_, first)) = node.members().next()
        {
            node = first.node.target();
        }
        node
    }

    /// The node's own notes, with spans counted from its start.
    #[inline]
    pub fn notes(&self) -> &[Note] {
        self.extra.as_ref().map_or(&[], |extra| &extra.notes)
    }

    pub fn is_described(&self) -> bool {
        self.extra.as_ref().is_some_and(|extra| extra.described || !extra.declarations.is_empty())
    }

    pub fn declarations(&self) -> &[Declaration] {
        self.extra.as_ref().map_or(&[], |extra| &extra.declarations)
    }

    /// Every node that is written directly inside this one, fields first.
    pub fn parts(&self) -> impl Iterator<Item = &Child> {
        let children = if self.is_link() { &[][..] } else { &self.children };
        self.entries.iter().flat_map(|entry| entry.value.nodes()).chain(children)
    }

    /// Calls `visit` with each node that is written here, and its offset, leaving out those that
    /// lack all of `flags`.
    pub fn each_with(self: &Rc<Self>, flags: Flags, start: usize, visit: &mut impl FnMut(&Rc<Node>, usize)) {
        if self.flags.intersects(flags) {
            visit(self, start);
            for part in self.parts() {
                part.node.each_with(flags, start + part.start as usize, visit);
            }
        }
    }

    pub fn field_name(&self, field: Field) -> &str {
        let declared = || self.declarations().iter().find(|declared| declared.field == field);
        field.as_str().or_else(|| declared().map(|declared| &*declared.name)).unwrap_or_default()
    }

    pub fn field_named(&self, name: &str) -> Option<Field> {
        let declared = self.declarations().iter().find(|declared| *declared.name == *name);
        declared.map(|declared| declared.field).or_else(|| Some(self.kind.field_named(name)?.field))
    }

    pub fn field_type(&self, field: Field) -> Option<FieldType> {
        let declared = self.declarations().iter().find(|declared| declared.field == field);
        let ty = declared.map(|declared| declared.ty).or_else(|| Some(self.kind.field(field)?.ty))?;
        if ty.element == Element::Typed { FieldType::named(self.text(Field::r#type)) } else { Some(ty) }
    }
}

impl Child {
    /// Counted from the start of the parent.
    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.start as usize + self.node.len as usize
    }
}

impl Entry {
    /// Of the name and the value, counted from the start of the node.
    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}
