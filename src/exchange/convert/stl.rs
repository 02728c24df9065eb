//! STL: binary out, and binary or ASCII in.

use std::io::Cursor;

use glam::{Affine3A, Vec3};
use memchr::memmem;
use rustc_hash::FxHashMap;

use super::model::{Content, Geometry, Model, Part, Surface};
use crate::exchange::format::{is_binary_stl, without_mark};
use crate::geometry::Topology;

pub fn write(model: &Model) -> Result<Vec<u8>, String> {
    let mut triangles = Vec::new();
    for placed in model.flatten()?.iter().filter(|placed| placed.geometry.topology == Topology::Triangles) {
        let Geometry { positions, indices, .. } = placed.geometry;
        let points: Vec<Vec3> =
            positions.iter().map(|&point| placed.matrix.transform_point3(point)).collect();
        let order = if placed.is_mirrored() { [0, 2, 1] } else { [0, 1, 2] };
        triangles.extend(indices.as_chunks::<3>().0.iter().filter_map(|corners| {
            let [a, b, c] = order.map(|corner| points[corners[corner] as usize]);
            // Slicers take a triangle with two equal corners for a fault. A sliver still closes the surface.
            (a != b && b != c && c != a).then(|| stl_io::Triangle {
                normal: stl_io::Normal::new((b - a).cross(c - a).normalize_or_zero().into()),
                vertices: [a, b, c].map(|point| stl_io::Vertex::new(point.into())),
            })
        }));
    }
    if triangles.is_empty() {
        return Err("STL holds only faces, and the scene has none".into());
    }
    let mut bytes = Vec::with_capacity(84 + 50 * triangles.len());
    stl_io::write_stl(&mut bytes, triangles.iter()).map_err(|cause| cause.to_string())?;
    Ok(bytes)
}

pub fn read(bytes: &[u8]) -> Result<Model, String> {
    let mut model = Model::default();
    let mut text = without_mark(bytes).trim_ascii_start();
    if is_binary_stl(bytes) || !text.starts_with(b"solid") || bytes.contains(&0) {
        // The library takes any file that starts with "solid" for text, and many binary ones do.
        let body = bytes.get(80..).filter(|body| body.len() >= 4).ok_or("it is cut short in its header")?;
        add_solid(&mut model, "", [&[0; 80], body].concat())?;
        return Ok(model);
    }
    while let Some(rest) = text.strip_prefix(b"solid") {
        let line_end =
            |from: usize| memchr::memchr2(b'\n', b'\r', &rest[from..]).map_or(rest.len(), |at| from + at);
        let start = line_end(0);
        let end = memmem::find(&rest[start..], b"endsolid").map_or(rest.len(), |at| line_end(start + at));
        let name = String::from_utf8_lossy(rest[..start].trim_ascii());
        let mut solid = [b"solid part", &rest[start..end]].concat();
        // The library knows only line feeds, and passes over empty lines.
        solid.iter_mut().for_each(|byte| *byte = if *byte == b'\r' { b'\n' } else { *byte });
        add_solid(&mut model, &name, solid)?;
        text = rest[end..].trim_ascii_start();
    }
    if !text.is_empty() {
        return Err("what follows `endsolid` is not another solid".into());
    }
    Ok(model)
}

fn add_solid(model: &mut Model, name: &str, bytes: Vec<u8>) -> Result<(), String> {
    let (mut geometry, mut known) = (Geometry::default(), FxHashMap::default());
    let mut source = Cursor::new(bytes);
    for (triangle, number) in
        stl_io::create_stl_reader(&mut source).map_err(|cause| cause.to_string())?.zip(1u64..)
    {
        let triangle = triangle.map_err(|cause| match cause.kind() {
            std::io::ErrorKind::UnexpectedEof => format!("it is cut short in triangle {number}"),
            _ => format!("triangle {number}: {}", cause.to_string().chars().take(120).collect::<String>()),
        })?;
        for vertex in triangle.vertices {
            // Adding zero makes -0 and 0 one.
            let point = Vec3::from(vertex.0) + 0.0;
            if !point.is_finite() {
                return Err(format!("triangle {number} has a corner that is not a number"));
            }
            geometry.indices.push(*known.entry(point.to_array().map(f32::to_bits)).or_insert_with(|| {
                geometry.positions.push(point);
                geometry.positions.len() as u32 - 1
            }));
        }
    }
    if !geometry.indices.is_empty() {
        let content =
            Content::Shape { geometry: model.geometry(geometry), surface: model.surface(Surface::default()) };
        model.root.push(Part::new((!name.is_empty()).then(|| name.into()), Affine3A::IDENTITY, content));
    }
    Ok(())
}
