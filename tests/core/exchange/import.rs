//! Files as other programs write them, and damaged ones.

use base64::Engine;
use ivlab::exchange::File;
use ivlab::exchange::format::Format;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::{export, opened};
use crate::support::{assert_near, instances, open, text};

const FACET: &str =
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 1 0\nendloop\nendfacet\n";

fn file(name: &str, content: &str) -> File<'static> {
    File::new(name, content.as_bytes().to_vec())
}

fn refusal(file: File) -> String {
    ivlab::jobs::run("import", "", vec![file]).unwrap_err()
}

/// A unit square as a strip, with no indices, used by two nodes.
fn square() -> Value {
    let corners: [f32; 12] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0];
    let data = base64::engine::general_purpose::STANDARD.encode(bytemuck::bytes_of(&corners));
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [
            { "name": "Two tiles", "children": [1, 2], "scale": [2, 2, 2] },
            { "name": "tile", "mesh": 0 },
            { "name": "tile", "mesh": 0, "translation": [3, 0, 0] },
        ],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5, "material": 0 }] }],
        "materials": [{ "name": "Red", "pbrMetallicRoughness": { "baseColorFactor": [0.3185, 0, 0, 0.5] } }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 48 }],
        "buffers": [{ "byteLength": 48, "uri": format!("data:application/octet-stream;base64,{data}") }],
    })
}

#[test]
fn gltf_becomes_readable_text_with_its_instances() {
    let (document, messages) = opened(vec![file("misnamed.txt", &square().to_string())]);
    assert_eq!((document.main(), messages.len()), ("misnamed.iv", 0));
    let expected = "#Inventor V2.1 ascii

Separator {
  DEF Two_tiles Separator {
    Transform { scaleFactor 2 2 2 }
    DEF tile Separator {
      ShapeHints { vertexOrdering COUNTERCLOCKWISE  shapeType SOLID  creaseAngle 0 }
      DEF Red Material {
        diffuseColor 0.6 0 0
        ambientColor 0.6 0 0
        shininess 0.031
      }
      DEF tileMesh Separator {
        Coordinate3 { point [
          0 0 0,
          1 0 0,
          0 1 0,
          1 1 0
        ] }
        IndexedFaceSet { coordIndex [
          0, 1, 2, -1,
          2, 1, 3, -1
        ] }
      }
    }
    DEF tile_2 Separator {
      Transform { translation 3 0 0 }
      ShapeHints { vertexOrdering COUNTERCLOCKWISE  shapeType SOLID  creaseAngle 0 }
      USE Red
      USE tileMesh
    }
  }
}
";
    assert_eq!(text(&document), expected);
}

#[test]
fn gltf_takes_files_beside_it_sparse_accessors_and_gpu_instances() {
    let mut root = square();
    root["buffers"].as_array_mut().unwrap().push(json!({ "byteLength": 16, "uri": "more%20data.bin" }));
    root["bufferViews"].as_array_mut().unwrap().push(json!({ "buffer": 1, "byteLength": 16 }));
    root["accessors"][0]["sparse"] = json!({
        "count": 1,
        "indices": { "bufferView": 1, "byteOffset": 12, "componentType": 5121 },
        "values": { "bufferView": 1 },
    });
    root["nodes"][1]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    let more = [bytemuck::bytes_of(&[1f32, 1.0, 5.0]), &[3, 0, 0, 0]].concat();
    let (mut document, _) = opened(vec![file("a.gltf", &root.to_string()), File::new("more data.bin", more)]);
    assert_eq!((document.names().count(), document.info().instances), (1, 5));
    assert_near(document.info().bounds.unwrap().max, [8.0, 4.0, 20.0]);
    assert!(refusal(file("a.gltf", &root.to_string())).contains("needs more data.bin, which is missing"));
}

