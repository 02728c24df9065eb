//! Surfaces that are a grid of points, each a function of two numbers.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, dvec2, dvec3};

use super::{Surface, Welder};

/// Samples a function whose two arguments run from 0 to 1. Where the border meets itself, as at a seam
/// or a pole, it is joined. The front is the side of the cross product of the two derivatives, or the
/// outside if the surface is closed. The error is where the function is not finite.
pub fn sheet(steps: [usize; 2], point: &mut dyn FnMut(DVec2) -> DVec3) -> Result<Surface, DVec2> {
    let places =
        places(steps).map(|(place, _)| Some(point(place)).filter(|point| point.is_finite()).ok_or(place));
    Ok(grid(steps, &places.collect::<Result<Vec<_>, _>>()?, false))
}

/// Row by row, with whether each lies on the border.
fn places([columns, rows]: [usize; 2]) -> impl Iterator<Item = (DVec2, bool)> {
    (0..=rows).flat_map(move |row| {
        (0..=columns).map(move |column| {
            let place = dvec2(column as f64 / columns as f64, row as f64 / rows as f64);
            (place, row % rows == 0 || column % columns == 0)
        })
    })
}

/// With `flat`, each cell is known to lie in one plane, and stays one face.
pub(super) fn grid(steps: [usize; 2], points: &[DVec3], flat: bool) -> Surface {
    let (low, high) =
        points.iter().fold((DVec3::MAX, DVec3::MIN), |(low, high), &point| (low.min(point), high.max(point)));
    // Formulas are worked out in single precision, so their seams meet less exactly.
    let tolerance = if flat { 1e-12 } else { 2e-6 } * low.abs().max(high.abs()).max_element();
    let (mut surface, mut welder) = (Surface::default(), Welder::new(tolerance));
    let index = |((_, on_border), &point)| match on_border {
        true => welder.index(&mut surface, point),
        false => surface.add_point(point),
    };
    let indices: Vec<u32> = places(steps).zip(points).map(index).collect();
    let rows: Vec<&[u32]> = indices.chunks(steps[0] + 1).collect();
    for pair in rows.windows(2) {
        for column in 0..steps[0] {
            let [a, b, c, d] = [pair[0][column], pair[0][column + 1], pair[1][column + 1], pair[1][column]];
            if flat {
                surface.add_face(&[a, b, c, d]);
            } else {
                surface.add_face(&[a, b, c]);
                surface.add_face(&[a, c, d]);
            }
        }
    }
    if surface.open_edges() == 0 {
        surface.face_outwards();
    }
    surface
}

/// Turns a profile, which gives the distance from the Y axis and the height, about that axis.
fn revolved(steps: [usize; 2], profile: impl Fn(f64) -> DVec2) -> Surface {
    let point = |(place, _): (DVec2, bool)| {
        let (profile, (sin, cos)) = (profile(place.y), (place.x * TAU).sin_cos());
        dvec3(profile.x * sin, profile.y, profile.x * cos)
    };
    grid(steps, &places(steps).map(point).collect::<Vec<_>>(), true)
}

/// The unit sphere, cut along circles of longitude and latitude.
pub fn globe(slices: usize, stacks: usize) -> Surface {
    revolved([slices, stacks], |up| DVec2::from_angle((up - 0.5) * PI))
}

/// A tube around a circle that lies about the Y axis.
pub fn torus(radius: f64, tube: f64, around: usize, across: usize) -> Surface {
    revolved([around, across], |turn| DVec2::X * radius + DVec2::from_angle(turn * TAU) * tube)
}
