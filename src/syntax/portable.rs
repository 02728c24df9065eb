//! Restates a tree in the plain Inventor 2.1 that both Coin3D and SGI's library read.

use std::rc::Rc;

use super::fields::{is_typed, legal_name};
use super::{Child, Entry, Flags, Node, Value, old};
use crate::schema::{Field, Kind, Role};

/// Fields that Coin3D has added to standard types. SGI's library refuses a file that sets one.
const ADDED_FIELDS: [(Kind, Field); 9] = [
    (Kind::DrawStyle, Field::linePatternScaleFactor),
    (Kind::Texture2, Field::enableCompressedTexture),
    (Kind::TextureCoordinatePlane, Field::directionR),
    (Kind::VertexProperty, Field::texCoord3),
    (Kind::VertexProperty, Field::textureUnit),
    (Kind::Translate1Dragger, Field::minTranslation),
    (Kind::Translate1Dragger, Field::maxTranslation),
    (Kind::Translate2Dragger, Field::minTranslation),
    (Kind::Translate2Dragger, Field::maxTranslation),
];

/// The words that it has added to standard enums, each with the nearest standard one.
const ADDED_CHOICES: [(Kind, Field, &str, &str); 5] = [
    (Kind::Texture2, Field::model, "REPLACE", "DECAL"),
    (Kind::Selection, Field::policy, "DISABLE", "SHIFT"),
    (Kind::PickStyle, Field::style, "SHAPE_ON_TOP", "SHAPE"),
    (Kind::PickStyle, Field::style, "SHAPE_FRONTFACES", "SHAPE"),
    (Kind::PickStyle, Field::style, "BOUNDING_BOX_ON_TOP", "BOUNDING_BOX"),
];

const VRML_CREASE_ANGLE: f32 = 0.5;

pub struct Portable {
    pub root: Rc<Node>,
    /// What has no counterpart in Inventor 2.1, and what was done about it.
    pub losses: Vec<String>,
}

/// The values that a node's fields are to have instead of their own.
pub type Overrides<'a> = &'a dyn Fn(&Node) -> Vec<(Field, Value)>;

/// `binary` says which writer the result is for.
pub fn portable(root: &Node, binary: bool, overrides: Overrides) -> Portable {
    let mut losses = Vec::new();
    let mut root = restate(root, binary, overrides, &mut losses);
    if root.flags.contains(Flags::VRML1) {
        let mut hints = Node::draft(Kind::ShapeHints);
        let ignored =
            [Field::vertexOrdering, Field::shapeType, Field::faceType].map(|field| entry(field, Value::None));
        hints.entries = ignored.map(|entry| Entry { ignored: true, ..entry }).into();
        set(&mut hints, Field::creaseAngle, Value::Floats([VRML_CREASE_ANGLE][..].into()));
        root.children = [child(hints)].into_iter().chain(root.children).collect();
    }
    losses.sort();
    losses.dedup();
    Portable { root: root.finish(), losses }
}

fn entry(field: Field, value: Value) -> Entry {
    Entry { field, ignored: false, start: 0, value_start: 0, end: 0, value }
}

fn child(node: Node) -> Child {
    Child { start: 0, node: node.finish() }
}

fn set(node: &mut Node, field: Field, value: Value) {
    node.entries = std::mem::take(&mut node.entries).into_iter().chain([entry(field, value)]).collect();
}

fn choose(node: &mut Node, field: Field, word: &str) {
    let choice = node.kind.field(field).and_then(|spec| spec.choices.iter().find(|choice| choice.0 == word));
    set(node, field, Value::Ints(choice.map(|choice| choice.1).as_slice().into()));
}

fn remove(node: &mut Node, unwanted: impl Fn(Field) -> bool) {
    node.entries =
        std::mem::take(&mut node.entries).into_iter().filter(|entry| !unwanted(entry.field)).collect();
}

