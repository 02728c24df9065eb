//! The renderer, on draw lists built by hand, against pixel values worked out by hand.

mod batching;
mod depth;
mod outline;
mod shading;
mod strokes;

use std::rc::Rc;
use std::sync::{Mutex, PoisonError};

use glam::{Affine3, Affine3A, Vec3};
use image::RgbaImage;
use ivlab::geometry::{Aabb, Mesh, Topology};
use ivlab::render::headless::Headless;
use ivlab::render::{FrameStats, GpuError, View};
use ivlab::traverse::{Camera, DrawList, Fragment, Item, Lens, Look, Material, Placement};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const WHITE: [u8; 3] = [255; 3];
const BLACK: [u8; 3] = [0; 3];

pub struct Canvas(pub Headless);

impl Canvas {
    pub fn new() -> Self {
        // Some drivers' loaders do not survive being started from two threads at once.
        static OPENING: Mutex<()> = Mutex::new(());
        let _turn = OPENING.lock().unwrap_or_else(PoisonError::into_inner);
        Self(Headless::new().unwrap())
    }

    fn frame(&mut self, root: &Rc<Fragment>, view: &View) -> (RgbaImage, FrameStats) {
        self.0.render(&Rc::new(DrawList { root: Rc::clone(root), ..DrawList::default() }), view).unwrap()
    }

    fn draw(&mut self, items: Vec<Item>, view: &View) -> RgbaImage {
        self.frame(&fragment(items, []), view).0
    }

    /// The colour of the pixel just right of and below the middle of [`front`].
    fn middle(&mut self, items: Vec<Item>) -> [u8; 3] {
        at(&self.draw(items, &front()), 32, 32)
    }
}

/// Looks down from Z = 10 with no perspective. One unit is 8 pixels, and the origin is at (32, 32).
fn front() -> View {
    let camera = Camera::looking_at(Vec3::Z * 10.0, Vec3::ZERO);
    View {
        camera: Camera { lens: Lens::Orthographic { height: 8.0 }, ..camera },
        size: [64; 2],
        ..View::default()
    }
}

fn from(eye: Vec3, target: Vec3) -> View {
    View { camera: Camera::looking_at(eye, target), ..front() }
}

fn at(picture: &RgbaImage, x: u32, y: u32) -> [u8; 3] {
    let [r, g, b, a] = picture.get_pixel(x, y).0;
    assert_eq!(a, 255);
    [r, g, b]
}

fn count(picture: &RgbaImage, color: [u8; 3]) -> usize {
    picture.pixels().filter(|pixel| pixel.0[..3] == color).count()
}

#[track_caller]
fn assert_near(found: [u8; 3], expected: [u8; 3]) {
    assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1), "{found:?} is not {expected:?}");
}

/// From -1 to 1 in X and Y, facing +Z, with no normals.
fn square() -> Mesh {
    let corners = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
    Mesh::new(Topology::Triangles, corners.map(Vec3::from).into(), vec![0, 1, 2, 0, 2, 3])
}

/// From -1 to 1, with normals. The face at +Z comes first and the one at -Z last.
fn cube() -> Mesh {
    let (mut positions, mut normals, mut indices) = (Vec::new(), Vec::new(), Vec::new());
    for normal in [Vec3::Z, Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y, -Vec3::Z] {
        let across = Vec3::new(normal.z, normal.x, normal.y);
        indices.extend(square().indices.iter().map(|index| index + positions.len() as u32));
        positions
            .extend(square().positions.iter().map(|p| normal + across * p.x + normal.cross(across) * p.y));
        normals.extend([normal; 4]);
    }
    Mesh { normals, ..Mesh::new(Topology::Triangles, positions, indices) }
}

fn unlit() -> Look {
    Look { lit: false, ..Look::default() }
}

fn item(mesh: impl Into<Rc<Mesh>>, look: impl Into<Rc<Look>>, [r, g, b]: [u8; 3]) -> Item {
    let material = Material { diffuse: [r, g, b, 255], ..Material::default() };
    Item { matrix: Affine3::IDENTITY, material, mesh: mesh.into(), look: look.into(), ordinal: 0 }
}

