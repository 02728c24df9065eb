//! What each node does to the scene, against values worked out by hand.

use glam::Vec3;
use ivlab::geometry::Topology;
use ivlab::traverse::{Camera, LightSource, Sides, TextureSource};

use crate::support::*;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const STRIP: &str = "Coordinate3 { point [ 0 0 0, 1 0 0, 0 1 0, 1 1 0, 0 2 0, 1 2 0 ] } BaseColor { rgb [ 1 0 0, 0 1 0, 0 0 1 ] }";

fn places(body: &str) -> Vec<f32> {
    instances(&mut open(body)).iter().map(|item| item.matrix.translation.x).collect()
}

/// The colour of each corner of each primitive, as the initial of red, green or blue.
fn corner_colors(binding: &str, shape: &str) -> String {
    let mesh = instances(&mut open(&format!("{STRIP} MaterialBinding {{ value {binding} }} {shape}")))
        .remove(0)
        .mesh;
    let initial = |&index: &u32| {
        ['r', 'g', 'b']
            [[RED, GREEN, BLUE].iter().position(|&color| color == mesh.colors[index as usize]).unwrap()]
    };
    mesh.indices
        .chunks(mesh.topology.corners())
        .map(|corners| corners.iter().map(initial).collect())
        .collect::<Vec<String>>()
        .join(" ")
}

#[test]
fn each_group_lets_out_what_it_should() {
    let inside = "Translation { translation 1 0 0 } BaseColor { rgb 1 0 0 }";
    for (group, x, red) in [
        ("Separator {", 0.0, false),
        ("Group {", 1.0, true),
        ("TransformSeparator {", 0.0, true),
        ("Switch { whichChild -3", 1.0, true),
        ("Switch { whichChild 1", 0.0, true),
        ("Switch {", 0.0, false),
    ] {
        let item = instances(&mut open(&format!("{group} {inside} }} Cube {{ }}"))).remove(0);
        assert_eq!((item.matrix.translation.x, item.material.diffuse == RED), (x, red), "{group}");
    }
}

#[test]
fn transforms_compose_from_the_outside_in() {
    assert_bounds(
        "RotationXYZ { axis Z angle 1.5707963 } Translation { translation 5 0 0 } Cube { }",
        [-1.0, 4.0, -1.0],
        [1.0, 6.0, 1.0],
    );
    assert_bounds(
        "Transform { translation 0 0 1 scaleFactor 2 1 1 center 1 0 0 rotation 0 0 2 1.5707963 } Cube { }",
        [0.0, -4.0, 0.0],
        [2.0, 0.0, 2.0],
    );
    assert_bounds(
        "Transform { scaleFactor 3 1 1 scaleOrientation 0 0 1 1.5707963 } Cube { }",
        [-1.0, -3.0, -1.0],
        [1.0, 3.0, 1.0],
    );
    assert_bounds(
        "MatrixTransform { matrix 1 0 0 0 0 1 0 0 0 0 1 0 7 8 9 1 } Cube { }",
        [6.0, 7.0, 8.0],
        [8.0, 9.0, 10.0],
    );
    assert_bounds("Units { units FEET } Units { units INCHES } Cube { }", [-0.0254; 3], [0.0254; 3]);
    assert_bounds(
        "Scale { scaleFactor 9 9 9 } Separator { ResetTransform { } Cube { } }",
        [-1.0; 3],
        [1.0; 3],
    );
    assert_bounds("Scale { scaleFactor 1 2 6 } AntiSquish { } Cube { }", [-3.0; 3], [3.0; 3]);
    assert_bounds("TrackballManip { translation 1 0 0 ~ scaleFactor 2 2 2 } Cube { }", [-2.0; 3], [2.0; 3]);
}

#[test]
fn a_surround_scale_fits_its_siblings() {
    let scene =
        "Separator { Separator { SurroundScale { numNodesUpToContainer 2 numNodesUpToReset 1 } Cube { } }
        Translation { translation 4 0 0 } Sphere { radius 3 } }";
    let fitted = instances(&mut open(scene)).remove(0).matrix;
    assert_near([fitted.translation.x, fitted.matrix3.y_axis.y], [4.0, 3.0]);
}

