//! Lights, sides, textures, fog and clipping.

use glam::{Vec2, Vec4};
use ivlab::geometry::{Image, Rgba};
use ivlab::traverse::{Falloff, Fog, Light, LightSource, Sides, Texture, TextureModel, TextureSource};

use super::*;

const GREY: [u8; 3] = [200; 3];

fn turned(degrees: f32, item: Item) -> Item {
    Item { matrix: Affine3::from_rotation_y(degrees.to_radians()), ..item }
}

#[test]
fn the_headlight_follows_phongs_model() {
    let mut canvas = Canvas::new();
    let material = Material {
        diffuse: [200, 0, 0, 255],
        ambient: [0, 100, 0],
        emissive: [0, 10, 0, 0],
        specular: [0, 0, 240, 0],
        shininess: 4,
    };
    // The cosine is 0.5, and the exponent is 4 / 255 * 128 = 2.008.
    for normals in [vec![], vec![Vec3::Z; 4]] {
        let shape = Item { material, ..item(Mesh { normals, ..square() }, Look::default(), BLACK) };
        assert_near(canvas.middle(vec![turned(60.0, shape.clone())]), [100, 30, 60]);
        assert_near(at(&canvas.draw(vec![shape], &View { headlight: false, ..front() }), 32, 32), [0, 30, 0]);
    }
}

#[test]
fn lights_fade_with_distance_and_angle() {
    let mut canvas = Canvas::new();
    let mut lit_by = |source, attenuation| {
        let look = Look {
            lights: vec![Light { color: Vec3::new(1.0, 0.5, 0.0), source }],
            attenuation,
            ..Look::default()
        };
        at(&canvas.draw(vec![item(square(), look, GREY)], &View { headlight: false, ..front() }), 32, 32)
    };
    // The light is 5 away from the pixel, at a cosine of 0.8.
    let (position, direction) = (Vec3::new(3.0625, -0.0625, 4.0), Vec3::new(-0.6, 0.0, -0.8));
    assert_near(lit_by(LightSource::Directional { direction }, Vec3::X), [160, 80, 0]);
    assert_near(lit_by(LightSource::Point { position }, Vec3::new(0.04, 0.4, 1.0)), [40, 20, 0]);
    let spot = |cut_off| LightSource::Spot { position, direction: -Vec3::Z, cut_off, exponent: 2.0 };
    assert_near(lit_by(spot(0.7), Vec3::Z), [102, 51, 0]);
    assert_near(lit_by(spot(0.6), Vec3::Z), BLACK);
}

#[test]
fn a_back_face_is_hidden_dark_or_lit_and_mirroring_keeps_the_front() {
    let mut canvas = Canvas::new();
    for (sides, back) in [(Sides::FrontOnly, BLUE), (Sides::LitFromFront, BLACK), (Sides::LitFromBoth, GREY)]
    {
        for normals in [vec![], vec![Vec3::Z; 4]] {
            let shape = item(Mesh { normals, ..square() }, Look { sides, ..Look::default() }, GREY);
            for (inner, outer) in [(1.0, 1.0), (-1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)] {
                for (z, expected) in [(10.0, GREY), (-10.0, back)] {
                    let inner = fragment(vec![Item { matrix: scale(inner, 1.0, 1.0), ..shape.clone() }], []);
                    let root = fragment(vec![], [(scale(1.0, outer, 1.0), inner)]);
                    let view = View { background: [0.0, 0.0, 1.0], ..from(Vec3::Z * z, Vec3::ZERO) };
                    assert_near(at(&canvas.frame(&root, &view).0, 32, 32), expected);
                }
            }
        }
    }
}

#[test]
fn singular_and_extreme_matrices_still_light() {
    let mut canvas = Canvas::new();
    let flattened = Item { matrix: scale(0.5, 0.5, 0.0), ..item(cube(), Look::default(), GREY) };
    assert_near(canvas.middle(vec![flattened]), GREY);
    for size in [1e-12, 1e12] {
        for mesh in [cube(), square()] {
            let shape = Item { matrix: scale(size, size, size), ..item(mesh, Look::default(), GREY) };
            assert_near(at(&canvas.draw(vec![shape], &from(Vec3::Z * 5.0 * size, Vec3::ZERO)), 32, 32), GREY);
        }
    }
}

#[test]
fn vertex_colours_replace_the_materials() {
    let mesh = Mesh { colors: vec![[0, 200, 0, 255]; 4], ..square() };
    assert_near(Canvas::new().middle(vec![turned(60.0, item(mesh, Look::default(), RED))]), [0, 100, 0]);
}

fn texture(width: u32, pixels: Vec<Rgba>, model: TextureModel, source: TextureSource) -> Texture {
    let image = Rc::new(Image::new(width, pixels.len() as u32 / width, pixels));
    Texture { image, repeat: [true; 2], model, source, matrix: [Vec4::X, Vec4::Y], smooth: false }
}

