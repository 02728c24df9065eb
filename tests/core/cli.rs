//! The command line, run as a user runs it.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::HEADER;

/// The exit status, standard output and standard error.
pub fn run(folder: &Path, args: &str, input: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ivlab"));
    command
        .args(args.split(' '))
        .current_dir(folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

/// A picture of one pixel.
pub fn png() -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(1, 1).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

pub fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, body) in files {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), format!("{HEADER}{body}")).unwrap();
    }
    folder
}

#[test]
fn the_exit_status_tells_warnings_errors_and_wrong_usage_apart() {
    let folder = folder(&[("warns.iv", "Cube { widht 1 }"), ("fails.iv", "USE x")]);
    let status = |args| run(folder.path(), args, "").0;
    assert_eq!(
        [status("check warns.iv"), status("check warns.iv fails.iv"), status("info none.iv")],
        [0, 1, 1]
    );
    assert_eq!(
        [status("check"), status("render warns.iv -o a.png --size 0x1"), status("info warns.iv --time soon")],
        [2; 3]
    );
}

#[test]
fn a_diagnostic_shows_its_place_and_its_line_without_control_characters() {
    let (_, _, errors) =
        run(Path::new("."), "check -", &format!("{HEADER}Cube {{ widht 1 }} # \x1b[31m{}", "x".repeat(5000)));
    assert!(errors.starts_with("<stdin>:2:8: warning: Cube has no field `widht`"), "{errors}");
    assert!(errors.contains("Cube { widht 1 }") && errors.contains("did you mean `width`?"), "{errors}");
    assert!(!errors.contains('\x1b') && errors.len() < 400, "{errors}");
    let (_, json, _) = run(Path::new("."), "check - --json", "USE x");
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap()[0]["severity"], "error");
}

#[test]
fn what_a_dead_writer_leaves_gets_a_warning() {
    for (input, warning) in [
        ("", "the file is empty"),
        ("\u{feff} \r\n", "the file is empty"),
        ("\0\0\0\0", "the file holds only zero bytes"),
        (HEADER, "the file has no nodes"),
        ("#Inventor V2.1 binary  \n", "the file has no nodes"),
    ] {
        for command in ["check -", "info -"] {
            let (status, _, errors) = run(Path::new("."), command, input);
            assert!(
                status == 0 && errors.starts_with(&format!("<stdin>:1:1: warning: {warning}\n")),
                "{errors}"
            );
        }
        let json: serde_json::Value =
            serde_json::from_str(&run(Path::new("."), "check - --json", input).1).unwrap();
        assert_eq!((json.as_array().unwrap().len(), &json[0]["message"]), (1, &warning.into()));
    }
    assert_eq!(run(Path::new("."), "check -", &format!("{HEADER}# Left empty on purpose.")).2, "");
    let folder = folder(&[("main.iv", "File { name part.iv }")]);
    std::fs::write(folder.path().join("part.iv"), "").unwrap();
    assert!(run(folder.path(), "check main.iv", "").2.starts_with("part.iv:1:1: warning: the file is empty"));
}

#[test]
fn info_follows_includes_on_the_disk() {
    let folder = folder(&[
        ("robot/main.iv", "File { name \"parts/arm.iv\" }"),
        ("robot/parts/arm.iv", "File { name \"../hand.iv\" }"),
        ("robot/hand.iv", "Cube { }"),
    ]);
    let expected = r#"{"nodes":3,"instances":1,"triangles":12,"area":24.0,"centroid":[0.0,0.0,0.0],"bounds":{"min":[-1.0,-1.0,-1.0],"max":[1.0,1.0,1.0]}}"#;
    assert_eq!(
        run(folder.path(), "info robot/main.iv --json", ""),
        (0, format!("{expected}\n"), String::new())
    );
}

#[test]
fn render_draws_from_the_given_eye_and_spares_its_input() {
    let folder = folder(&[(
        "a.iv",
        "PerspectiveCamera { position 0 50 0 } LightModel { model BASE_COLOR } BaseColor { rgb 1 0 0 } Cube { }",
    )]);
    assert_eq!(
        run(
            folder.path(),
            "render a.iv -o a.png --size 40x20 --eye -9,0,0 --target 0,0,0 --background 0,0,1",
            ""
        )
        .0,
        0
    );
    let picture = image::open(folder.path().join("a.png")).unwrap().into_rgb8();
    assert_eq!(
        (picture.dimensions(), picture[(20, 10)].0, picture[(1, 1)].0),
        ((40, 20), [255, 0, 0], [0, 0, 255])
    );
    assert_eq!(run(folder.path(), "render a.iv -o ./a.iv", "").0, 1);
    assert!(std::fs::read_to_string(folder.path().join("a.iv")).unwrap().starts_with(HEADER));
}

#[test]
fn info_lists_the_parameters_as_set_takes_them() {
    let scene = "Cube { width 2 # @param size 1 5\n} Material { diffuseColor 1 0.5 0 # @param paint\n}";
    let folder = folder(&[("a.iv", scene)]);
    let (_, table, _) = run(folder.path(), "info a.iv --set size=3", "");
    assert!(
        table.contains("\nparameter  size=3 (a number from 1 to 5)\nparameter  paint=1,0.5,0 ("),
        "{table}"
    );
    let json: serde_json::Value =
        serde_json::from_str(&run(folder.path(), "info a.iv --json", "").1).unwrap();
    let size = r#"{"name":"size","value":"2","takes":"a number from 1 to 5","range":[1.0,5.0]}"#;
    assert_eq!(json["parameters"][0], serde_json::from_str::<serde_json::Value>(size).unwrap());
}