fn restate(original: &Node, binary: bool, overrides: Overrides, losses: &mut Vec<String>) -> Node {
    let mut node = original.redraft();
    let kind = node.kind;
    node.name = node.name.map(|name| legal_name(name.as_bytes()).into());
    if node.is_link() {
        node.children = Box::default();
    }
    if binary && node.entries.iter().any(is_fed_by_extension) {
        losses.push("connections to extension types are left out".into());
        node.entries = node.entries.into_iter().filter(|entry| !is_fed_by_extension(entry)).collect();
    }
    for entry in node.entries.iter_mut().filter(|_| !binary) {
        // Other readers take a backslash before the closing quote for an escape, doubled or not,
        // and Coin3D takes an escaped quote at the end of a line for the closing one.
        if let Value::Texts(texts) = &mut entry.value {
            let closable = |text: &str| {
                let text = text.replace("\"\n", "\" \n").replace("\"\r", "\" \r");
                if text.ends_with('\\') { text + " " } else { text }.into()
            };
            *texts = texts.iter().map(|text| closable(text)).collect();
        }
    }
    for part in node.entries.iter_mut().flat_map(|entry| entry.value.nodes_mut()).chain(&mut node.children) {
        part.node = restate(&part.node, binary, overrides, losses).finish();
    }
    overrides(original).into_iter().for_each(|(field, value)| set(&mut node, field, value));
    // Coin3D reads no extension node from a binary file, and has its own syntax for VRML97's types.
    // The children of one that has no descriptions are drawn, which only a Separator would get them.
    let is_separator = !node.is_described() && !node.children.is_empty();
    if is_extension(&node) && (binary || is_separator || node.type_name().starts_with("VRML")) {
        losses.push(format!(
            "the type {} is replaced by standard nodes that look the same here",
            node.type_name()
        ));
        return standard(node);
    }
    for (_, field) in ADDED_FIELDS.into_iter().filter(|added| added.0 == kind) {
        if node.value(field) != Node::draft(kind).value(field) {
            losses.push(format!(
                "`{}` of {} is left out, since Inventor 2.1 lacks it",
                node.field_name(field),
                kind.name()
            ));
        }
        remove(&mut node, |written| written == field);
    }
    for (_, field, word, nearest) in ADDED_CHOICES.into_iter().filter(|added| added.0 == kind) {
        if node.choice(field) == word {
            losses.push(format!(
                "{word} of {} is written as {nearest}, since Inventor 2.1 lacks it",
                kind.name()
            ));
            choose(&mut node, field, nearest);
        }
    }
    if binary && is_typed(kind) && kind != Kind::GlobalField {
        losses.push(format!("{} is stored as Coin3D reads it, which SGI's library does not", kind.name()));
    }
    if binary && kind == Kind::MaterialIndex {
        losses.push("MaterialIndex is left out, since Coin3D reads none from a binary file".into());
        return Node { name: node.name, ..Node::draft(Kind::Group) };
    }
    // Coin3D refuses NULL, which is the default of all but a kit's shape.
    let is_null = |field| {
        let is_single = original.field_type(field).is_some_and(|ty| !ty.many);
        is_single
            && field != Field::shape
            && matches!(original.value(field), Value::Nodes(nodes) if nodes.is_empty())
    };
    remove(&mut node, is_null);
    let before = upgrade(&mut node);
    remove(&mut node, |field| kind.field(field).is_some_and(|spec| spec.role == Role::Old));
    if matches!(kind, Kind::LayerGroup | Kind::CustomNode | Kind::IndexedTriangleMesh) {
        node.kind = kind.spec().behaviour;
    }
    match before {
        Some(before) => Node {
            name: node.name.take(),
            children: [child(before), child(node)].into(),
            ..Node::draft(Kind::Group)
        },
        None => node,
    }
}

fn is_extension(node: &Node) -> bool {
    node.extra.as_ref().is_some_and(|extra| extra.type_name.is_some())
}

/// Whether the entry is a connection to something that only an extension has.
fn is_fed_by_extension(entry: &Entry) -> bool {
    let Value::Connection(connection) = &entry.value else { return false };
    let source = connection.source.node.target();
    is_extension(source) && source.kind.field_named(&connection.output).is_none()
}

