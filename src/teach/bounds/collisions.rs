//! Collisions between two parts of a scene: the box test beside the exact one.

use std::ops::Range;
use std::rc::Rc;

use glam::{Affine3A, Vec3};

use super::pieces::{each_triangle, primitives};
use super::{Subject, drawn, is_sound, shape_name};
use crate::document::{Bookmark, Document};
use crate::geometry::Aabb;
use crate::geometry::spatial::{encloses, overlapping_pairs, seam, triangles_meet};
use crate::teach::sheet::{Action, Ink, Row, Sheet, count, edges};
use crate::traverse::{Fragment, Item};

/// The most shapes on a side, and pairs of them.
const SHAPES: usize = 20_000;
const PAIRS: usize = 2000;
/// The work of the exact test, in comparisons of boxes. Moving a triangle into the world and
/// testing two triangles each count for several.
const WORK: usize = 12_000_000;
const MOVE: usize = 8;
const TEST: usize = 40;
/// The most points on the seam of one contact, and pairs to list.
const MARKS: usize = 1200;
const ROWS: usize = 8;

/// The tags of the bookmarks that hold the two parts.
pub const PARTS: [&str; 2] = ["collide.a", "collide.b"];

/// Two shapes whose boxes overlap.
#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    pub ordinals: [u32; 2],
    pub boxes: [Aabb; 2],
    /// Whether the shapes cross, or one is inside the other. `None` if the work ran out first.
    pub touches: Option<bool>,
    /// The ends of the segments along which the surfaces cross.
    pub crossing: Vec<Vec3>,
}

#[derive(Clone, Debug, Default)]
pub struct Collisions {
    pub pairs: Vec<Pair>,
    /// Whether every shape and every pair was looked at.
    pub is_complete: bool,
}

struct Shape {
    item: Item,
    outer: Affine3A,
    ordinal: u32,
    bounds: Aabb,
}

/// The shapes among `ordinals` and outside `except` whose boxes reach into `near`. It stops a
/// little beyond the limit.
fn shapes(root: &Rc<Fragment>, ordinals: &Range<u32>, except: &Range<u32>, near: &Aabb) -> Vec<Shape> {
    let mut found = Vec::new();
    root.walk(Affine3A::IDENTITY, 0, &mut |fragment, outer, first| {
        let (start, end) = (first.max(ordinals.start), ordinals.end.min(first + fragment.instances));
        let is_wanted = start < end && !(except.start <= start && end <= except.end);
        if !is_wanted || found.len() > SHAPES || !fragment.bounds.transformed(outer).overlaps(near) {
            return false;
        }
        for item in &fragment.items {
            let ordinal = first + item.ordinal;
            if ordinals.contains(&ordinal) && !except.contains(&ordinal) && found.len() <= SHAPES {
                let bounds = item.bounds(outer);
                if bounds.overlaps(near) && is_sound(&bounds) {
                    found.push(Shape { item: item.clone(), outer: *outer, ordinal, bounds });
                }
            }
        }
        true
    });
    found
}

fn exact(shapes: [&Shape; 2], work: &mut usize, crossing: &mut Vec<Vec3>) -> Option<bool> {
    *work = work.checked_sub(shapes.iter().map(|shape| MOVE * primitives(&shape.item)).sum())?;
    let surfaces = shapes.map(|shape| {
        let mut surface = Vec::new();
        each_triangle(&shape.item, &shape.outer, &mut |triangle| surface.push(triangle));
        surface
    });
    let [a, b] = &surfaces;
    let boxes = [a, b].map(|surface| surface.iter().map(|&triangle| Aabb::of(triangle)).collect::<Vec<_>>());
    let (mut tests, mut meets, most) = (0, false, *work / TEST);
    let finished = overlapping_pairs(&boxes[0], &boxes[1], work, &mut |first, second| {
        if triangles_meet(&a[first], &b[second]) {
            meets = true;
            crossing.extend(seam(&a[first], &b[second]).into_iter().flatten());
        }
        tests += 1;
        crossing.len() < MARKS && tests < most
    });
    *work = work.saturating_sub(tests * TEST);
    let holds = |outer: usize| {
        shapes[outer].bounds.overlaps(&boxes[1 - outer][0])
            && encloses(&surfaces[outer], surfaces[1 - outer][0][0])
    };
    if meets { Some(true) } else { finished.then(|| holds(0) || holds(1)) }
}

