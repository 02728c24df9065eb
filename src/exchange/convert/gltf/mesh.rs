//! A geometry as a glTF primitive.

use std::collections::BTreeMap;

use gltf::json::accessor::ComponentType::{F32, U16, U32};
use gltf::json::buffer::Target;
use gltf::json::mesh::{Mode, MorphTarget, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;

use super::buffer::Draft;
use super::to_linear;
use crate::exchange::convert::model::{Geometry, unit};
use crate::exchange::convert::morph::{Morph, Offsets};

pub fn primitive(geometry: &Geometry, morph: Option<&Morph>, draft: &mut Draft) -> Primitive {
    const VERTICES: Option<Target> = Some(Target::ArrayBuffer);
    const INDICES: Option<Target> = Some(Target::ElementArrayBuffer);
    let Geometry { topology, positions, normals, colors, uvs, indices, .. } = geometry;
    let points = draft.positions(positions);
    let mut attributes = BTreeMap::from([(Valid(Semantic::Positions), points)]);
    if !normals.is_empty() {
        attributes.insert(Valid(Semantic::Normals), draft.accessor(normals, F32, VERTICES));
    }
    if !colors.is_empty() {
        let wide = |share: f32| (share * 65535.0 + 0.5) as u16;
        let linear: [u16; 256] = std::array::from_fn(|byte| wide(to_linear(unit(byte as u8))));
        let convert = |&[r, g, b, opacity]: &[u8; 4]| {
            [linear[usize::from(r)], linear[usize::from(g)], linear[usize::from(b)], wide(unit(opacity))]
        };
        let colors: Vec<_> = colors.iter().map(convert).collect();
        attributes.insert(Valid(Semantic::Colors(0)), draft.accessor(&colors, U16, VERTICES));
    }
    if !uvs.is_empty() {
        // glTF counts rows from the top.
        let uvs: Vec<_> = uvs.iter().map(|uv| [uv.x, 1.0 - uv.y]).collect();
        attributes.insert(Valid(Semantic::TexCoords(0)), draft.accessor(&uvs, F32, VERTICES));
    }
    let indices = if positions.len() < usize::from(u16::MAX) {
        draft.accessor(&indices.iter().map(|&index| index as u16).collect::<Vec<_>>(), U16, INDICES)
    } else {
        draft.accessor(indices, U32, INDICES)
    };
    let target = |offsets: &Offsets| MorphTarget {
        positions: Some(draft.positions(&offsets.positions)),
        normals: (!normals.is_empty()).then(|| draft.accessor(&offsets.normals, F32, VERTICES)),
        tangents: None,
    };
    let targets =
        morph.map(|morph| morph.iter().filter_map(|(_, offsets)| offsets.as_ref()).map(target).collect());
    let mode = Valid([Mode::Triangles, Mode::Lines, Mode::Points][*topology as usize]);
    Primitive {
        attributes,
        indices: Some(indices),
        mode,
        material: None,
        targets,
        extensions: None,
        extras: None,
    }
}
