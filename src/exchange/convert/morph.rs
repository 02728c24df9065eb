//! Meshes whose vertices move, as keyframes to blend between.

use std::rc::Rc;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::model::Model;
use super::{loss, plain};
use crate::geometry::Mesh;

/// The most vertices that all moments together keep.
const MAX_VERTICES: usize = 16_000_000;
/// Viewers hold each keyframe in a layer of a texture, and have only so many.
const MAX_KEYS: usize = 512;
/// How far a blend may stray from the true shape, as a share of the mesh's size.
const TOLERANCE: f32 = 2e-4;
const NORMAL_TOLERANCE: f32 = 0.05;

/// How far each position and each normal is from the geometry's own.
#[derive(Clone)]
pub struct Offsets {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

/// Times, each with its offsets unless the geometry then has its own shape.
pub type Morph = Vec<(f32, Option<Offsets>)>;

/// By geometry, the meshes that have taken its place, by moment. `None` once one does not fit it.
#[derive(Default)]
pub struct Changes {
    meshes: FxHashMap<usize, Option<FxHashMap<usize, Rc<Mesh>>>>,
    vertices: usize,
}

impl Changes {
    pub fn record(&mut self, geometry: usize, first: &Mesh, moment: usize, mesh: &Rc<Mesh>) {
        let track = self.meshes.entry(geometry).or_insert_with(|| Some(FxHashMap::default()));
        let Some(meshes) = track else { return };
        let known = meshes.entry(moment).or_insert_with(|| {
            self.vertices += mesh.positions.len();
            mesh.clone()
        });
        let is_alone = Rc::ptr_eq(known, mesh) || known == mesh;
        let fits = (first.topology, &first.indices, &first.colors, &first.uvs, first.normals.len())
            == (mesh.topology, &mesh.indices, &mesh.colors, &mesh.uvs, mesh.normals.len());
        if !(is_alone && fits && self.vertices <= MAX_VERTICES) {
            *track = None;
        }
    }

    /// Gives the model a morph for each geometry that can have one.
    pub fn finish(self, model: &mut Model) {
        for (geometry, meshes) in self.meshes {
            match meshes.and_then(|meshes| keyframes(model, geometry, &meshes)) {
                Some(morph) => _ = model.morphs.insert(geometry, morph),
                None => _ = model.losses.insert(loss::CHANGING_MESHES),
            }
        }
    }
}

fn keyframes(model: &Model, geometry: usize, meshes: &FxHashMap<usize, Rc<Mesh>>) -> Option<Morph> {
    let own = &model.geometries[geometry];
    let offsets = |mesh: &Rc<Mesh>| {
        let moved = plain::geometry(mesh, None)?.pruned();
        let between = |to: &[Vec3], from: &[Vec3]| to.iter().zip(from).map(|(to, from)| to - from).collect();
        let (positions, normals) =
            (between(&moved.positions, &own.positions), between(&moved.normals, &own.normals));
        (moved.indices == own.indices).then_some(Offsets { positions, normals })
    };
    let frame = |moment| meshes.get(&moment).map_or(Some(None), |mesh| offsets(mesh).map(Some));
    let mut frames: Vec<Option<Offsets>> = (0..model.times.len()).map(frame).collect::<Option<_>>()?;
    let slack = own.bounds.size().length() * TOLERANCE;
    let at = |moment: usize, vertex: usize| {
        let own = |frame: &Offsets| {
            [frame.positions[vertex], frame.normals.get(vertex).copied().unwrap_or_default()]
        };
        frames[moment].as_ref().map_or([Vec3::ZERO; 2], own)
    };
    // A keyframe is needed where the vertices stop going on as they left the last one.
    let (mut keys, mut last) = (vec![0], 0);
    for moment in 2..frames.len() {
        let strays = |vertex| {
            let [first, second, now] = [last, last + 1, moment].map(|moment| at(moment, vertex));
            let miss =
                |kind: usize| first[kind].lerp(second[kind], (moment - last) as f32).distance(now[kind]);
            miss(0) > slack || miss(1) > NORMAL_TOLERANCE
        };
        if (0..own.positions.len()).any(strays) {
            last = moment - 1;
            keys.push(last);
        }
    }
    keys.push(frames.len() - 1);
    let morph: Morph = keys.into_iter().map(|moment| (model.times[moment], frames[moment].take())).collect();
    (morph.len() <= MAX_KEYS && morph.iter().any(|(_, offsets)| offsets.is_some())).then_some(morph)
}
