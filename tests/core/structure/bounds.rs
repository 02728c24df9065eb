//! The bounds views on whole scenes, against a pass over every instance.

use glam::{Affine3A, Vec3};
use ivlab::document::Document;
use ivlab::geometry::Aabb;
use ivlab::geometry::spatial::{Triangle, Verdict};
use ivlab::teach::bounds::collisions::{self, Collisions, Tally};
use ivlab::teach::bounds::culling::{self, Culling, Spotlight};
use ivlab::teach::bounds::pieces::Pieces;
use ivlab::teach::bounds::survey::{Survey, Tightener};
use ivlab::teach::bounds::{levels, trees, volumes};
use ivlab::teach::mesh::{MeshView, Options};
use ivlab::teach::sheet::Sheet;
use ivlab::traverse::{Camera, Item};
use proptest::prelude::*;

use super::{assert_says, cross, nest, point, scene, seeded, select, shown};
use crate::support::{assert_near, instances, open, replace};

fn triangles(item: &Item) -> Vec<Triangle> {
    item.mesh.triangles().map(|corners| corners.map(|corner| item.matrix.transform_point3(corner))).collect()
}

fn roomy(bounds: Aabb) -> Aabb {
    Aabb { min: bounds.min - 1e-3, max: bounds.max + 1e-3 }
}

fn check_boxes(document: &mut Document) {
    let (survey, items, mut tightener) = (Survey::new(document), instances(document), Tightener::default());
    for part in &survey.parts {
        let own = &items[part.ordinals.start as usize..part.ordinals.end as usize];
        let expected = Aabb::of(own.iter().flat_map(triangles).flatten());
        let tight = tightener.around(&survey.root, &part.ordinals);
        assert_near(
            [tight.min.to_array(), tight.max.to_array()].concat(),
            [expected.min.to_array(), expected.max.to_array()].concat(),
        );
        assert!(roomy(part.loose).contains(&tight) && roomy(part.box_of_boxes()).contains(&part.loose));
        assert_eq!(part.triangles, own.iter().map(|item| item.mesh.triangle_count() as u64).sum::<u64>());
        if !part.path.0.is_empty() {
            assert_eq!(document.instance(&part.path).unwrap().ordinals, part.ordinals);
        }
    }
}