/// The type that `isA` has given an extension node. Or else a Switch that holds the nodes in it, so
/// that their names stay, and shows only its `alternateRep`.
fn standard(mut node: Node) -> Node {
    let kind = node.kind;
    if kind != Kind::Unknown {
        remove(&mut node, |field| kind.field(field).is_none());
        return Node { extra: None, ..node };
    }
    if !node.is_described() {
        return Node { name: node.name, children: node.children, ..Node::draft(Kind::Separator) };
    }
    let held = node.entries.iter().filter(|entry| matches!(entry.value, Value::Nodes(_)));
    let children: Box<[Child]> =
        held.flat_map(|entry| entry.value.nodes()).chain(&node.children).cloned().collect();
    let shown = node.nodes(Field::alternateRep).first();
    let shown =
        shown.and_then(|shown| children.iter().position(|child| Rc::ptr_eq(&child.node, &shown.node)));
    let entries = shown
        .map(|index| entry(Field::whichChild, Value::Ints([index as i32][..].into())))
        .into_iter()
        .collect();
    Node { name: node.name, entries, children, ..Node::draft(Kind::Switch) }
}

/// Says in today's fields what those of older versions said. That may take another node before it.
fn upgrade(node: &mut Node) -> Option<Node> {
    let is_vrml = node.flags.contains(Flags::VRML1);
    match node.kind {
        Kind::ShapeHints => {
            if is_vrml && !node.has(Field::creaseAngle) {
                set(node, Field::creaseAngle, Value::Floats([VRML_CREASE_ANGLE][..].into()));
            }
            let hints = node.has(Field::hints).then(|| node.int(Field::hints))?;
            choose(node, Field::shapeType, if hints & 1 != 0 { "SOLID" } else { "UNKNOWN_SHAPE_TYPE" });
            choose(
                node,
                Field::vertexOrdering,
                if hints & 2 != 0 { "COUNTERCLOCKWISE" } else { "UNKNOWN_ORDERING" },
            );
            choose(node, Field::faceType, if hints & 4 != 0 { "CONVEX" } else { "UNKNOWN_FACE_TYPE" });
            None
        }
        Kind::PackedColor if node.has(Field::rgba) => {
            let colors: Vec<i32> = node.ints(Field::rgba).iter().map(|color| color.swap_bytes()).collect();
            set(node, Field::orderedRGBA, Value::Ints(colors.into()));
            None
        }
        Kind::MaterialBinding | Kind::NormalBinding
            if is_vrml && node.choice(Field::value) == "PER_VERTEX" =>
        {
            choose(node, Field::value, "PER_VERTEX_INDEXED");
            None
        }
        Kind::IndexedTriangleMesh => {
            let (count, places) =
                (node.ints(Field::coordIndex).len(), old::strip_places(node.ints(Field::coordIndex)));
            for field in
                [Field::coordIndex, Field::materialIndex, Field::normalIndex, Field::textureCoordIndex]
            {
                // A shorter list has one index for each strip or triangle.
                if node.has(field) && node.ints(field).len() >= count {
                    let indices: Vec<i32> = places.iter().map(|&place| node.ints(field)[place]).collect();
                    set(node, field, Value::Ints(indices.into()));
                }
            }
            None
        }
        Kind::Environment if node.has(Field::fogDensity) => {
            set(node, Field::fogVisibility, Value::Floats([old::fog_visibility(node)][..].into()));
            None
        }
        Kind::Texture2 => {
            let mut transform = Node::draft(Kind::Texture2Transform);
            let moves = |entry: &&Entry| transform.kind.field(entry.field).is_some();
            transform.entries = node.entries.iter().filter(moves).cloned().collect();
            (!transform.entries.is_empty()).then_some(transform)
        }
        // VRML 1.0 writes colours that are already lit as emissive ones.
        Kind::Material
            if is_vrml
                && node.floats(Field::emissiveColor).len() > node.floats(Field::diffuseColor).len() =>
        {
            let colors = node.value(Field::emissiveColor);
            remove(node, |field| field == Field::emissiveColor);
            set(node, Field::diffuseColor, colors);
            let mut model = Node::draft(Kind::LightModel);
            choose(&mut model, Field::model, "BASE_COLOR");
            Some(model)
        }
        _ => None,
    }
}
