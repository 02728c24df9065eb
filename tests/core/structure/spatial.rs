//! Each spatial query against a slow, plain way to the same answer.

use glam::{Quat, Vec3, vec3};
use ivlab::geometry::spatial::*;
use ivlab::geometry::{Aabb, newell};
use ivlab::teach::bounds::volumes::Volumes;
use proptest::prelude::*;

use super::{cross, pierces, point, seeded};
use crate::support::assert_near;

fn triangle() -> impl Strategy<Value = Triangle> {
    (point(2.0), prop::array::uniform3(point(1.5)))
        .prop_map(|(at, corners)| corners.map(|corner| corner + at))
}

fn pieces() -> impl Strategy<Value = Vec<Piece>> {
    let number = |triangles: Vec<Triangle>| {
        (0..).zip(triangles).map(|(owner, own)| Piece::triangle(own, owner)).collect()
    };
    prop::collection::vec(triangle(), 1..24).prop_map(number)
}

/// Clouds, lattices with many points in one plane, and turned sheets and needles.
fn cloud() -> impl Strategy<Value = Vec<Vec3>> {
    (prop::collection::vec(point(3.0), 1..60), 0..4_usize, point(2.0)).prop_map(|(points, kind, turn)| {
        let squeezed = |at: Vec3, by| Quat::from_scaled_axis(turn) * (at * by);
        let shape = |at: Vec3| {
            [at, (at / 2.0).round(), squeezed(at, vec3(1.0, 1.0, 0.0)), squeezed(at, Vec3::X)][kind]
        };
        points.into_iter().map(shape).collect()
    })
}

