//! Binary space partitioning: planes that cut a scene's polygons into convex regions, which have a
//! back-to-front order from any point of view.

use glam::{Vec3, Vec4};

use super::{BOX_FACES, Piece};
use crate::geometry::{Aabb, newell};

/// How many faces are tried as the next plane, and on how many polygons each is judged.
const CANDIDATES: usize = 24;
const JURY: usize = 256;

/// Convex.
#[derive(Clone, Debug, PartialEq)]
pub struct Polygon {
    pub corners: Vec<Vec3>,
    pub owner: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Region {
    Leaf(Vec<Polygon>),
    Split(Box<Split>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    /// A point `p` is in front where `plane.dot(p.extend(1)) > 0`.
    pub plane: Vec4,
    /// The part of the plane that lies in the region.
    pub window: Vec<Vec3>,
    /// Behind, with the polygons in the plane itself, and in front.
    pub sides: [Region; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bsp {
    pub root: Region,
    /// How many polygons went in, and how many times one was cut in two.
    pub polygons: usize,
    pub cuts: usize,
    /// The thickness of a plane.
    pub tolerance: f32,
}

fn height(plane: Vec4, point: Vec3) -> f32 {
    plane.dot(point.extend(1.0))
}

/// The part of a convex polygon that is not behind a plane.
fn clip(corners: &[Vec3], plane: Vec4) -> Vec<Vec3> {
    let mut kept = Vec::with_capacity(corners.len() + 1);
    for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let (start, end) = (height(plane, from), height(plane, to));
        kept.extend((start >= 0.0).then_some(from));
        if (start < 0.0) != (end < 0.0) && start != 0.0 && end != 0.0 {
            kept.push(from.lerp(to, start / (start - end)));
        }
    }
    kept
}

impl Bsp {
    pub fn new(pieces: &[Piece], depth: usize) -> Self {
        let (mut polygons, mut bounds) = (Vec::new(), Aabb::EMPTY);
        for &Piece { bounds: own, triangle, owner } in pieces {
            bounds = bounds.union(own);
            let side = |face: [usize; 4]| face.map(|corner| Vec3::from(own.corners()[corner])).to_vec();
            match triangle {
                Some(triangle) => polygons.push(Polygon { corners: triangle.to_vec(), owner }),
                None => polygons.extend(BOX_FACES.map(|face| Polygon { corners: side(face), owner })),
            }
        }
        let tolerance = bounds.min.abs().max(bounds.max.abs()).max_element() * 1e-5;
        let margin = bounds.size().max_element() * 0.04;
        let (min, max) = (bounds.min - margin, bounds.max + margin);
        let wall = |axis: usize| [Vec3::AXES[axis].extend(-min[axis]), (-Vec3::AXES[axis]).extend(max[axis])];
        let mut tree = Self { root: Region::Leaf(Vec::new()), polygons: polygons.len(), cuts: 0, tolerance };
        tree.root = tree.divide(polygons, depth, &Aabb { min, max }, &mut [0, 1, 2].map(wall).concat());
        tree
    }

    /// Whether a polygon reaches behind a plane, and in front of it.
    fn reach(&self, polygon: &Polygon, plane: Vec4) -> [bool; 2] {
        [-1.0, 1.0].map(|sign| polygon.corners.iter().any(|&at| sign * height(plane, at) > self.tolerance))
    }

    /// The plane that parts the polygons most evenly and cuts fewest. The scene's own faces are
    /// tried first. A convex shape lies behind all of its own, so planes across the middle are too.
    fn choose(&self, polygons: &[Polygon]) -> Option<Vec4> {
        let sample = |count: usize| polygons.iter().step_by(polygons.len().div_ceil(count).max(1));
        let own = |polygon: &Polygon| {
            let normal = newell(polygon.corners.iter().copied()).try_normalize()?;
            Some(normal.extend(-normal.dot(polygon.corners[0])))
        };
        let bounds = Aabb::of(polygons.iter().flat_map(|polygon| polygon.corners.iter().copied()));
        let middles = [0, 1, 2].map(|axis| Vec3::AXES[axis].extend(-bounds.center()[axis]));
        // Area counts, not number: else one finely divided ball would draw every plane to itself.
        let weigh = |polygon: &Polygon| newell(polygon.corners.iter().copied()).length() + self.tolerance;
        let jury: Vec<_> = sample(JURY).map(|polygon| (polygon, weigh(polygon))).collect();
        let mut best = (f32::INFINITY, None);
        let faces = sample(CANDIDATES).filter_map(own).map(|plane| (plane, 0.0));
        for (plane, penalty) in faces.chain(middles.map(|plane| (plane, 0.3))) {
            let (mut behind, mut before, mut cut) = (0.0, 0.0, 0.0);
            for &(polygon, weight) in &jury {
                *match self.reach(polygon, plane) {
                    [true, true] => &mut cut,
                    [false, true] => &mut before,
                    _ => &mut behind,
                } += weight;
            }
            let cost = (f32::abs(behind - before) + 1.5 * cut) / (behind + before + cut) + penalty;
            if behind + cut > 0.0 && before + cut > 0.0 && cost < best.0 {
                best = (cost, Some(plane));
            }
        }
        best.1
    }

    /// The region is the part of `room` that is in front of all `walls`.
    fn divide(&mut self, polygons: Vec<Polygon>, depth: usize, room: &Aabb, walls: &mut Vec<Vec4>) -> Region {
        let plane = if depth > 0 && polygons.len() > 1 { self.choose(&polygons) } else { None };
        let Some(plane) = plane else { return Region::Leaf(polygons) };
        let (mut behind, mut before) = (Vec::new(), Vec::new());
        for polygon in polygons {
            match self.reach(&polygon, plane) {
                [true, true] => {
                    self.cuts += 1;
                    behind.push(Polygon { corners: clip(&polygon.corners, -plane), ..polygon });
                    before.push(Polygon { corners: clip(&polygon.corners, plane), ..polygon });
                }
                [false, true] => before.push(polygon),
                _ => behind.push(polygon),
            }
        }
        let (normal, center) = (plane.truncate(), Vec3::from(room.center()));
        let (right, up) = normal.any_orthonormal_pair();
        let foot = center - normal * height(plane, center);
        let sheet = [right, up, -right, -up].map(|way| foot + way * room.size().length()).to_vec();
        let window = walls.iter().fold(sheet, |window, &wall| clip(&window, wall));
        let sides = [(behind, -plane), (before, plane)].map(|(polygons, wall)| {
            walls.push(wall);
            let side = self.divide(polygons, depth - 1, room, walls);
            walls.pop();
            side
        });
        Region::Split(Box::new(Split { plane, window, sides }))
    }

    /// Each split, with its depth from 0.
    pub fn splits(&self) -> Vec<(usize, &Split)> {
        let (mut found, mut pending) = (Vec::new(), vec![(0, &self.root)]);
        while let Some((depth, region)) = pending.pop() {
            if let Region::Split(split) = region {
                found.push((depth, &**split));
                pending.extend(split.sides.iter().map(|side| (depth + 1, side)));
            }
        }
        found
    }

    /// The leaves, furthest first: at each plane, the side without the eye comes before the side
    /// with it. `eye` is homogeneous, so that a parallel view is a direction with 0 as its last number.
    pub fn back_to_front(&self, eye: Vec4) -> Vec<&[Polygon]> {
        let (mut order, mut pending) = (Vec::new(), vec![&self.root]);
        while let Some(region) = pending.pop() {
            match region {
                Region::Leaf(polygons) if polygons.is_empty() => {}
                Region::Leaf(polygons) => order.push(&polygons[..]),
                Region::Split(split) => {
                    let near = usize::from(split.plane.dot(eye) > 0.0);
                    pending.extend([&split.sides[near], &split.sides[1 - near]]);
                }
            }
        }
        order
    }
}