fn check_culling(document: &mut Document, eye: Vec3, target: Vec3, angle: f32) {
    let (survey, items) = (Survey::new(document), instances(document));
    let spotlight = Spotlight::new(Camera::looking_at(eye, target), &survey.root.bounds, 0.0, angle, 0.8);
    let (frustum, camera) = (spotlight.frustum(), spotlight.camera);
    let Culling { drawn, culled, .. } = Culling::new(&survey, &frustum);
    let is_kept = |item: &&Item| frustum.judge(&item.bounds(&Affine3A::IDENTITY)) != Verdict::Outside;
    let expected: Vec<u32> = items.iter().filter(is_kept).map(|item| item.ordinal).collect();
    assert_eq!(drawn.ordinals.iter().cloned().flatten().collect::<Vec<_>>(), expected);
    assert_eq!((drawn.shapes, culled.shapes), (expected.len(), items.len() - expected.len()));
    assert_eq!(drawn.triangles + culled.triangles, survey.root.triangles);

    let mut pictured = Vec::new();
    drawn.picture(&survey.root).each_of(&(0..u32::MAX), |_, _| false, |_, _, ordinal| pictured.push(ordinal));
    pictured.sort_unstable();
    assert_eq!(pictured, expected);

    // The camera's own projection agrees with the frustum on each shape's origin.
    for origin in items.iter().map(|item| item.matrix.translation) {
        let in_view =
            camera.project(origin, Spotlight::ASPECT).is_some_and(|at| at.abs().max_element() < 1.0);
        let in_reach = (spotlight.near..spotlight.far).contains(&(origin - eye).dot(camera.forward()));
        assert_eq!(frustum.judge(&Aabb::of([origin])) == Verdict::Inside, in_view && in_reach);
    }
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn tight_boxes_are_those_of_the_vertices(text in scene()) {
        check_boxes(&mut open(&text));
    }

    #[test]
    fn culling_by_groups_keeps_what_culling_each_shape_does(text in scene(), eye in point(12.0), target in point(3.0), angle in 5.0..60.0_f32) {
        check_culling(&mut open(&text), eye, target, angle);
    }

    #[test]
    fn collisions_are_those_of_every_pair_of_triangles(text in scene(), by in point(3.0), turn in point(1.0)) {
        let (by, turn) = (ivlab::edit::numbers(&by.to_array()), ivlab::edit::numbers(&turn.to_array()));
        let probe = format!("Separator {{ Transform {{ translation {by} rotation {turn} 1 }} Cube {{ width 5 }} Cube {{ width 0.2 height 0.2 depth 0.2 }} }}");
        let mut document = open(&format!("{probe} {text}"));
        let (root, items) = (document.picture().root.clone(), instances(&mut document));
        let mut found: Vec<_> = Collisions::new(&root, [&(0..2), &(0..root.instances)]).pairs.iter().map(|pair| (pair.ordinals, pair.touches)).collect();
        found.sort_unstable();
        let mut expected = Vec::new();
        for (a, b) in items[..2].iter().flat_map(|a| items[2..].iter().map(move |b| (a, b))) {
            let (first, second) = (triangles(a), triangles(b));
            // Every shape here is convex, so it holds what is behind all its faces.
            let holds = |outer: &[Triangle], inner: &[Triangle]| outer.iter().all(|&[a, b, c]| (b - a).cross(c - a).dot(inner[0][0] - a) < 0.0);
            let touches = first.iter().any(|&a| second.iter().any(|&b| cross(a, b))) || holds(&first, &second) || holds(&second, &first);
            if a.bounds(&Affine3A::IDENTITY).overlaps(&b.bounds(&Affine3A::IDENTITY)) {
                expected.push(([a.ordinal, b.ordinal], Some(touches)));
            }
        }
        prop_assert_eq!(found, expected);
    }
}

#[test]
fn the_queries_hold_where_the_survey_leaves_parts_out() {
    let mut document = open(&format!("RotationXYZ {{ angle 0.4 }} {}", nest(4)));
    let survey = Survey::new(&mut document);
    assert!(survey.parts.iter().any(|part| !part.is_complete));
    check_boxes(&mut document);
    check_culling(&mut document, Vec3::new(1.0, 2.0, 7.0), Vec3::X, 20.0);

    let Pieces { pieces, are_exact } = Pieces::new(&survey.root, &(100..3000), 1000, 100);
    assert!(!are_exact && pieces.len() < 200);
    for item in &instances(&mut document)[100..3000] {
        assert!(pieces.iter().any(|piece| roomy(piece.bounds).contains(&item.bounds(&Affine3A::IDENTITY))));
    }
}

#[test]
fn a_box_of_boxes_grows_with_each_turn() {
    let turn = "RotationXYZ { axis Z angle 0.7853982 }";
    let mut document =
        open(&format!("DEF outer Separator {{ {turn} DEF inner Separator {{ {turn} Cube {{}} }} }}"));
    select(&mut document, "Cube");
    let (lines, _) = shown(|sheet| levels::show(&mut document, Some(levels::ALL), true, sheet));
    assert_says(
        &lines,
        &["Cube in inner | 2 × 2 × 2 | ×1", "inner | 2 × 2 × 2 | ×4", "World | 2 × 2 × 2 | ×4"],
    );
}

#[test]
fn a_diagonal_needle_wastes_its_aligned_box() {
    let mut document = open("RotationXYZ { axis Z angle 0.7853982 } Cube { width 9 height 1 depth 1 }");
    let (lines, _) = shown(|sheet| volumes::show(&mut document, 0, sheet));
    assert_says(
        &lines,
        &[
            "Axis-aligned box | 50 | ×5.56 | 6",
            "Oriented box | 9 | ×1 | 9",
            "Sphere | 396 | ×43.99 | 4",
            "Convex hull | 9 | ×1 | 24",
        ],
    );
}

