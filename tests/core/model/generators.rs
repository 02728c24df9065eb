use std::f64::consts::{PI, TAU};

use glam::{DVec3, Vec3};
use ivlab::document::Document;
use ivlab::edit::Outcome;
use ivlab::edit::model::generators::{self, Generated};
use ivlab::edit::model::recipe::{GENERATORS, Recipe};
use ivlab::edit::model::{Job, most_triangles};
use proptest::prelude::*;

use super::{Measures, assert_close, measure, perform, seeded};
use crate::support::{assert_near, open, replace, text};

/// From `name key=value key=value`.
fn recipe(words: &str) -> Recipe {
    let mut words = words.split(' ');
    let recipe = Recipe::new(words.next().unwrap());
    words
        .map(|pair| pair.split_once('=').unwrap())
        .fold(recipe, |recipe, (key, value)| recipe.with(key, value))
}

fn made(words: &str) -> Measures {
    let mut document = open(&Job::Generate(recipe(words)).run().unwrap());
    assert_eq!(document.diagnostics(), []);
    let measures = measure(&mut document);
    assert!(measures.triangles as f64 <= most_triangles(&recipe(words)).unwrap(), "{words}");
    measures
}

#[track_caller]
fn assert_solid(words: &str, triangles: Option<usize>, area: f64, volume: f64, tolerance: f64) {
    let found = made(words);
    assert!(found.is_watertight, "{words}");
    assert_eq!(found.triangles, triangles.unwrap_or(found.triangles));
    assert_close(found.area, area, tolerance);
    assert_close(found.volume, volume, tolerance);
}

fn refusal(words: &str) -> String {
    Job::Generate(recipe(words)).run().unwrap_err()
}

#[test]
fn the_regular_polyhedra_have_their_textbook_measures() {
    let (r2, r3, r5) = (2f64.sqrt(), 3f64.sqrt(), 5f64.sqrt());
    for (shape, triangles, edge, area, volume) in [
        ("tetrahedron", 4, (8.0f64 / 3.0).sqrt(), r3, r2 / 12.0),
        ("cube", 12, 2.0 / r3, 6.0, 1.0),
        ("octahedron", 8, r2, 2.0 * r3, r2 / 3.0),
        ("dodecahedron", 36, (r5 - 1.0) / r3, 3.0 * (25.0 + 10.0 * r5).sqrt(), (15.0 + 7.0 * r5) / 4.0),
        ("icosahedron", 20, 1.0 / (TAU / 5.0).sin(), 5.0 * r3, 5.0 * (3.0 + r5) / 12.0),
    ] {
        let (words, edge) = (format!("polyhedron shape={shape} radius=2"), edge * 2.0);
        assert_solid(&words, Some(triangles), area * edge.powi(2), volume * edge.powi(3), 1e-4);
    }
}

#[test]
fn spheres_and_the_torus_come_near_their_limits() {
    let (area, volume) = (4.0 * PI, 4.0 * PI / 3.0);
    assert_solid("globe slices=64 stacks=32", Some(2 * 64 * 31), area, volume, 0.005);
    assert_solid("globe slices=4 stacks=2", Some(8), 4.0 * 3f64.sqrt(), 4.0 / 3.0, 1e-4);
    assert_solid("geosphere steps=4", Some(20 * 256), area, volume, 0.003);
    assert_solid("geosphere start=cube steps=4", Some(48 * 64), area, volume, 0.006);
    assert_solid(
        "geosphere start=cube split=centres steps=3 project=off",
        Some(24 * 9),
        8.0,
        8.0 / 27f64.sqrt(),
        1e-3,
    );
    assert_solid("torus radius=2 tube=0.5 around=64 across=48", Some(6144), 4.0 * PI * PI, PI * PI, 0.006);
}

#[test]
fn centre_subdivision_triples_the_faces_and_projects_them() {
    let found = made("geosphere start=tetrahedron split=centres steps=4");
    assert_eq!((found.triangles, found.is_watertight), (4 * 81, true));
    assert!(found.corners.as_flattened().iter().all(|corner| (corner.length() - 1.0).abs() < 2e-4));
}

#[test]
fn formulas_make_surfaces_whose_seams_and_poles_are_joined() {
    let ball = "surface x=sin(v)*cos(u) y=cos(v) z=sin(v)*sin(u) v0=0 v1=pi columns=48 rows=24";
    for words in [ball.into(), format!("{ball} u1=-2*pi")] {
        assert_solid(&words, Some(2 * 48 * 23), 4.0 * PI, 4.0 * PI / 3.0, 0.01);
    }
    let slope = made("heightfield y=x reach=2 cells=3");
    assert_close(slope.area, 16.0 * 2f64.sqrt(), 1e-4);
    assert!(slope.triangles == 18 && slope.corners.iter().all(|&[a, b, c]| (b - a).cross(c - a).y > 0.0));
    let band = Job::Generate(recipe("surface")).run().unwrap();
    assert!(!band.contains("SOLID"));
}

