//! The scenes in assets/examples.

use std::collections::BTreeSet;
use std::fs;

use ivlab::document::Document;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/examples");

#[derive(serde::Deserialize)]
struct Example {
    file: String,
    title: String,
    about: String,
}

fn read(file: &str) -> String {
    fs::read_to_string(format!("{FOLDER}/{file}")).unwrap()
}

fn index() -> Vec<Example> {
    serde_json::from_str(&read("index.json")).unwrap()
}

#[test]
fn the_index_describes_every_scene() {
    let names = fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let scenes: BTreeSet<String> =
        names.filter(|name| name.ends_with(".iv") || name.ends_with(".wrl")).collect();
    assert!(index().iter().all(|example| !example.title.is_empty() && !example.about.is_empty()));
    assert_eq!(scenes, index().into_iter().map(|example| example.file).collect());
}

/// scripts/thumbnails.sh makes them.
#[test]
fn each_has_a_small_thumbnail_and_there_are_no_others() {
    let mut names = BTreeSet::new();
    for entry in fs::read_dir(format!("{FOLDER}/../thumbnails")).unwrap().map(Result::unwrap) {
        let (name, bytes) = (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap());
        // A picture with nothing in it takes a few hundred bytes.
        assert!((1000..16_000).contains(&bytes.len()) && &bytes[8..12] == b"WEBP", "{name}");
        names.insert(name);
    }
    assert_eq!(names, index().into_iter().map(|example| example.file + ".webp").collect());
}

#[test]
fn each_is_clean_rests_on_the_ground_and_is_in_view_of_its_camera() {
    for Example { file, .. } in index() {
        let text = read(&file);
        assert!(text.lines().all(|line| line.len() < 80), "{file} has a long line");
        let mut document = Document::from_text(&file, text);
        assert_eq!(document.diagnostics(), [], "{file}");
        let bounds = document.info().bounds.unwrap();
        assert!(bounds.min[1].abs() < 0.05, "{file} reaches down to {}", bounds.min[1]);
        let camera = document.draw_list().camera.unwrap();
        let size = glam::Vec2::splat(100.0);
        let mut up_the_picture = (-40..40).map(|y| glam::vec2(-0.2, y as f32 / 50.0));
        assert!(up_the_picture.any(|point| document.pick(&camera, point, size).is_some()), "{file}");
    }
}
