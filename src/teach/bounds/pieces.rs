//! The triangles of a scene in world space, or boxes around them where they are too many.

use std::ops::Range;
use std::rc::Rc;

use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;

use super::is_sound;
use crate::geometry::Aabb;
use crate::geometry::spatial::{Piece, Triangle};
use crate::teach::sheet::{Sheet, count};
use crate::traverse::{Fragment, Item};

/// Up to this many triangles, boxes go around runs of them. Beyond, they go around whole shapes.
const READABLE: u64 = 1_200_000;

/// Each piece's owner is the ordinal of its shape, or of the first of its shapes.
pub struct Pieces {
    pub pieces: Vec<Piece>,
    /// Whether they are the triangles themselves.
    pub are_exact: bool,
}

/// Calls `visit` with each triangle, segment or point of a shape. A billboard is its anchor.
pub fn each_triangle(item: &Item, outer: &Affine3A, visit: &mut dyn FnMut(Triangle)) {
    let (matrix, mesh) = (*outer * Affine3A::from(item.matrix), item.mesh.solid());
    if !is_sound(&item.bounds(outer)) {
        return;
    } else if item.look.billboard {
        return visit([matrix.translation.into(); 3]);
    }
    let at = |index: u32| Vec3::from(matrix.transform_point3a(mesh.positions[index as usize].into()));
    for corners in mesh.indices.chunks_exact(mesh.topology.corners()) {
        visit([corners[0], corners[corners.len() / 2], corners[corners.len() - 1]].map(at));
    }
}

pub fn primitives(item: &Item) -> usize {
    item.mesh.solid().indices.len() / item.mesh.solid().topology.corners()
}

fn boxed(pieces: &[Piece]) -> Piece {
    let bounds = pieces.iter().fold(Aabb::EMPTY, |all, piece| all.union(piece.bounds));
    Piece { bounds, triangle: None, owner: pieces.first().map_or(0, |piece| piece.owner) }
}

impl Pieces {
    /// At most `triangles` triangles, or else about `boxes` boxes.
    pub fn new(root: &Rc<Fragment>, ordinals: &Range<u32>, triangles: usize, boxes: usize) -> Self {
        let (mut pieces, mut total) = (Vec::new(), 0);
        let each = |visit: &mut dyn FnMut(&Item, &Affine3A, u32)| root.each_of(ordinals, |_, _| false, visit);
        if ordinals.len() <= triangles {
            each(&mut |item, _, _| total += primitives(item) as u64);
        }
        let are_exact = ordinals.len() <= triangles && total <= triangles as u64;
        if are_exact {
            each(&mut |item, outer, owner| {
                each_triangle(item, outer, &mut |triangle| pieces.push(Piece::triangle(triangle, owner)));
            });
        } else if ordinals.len() <= boxes / 2 && total <= READABLE {
            let run = (total as usize).div_ceil(boxes);
            each(&mut |item, outer, owner| {
                let mut index = 0_usize;
                each_triangle(item, outer, &mut |triangle| {
                    match pieces.last_mut().filter(|_| !index.is_multiple_of(run)) {
                        Some(last) => last.bounds = last.bounds.union(Aabb::of(triangle)),
                        None => pieces.push(Piece { bounds: Aabb::of(triangle), triangle: None, owner }),
                    }
                    index += 1;
                });
            });
        } else {
            // A power of two fits the runs to scenes that are built by doubling.
            pieces = shape_boxes(root, ordinals, ordinals.len().div_ceil(boxes).next_power_of_two());
            pieces = pieces.chunks((pieces.len() / boxes).max(1)).map(boxed).collect();
        }
        Self { pieces, are_exact }
    }

    pub fn caution(&self, sheet: &mut Sheet) {
        if !self.are_exact {
            let boxes = count(self.pieces.len());
            sheet.caution(&format!("There are too many triangles, so {boxes} boxes around them stand in."));
        }
    }
}

/// A box around each `run` shapes.
fn shape_boxes(root: &Rc<Fragment>, ordinals: &Range<u32>, run: usize) -> Vec<Piece> {
    let (mut pieces, mut shared) = (Vec::new(), FxHashMap::default());
    let runs = |items: &[Item]| {
        let own = |item: &Item| Piece {
            bounds: item.bounds(&Affine3A::IDENTITY),
            triangle: None,
            owner: item.ordinal,
        };
        let boxes: Vec<Piece> = items.iter().map(own).filter(|piece| is_sound(&piece.bounds)).collect();
        boxes.chunks(run).map(boxed).collect::<Vec<_>>()
    };
    root.walk(Affine3A::IDENTITY, 0, &mut |fragment, matrix, first| {
        let end = first + fragment.instances;
        let mut add = |local: &[Piece]| {
            let placed = |piece: &Piece| Piece {
                bounds: piece.bounds.transformed(matrix),
                triangle: None,
                owner: first + piece.owner,
            };
            pieces.extend(local.iter().map(placed).filter(|piece| is_sound(&piece.bounds)));
        };
        if end <= ordinals.start || ordinals.end <= first {
            return false;
        } else if first < ordinals.start || ordinals.end < end {
            let from = |ordinal: u32| fragment.items.partition_point(|item| first + item.ordinal < ordinal);
            add(&runs(&fragment.items[from(ordinals.start)..from(ordinals.end)]));
        } else if fragment.instances as usize <= run {
            add(&[Piece { bounds: fragment.bounds, triangle: None, owner: 0 }]);
            return false;
        } else {
            add(shared.entry(Rc::as_ptr(fragment)).or_insert_with(|| runs(&fragment.items)));
        }
        true
    });
    pieces
}
