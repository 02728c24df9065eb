//! Bytes to a tree. Its offsets count bytes of the binary file.

use std::rc::Rc;

use super::input::{Fault, Input, Read, fault};
use super::room::Room;
use super::{CONNECTED, DEFAULT, DESCRIBED, IGNORED, IS_ENGINE, IS_GROUP};
use crate::schema::{Category, Element, Field, FieldType, Kind, Scalar};
use crate::syntax::fields::{is_typed, legal_name};
use crate::syntax::{
    Child, Connection, Declaration, Dialect, Entry, Flags, ImportError, MAX_DEPTH, Node, Note, Tree, Value,
    header,
};

/// A binary file, read as far as it can be.
pub struct Binary {
    /// Where it has a note, the one in the tree of [`text`](Self::text) says more.
    pub tree: Tree,
    version: Version,
    fault: Option<Box<Fault>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Version {
    V10,
    V20,
    V21,
}

impl Binary {
    /// The same scene in ASCII. Damage is told in a line that the text's reader reports as an error.
    pub fn text(&self) -> String {
        let mut lines = format!("#Inventor V{} ascii\n", ["1.0", "2.0", "2.1"][self.version as usize]);
        if let Some(fault) = &self.fault {
            lines += &format!("{}{}: {}", header::DAMAGED, fault.offset, fault.cause);
        }
        crate::syntax::write(&lines, &self.tree.root)
    }
}

/// The version, and where the nodes start.
fn version(bytes: &[u8]) -> Option<(Version, usize)> {
    let (version, rest) = match bytes.strip_prefix(b"#Inventor V")?.split_at_checked(3)? {
        ([b'1', ..], rest) => (Version::V10, rest),
        (b"2.0", rest) => (Version::V20, rest),
        (_, rest) => (Version::V21, rest),
    };
    let start = memchr::memchr(b'\n', bytes).map_or(bytes.len(), |end| end + 1);
    rest.starts_with(b" binary").then_some((version, start))
}

/// `None` when the bytes do not start with the header of a binary file, and an error when they hold more
/// than a text may.
pub fn read(bytes: &[u8]) -> Option<Result<Binary, ImportError>> {
    let (version, pos) = version(bytes)?;
    Some(Room::new(&bytes[pos..]).and_then(|room| read_nodes(Input { bytes, pos }, version, room)))
}

fn read_nodes(input: Input, version: Version, room: Room) -> Result<Binary, ImportError> {
    let attempt = |padded| {
        let mut reader = Reader { input, version, padded, odd_image: false, depth: 0, room, fault: None };
        let tree = Tree { dialect: reader.dialect(), has_header: true, root: reader.root() };
        reader.room.check().map(|()| (Binary { tree, version, fault: reader.fault }, reader.odd_image))
    };
    // Coin3D fills up the last word of an image and SGI's library does not; the header does not tell.
    let (padded, odd_image) = attempt(true)?;
    if padded.fault.is_none() || !odd_image {
        return Ok(padded);
    }
    let reach = |binary: &Binary| binary.fault.as_ref().map_or(usize::MAX, |fault| fault.offset);
    Ok(std::cmp::max_by_key(padded, attempt(false)?.0, reach))
}

pub(super) struct Reader<'a> {
    pub input: Input<'a>,
    pub version: Version,
    pub padded: bool,
    /// Whether an image has ended inside a word.
    pub odd_image: bool,
    depth: usize,
    pub room: Room,
    /// The first fault. Each open node then ends with what it has.
    pub fault: Option<Box<Fault>>,
}

/// A node that is being read.
pub(super) struct Open {
    pub node: Node,
    pub start: usize,
    entries: Vec<Entry>,
    children: Vec<Child>,
}

impl Open {
    fn new(start: usize) -> Self {
        Self { node: Node::draft(Kind::Root), start, entries: Vec::new(), children: Vec::new() }
    }

    pub fn note(&mut self, note: Note) {
        self.node.extra.get_or_insert_default().notes.push(note);
    }

    fn declare(&mut self, name: &str, ty: FieldType, output: bool) -> Field {
        let declarations = &mut self.node.extra.get_or_insert_default().declarations;
        let field = Field::named(name).unwrap_or(Field::declared(declarations.len()));
        if declarations.len() < Field::MAX_DECLARED {
            declarations.push(Declaration { field, name: name.into(), ty, output });
        }
        field
    }

    /// The field type that the `type` field names.
    fn own_type(&self) -> Option<FieldType> {
        match &self.entries.iter().find(|entry| entry.field == Field::r#type)?.value {
            Value::Texts(names) => FieldType::named(names.first()?),
            _ => None,
        }
    }
}

