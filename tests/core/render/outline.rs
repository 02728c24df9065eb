//! The outline and the hover tint.

use super::*;

#[test]
fn an_outline_runs_around_its_shape_and_shows_through_others() {
    let hidden = Item { matrix: shift(0.0, 1.0, 0.0), ..item(square(), unlit(), RED) };
    let cover = Item { matrix: shift(0.0, 0.0, 1.0) * scale(3.0, 3.0, 1.0), ..item(square(), unlit(), BLUE) };
    let root = fragment(vec![hidden, cover], []);
    let view = View { outline: Some(root.part(&(0..1))), selection_color: [0.0, 1.0, 0.0], ..front() };
    let picture = Canvas::new().frame(&root, &view).0;
    assert_eq!([37, 39, 41, 44].map(|x| at(&picture, x, 24)), [BLUE, BLUE, GREEN, BLUE]);
    assert_eq!([11, 14, 16, 33, 40].map(|y| at(&picture, 32, y)), [BLUE, GREEN, BLUE, GREEN, BLUE]);
}

#[test]
fn only_the_hovered_instance_is_tinted() {
    let at_x = |x| Item { matrix: shift(x, 0.0, 0.0), ..item(square(), unlit(), BLACK) };
    let view = View { hover: 1..2, selection_color: [1.0; 3], ..front() };
    let picture = Canvas::new().draw(vec![at_x(-2.0), at_x(2.0)], &view);
    assert_eq!(at(&picture, 16, 32), BLACK);
    assert_near(at(&picture, 48, 32), [64; 3]);
}
