//! Restates a tree in the plain Inventor 2.1 that both Coin3D and SGI's library read.

use std::rc::Rc;

use super::fields::legal_name;
use super::{Child, Entry, Flags, Node, Value};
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

pub fn portable(root: &Node, overrides: Overrides) -> Portable {
    let mut losses = Vec::new();
    let mut root = restate(root, overrides, &mut losses);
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

fn restate(original: &Node, overrides: Overrides, losses: &mut Vec<String>) -> Node {
    let mut node = original.redraft();
    let kind = node.kind;
    node.name = node.name.map(|name| legal_name(name.as_bytes()).into());
    if node.is_link() {
        node.children = Box::default();
    }
    for part in node.entries.iter_mut().flat_map(|entry| entry.value.nodes_mut()).chain(&mut node.children) {
        part.node = restate(&part.node, overrides, losses).finish();
    }
    overrides(original).into_iter().for_each(|(field, value)| set(&mut node, field, value));
    for (_, field) in ADDED_FIELDS.into_iter().filter(|added| added.0 == kind) {
        if node.value(field) != Node::draft(kind).value(field) {
            losses.push(format!("`{}` of {} is left out", node.field_name(field), kind.name()));
        }
        remove(&mut node, |written| written == field);
    }
    for (_, field, word, nearest) in ADDED_CHOICES.into_iter().filter(|added| added.0 == kind) {
        if node.choice(field) == word {
            losses.push(format!("{word} of {} is written as {nearest}", kind.name()));
            choose(&mut node, field, nearest);
        }
    }
    let before = upgrade(&mut node);
    remove(&mut node, |field| kind.field(field).is_some_and(|spec| spec.role == Role::Old));
    match before {
        Some(before) => Node {
            name: node.name.take(),
            children: [child(before), child(node)].into(),
            ..Node::draft(Kind::Group)
        },
        None => node,
    }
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
