//! The state's profiles as polylines, which trim NURBS surfaces and bevel Text3.

use glam::{Vec2, Vec3, Vec4};

use super::Input;
use crate::geometry::nurbs::{Curve, MAX_TRIM_POINTS};
use crate::schema::{Field, Kind};
use crate::traverse::Fault;
use crate::traverse::state::{Gathered, Slot};

/// One polyline for each profile and those that continue it. A faulty piece is reported and left out.
pub(super) fn polylines(input: &mut Input) -> Vec<Vec<Vec2>> {
    let mut lines: Vec<Vec<Vec2>> = Vec::new();
    let mut total = 0;
    for profile in input.state.gathered(Slot::Profiles) {
        if lines.is_empty() || profile.node.choice(Field::linkage) != "ADD_TO_CURRENT" {
            lines.push(Vec::new());
        }
        let warning = |field, number, message| Fault::Warning {
            node: profile.node.id,
            field: Some(field),
            number,
            message,
        };
        let piece = control_points(&profile)
            .map_err(|(place, message)| warning(Field::index, Some(place), message))
            .and_then(|points| {
                if profile.node.kind == Kind::LinearProfile || points.is_empty() {
                    return Ok(points
                        .iter()
                        .map(|point| point.truncate() / if point.w == 0.0 { 1.0 } else { point.w })
                        .collect());
                }
                Curve::new(&points, points.len(), profile.node.floats(Field::knotVector))
                    .map(|curve| curve.polyline(input.state.float(Slot::Complexity)))
                    .map_err(|error| {
                        warning(Field::knotVector, None, format!("this profile is left out: {error}"))
                    })
            });
        let piece: Vec<Vec3> = piece.unwrap_or_else(|fault| {
            input.faults.push(fault);
            Vec::new()
        });
        total += piece.len();
        if total > MAX_TRIM_POINTS {
            let message = format!("the profiles are left out: they have more than {MAX_TRIM_POINTS} points");
            input.faults.push(warning(Field::index, None, message));
            return Vec::new();
        }
        if let Some(line) = lines.last_mut() {
            line.extend(piece.iter().map(|point| point.truncate()));
        }
    }
    lines
}

/// The homogeneous points that a profile indexes, or the place of a bad index and what is wrong with it.
fn control_points(&Gathered { node, coordinates, .. }: &Gathered) -> Result<Vec<Vec4>, (usize, String)> {
    let rational = coordinates.is_some_and(|node| node.kind == Kind::ProfileCoordinate3);
    let (floats, arity) =
        (coordinates.map_or(&[][..], |node| node.floats(Field::point)), 2 + usize::from(rational));
    let point = |index: usize| {
        floats.chunks_exact(arity).nth(index).map(|p| Vec4::new(p[0], p[1], 0.0, *p.get(2).unwrap_or(&1.0)))
    };
    let indices = if node.has(Field::index) { node.ints(Field::index) } else { &[] };
    super::nurbs::pick(indices, floats.len() / arity, "profile coordinates", point)
}
