//! Frustum culling down the hierarchy, and the view that watches it from outside.

use std::ops::Range;
use std::rc::Rc;

use glam::{Affine3A, Quat, Vec2, Vec3};

use super::survey::{Part, Survey};
use crate::document::Document;
use crate::geometry::Aabb;
use crate::geometry::spatial::{BOX_FACES, Frustum, Verdict};
use crate::overlay::BOX_EDGES;
use crate::teach::sheet::{Ink, Row, Sheet, count, fan};
use crate::traverse::{Camera, Fragment, Item, Lens, Placement};

/// In a scene with more shapes, the draw list's batches are kept or culled whole.
const SHAPES: u32 = 100_000;
/// The most boxes of each kind to draw, and culled shapes to draw as ghosts.
const BOXES: usize = 400;
const GHOSTS: usize = 5000;

/// The camera that culls, which the viewer's own watches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spotlight {
    pub camera: Camera,
    pub near: f32,
    pub far: f32,
}

impl Spotlight {
    pub const ASPECT: f32 = 4.0 / 3.0;

    /// `base` turned left by `turn` and with the view `angle`, both in degrees. It sees as far as
    /// the part `reach` of the way to the back of `bounds`.
    pub fn new(base: Camera, bounds: &Aabb, turn: f32, angle: f32, reach: f32) -> Self {
        let angle = angle.clamp(1.0, 170.0).to_radians();
        let lens = match base.lens {
            Lens::Perspective { .. } => Lens::Perspective { angle },
            Lens::Orthographic { .. } => {
                Lens::Orthographic { height: 2.0 * base.focal_distance * (angle / 2.0).tan() }
            }
        };
        let orientation = base.orientation * Quat::from_rotation_y(turn.to_radians());
        let depth = |corner| (Vec3::from(corner) - base.position).dot(base.forward());
        let back = bounds.corners().map(depth).into_iter().fold(base.focal_distance, f32::max);
        let far = back * reach.clamp(0.06, 2.0);
        Self { camera: Camera { lens, orientation, ..base }, near: back * 0.05, far }
    }

    pub fn frustum(&self) -> Frustum {
        Frustum::new(std::array::from_fn(|corner| {
            let sign = |bit: usize| if corner & bit == 0 { -1.0 } else { 1.0 };
            let distance = if corner & 4 == 0 { self.far } else { self.near };
            let across = Vec2::new(sign(1) * Self::ASPECT, sign(2)) * self.camera.height_at(distance) / 2.0;
            self.camera.position + self.camera.orientation * across.extend(-distance)
        }))
    }
}

/// The shapes on one side of the verdict.
#[derive(Clone, Debug, Default)]
pub struct Share {
    /// In rising order.
    pub ordinals: Vec<Range<u32>>,
    pub shapes: usize,
    pub triangles: u64,
    /// The box of each test that settled some of them.
    pub boxes: Vec<Aabb>,
}

#[derive(Clone, Debug, Default)]
pub struct Culling {
    pub drawn: Share,
    pub culled: Share,
    pub tests: usize,
}

impl Culling {
    pub fn new(survey: &Survey, frustum: &Frustum) -> Self {
        let mut culling = Self::default();
        culling.part(survey, &survey.parts[0], frustum);
        for share in [&mut culling.drawn, &mut culling.culled] {
            share.ordinals.sort_unstable_by_key(|range| range.start);
        }
        culling
    }

    /// Tests one box, and tells whether that settles all that is in it.
    fn settles(
        &mut self,
        frustum: &Frustum,
        bounds: Aabb,
        ordinals: Range<u32>,
        triangles: u64,
        is_leaf: bool,
    ) -> bool {
        self.tests += 1;
        let share = match frustum.judge(&bounds) {
            Verdict::Outside => &mut self.culled,
            Verdict::Partly if !is_leaf => return false,
            _ => &mut self.drawn,
        };
        share.shapes += ordinals.len();
        share.triangles += triangles;
        share.ordinals.push(ordinals);
        share.boxes.push(bounds);
        true
    }

    fn part(&mut self, survey: &Survey, part: &Part, frustum: &Frustum) {
        if self.settles(frustum, part.loose, part.ordinals.clone(), part.triangles, part.is_shape) {
            return;
        } else if part.is_complete {
            return part.children.iter().for_each(|&child| self.part(survey, &survey.parts[child], frustum));
        }
        let Range { start, end } = part.ordinals;
        survey.root.walk(Affine3A::IDENTITY, 0, &mut |fragment, matrix, first| {
            let own = first..first + fragment.instances;
            let is_batch = survey.root.instances > SHAPES && fragment.placements.is_empty();
            let is_inside = start <= own.start && own.end <= end && (own != part.ordinals || is_batch);
            let bounds = fragment.bounds.transformed(matrix);
            if own.end <= start
                || end <= own.start
                || (is_inside && self.settles(frustum, bounds, own, fragment.triangles, is_batch))
            {
                return false;
            }
            for item in fragment.items.iter().filter(|item| part.ordinals.contains(&(first + item.ordinal))) {
                let ordinal = first + item.ordinal;
                self.settles(
                    frustum,
                    item.bounds(matrix),
                    ordinal..ordinal + 1,
                    item.mesh.triangle_count() as u64,
                    true,
                );
            }
            true
        });
    }
}

