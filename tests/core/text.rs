//! Text nodes and their fonts. The expected sizes are Coin3D's, with the Liberation fonts installed.

use ivlab::document::Document;
use ivlab::traverse::Bounds;

const SANS: &str = "FontStyle { family SANS }";

fn open(scene: &str) -> Document {
    let mut document = Document::from_text("scene.iv", format!("#Inventor V2.1 ascii\n{scene}"));
    assert_eq!(document.diagnostics(), []);
    document
}

fn bounds(scene: &str) -> Bounds {
    open(scene).info().bounds.unwrap()
}

/// Coin3D rounds outlines to a grid, so a quarter of a unit in ten is as near as it gets.
#[track_caller]
fn assert_near(actual: [f32; 3], expected: [f32; 3]) {
    assert!(glam::Vec3::from(actual).abs_diff_eq(expected.into(), 0.25), "{actual:?} is not {expected:?}");
}

#[test]
fn letters_have_the_size_of_the_font() {
    for scene in [format!("{SANS} AsciiText"), "Font { name \"Arial\" } Text3".into()] {
        let bounds = bounds(&format!("{scene} {{ string \"HHHHH\" }}"));
        assert_near(bounds.min, [0.82, 0.0, 0.0]);
        assert_near(bounds.max, [35.41, 7.0, 0.0]);
    }
}

#[test]
fn lines_are_twelve_apart_until_a_font_says_otherwise() {
    let lowest =
        |font: &str| bounds(&format!("{font} Text3 {{ string [\"H\", \"H\"] spacing 2 }}")).min[1].round();
    assert_eq!(["", "Font { }", "Font { size 3 }"].map(lowest), [-24.0, -20.0, -6.0]);
}

#[test]
fn ascii_text_is_stretched_and_justified() {
    let bounds = bounds("FontStyle { } AsciiText { string \"HH\" width 50 justification CENTER }");
    assert!((-25.0..-23.5).contains(&bounds.min[0]) && (23.5..25.0).contains(&bounds.max[0]), "{bounds:?}");
}

#[test]
fn parts_lie_along_the_profile() {
    let bevel = "ProfileCoordinate2 { point [1 0, 2 1, 4 0] } LinearProfile { index [0,1,2] }";
    let extent = |profile: &str, parts: &str| {
        let Bounds { min, max } = bounds(&format!("{SANS} {profile} Text3 {{ string \"H\" parts {parts} }}"));
        [min[2], max[2], min[1]]
    };
    assert_eq!(extent("", "ALL"), [-1.0, 0.0, 0.0]);
    assert_eq!(extent(bevel, "FRONT"), [-1.0, -1.0, 0.0]);
    assert_eq!(extent(bevel, "BACK"), [-4.0, -4.0, 0.0]);
    assert_near(extent(bevel, "SIDES"), [-4.0, -1.0, -1.0]);
}

#[test]
fn the_front_sides_and_back_take_a_material_each() {
    let scene = "Material { diffuseColor [1 0 0, 0 1 0, 0 0 1] } MaterialBinding { value PER_PART }
                 Text3 { string \"H\" parts (SIDES | BACK) }";
    let list = open(scene).draw_list();
    let mesh = &list.root.items[0].mesh;
    assert_eq!(mesh.colors.len(), mesh.positions.len());
    for (normal, &color) in mesh.normals.iter().zip(&mesh.colors) {
        assert_eq!(color, if normal.z < -0.5 { [0, 0, 255, 255] } else { [0, 255, 0, 255] });
    }
}

#[test]
fn text2_is_measured_in_pixels_and_takes_no_room() {
    let mut document =
        open("Translation { translation 1 2 3 } Font { name \"Arial\" size 20 } Text2 { string \"H\" }");
    assert_eq!(document.info().bounds, Some(Bounds { min: [1.0, 2.0, 3.0], max: [1.0, 2.0, 3.0] }));
    let list = document.draw_list();
    let item = &list.root.items[0];
    assert!(item.look.billboard && !item.look.lit);
    assert_eq!(item.mesh.bounds.max.y.round(), 14.0);
}
