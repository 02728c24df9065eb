//! The face or the vertex that the cursor is on.

use glam::{Affine3A, Vec3};

use super::spot::{around, entry_at, number_index};
use crate::document::Document;
use crate::geometry::{Mesh, Polygons, Topology};
use crate::scene::{Located, Path, Step};
use crate::schema::{Field, Kind};
use crate::traverse::VertexShape;

/// In world space.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spotlight {
    /// The corners of the face or the line, each with its index.
    pub corners: Vec<(i32, Vec3)>,
    /// Whether they go round a face.
    pub closed: bool,
    pub vertex: Option<(i32, Vec3)>,
}

impl Spotlight {
    /// The polygon that the corners go round.
    pub fn face(&self) -> Mesh {
        let points = self.corners.iter().map(|corner| corner.1).collect();
        let corners = (0..self.corners.len() as i32).collect();
        Polygons { points, corners, ..Polygons::default() }.mesh(Topology::Triangles)
    }
}

/// Calls `ask` with the shape at the end of a path, and its matrix.
pub(super) fn with_shape<T>(
    document: &mut Document,
    path: &Path,
    mut ask: impl FnMut(&VertexShape, &Affine3A) -> T,
) -> Option<T> {
    let mut answer = None;
    document.traverse(|traversal, cache| {
        traversal.follow(cache, path, |visit, state, leaving| {
            if leaving {
                answer = VertexShape::new(visit.node, state).map(|shape| ask(&shape, &state.matrix));
            }
        });
    });
    answer
}

/// The node, the field and the index of the number at an offset, in a list of points or of their indices.
fn number_at(document: &mut Document, file: &str, offset: usize) -> Option<(Located, Field, usize)> {
    let at = around(document, file, offset).pop()?;
    let entry = entry_at(&at, offset).filter(|entry| offset >= at.start + entry.value_start as usize)?;
    let field = entry.field;
    let is_point = field == Field::vertex
        || field == Field::point
            && matches!(at.node.kind, Kind::Coordinate3 | Kind::Coordinate4 | Kind::VRMLCoordinate);
    if !is_point && field != Field::coordIndex {
        return None;
    }
    let text = document.text(file)?.as_str();
    // Just after a comma, the cursor still belongs to the number before it.
    let index = number_index(text, &at, entry, offset - usize::from(text.get(..offset)?.ends_with(',')))?;
    Some((at, field, index))
}

pub fn is_on_geometry(document: &mut Document, file: &str, offset: usize) -> bool {
    number_at(document, file, offset).is_some()
}

pub fn spotlight(document: &mut Document, file: &str, offset: usize) -> Option<Spotlight> {
    let (at, field, index) = number_at(document, file, offset)?;
    let path = document.path_at(file, offset)?;
    if field == Field::coordIndex {
        let indices = at.node.ints(field);
        let start = indices.get(..index)?.iter().rposition(|&index| index < 0).map_or(0, |end| end + 1);
        let light = |points: &[Vec3], matrix: &Affine3A| {
            let corner = |&index: &i32| {
                Some((index, matrix.transform_point3(*points.get(usize::try_from(index).ok()?)?)))
            };
            let corners = indices[start..]
                .iter()
                .take_while(|&&index| index >= 0)
                .take(1000)
                .filter_map(corner)
                .collect();
            let closed = matches!(at.node.kind, Kind::IndexedFaceSet | Kind::VRMLIndexedFaceSet);
            Spotlight { corners, closed, vertex: indices.get(index).and_then(corner) }
        };
        return match document.scene().locate(&path)?.node.node(Field::coord) {
            Some(own) => document.traverse(|traversal, cache| {
                light(own.list(Field::point), &traversal.nearest_matrix(cache, &path))
            }),
            None => with_shape(document, &path, |shape, matrix| light(&shape.points, matrix)),
        };
    }
    let arity = at.node.field_type(field)?.element.arity();
    let point = at.node.floats(field).chunks_exact(arity).nth(index / arity)?;
    let weight = point.get(3).copied().filter(|&weight| weight != 0.0).unwrap_or(1.0);
    let user = first_user(document, &path).unwrap_or(path);
    let matrix = document.traverse(|traversal, cache| traversal.nearest_matrix(cache, &user))?;
    let vertex = ((index / arity) as i32, matrix.transform_point3(Vec3::from_slice(point) / weight));
    Some(Spotlight { vertex: Some(vertex), ..Spotlight::default() })
}

/// Coordinates stand where the shape that uses them does, and a transform may come between.
fn first_user(document: &mut Document, path: &Path) -> Option<Path> {
    let (parent, step) = (path.parent()?, path.0.last()?);
    let group = document.scene().locate(&parent).filter(|_| step.field.is_none())?.node;
    let mut later = group.children.iter().enumerate().skip(step.index as usize).take(64);
    let (index, _) =
        later.find(|(_, child)| child.node.target().kind.field(Field::vertexProperty).is_some())?;
    Some(parent.join(Step { index: index as u32, ..step.clone() }))
}
