//! NURBS curves and surfaces, plain and indexed.

use glam::Vec4;

use super::{Input, Net, profiles, vertex};
use crate::geometry::Mesh;
use crate::geometry::nurbs::{Curve, MAX_ORDER, NurbsError, Surface};
use crate::schema::{Field, Kind};
use crate::syntax::Node;
use crate::traverse::state::{Slot, State};

/// Why a shape cannot be made: the field at fault, the number in it, and the cause.
struct Broken(Field, Option<usize>, String);

/// The fields that count the control points and hold the knots along one direction.
type Direction = (Field, Field);

const ALONG: Direction = (Field::numControlPoints, Field::knotVector);
const U: Direction = (Field::numUControlPoints, Field::uKnotVector);
const V: Direction = (Field::numVControlPoints, Field::vKnotVector);
const S: Direction = (Field::numSControlPoints, Field::sKnotVector);
const T: Direction = (Field::numTControlPoints, Field::tKnotVector);

pub(super) fn mesh(input: &mut Input) -> Mesh {
    // A node with no fields yet is empty, not wrong.
    if input.node.entries.is_empty() {
        return Mesh::default();
    }
    let is_curve = matches!(input.node.kind, Kind::NurbsCurve | Kind::IndexedNurbsCurve);
    let made = if is_curve { curve(input) } else { surface(input) };
    made.unwrap_or_else(|Broken(field, number, cause)| {
        input.warn(
            field,
            number,
            format!("this {} is not drawn: {cause}", if is_curve { "curve" } else { "surface" }),
        );
        Mesh::default()
    })
}

fn curve(input: &Input) -> Result<Mesh, Broken> {
    let node = input.node;
    let curve = Curve::new(
        &control_points(node, input.state, count(node, ALONG))?,
        count(node, ALONG),
        node.floats(ALONG.1),
    );
    Ok(curve.map_err(|error| blame(&error, [ALONG; 2]))?.mesh(input.state.float(Slot::Complexity)))
}

fn surface(input: &mut Input) -> Result<Mesh, Broken> {
    let node = input.node;
    let counts = [U, V].map(|direction| count(node, direction));
    let points = control_points(node, input.state, counts[0].saturating_mul(counts[1]))?;
    let surface = Surface::new(&points, counts, [U, V].map(|direction| node.floats(direction.1)));
    let texture = texture_surface(input).unwrap_or_else(|Broken(field, number, cause)| {
        input.warn(field, number, format!("the texture is stretched over the whole surface: {cause}"));
        None
    });
    let trims = profiles::polylines(input);
    let order = |direction: Direction| node.floats(direction.1).len().saturating_sub(count(node, direction));
    let blended = order(U).min(MAX_ORDER) * order(V).min(MAX_ORDER);
    input.slowness = (if trims.is_empty() { 2 } else { 8 }) + blended as u64 / 24;
    let mesh = surface
        .and_then(|surface| surface.mesh(input.state.float(Slot::Complexity), &trims, texture.as_ref()));
    mesh.map_err(|error| blame(&error, [U, V]))
}

/// The surface of texture coordinates, if the node has one. It is made even with no texture in
/// force, so that its faults do not depend on whether the mesh is drawn or only measured.
fn texture_surface(input: &Input) -> Result<Option<Surface>, Broken> {
    let node = input.node;
    let counts = [S, T].map(|direction| count(node, direction));
    if counts.contains(&0) {
        return Ok(None);
    }
    let uvs = vertex::uvs(input.state);
    if uvs.is_empty() {
        return Ok(None);
    }
    let point = |index: usize| uvs.get(index).map(|uv| uv.extend(0.0).extend(1.0));
    let points = match node.ints(Field::textureCoordIndex) {
        indices @ [(0..), ..] => pick(indices, uvs.len(), "texture coordinates", point)
            .map_err(|(place, cause)| Broken(Field::textureCoordIndex, Some(place), cause))?,
        _ => (0..counts[0].saturating_mul(counts[1])).map_while(point).collect(),
    };
    let surface = Surface::texture(&points, counts, [S, T].map(|direction| node.floats(direction.1)));
    surface.map(Some).map_err(|error| blame(&error, [S, T]))
}

fn count(node: &Node, direction: Direction) -> usize {
    usize::try_from(node.int(direction.0)).unwrap_or(0)
}

/// Up to `wanted` homogeneous points from the state's coordinates.
fn control_points(node: &Node, state: &State, wanted: usize) -> Result<Vec<Vec4>, Broken> {
    let (floats, arity) = match state.source(Slot::Coordinates) {
        Some((node, field)) => (node.floats(field), if node.kind == Kind::Coordinate4 { 4 } else { 3 }),
        None => (&[][..], 3),
    };
    let point = |index: usize| {
        floats.chunks_exact(arity).nth(index).map(|p| Vec4::new(p[0], p[1], p[2], *p.get(3).unwrap_or(&1.0)))
    };
    if matches!(node.kind, Kind::NurbsCurve | Kind::NurbsSurface) {
        return Ok((0..wanted).map_while(point).collect());
    }
    let indices = node.ints(Field::coordIndex);
    pick(&indices[..wanted.min(indices.len())], floats.len() / arity, "coordinates", point)
        .map_err(|(place, cause)| Broken(Field::coordIndex, Some(place), cause))
}

/// The control points, if the node is a sound curve or surface.
pub(super) fn net(node: &Node, state: &State) -> Option<Net> {
    let (columns, rows) = match node.kind {
        Kind::NurbsCurve | Kind::IndexedNurbsCurve => (count(node, ALONG), 1),
        Kind::NurbsSurface | Kind::IndexedNurbsSurface => (count(node, U), count(node, V)),
        _ => return None,
    };
    let points = control_points(node, state, columns.saturating_mul(rows)).ok()?;
    (columns > 0).then_some(Net { points, columns })
}

/// The points that `indices` name among the `available` ones, or the place of a bad index and its fault.
pub(super) fn pick(
    indices: &[i32],
    available: usize,
    noun: &str,
    point: impl Fn(usize) -> Option<Vec4>,
) -> Result<Vec<Vec4>, (usize, String)> {
    let picked = indices.iter().enumerate().map(|(place, &index)| {
        let fault =
            || format!("index {index} is out of range: there are {available} {noun}, and they count from 0");
        usize::try_from(index).ok().and_then(&point).ok_or_else(|| (place, fault()))
    });
    picked.collect()
}

/// Finds the field to point at for an error about a shape with these two directions.
fn blame(error: &NurbsError, directions: [Direction; 2]) -> Broken {
    let direction = |knots: &str| directions[usize::from(knots.starts_with(['V', 'T']))];
    let (field, number) = match *error {
        NurbsError::Order { knots, points: 0..2, .. } => (direction(knots).0, None),
        NurbsError::Order { knots, .. } | NurbsError::EmptyDomain { knots } => (direction(knots).1, None),
        NurbsError::Decreasing { knots, index } => (direction(knots).1, Some(index)),
        _ => (directions[0].0, None),
    };
    Broken(field, number, error.to_string())
}
