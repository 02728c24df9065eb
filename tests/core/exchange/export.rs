//! What each format keeps. tests/browser/gltf.test.ts has other programs read the glTF files.

use ivlab::document::Document;
use ivlab::exchange::convert;
use ivlab::exchange::format::{Export, Format};
use proptest::prelude::*;
use serde_json::Value;

use super::{assert_same_measures, export, opened};
use crate::support::{open, text};

fn scenes() -> impl Iterator<Item = (String, Document)> {
    let list = |folder| std::fs::read_dir(format!("{}/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let paths = ["assets/examples", "tests/scenes/exchange"]
        .into_iter()
        .flat_map(list)
        .map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|ending| ending == "iv" || ending == "wrl"))
        .map(|path| (path.display().to_string(), open(&std::fs::read_to_string(path).unwrap())))
}

fn gltf(body: &str) -> Value {
    let output = export(&mut open(body), Format::Gltf);
    serde_json::from_slice(&gltf::Glb::from_slice(&output.files[0].bytes).unwrap().json).unwrap()
}

#[cfg(feature = "render")]
#[test]
fn an_export_opens_with_the_same_picture() {
    use glam::Vec3;
    use ivlab::render::View;
    use ivlab::traverse::{Camera, DrawList};

    let mut canvas = crate::render::Canvas::new();
    for (name, mut original) in scenes() {
        let list = original.draw_list();
        let framed = |eye| Camera::looking_at(eye, Vec3::ZERO).framing(&list.root.bounds, 1.0);
        let mut pictures = |document: &mut Document| {
            // No format takes a background along.
            let list =
                std::rc::Rc::new(DrawList { sky: Default::default(), ..(*document.draw_list()).clone() });
            [list.camera.unwrap_or(framed(Vec3::new(0.3, 0.4, 1.0))), framed(Vec3::new(-1.0, 0.6, -0.5))].map(
                |camera| {
                    canvas.0.render(&list, &View { camera, size: [96; 2], ..View::default() }).unwrap().0
                },
            )
        };
        let expected = pictures(&mut original);
        for format in [Format::Gltf, Format::Vrml1] {
            let output = export(&mut original, format);
            let (mut copy, _) = opened(output.files);
            assert_same_measures(&copy.info(), &original.info(), 1e-4, &name);
            if format != Format::Gltf
                && ["line widths", "hard edges"].iter().any(|loss| output.messages.concat().contains(loss))
            {
                continue;
            }
            for (found, expected) in pictures(&mut copy).iter().zip(&expected) {
                let drawn = expected.pixels().filter(|pixel| pixel.0[..3] != [0; 3]).count();
                let differs = |(a, b): &(&image::Rgba<u8>, &image::Rgba<u8>)| {
                    (0..3).any(|at| a[at].abs_diff(b[at]) > 4)
                };
                let wrong = found.pixels().zip(expected.pixels()).filter(differs).count();
                assert!(
                    drawn > 100 && wrong * 50 < drawn,
                    "{name} as {format:?}: {wrong} of {drawn} pixels differ"
                );
            }
        }
    }
}

/// Positive for a closed surface with its outside out.
fn volume(document: &mut Document) -> f32 {
    let own = |item: &ivlab::traverse::Item| -> f32 {
        let corners =
            item.mesh.triangles().map(|corners| corners.map(|corner| item.matrix.transform_point3(corner)));
        corners.map(|[a, b, c]| a.cross(b).dot(c) / 6.0).sum()
    };
    crate::support::instances(document).iter().map(own).sum()
}

#[test]
fn a_mirrored_solid_keeps_its_outside_out() {
    for format in Format::ALL {
        let (mut copy, _) = opened(export(&mut open("Scale { scaleFactor 1 -2 1 } Cube { }"), format).files);
        assert!((volume(&mut copy) - 16.0).abs() < 1e-3, "{format:?}");
    }
}

#[test]
fn obj_keeps_names_colours_and_textures() {
    let mut original = open(
        "DEF Box Separator { Material { diffuseColor 1 0.5 0 specularColor 0.2 0.2 0.2 transparency 0.2 }
           Texture2 { image 1 2 3 0xff0000 0x0000ff } Cube { } }",
    );
    let output = export(&mut original, Format::Obj);
    assert_eq!(
        output.files.iter().map(|file| &file.name).collect::<Vec<_>>(),
        ["out.obj", "out.mtl", "out-1.png"]
    );
    let (mut copy, _) = opened(output.files);
    assert!(text(&copy).contains("DEF Box "));
    let [found, expected] =
        [&mut copy, &mut original].map(|document| crate::support::instances(document).remove(0));
    assert_eq!((found.material, &found.look.texture), (expected.material, &expected.look.texture));
    let mapped = |mesh: &ivlab::geometry::Mesh| -> Vec<_> {
        mesh.indices.iter().map(|&at| (mesh.positions[at as usize], mesh.uvs[at as usize])).collect()
    };
    assert_eq!(mapped(&found.mesh), mapped(&expected.mesh));
}

