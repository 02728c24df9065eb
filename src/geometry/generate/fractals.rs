//! The Koch snowflake and fractal terrain.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, dvec3};

use super::sheets::grid;
use super::{Surface, edges};

pub fn snowflake_triangles(steps: i32, is_thick: bool) -> f64 {
    let (sides, front) = (3.0 * 4f64.powi(steps), 5.0 * 4f64.powi(steps) - 2.0);
    if is_thick { 2.0 * (front + sides) } else { front }
}

/// In the XY plane, with its tips at `radius` from the middle.
pub fn snowflake(steps: u32, radius: f64, thickness: f64) -> Surface {
    let mut surface = Surface::default();
    let centre = surface.add_point(DVec3::Z * thickness / 2.0);
    let tips = [0.25, 7.0 / 12.0, 11.0 / 12.0]
        .map(|turn| surface.add_point((DVec2::from_angle(turn * TAU) * radius).extend(thickness / 2.0)));
    let mut outline = Vec::new();
    edges(&tips).for_each(|(from, to)| koch(&mut surface, &mut outline, [centre, from, to], steps));
    if thickness > 0.0 {
        let (front, count) = (surface.clone(), surface.points.len() as u32);
        surface.points.extend(front.points.iter().map(|point| point.with_z(-point.z)));
        front.triangles().for_each(|[a, b, c]| surface.add_face(&[c + count, b + count, a + count]));
        edges(&outline).for_each(|(a, b)| surface.add_face(&[b, a, a + count, b + count]));
    }
    surface
}

/// Fills the space between a point inside and the Koch curve from one corner to the next.
fn koch(surface: &mut Surface, outline: &mut Vec<u32>, [inside, from, to]: [u32; 3], steps: u32) {
    if steps == 0 {
        outline.push(from);
        return surface.add_face(&[inside, from, to]);
    }
    let (start, end) = (surface.points[from as usize], surface.points[to as usize]);
    let (middle, out) = (start.midpoint(end), (end - start).cross(DVec3::Z) * 3f64.sqrt() / 6.0);
    let [left, tip, right, centre] =
        [start.lerp(end, 1.0 / 3.0), middle + out, start.lerp(end, 2.0 / 3.0), middle + out / 3.0]
            .map(|point| surface.add_point(point));
    surface.add_face(&[inside, left, right]);
    surface.add_face(&[left, centre, right]);
    for part in [[inside, from, left], [centre, left, tip], [centre, tip, right], [inside, right, to]] {
        koch(surface, outline, part, steps - 1);
    }
}

/// From -1 to 1. It depends on the place alone, so more steps add detail to the same land.
fn noise(seed: u64, x: u64, z: u64) -> f64 {
    // The finishing step of SplitMix64. Stored seeds rely on it staying the same.
    let mix = |bits: u64| {
        let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    };
    (mix(mix(seed.wrapping_add(0x9e37_79b9_7f4a_7c15)) ^ (x << 32 | z)) >> 11) as f64 / (1u64 << 52) as f64
        - 1.0
}

/// Land from -1 to 1 in X and Z, by the diamond-square method. Each step halves the cells, and moves
/// the new points by `roughness` times as much as the last. Heights run from 0 to 1, after the
/// fraction `sea` of them has been flooded.
pub fn terrain(seed: u64, steps: u32, roughness: f64, sea: f64) -> Surface {
    let cells = 1usize << steps;
    let random = |x: usize, z: usize| noise(seed, (x as u64) << (24 - steps), (z as u64) << (24 - steps));
    let mut heights = vec![vec![0.0; cells + 1]; cells + 1];
    for (x, z) in [(0, 0), (0, cells), (cells, 0), (cells, cells)] {
        heights[z][x] = random(x, z) / 2.0;
    }
    for step in 0..steps {
        let (half, size) = (cells >> (step + 1), roughness.powi(step as i32));
        let (diagonal, straight) = ([(-1, -1), (-1, 1), (1, -1), (1, 1)], [(-1, 0), (1, 0), (0, -1), (0, 1)]);
        for (odd_coordinates, around) in [(2, diagonal), (1, straight)] {
            for z in (0..=cells).step_by(half) {
                for x in (0..=cells).step_by(half).filter(|x| x / half % 2 + z / half % 2 == odd_coordinates)
                {
                    let known = around.iter().filter_map(|&(dx, dz)| {
                        let row = heights.get(z.checked_add_signed(dz * half as isize)?)?;
                        row.get(x.checked_add_signed(dx * half as isize)?)
                    });
                    let (sum, count) =
                        known.fold((0.0, 0.0), |(sum, count), height| (sum + height, count + 1.0));
                    heights[z][x] = sum / count + random(x, z) * size;
                }
            }
        }
    }
    let (low, high) = heights
        .iter()
        .flatten()
        .fold((f64::MAX, f64::MIN), |(low, high), &each| (each.min(low), each.max(high)));
    let shore = low + (high - low) * sea;
    let along = |index: usize| index as f64 / cells as f64 * 2.0 - 1.0;
    let points = heights.iter().enumerate().flat_map(|(z, row)| {
        let point = move |(x, height): (usize, &f64)| {
            dvec3(along(x), ((height - shore) / (high - shore)).max(0.0), -along(z))
        };
        row.iter().enumerate().map(point)
    });
    grid([cells; 2], &points.collect::<Vec<_>>(), false)
}