/// Whether anything is left of a triangle that is cut down by each wall of a box.
fn survives(triangle: Triangle, bounds: &Aabb) -> bool {
    let mut corners = triangle.map(|corner| corner.as_dvec3()).to_vec();
    for (axis, sign, wall) in
        (0..3).flat_map(|axis| [(axis, 1.0, bounds.min[axis]), (axis, -1.0, bounds.max[axis])])
    {
        let old = std::mem::take(&mut corners);
        for (at, &from) in old.iter().enumerate() {
            let to = old[(at + 1) % old.len()];
            let [start, end] = [from, to].map(|corner| sign * (corner[axis] - f64::from(wall)));
            corners.extend((start >= 0.0).then_some(from));
            corners.extend(((start < 0.0) != (end < 0.0)).then(|| from.lerp(to, start / (start - end))));
        }
    }
    !corners.is_empty()
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn each_volume_holds_every_point(points in cloud()) {
        let volumes = Volumes::around(&points);
        let Volumes { oriented, ball, hull, .. } = &volumes;
        prop_assert!(hull.vertices.iter().all(|vertex| points.contains(vertex)));
        for &point in &points {
            prop_assert!(point.distance(ball.center) <= ball.radius + 1e-3);
            let local = oriented.frame.inverse().transform_point3a(point.into());
            prop_assert!(local.distance(local.clamp(oriented.bounds.min, oriented.bounds.max)) < 1e-3);
            for face in 0..hull.triangles.len() {
                prop_assert!(hull.normal(face).dot(point - hull.corners(face)[0]) < 1e-3);
            }
            // In every direction, the hull reaches as far as the points do.
            let reach = |points: &[Vec3]| points.iter().map(|at| at.dot(point - ball.center)).fold(f32::MIN, f32::max);
            prop_assert!(reach(&points) - reach(&hull.vertices) < 1e-3);
        }
        if !hull.is_flat {
            let [aligned, oriented, ball, own] = volumes.measures();
            prop_assert!(own <= oriented * 1.001 && oriented <= aligned * 1.001 && own <= ball);
            prop_assert_eq!(hull.triangles.len(), 2 * hull.vertices.len() - 4, "a closed surface");
        }
    }

    #[test]
    fn no_ball_nearby_is_smaller(points in cloud(), steps in prop::collection::vec(point(0.2), 40)) {
        let ball = Ball::around(&points);
        for step in steps {
            let reach = points.iter().map(|point| point.distance(ball.center + step)).fold(0.0, f32::max);
            prop_assert!(reach >= ball.radius - 1e-4);
        }
    }

    #[test]
    fn the_oriented_box_of_a_turned_box_is_that_box(size in point(1.0), turn in point(3.0)) {
        let half = size + 1.2;
        let corners = Aabb::of([-half, half]).corners().map(|corner| Quat::from_scaled_axis(turn) * Vec3::from(corner));
        let [_, oriented, _, hull] = Volumes::around(&corners).measures();
        assert_near([hull], [8.0 * half.element_product()]);
        prop_assert!((oriented / hull - 1.0).abs() < 2e-3);
    }

    #[test]
    fn the_sweep_finds_the_triangles_that_cross(a in pieces(), b in pieces()) {
        let corners = |piece: &Piece| piece.triangle.unwrap();
        let boxes = |pieces: &[Piece]| pieces.iter().map(|piece| piece.bounds).collect::<Vec<_>>();
        let mut found = Vec::new();
        let finished = overlapping_pairs(&boxes(&a), &boxes(&b), &mut 10_000, &mut |first, second| {
            found.push((first, second));
            true
        });
        found.sort_unstable();
        let all = || (0..a.len()).flat_map(|first| (0..b.len()).map(move |second| (first, second)));
        prop_assert!(finished);
        prop_assert_eq!(found, all().filter(|&(first, second)| a[first].bounds.overlaps(&b[second].bounds)).collect::<Vec<_>>());
        for [first, second] in all().map(|(first, second)| [corners(&a[first]), corners(&b[second])]) {
            prop_assert_eq!(triangles_meet(&first, &second), cross(first, second));
            if cross(first, second) {
                for (end, own) in seam(&first, &second).unwrap().into_iter().flat_map(|end| [(end, first), (end, second)]) {
                    prop_assert!(survives(own, &Aabb::of([end - 1e-3, end + 1e-3])));
                }
            }
        }
    }

    #[test]
    fn a_cell_holds_the_triangles_that_reach_into_it(pieces in pieces(), axis in 0..6_usize, capacity in 0..3_usize) {
        let whole = Some(axis).filter(|&axis| axis < 3);
        let Cells { levels } = Cells::new(&pieces, whole, 2, capacity, 1000);
        prop_assert!(levels.len() == 3 || levels[levels.len() - 1].iter().all(|cell| cell.members.len() <= capacity));
        for cell in levels.iter().flatten() {
            let inside = pieces.iter().filter(|piece| survives(piece.triangle.unwrap(), &cell.bounds));
            prop_assert_eq!(&cell.members, &inside.map(|piece| piece.owner).collect::<Vec<_>>());
        }
        for pair in levels.windows(2) {
            let crowded = || pair[0].iter().filter(|cell| cell.members.len() > capacity);
            let volume = |cell: &Cell| cell.bounds.size().element_product();
            prop_assert_eq!(pair[1].len(), crowded().count() * if whole.is_some() { 4 } else { 8 });
            assert_near([pair[1].iter().map(volume).sum::<f32>()], [crowded().map(volume).sum::<f32>()]);
        }
    }

    #[test]
    fn nothing_in_a_bsp_tree_hides_what_is_painted_later(pieces in pieces(), eye in point(6.0), depth in 0..8_usize) {
        let tree = Bsp::new(&pieces, depth);
        let order = tree.back_to_front(eye.extend(1.0));
        let area = |corners: &[Vec3]| newell(corners.iter().copied()).length();
        let polygons = || order.iter().copied().flatten();
        assert_near(
            [polygons().map(|polygon| area(&polygon.corners)).sum::<f32>()],
            [pieces.iter().map(|piece| area(&piece.triangle.unwrap())).sum::<f32>()],
        );
        prop_assert_eq!(polygons().count(), pieces.len() + tree.cuts);
        prop_assert!(depth == 0 || pieces.len() < 4 || order.len() > 1);
        for (index, later) in order.iter().enumerate() {
            for seen in later.iter().map(|own| own.corners.iter().sum::<Vec3>() / own.corners.len() as f32) {
                for Polygon { corners, .. } in order[..index].iter().copied().flatten() {
                    let hides = |at: usize| pierces([eye, seen.lerp(eye, 1e-3)], [corners[0], corners[at - 1], corners[at]]);
                    prop_assert!(!(2..corners.len()).any(hides));
                }
            }
        }
    }
}

#[test]
fn flat_things_are_parted_within_their_plane() {
    let flat = |corners: [[f32; 2]; 3]| corners.map(|[x, y]| vec3(x, y, 0.0));
    let wedge = flat([[0.0, 0.0], [2.0, 0.0], [0.0, 2.0]]);
    assert!(triangles_meet(&wedge, &flat([[0.9, 0.9], [2.0, 1.0], [1.0, 2.0]])));
    assert!(!triangles_meet(&wedge, &flat([[1.1, 1.1], [2.0, 1.0], [1.0, 2.0]])));
    let segment = |from, to| flat([from, to, to]);
    assert!(triangles_meet(&segment([0.0, 0.0], [2.0, 2.0]), &segment([0.0, 2.0], [2.0, 0.0])));
    assert!(!triangles_meet(&segment([0.0, 0.0], [2.0, 2.0]), &segment([1.0, 0.0], [3.0, 2.0])));
    assert!(!triangles_meet(&segment([0.0, 0.0], [1.0, 1.0]), &segment([2.0, 2.0], [3.0, 3.0])));
}