#[test]
fn gltf_has_the_hierarchy_with_its_names_and_shares_meshes() {
    let root = gltf(
        "DEF Eye PerspectiveCamera { position 0 0 9 heightAngle 0.5 }
         DEF Arm Separator { Translation { translation 1 0 0 } DEF Bone Cube { }
           DEF Elbow RotationXYZ { angle 1 } USE Bone Translation { translation 0 2 0 } USE Bone }",
    );
    fn outline(root: &Value, list: &Value) -> String {
        let nodes = list
            .as_array()
            .into_iter()
            .flatten()
            .map(|index| &root["nodes"][index.as_u64().unwrap() as usize]);
        nodes
            .map(|node| format!("{}({})", node["name"].as_str().unwrap(), outline(root, &node["children"])))
            .collect()
    }
    assert_eq!(outline(&root, &root["scenes"][0]["nodes"]), "Eye()Arm(Bone()Elbow(Bone()Bone()))");
    assert_eq!(root["meshes"].as_array().unwrap().len(), 1);
    assert_eq!(root["cameras"][0]["perspective"]["yfov"], 0.5);
}

#[test]
fn gltf_colours_are_linear() {
    let root = gltf("BaseColor { rgb 0.6 1 0 } Cube { }");
    let red = root["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][0].as_f64().unwrap();
    assert!((red - 0.3185).abs() < 1e-3);
}

#[test]
fn instances_stay_instances_and_the_flat_formats_refuse_too_many() {
    let mut body = "DEF Level0 Separator { Sphere { } }".to_owned();
    for level in 0..7 {
        let copies = format!("USE Level{level} Translation {{ translation 3 {level} 0 }} ").repeat(4);
        body += &format!("DEF Level{} Separator {{ {copies} }}", level + 1);
    }
    let mut original = open(&body);
    for format in [Format::Vrml1, Format::Vrml97, Format::Gltf] {
        let (mut copy, _) = opened(export(&mut original, format).files);
        assert_eq!(copy.draw_list().root.instances, original.draw_list().root.instances);
        assert!(text(&copy).len() < 100_000);
    }
    let refusal = convert::export(&mut original, "a.stl", Export { format: Format::Stl, duration: None });
    assert!(refusal.unwrap_err().contains("the limit for a format without instances is 10 million"));
}

#[test]
fn each_format_says_what_it_leaves_out() {
    let mut document = open(
        "PerspectiveCamera { } Rotor { } Text2 { string a } Cube { }
         Material { transparency = ElapsedTime { speed 0.01 } . timeOut } Sphere { }",
    );
    let said = Format::ALL.map(|format| export(&mut document, format).messages.concat());
    assert_eq!(
        said,
        [
            "The glTF file leaves out Text2 or Image nodes and the animation of materials.",
            "The OBJ file leaves out Text2 or Image nodes, animation, cameras and hierarchy.",
            "The STL file leaves out Text2 or Image nodes, animation, cameras, colours and hierarchy.",
            "The VRML97 file leaves out Text2 or Image nodes and animation.",
            "The VRML 1.0 file leaves out Text2 or Image nodes and animation.",
        ]
    );
    assert!(export(&mut open("Cube { }"), Format::Gltf).messages.is_empty());
}

#[test]
fn long_chains_of_joints_and_deep_nests_are_exported() {
    crate::support::with_deep_stack(|| {
        let chain = "DEF Step Translation { translation 1 0 0 } Cube { } ".repeat(3000);
        let nest = "Separator { Translation { translation 1 0 0 } Cube { } ".repeat(700) + &"}".repeat(700);
        for mut original in [open(&chain), open(&nest)] {
            let (mut copy, _) = opened(export(&mut original, Format::Gltf).files);
            assert_same_measures(&copy.info(), &original.info(), 1e-5, "deep");
        }
    });
}

fn body() -> impl Strategy<Value = String> {
    const LEAVES: [&str; 12] = [
        "Cube { width 1 }",
        "DEF Tip Cone { height 3 }",
        "Translation { translation 1 2 -1 }",
        "DEF Joint Rotation { rotation 1 2 3 0.7 }",
        "Scale { scaleFactor 2 0.5 1 }",
        "Scale { scaleFactor -1 1 1 }",
        "Scale { scaleFactor 1 0 1 }",
        "MatrixTransform { matrix 1 0 0 0  1 1 0 0  0 0 1 0  0 0 2 1 }",
        "ResetTransform { }",
        "AntiSquish { }",
        "Pendulum { rotation0 0 1 0 0.4 on FALSE }",
        "ShapeKit { transform Transform { translation 0 0 3 } }",
    ];
    const GROUPS: [&str; 5] = [
        "Separator {",
        "DEF Part Separator {",
        "Group {",
        "TransformSeparator {",
        "Array { numElements2 2 origin CENTER",
    ];
    let node = prop::sample::select(&LEAVES[..]).prop_map(String::from).prop_recursive(3, 16, 5, |inner| {
        (prop::sample::select(&GROUPS[..]), prop::collection::vec(inner, 0..5))
            .prop_map(|(group, children)| format!("{group} {} }}", children.join(" ")))
    });
    prop::collection::vec(node, 1..6)
        .prop_map(|nodes| format!("Complexity {{ value 0.1 }} Cube {{ }} {} Cube {{ }}", nodes.join(" ")))
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(9), failure_persistence: None, cases: 200,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_nest_of_transforms_keeps_its_measures(body in body()) {
        let mut original = open(&body);
        for format in Format::ALL {
            let (mut copy, _) = opened(export(&mut original, format).files);
            assert_same_measures(&copy.info(), &original.info(), 1e-3, format.title());
        }
    }
}
