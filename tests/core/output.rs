//! The command line spares its inputs, writes whole files, and sends a terminal nothing but text.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use crate::cli::{folder, png, run};
use crate::support::HEADER;

/// Runs a line of shell, with the tool as `$IVLAB`. Gives the status, and both outputs as one text.
fn shell(folder: &Path, line: &str) -> (i32, String) {
    let mut command = Command::new("sh");
    command.args(["-c", line]).current_dir(folder).env("IVLAB", env!("CARGO_BIN_EXE_ivlab"));
    let output = command.env("NO_COLOR", "1").output().unwrap();
    (output.status.code().unwrap(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
}

fn contents(folder: &Path) -> BTreeMap<String, Option<Vec<u8>>> {
    let entries = folder.read_dir().unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).ok())).collect()
}

/// Each line must fail for the reason given, and leave the folder as it was.
#[track_caller]
fn assert_refused(folder: &Path, lines: &[&str], reason: &str) {
    let before = contents(folder);
    for line in lines {
        let (status, said) = shell(folder, line);
        assert!(status == 1 && said.contains(reason), "{line}: {status} {said}");
        assert!(contents(folder) == before, "{line}: {:?}", contents(folder).keys());
    }
}

#[test]
fn no_output_replaces_an_input_under_any_name() {
    let scene = "Texture2 { filename \"map.png\" } File { name \"part.iv\" }";
    let folder = folder(&[("a.iv", scene), ("part.iv", "Cube { }")]);
    let at = |name: &str| folder.path().join(name);
    fs::write(at("map.png"), png()).unwrap();
    fs::write(at("m.obj"), "mtllib m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
        .unwrap();
    fs::write(at("m.mtl"), "newmtl m\nmap_Kd map.png\n").unwrap();
    symlink("a.iv", at("soft.iv")).unwrap();
    symlink("part.iv", at("side.mtl")).unwrap();
    fs::hard_link(at("a.iv"), at("hard.iv")).unwrap();
    let lines = [
        "$IVLAB render a.iv --size 4x4 -o map.png",
        "$IVLAB render a.iv --size 4x4 -o part.iv",
        "$IVLAB render m.obj --size 4x4 -o map.png",
        "$IVLAB convert a.iv -o soft.iv",
        "$IVLAB convert soft.iv -o a.iv",
        "$IVLAB convert a.iv -o hard.iv",
        "$IVLAB convert a.iv -o part.iv",
        "$IVLAB convert a.iv -o side.obj",
        "$IVLAB convert - -o a.iv < a.iv",
        "$IVLAB grade part.iv . -o a.iv",
        "$IVLAB fmt a.iv >> a.iv",
        "$IVLAB info a.iv >> part.iv",
    ];
    assert_refused(folder.path(), &lines, "is the input");
}

#[test]
fn grades_can_be_written_again_among_the_submissions() {
    let folder = folder(&[("target.iv", "Cube { }"), ("in/a.iv", "Cube { }")]);
    for to in [">", "-o", "--json >", "--json -o"] {
        let line = format!("$IVLAB grade target.iv in {to} in/grades");
        assert_eq!(shell(folder.path(), &line), (0, "1 of 1 passed\n".into()), "{line}");
    }
}

#[test]
fn a_write_that_fails_leaves_the_old_files_and_nothing_else() {
    let folder = folder(&[("a.iv", "Sphere { }"), ("old.obj", ""), ("old.mtl", ""), ("old.stl", "")]);
    fs::create_dir(folder.path().join("folder.obj")).unwrap();
    // The limit on a file's size stands in for a disk that fills up after the materials are written.
    let cramped = |output| format!("ulimit -f 2; $IVLAB convert a.iv -o {output}");
    let lines = [cramped("old.obj"), cramped("new.obj"), cramped("old.stl")];
    assert_refused(folder.path(), &lines.each_ref().map(String::as_str), "cannot write");
    let lines = ["$IVLAB convert a.iv -o folder.obj", "$IVLAB convert a.iv -o none/b.stl"];
    assert_refused(folder.path(), &lines, "cannot write");
    assert_refused(folder.path(), &["chmod a-w old.stl; $IVLAB convert a.iv -o old.stl"], "read-only");
}

#[test]
fn an_interrupted_write_leaves_nothing_unless_the_signal_is_ignored() {
    let folder = folder(&[("a.iv", "Cube { }")]);
    // Nothing reads the pipe yet, so the tool waits with the draft of the materials on the disk.
    let waiting = "$IVLAB convert a.iv -o b.obj & until ls -A | grep -q '^.ivlab-'; do sleep 0.01; done";
    assert_eq!(shell(folder.path(), "mkfifo b.obj").0, 0);
    let listing = || shell(folder.path(), "ls -A | xargs").1;
    assert_eq!(shell(folder.path(), &format!("{waiting}; kill $!; wait $!")).0, 128 + 15);
    assert_eq!(listing(), "a.iv b.obj\n");
    let line = format!("trap '' HUP; {waiting}; kill -HUP $!; timeout 20 cat b.obj; wait $!");
    assert_eq!(shell(folder.path(), &line).0, 0);
    assert_eq!(listing(), "a.iv b.mtl b.obj\n");
}

#[test]
fn a_command_that_can_give_nothing_useful_says_why() {
    let folder = folder(&[("a.iv", "Cube { }")]);
    fs::write(folder.path().join("m.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
    assert_refused(folder.path(), &["$IVLAB fmt m.obj"], "m.obj is not Inventor or VRML");
    let lines =
        ["$IVLAB render a.iv -o a.png --eye 0,0,0", "$IVLAB render a.iv -o a.png --eye 1,2,3 --target 1,2,3"];
    assert_refused(folder.path(), &lines, "the point that it looks at");
}

#[test]
fn an_output_goes_through_a_link_and_keeps_its_permissions() {
    let folder = folder(&[("a.iv", "Cube { }")]);
    let line = "mkdir sub; ln -s ../real.iv sub/link.iv; $IVLAB convert a.iv -o sub/link.iv; chmod 640 real.iv; \
        $IVLAB convert a.iv -o sub/link.iv; test -L sub/link.iv && grep -c Cube real.iv && ls -l real.iv";
    let (_, said) = shell(folder.path(), line);
    assert!(said.starts_with("1\n-rw-r-----"), "{said}");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = folder(&[("a.iv", &"Cube { width 3 }\n".repeat(20_000))]);
    let line = "{ $IVLAB fmt a.iv; echo $? > status; } | head -n 1; cat status";
    assert_eq!(shell(folder.path(), line), (0, format!("{HEADER}0\n")));
}

#[test]
#[cfg(target_os = "linux")]
fn devices_are_written_to_and_not_replaced() {
    let folder = folder(&[("a.iv", "Cube { }")]);
    let lines = ["$IVLAB info a.iv > /dev/full", "$IVLAB convert a.iv --binary -o - > /dev/full"];
    assert_refused(folder.path(), &lines, "No space left");
    let line = "echo first > log; $IVLAB render a.iv --size 4x4 -o /dev/stdout >> log";
    assert_eq!(shell(folder.path(), line).0, 0);
    assert!(fs::read(folder.path().join("log")).unwrap().starts_with(b"first\n\x89PNG"));
}

/// An escape sequence, its one-character form, and two changes of the direction of writing.
const STEERING: &str = "\x1b]0;x\x07\u{9b}\u{202e}\u{2067}";

fn steers(text: &str) -> bool {
    text.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}', '\u{2067}'])
}

#[test]
fn names_strings_and_quoted_lines_stay_text() {
    let name = format!("a{STEERING}.iv");
    let body =
        format!("File {{ name \"{STEERING}\" }} Cube {{ w{STEERING} 1 }} USE b{STEERING} # {STEERING}");
    let folder = folder(&[(&name, &body)]);
    for line in [
        "check @",
        "check @ --json",
        "check no@",
        "info @",
        "info @ --set @=@",
        "info @ @",
        "convert @ -o @.x",
    ] {
        let (_, printed, said) = run(folder.path(), &line.replace('@', &name), "");
        assert!(!steers(&printed) && !steers(&said) && printed.len() + said.len() > 0, "{line}: {said:?}");
    }
    let (_, json, _) = run(folder.path(), &format!("check {name} --json"), "");
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap()[0]["file"], name);
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_gets_no_escapes_from_a_scene_while_a_pipe_gets_every_byte() {
    let folder = folder(&[("a.iv", &format!("Info {{ string \"{STEERING}\" }}"))]);
    let on_terminal = |args: &str| shell(folder.path(), &format!("script -qec '$IVLAB {args}' /dev/null"));
    for args in ["fmt a.iv", "convert a.iv -o -"] {
        let (status, shown) = on_terminal(args);
        assert!(status == 0 && shown.contains("Info") && !steers(&shown), "{args}: {shown:?}");
        assert!(run(folder.path(), args, "").1.contains(STEERING));
    }
    let (status, shown) = on_terminal("convert a.iv --binary -o -");
    assert!(status == 1 && shown.contains("send it to a file"), "{shown:?}");
}

#[test]
fn an_include_that_is_no_scene_is_neither_quoted_nor_waited_for() {
    let secrets: [&[u8]; 6] = [
        b"root:hunter2:0:0",
        b"hunter2",
        b"# hunter2 \xe9\n",
        b"server { password hunter2 }",
        b"{ \"key\": \"hunter2\" }",
        b"} # hunter2",
    ];
    let names =
        (0..secrets.len()).map(|index| index.to_string()).chain(["pipe", "sub", "/dev/null"].map(Into::into));
    let nodes = |name| format!("File {{ name \"{name}\" }}\nTexture2 {{ filename \"{name}\" }}\n");
    let folder = folder(&[("a.iv", &names.map(nodes).collect::<String>()), ("sub/b.iv", "")]);
    for (index, secret) in secrets.iter().enumerate() {
        fs::write(folder.path().join(index.to_string()), secret).unwrap();
    }
    let line = "mkfifo pipe; $IVLAB check a.iv; $IVLAB check a.iv --json; $IVLAB convert a.iv -o -";
    let (status, said) = shell(folder.path(), line);
    assert!(status == 0 && !said.contains("hunter2"), "{said}");
    for name in ["pipe", "sub", "/dev/null"] {
        assert!(said.contains(&format!("cannot read {name}: it is not an ordinary file")), "{said}");
    }
}
