use std::f32::consts::{FRAC_1_SQRT_2, PI, TAU};

use glam::{Vec2, Vec3, Vec4, vec2, vec4};
use proptest::prelude::*;

use super::*;
use crate::geometry::Mesh;

const LINEAR: &[f32] = &[0.0, 0.0, 1.0, 1.0];
const CIRCLE: &[f32] = &[0.0, 0.0, 0.0, 1.0, 1.0, 2.0, 2.0, 3.0, 3.0, 4.0, 4.0, 4.0];

/// The nine control points of the unit circle, anticlockwise from +x.
fn circle() -> Vec<Vec4> {
    let corners = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0)];
    let weight = |x: i8, y: i8| if x * y == 0 { 1.0 } else { FRAC_1_SQRT_2 };
    corners.map(|(x, y)| vec4(x.into(), y.into(), 0.0, 1.0) * weight(x, y)).into()
}

fn sphere() -> Surface {
    let meridian = [0, 1, 2, 3, 4].map(|i| circle()[i]);
    let turn = |m: Vec4| circle().into_iter().map(move |c| vec4(c.x * m.y, c.y * m.y, -m.x * c.w, m.w * c.w));
    let points: Vec<Vec4> = meridian.into_iter().flat_map(turn).collect();
    Surface::new(&points, [9, 5], [CIRCLE, &[0.0, 0.0, 0.0, 1.0, 1.0, 2.0, 2.0, 2.0]]).unwrap()
}

fn square_points() -> [Vec4; 4] {
    [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)].map(|(x, y)| vec4(x, y, 0.0, 1.0))
}

fn square() -> Surface {
    Surface::new(&square_points(), [2, 2], [LINEAR; 2]).unwrap()
}

fn outline(min: Vec2, max: Vec2) -> Vec<Vec2> {
    vec![min, vec2(max.x, min.y), max, vec2(min.x, max.y)]
}

fn reversed(ring: Vec<Vec2>) -> Vec<Vec2> {
    ring.into_iter().rev().collect()
}

#[track_caller]
fn assert_area(mesh: &Mesh, expected: f32, tolerance: f32) {
    let area: f64 = mesh.triangles().map(|[a, b, c]| f64::from((b - a).cross(c - a).length()) / 2.0).sum();
    assert!((area as f32 / expected - 1.0).abs() < tolerance, "the area is {area}, not {expected}");
}

#[test]
fn a_rational_circle_is_round() {
    let points = Curve::new(&circle(), 9, CIRCLE).unwrap().polyline(0.5);
    assert!(points.iter().all(|point| (point.length() - 1.0).abs() < 1e-6));
    let length: f32 = points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
    assert!((length - TAU).abs() < 0.01, "{length}");
}

#[test]
fn an_unclamped_curve_runs_between_its_middle_knots() {
    let points = [0.0, 6.0, 12.0, 18.0].map(|x| vec4(x, 0.0, 0.0, 1.0));
    let mesh = Curve::new(&points, 4, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]).unwrap().mesh(0.5);
    assert_eq!((mesh.bounds.min.x, mesh.bounds.max.x), (6.0, 12.0));
}

#[test]
fn a_sphere_has_its_area_and_outward_normals_even_at_the_poles() {
    let mesh = sphere().mesh(0.5, &[], None).unwrap();
    assert_area(&mesh, 4.0 * PI, 0.01);
    assert!(mesh.positions.iter().zip(&mesh.normals).all(|(point, normal)| point.distance(*normal) < 0.005));
    assert!(mesh.triangles().all(|[a, b, c]| (b - a).cross(c - a).dot(a) > 0.0));
}

#[test]
fn complexity_adds_triangles_only_where_the_surface_bends() {
    let counts = [f32::NAN, 0.5, 9.0].map(|c| sphere().mesh(c, &[], None).unwrap().triangle_count());
    assert!(counts[0] < counts[1] && counts[1] < counts[2] && counts[2] < 100_000, "{counts:?}");
    assert_eq!(square().mesh(1.0, &[], None).unwrap().triangle_count(), 2);
}

#[test]
fn a_crease_stays_sharp_when_trimmed() {
    let row = |y| [vec4(-1.0, y, 0.0, 1.0), vec4(0.0, y, 1.0, 1.0), vec4(1.0, y, 0.0, 1.0)];
    let roof =
        Surface::new(&[row(0.0), row(1.0)].concat(), [3, 2], [&[0.0, 0.0, 0.5, 1.0, 1.0], LINEAR]).unwrap();
    for (trims, share) in [(vec![], 1.0), (vec![outline(vec2(0.4, 0.1), vec2(0.6, 0.9))], 0.16)] {
        let mesh = roof.mesh(0.5, &trims, None).unwrap();
        assert_area(&mesh, share * 8.0_f32.sqrt(), 1e-4);
        for (corners, [a, b, c]) in mesh.indices.chunks(3).zip(mesh.triangles()) {
            let flat = (b - a).cross(c - a).normalize();
            assert!(corners.iter().all(|&i| mesh.normals[i as usize].distance(flat) < 1e-4));
        }
    }
}

