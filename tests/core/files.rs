//! Scenes of several files.

use ivlab::document::{Document, Need};

use crate::support::*;

fn workspace(files: &[(&str, &str)]) -> Document {
    let mut document = Document::new();
    files.iter().for_each(|(name, body)| document.insert_text(name, format!("{HEADER}{body}")));
    document
}

#[test]
fn state_leaks_out_of_a_file_but_not_out_of_an_inline_and_names_stay_in_both() {
    let part = ("parts/a.iv", "Translation { translation 5 0 0 } DEF a Cube { }");
    assert_eq!(
        workspace(&[("main.iv", "File { name \"parts/a.iv\" } Cube { }"), part]).info().centroid,
        Some([5.0, 0.0, 0.0])
    );
    assert_eq!(
        workspace(&[("main.iv", "WWWInline { name \"parts/a.iv\" } Cube { }"), part]).info().centroid,
        Some([2.5, 0.0, 0.0])
    );
    assert!(
        messages(&mut workspace(&[("main.iv", "File { name \"parts/a.iv\" } USE a"), part]))[0]
            .contains("in the same file")
    );
}

#[test]
fn a_missing_file_is_named_where_it_is_used_and_is_found_when_it_comes() {
    let mut document = workspace(&[(
        "robot/main.iv",
        "File { name \"../lib/Arm.iv\" }\nTexture2 { filename \"https://example.org/a.png\" }",
    )]);
    assert_eq!(messages(&mut document)[0], "2:13 warning: cannot find `../lib/Arm.iv`");
    let missing: Vec<_> =
        document.missing().into_iter().map(|missing| (missing.name, missing.kind, missing.remote)).collect();
    assert_eq!(
        missing,
        [("lib/Arm.iv".into(), Need::Scene, false), ("https://example.org/a.png".into(), Need::Image, true)]
    );
    document.insert_text("arm.iv", format!("{HEADER}Cube {{ }}"));
    assert_eq!((document.info().area, document.missing().len()), (24.0, 1));
}

#[test]
fn an_include_cycle_is_an_error() {
    let mut document =
        workspace(&[("a.iv", "Cube { } File { name \"b.iv\" }"), ("b.iv", "File { name \"a.iv\" }")]);
    assert_eq!(messages(&mut document), ["2:13 error: `a.iv` includes itself; a.iv → b.iv → a.iv"]);
    assert_eq!((document.diagnostics()[0].file.as_str(), document.info().instances), ("b.iv", 1));
}

#[test]
fn a_file_that_is_no_scene_is_never_quoted() {
    let mut document = workspace(&[("a.iv", "File { name \"notes\" }")]);
    document.insert_text("notes", "password: hunter2".into());
    assert_eq!(messages(&mut document), ["2:13 warning: `notes` is not an Inventor or VRML scene"]);
}

#[test]
fn edits_the_selection_and_the_tree_cross_into_an_included_file() {
    let mut document = workspace(&[
        ("a.iv", "Translation { translation 2 0 0 } File { name \"b.iv\" }"),
        ("b.iv", "Cube { width 4 }"),
    ]);
    let path = document.path_at("b.iv", HEADER.len() + 2);
    document.select(path.clone());
    document.edit("b.iv", HEADER.len()..HEADER.len(), "Scale { scaleFactor 2 1 1 } ");
    let selection = document.selection().unwrap();
    assert_eq!(
        (selection.file.as_str(), selection.span.start, selection.bounds.max.x),
        ("b.iv", HEADER.len() + 28, 6.0)
    );
    let row = document.reveal(&selection.path).unwrap();
    assert_eq!(document.rows(row..row + 1)[0].detail, "width 4");
}

#[test]
fn a_texture_has_its_bottom_row_first_whatever_the_size_of_its_pixels() {
    use image::ExtendedColorType::{L8, La8, Rgb8, Rgb16, Rgba8, Rgba16};
    for (color, order, depth) in [
        (L8, &[0, 0, 0][..], 1),
        (La8, &[0, 0, 0, 1], 1),
        (Rgb8, &[0, 1, 2], 1),
        (Rgba8, &[0, 1, 2, 3], 1),
        (Rgb16, &[0, 1, 2], 2),
        (Rgba16, &[0, 1, 2, 3], 2),
    ] {
        let channels = color.channel_count();
        let samples: Vec<u8> = (0..6 * channels).flat_map(|sample| vec![sample; depth]).collect();
        let mut file = std::io::Cursor::new(Vec::new());
        image::write_buffer_with_format(&mut file, &samples, 2, 3, color, image::ImageFormat::Png).unwrap();
        let pixel = |at: u8| [0, 1, 2, 3].map(|i| order.get(i).map_or(255, |own| at * channels + own));
        let decoded = ivlab::geometry::Image::decode(file.get_ref()).unwrap();
        assert_eq!(decoded.pixels, [4, 5, 2, 3, 0, 1].map(pixel), "{color:?}");
    }
}