#[test]
fn use_takes_the_latest_definition_and_the_state_where_it_stands() {
    let mut document = open(
        "Switch { DEF a Cone { } DEF a Separator { Cube { } } } BaseColor { rgb 1 0 0 } USE a BaseColor { rgb 0 1 0 } USE a",
    );
    assert_eq!(
        instances(&mut document).iter().map(|item| item.material.diffuse).collect::<Vec<_>>(),
        [RED, GREEN]
    );
    assert_eq!((document.info().area, document.info().nodes), (48.0, 6));
}

#[test]
fn an_ignored_field_keeps_the_inherited_value() {
    let material = instances(&mut open(
        "Material { diffuseColor 0 1 0 } Material { diffuseColor 1 0 0 ~ emissiveColor 0 0 1 } Cube { }",
    ))[0]
        .material;
    assert_eq!((material.diffuse, material.emissive), (GREEN, [0, 0, 255, 0]));
}

#[test]
fn packed_colours_are_read_in_the_order_of_their_version() {
    assert_eq!(
        instances(&mut open("PackedColor { orderedRGBA 0xff000080 } Cube { }"))[0].material.diffuse,
        [255, 0, 0, 128]
    );
    assert_eq!(
        instances(&mut open("#Inventor V2.0 ascii\nPackedColor { rgba 0xff0000ff } Cube { }"))[0]
            .material
            .diffuse,
        RED
    );
}

#[test]
fn every_binding_finds_its_colours() {
    let faces = "IndexedFaceSet { coordIndex [ 2, 1, 0, -1, 0, 1, 2 ] }";
    assert_eq!(corner_colors("PER_FACE", faces), "rrr ggg");
    assert_eq!(corner_colors("PER_VERTEX", faces), "rgb bbb");
    assert_eq!(corner_colors("PER_VERTEX_INDEXED", faces), "bgr rgb");
    assert_eq!(
        corner_colors("PER_FACE_INDEXED", &faces.replace("] }", "] materialIndex [ 2, 0, -1 ] }")),
        "bbb rrr"
    );
    assert_eq!(
        corner_colors(
            "PER_VERTEX_INDEXED",
            &faces.replace("] }", "] materialIndex [ 0, 0, 1, -1, 2, 2, 1 ] }")
        ),
        "rrg bbg"
    );
    assert_eq!(corner_colors("PER_PART", "TriangleStripSet { numVertices 4 }"), "rrr rrr");
    assert_eq!(corner_colors("PER_FACE", "IndexedTriangleStripSet { coordIndex [ 0, 1, 2, 3 ] }"), "rrr ggg");
    assert_eq!(corner_colors("PER_PART", "LineSet { numVertices [ 3, 2 ] }"), "rr gg bb");
    assert_eq!(corner_colors("PER_FACE", "IndexedLineSet { coordIndex [ 0, 1, 2, -1, 3, 4 ] }"), "rr rr gg");
    assert_eq!(
        corner_colors("PER_FACE", "QuadMesh { verticesPerRow 2 verticesPerColumn 3 }"),
        "rrr rrr ggg ggg"
    );
    assert_eq!(corner_colors("PER_VERTEX", "PointSet { startIndex 3 }"), "r g b");
    assert!(corner_colors("PER_PART", "Cone { }").ends_with("ggg"));
}

#[test]
fn strips_keep_one_winding_and_hints_turn_it() {
    for (hints, z, sides) in [
        ("", 1.0, Sides::LitFromFront),
        ("vertexOrdering CLOCKWISE", -1.0, Sides::LitFromBoth),
        ("hints (SOLID | ORDERED)", 1.0, Sides::FrontOnly),
    ] {
        let item = instances(&mut open(&format!("ShapeHints {{ {hints} }} {STRIP} TriangleStripSet {{ }}")))
            .remove(0);
        assert_eq!(item.mesh.triangles().map(|[a, b, c]| (b - a).cross(c - a).z).collect::<Vec<_>>(), [z; 4]);
        assert_eq!(item.look.sides, sides);
    }
}

