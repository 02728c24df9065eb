//! The views of the trees that divide a scene's space: the octree, the quadtree and the BSP tree.

use std::ops::RangeInclusive;
use std::rc::Rc;

use glam::{Affine3A, Vec3, Vec4};

use super::pieces::Pieces;
use super::{drawn, shape_name};
use crate::document::Document;
use crate::geometry::spatial::{Bsp, Cells, Polygon};
use crate::geometry::{Aabb, Mesh, Rgba, Topology};
use crate::overlay::Pen;
use crate::teach::sheet::{Action, Ink, Row, Sheet, count, edges, fan, ring};
use crate::traverse::{Camera, Fragment, Item, Lens, Look, Material, Sides};

pub const MAX_DEPTH: usize = 6;
/// The most cells on one level.
const CELLS: usize = 16_384;

/// An octree, or with `whole`, the axis that is never divided, a quadtree.
pub fn show_cells(
    document: &mut Document,
    whole: Option<usize>,
    depth: usize,
    capacity: usize,
    sheet: &mut Sheet,
) {
    let (root, depth) = (drawn(document), depth.min(MAX_DEPTH));
    let pieces = Pieces::new(&root, &(0..root.instances), 80_000, 20_000);
    let Cells { levels } = Cells::new(&pieces.pieces, whole, depth, capacity, CELLS);
    let flatten = |mut bounds: Aabb| {
        if let Some(axis) = whole {
            bounds.max[axis] = bounds.min[axis];
        }
        bounds
    };
    let (mut rows, mut crowded) = (Vec::new(), 0);
    for (level, cells) in levels.iter().enumerate() {
        let holding = |range: RangeInclusive<usize>| -> Vec<Aabb> {
            cells
                .iter()
                .filter(|cell| range.contains(&cell.members.len()))
                .map(|cell| flatten(cell.bounds))
                .collect()
        };
        let is_last = level + 1 == levels.len();
        let (empty, leaves) = (holding(0..=0), holding(1..=if is_last { usize::MAX } else { capacity }));
        let most = cells.iter().map(|cell| cell.members.len()).max().unwrap_or(0);
        crowded = most;
        let numbers = [level, cells.len() - empty.len(), empty.len(), most].map(count);
        let row = Row::new(Ink::Level(level), &numbers.each_ref().map(String::as_str));
        rows.push(row.leading_to(Action::Choose(level), is_last));

        // A quadtree lies below the scene, which would hide it. An octree's empty cells would hide the rest.
        let pen = Pen {
            on_top: whole.is_some(),
            ..sheet.pen(Ink::Level(level), if leaves.len() > 400 { 1.0 } else { 2.0 })
        };
        let outlined = if level == 0 {
            holding(0..=usize::MAX)
        } else if whole.is_some() {
            empty
        } else {
            Vec::new()
        };
        sheet.overlay.lines(
            if leaves.len() > 400 { pen.opacity(140) } else { pen },
            &edges(&[outlined, leaves.clone()].concat(), &Affine3A::IDENTITY),
        );
        sheet.fill_boxes(pen.opacity(if whole.is_some() { 20 } else { 14 }), &leaves);
    }
    pieces.caution(sheet);
    if levels.len() <= depth && crowded > capacity {
        sheet.caution(&format!("A depth beyond {} would have too many cells.", levels.len() - 1));
    }
    sheet.table("Depth|>Occupied|>Empty|>Most in a cell", rows);
    let parts = if whole.is_some() { "four" } else { "eight" };
    sheet.note(&format!(
        "A cell that more than {capacity} triangles reach into is cut into {parts}. The others are left whole, so a \
         search passes over empty space in few steps."
    ));
}

/// Keeps a BSP tree while only the camera moves, which is the point of having one.
#[derive(Default)]
pub struct Partition {
    built: Option<(Rc<Fragment>, usize, Pieces, Bsp)>,
    /// The names of shapes, by their ordinals.
    names: rustc_hash::FxHashMap<u32, String>,
}

/// Where a camera looks from, in homogeneous coordinates.
pub fn eye_of(camera: &Camera) -> Vec4 {
    match camera.lens {
        Lens::Perspective { .. } => camera.position.extend(1.0),
        Lens::Orthographic { .. } => (-camera.forward()).extend(0.0),
    }
}

/// From deep blue at the back to yellow at the front.
fn shade(part: f32) -> Rgba {
    let stops = [Vec3::new(62.0, 74.0, 190.0), Vec3::new(30.0, 165.0, 155.0), Vec3::new(250.0, 205.0, 60.0)];
    let color = stops[0].lerp(stops[1], (part * 2.0).min(1.0)).lerp(stops[2], (part * 2.0 - 1.0).max(0.0));
    color.extend(255.0).to_array().map(|channel| channel as u8)
}

