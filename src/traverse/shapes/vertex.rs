//! Face, line and point sets, strips and quad meshes.

use std::borrow::Cow;

use glam::{Vec2, Vec3, Vec4};

use super::Input;
use super::layout::{Binding, Layout};
use crate::geometry::{Attribute, Mesh, Normals, Pattern, Polygons, Topology};
use crate::schema::{Field, Kind};
use crate::syntax::{Flags, Node};
use crate::traverse::appearance::palette;
use crate::traverse::properties::{crease_angle, winding};
use crate::traverse::state::{Slot, State};

/// The state's coordinates, with a Coordinate4's divided by their weights.
pub(super) fn points<'n>(state: &State<'n>) -> Cow<'n, [Vec3]> {
    match state.source(Slot::Coordinates) {
        Some((node, field)) if node.kind == Kind::Coordinate4 => {
            let weighted = node.list::<[f32; 4]>(field).iter().map(|&point| Vec4::from(point));
            weighted
                .map(|point| if point.w == 0.0 { point.truncate() } else { point.truncate() / point.w })
                .collect()
        }
        Some((node, field)) => node.list(field).into(),
        None => Cow::default(),
    }
}

/// The state's texture coordinates, which are none while a function makes them.
pub(super) fn uvs<'n>(state: &State<'n>) -> Cow<'n, [Vec2]> {
    match state.source(Slot::TextureCoordinates) {
        Some((node, field)) if node.kind == Kind::TextureCoordinate3 => {
            node.list::<Vec3>(field).iter().map(|uv| uv.truncate()).collect()
        }
        Some((node, field)) => node.list(field).into(),
        None => Cow::default(),
    }
}

pub(super) fn mesh(input: &mut Input) -> Mesh {
    let (node, state) = (input.node, input.state);
    let kind = node.kind.spec().behaviour;
    let topology = match kind {
        Kind::LineSet | Kind::IndexedLineSet => Topology::Lines,
        Kind::PointSet | Kind::IndexedPointSet => Topology::Points,
        _ => Topology::Triangles,
    };
    let binding = |slot| match Binding::named(state.choice(slot)) {
        Binding::Part { indexed } | Binding::Face { indexed } if topology == Topology::Points => {
            Binding::Vertex { indexed }
        }
        binding => binding,
    };
    let (color_binding, normal_binding) = (binding(Slot::MaterialBinding), binding(Slot::NormalBinding));
    let points = points(state);
    let mut layout = Layout::new(node, points.len());
    layout.segments = topology == Topology::Lines
        && [color_binding, normal_binding].iter().any(|binding| matches!(binding, Binding::Part { .. }));
    check_points(input, &layout, points.len());

    let corners = layout.as_written().map(Cow::from).unwrap_or_else(|| {
        let mut corners = Vec::new();
        layout.each_corner(|corner| corners.push(corner.point));
        corners.into()
    });
    let clockwise = topology == Topology::Triangles && winding(state).0 == Some(true);
    let center = mean(&points, &corners);
    let pattern = if kind == Kind::QuadMesh { Pattern::Grid } else { Pattern::Loose };
    let mut polygons = Polygons { points, corners, clockwise, pattern, ..Polygons::default() };
    if input.shaded {
        if color_binding != Binding::Overall {
            polygons.colors =
                bind(&layout, input, color_binding, Field::materialIndex, palette(state).into());
        }
        let normals = state.source(Slot::Normals).map_or(&[][..], |(node, field)| node.list::<Vec3>(field));
        if !normals.is_empty() {
            polygons.normals =
                Normals::Given(bind(&layout, input, normal_binding, Field::normalIndex, normals.into()));
        } else if topology == Topology::Triangles {
            let faceted = matches!(normal_binding, Binding::Part { .. } | Binding::Face { .. });
            if layout.is_strips() && !faceted {
                polygons.pattern = Pattern::Strips(layout.first_uses());
            }
            let crease_angle = match kind {
                _ if faceted => 0.0,
                Kind::QuadMesh => std::f32::consts::PI,
                _ => crease_angle(node, state),
            };
            polygons.normals =
                Normals::Made { crease_angle, weld: matches!(kind, Kind::FaceSet | Kind::TriangleStripSet) };
        }
        if let Some(uvs) = input.wants_uvs().then(|| uvs(state)).filter(|uvs| !uvs.is_empty()) {
            polygons.uvs = bind(&layout, input, binding(Slot::TextureBinding), Field::textureCoordIndex, uvs);
        }
    }
    let mesh = if topology == Topology::Triangles { input.fill(polygons) } else { polygons.mesh(topology) };
    Mesh { center, ..mesh }
}

