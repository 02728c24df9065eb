//! Classic mistakes in text that is valid. They show in the editor only, and are no diagnostics.

use std::ops::Range;

use glam::Vec3;

use super::fixes::Fix;
use super::spot::{degrees, each_in, element, elements_in, is_angle, number_spans, top};
use super::spotlight::with_shape;
use crate::document::Document;
use crate::edit::{Edit, Place, Source, insert_node, number, round, set_value};
use crate::geometry::newell;
use crate::scene::{Located, Path};
use crate::schema::{Field, Kind};
use crate::syntax::head_len;
use crate::traverse::{Slot, VertexShape};

/// Only so many shapes are looked at in one go.
const MAX_SHAPES: usize = 24;
/// A shape with more corners than this is not searched, since that would hold up the typing.
const MAX_CORNERS: usize = 200_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Hint {
    pub span: Range<usize>,
    pub message: String,
    pub fix: Option<Fix>,
}

/// The hints for the nodes that touch a range.
pub fn hints(document: &mut Document, file: &str, range: &Range<usize>) -> Vec<Hint> {
    let (mut found, mut shapes) = (Vec::new(), Vec::new());
    let (Some(top), Ok(source)) = (top(document, file), Source::of(document, file)) else { return found };
    each_in(&top, range, &mut |at| {
        value_hints(&source, at, range, &mut found);
        let corners = at.node.ints(Field::coordIndex).len().max(at.node.ints(Field::numVertices).len() * 3);
        if at.node.kind.field(Field::vertexProperty).is_some()
            && shapes.len() < MAX_SHAPES
            && corners <= MAX_CORNERS
        {
            shapes.push(at.clone());
        }
    });
    for at in shapes {
        shape_hints(document, &at, &mut found);
    }
    found.sort_by_key(|hint| hint.span.start);
    found
}

fn value_hints(source: &Source, at: &Located, range: &Range<usize>, found: &mut Vec<Hint>) {
    for entry in &at.node.entries {
        let Some(element) = element(&at.node, entry.field) else { continue };
        let elements = || elements_in(source.text, at, entry, element.arity(), range);
        if is_angle(&at.node, entry.field) {
            for (values, spans) in elements() {
                let (angle, span) = (values[values.len() - 1], spans[values.len() - 1].clone());
                if angle.abs() >= 10.0 && (angle * 2.0).fract() == 0.0 {
                    let (written, radians) = (number(angle), number(round(angle.to_radians(), 5)));
                    let message = format!(
                        "This looks like degrees, but angles are in radians: {written} is {}.",
                        degrees(angle)
                    );
                    let fix = Fix {
                        title: format!("Write {written}° as {radians}"),
                        edits: vec![source.edit(span.clone(), radians)],
                    };
                    found.push(Hint { span, message, fix: Some(fix) });
                }
            }
        }
    }
}

fn shortfall(
    shape: &VertexShape,
    values: Slot,
    binding: Slot,
    index_field: Field,
    noun: &str,
) -> Option<String> {
    let given = match shape.state.source(values) {
        Some((node, field)) => node.ints(field).len().max(node.floats(field).len() / 3),
        None => usize::from(values == Slot::Diffuse),
    };
    // With no normals at all, they are made from the faces.
    let wanted = if given == 0 { 0 } else { shape.values_wanted(binding, index_field) };
    let (name, verb) = (shape.state.choice(binding), if given == 1 { "is" } else { "are" });
    (wanted > given).then(|| format!("The binding {name} asks for {wanted} {noun} here, but only {given} {verb} given. Viewers differ on the rest."))
}

/// Whether a polygon turns against its own winding anywhere, by more than rounding could explain.
fn is_concave(corners: &[Vec3]) -> bool {
    let (normal, count) = (newell(corners.iter().copied()).normalize_or_zero(), corners.len());
    let edge = |index: usize| (corners[(index + 1) % count] - corners[index % count]).normalize_or_zero();
    (0..count).any(|index| edge(index).cross(edge(index + 1)).dot(normal) < -0.02)
}

fn shape_hints(document: &mut Document, at: &Located, found: &mut Vec<Hint>) -> Option<()> {
    let path = document.path_at(&at.file, at.start + 1)?;
    let (messages, concave, hints_node) = with_shape(document, &path, |shape, _| {
        let materials =
            shortfall(shape, Slot::Diffuse, Slot::MaterialBinding, Field::materialIndex, "colours");
        let normals = shortfall(shape, Slot::Normals, Slot::NormalBinding, Field::normalIndex, "normals");
        let hints = shape.state.node(Slot::ShapeType);
        // Before version 2.1, 4 among the hints stood for convex faces.
        let warned = hints.is_some_and(|node| {
            node.choice(Field::faceType) != "CONVEX"
                || node.has(Field::hints) && node.int(Field::hints) & 4 == 0
        });
        let mut concave = None;
        if !warned && matches!(at.node.kind, Kind::FaceSet | Kind::IndexedFaceSet) {
            shape.each_polygon(&mut |corners, place| {
                concave = concave
                    .or_else(|| (corners.len() > 3 && is_concave(corners)).then_some((place, corners.len())));
            });
        }
        ([materials, normals], concave, hints.map(|node| node.id))
    })?;
    let text = document.text(&at.file)?.as_str();
    let head = at.start..at.start + head_len(text.get(at.span())?);
    found.extend(messages.into_iter().flatten().map(|message| Hint {
        span: head.clone(),
        message,
        fix: None,
    }));
    let (place, count) = concave?;
    let face = at.node.entry(Field::coordIndex).and_then(|entry| {
        let mut spans = number_spans(text, at, entry, place).take(count);
        Some(spans.next()?.start..spans.last()?.end)
    });
    let subject = if face.is_some() { "This face is" } else { "A face of this shape is" };
    let message = format!(
        "{subject} concave. Other viewers take every face for convex, and will fill it wrongly unless ShapeHints says otherwise."
    );
    let edits = allow_concave(document, &path, hints_node);
    let fix = edits.map(|edits| Fix { title: "Set faceType UNKNOWN_FACE_TYPE".into(), edits });
    found.push(Hint { span: face.unwrap_or(head), message, fix });
    Some(())
}

/// Changes the ShapeHints in force, since a second one would reset its other fields.
fn allow_concave(document: &mut Document, shape: &Path, hints: Option<u64>) -> Option<Vec<Edit>> {
    let (scene, moment) = (document.scene(), document.moment());
    let Some(id) = hints else {
        let parent = scene.locate(&shape.parent()?)?.node.kind;
        let plain = matches!(parent.spec().behaviour, Kind::Root | Kind::Group | Kind::Separator);
        return insert_node(document, shape, Place::Before, "ShapeHints { faceType UNKNOWN_FACE_TYPE }")
            .ok()
            .filter(|_| plain);
    };
    let at = scene.locate(crate::edit::structure::sources(&scene, &moment, shape, &[id]).get(&id)?)?;
    set_value(document, &at, Field::faceType, "UNKNOWN_FACE_TYPE").ok().filter(|_| !at.node.has(Field::hints))
}
