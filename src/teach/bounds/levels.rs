//! The view of hierarchical boxes: each level's tight boxes, and the boxes of boxes beside them.

use super::survey::{LEVEL_PARTS, Part, Survey, Tightener};
use super::{extent, name_of, times};
use crate::document::Document;
use crate::geometry::Aabb;
use crate::teach::level;
use crate::teach::sheet::{Action, Ink, Row, Sheet, count, short};

/// The entries of the list of levels that are no level.
pub const ALL: usize = 0;
pub const SHAPES: usize = 1000;
pub const AROUND: usize = 1001;
/// With more boxes than this, they are drawn finer and without names.
const FEW: usize = 16;

fn entry_of(part: &Part) -> usize {
    if part.is_shape { SHAPES } else { part.path.0.len() }
}

fn ink_of(part: &Part) -> Ink {
    Ink::Level(level::of(part.path.0.len(), !part.is_shape))
}

/// `chosen` is a level, [`ALL`], [`SHAPES`] or [`AROUND`] the selection. Without one, it is the first
/// level that branches. With `nested`, the boxes of boxes are drawn too.
pub fn show(document: &mut Document, chosen: Option<usize>, nested: bool, sheet: &mut Sheet) {
    let (survey, scene) = (Survey::new(document), document.scene());
    let selected = document.selected().cloned().unwrap_or_default();
    let mut tightener = Tightener::default();
    let mut tight = |part: &Part| tightener.around(&survey.root, &part.ordinals);
    let parts = &survey.parts[1..];

    let chain = survey.parts.iter().filter(|part| selected.0.starts_with(&part.path.0));
    let mut growth = Vec::new();
    for (index, part) in chain.rev().enumerate() {
        let own = tight(part);
        let name = if part.path.0.is_empty() { "World".into() } else { name_of(&scene, &part.path) };
        let ratio = times(extent(&part.box_of_boxes(), &own), extent(&own, &own));
        let size = short(&own.size().to_array()).replace(' ', " × ");
        let row = Row::new(ink_of(part), &[&name, &size, &ratio]);
        growth.push(row.leading_to(Action::Select(part.path.clone()), index == 0 && !selected.0.is_empty()));
    }

    let deepest = parts.iter().filter(|part| !part.is_shape).map(entry_of).max().unwrap_or(0);
    let members = |entry: usize| -> Vec<&Part> {
        let is_in = |part: &&Part| match entry {
            ALL => !part.is_shape,
            AROUND => selected.0.starts_with(&part.path.0),
            _ => entry_of(part) == entry,
        };
        parts.iter().filter(is_in).collect()
    };
    let entries: Vec<usize> = (1..=deepest).chain([SHAPES, ALL, AROUND]).collect();
    let branching = (1..=deepest).find(|&level| members(level).len() > 1);
    let chosen = chosen.filter(|chosen| entries.contains(chosen)).or(branching).unwrap_or(SHAPES);
    let mut rows = Vec::new();
    for entry in entries {
        let (ink, name) = match entry {
            ALL => (Ink::Plain, "All groups".into()),
            SHAPES => (Ink::Plain, "Shapes".into()),
            AROUND => (Ink::Plain, "Around the selection".into()),
            level => (Ink::Level(level), format!("Level {level}")),
        };
        let row = Row::new(ink, &[&name, &count(members(entry).len())]);
        rows.push(row.leading_to(Action::Choose(entry), entry == chosen));
    }

    let shown = members(chosen);
    let width = if shown.len() <= 4 * FEW { 2.5 } else { 1.0 };
    let mut boxes: [[Vec<Aabb>; 2]; level::COLORS] = Default::default();
    // Where boxes coincide the later shows, and that should be the outer one.
    for part in shown.iter().rev() {
        let (own, [tights, grown]) =
            (tight(part), &mut boxes[level::of(part.path.0.len(), !part.is_shape) % level::COLORS]);
        tights.push(own);
        grown.extend(nested.then(|| part.box_of_boxes()));
        if shown.len() <= FEW && chosen != ALL && chosen != AROUND {
            sheet.label(own.max.into(), &name_of(&scene, &part.path), ink_of(part));
        }
    }
    for (level, [tights, grown]) in boxes.iter().enumerate().rev() {
        sheet.boxes(sheet.pen(Ink::Level(level), width * 0.8).dashed(), grown);
        sheet.boxes(sheet.pen(Ink::Level(level), width), tights);
    }

    if survey.parts.iter().any(|part| !part.is_complete) {
        sheet
            .caution(&format!("The scene is large, so a level shows at most its first {LEVEL_PARTS} boxes."));
    }
    if tightener.gave_up() {
        sheet.caution("There are too many vertices to measure, so some boxes are not quite tight.");
    }
    sheet.table("Show|>Boxes", rows);
    sheet.headline(Ink::Plain, "From the selection up");
    sheet.table("Part|>Tight box|>Box of boxes", growth);
    sheet.note(
        "A tight box (solid) is measured from the vertices. A box of boxes (dashed) is cheap: it goes around \
         the children's boxes, and so grows with each turn on the way up.",
    );
}