impl Collisions {
    /// Where one part holds the other, the inner one is tested against the rest of the outer.
    pub fn new(root: &Rc<Fragment>, parts: [&Range<u32>; 2]) -> Self {
        let inner = usize::from(parts[1].len() < parts[0].len());
        let near = root.bounds_of(parts[0]).intersection(root.bounds_of(parts[1]));
        let sides = [0, 1]
            .map(|side| shapes(root, parts[side], if side == inner { &(0..0) } else { parts[inner] }, &near));
        let [a, b] = [0, 1].map(|side| sides[side].iter().map(|shape| shape.bounds).collect::<Vec<_>>());
        let (mut pairs, mut work) = (Vec::new(), WORK);
        let finished = overlapping_pairs(&a, &b, &mut { WORK }, &mut |first, second| {
            let (shapes, mut crossing) = ([&sides[0][first], &sides[1][second]], Vec::new());
            let touches = exact(shapes, &mut work, &mut crossing);
            pairs.push(Pair {
                ordinals: shapes.map(|shape| shape.ordinal),
                boxes: [a[first], b[second]],
                touches,
                crossing,
            });
            pairs.len() < PAIRS
        });
        Self { pairs, is_complete: finished && a.len().max(b.len()) <= SHAPES }
    }
}

/// Counts hits while things move. Index 0 is for the box test, and 1 for the exact one.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// A pair of shapes counts once each time that it comes into contact.
    pub hits: [usize; 2],
    /// What a program would count that asked anew at each frame.
    pub frames: [usize; 2],
    touching: [Vec<[u32; 2]>; 2],
    /// The scene that was last counted, and the two parts.
    counted: Option<(Rc<Fragment>, [Range<u32>; 2])>,
}

impl Tally {
    /// A scene counts once, however often it is shown. Other parts start a new count.
    pub fn add(&mut self, root: &Rc<Fragment>, parts: [&Range<u32>; 2], collisions: &Collisions) {
        match &self.counted {
            Some((_, old)) if old.each_ref() != parts => *self = Self::default(),
            Some((last, _)) if Rc::ptr_eq(last, root) => return,
            _ => {}
        }
        self.counted = Some((root.clone(), parts.map(Range::clone)));
        for test in 0..2 {
            let passes = |pair: &&Pair| test == 0 || pair.touches == Some(true);
            let now: Vec<_> = collisions.pairs.iter().filter(passes).map(|pair| pair.ordinals).collect();
            self.hits[test] += now.iter().filter(|pair| !self.touching[test].contains(pair)).count();
            self.frames[test] += usize::from(!now.is_empty());
            self.touching[test] = now;
        }
    }
}

/// Makes the selection one of the two parts. With nothing selected, that part is free again.
pub fn choose(document: &mut Document, side: usize) {
    let path = Subject::selected(document).path;
    document.bookmarks.retain(|mark| mark.tag != PARTS[side]);
    document.bookmarks.extend((!path.0.is_empty()).then_some(Bookmark { tag: PARTS[side], path, number: 0 }));
}

