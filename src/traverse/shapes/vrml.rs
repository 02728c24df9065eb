//! VRML97's geometry, apart from the four solids. The nodes in a shape's fields have set the state.

use std::borrow::Cow;

use glam::{Quat, Vec2, Vec3, vec2, vec3};

use super::layout::{Binding, Layout};
use super::{Input, text, vertex};
use crate::geometry::text::{self as lettering, Face, Justify, Text};
use crate::geometry::{Attribute, Extrusion, Mesh, Normals, Polygons, Topology};
use crate::schema::{Field, Kind};
use crate::syntax::{Node, axis_angle};
use crate::traverse::appearance::palette;
use crate::traverse::state::{Slot, State};
use crate::traverse::{Fault, Material, Sides};

/// The most points that an ElevationGrid or an Extrusion may make from its much shorter lists.
const MAX_POINTS: usize = 4_000_000;

/// Coin3D shows a Box from the inside too, and files use one as a room.
pub(super) fn sides(node: &Node) -> Option<Sides> {
    match node.kind {
        Kind::VRMLBox => Some(Sides::LitFromFront),
        Kind::VRMLSphere | Kind::VRMLCone | Kind::VRMLCylinder => Some(Sides::FrontOnly),
        kind if kind.spec().vrml => {
            Some(if node.bool(Field::solid) { Sides::FrontOnly } else { Sides::LitFromBoth })
        }
        _ => None,
    }
}

/// Lines add the emissive colour to the diffuse one, and points take it alone.
pub(super) fn tint(node: &Node, state: &State, material: &mut Material) {
    let colors = material.diffuse[..3].iter_mut().zip(material.emissive);
    match node.kind {
        Kind::VRMLIndexedLineSet => {
            colors.for_each(|(diffuse, emissive)| *diffuse = diffuse.saturating_add(emissive))
        }
        Kind::VRMLPointSet if state.node(Slot::Emissive).is_some() => {
            colors.for_each(|(diffuse, emissive)| *diffuse = emissive)
        }
        _ => {}
    }
}

pub(super) fn mesh(input: &mut Input) -> Mesh {
    let node = input.node;
    let (mut polygons, topology) = match node.kind {
        Kind::VRMLText => return lettered(input),
        Kind::VRMLExtrusion | Kind::VRMLElevationGrid => (generated(input), Topology::Triangles),
        Kind::VRMLPointSet => (dotted(input), Topology::Points),
        Kind::VRMLIndexedLineSet => (indexed(input), Topology::Lines),
        _ => (indexed(input), Topology::Triangles),
    };
    if topology != Topology::Triangles {
        return polygons.mesh(topology);
    }
    polygons.clockwise = !node.bool(Field::ccw);
    if input.shaded && matches!(polygons.normals, Normals::Given(Attribute::Absent)) {
        let by_face = node.has(Field::normalPerVertex) && !node.bool(Field::normalPerVertex);
        let crease_angle = if by_face { 0.0 } else { node.float(Field::creaseAngle) };
        polygons.normals = Normals::Made { crease_angle, weld: node.kind == Kind::VRMLExtrusion };
    }
    input.fill(polygons)
}

/// The list that the node in one of the shape's fields holds, unless it is empty.
fn list<'n, T: bytemuck::Pod>(input: &Input<'_, 'n>, field: Field, slot: Slot) -> Option<&'n [T]> {
    let (node, field) = input.node.node(field).and_then(|_| input.state.source(slot))?;
    Some(node.list(field)).filter(|list| !list.is_empty())
}

fn indexed<'n>(input: &mut Input<'_, 'n>) -> Polygons<'n> {
    let points = list::<Vec3>(input, Field::coord, Slot::Coordinates).unwrap_or_default();
    let layout = Layout::new(input.node, points.len());
    vertex::check_points(input, &layout, points.len());
    let corners = input.node.ints(Field::coordIndex).into();
    dressed(input, Some(&layout), Polygons { points: points.into(), corners, ..Polygons::default() })
}

fn dotted<'n>(input: &Input<'_, 'n>) -> Polygons<'n> {
    let points = list::<Vec3>(input, Field::coord, Slot::Coordinates).unwrap_or_default();
    let corners = (0..points.len() as i32).collect();
    dressed(input, None, Polygons { points: points.into(), corners, ..Polygons::default() })
}