fn shift(x: f32, y: f32, z: f32) -> Affine3 {
    Affine3::from_translation(Vec3::new(x, y, z))
}

fn scale(x: f32, y: f32, z: f32) -> Affine3 {
    Affine3::from_scale(Vec3::new(x, y, z))
}

/// The items come first in the order of traversal.
fn fragment(items: Vec<Item>, placed: impl IntoIterator<Item = (Affine3, Rc<Fragment>)>) -> Rc<Fragment> {
    let mut all = Fragment { bounds: Aabb::EMPTY, ..Fragment::default() };
    for item in items {
        all.bounds = all.bounds.union(item.bounds(&Affine3A::IDENTITY));
        all.triangles += item.mesh.triangle_count() as u64;
        all.billboards |= item.look.billboard;
        all.items.push(Item { ordinal: all.instances, ..item });
        all.instances += 1;
    }
    for (matrix, fragment) in placed {
        let ordinal = all.instances;
        all.bounds = all.bounds.union(fragment.bounds.transformed(&matrix.into()));
        all.triangles += fragment.triangles;
        all.billboards |= fragment.billboards;
        all.instances += fragment.instances;
        all.placements.push(Placement { matrix, fragment, ordinal });
    }
    Rc::new(all)
}

#[test]
fn an_empty_scene_is_the_background_and_an_impossible_size_is_refused() {
    let mut canvas = Canvas::new();
    let view = View { background: [0.2, 0.0, 0.4], size: [7, 3], ..front() };
    assert_eq!(count(&canvas.draw(vec![], &view), [51, 0, 102]), 21);
    for size in [[0, 5], [5, u32::MAX]] {
        let refused = canvas.0.render(&Rc::default(), &View { size, ..front() });
        assert!(matches!(refused, Err(GpuError::Size { .. })));
    }
}

#[test]
fn numbers_that_are_not_finite_leave_the_rest_of_the_scene_drawn() {
    let mut canvas = Canvas::new();
    for bad in [f32::NAN, f32::INFINITY] {
        let broken = Item { matrix: shift(bad, 0.0, 0.0), ..item(cube(), unlit(), RED) };
        assert_eq!(canvas.middle(vec![broken, item(square(), unlit(), GREEN)]), GREEN);
    }
}

#[test]
fn the_grid_and_the_axes_show_on_any_background_and_a_floor_hides_the_grid() {
    let mut canvas = Canvas::new();
    canvas.0.renderer.warm_up();
    let view = View { size: [128; 2], ..from(Vec3::new(2.0, 3.0, 5.0), Vec3::ZERO) };
    for (background, color) in [([0.0; 3], BLACK), ([1.0; 3], WHITE)] {
        let plain = count(&canvas.draw(vec![], &View { grid: true, background, ..view.clone() }), color);
        assert!((8_000..15_500).contains(&plain), "{plain}");
    }
    let axes = canvas.draw(vec![], &View { axes: true, ..view.clone() });
    for color in [[209.0, 25.0, 60.0], [45.0, 180.0, 130.0], [57.0, 111.0, 241.0]].map(Vec3::from) {
        // A thin line covers a part of each pixel, which dims its colour.
        let is_on_axis = |pixel: &image::Rgba<u8>| {
            let found = Vec3::new(pixel[0].into(), pixel[1].into(), pixel[2].into());
            let share = found.max_element() / color.max_element();
            share > 0.6 && found.abs_diff_eq(color * share, 3.0)
        };
        assert!(axes.pixels().any(is_on_axis), "{color}");
    }
    let floor = || vec![Item { matrix: scale(2.0, 0.0, 2.0), ..item(cube(), unlit(), RED) }];
    let with_grid = canvas.draw(floor(), &View { grid: true, ..view.clone() });
    assert_eq!(count(&with_grid, RED), count(&canvas.draw(floor(), &view), RED));
}
