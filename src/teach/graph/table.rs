//! The scene with no hierarchy at all: a row for each instance, with its symbol and its placing.

use std::ops::Range;

use glam::{Affine3A, Mat3, Quat, Vec3};

use crate::document::Document;
use crate::scene::{Path, Step};
use crate::syntax::Node;
use crate::teach::bounds::{drawn, name_of};
use crate::teach::sheet::{Action, Ink, PAGE, Row, Sheet, count, short};
use crate::traverse::{Item, Observer, State, Visit};

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub path: Path,
    pub matrix: Affine3A,
}

struct Lister {
    ordinals: Range<u32>,
    steps: Vec<Step>,
    entries: Vec<Entry>,
}

impl Observer for Lister {
    fn may_skip(&mut self, _: &Node, _: Range<usize>, ordinals: Range<u32>) -> bool {
        ordinals.end <= self.ordinals.start
    }

    fn enter(&mut self, visit: &Visit, _: &State) -> bool {
        self.steps.push(visit.step());
        true
    }

    fn shape(&mut self, _: &Node, state: &State, _: &Item, ordinal: u32) {
        if self.ordinals.contains(&ordinal) {
            self.entries.push(Entry { path: Path(self.steps.clone()), matrix: state.matrix });
        }
    }

    fn leave(&mut self, visit: &Visit, _: &State) -> bool {
        self.steps.pop();
        visit.ordinal < self.ordinals.end
    }
}

pub fn entries(document: &mut Document, ordinals: Range<u32>) -> Vec<Entry> {
    let mut lister = Lister { ordinals, steps: Vec::new(), entries: Vec::new() };
    document.traverse(|traversal, cache| traversal.observe(cache, &mut lister));
    lister.entries
}

/// The scale and then the rotation that make up a matrix. `None` for one that shears.
pub fn scale_and_rotation(matrix: &Affine3A) -> Option<(Vec3, Quat)> {
    let axes = Mat3::from(matrix.matrix3);
    // A flattened axis has no direction of its own, so the longest ones decide the rotation.
    let longest = Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length()).max_position();
    let [first, second, third] = [0, 1, 2].map(|step| axes.col((longest + step) % 3));
    let first = first.normalize_or(Vec3::AXES[longest]);
    let across =
        if second.length() >= third.length() { first.cross(second).cross(first) } else { third.cross(first) };
    let second = across.try_normalize().unwrap_or_else(|| first.any_orthonormal_vector());
    let mut units = [first, second, first.cross(second)];
    units.rotate_right(longest);
    let turn = Mat3::from_cols(units[0], units[1], units[2]);
    let scale = Vec3::from([0, 1, 2].map(|axis| turn.col(axis).dot(axes.col(axis))));
    let is_whole = (turn * Mat3::from_diagonal(scale)).abs_diff_eq(axes, scale.abs().max_element() * 1e-4);
    is_whole.then(|| (scale, Quat::from_mat3(&turn)))
}

/// The page that the table shows, which turns to each new selection.
#[derive(Default)]
pub struct Table {
    pub page: usize,
    selected: Option<Path>,
}

impl Table {
    pub fn show(&mut self, document: &mut Document, sheet: &mut Sheet) {
        let (total, scene, selected) =
            (drawn(document).instances as usize, document.scene(), document.selected().cloned());
        if std::mem::replace(&mut self.selected, selected.clone()) != selected
            && let Some(instance) = selected.as_ref().and_then(|path| document.instance(path))
            && !(self.page * PAGE < instance.ordinals.end as usize
                && (instance.ordinals.start as usize) < (self.page + 1) * PAGE)
        {
            self.page = instance.ordinals.start as usize / PAGE;
        }
        sheet.note("Each instance is a symbol and its world matrix M = T R S. Nothing says which parts move together.");
        let ordinals = sheet.page(self.page, total);
        let mut rows = Vec::new();
        for (ordinal, Entry { path, matrix }) in
            ordinals.clone().zip(entries(document, ordinals.start as u32..ordinals.end as u32))
        {
            let (scale, rotation) =
                scale_and_rotation(&matrix).map_or(("sheared".into(), "–".into()), |(scale, turn)| {
                    let (axis, angle) = if turn.w < 0.0 { -turn } else { turn }.to_axis_angle();
                    let is_even = scale.max_element() - scale.min_element() < scale.max_element() * 1e-4;
                    let about = short(&axis.to_array().map(|part| crate::edit::round(part, 2)))
                        .replace(' ', "\u{a0}");
                    let rotation = if angle < 1e-3 {
                        "0°".into()
                    } else {
                        format!("{}° about {about}", short(&[angle.to_degrees()]))
                    };
                    (short(&scale.to_array()[..if is_even { 1 } else { 3 }]), rotation)
                });
            let cells = [
                &count(ordinal + 1),
                &name_of(&scene, &path),
                &scale,
                &rotation,
                &short(&matrix.translation.to_array()),
            ];
            let is_current = selected.as_ref().is_some_and(|selected| path.0.starts_with(&selected.0));
            rows.push(
                Row::new(Ink::Plain, &cells.map(String::as_str)).leading_to(Action::Select(path), is_current),
            );
        }
        sheet.table("#|Symbol|Scale|Rotation|Translation", rows);
    }
}
