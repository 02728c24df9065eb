//! Scenes on their way to other formats, and back.

mod export;
mod import;
#[cfg(feature = "cli")]
mod tool;

use ivlab::document::{Document, Info};
use ivlab::exchange::format::{Export, Format};
use ivlab::exchange::{File, Output, convert};

use crate::support::messages;

fn export(document: &mut Document, format: Format) -> Output {
    convert::export(document, &format!("out.{}", format.ending()), Export { format, duration: None }).unwrap()
}

/// The scene that the page makes of some files, which must be free of diagnostics, and the messages.
#[track_caller]
fn opened(files: Vec<File>) -> (Document, Vec<String>) {
    let output = ivlab::jobs::run("import", "", files).unwrap();
    let mut document = Document::new();
    for File { name, bytes } in output.files {
        document.insert(&name, bytes.into_owned()).unwrap();
    }
    assert_eq!(messages(&mut document), Vec::<String>::new());
    (document, output.messages)
}

#[track_caller]
fn assert_same_measures(found: &Info, expected: &Info, tolerance: f32, what: &str) {
    let corners = |info: &Info| {
        info.bounds.as_ref().map(|bounds| [bounds.min, bounds.max].map(glam::Vec3::from)).unwrap()
    };
    let ([min, max], [low, high]) = (corners(found), corners(expected));
    let slack = tolerance * low.distance(high);
    let same_area = (found.area - expected.area).abs() <= f64::from(tolerance) * 4.0 * expected.area;
    assert!(
        min.abs_diff_eq(low, slack) && max.abs_diff_eq(high, slack) && same_area,
        "{what}: {found:?} is not {expected:?}"
    );
}
