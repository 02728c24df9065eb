//! `ivlab convert` between formats.

use std::fs;

use crate::cli::run;
use crate::support::HEADER;

#[test]
fn a_scene_goes_through_every_format_with_its_texture() {
    let folder = tempfile::tempdir().unwrap();
    let (at, ivlab) = (|name: &str| folder.path().join(name), |args: &str| run(folder.path(), args, ""));
    fs::create_dir(at("out")).unwrap();
    fs::write(
        at("a.iv"),
        format!("{HEADER}Shuttle {{ translation1 4 0 0 }} Texture2 {{ image 1 1 3 0xff }} Cube {{ }}"),
    )
    .unwrap();
    let (status, _, said) = ivlab("convert a.iv -o out/b.obj --time 0.5");
    assert_eq!((status, &*said), (0, "ivlab: warning: The OBJ file leaves out animation and hierarchy.\n"));
    for step in [
        "out/b.obj -o c.glb",
        "c.glb -o out/d.iv",
        "out/d.iv -o e.wrl --vrml1",
        "c.glb -o f.iv --binary",
        "f.iv -o g.stl",
    ] {
        assert_eq!(ivlab(&format!("convert {step}")).0, 0, "{step}");
    }
    for name in ["out/b.obj", "c.glb", "out/d.iv", "e.wrl", "f.iv", "g.stl"] {
        let (status, info, said) = ivlab(&format!("info {name} --json"));
        let info: serde_json::Value = serde_json::from_str(&info).unwrap();
        assert_eq!((status, &*said, info["bounds"]["max"][0].as_f64()), (0, "", Some(5.0)), "{name}");
    }
    assert_eq!(image::open(at("out/d-1.png")).unwrap().into_rgb8()[(0, 0)].0, [0, 0, 255]);
    assert!(fs::read_to_string(at("e.wrl")).unwrap().starts_with("#VRML V1.0 ascii"));

    for args in [
        "a.iv -o x.glb --vrml1",
        "a.iv -o x.obj --binary",
        "a.iv -o x.stl --duration 2",
        "a.iv -o x.iv --time 1",
    ] {
        assert_eq!(ivlab(&format!("convert {args}")).0, 2, "{args}");
    }
}

#[test]
fn the_files_beside_an_output_never_replace_an_input() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.obj"), "mtllib b.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        .unwrap();
    fs::write(folder.path().join("b.mtl"), "newmtl m\n").unwrap();
    let (status, _, said) = run(folder.path(), "convert a.obj -o b.obj", "");
    assert!(status == 1 && said.contains("b.mtl is the input"), "{said}");
    assert_eq!(fs::read_to_string(folder.path().join("b.mtl")).unwrap(), "newmtl m\n");
    assert!(!folder.path().join("b.obj").exists());
}
