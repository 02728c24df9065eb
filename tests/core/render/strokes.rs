//! Lines, points and billboards, whose sizes are in pixels.

use super::*;

fn line(start: Vec3, end: Vec3) -> Mesh {
    Mesh::new(Topology::Lines, vec![start, end], vec![0, 1])
}

fn wide(stroke: f32) -> Look {
    Look { stroke, ..Look::default() }
}

#[test]
fn strokes_have_their_size_in_css_pixels() {
    let mut canvas = Canvas::new();
    for (pixel_ratio, width) in [(1.0, 4), (2.0, 8)] {
        let view = View { pixel_ratio, ..front() };
        let point = Mesh::new(Topology::Points, vec![Vec3::X], vec![0]);
        assert_eq!(count(&canvas.draw(vec![item(point, wide(4.0), RED)], &view), RED), width * width);
        let picture = canvas.draw(vec![item(line(-Vec3::Y, Vec3::Y), wide(4.0), RED)], &view);
        assert_eq!(count(&picture, RED), width * (16 + width));
    }
}

#[test]
fn a_line_that_passes_the_eye_keeps_its_width() {
    let mut canvas = Canvas::new();
    let (ahead, behind) = (Vec3::new(0.0, -1.0, -50.0), Vec3::new(0.0, -1.0, 50.0));
    for mesh in [line(ahead, behind), line(behind, ahead)] {
        let picture = canvas.draw(vec![item(mesh, wide(4.0), RED)], &from(Vec3::ZERO, -Vec3::Z));
        for (y, expected) in [(20, vec![]), (40, vec![30, 31, 32, 33]), (63, vec![30, 31, 32, 33])] {
            assert_eq!((0..64).filter(|&x| at(&picture, x, y) == RED).collect::<Vec<_>>(), expected);
        }
    }
}

#[test]
fn a_pattern_starts_with_its_lowest_bit() {
    let look = Look { line_pattern: 0b1_0000_0111, ..wide(2.0) };
    let picture = Canvas::new().draw(vec![item(line(Vec3::X * -1.5, Vec3::X * 1.5), look, RED)], &front());
    let drawn: Vec<_> = (20..44).filter(|&x| at(&picture, x, 32) == RED).map(|x| x - 20).collect();
    assert_eq!(drawn, [0, 1, 2, 8, 16, 17, 18]);
}

#[test]
fn a_line_wins_over_the_face_that_it_lies_on() {
    let mut canvas = Canvas::new();
    let edge = || item(line(-Vec3::X, Vec3::X), wide(3.0), GREEN);
    let face = Item { matrix: scale(2.0, 2.0, 1.0), ..item(square(), unlit(), RED) };
    let view = from(Vec3::new(1.0, 5.0, 4.0), Vec3::ZERO);
    let alone = count(&canvas.draw(vec![edge()], &view), GREEN);
    assert!(alone > 40);
    assert_eq!(count(&canvas.draw(vec![edge(), face], &view), GREEN), alone);
}

#[test]
fn very_many_lines_or_points_are_one_pixel_wide() {
    let mut canvas = Canvas::new();
    let ends = [Vec3::new(-1.0, 0.0625, 0.0), Vec3::new(1.0, 0.0625, 0.0), Vec3::new(0.0625, 0.0625, 0.0)];
    for (topology, drawn, expected) in [(Topology::Lines, vec![0, 1], 16), (Topology::Points, vec![2], 1)] {
        for colors in [vec![], vec![[255, 0, 0, 255]; 4]] {
            let positions = [&ends[..], &[Vec3::X * 100.0]].concat();
            let mesh = Mesh::new(topology, positions, [vec![3; 500_000], drawn.clone()].concat());
            let picture = canvas.draw(vec![item(Mesh { colors, ..mesh }, wide(5.0), RED)], &front());
            assert_eq!(count(&picture, RED), expected);
        }
    }
}

#[test]
fn a_billboard_faces_the_screen_and_reaches_in_from_outside_the_view() {
    let mut canvas = Canvas::new();
    let corners = square().positions.iter().map(|&corner| corner * 10.0).collect();
    let label = Mesh::new(Topology::Triangles, corners, square().indices);
    let label = item(label, Look { billboard: true, ..unlit() }, RED);
    assert_eq!(count(&canvas.draw(vec![label.clone()], &from(Vec3::X * 300.0, Vec3::ZERO)), RED), 400);
    let outside = Item { matrix: shift(5.0, 0.0, 0.0), ..label };
    assert_eq!(count(&canvas.draw(vec![outside], &front()), RED), 2 * 20);
}
