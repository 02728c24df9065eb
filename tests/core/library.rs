//! The crate as other programs use it.

use std::fs;
use std::io::ErrorKind;

use ivlab::Document;

use crate::support::{HEADER, messages};

#[allow(dead_code, reason = "its `main` is not called here")]
#[path = "../../examples/world_matrices.rs"]
mod world_matrices;

/// Opens the first of some files.
fn open(files: &[(&str, String)]) -> Document {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), text).unwrap();
    }
    Document::open(folder.path().join(files[0].0)).unwrap()
}

fn scene(body: &str) -> String {
    format!("{HEADER}{body}")
}

#[test]
fn the_example_lists_each_instance_with_its_world_matrix() {
    let mut document = open(&[
        (
            "cart.iv",
            scene("Scale { scaleFactor 2 2 2 } DEF axle Group { File { name \"parts/wheel.iv\" } } USE axle"),
        ),
        ("parts/wheel.iv", scene("Translation { translation 1 0 -3 } DEF tyre Cylinder { radius 5 }")),
    ]);
    let expected = "\
axle / tyre / Cylinder
    2.000    0.000    0.000    2.000
    0.000    2.000    0.000    0.000
    0.000    0.000    2.000   -6.000
    0.000    0.000    0.000    1.000
axle / tyre / Cylinder
    2.000    0.000    0.000    4.000
    0.000    2.000    0.000    0.000
    0.000    0.000    2.000  -12.000
    0.000    0.000    0.000    1.000
";
    assert_eq!(world_matrices::listing(&mut document), expected);
}

#[test]
fn the_shapes_of_every_example_agree_with_their_selections() {
    for name in ["boat.iv", "figure.iv", "village.iv", "windmill.wrl"] {
        let mut document = Document::open(format!("assets/examples/{name}")).unwrap();
        document.set_time(0.7);
        let mut shapes = Vec::new();
        document.for_each_shape(|shape| shapes.push((shape.path.clone(), shape.world_matrix)));
        assert_eq!(shapes.len() as u64, document.info().instances, "{name}");
        for (path, matrix) in shapes.into_iter().take(50) {
            document.select(Some(path));
            assert!(matrix.abs_diff_eq(document.selection().unwrap().world_matrix.into(), 1e-4), "{name}");
        }
    }
}

#[test]
fn a_file_on_the_disk_is_preferred_to_a_namesake_that_was_read_earlier() {
    let mut document = open(&[
        ("main.iv", scene("File { name \"hand.iv\" } File { name \"left/arm.iv\" }")),
        ("hand.iv", scene("Cube { }")),
        ("left/arm.iv", scene("File { name \"hand.iv\" }")),
        ("left/hand.iv", scene("Cube { width 10 }")),
    ]);
    assert_eq!(document.info().bounds.unwrap().max, [5.0, 1.0, 1.0]);
}

#[test]
fn a_later_url_serves_where_the_first_ones_do_not() {
    let vrml = |body: &str| format!("#VRML V2.0 utf8\n{body}");
    let mut document = open(&[
        ("a.wrl", vrml(r#"Inline { url [ "https://example.org/x.wrl" "none.wrl" "box.wrl" ] }"#)),
        ("box.wrl", vrml("Shape { geometry Box { } }")),
    ]);
    assert_eq!((messages(&mut document), document.info().instances), (vec![], 1));
}

#[test]
fn a_file_that_cannot_be_opened_is_an_error() {
    let kind = |path| Document::open(path).err().map(|error| error.kind());
    assert_eq!(kind("none.iv"), Some(ErrorKind::NotFound));
    assert_eq!(kind("docs/images/playground.png"), Some(ErrorKind::InvalidData));
}