#[test]
fn trims_make_holes_and_islands() {
    let ring = |margin: f32| outline(Vec2::splat(margin), Vec2::splat(1.0 - margin));
    let area = |trims: &[Vec<Vec2>], expected| {
        assert_area(&square().mesh(0.5, trims, None).unwrap(), expected, 1e-4)
    };
    area(&[ring(0.1)], 0.64);
    area(&[ring(0.0), reversed(ring(0.2))], 0.64);
    area(&[ring(0.4), ring(0.0), reversed(ring(0.2))], 0.68);
    area(&[reversed(ring(0.25))], 0.75);
    area(&[outline(vec2(-3.0, 0.5), vec2(0.5, 7.0))], 0.25);
}

#[test]
fn a_round_hole_has_its_area() {
    let hole = Curve::new(&circle(), 9, CIRCLE).unwrap().polyline(1.0);
    let hole = hole.iter().rev().map(|point| point.truncate() * 0.25 + 0.5).collect();
    let mesh = square().mesh(0.0, &[outline(Vec2::ZERO, Vec2::ONE), hole], None).unwrap();
    assert_area(&mesh, 1.0 - PI / 16.0, 1e-4);
}

#[test]
fn a_straight_trim_follows_a_curved_surface() {
    let mesh = sphere().mesh(0.5, &[outline(vec2(0.5, 1.0), vec2(2.5, 2.0))], None).unwrap();
    assert_area(&mesh, PI, 0.01);
    assert!(mesh.triangles().all(|[a, b, c]| (a + b + c).length() / 3.0 > 0.99));
}

#[test]
fn texture_coordinates_span_the_domain_or_follow_a_texture_surface() {
    let shifted = Surface::new(&square_points(), [2, 2], [&[2.0, 2.0, 6.0, 6.0]; 2]).unwrap();
    let doubled = Surface::texture(&square_points().map(|p| p.with_w(0.5)), [2, 2], [LINEAR; 2]).unwrap();
    for (mesh, scale) in [(shifted.mesh(0.5, &[], None), 1.0), (square().mesh(0.5, &[], Some(&doubled)), 2.0)]
    {
        let mesh = mesh.unwrap();
        assert!(mesh.positions.iter().zip(&mesh.uvs).all(|(p, uv)| uv.distance(p.truncate() * scale) < 1e-6));
    }
}

#[test]
fn faults_are_named() {
    let fault =
        |counts, knots| Surface::new(&square_points(), counts, [LINEAR, knots]).unwrap_err().to_string();
    assert_eq!(fault([2, 3], LINEAR), "3 control points need from 5 to 6 V knots, but there are 4");
    assert_eq!(fault([0, 2], LINEAR), "the U knots need at least 2 control points, and have 0");
    assert!(fault([2, 2], &[0.0, 1.0, 0.5, 1.0]).contains("index 2"));
    assert!(fault([2, 2], &[0.0, 1.0, 1.0, 2.0]).contains("all equal"));
    assert_eq!(fault([2, 3], &[0.0, 0.0, 1.0, 2.0, 2.0]), "it needs 6 control points, but there are only 4");
    assert_eq!(square().mesh(0.5, &[vec![Vec2::NAN; 3]], None), Err(NurbsError::BadTrim));
    let zigzag = (0..=MAX_TRIM_POINTS).map(|i| Vec2::splat((i % 2) as f32)).cycle().take(2 * MAX_TRIM_POINTS);
    assert_eq!(square().mesh(0.5, &[zigzag.collect()], None), Err(NurbsError::TrimTooLong));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn any_points_and_tangled_trims_give_a_finite_mesh(
        points in prop::collection::vec(prop::array::uniform4(-2..3_i8), 9),
        ring in prop::collection::vec(prop::array::uniform2(-2..9_i8), 0..12),
    ) {
        let points: Vec<Vec4> = points.iter().map(|point| point.map(f32::from).into()).collect();
        let ring = ring.iter().map(|point| Vec2::from(point.map(f32::from)) / 3.0).collect();
        let knots: [&[f32]; 2] = [&[0.0, 0.0, 1.0, 2.0, 2.0], &[0.0, 0.0, 1.0, 2.0, 2.0]];
        let points: Vec<Vec4> = points.iter().map(|point| point.with_w(point.w.abs())).collect();
        let mesh = Surface::new(&points, [3, 3], knots).unwrap().mesh(0.0, &[ring], None).unwrap();
        prop_assert!(mesh.positions.iter().all(|point| point.is_finite()));
        prop_assert!(mesh.normals.iter().copied().all(Vec3::is_normalized));
    }
}
