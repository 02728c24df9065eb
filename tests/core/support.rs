//! Short ways to ask about a scene.

use ivlab::document::{Document, Info};
use ivlab::traverse::Item;

pub const HEADER: &str = "#Inventor V2.1 ascii\n";

pub fn open(body: &str) -> Document {
    let header = if body.starts_with('#') { "" } else { HEADER };
    Document::from_text("scene.iv", format!("{header}{body}"))
}

pub fn text(document: &Document) -> &str {
    document.text(document.main()).unwrap().as_str()
}

/// Replaces the first `old` as typing would.
pub fn replace(document: &mut Document, old: &str, new: &str) {
    let start = text(document).find(old).unwrap();
    assert!(document.edit("scene.iv", start..start + old.len(), new));
}

/// Each diagnostic as `line:column severity: message; hint`.
pub fn messages(document: &mut Document) -> Vec<String> {
    let line = |found| {
        let json = serde_json::to_value(found).unwrap();
        format!(
            "{}:{} {}: {}",
            json["line"],
            json["column"],
            json["severity"].as_str().unwrap(),
            json["message"].as_str().unwrap()
        )
    };
    document.diagnostics().iter().map(line).collect()
}

/// The measurements of a scene that has no diagnostics.
#[track_caller]
pub fn info(body: &str) -> Info {
    let mut document = open(body);
    assert_eq!(messages(&mut document), Vec::<String>::new());
    document.info()
}

#[track_caller]
pub fn assert_near(found: impl AsRef<[f32]>, expected: impl AsRef<[f32]>) {
    let (found, expected) = (found.as_ref(), expected.as_ref());
    let near = found.len() == expected.len()
        && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4 * b.abs().max(1.0));
    assert!(near, "{found:?} is not {expected:?}");
}

#[track_caller]
pub fn assert_bounds(body: &str, min: [f32; 3], max: [f32; 3]) {
    let bounds = info(body).bounds.unwrap();
    assert_near([bounds.min, bounds.max].concat(), [min, max].concat());
}

/// The instances on screen in traversal order, in world space.
pub fn instances(document: &mut Document) -> Vec<Item> {
    let root = document.picture().root.clone();
    let mut items = Vec::new();
    root.each_of(
        &(0..root.instances),
        |_, _| false,
        |item, matrix, ordinal| {
            items.push(Item {
                matrix: (*matrix * glam::Affine3A::from(item.matrix)).into(),
                ordinal,
                ..item.clone()
            });
        },
    );
    items.sort_by_key(|item| item.ordinal);
    items
}

/// Runs a test that nests deeply, for which a test thread's stack is too small in a debug build.
pub fn with_deep_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 << 20).spawn(test).unwrap().join().unwrap();
}
