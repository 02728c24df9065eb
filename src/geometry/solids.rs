//! Union, intersection and difference of closed meshes.

use glam::{DVec3, Vec3};

use super::Rgba;
use super::generate::{Surface, Welder};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Operation {
    Union,
    Intersection,
    /// The first operand without all the others.
    Difference,
}

/// Triangles with a colour each. Corners at the same place need not be the same point.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Shell {
    pub points: Vec<[f32; 3]>,
    pub corners: Vec<u32>,
    pub colors: Vec<Rgba>,
}

/// The union of some shells. Those that are open must close each other.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Operand {
    /// What to call it in a message.
    pub name: String,
    pub shells: Vec<Shell>,
}

/// Triangles, and the colour of each.
#[derive(Clone, Debug, Default)]
pub struct Painted {
    pub surface: Surface,
    pub colors: Vec<Rgba>,
}

impl Painted {
    fn welded(shells: &[&Shell]) -> Self {
        let points =
            || shells.iter().flat_map(|shell| &shell.points).map(|&point| Vec3::from(point).as_dvec3());
        let reach = points().map(DVec3::abs).fold(DVec3::ZERO, DVec3::max).max_element();
        let (mut painted, mut welder) = (Self::default(), Welder::new(reach * 5e-7));
        for shell in shells {
            for (corners, &color) in shell.corners.as_chunks::<3>().0.iter().zip(&shell.colors) {
                let [a, b, c] = corners.map(|corner| {
                    let point = shell.points.get(corner as usize).copied().unwrap_or_default();
                    welder.index(&mut painted.surface, Vec3::from(point).as_dvec3())
                });
                if a != b && b != c && c != a {
                    painted.surface.add_face(&[a, b, c]);
                    painted.colors.push(color);
                }
            }
        }
        painted
    }
}

impl Operand {
    /// Closed and facing outwards.
    pub fn bodies(&self) -> Result<Vec<Painted>, String> {
        let (mut bodies, mut open) = (Vec::new(), Vec::new());
        for shell in &self.shells {
            let body = Painted::welded(&[shell]);
            if body.surface.open_edges() == 0 { bodies.push(body) } else { open.push(shell) }
        }
        if !open.is_empty() {
            let body = Painted::welded(&open);
            let edges = body.surface.open_edges();
            if edges > 0 {
                return Err(format!(
                    "{} is an open mesh, so it has no inside: at {edges} edges it ends, or its faces disagree \
                     about which side is out.",
                    self.name
                ));
            }
            bodies.push(body);
        }
        bodies.iter_mut().for_each(|body| body.surface.face_outwards());
        Ok(bodies)
    }
}

/// Each face of the result keeps the colour of the face that it is a part of.
#[cfg(feature = "solids")]
pub fn combine(operation: Operation, operands: &[Operand]) -> Result<Painted, String> {
    use manifold_rust::manifold::Manifold;
    use manifold_rust::types::{BooleanEngine, Error, MeshGL64, OpType};
    use rustc_hash::FxHashMap;

    // The library tells of each face which numbered run of the input it came from.
    let mut run_colors: FxHashMap<u32, Rgba> = FxHashMap::default();
    let mut import = |body: &Painted| {
        let mut faces: Vec<_> = body.colors.iter().zip(body.surface.triangles()).collect();
        faces.sort_by_key(|face| face.0);
        let vert_properties = body.surface.points.iter().flat_map(DVec3::to_array).collect();
        let mut mesh = MeshGL64 { num_prop: 3, vert_properties, ..MeshGL64::default() };
        for run in faces.chunk_by(|a, b| a.0 == b.0) {
            let id = Manifold::reserve_ids(1);
            run_colors.insert(id, *run[0].0);
            mesh.run_original_id.push(id);
            mesh.run_index.push(mesh.tri_verts.len() as u64);
            mesh.tri_verts.extend(run.iter().flat_map(|face| face.1.map(u64::from)));
        }
        mesh.run_index.push(mesh.tri_verts.len() as u64);
        Manifold::from_mesh_gl64_robust(&mesh)
    };
    let fold = |solids: Vec<Manifold>, operation: OpType| {
        let join = |a: Manifold, b: Manifold| a.boolean_with_engine(&b, operation, BooleanEngine::Auto);
        solids.into_iter().reduce(join).unwrap_or_else(Manifold::empty)
    };
    let bodies = operands.iter().map(Operand::bodies).collect::<Result<Vec<_>, _>>()?;
    let solids =
        bodies.iter().map(|bodies| fold(bodies.iter().map(&mut import).collect(), OpType::Add)).collect();
    let result = fold(
        solids,
        match operation {
            Operation::Union => OpType::Add,
            Operation::Intersection => OpType::Intersect,
            Operation::Difference => OpType::Subtract,
        },
    );
    if result.status() != Error::NoError {
        return Err(format!("These shapes cannot be combined ({:?}).", result.status()));
    }
    let (mesh, mut painted) = (result.get_mesh_gl64(-1), Painted::default());
    painted.surface.points =
        mesh.vert_properties.chunks((mesh.num_prop as usize).max(3)).map(DVec3::from_slice).collect();
    for (id, ends) in mesh.run_original_id.iter().zip(mesh.run_index.windows(2)) {
        let corners = mesh.tri_verts.get(ends[0] as usize..ends[1] as usize).unwrap_or_default();
        for &[a, b, c] in corners.as_chunks().0.iter().filter(|[a, b, c]| a != b && b != c && c != a) {
            painted.surface.add_face(&[a, b, c].map(|corner| corner as u32));
            painted.colors.push(run_colors.get(id).copied().unwrap_or([204, 204, 204, 255]));
        }
    }
    Ok(painted)
}
