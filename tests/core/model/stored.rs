//! What users have stored. `formats-v1.iv` is frozen: it must be read for good, and never be changed.

use ivlab::document::Document;
use ivlab::edit::model::generators::Generated;
use ivlab::edit::model::keyframes::Tracks;
use ivlab::edit::model::parameters::{Control, Parameters};
use ivlab::edit::model::recipe::GENERATORS;
use ivlab::edit::model::solids::Solid;

use super::perform;
use crate::support::text;

const FROZEN: &str = include_str!("formats-v1.iv");

/// Checks that all comments are sound and that nothing counts as changed, and counts them by kind.
fn counts(document: &mut Document) -> [usize; 4] {
    let (parameters, tracks) = (Parameters::of(document), Tracks::of(document));
    let (generated, solids) = (Generated::all(document), Solid::all(document));
    assert!(parameters.faults.is_empty() && tracks.faults.is_empty());
    assert!(tracks.list.iter().all(|track| !track.is_changed_by_hand));
    assert!(generated.iter().all(|found| !found.1.as_ref().unwrap().block.is_changed_by_hand(document)));
    for solid in solids.iter().map(|solid| solid.as_ref().unwrap()) {
        assert!(!solid.is_stale() && !solid.result.is_changed_by_hand(document));
    }
    [parameters.list.len(), generated.len(), tracks.list.len(), solids.len()]
}

#[test]
fn the_first_format_is_read_and_its_settings_mean_the_same() {
    let mut document = Document::from_text("a.iv", FROZEN);
    assert_eq!(counts(&mut document), [4, GENERATORS.len(), 1, 1]);
    assert_eq!(
        Parameters::of(&mut document).list.iter().map(|each| each.control).collect::<Vec<_>>(),
        [Control::Material, Control::Continuous(-1.5, 1.5), Control::Existence, Control::Discrete(1.0, 5.0)]
    );
    assert_eq!(Tracks::of(&mut document).times(), [0.0, 1.5, 3.0]);
    for index in 0..GENERATORS.len() {
        let found = Generated::all(&mut document).remove(index).1.unwrap();
        perform(&mut document, |document| {
            found.regenerate(document, found.recipe.clone(), false)?.run(document)
        });
    }
    assert_eq!(text(&document), FROZEN);
}

#[test]
fn a_later_format_is_refused_and_left_alone() {
    let mut document = Document::from_text("a.iv", FROZEN.replace("@generator 1", "@generator 2"));
    assert!(
        Generated::all(&mut document).iter().all(|found| found.1.as_ref().unwrap_err().contains("format 1"))
    );
}

#[test]
fn the_gallery_has_an_untouched_output_of_every_tool() {
    let (mut totals, mut names) = ([0; 4], Vec::new());
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/examples")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|ending| ending == "iv") {
            let mut document = Document::from_text("a.iv", std::fs::read_to_string(path).unwrap());
            totals.iter_mut().zip(counts(&mut document)).for_each(|(total, count)| *total += count);
            names.extend(Generated::all(&mut document).into_iter().map(|found| found.1.unwrap().recipe.name));
        }
    }
    assert!(!totals.contains(&0));
    assert!(GENERATORS.iter().all(|generator| names.iter().any(|name| name == generator.name)));
}
