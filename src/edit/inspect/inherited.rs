//! The values that are in force at a node, and the nodes that they come from.

use super::cells::length;
use super::hex;
use crate::document::Document;
use crate::edit::structure::{slots_for, sources};
use crate::edit::{numbers, round};
use crate::scene::Path;
use crate::schema::{Category, Element, Field, Kind};
use crate::syntax::{Node, NodeId, Value};
use crate::traverse::{Slot, State, slots_of};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inherited {
    pub name: String,
    pub value: String,
    /// As `#rrggbb`, for a single colour.
    pub color: Option<String>,
    /// Such as `steel, line 12`, or `default`.
    pub origin: String,
    pub source: Option<Path>,
}

/// Where a field's own name would not tell which slot is meant.
fn label(slot: Slot) -> &'static str {
    match slot {
        Slot::MaterialBinding => "material binding",
        Slot::NormalBinding => "normal binding",
        Slot::TextureBinding => "texture binding",
        Slot::Coordinates => "coordinates",
        Slot::Normals => "normals",
        Slot::TextureCoordinates => "texture coordinates",
        Slot::Texture => "texture",
        Slot::TextureUnit => "texture unit",
        Slot::TextureTransforms => "texture transform",
        Slot::LightModel => "light model",
        Slot::Style => "draw style",
        Slot::ComplexityType => "complexity type",
        Slot::Complexity => "complexity",
        Slot::FontName => "font",
        Slot::FontSize => "font size",
        Slot::ProfileCoordinates => "profile coordinates",
        Slot::Profiles => "profile",
        Slot::PickStyle => "pick style",
        Slot::PolygonOffset => "polygon offset",
        Slot::Lights => "light",
        Slot::ClipPlanes => "clipping plane",
        _ => slot.origin().1.as_str().unwrap_or_default(),
    }
}

fn describe(slot: Slot, node: &Node, field: Field) -> Inherited {
    let (value, element) = (node.value(field), node.field_type(field).map(|ty| ty.element));
    let count = length(&value) / element.map_or(1, Element::arity);
    let text = match &value {
        _ if slot == Slot::Texture => {
            Some(node.text(Field::filename)).filter(|name| !name.is_empty()).unwrap_or("image").into()
        }
        Value::None => node.type_name().into(),
        _ if count != 1 => format!("{count} values"),
        Value::Floats(values) => numbers(&values.iter().map(|&value| round(value, 3)).collect::<Vec<_>>()),
        Value::Texts(texts) => texts[0].chars().take(40).collect(),
        _ => match element {
            Some(Element::Enum) => node.choice(field).into(),
            Some(Element::Bool) => if node.bool(field) { "TRUE" } else { "FALSE" }.into(),
            Some(Element::UInt32 | Element::UShort) => format!("{:#x}", node.int(field)),
            _ => node.int(field).to_string(),
        },
    };
    let color = (element == Some(Element::Color) && count == 1).then(|| hex(node.floats(field)));
    Inherited { name: label(slot).into(), value: text, color, origin: "default".into(), source: None }
}

fn rows(node: &Node, state: &State) -> Vec<(Inherited, Option<NodeId>)> {
    let own: Vec<Slot> = slots_of(node.kind).iter().map(|set| set.0).collect();
    let slots: Vec<Slot> = match node.kind.spec().category {
        Category::Shape => slots_for(node.kind).collect(),
        Category::Grouping | Category::Kit => {
            Slot::all().filter(|slot| !matches!(slot, Slot::Switch | Slot::OnTop)).collect()
        }
        _ => own.clone(),
    };
    let mut rows = Vec::new();
    for slot in slots {
        if matches!(slot, Slot::Lights | Slot::ClipPlanes | Slot::Profiles | Slot::TextureTransforms) {
            let member = |node: &Node| {
                (
                    Inherited {
                        name: label(slot).into(),
                        value: node.type_name().into(),
                        ..Inherited::default()
                    },
                    Some(node.id),
                )
            };
            rows.extend(state.gathered(slot).iter().take(8).map(|found| member(found.node)));
        } else if let Some((setter, field)) = state.source(slot) {
            rows.push((describe(slot, setter, field), Some(setter.id)));
        } else if slot == Slot::Diffuse
            || own.contains(&slot) && slot.origin().0 != Kind::VertexProperty && slot != Slot::Texture
        {
            let (kind, field) = slot.origin();
            rows.push((describe(slot, &Node::draft(kind), field), None));
        }
    }
    rows
}

/// What a shape or a group is given by the nodes before it, or what a property node replaces.
/// `None` where the traversal does not come.
pub fn inherited(document: &mut Document, path: &Path) -> Option<Vec<Inherited>> {
    let mut found = None;
    document.traverse(|traversal, cache| {
        traversal
            .follow(cache, path, |visit, state, _| _ = found.get_or_insert_with(|| rows(visit.node, state)));
    });
    let (found, scene, moment) = (found?, document.scene(), document.moment());
    let paths = sources(&scene, &moment, path, &found.iter().filter_map(|row| row.1).collect::<Vec<_>>());
    let origin = |path: &Path| {
        let at = scene.locate(path)?;
        let (name, line) = (
            at.node.name.as_deref().unwrap_or(at.node.type_name()),
            document.text(&at.file)?.line_column(at.start).0,
        );
        Some(if at.file == scene.main {
            format!("{name}, line {line}")
        } else {
            format!("{name}, {}:{line}", at.file)
        })
    };
    let with_source = |(row, id): (Inherited, Option<NodeId>)| {
        let source = id.and_then(|id| paths.get(&id)).cloned();
        Inherited {
            origin: id.map_or(row.origin, |_| source.as_ref().and_then(origin).unwrap_or_default()),
            source,
            ..row
        }
    };
    Some(found.into_iter().map(with_source).collect())
}