#[test]
fn a_wireframe_has_no_diagonals_and_keeps_its_area() {
    let mut document =
        open("DrawStyle { style LINES lineWidth 3 } Cube { } DrawStyle { style INVISIBLE } Cube { }");
    let items = instances(&mut document);
    assert_eq!(
        (items.len(), items[0].mesh.topology, items[0].mesh.indices.len(), items[0].look.stroke),
        (1, Topology::Lines, 48, 3.0)
    );
    assert_eq!(document.info().area, 24.0);
}

#[test]
fn a_light_shines_on_what_follows_it_in_its_separator() {
    let items = instances(&mut open(
        "Cube { } Separator { Translation { translation 1 0 0 } PointLight { } SpotLight { on FALSE } Cube { } } Cube { }",
    ));
    assert_eq!(items.iter().map(|item| item.look.lights.len()).collect::<Vec<_>>(), [0, 1, 0]);
    assert_eq!(items[1].look.lights[0].source, LightSource::Point { position: Vec3::new(1.0, 0.0, 1.0) });
}

#[test]
fn the_first_camera_is_placed_by_the_transforms_before_it() {
    let camera = open(
        "RotationXYZ { axis Y angle 1.5707963 } PerspectiveCamera { position 0 0 4 } OrthographicCamera { }",
    )
    .picture()
    .camera
    .unwrap();
    assert_near(
        [camera.position.to_array(), camera.forward().to_array()].concat(),
        [4.0, 0.0, 0.0, -1.0, 0.0, 0.0],
    );
}

#[test]
fn repeating_groups_place_each_copy() {
    assert_eq!(places("Array { numElements1 3 separation1 2 0 0 origin CENTER Cube { } }"), [-2.0, 0.0, 2.0]);
    assert_eq!(
        places(
            "MultipleCopy { matrix [ 1 0 0 0 0 1 0 0 0 0 1 0 3 0 0 1, 1 0 0 0 0 1 0 0 0 0 1 0 5 0 0 1 ] Cube { } }"
        ),
        [3.0, 5.0]
    );
    let inherits = "Array { numElements1 4 Separator { Switch { whichChild -2 Cube { } Info { } } } }";
    assert_eq!(places(inherits), [0.0, 2.0]);
}

#[test]
fn levels_of_detail_follow_the_viewer_and_measurements_do_not() {
    for group in ["LOD { range 10", "LevelOfDetail { screenArea 4000"] {
        let mut document = open(&format!("{group} Cube {{ }} Cone {{ }} }}"));
        for (distance, near) in [(5.0, true), (80.0, false), (5.0, true)] {
            document.set_viewer(Camera::looking_at(Vec3::Z * distance, Vec3::ZERO), [500.0, 500.0]);
            assert_eq!(
                (document.picture().root.triangles == 12, document.info().triangles),
                (near, 12),
                "{group}"
            );
        }
    }
}

#[test]
fn a_path_switch_opens_only_below_its_path() {
    let scene = "Switch { DEF inner Separator { } DEF gate PathSwitch { path Path { USE inner 0 } Cube { } } } USE gate";
    assert_eq!(info(scene).instances, 0);
    assert_eq!(info("PathSwitch { path Path { NULL 0 } Cube { } } PathSwitch { Cube { } }").instances, 1);
}

#[test]
fn a_kit_applies_its_parts_in_the_order_of_its_catalogue() {
    let kit = "ShapeKit { childList NodeKitListPart { containerNode Group { ShapeKit { } } } shape Cone { }
        transform Transform { translation 2 0 0 } appearance AppearanceKit { material Material { diffuseColor 1 0 0 } } } Cube { }";
    let items = instances(&mut open(kit));
    let seen: Vec<_> = items
        .iter()
        .map(|item| {
            (item.matrix.translation.x, item.material.diffuse == RED, item.mesh.triangle_count() == 12)
        })
        .collect();
    assert_eq!(seen, [(2.0, true, false), (2.0, true, true), (0.0, false, true)]);
}