impl Partition {
    /// Paints the first `painted` regions from the back, or all of them for 0, in place of the scene.
    pub fn show(
        &mut self,
        document: &mut Document,
        camera: &Camera,
        depth: usize,
        painted: usize,
        sheet: &mut Sheet,
    ) {
        let (root, depth) = (drawn(document), depth.min(MAX_DEPTH));
        if self.built.take_if(|built| !Rc::ptr_eq(&built.0, &root) || built.1 != depth).is_some() {
            self.names.clear();
        }
        let (_, _, pieces, tree) = self.built.get_or_insert_with(|| {
            let pieces = Pieces::new(&root, &(0..root.instances), 40_000, 2000);
            let tree = Bsp::new(&pieces.pieces, depth);
            (root.clone(), depth, pieces, tree)
        });
        let (order, splits) = (tree.back_to_front(eye_of(camera)), tree.splits());
        let mut rows = Vec::new();
        let (mut positions, mut colors) = (Vec::new(), Vec::new());
        for (index, polygons) in order.iter().enumerate() {
            let number = (index + 1).to_string();
            let mut owners: Vec<u32> = polygons.iter().map(|polygon: &Polygon| polygon.owner).collect();
            owners.sort_unstable();
            owners.dedup();
            let name = self.names.entry(owners[0]).or_insert_with(|| shape_name(document, owners[0]));
            let holds = match owners.len() - 1 {
                _ if !pieces.are_exact => format!("{name} and others"),
                0 => name.clone(),
                others => format!("{name} and {} more", count(others)),
            };
            let is_painted = painted == 0 || index < painted;
            let row = Row::new(
                if is_painted { Ink::Plain } else { Ink::Muted },
                &[&number, &holds, &count(polygons.len())],
            );
            let is_last = painted == index + 1;
            rows.push(row.leading_to(Action::Choose(if is_last { 0 } else { index + 1 }), is_last));
            if is_painted {
                let first = positions.len();
                polygons.iter().for_each(|polygon| fan(&polygon.corners, &mut positions));
                colors.resize(positions.len(), shade(index as f32 / (order.len() - 1).max(1) as f32));
                sheet.label(
                    Aabb::of(positions[first..].iter().copied()).center().into(),
                    &number,
                    Ink::Plain,
                );
            }
        }
        for &(level, split) in splits.iter().rev() {
            let (pen, mut ends, mut fill) = (
                sheet.pen(Ink::Level(level + 1), (3.5 - level as f32 * 0.6).max(1.0)),
                Vec::new(),
                Vec::new(),
            );
            ring(&split.window, &mut ends);
            fan(&split.window, &mut fill);
            sheet.lines(pen, &ends);
            if level + 1 == depth {
                sheet.overlay.triangles(pen.opacity(28), &fill);
            }
        }
        sheet.figures(&[
            (Ink::Plain, splits.len(), "plane|planes"),
            (Ink::Plain, order.len(), "region|regions"),
            (Ink::Plain, tree.cuts, "polygon cut|polygons cut"),
        ]);
        pieces.caution(sheet);
        sheet.note(
            "Back to front, from blue to yellow: at each plane, the side away from the eye comes first. Orbit to \
             see the order change, and click a row to paint only that far.",
        );
        sheet.table("Order|Holds|>Polygons", rows);
        sheet.overlay.scene = Some(painting(positions, colors, &root));
    }
}

fn painting(positions: Vec<Vec3>, colors: Vec<Rgba>, scene: &Fragment) -> Rc<Fragment> {
    let indices = (0..positions.len() as u32).collect();
    let mesh = Rc::new(Mesh { colors, ..Mesh::new(Topology::Triangles, positions, indices) });
    let material = Material { diffuse: [u8::MAX; 4], emissive: [36; 4], ..Material::default() };
    let look = Rc::new(Look { sides: Sides::LitFromBoth, ..Look::default() });
    let triangles = mesh.triangle_count() as u64;
    // It comes after the scene's own instances, so that no selection tints it.
    let (ordinal, bounds) = (scene.instances, scene.bounds);
    let item =
        (triangles > 0).then_some(Item { matrix: glam::Affine3::IDENTITY, material, mesh, look, ordinal });
    Rc::new(Fragment {
        instances: ordinal + 1,
        triangles,
        items: item.into_iter().collect(),
        bounds,
        ..Fragment::default()
    })
}