#[test]
fn hits_are_counted_as_things_come_into_contact() {
    let mut document = open(
        "DEF palm Sphere {}\nShuttle { translation0 -4 0 0 translation1 4 0 0 speed 1 } DEF bullet Sphere {}",
    );
    select(&mut document, "DEF bullet");
    collisions::choose(&mut document, 0);
    select(&mut document, "DEF palm");
    replace(&mut document, "DEF palm", "Info {} DEF palm");
    let (mut tally, mut lines) = (Tally::default(), Vec::new());
    for frame in 0..=40 {
        document.set_time(f64::from(frame / 2) / 20.0);
        lines = shown(|sheet| collisions::show(&mut document, &mut tally, sheet)).0;
    }
    assert_says(
        &lines,
        &["A | bullet", "Clear: no boxes overlap", "Hits | 2 | 2", "Frames in contact | 6 | 6"],
    );

    replace(&mut document, "-4 0 0", "1.6 1.6 0");
    let (lines, _) = shown(|sheet| collisions::show(&mut document, &mut tally, sheet));
    assert_says(
        &lines,
        &["False positive: only the boxes touch", "Hits | 3 | 2", "bullet | palm | false positive"],
    );
}

/// Shows every view of a document.
fn show_all(document: &mut Document) -> Vec<String> {
    let camera = Camera::looking_at(Vec3::new(1.0, 2.0, 7.0), Vec3::X);
    let spotlight = Spotlight::new(camera, &document.picture().root.bounds, 0.0, 20.0, 1.0);
    let all = |sheet: &mut Sheet| {
        levels::show(document, Some(levels::ALL), true, sheet);
        volumes::show(document, 0, sheet);
        culling::show(document, &spotlight, sheet);
        collisions::show(document, &mut Tally::default(), sheet);
        trees::show_cells(document, None, 2, 0, sheet);
        trees::show_cells(document, Some(1), 2, 4, sheet);
        trees::Partition::default().show(document, &camera, 2, 0, sheet);
        let options = Options { numbers: true, winding: true, normals: true, ..Options::default() };
        let mut mesh = MeshView::default();
        mesh.clicked = Some(Vec3::ZERO);
        mesh.show(document, &camera, options, sheet);
        ivlab::teach::graph::table::Table::default().show(document, sheet);
    };
    shown(all).0
}

#[test]
fn odd_scenes_give_no_odd_numbers() {
    let points = "Coordinate3 { point [ 0 0 0, 1 1 0, 2 2 0 ] }";
    for text in [
        "Info {}".into(),
        "Text2 { string hello } Cube {}".into(),
        "Scale { scaleFactor 0 0 0 } Separator { Cube {} Sphere {} }".into(),
        "Scale { scaleFactor 1 1 0 } Separator { Cube {} Cone {} }".into(),
        "Cone {} Scale { scaleFactor 1e30 1e30 1e30 } Scale { scaleFactor 1e30 1 1 } Cube {}".into(),
        format!("{points} PointSet {{}} LineSet {{}} FaceSet {{}}"),
        format!("{points} LineSet {{}} Cube {{}}"),
        format!("{points} IndexedFaceSet {{ coordIndex [ 0, 1, 9, -1, -1, 0, -1, 0, 1, 2, -1, 1, 1, 1 ] }}"),
        "ShapeKit {} TranslateRadialDragger {} Array { numElements1 3 Cube {} }".to_string(),
    ] {
        let mut document = open(&text);
        for ordinal in 0..3 {
            let path = document.traverse(|traversal, cache| traversal.path_of(cache, ordinal)).flatten();
            document.select(path);
            let lines = show_all(&mut document);
            assert!(
                !lines.iter().any(|line| line.contains("NaN") || line.contains("inf ")),
                "{text}: {lines:#?}"
            );
        }
    }
}

#[test]
fn a_large_scene_says_what_is_left_out() {
    let lines = show_all(&mut open(&nest(6)));
    let stand_ins = lines.iter().filter(|line| line.ends_with("boxes around them stand in."));
    assert_eq!(stand_ins.count(), 4, "the volumes and the three trees");
    assert_says(
        &lines,
        &[
            "The scene is large, so a level shows at most its first 600 boxes.",
            "The scene is large, so some small groups are drawn or culled whole.",
            "Rows 1 to 40 of 262,144",
        ],
    );
}