/// Adds the colours, normals and texture coordinates. A shape that has no `layout` has no indices.
fn dressed<'n>(input: &Input<'_, 'n>, layout: Option<&Layout>, mut polygons: Polygons<'n>) -> Polygons<'n> {
    if !input.shaded {
        return polygons;
    }
    let binder = Binder { input, layout, corners: &polygons.corners };
    if list::<Vec3>(input, Field::color, Slot::Diffuse).is_some() {
        polygons.colors = binder.bind(palette(input.state).into(), Field::colorPerVertex, Field::colorIndex);
    }
    if let Some(normals) = list::<Vec3>(input, Field::normal, Slot::Normals) {
        polygons.normals =
            Normals::Given(binder.bind(normals.into(), Field::normalPerVertex, Field::normalIndex));
    }
    if let Some(uvs) =
        list::<Vec2>(input, Field::texCoord, Slot::TextureCoordinates).filter(|_| input.wants_uvs())
    {
        polygons.uvs = binder.bind(uvs.into(), Field::texCoord, Field::texCoordIndex);
    }
    polygons
}

struct Binder<'a, 'i, 'n> {
    input: &'a Input<'i, 'n>,
    layout: Option<&'a Layout<'a>>,
    corners: &'a [i32],
}

impl Binder<'_, '_, '_> {
    /// The values go with the vertices, unless the field `by_vertex` is FALSE.
    fn bind<'v, T: Copy>(&self, values: Cow<'v, [T]>, by_vertex: Field, indices: Field) -> Attribute<'v, T> {
        let by_face = self.input.node.ints(by_vertex) == [0];
        match self.layout {
            Some(layout) => {
                let binding =
                    if by_face { Binding::Face { indexed: true } } else { Binding::Vertex { indexed: true } };
                vertex::bind(layout, self.input, binding, indices, values)
            }
            // Each face of a grid takes four corners and an end.
            None if by_face => Attribute::PerCorner(
                (0..self.corners.len()).map(|at| values[(at / 5).min(values.len() - 1)]).collect(),
            ),
            None => Attribute::PerPoint(values),
        }
    }
}

/// A field, and what is wrong with it.
type Flaw = (Field, String);

fn check_size(field: Field, columns: usize, rows: usize) -> Result<(), Flaw> {
    if columns.saturating_mul(rows) <= MAX_POINTS {
        return Ok(());
    }
    Err((
        field,
        format!("this makes {columns} × {rows} points, and the limit is {} million", MAX_POINTS / 1_000_000),
    ))
}

/// The faces of an ElevationGrid or an Extrusion, with their own texture coordinates if asked.
pub fn generated_faces(node: &Node, textured: bool) -> Result<Polygons<'static>, Flaw> {
    if node.kind == Kind::VRMLElevationGrid {
        return grid(node, textured);
    }
    let (outline, path) = (node.list(Field::crossSection), node.list(Field::spine));
    check_size(Field::spine, outline.len(), path.len())?;
    let turns: Vec<Quat> =
        node.list::<[f32; 4]>(Field::orientation).iter().copied().map(axis_angle).collect();
    let caps = [Field::beginCap, Field::endCap].map(|cap| node.bool(cap));
    Ok(Extrusion { outline, path, scales: node.list(Field::scale), turns: &turns, caps }.polygons(textured))
}

fn grid(node: &Node, textured: bool) -> Result<Polygons<'static>, Flaw> {
    let [columns, rows] = [Field::xDimension, Field::zDimension].map(|field| node.int(field).max(0) as usize);
    if columns < 2 || rows < 2 {
        return Ok(Polygons::default());
    }
    check_size(Field::xDimension, columns, rows)?;
    let heights = node.floats(Field::height);
    if heights.len() < columns * rows {
        return Err((
            Field::height,
            format!("the grid takes {columns} × {rows} heights, and has only {}", heights.len()),
        ));
    }
    let cell = |index: usize| vec2((index % columns) as f32, (index / columns) as f32);
    let spacing = vec2(node.float(Field::xSpacing), node.float(Field::zSpacing));
    let point = |index: usize| vec3(cell(index).x * spacing.x, heights[index], cell(index).y * spacing.y);
    let firsts =
        (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |column| (row * columns + column) as i32));
    let (width, count) = (columns as i32, columns * rows);
    Ok(Polygons {
        points: (0..count).map(point).collect(),
        corners: firsts.flat_map(|first| [first, first + width, first + width + 1, first + 1, -1]).collect(),
        uvs: match textured {
            true => Attribute::PerPoint((0..count).map(|index| cell(index) / cell(count - 1)).collect()),
            false => Attribute::Absent,
        },
        ..Polygons::default()
    })
}

