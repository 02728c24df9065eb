use glam::{Vec2, Vec3, vec2};

use super::*;
use crate::geometry::Mesh;

const SANS: Face = Face { family: Family::Sans, bold: false, italic: false };
const MONO: Face = Face { family: Family::Mono, bold: false, italic: false };

fn set(face: Face, lines: &[&str], layout: Layout) -> Text {
    Text::new(face.bundled(), lines, &layout).unwrap()
}

fn flat(face: Face, lines: &[&str], layout: Layout) -> Mesh {
    set(face, lines, layout).front(Vec2::ZERO)
}

fn area(mesh: &Mesh) -> f32 {
    mesh.triangles().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

#[track_caller]
fn assert_near(actual: f32, expected: f32) {
    assert!((actual - expected).abs() < 2e-3 * expected.abs().max(0.1), "{actual} is not {expected}");
}

#[test]
fn each_face_has_its_style_and_three_scripts() {
    for face in Face::all() {
        let font = ttf_parser::Face::parse(face.bundled(), 0).unwrap();
        let style = (font.is_bold(), font.is_italic(), font.is_monospaced());
        assert_eq!(style, (face.bold, face.italic, face.family == Family::Mono), "{}", face.path());
        assert!("Aéłωя€".chars().all(|character| font.glyph_index(character).is_some()));
    }
    assert_eq!(Face { bold: true, ..Face::default() }.path(), "fonts/serif-bold.ttf");
}

#[test]
fn every_glyph_is_filled_exactly_and_closes_into_a_solid() {
    for face in Face::all() {
        let font = ttf_parser::Face::parse(face.bundled(), 0).unwrap();
        for character in (' '..'\u{2300}').filter(|&character| font.glyph_index(character).is_some()) {
            let text = set(face, &[&character.to_string()], Layout { complexity: 0.3, ..Layout::default() });
            let front = text.front(Vec2::ZERO);
            let parts = [&front, &text.sides(&[Vec2::ZERO, Vec2::X], 0.5).unwrap(), &text.back(Vec2::X)];
            // The signed volume is the same from every point only if the surface is closed.
            for apex in [Vec3::ZERO, Vec3::new(1.0, -2.0, 3.0)] {
                let triangles = parts.iter().flat_map(|part| part.triangles());
                let volume: f32 = triangles.map(|[a, b, c]| (a - apex).dot((b - a).cross(c - a)) / 6.0).sum();
                assert!((volume - area(&front)).abs() < 1e-4, "{character} in {}", face.path());
            }
        }
    }
}

#[test]
fn holes_are_left_open() {
    let mesh = flat(SANS, &["O"], Layout::default());
    let middle = Vec3::from(mesh.bounds.center());
    let covers = |[a, b, c]: [Vec3; 3]| {
        [(a, b), (b, c), (c, a)].iter().all(|&(p, q)| (q - p).cross(middle - p).z > 0.0)
    };
    assert!(mesh.triangle_count() > 20 && !mesh.triangles().any(covers));
}

#[test]
fn lines_are_spaced_justified_and_stretched() {
    let layout = Layout { size: 10.0, spacing: 1.5, ..Layout::default() };
    let bounds = |layout| flat(MONO, &["HHHH", "H"], layout).bounds;
    let left = bounds(layout);
    assert_near(left.min.y, -15.0);
    // Every typewriter letter is 1229 of 2048 units wide.
    let width = 4.0 * 10.0 * 1229.0 / 2048.0;
    assert_near(bounds(Layout { justify: Justify::Center, ..layout }).max.x, left.max.x - width / 2.0);
    assert_near(bounds(Layout { justify: Justify::Right, ..layout }).max.x, left.max.x - width);
    let stretched = bounds(Layout { widths: &[2.0 * width, 0.0], ..layout });
    assert_near(stretched.max.x, left.max.x * 2.0);
    assert_eq!((stretched.min.x, stretched.max.y), (left.min.x, left.max.y));
}

#[test]
fn pairs_are_kerned() {
    let width = |line| flat(SANS, &[line], Layout::default()).bounds.max.x;
    assert!(width("AVH") < width("AHH") + width("VH") - width("HH") - 0.05);
}

#[test]
fn a_bevel_moves_the_outline_outwards_and_its_normals_match_its_walls() {
    let text = set(SANS, &["H"], Layout { size: 10.0, ..Layout::default() });
    let sides = text.sides(&[Vec2::ZERO, vec2(0.2, 0.2), vec2(0.2, 0.2), vec2(2.0, 0.2)], 0.5).unwrap();
    assert_near(sides.bounds.max.y, text.front(Vec2::ZERO).bounds.max.y + 0.2);
    assert_eq!(text.back(vec2(2.0, 0.2)).bounds.min, sides.bounds.min);
    for (corners, [a, b, c]) in sides.indices.chunks(3).zip(sides.triangles()) {
        let flat = (b - a).cross(c - a).normalize();
        assert!(corners.iter().all(|&i| sides.normals[i as usize].distance(flat) < 1e-3));
    }
}

#[test]
fn the_crease_angle_smooths_curves_and_complexity_refines_them() {
    let text = set(SANS, &["O"], Layout::default());
    let vertices = |angle| text.sides(&[Vec2::ZERO, Vec2::X], angle).unwrap().positions.len();
    assert!(vertices(0.8) * 3 < vertices(0.0) * 2);
    let triangles =
        |complexity| flat(SANS, &["O"], Layout { complexity, ..Layout::default() }).triangle_count();
    assert!(triangles(0.0) < triangles(0.5) && triangles(0.5) < triangles(1.0));
}

#[test]
fn escaped_bytes_are_latin_1_and_missing_letters_are_boxes() {
    let mesh = |line| flat(SANS, &[line], Layout::default());
    assert_eq!(mesh("caf\u{f7e9}\r"), mesh("café"));
    assert!(mesh("漢").triangle_count() > 0);
}

#[test]
fn refuses_a_bad_font_and_too_much_text() {
    assert_eq!(Text::new(b"<html>", ["a"], &Layout::default()).err(), Some(TextError::BadFont));
    let flood = Text::new(SANS.bundled(), std::iter::repeat("@@@@"), &Layout::default());
    assert_eq!(flood.err(), Some(TextError::TooLong));
    assert_eq!(flat(SANS, &["a"], Layout { size: f32::NAN, ..Layout::default() }).triangle_count(), 0);
}
