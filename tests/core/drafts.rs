//! What the page writes into a lesson reads back as what was on the screen.

use std::collections::BTreeMap;

use glam::Vec3;
use ivlab::document::Document;
use ivlab::edit::assist;
use ivlab::geometry::Aabb;
use ivlab::teach::lesson::draft::{self, Screen};
use ivlab::teach::lesson::{Lesson, locate};
use ivlab::traverse::{Camera, Lens};
use proptest::prelude::*;

const TEMPLATE: &str = include_str!("../../assets/new-lesson.md");
const CARTS: &str = "#Inventor V2.1 ascii\nDEF Cart Separator { Cube {} DEF Wheel Separator { Cylinder {} } \
                     USE Wheel Cube {} } USE Cart Sphere {}";

fn read(text: &str) -> Lesson {
    Lesson::read("lesson.md", text, [("carts.iv".into(), CARTS.into())])
}

fn changed(text: &str, (range, insert): (std::ops::Range<usize>, String)) -> String {
    [&text[..range.start], &insert, &text[range.end..]].concat()
}

#[test]
fn the_template_has_no_mistake_with_its_scenes_inside_or_beside_it() {
    let whole = Lesson::read("lesson.md", TEMPLATE, []);
    assert_eq!(whole.verify(), []);
    let text = draft::without_scenes(TEMPLATE);
    assert!(!text.contains("```scene"));
    let apart = Lesson::read("lesson.md", &text, whole.files.clone());
    assert_eq!((apart.verify(), &apart.files, apart.exercises().count()), (Vec::new(), &whole.files, 1));
    assert!(apart.steps.iter().zip(&whole.steps).all(|(a, b)| (&a.body, &a.view) == (&b.body, &b.view)));
}

#[test]
fn each_node_gets_a_name_that_finds_it() {
    let mut document = Document::from_text("carts.iv", CARTS);
    for name in ["Cart", "Cart[2]/Cube[2]", "Wheel[4]", "Wheel[3]/Cylinder", "Sphere"] {
        let path = locate(&mut document, name).unwrap();
        assert_eq!(draft::name_of(&mut document, &path).as_deref(), Some(name));
    }
}

#[test]
fn a_written_view_reads_back_and_spares_the_rest() {
    let mut document = Document::from_text("carts.iv", CARTS);
    let wheel = locate(&mut document, "Wheel[2]").unwrap();
    document.select(Some(wheel));
    document.set_time(1.5);
    let mut camera = Camera::looking_at(Vec3::new(4.0, 3.0, 8.0), Vec3::Y);
    camera.lens = Lens::Orthographic { height: 3.0 };
    let settings =
        BTreeMap::from([("graph.page", "tree"), ("no.key", "1")].map(|(k, v)| (k.into(), v.into())));
    let screen =
        Screen { scene: "carts.iv", camera, is_playing: false, tab: Some("Graph"), settings: &settings };
    let lines = draft::view_lines(&mut document, &screen);

    let lesson = "---\nformat: 1\n---\n# T\n## Bare\nWords.\n## Set\n```step\nid: kept\ntime: play\n```\n\
                  ## Task\n```exercise\nstart: a.iv\ntarget: carts.iv\nhint: Look.\ntab: Mesh\n```\n\
                  ```scene a.iv\nCube {}\n```\n## Last";
    for text in [lesson.to_owned(), lesson.replace('\n', "\r\n")] {
        for (index, scene) in ["carts.iv", "carts.iv", "a.iv", "carts.iv"].into_iter().enumerate() {
            let written = changed(&text, draft::write_view(&text, index, &lines).unwrap());
            assert_eq!(written.contains('\r'), !written.replace("\r\n", "").contains('\n'));
            let (before, after) = (read(&text), read(&written));
            assert_eq!(after.problems, []);
            let (old, new) = (&before.steps[index], &after.steps[index]);
            assert_eq!((&old.id, &old.body, &old.exercise), (&new.id, &new.body, &new.exercise));
            let view = &new.view;
            assert_eq!((view.scene.as_deref(), view.select.as_deref()), (Some(scene), Some("Wheel[2]")));
            assert_eq!((view.time, view.play, view.tab.as_deref()), (1.5, false, Some("Graph")));
            assert_eq!(view.settings.len(), 1);
            let seen = view.camera.unwrap().camera(&Aabb::EMPTY, 1.0);
            assert!(
                seen.forward().distance(camera.forward()) < 0.01 && seen.target().distance(Vec3::Y) < 0.01
            );
            assert!((seen.height_at(1.0) - 3.0).abs() < 0.02);
        }
    }
}

#[test]
fn markdown_gets_none_of_the_helps_for_inventor() {
    let mut document = Document::from_text("carts.iv", CARTS);
    document.insert_text("lesson.md", "A Cub".into());
    assert!(assist::completions(&mut document, "lesson.md", 5).is_none());
    assert_eq!(document.diagnostics(), []);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_draft_is_coloured_in_order_and_takes_a_view(
        parts in prop::collection::vec(
            prop::sample::select(vec![
                "\n", "\r\n", "## é", "# T", "```", "```step", "```scene a", "a: 1", "> ", "  ", "\t", "---", "Cube {",
            ]),
            0..24,
        )
    ) {
        let text = parts.concat();
        let mut done = 0;
        for (span, _) in draft::highlight(&text) {
            prop_assert!(done <= span.start && text.get(span.clone()).is_some(), "{:?}", span);
            done = span.end;
        }
        prop_assert!(draft::without_scenes(&text).len() <= text.len() + 2);
        let change = draft::write_view(&text, 0, &["time: 1".into()]);
        prop_assert!(change.is_none_or(|change| changed(&text, change).contains("time: 1")));
    }
}