impl Reader<'_> {
    fn dialect(&self) -> Dialect {
        if self.version == Version::V21 { Dialect::Inventor } else { Dialect::OldInventor }
    }

    fn root(&mut self) -> Rc<Node> {
        let mut open = Open::new(0);
        // Some writers leave zeros after the last node.
        while self.fault.is_none() && self.input.bytes[self.input.pos..].iter().any(|&byte| byte != 0) {
            let child = self.child(0);
            open.children.extend(child);
        }
        if let Some(fault) = &self.fault {
            open.note(Note::error(0..0, fault.cause.clone()));
        }
        self.close(open)
    }

    fn close(&self, Open { mut node, start, mut entries, mut children }: Open) -> Rc<Node> {
        if let Some(list) = node.kind.child_field() {
            for entry in entries.extract_if(.., |entry| entry.field == list) {
                children.extend_from_slice(entry.value.nodes());
            }
        }
        (node.entries, node.children) = (entries.into(), children.into());
        node.len = (self.input.pos - start) as u32;
        node.flags = if self.version == Version::V21 { Flags::empty() } else { Flags::OLD };
        node.finish()
    }

    /// `None` for `NULL`, and for a node of which not even the type can be read.
    pub fn child(&mut self, parent: usize) -> Option<Child> {
        let mut open = Open::new(self.input.pos);
        self.depth += 1;
        if let Err(fault) = self.node(&mut open) {
            self.fault.get_or_insert(fault);
        }
        self.depth -= 1;
        let start = (open.start - parent) as u32;
        (open.node.kind != Kind::Root).then(|| Child { start, node: self.close(open) })
    }

    fn node(&mut self, open: &mut Open) -> Read<()> {
        let Some((has_fields, is_group)) = self.head(open)? else { return Ok(()) };
        if open.node.kind == Kind::Path {
            return self.path(open);
        }
        if has_fields {
            self.fields(open, is_group.is_none())?;
        }
        // Before 2.1 nothing says whether an unknown node has children, but a count is not a name.
        let counted = || { self.input }.name().is_err() && self.input.left() > 0;
        let is_group = is_group.unwrap_or(false)
            && (self.version == Version::V21 || open.node.kind != Kind::Unknown || counted());
        if is_group && self.fault.is_none() {
            for _ in 0..self.input.word()? {
                let child = self.child(open.start);
                open.children.extend(child);
                if self.fault.is_some() {
                    return Ok(());
                }
            }
            if self.version == Version::V10 && self.input.word()? != u32::MAX {
                return fault(self.input.pos - 4, "the mark that ends a group is missing");
            }
        }
        Ok(())
    }

    /// Reads up to the fields. Tells whether there are any and, unless it is an engine, children.
    fn head(&mut self, open: &mut Open) -> Read<Option<(bool, Option<bool>)>> {
        if self.depth > MAX_DEPTH {
            return fault(open.start, format!("nodes are nested more than {MAX_DEPTH} deep"));
        }
        self.room.take_words(1)?;
        let mut name = self.input.name()?;
        if let "DEF" | "USE" = name {
            open.node.name = Some(legal_name(self.input.string()?).into());
            if name == "USE" {
                open.node.kind = Kind::Use;
                return Ok(None);
            }
            name = self.input.name()?;
        }
        if name == "NULL" {
            return Ok(None);
        }
        let known = Kind::named(name);
        let kind = known.unwrap_or(Kind::Unknown);
        let category = kind.spec().category;
        let shape = if self.version == Version::V21 {
            let flags = self.input.word()?;
            let is_engine = flags & IS_ENGINE != 0 || category == Category::Engine;
            (true, (!is_engine).then_some(flags & IS_GROUP != 0))
        } else {
            let (fields, inputs) = ({ self.input }.eat("fields"), { self.input }.eat("inputs"));
            if known.is_none() && !fields && !inputs {
                return fault(open.start, format!("the type {name} is unknown, and is not described"));
            }
            // A type that had no fields wrote no count of them.
            let bare =
                kind.spec().fields.is_empty() || (self.version == Version::V10 && kind == Kind::Separator);
            let is_group = category == Category::Grouping || known.is_none();
            (fields || inputs || !bare, (!inputs && category != Category::Engine).then_some(is_group))
        };
        open.node.kind = kind;
        if known.is_none() {
            open.node.extra.get_or_insert_default().type_name = Some(name.into());
            open.note(Note::warning(0..0, format!("unknown node type `{name}`")));
        }
        Ok(Some(shape))
    }

    fn path(&mut self, open: &mut Open) -> Read<()> {
        let head = self.child(open.start).into_iter().collect();
        self.push(open, Field::head, open.start, false, Value::Nodes(head));
        if self.fault.is_none() {
            let start = self.input.pos;
            let indices = self.value(open, Field::index, FieldType::list(Element::Int32))?;
            self.push(open, Field::index, start, false, indices);
        }
        Ok(())
    }

    fn fields(&mut self, open: &mut Open, is_engine: bool) -> Read<()> {
        if is_typed(open.node.kind) {
            let start = self.input.pos;
            let (field, ty) = self.field_name(open)?;
            let name = self.value(open, field, ty)?;
            self.push(open, field, start, false, name);
            // Flags may follow, which are 0, or else at once the count of the other fields.
            if open.node.kind == Kind::GlobalField {
                self.input.word()?;
                return self.field(open);
            }
            self.input.eat("");
        }
        let (count, described) = if self.version == Version::V21 {
            let word = self.input.word()?;
            if word & DESCRIBED != 0 {
                self.descriptions(open, word & !DESCRIBED, false)?;
            }
            (word & !DESCRIBED, word & DESCRIBED != 0)
        } else if self.input.eat("fields") || self.input.eat("inputs") {
            let count = self.input.word()?;
            self.descriptions(open, count, false)?;
            (if count == 0 && open.node.kind.spec().fields.is_empty() { 0 } else { self.input.word()? }, true)
        } else {
            (self.input.word()?, false)
        };
        for _ in 0..count {
            self.field(open)?;
            if self.fault.is_some() {
                return Ok(());
            }
        }
        if described && is_engine {
            self.input.eat("outputs");
            let count = self.input.word()?;
            self.descriptions(open, count, true)?;
        }
        Ok(())
    }

    fn descriptions(&mut self, open: &mut Open, count: u32, output: bool) -> Read<()> {
        if open.node.kind == Kind::Unknown {
            open.node.extra.get_or_insert_default().described = true;
        }
        for _ in 0..count {
            let start = self.input.pos;
            let (ty, name) = (self.input.name()?, self.input.name()?);
            let Some(ty) = FieldType::named(ty) else {
                return fault(start, format!("the field type {ty} is unknown"));
            };
            let kind = open.node.kind;
            if kind.field_named(name).or(kind.output_named(name)).is_none() {
                open.declare(name, ty, output);
            }
        }
        Ok(())
    }

    /// The field with the name that comes next.
    fn field_name(&mut self, open: &mut Open) -> Read<(Field, FieldType)> {
        self.room.take_words(1)?;
        let (start, kind) = (self.input.pos, open.node.kind);
        let name = self.input.name()?;
        let declared = || open.node.declarations().iter().find(|field| *field.name == *name && !field.output);
        let known = kind.field_named(name).map(|spec| (spec.field, spec.ty));
        let (field, ty) = match known.or_else(|| declared().map(|field| (field.field, field.ty))) {
            Some((field, ty)) => (Some(field), ty),
            None if kind == Kind::GlobalField => (None, FieldType::single(Element::Typed)),
            None if kind.spec().category == Category::Kit => (None, FieldType::single(Element::Node)),
            None => return fault(start, format!("{} has no field {name}", open.node.type_name())),
        };
        let Some(ty) = (if ty.element == Element::Typed { open.own_type() } else { Some(ty) }) else {
            return fault(start, format!("the type of the field {name} is unknown"));
        };
        Ok((field.unwrap_or_else(|| open.declare(name, ty, false)), ty))
    }

    fn field(&mut self, open: &mut Open) -> Read<()> {
        let start = self.input.pos;
        let (field, ty) = self.field_name(open)?;
        let mut value = self.value(open, field, ty)?;
        let flags = if self.fault.is_some() { Ok(0) } else { self.input.word() };
        let set = |flag: u32| flags.as_ref().is_ok_and(|flags| flags & flag != 0);
        // What is stored for a field that was never set may be the time of day, or stale memory.
        let unset = |value: &Value| match open.node.kind.field(field) {
            Some(spec) => field == Field::timeIn || *value == spec.default.into(),
            None => ty.element.scalar() != Scalar::Node,
        };
        if set(DEFAULT) && unset(&value) {
            value = Value::None;
        }
        self.push(open, field, start, set(IGNORED), value);
        if flags? & CONNECTED != 0 {
            let Some(source) = self.child(open.start) else {
                return fault(self.input.pos, "a connection has no source");
            };
            if self.fault.is_none() {
                let output = self.input.name()?.into();
                self.push(open, field, start, false, Value::Connection(Connection { source, output }.into()));
            }
        }
        Ok(())
    }

    fn push(&self, open: &mut Open, field: Field, start: usize, ignored: bool, value: Value) {
        let (start, end) = ((start - open.start) as u32, (self.input.pos - open.start) as u32);
        open.entries.push(Entry { field, ignored, start, value_start: start, end, value });
    }
}
