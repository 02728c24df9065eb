//! Wavefront OBJ, with its MTL file of materials.

use std::cell::RefCell;

use glam::{Affine3A, DMat3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::model::{Content, Geometry, Model, Paint, Part, Surface, byte, unit};
use super::obj_lines::Lines;
use super::picture::Picture;
use super::text::{Names, Page};
use super::{Neighbours, loss};
use crate::exchange::File;
use crate::exchange::side_files::texture_name;
use crate::geometry::Topology;

/// For faces that have no normals, in a file that asks for smoothing.
const CREASE_ANGLE: f32 = 1.0;

/// Gives the OBJ file, and adds the others to `files`.
pub fn write(model: &Model, stem: &str, files: &mut Vec<File>) -> Result<Vec<u8>, String> {
    // A space would separate two names.
    let library = format!("{}.mtl", stem.replace(char::is_whitespace, "_"));
    let (mut page, mut names) = (Page::default(), Names::default());
    page.line("mtllib ").word(&library);
    let (mut firsts, mut object) = ([1; 3], None);
    for placed in model.flatten()? {
        let Geometry { topology, positions, normals, colors, uvs, .. } = placed.geometry;
        // Shapes in a row that have their name from one node make one object.
        if object.replace(placed.name.map(str::as_ptr)) != Some(placed.name.map(str::as_ptr))
            || placed.name.is_none()
        {
            page.line("o ").word(&names.fresh(placed.name.unwrap_or("Shape")));
        }
        page.line("usemtl Material").integer(placed.surface as u64 + 1);
        for (vertex, &position) in positions.iter().enumerate() {
            page.line("v ").numbers(&placed.matrix.transform_point3(position).to_array());
            if let Some(color) = colors.get(vertex) {
                page.word(" ").bytes(&color[..3]);
            }
        }
        let is_face = *topology == Topology::Triangles;
        let (uvs, normals) = if is_face { (&uvs[..], &normals[..]) } else { (&[][..], &[][..]) };
        uvs.iter().for_each(|uv| _ = page.line("vt ").numbers(&uv.to_array()));
        // The cofactors turn normals as the inverse transpose does, and exist for a singular matrix too.
        let (m, mirrored) = (placed.matrix.matrix3.as_dmat3(), placed.is_mirrored());
        let turn =
            DMat3::from_cols(m.y_axis.cross(m.z_axis), m.z_axis.cross(m.x_axis), m.x_axis.cross(m.y_axis));
        for normal in normals.iter().map(|normal| normal.as_dvec3()) {
            let turned = (turn * normal * if mirrored { -1.0 } else { 1.0 }).normalize_or(normal);
            page.line("vn ").direction(turned.as_vec3());
        }
        for corners in placed.geometry.primitives() {
            page.line(["f", "l", "p"][*topology as usize]);
            for at in 0..corners.len() {
                let index = u64::from(corners[if mirrored { corners.len() - 1 - at } else { at }]);
                page.word(" ").integer(firsts[0] + index);
                if !uvs.is_empty() {
                    page.word("/").integer(firsts[1] + index);
                }
                if !normals.is_empty() {
                    page.word(if uvs.is_empty() { "//" } else { "/" }).integer(firsts[2] + index);
                }
            }
        }
        let counts = [positions.len(), uvs.len(), normals.len()];
        firsts.iter_mut().zip(counts).for_each(|(first, count)| *first += count as u64);
    }
    files.push(File::new(library, materials(model, stem)));
    for (index, picture) in model.pictures.iter().enumerate() {
        files.extend(picture.file(stem, index)?);
    }
    Ok(page.finish())
}

fn materials(model: &Model, stem: &str) -> Vec<u8> {
    let mut page = Page::default();
    for (surface, number) in model.surfaces.iter().zip(1..) {
        page.line("newmtl Material").integer(number);
        page.line("Ka ").bytes(&surface.ambient).line("Kd ").bytes(&surface.diffuse[..3]);
        page.line("Ks ").bytes(&surface.specular).line("Ke ").bytes(&surface.emissive);
        page.line("Ns ").numbers(&[(unit(surface.shininess) * 1280.0).round() / 10.0]);
        page.line("d ").bytes(&surface.diffuse[3..]).line(if surface.lit { "illum 2" } else { "illum 0" });
        if let Some(Paint { picture, .. }) = surface.paint {
            page.line("map_Kd ").word(&model.pictures[picture].name(stem, picture));
        }
        page.line("");
    }
    page.finish()
}

pub fn read(bytes: &[u8], neighbours: Neighbours) -> Result<Model, String> {
    let (mut source, mut model, remarks) = (Lines::new(bytes), Model::default(), RefCell::new(Vec::new()));
    let options = tobj::LoadOptions { single_index: true, ..Default::default() };
    let loaded = tobj::load_obj_buf(&mut source, &options, |path| {
        let name = path.to_string_lossy();
        let several = || name.split_whitespace().map(|name| Some([neighbours(name)?, vec![b'\n']].concat()));
        let bytes =
            neighbours(&name).or_else(|| several().collect::<Option<Vec<_>>>().map(|files| files.concat()));
        let read = bytes.ok_or("is missing".to_string()).and_then(|bytes| {
            tobj::load_mtl_buf(&mut Lines::new(&bytes)).map_err(|cause| format!("is damaged ({cause})"))
        });
        Ok(read.unwrap_or_else(|cause| {
            remarks.borrow_mut().push(format!("The materials are left out, since {name} {cause}."));
            Default::default()
        }))
    });
    let (objects, materials) = loaded.map_err(|cause| {
        let line = source.statements.line;
        use tobj::LoadError::*;
        match cause {
            FaceVertexOutOfBounds
            | FaceTexCoordOutOfBounds
            | FaceNormalOutOfBounds
            | FaceColorOutOfBounds => {
                format!("in the object that ends at line {line}: {cause}")
            }
            _ => format!("line {line}: {cause}"),
        }
    })?;
    model.remarks = remarks.into_inner();
    model.losses.extend(source.has_curves.then_some("free-form curves and surfaces"));
    let mut pictures = FxHashMap::default();
    let materials = materials.unwrap_or_default();
    let surfaces: Vec<_> =
        materials.iter().map(|material| surface(material, &mut model, &mut pictures, neighbours)).collect();
    for pieces in objects.chunk_by(|a, b| a.name == b.name) {
        let mut parts = Vec::new();
        for tobj::Model { mesh, name } in pieces {
            let surface = mesh.material_id.and_then(|index| surfaces.get(index)).cloned().unwrap_or_default();
            for geometry in geometries(mesh).map_err(|cause| format!("{name} {cause}"))? {
                let geometry =
                    Geometry { crease_angle: if source.is_smooth { CREASE_ANGLE } else { 0.0 }, ..geometry };
                let paint = surface.paint.filter(|_| !geometry.uvs.is_empty());
                let surface = model.surface(Surface { paint, ..surface.clone() });
                let content = Content::Shape { geometry: model.geometry(geometry), surface };
                parts.push(Part::new(None, Affine3A::IDENTITY, content));
            }
        }
        let content = match &parts[..] {
            [] => continue,
            [only] => only.content,
            _ => model.group(&parts),
        };
        let name = Some(&*pieces[0].name).filter(|name| *name != "unnamed_object");
        model.root.push(Part::new(name.map(Into::into), Affine3A::IDENTITY, content));
    }
    Ok(model)
}

/// The faces, the lines and the points, as far as there are any.
fn geometries(mesh: &tobj::Mesh) -> Result<Vec<Geometry>, &'static str> {
    if [&mesh.positions, &mesh.normals, &mesh.texcoords]
        .into_iter()
        .flatten()
        .any(|number| !number.is_finite())
    {
        return Err("has a coordinate that is not a number");
    }
    let count = mesh.positions.len() / 3;
    // An attribute that only some corners have is of no use.
    fn complete<T, const N: usize>(numbers: &[f32], count: usize, make: impl Fn([f32; N]) -> T) -> Vec<T> {
        numbers.as_chunks().0.iter().filter(|_| numbers.len() == count * N).copied().map(make).collect()
    }
    let mut kinds: [(Vec<u32>, Vec<u32>); 3] = Default::default();
    let (mut rest, mut sizes) = (&mesh.indices[..], mesh.face_arities.iter());
    while let Some(corners) = rest.split_off(..sizes.next().map_or(3, |&size| size as usize)) {
        let (indices, sizes) = &mut kinds[3 - corners.len().clamp(1, 3)];
        indices.extend(corners);
        sizes.push(corners.len() as u32);
    }
    let kinds = kinds.into_iter().zip([Topology::Triangles, Topology::Lines, Topology::Points]);
    let made =
        kinds.filter(|((indices, _), _)| !indices.is_empty()).map(|((indices, sizes), topology)| Geometry {
            topology,
            positions: complete(&mesh.positions, count, Vec3::from),
            normals: complete(&mesh.normals, count, |normal| Vec3::from(normal).normalize_or(Vec3::Z)),
            colors: complete(&mesh.vertex_color, count, |[r, g, b]| [r, g, b, 1.0].map(byte)),
            uvs: complete(&mesh.texcoords, count, Vec2::from),
            indices,
            sizes,
            ..Geometry::default()
        });
    Ok(made.collect())
}

