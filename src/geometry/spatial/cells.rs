//! Octrees and quadtrees. A cell that holds too much is halved along each axis, level by level.

use glam::{BVec3A, Vec3A};

use super::Piece;
use crate::geometry::Aabb;

#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    pub bounds: Aabb,
    /// The indices of the pieces that reach into it.
    pub members: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cells {
    /// By depth. Fewer than were asked for if the next would be empty, or too much.
    pub levels: Vec<Vec<Cell>>,
}

impl Cells {
    /// An octree, or with `whole`, the axis that is never divided, a quadtree. Cells with up to
    /// `capacity` pieces are left whole. It stops before a level of more than `most` cells.
    pub fn new(pieces: &[Piece], whole: Option<usize>, depth: usize, capacity: usize, most: usize) -> Self {
        let bounds = pieces.iter().fold(Aabb::EMPTY, |all, piece| all.union(piece.bounds));
        if bounds.is_empty() {
            return Self::default();
        }
        let bits = |mask: usize| BVec3A::new(mask & 1 != 0, mask & 2 != 0, mask & 4 != 0);
        let fixed = whole.map_or(0, |axis| 1 << axis);
        let side = Vec3A::select(bits(fixed), Vec3A::ZERO, bounds.size()).max_element();
        // Off centre by a little, so that a symmetrical scene's faces do not lie in the cells' walls.
        let square = Aabb { min: bounds.center() - side * 0.503, max: bounds.center() + side * 0.507 };
        let root = Aabb {
            min: Vec3A::select(bits(fixed), bounds.min, square.min),
            max: Vec3A::select(bits(fixed), bounds.max, square.max),
        };
        let members = (0..pieces.len() as u32).collect();
        let mut levels = vec![vec![Cell { bounds: root.union(bounds), members }]];
        let parts: Vec<usize> = (0..8).filter(|part| part & fixed == 0).collect();
        while let Some(last) = levels.last().filter(|_| levels.len() <= depth) {
            let crowded = last.iter().filter(|cell| cell.members.len() > capacity);
            let load: usize = last.iter().map(|cell| cell.members.len()).sum();
            if !(1..=most).contains(&(crowded.clone().count() * parts.len()))
                || load > 4 * pieces.len() + 16 * most
            {
                break;
            }
            let mut next = Vec::new();
            for Cell { bounds, members } in crowded {
                for &part in &parts {
                    let bounds = Aabb {
                        min: Vec3A::select(bits(part), bounds.center(), bounds.min),
                        max: Vec3A::select(bits(part | fixed), bounds.max, bounds.center()),
                    };
                    let inside =
                        members.iter().copied().filter(|&piece| pieces[piece as usize].meets(&bounds));
                    next.push(Cell { bounds, members: inside.collect() });
                }
            }
            levels.push(next);
        }
        Self { levels }
    }
}
