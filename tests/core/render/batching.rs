//! Sharing, culling and caching change the cost of a frame and never its picture.

use proptest::prelude::*;

use super::*;

/// Covers the pixel at (x, y) of [`front`], when applied to a [`cube`] or a [`square`].
fn pixel(x: u32, y: u32) -> Affine3 {
    shift(x as f32 / 8.0 - 3.9375, 3.9375 - y as f32 / 8.0, 0.0) * scale(0.0625, 0.0625, 0.0625)
}

fn color(x: u32, y: u32) -> [u8; 3] {
    [x as u8 * 4, y as u8 * 4, 200]
}

#[test]
fn thousands_of_distinct_meshes_share_a_few_draws() {
    let look = Rc::new(unlit());
    let places = || (0..64).flat_map(|y| (0..64).map(move |x| (x, y)));
    let items =
        places().map(|(x, y)| Item { matrix: pixel(x, y), ..item(cube(), Rc::clone(&look), color(x, y)) });
    let (picture, stats) = Canvas::new().frame(&fragment(items.collect(), []), &front());
    assert!(places().all(|(x, y)| at(&picture, x, y) == color(x, y)));
    assert_eq!((stats.draws, stats.instances), (2, 4096));
}

#[test]
fn meshes_of_any_size_draw_side_by_side() {
    // Only the last primitives of each mesh can be seen, so its counts must be exact.
    let look = Rc::new(Look { stroke: 2.0, ..unlit() });
    let mut items = Vec::new();
    for (x, hidden) in (0..).zip([1, 3, 0, 65_533, 65_535, 100_001]) {
        let mesh = Mesh::new(
            Topology::Triangles,
            square().positions,
            [vec![0; 3 * hidden], square().indices].concat(),
        );
        items.push(Item { matrix: pixel(x, 0), ..item(mesh, Rc::clone(&look), RED) });
    }
    let points =
        Mesh::new(Topology::Points, vec![Vec3::X * 9.0, Vec3::ZERO], [vec![0; 20_000], vec![1]].concat());
    items.push(item(points, look, GREEN));
    let picture = Canvas::new().draw(items, &front());
    assert_eq!([RED, GREEN, BLACK].map(|color| count(&picture, color)), [6, 4, 4086]);
}

#[test]
fn a_selection_tints_exactly_its_instances_and_never_the_overlay() {
    let shape = item(cube(), unlit(), BLUE);
    let row = fragment((0..64).map(|x| Item { matrix: pixel(x, 0), ..shape.clone() }).collect(), []);
    let root = fragment(vec![], (0..63).map(|y| (shift(0.0, y as f32 / -8.0, 0.0), Rc::clone(&row))));
    let overlay = Some(fragment(vec![], [(shift(0.0, 63.0 / -8.0, 0.0), row)]));
    let mut canvas = Canvas::new();
    for selection in [100..231, 4000..u32::MAX] {
        let view = View { selection: selection.clone(), overlay: overlay.clone(), ..front() };
        let (picture, stats) = canvas.frame(&root, &view);
        assert!(
            (0..4096).all(|i| (at(&picture, i % 64, i / 64) != BLUE) == (selection.contains(&i) && i < 4032))
        );
        assert_eq!((count(&picture, BLACK), stats.draws, stats.instances), (0, 1, 4032));
    }
}

#[test]
fn a_million_instances_take_no_memory_each() {
    let triangle = |matrix| {
        let mesh =
            Mesh::new(Topology::Triangles, vec![Vec3::ZERO, Vec3::X * 9.0, Vec3::Y * 9.0], vec![0, 1, 2]);
        Item { matrix, ..item(mesh, unlit(), RED) }
    };
    let mut items = vec![triangle(scale(0.0, 0.0, 0.0)); 1100];
    items[1099].matrix = scale(0.1, 0.1, 0.1);
    let inner = fragment(items, []);
    // Only the very last instance, which a second call draws, covers this pixel.
    let placed = (0..1000).map(|i| (shift(if i == 999 { 0.0 } else { -2.0 }, 0.0, 0.0), Rc::clone(&inner)));
    let (picture, stats) = Canvas::new().frame(&fragment(vec![], placed), &front());
    assert_eq!((at(&picture, 33, 30), stats.instances), (RED, 1_100_000));
    assert!(stats.gpu_bytes < 4 << 20 && stats.draws < 10, "{stats:?}");
}

#[test]
fn fragments_are_culled_until_the_camera_turns_to_them() {
    let mut canvas = Canvas::new();
    let part = |x, color| (shift(x, 0.0, 0.0), fragment(vec![item(cube(), unlit(), color)], []));
    let root = fragment(vec![], [part(0.0, RED), part(50.0, GREEN)]);
    for (x, expected, replanned) in [(0.0, RED, true), (0.5, RED, false), (50.0, GREEN, true)] {
        let (picture, stats) = canvas.frame(&root, &from(Vec3::new(x, 0.0, 9.0), Vec3::X * x));
        assert_eq!((at(&picture, 32, 32), stats.instances, stats.replanned), (expected, 1, replanned));
    }
}

