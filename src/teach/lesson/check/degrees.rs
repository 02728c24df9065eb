//! Notices an angle that was typed in degrees, where Inventor takes radians.

use std::f32::consts::TAU;

use crate::document::{Document, Path};
use crate::edit::{Source, number, round};
use crate::schema::{Element, Field};
use crate::syntax::{Node, Value};
use crate::teach::lesson::written::Written;

/// The angles of a node's rotations, as they are written.
fn angles(node: &Node) -> impl Iterator<Item = f32> {
    node.entries.iter().flat_map(|entry| {
        let is_rotation = node.field_type(entry.field).is_some_and(|kind| kind.element == Element::Rotation);
        let stride = if is_rotation { 4 } else { 1 };
        let values: &[f32] = match &entry.value {
            Value::Floats(values) if is_rotation || entry.field == Field::angle => values,
            _ => &[],
        };
        values.iter().copied().skip(stride - 1).step_by(stride)
    })
}

/// Nobody writes more than a whole turn in radians as a round number.
fn looks_like_degrees(angle: f32) -> bool {
    angle.abs() > TAU && angle.abs() <= 720.0 && (angle * 2.0).fract() == 0.0
}

/// The target's own angles that look like degrees, which are therefore meant.
pub fn meant(target: &mut Document) -> Vec<f32> {
    let written = Written::all(&target.scene()).unwrap_or_default();
    written.iter().flat_map(|each| angles(&each.node)).filter(|&angle| looks_like_degrees(angle)).collect()
}

/// A sentence about the first angle that looks like degrees, and the path to its node.
pub fn hint(student: &mut Document, meant: &[f32]) -> Option<(String, Path)> {
    let scene = student.scene();
    let written = Written::all(&scene)?;
    let is_slip = |angle: &f32| looks_like_degrees(*angle) && !meant.contains(angle);
    let (index, angle) = written
        .iter()
        .enumerate()
        .find_map(|(index, each)| Some((index, angles(&each.node).find(is_slip)?)))?;
    let path = Written::path(&written, index);
    let at = scene.locate(&path)?;
    let line = Source::of(student, &at.file).ok()?.line(at.start);
    let (degrees, radians) = (number(angle), number(round(angle.to_radians(), 4)));
    let node = at.node.type_name();
    let words = format!(
        "the angle {degrees} of your {node} in line {line} looks like degrees. \
         Angles are in radians: for {degrees}°, write {radians}."
    );
    Some((words, path))
}