fn surface(
    material: &tobj::Material,
    model: &mut Model,
    pictures: &mut FxHashMap<String, usize>,
    neighbours: Neighbours,
) -> Surface {
    let plain = Surface::default();
    let paint = material.diffuse_texture.as_deref().map(|statement| {
        let name = texture_name(statement).replace('\\', "/");
        let picture = *pictures.entry(name).or_insert_with_key(|name| {
            let found = neighbours(name)
                .ok_or("it is missing".into())
                .and_then(|file| Picture::imported(file, false));
            let picture = found.unwrap_or_else(|cause| {
                model.remarks.push(format!("The texture {name} cannot be used: {cause}."));
                Picture::Missing(name.clone())
            });
            model.picture(picture)
        });
        Paint { picture, repeat: [!statement.contains("-clamp on"); 2], smooth: true }
    });
    let others = [&material.specular_texture, &material.normal_texture, &material.dissolve_texture];
    model.losses.extend(others.iter().any(|map| map.is_some()).then_some(loss::OTHER_MAPS));
    let clearness = material.unknown_param.get("Tr").and_then(|value| value.parse::<f32>().ok());
    let [r, g, b] = material.diffuse.unwrap_or([if paint.is_some() { 1.0 } else { 0.8 }; 3]);
    let color = |color: Option<[f32; 3]>, otherwise| color.map_or(otherwise, |color| color.map(byte));
    Surface {
        name: Some(material.name.as_str().into()),
        diffuse: [r, g, b, material.dissolve.unwrap_or(1.0 - clearness.unwrap_or(0.0))].map(byte),
        ambient: color(material.ambient, plain.ambient),
        specular: color(material.specular.filter(|_| material.illumination_model != Some(1)), plain.specular),
        emissive: color(material.emissive, plain.emissive),
        shininess: material.shininess.map_or(plain.shininess, |exponent| byte(exponent / 128.0)),
        lit: material.illumination_model != Some(0),
        paint,
        ..plain
    }
}