#[test]
fn an_unknown_node_is_drawn_as_what_it_says_it_is() {
    let area = |body| open(body).info().area;
    assert_eq!(area("Box { fields [ SFNode alternateRep ] alternateRep Cube { } }"), 24.0);
    assert_eq!(
        area("Box { fields [ MFString isA, SFFloat width ] isA [ \"Crate\", \"Cube\" ] width 1 }"),
        16.0
    );
    assert_eq!(area("Secret { fields [ SFFloat size ] Cube { } }"), 0.0);
    assert_eq!(area("Seperator { Cube { } }"), 24.0);
}

#[test]
fn default_texture_coordinates_run_along_the_longest_sides() {
    let scene = format!(
        "Texture2 {{ image 1 1 3 0xff0000 }} Texture2Transform {{ translation 0.5 0 }} {STRIP} TriangleStripSet {{ }}"
    );
    let texture = instances(&mut open(&scene))[0].look.texture.clone().unwrap();
    assert_eq!(texture.source, TextureSource::Position);
    assert_near(texture.matrix.map(|row| row.dot(glam::vec4(1.0, 2.0, 0.0, 1.0))), [1.5, 1.0]);
}

#[test]
fn millions_of_instances_need_only_thousands_of_items() {
    let level = |inner: String, n: usize| {
        let copies: String = (1..8)
            .map(|_| format!("Translation {{ translation {} 0 0 }} USE l{n} ", 2 * 8usize.pow(n as u32)))
            .collect();
        format!("Separator {{ DEF l{n} {inner} {copies} }}")
    };
    let mut document = open(&(0..7).fold("Separator { Cube { } }".into(), level));
    let info = document.info();
    assert_eq!(
        (info.instances, info.area, info.bounds.unwrap().max[0]),
        (1 << 21, 24.0 * f64::from(1 << 21), (1 << 22) as f32 - 1.0)
    );
    let (mut stored, mut placed) = (std::collections::HashMap::new(), 0);
    document.picture().root.walk(Default::default(), 0, &mut |fragment, _, _| {
        placed += 1;
        stored.insert(std::rc::Rc::as_ptr(fragment), fragment.items.len());
        true
    });
    assert!(placed < 2000 && stored.values().sum::<usize>() < 20_000, "{placed} placements of {stored:?}");
}

#[test]
fn a_scene_past_a_limit_is_refused_with_the_reason() {
    let doubled: String =
        (0..40).map(|n| format!("DEF l{} Separator {{ USE l{n} USE l{n} }}\n", n + 1)).collect();
    let huge_array = "Array { numElements1 30000 numElements2 30000 Cube { } }";
    for scene in [&format!("DEF l0 Cube {{ }} {doubled}"), huge_array] {
        let mut document = open(scene);
        assert!(messages(&mut document)[0].contains("32 million instances"));
        assert_eq!(document.info().instances, 0);
    }
}

#[test]
fn a_thousand_levels_are_drawn_and_endless_ones_are_refused() {
    with_deep_stack(|| {
        let nest = |depth: usize| {
            "Separator { Translation { translation 1 0 0 } ".repeat(depth) + "Cube { }" + &"}".repeat(depth)
        };
        assert_eq!(info(&nest(1000)).centroid, Some([1000.0, 0.0, 0.0]));
        assert!(messages(&mut open(&nest(50_000)))[0].contains("nested more than 1100 deep"));
        let chain: String = (0..3000).map(|n| format!("DEF l{} Group {{ USE l{n} }}", n + 1)).collect();
        assert!(
            messages(&mut open(&format!("Switch {{ DEF l0 Cube {{ }} {chain} }}")))[0]
                .contains("more than 1100 deep")
        );
    });
}
