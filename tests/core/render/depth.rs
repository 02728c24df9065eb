//! What hides what.

use super::*;

fn eyes() -> impl Iterator<Item = Vec3> {
    (0..12).map(|i| i as f32).map(|i| Vec3::new((i * 2.4).sin(), (i * 1.7).cos(), 1.9 - i * 0.33).normalize())
}

/// Enough instances out of sight to make a scene count as large.
fn ballast() -> (Affine3, Rc<Fragment>) {
    let speck = Item { matrix: scale(0.0, 0.0, 0.0), ..item(cube(), unlit(), BLACK) };
    (Affine3::IDENTITY, fragment(vec![speck; 2_500], []))
}

#[test]
fn the_later_of_two_coplanar_faces_shows_from_everywhere() {
    let mut canvas = Canvas::new();
    let tilt = shift(0.3, 0.1, 0.2) * Affine3::from_rotation_x(0.2);
    let (mesh, look) = (Rc::new(square()), Rc::new(unlit()));
    let large = Item { matrix: tilt * scale(2.0, 2.0, 1.0), ..item(mesh, look, RED) };
    let small = Item { matrix: tilt * Affine3::from_rotation_z(0.5), ..item(square(), unlit(), GREEN) };
    for extra in [None, Some(ballast())] {
        for (eye, distance) in eyes().zip([2.5, 9.0, 30.0].into_iter().cycle()) {
            let view = from(eye * distance, Vec3::ZERO);
            let mut green = |items: &[&Item]| {
                let root = fragment(items.iter().copied().cloned().collect(), extra.clone());
                canvas.frame(&root, &view).0.pixels().map(|pixel| u32::from(pixel[1])).sum::<u32>()
            };
            assert_eq!(green(&[&large, &small]), green(&[&small]), "from {eye}");
            assert_eq!(green(&[&large, &small, &large]), 0, "from {eye}");
        }
    }
}

#[test]
fn a_polygon_offset_outweighs_the_order() {
    let mut canvas = Canvas::new();
    let offset = |offset, color| item(square(), Look { offset, ..unlit() }, color);
    assert_eq!(canvas.middle(vec![offset((0.0, 0.0), RED), offset((1.0, 1.0), GREEN)]), RED);
    assert_eq!(canvas.middle(vec![offset((-1.0, -1.0), RED), offset((0.0, 0.0), GREEN)]), RED);
}

#[test]
fn a_thin_plate_shows_its_near_side() {
    let plate = Item { matrix: scale(2.0, 2.0, 1e-4), ..item(cube(), Look::default(), [200; 3]) };
    let picture = Canvas::new().draw(vec![plate], &from(Vec3::new(6.0, 0.0, 8.0), Vec3::ZERO));
    assert_near(at(&picture, 32, 32), [160; 3]);
}

#[test]
fn transparent_shapes_blend_from_far_to_near_as_the_camera_moves() {
    let mut canvas = Canvas::new();
    let pane = |z, color| {
        let mut pane = Item { matrix: shift(0.0, 0.0, z), ..item(square(), unlit(), color) };
        pane.material.diffuse[3] = 153;
        pane
    };
    let root = fragment(vec![pane(1.0, RED), pane(-1.0, BLUE), pane(0.0, GREEN)], []);
    for (z, expected) in [(10.0, [153, 61, 24]), (-10.0, [24, 61, 153])] {
        assert_near(at(&canvas.frame(&root, &from(Vec3::Z * z, Vec3::ZERO)).0, 32, 32), expected);
    }
    assert_near(
        canvas.middle(vec![pane(-1.0, BLUE), pane(0.0, RED), item(square(), unlit(), GREEN)]),
        [153, 102, 0],
    );
}

#[test]
fn what_is_on_top_shows_through_the_scene() {
    let hidden =
        Item { matrix: shift(0.0, 0.0, -3.0), ..item(square(), Look { on_top: true, ..unlit() }, GREEN) };
    assert_eq!(Canvas::new().middle(vec![hidden, item(cube(), unlit(), RED)]), GREEN);
}

#[test]
fn a_camera_inside_the_scene_sees_near_and_far() {
    let room = Item { matrix: scale(500.0, 500.0, 500.0), ..item(cube(), unlit(), BLUE) };
    let speck = Item { matrix: scale(0.01, 0.01, 0.01), ..item(cube(), unlit(), RED) };
    let picture = Canvas::new().draw(vec![speck, room], &from(Vec3::Z * 0.1, Vec3::ZERO));
    assert_eq!((at(&picture, 32, 32), at(&picture, 2, 2)), (RED, BLUE));
}

#[test]
fn a_model_far_from_the_origin_looks_as_it_does_there() {
    let mut canvas = Canvas::new();
    let [near, far] = [Vec3::ZERO, Vec3::new(520_000.0, -310_000.0, 80_000.0)].map(|place| {
        let matrix = Affine3::from_translation(place) * Affine3::from_rotation_y(0.4);
        let shape = Item { matrix, ..item(cube(), Look::default(), WHITE) };
        canvas.draw(vec![shape], &from(place + Vec3::new(2.0, 3.0, 4.0), place))
    });
    assert!(count(&near, BLACK) < 3_500 && near == far);
}