/// Until they are chosen, A is the selection and B is everything else.
pub fn show(document: &mut Document, tally: &mut Tally, sheet: &mut Sheet) {
    let [a, b] =
        PARTS.map(|tag| document.bookmarks.iter().find(|mark| mark.tag == tag).map(|mark| mark.path.clone()));
    let (follows, a) = (a.is_none(), a.or(document.selected().cloned()));
    let (root, parts) = (drawn(document), [a, b].map(|path| Subject::at(document, path.as_ref())));
    let (ranges, inks) = ([&parts[0].ordinals, &parts[1].ordinals], [Ink::Blue, Ink::Violet]);
    let names = [
        if parts[0].path.0.is_empty() {
            "Not chosen yet".into()
        } else if follows {
            format!("{} (the selection)", parts[0].name)
        } else {
            parts[0].name.clone()
        },
        if parts[1].path.0.is_empty() { "Everything else".into() } else { parts[1].name.clone() },
    ];
    let part = |side: usize| Row::new(inks[side], &[["A", "B"][side], &names[side]]);
    sheet.table("Part|", vec![part(0), part(1)]);
    if parts[0].path.0.is_empty() || ranges[0] == ranges[1] {
        return sheet
            .note("Select a part to test it against the rest of the scene, or keep two parts as A and B.");
    }
    let collisions = Collisions::new(&root, ranges);
    tally.add(&root, ranges, &collisions);
    let Collisions { mut pairs, is_complete } = collisions;
    let having = |verdict| pairs.iter().filter(|pair| pair.touches == verdict).count();
    let (hits, false_positives, undecided) = (having(Some(true)), having(Some(false)), having(None));
    match (hits, pairs.len(), undecided) {
        (1.., ..) => sheet.headline(Ink::Bad, "Hit: the shapes touch"),
        (_, 0, _) => sheet.headline(Ink::Good, "Clear: no boxes overlap"),
        (.., 0) => sheet.headline(Ink::Doubtful, "False positive: only the boxes touch"),
        _ => sheet.headline(Ink::Doubtful, "Undecided: the boxes touch"),
    }
    sheet.figures(&[
        (Ink::Plain, pairs.len(), "box overlap|box overlaps"),
        (Ink::Bad, hits, "exact contact|exact contacts"),
        (Ink::Doubtful, false_positives, "false positive|false positives"),
    ]);
    let totals =
        |name, counts: [usize; 2]| Row::new(Ink::Plain, &[name, &count(counts[0]), &count(counts[1])]);
    sheet.table(
        "So far|>Box test|>Exact test",
        vec![totals("Hits", tally.hits), totals("Frames in contact", tally.frames)],
    );
    if !is_complete || undecided > 0 {
        let text = format!(
            "The parts are large, so only {} pairs of shapes were tested.",
            count(hits + false_positives)
        );
        sheet.caution(&text);
    }

    let width = if pairs.len() < 50 { 2.0 } else { 1.0 };
    for side in 0..2 {
        let mut boxes: Vec<Aabb> = pairs.iter().map(|pair| pair.boxes[side]).collect();
        boxes.dedup();
        sheet.boxes(sheet.pen(inks[side], width), &boxes);
        if !parts[side].path.0.is_empty() {
            let around = root.bounds_of(ranges[side]);
            sheet.boxes(sheet.pen(inks[side], 2.5).dashed(), &[around]);
            sheet.label(around.center().with_y(around.max.y).into(), ["A", "B"][side], inks[side]);
        }
    }
    for (touches, ink) in [(false, Ink::Doubtful), (true, Ink::Bad)] {
        let own = pairs.iter().filter(|pair| pair.touches == Some(touches));
        let common: Vec<Aabb> = own.map(|pair| pair.boxes[0].intersection(pair.boxes[1])).collect();
        sheet.fill_boxes(sheet.pen(ink, 1.0).on_top().opacity(if touches { 24 } else { 50 }), &common);
        sheet.overlay.lines(
            sheet.pen(ink, if touches { 1.0 } else { width * 1.5 }).on_top(),
            &edges(&common, &Affine3A::IDENTITY),
        );
    }
    let crossing: Vec<Vec3> = pairs.iter().flat_map(|pair| &pair.crossing).copied().collect();
    sheet.overlay.lines(sheet.pen(Ink::Bad, width * 2.0).on_top(), &crossing);

    if pairs.len() > ROWS {
        sheet.note(&format!("The first {ROWS} pairs of {}:", count(pairs.len())));
    }
    let mut rows = Vec::new();
    while let Some(first) =
        (0..pairs.len()).min_by_key(|&pair| pairs[pair].ordinals).filter(|_| rows.len() < ROWS)
    {
        let pair = pairs.swap_remove(first);
        let (ink, verdict) = match pair.touches {
            Some(true) => (Ink::Bad, "hit"),
            Some(false) => (Ink::Doubtful, "false positive"),
            None => (Ink::Muted, "not tested"),
        };
        let [a, b] = pair.ordinals.map(|ordinal| shape_name(document, ordinal));
        let row = Row::new(ink, &[&a, &b, verdict]);
        rows.push(if follows { row } else { row.leading_to(Action::Shape(pair.ordinals[1]), false) });
    }
    if !rows.is_empty() {
        sheet.table("Shape in A|Shape in B|Exact test", rows);
    }
}