impl Share {
    /// A scene of these shapes alone, with the ordinals that they had.
    pub fn picture(&self, root: &Rc<Fragment>) -> Rc<Fragment> {
        let mut ranges: Vec<Range<u32>> = Vec::new();
        for range in &self.ordinals {
            match ranges.last_mut().filter(|last| last.end == range.start) {
                Some(last) => last.end = range.end,
                None => ranges.push(range.clone()),
            }
        }
        let from = |ordinal: u32| ranges.get(ranges.partition_point(|range| range.end <= ordinal));
        let (mut items, mut placements) = (Vec::new(), Vec::new());
        root.walk(Affine3A::IDENTITY, 0, &mut |fragment, matrix, first| {
            let end = first + fragment.instances;
            let Some(range) = from(first).filter(|range| range.start < end) else { return false };
            if range.start <= first && end <= range.end {
                placements.push(Placement {
                    matrix: (*matrix).into(),
                    fragment: fragment.clone(),
                    ordinal: first,
                });
                return false;
            }
            for item in &fragment.items {
                let (ordinal, matrix) =
                    (first + item.ordinal, (*matrix * Affine3A::from(item.matrix)).into());
                if from(ordinal).is_some_and(|range| range.start <= ordinal) {
                    items.push(Item { matrix, ordinal, ..item.clone() });
                }
            }
            true
        });
        items.sort_unstable_by_key(|item| item.ordinal);
        Rc::new(Fragment { items, placements, triangles: self.triangles, ..**root })
    }
}

/// Shows what is left of the scene in its place.
pub fn show(document: &mut Document, spotlight: &Spotlight, sheet: &mut Sheet) {
    let (survey, frustum) = (Survey::new(document), spotlight.frustum());
    let Culling { drawn, culled, tests } = Culling::new(&survey, &frustum);

    if culled.shapes <= GHOSTS {
        let pen = sheet.pen(Ink::Muted, 1.0).opacity(70);
        sheet.overlay.ghost(
            pen,
            &culled.picture(&survey.root),
            &(0..survey.root.instances),
            Affine3A::IDENTITY,
        );
    }
    let width = if tests < 200 { 2.0 } else { 1.0 };
    for (share, ink) in [(&culled, Ink::Bad), (&drawn, Ink::Good)] {
        let boxes: Vec<Aabb> =
            share.boxes.iter().step_by(share.boxes.len().div_ceil(BOXES).max(1)).copied().collect();
        sheet.boxes(sheet.pen(ink, width), &boxes);
    }
    let (pen, eye, mut walls) = (sheet.pen(Ink::Blue, 3.0), spotlight.camera.position, Vec::new());
    sheet.lines(pen, &BOX_EDGES.map(|corner| frustum.corners[corner as usize]));
    sheet.lines(
        sheet.pen(Ink::Blue, 1.5),
        &[4, 5, 6, 7].map(|corner| [eye, frustum.corners[corner]]).concat(),
    );
    BOX_FACES.iter().for_each(|face| fan(&face.map(|corner| frustum.corners[corner]), &mut walls));
    sheet.overlay.triangles(pen.opacity(14), &walls);
    sheet.overlay.points(sheet.pen(Ink::Blue, 12.0), &[eye]);
    sheet.label(eye, "Culling camera", Ink::Blue);

    sheet.figures(&[
        (Ink::Good, drawn.shapes, "shape drawn|shapes drawn"),
        (Ink::Bad, culled.shapes, "shape culled|shapes culled"),
        (Ink::Plain, tests, "box test|box tests"),
    ]);
    let row = |ink, name, share: &Share| {
        Row::new(ink, &[name, &count(share.boxes.len()), &count(share.triangles as usize)])
    };
    sheet.table(
        "Verdict|>Boxes|>Triangles",
        vec![row(Ink::Good, "Drawn", &drawn), row(Ink::Bad, "Culled", &culled)],
    );
    if survey.root.instances > SHAPES {
        sheet.caution("The scene is large, so some small groups are drawn or culled whole.");
    }
    if drawn.boxes.len().max(culled.boxes.len()) > BOXES {
        sheet.caution(&format!("At most {BOXES} boxes of each colour are shown. The counts cover all."));
    }
    sheet.note(
        "A group whose box is wholly outside or inside the frustum is settled by one test. Only a box that \
         crosses a wall is opened.",
    );
    sheet.overlay.scene = Some(drawn.picture(&survey.root));
}