#[test]
fn memory_stays_bounded_when_each_edit_leaves_a_small_mesh_behind() {
    let mut canvas = Canvas::new();
    let mut kept = Vec::new();
    for edit in 0..60 {
        let bulky = Mesh { positions: [square().positions, vec![Vec3::ZERO; 32_000]].concat(), ..square() };
        let small = Item { matrix: pixel(edit, 0), ..item(cube(), unlit(), GREEN) };
        kept.push((Affine3::IDENTITY, fragment(vec![small], [])));
        let (picture, stats) =
            canvas.frame(&fragment(vec![item(bulky, unlit(), RED)], kept.clone()), &front());
        assert_eq!((count(&picture, RED), count(&picture, GREEN)), (256, kept.len()));
        assert!(stats.gpu_bytes < 36 << 20, "{stats:?}");
    }
}

#[test]
fn any_series_of_scenes_draws_as_its_instances_would_one_by_one() {
    let meshes =
        [cube(), square(), cube(), Mesh { colors: vec![[9, 9, 99, 255]; 4], ..square() }].map(Rc::new);
    let looks = [unlit(), Look::default()].map(Rc::new);
    let canvas = std::cell::RefCell::new(Canvas::new());
    let shapes = prop::collection::vec((0..4usize, 0..2usize, any::<bool>()), 1..8);
    let edits = prop::collection::vec((0..4usize, shapes, prop::collection::vec(0..4usize, 0..8)), 1..5);
    let config =
        ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(12) };
    proptest!(config, |(edits in edits, large in any::<bool>())| {
        let mut parts: [Rc<Fragment>; 4] = Default::default();
        for (changed, shapes, uses) in edits {
            let shape = |(x, (mesh, look, mirrored)): (u32, (usize, usize, bool))| Item {
                matrix: pixel(x, 0) * scale(if mirrored { -1.0 } else { 1.0 }, 1.0, 1.0),
                ..item(Rc::clone(&meshes[mesh]), Rc::clone(&looks[look]), color(x, changed as u32))
            };
            parts[changed] = fragment((0..).zip(shapes).map(shape).collect(), []);
            let place = |y: usize| shift(0.0, y as f32 / -8.0, 0.0) * scale(if y.is_multiple_of(3) { -1.0 } else { 1.0 }, 1.0, 1.0);
            let placed: Vec<_> = uses.iter().enumerate().map(|(y, &part)| (place(y), Rc::clone(&parts[part]))).collect();
            let apart = placed.iter().flat_map(|(matrix, part)| {
                part.items.iter().map(|item| Item { matrix: *matrix * item.matrix, look: Rc::new((*item.look).clone()), ..item.clone() })
            });
            let expected = canvas.borrow_mut().draw(apart.collect(), &front());
            let speck = Item { matrix: scale(0.0, 0.0, 0.0), ..item(square(), unlit(), RED) };
            let root = fragment(vec![speck; if large { 2_500 } else { 0 }], placed);
            prop_assert!(canvas.borrow_mut().frame(&root, &front()).0 == expected);
        }
    });
}

#[test]
fn a_large_mesh_with_a_moved_point_is_revised_in_place_and_looks_as_if_read_afresh() {
    use ivlab::document::Document;
    const SIDE: usize = 190;
    let points: String = (0..SIDE * SIDE).map(|at| format!("{} {} 0,", at % SIDE, at / SIDE)).collect();
    let cells = (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE < SIDE - 1);
    let faces: String = cells.map(|a| format!("{a} {} {} {} -1 ", a + 1, a + SIDE + 1, a + SIDE)).collect();
    let view = from(Vec3::new(92.0, 84.0, 8.0), Vec3::new(90.0, 90.0, 0.0));
    for mut text in [
        format!("ShapeHints {{ creaseAngle 0.8 }} Coordinate3 {{ point [{points}] }} IndexedFaceSet {{ coordIndex [{faces}] }}"),
        format!("#VRML V2.0 utf8\nShape {{ appearance Appearance {{ material Material {{}} }} geometry IndexedFaceSet {{
            creaseAngle 0.8 coord Coordinate {{ point [{points}] }} coordIndex [{faces}] }} }}"),
    ] {
        let (mut canvas, mut document) = (Canvas::new(), Document::from_text("sheet", text.clone()));
        let mut last = canvas.0.render(&document.picture(), &view).unwrap().0;
        for (point, height) in [(",90 90 ", "3"), (",91 90 ", "2"), (",90 90 ", "0")] {
            let at = text.find(point).unwrap() + point.len();
            text.replace_range(at..=at, height);
            document.edit("sheet", at..at + 1, height);
            let list = document.picture();
            list.root.each_of(&(0..1), |_, _| false, |item, _, _| assert!(item.mesh.lineage.0.is_some()));
            let picture = canvas.0.render(&list, &view).unwrap().0;
            let mut fresh = Document::from_text("sheet", text.clone());
            assert!(picture != last && picture == Canvas::new().0.render(&fresh.picture(), &view).unwrap().0);
            assert_eq!(document.info(), fresh.info());
            last = picture;
        }
    }
}