#[test]
fn a_damaged_gltf_is_refused_with_its_cause() {
    for (place, value, cause) in [
        ("/nodes/0/children", json!([1, 0]), "node 0 has two parents, or is inside itself"),
        ("/nodes/1/mesh", json!(7), "mesh 7 is used, but there are only 1"),
        ("/accessors/0/count", json!(5), "in mesh 0, an accessor reaches past the end of buffer view 0"),
        ("/accessors/0/count", json!(1u64 << 60), "more than 120 million numbers"),
        ("/accessors/0/type", json!("VEC2"), "accessor 0 has the wrong type"),
        ("/bufferViews/0/byteLength", json!(u64::MAX), "past the end of its buffer"),
        ("/asset/version", json!("1.0"), "only version 2 is read"),
        ("/nodes/0/scale", json!("big"), "at line 1 column"),
        ("/scenes/0/nodes", json!([]), "it has no geometry"),
    ] {
        let mut root = square();
        *root.pointer_mut(place).unwrap() = value;
        let message = refusal(file("a.gltf", &root.to_string()));
        assert!(
            message.starts_with("a.gltf cannot be read as glTF: ") && message.contains(cause),
            "{message}"
        );
    }
    let mut packed = square();
    packed["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    assert!(refusal(file("a.gltf", &packed.to_string())).contains("needs the extension KHR_draco"));
}

#[test]
fn obj_keeps_polygons_polylines_and_materials() {
    let obj = "# An arrowhead.\r\nmtllib my paints.mtl\r\no arrow head\r\nv 0 0 0\r\nv 2 1 0 # the tip\r\nv 0 2 0\r\n\
               v 1 1 0\r\nusemtl gold\r\nf -4 -3 \\\r\n -2 -1\r\nusemtl unknown\r\nl 1 2 3 4\r\np 1 3\r\n";
    let mtl = "newmtl gold\nKd 1 0.8 0\nTr 0.2\nmap_Bump dents.png\n";
    let (mut document, messages) = opened(vec![file("a.dat", obj), file("my paints.mtl", mtl)]);
    assert_eq!(messages, ["The scene from a.dat leaves out textures other than the base colour."]);
    assert!(
        text(&document).contains("DEF arrow_head Separator") && text(&document).contains("0, 1, 2, 3, -1")
    );
    assert_eq!(document.info().area, 1.0);
    let items = instances(&mut document);
    assert_eq!(items.iter().map(|item| item.mesh.indices.len()).collect::<Vec<_>>(), [6, 6, 2]);
    assert_eq!(items[0].material.diffuse, [255, 204, 0, 204]);
    assert_eq!(
        opened(vec![file("a.obj", obj)]).1,
        ["The materials are left out, since my paints.mtl is missing."]
    );
}

#[test]
fn a_damaged_obj_is_refused_with_its_line() {
    let start = "v 0 0 0\nv 1 0 0\nv 0 1 0\nl 1 2 3 1\n";
    assert!(refusal(file("a.obj", &format!("{start}v 1 x 0\nf 1 2 3\n"))).contains("line 5: position"));
    assert!(
        refusal(file("a.obj", &format!("{start}f 1 2 9\n"))).contains("ends at line 5: face vertex index")
    );
    assert!(refusal(file("a.obj", "v nan 0 0\nf 1 1 1")).contains("not a number"));
}

#[test]
fn obj_and_stl_are_read_with_any_line_end_and_a_byte_order_mark() {
    let obj = "mtllib a.mtl\nv 0 0 0\nv 2 0 \\\n0\nv 0 1 0\nusemtl red\nf 1 2 3\n";
    let stl = format!("solid a\n{FACET}endsolid a\n");
    for (mark, end) in [("", "\r"), ("", "\r\n"), ("\u{feff}", "\n")] {
        let saved = |name, text: &str| file(name, &[mark, &text.replace('\n', end)].concat());
        let (mut document, messages) =
            opened(vec![saved("a", obj), saved("a.mtl", "newmtl red\nKd 1 0 0\n")]);
        assert!(messages.is_empty() && text(&document).contains("diffuseColor 1 0 0"), "{}", text(&document));
        assert_eq!([document.info().area, opened(vec![saved("a", &stl)]).0.info().area], [1.0; 2]);
    }
    for name in ["a.obj", "a.stl", "a.glb"] {
        assert!(refusal(file(name, "")).ends_with("it is empty."));
    }
}

#[test]
fn stl_is_told_by_its_content() {
    let two = format!("solid\n{FACET}endsolid\n  solid lid\r\n{FACET}{FACET}endsolid lid");
    let (mut document, _) = opened(vec![file("parts.iv", &two)]);
    assert_eq!((document.info().instances, document.info().area), (2, 3.0));
    assert!(text(&document).contains("DEF lid "));

    let mut binary = export(&mut open("Cube { }"), Format::Stl).files.remove(0).bytes.into_owned();
    binary[..11].copy_from_slice(b"solid cube\n");
    let (mut document, _) = opened(vec![File::new("cube", &binary)]);
    assert_eq!(document.info().area, 24.0);
    assert_eq!(
        text(&document).matches(" 1,\n").count() + text(&document).matches(" 1\n").count(),
        4,
        "corners are welded"
    );
    assert!(refusal(File::new("cube.stl", &binary[..300])).contains("cut short in triangle 5"));
    assert!(refusal(file("a.stl", &two.replace("2 0 0", "2 0"))).contains("triangle 1: vertex"));
    assert_eq!(Format::of_foreign("scene.obj", b"#Inventor V2.1 ascii\n"), None);
    assert_eq!(Format::of_foreign("scene.iv", b"Separator { }"), None);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(9), failure_persistence: None, cases: 600,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_changed_file_gives_a_clean_scene_or_a_refusal(
        format in prop::sample::select(&Format::ALL[..3]),
        changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4),
    ) {
        let scene = "PerspectiveCamera { } PointLight { } Texture2 { image 1 1 3 0xff } Rotation { rotation 1 1 0 1 } Cube { }";
        let mut files = export(&mut open(scene), format).files;
        let bytes = files[0].bytes.to_mut();
        for (place, value) in changes {
            // A digit for a digit keeps the syntax, and so reaches further.
            let byte = place.get_mut(bytes);
            *byte = if byte.is_ascii_digit() { b'0' + value % 10 } else { value };
        }
        if ivlab::jobs::run("import", "", files.clone()).is_ok() {
            let output = ivlab::jobs::run("import", "", files).unwrap();
            let scene = output.files.iter().find(|file| file.name.ends_with(".iv")).unwrap();
            let problems = crate::support::messages(&mut open(str::from_utf8(&scene.bytes).unwrap()));
            prop_assert!(problems.iter().all(|problem| !problem.contains("error:")), "{problems:?}");
        }
    }
}