fn textured(texture: Texture, color: [u8; 3]) -> Vec<Item> {
    let uvs = vec![Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
    vec![item(Mesh { uvs, ..square() }, Look { texture: Some(texture), ..Look::default() }, color)]
}

#[test]
fn texture_models_combine_as_in_opengl() {
    let mut canvas = Canvas::new();
    for (model, opacity, expected) in [
        (TextureModel::Modulate, 255, [200, 40, 0]),
        (TextureModel::Modulate, 51, [40, 8, 0]),
        (TextureModel::Decal, 51, [211, 170, 160]),
        (TextureModel::Blend(Vec3::Y), 255, [0, 211, 200]),
        (TextureModel::Replace, 255, [255, 51, 0]),
        (TextureModel::Replace, 51, [51, 10, 0]),
    ] {
        let texture = texture(1, vec![[255, 51, 0, opacity]], model, TextureSource::Uv);
        assert_near(canvas.middle(textured(texture, GREY)), expected);
    }
}

#[test]
fn a_texture_that_is_uploaded_in_bands_is_whole() {
    let rows = |[r, g, b]: [u8; 3], count: usize| vec![[r, g, b, 255]; 2048 * count];
    let pixels = [rows(RED, 1024), rows(BLUE, 1000)].concat();
    let texture = texture(2048, pixels, TextureModel::Modulate, TextureSource::Uv);
    let picture = Canvas::new().draw(textured(texture, WHITE), &front());
    assert_eq!([at(&picture, 32, 38), at(&picture, 32, 25)], [RED, BLUE]);
}

#[test]
fn textures_run_from_the_bottom_left_and_repeat_or_clamp() {
    let mut canvas = Canvas::new();
    let pixels = [RED, GREEN, BLUE, WHITE].map(|[r, g, b]| [r, g, b, 255]);
    let quarters = |source| texture(2, pixels.into(), TextureModel::Modulate, source);
    let mut corners = |texture| {
        let picture = canvas.draw(textured(texture, WHITE), &front());
        [(25, 38), (38, 38), (25, 25), (38, 25)].map(|(x, y)| at(&picture, x, y))
    };
    assert_eq!(corners(quarters(TextureSource::Uv)), [RED, GREEN, BLUE, WHITE]);
    let shifted = Texture { matrix: [Vec4::X + Vec4::W, Vec4::Y + Vec4::W], ..quarters(TextureSource::Uv) };
    assert_eq!(corners(Texture { repeat: [true, false], ..shifted }), [BLUE, WHITE, BLUE, WHITE]);
    let by_position =
        Texture { matrix: [Vec4::Y, Vec4::X], repeat: [false; 2], ..quarters(TextureSource::Position) };
    assert_eq!(corners(by_position), [RED, BLUE, GREEN, WHITE]);
    assert_eq!(corners(quarters(TextureSource::Reflection)), [RED, GREEN, BLUE, WHITE]);
}

#[test]
fn an_image_wider_than_the_device_allows_is_averaged() {
    let mut canvas = Canvas::new();
    let width = canvas.0.gpu.max_side() * 2;
    let stripes =
        (0..width).map(|x| if x / 4 % 2 == 0 { [200, 0, 0, 255] } else { [0, 100, 0, 255] }).collect();
    let texture =
        Texture { smooth: true, ..texture(width, stripes, TextureModel::Modulate, TextureSource::Uv) };
    assert_near(canvas.middle(textured(texture, WHITE)), [100, 50, 0]);
}

#[test]
fn fog_thickens_with_depth() {
    let mut canvas = Canvas::new();
    // A quarter of the way leaves 3/4, 256^(-1/4) and 256^(-1/16) of the colour.
    for (falloff, clear) in
        [(Falloff::Linear, 191), (Falloff::Exponential, 64), (Falloff::ExponentialSquared, 180)]
    {
        let fog = Some(Fog { falloff, color: Vec3::Z, visibility: 40.0 });
        assert_near(
            canvas.middle(vec![item(square(), Look { fog, ..unlit() }, RED)]),
            [clear, 0, 255 - clear],
        );
    }
}

#[test]
fn what_is_clipped_away_hides_nothing() {
    let clipped = Look { clip_planes: vec![Vec4::new(1.0, 0.0, 0.0, -0.5)], ..unlit() };
    let behind = Item { matrix: shift(0.0, 0.0, -1.0), ..item(square(), unlit(), GREEN) };
    let picture = Canvas::new().draw(vec![item(square(), clipped, RED), behind], &front());
    assert_eq!((count(&picture, RED), count(&picture, GREEN)), (4 * 16, 12 * 16));
}