#[test]
fn quadrics_have_their_textbook_measures() {
    assert_solid("quadric A=1 E=1 H=1 J=-1 reach=1.25 cells=30", None, 4.0 * PI, 4.0 * PI / 3.0, 0.01);
    assert_solid("quadric A=-1 E=-1 H=-1 D=0.5 J=0 reach=1.25 cells=40", None, PI, PI / 6.0, 0.02);
    assert_close(made("quadric A=1 E=0 H=1 J=-0.25 cells=24").area, TAU, 0.01);
    assert_close(made("quadric A=1 E=-1 H=1 J=0 cells=24").area, TAU * 2f64.sqrt(), 0.02);
    assert_close(made("quadric A=0 E=0 H=0 G=1 J=0").area, 4.0, 1e-4);
    // Two sheets across the box are the most that the estimate must allow for.
    made("quadric A=1 B=1 C=1 E=1 F=1 H=1 J=-0.03 cells=24");
    made("quadric A=1 B=-1 C=0.1 E=1 F=-0.1 H=0.01 J=-0.03 cells=24");
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_ellipsoid_is_watertight_and_faces_outwards(
        [a, e, h] in [1.5..4.0f64, 1.5..4.0, 1.5..4.0],
        [b, c, f] in [-0.3..0.3f64, -0.3..0.3, -0.3..0.3],
        cells in 12..20,
    ) {
        let found = made(&format!("quadric A={a} B={b} C={c} E={e} F={f} H={h} J=-0.8 cells={cells}"));
        let form = glam::DMat3::from_cols_array(&[a, b, c, b, e, f, c, f, h]);
        prop_assert!(found.is_watertight);
        prop_assert!(found.corners.iter().all(|&[p, q, r]| (q - p).cross(r - p).dot(form * p) > 0.0));
        prop_assert!(found.corners.as_flattened().iter().all(|&p| (p.dot(form * p) - 0.8).abs() < 1e-3));
        assert_close(found.volume, 4.0 / 3.0 * PI * (0.512 / form.determinant()).sqrt(), 0.08);
    }
}

#[test]
fn the_snowflake_has_the_area_and_outline_of_its_series() {
    for steps in 0..5 {
        let area = 27f64.sqrt() / 4.0 * (8.0 - 3.0 * (4.0f64 / 9.0).powi(steps)) / 5.0;
        let outline = 27f64.sqrt() * (4.0f64 / 3.0).powi(steps);
        let words = format!("snowflake steps={steps} thickness=0.5");
        let count = most_triangles(&recipe(&words)).unwrap() as usize;
        assert_solid(&words, Some(count), 2.0 * area + outline / 2.0, area / 2.0, 1e-3);
        assert_close(made(&format!("snowflake steps={steps} thickness=0")).area, area, 1e-3);
    }
}

#[test]
fn sierpinski_solids_lose_volume_by_their_ratio_and_stay_short() {
    for (shape, copies, ratio) in
        [("tetrahedron", 4, 0.5f64), ("octahedron", 6, 0.75), ("cube", 20, 20.0 / 27.0)]
    {
        let [first, third] = [0, 2].map(|steps| made(&format!("sierpinski shape={shape} steps={steps}")));
        let reach =
            |found: &Measures| found.corners.as_flattened().iter().copied().fold(DVec3::ZERO, DVec3::max);
        assert_eq!(third.triangles, first.triangles * copies * copies);
        assert_close(third.volume, first.volume * ratio.powi(2), 1e-3);
        assert!(reach(&third).abs_diff_eq(reach(&first), 1e-3));
    }
    assert!(Job::Generate(recipe("sierpinski steps=8")).run().unwrap().lines().count() < 120);
}

#[test]
fn terrain_follows_its_seed() {
    let land = |words| made(words).corners;
    assert_eq!(land("terrain seed=1 steps=3"), land("terrain seed=1 steps=3"));
    assert_ne!(land("terrain seed=1 steps=3"), land("terrain seed=2 steps=3"));
    let heights: Vec<f64> =
        land("terrain steps=4 height=3").as_flattened().iter().map(|point| point.y).collect();
    assert_eq!(heights.len(), 3 * 2 * 256);
    assert_eq!(heights.iter().fold((9.0, 0.0), |(low, high), &y| (y.min(low), y.max(high))), (0.0, 3.0));
}