/// The mean of the corners, which is a vertex shape's centre in Inventor. Of very many, a sample serves.
#[inline(never)]
fn mean(points: &[Vec3], corners: &[i32]) -> Option<Vec3> {
    let (mut sum, mut count, mut at) = (Vec3::ZERO, 0u32, 0);
    while let Some(&corner) = corners.get(at) {
        if let Some(&point) = points.get(corner as u32 as usize) {
            sum += point;
            count += 1;
        }
        at += (corners.len() / 1024) | 1;
    }
    Some(sum / count as f32).filter(|mean| mean.is_finite())
}

/// A shape's own list of indices for an attribute, if it has one.
pub(super) fn own_indices(node: &Node, field: Field) -> Option<&[i32]> {
    Some(node.ints(field)).filter(|indices| indices.first().is_some_and(|&first| first >= 0))
}

pub(super) fn bind<'v, T: Copy>(
    layout: &Layout,
    input: &Input,
    binding: Binding,
    index_field: Field,
    values: Cow<'v, [T]>,
) -> Attribute<'v, T> {
    let indices = own_indices(input.node, index_field);
    let indexed = layout.is_indexed();
    let by_point = match binding {
        Binding::Overall => return Attribute::PerPoint(values[..1].to_vec().into()),
        Binding::Vertex { indexed: true } if indexed => {
            indices.is_none_or(|indices| indices == input.node.ints(Field::coordIndex))
        }
        // In VRML 1.0 the vertices that PER_VERTEX counts are the coordinates.
        Binding::Vertex { .. } if indexed => {
            input.node.flags.contains(Flags::VRML1) && index_field != Field::textureCoordIndex
        }
        Binding::Vertex { .. } => input.node.int(Field::startIndex) <= 0,
        _ => false,
    };
    if by_point {
        return Attribute::PerPoint(values);
    }
    let mut bound = Vec::new();
    layout.each_corner(|corner| {
        bound.push(values[binding.select(&corner, indices, indexed).min(values.len() - 1)])
    });
    Attribute::PerCorner(bound)
}

pub(super) fn check_points(input: &mut Input, layout: &Layout, count: usize) {
    let node = input.node;
    let available = match count {
        0 if node.kind.spec().vrml => "this shape has no points in `coord`".into(),
        0 => "no coordinates come before this shape".into(),
        1 => "there is only 1 coordinate".into(),
        _ => format!("there are only {count} coordinates"),
    };
    if layout.is_indexed() {
        let indices = if node.has(Field::coordIndex) { node.ints(Field::coordIndex) } else { &[] };
        if i64::from(indices.iter().copied().fold(-1, i32::max)) >= count as i64
            && let Some(place) = indices.iter().position(|&index| i64::from(index) >= count as i64)
        {
            let message =
                format!("index {} is out of range: {available}, and they count from 0", indices[place]);
            input.warn(Field::coordIndex, Some(place), if count == 0 { available } else { message });
        }
    } else if layout.wanted() > count && count + node.entries.len() > 0 {
        let field = node.entries.last().map_or(Field::numVertices, |entry| entry.field);
        input.warn(field, None, format!("this shape takes {} coordinates, but {available}", layout.wanted()));
    }
}