fn generated<'n>(input: &mut Input<'_, 'n>) -> Polygons<'n> {
    let polygons = generated_faces(input.node, input.wants_uvs()).unwrap_or_else(|(field, message)| {
        input.warn(field, None, message);
        Polygons::default()
    });
    dressed(input, None, polygons)
}

fn lettered(input: &mut Input) -> Mesh {
    let (node, plain) = (input.node, Node::draft(Kind::VRMLFontStyle));
    let style = node.node(Field::fontStyle).and_then(|_| input.state.node(Slot::FontName));
    let style = style.filter(|style| style.kind == Kind::VRMLFontStyle).unwrap_or(&plain);
    let (family, weight) = (style.text(Field::family), style.text(Field::style));
    let face = Face {
        bold: weight.contains("BOLD"),
        italic: weight.contains("ITALIC"),
        ..text::face_named(family).unwrap_or_default()
    };
    let lines = node.texts(Field::string);
    if lines.iter().all(|line| line.trim().is_empty()) {
        return Mesh::default();
    }
    let Some(font) = (input.fonts)(face) else {
        input.faults.push(Fault::NeedsFont(face));
        return Mesh::default();
    };
    set_text(node, style, &font, &lines).unwrap_or_else(|error| {
        input.warn(Field::string, None, format!("this text is not drawn: {error}"));
        Mesh::default()
    })
}

/// Sets each string alone, as a row or a column, and moves it to its place.
fn set_text(node: &Node, style: &Node, font: &[u8], lines: &[&str]) -> Result<Mesh, lettering::TextError> {
    let (size, horizontal) = (style.float(Field::size), style.bool(Field::horizontal));
    let (rightwards, downwards) = (style.bool(Field::leftToRight), style.bool(Field::topToBottom));
    let (forwards, onwards) = if horizontal { (rightwards, downwards) } else { (downwards, rightwards) };
    let justify = style.texts(Field::justify);
    let share = |word: Option<&&str>| match word.copied() {
        Some("MIDDLE") => 0.5,
        Some("END") => 1.0,
        _ => 0.0,
    };
    let along = if forwards { share(justify.first()) } else { 1.0 - share(justify.first()) };
    let step = size * style.float(Field::spacing);
    let across = share(justify.get(1)) * step * lines.len() as f32;
    let on_baseline = horizontal && matches!(justify.get(1).copied(), None | Some("FIRST" | ""));

    let (mut whole, mut longest) = (Mesh::default(), 0.0f32);
    for (index, line) in lines.iter().enumerate() {
        let mut letters: Vec<String> = line.chars().map(String::from).collect();
        if !forwards {
            letters.reverse();
        }
        let length = node.floats(Field::length).get(index).copied().unwrap_or(0.0);
        let height = if length > 0.0 { length } else { size * letters.len() as f32 };
        let widths = [length];
        let mut layout = lettering::Layout { size, justify: Justify::Center, ..lettering::Layout::default() };
        let middle = ((index as f32 + 0.5) * step - across) * if onwards { 1.0 } else { -1.0 };
        let origin = if horizontal {
            letters = vec![letters.concat()];
            layout.widths = &widths;
            layout.justify = [Justify::Left, Justify::Center, Justify::Right][(along * 2.0) as usize];
            let first = if onwards { -0.5 * step } else { 0.5 * step };
            vec2(0.0, -middle - if on_baseline { first } else { 0.3 * size })
        } else {
            layout.spacing = height / (size * letters.len().max(1) as f32);
            vec2(middle, along * height - 0.8 * size)
        };
        let part = Text::new(font, &letters, &layout)?.front(Vec2::ZERO);
        longest = longest.max(if horizontal { part.bounds.size().x } else { height });
        let first = whole.positions.len() as u32;
        if first as usize > lettering::MAX_VERTICES {
            return Err(lettering::TextError::TooLong);
        }
        whole.indices.extend(part.indices.iter().map(|index| first + index));
        whole.positions.extend(part.positions.iter().map(|point| point + origin.extend(0.0)));
        whole.normals.extend(part.normals);
        whole.uvs.extend(part.uvs.iter().map(|uv| uv + origin / size));
    }
    let squeeze = Some(node.float(Field::maxExtent) / longest).filter(|&ratio| ratio > 0.0 && ratio < 1.0);
    whole.positions.iter_mut().for_each(|point| point[usize::from(!horizontal)] *= squeeze.unwrap_or(1.0));
    let Mesh { positions, indices, normals, uvs, .. } = whole;
    Ok(Mesh { normals, uvs, ..Mesh::new(Topology::Triangles, positions, indices) })
}