#[test]
fn huge_and_wrong_settings_are_refused_with_their_cause() {
    for words in [
        "globe slices=4000000000",
        "geosphere steps=8",
        "geosphere steps=4000000000",
        "quadric cells=100000",
        "torus around=1000 across=251",
        "surface columns=99999999",
        "heightfield cells=501",
        "snowflake steps=8",
        "sierpinski shape=cube steps=4",
        "terrain steps=9",
    ] {
        assert!(refusal(words).ends_with("the limit is 500000."), "{words}");
    }
    for (words, cause) in [
        ("torus around=2", "Around must be a whole number from 3"),
        ("torus radius=nan", "Radius must be a number above 0"),
        ("torus tube=1", "thinner"),
        ("torus tub=1", "`tube`"),
        ("polyhedron shape=ball", "one of tetrahedron"),
        ("blob", "no generator `blob`"),
        ("surface y=sin(u", "In y, at character 6: expected `)`"),
        ("heightfield y=x^0.5", "no finite value where x is -1 and z is 1"),
        ("surface x=0 y=0 z=0 rows=1", "no area"),
        ("quadric E=1 J=1", "No surface"),
    ] {
        assert!(refusal(words).contains(cause), "{}", refusal(words));
    }
}

fn add(document: &mut Document, words: &str) -> Generated {
    let (order, path) = generators::add(document, recipe(words));
    perform(document, |document| order.run(document));
    Generated::around(document, &path).unwrap().unwrap()
}

fn change(document: &mut Document, key: &str, value: &str, discard: bool) -> Outcome {
    let found = Generated::all(document).remove(0).1.unwrap();
    found.regenerate(document, found.recipe.clone().with(key, value), discard)?.run(document)
}

#[test]
fn every_generator_is_found_again_and_writes_the_same_in_any_layout() {
    for generator in &GENERATORS {
        let mut document = open("Separator { Cube { } }");
        let found = add(&mut document, generator.name);
        assert!(generator.settings.iter().all(|setting| found.recipe.get(setting.key) == setting.default));
        let (before, first) = (text(&document).to_string(), &generator.settings[0]);
        perform(&mut document, |document| change(document, first.key, first.default, false));
        assert_eq!(text(&document), before);
        let formatted = ivlab::syntax::format(&before).unwrap().replace('\n', "\r\n");
        let mut document = Document::from_text("a.iv", formatted);
        perform(&mut document, |document| change(document, first.key, first.default, false));
    }
}

#[test]
fn changes_by_hand_are_kept_until_they_are_given_up() {
    let mut document = open("");
    add(&mut document, "globe slices=4 stacks=2");
    replace(&mut document, "translation 0 1 0", "translation 0 7 0");
    perform(&mut document, |document| change(document, "slices", "5", false));
    assert!(document.info().triangles == 10 && text(&document).contains("0 7 0"));
    for (old, new) in
        [("0 -1 0", "0 -2 0"), ("Coordinate3", "# Mine\nCoordinate3"), ("Normal", "Cube { } Normal")]
    {
        replace(&mut document, old, new);
        assert!(change(&mut document, "slices", "6", false).unwrap_err().0.contains("changed by hand"));
        perform(&mut document, |document| change(document, "slices", "6", true));
        assert_eq!(document.info().triangles, 12);
    }
    let found = Generated::all(&mut document).remove(0).1.unwrap();
    perform(&mut document, |document| found.block.detach(document));
    assert!(!text(&document).contains('@') && document.info().triangles == 12);
}

#[test]
fn a_vrml_file_gets_no_inventor_nodes() {
    let mut document = Document::from_text("a.wrl", "#VRML V2.0 utf8\n");
    let (order, _) = generators::add(&mut document, recipe("torus"));
    assert!(order.run(&mut document).unwrap_err().0.contains("the file is VRML"));
}

#[test]
fn a_second_shape_stands_beside_the_first_and_not_in_it() {
    let mut document = open("");
    add(&mut document, "torus");
    assert_eq!(add(&mut document, "polyhedron").block.path.0.len(), 1);
    assert!(!Generated::all(&mut document).remove(0).1.unwrap().block.is_changed_by_hand(&document));
}

#[test]
fn a_result_for_an_older_text_is_dropped() {
    let mut document = open("Cube { }");
    let (order, _) = generators::add(&mut document, recipe("torus"));
    replace(&mut document, "Cube", "Sphere");
    assert!(order.run(&mut document).unwrap_err().0.contains("meanwhile"));
}

#[test]
fn a_control_point_follows_a_drag_under_any_matrix() {
    for (scale, reached) in [("2 3 1", [1.0, 2.0, 3.0]), ("2 3 0", [1.0, 2.0, 0.0])] {
        let mut document = open(&format!("Scale {{ scaleFactor {scale} }}"));
        let points = add(&mut document, "bezier").control_points(&mut document).unwrap();
        perform(&mut document, |document| points.move_to(document, 5, Vec3::new(1.0, 2.0, 3.0)));
        let found = Generated::all(&mut document).remove(0).1.unwrap();
        let moved = found.control_points(&mut document).unwrap().points;
        assert!(moved[5].abs_diff_eq(reached.into(), 0.005), "{}", moved[5]);
        assert_near(moved[6].to_array(), points.points[6].to_array());
        assert!(!found.block.is_changed_by_hand(&document));
    }
}
