//! What a link survives, and what is made from one.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use glam::Vec3;
use ivlab::document::Document;
use ivlab::exchange::{Error, File, Manifest, Playback, arrange, bundle, embed, link, qr};
use ivlab::traverse::Camera;
use proptest::prelude::*;

use crate::model::seeded;

const SITE: &str = "https://graphics.cs.example-university.edu/courses/2027/cs4300/ivlab/";

/// The boat as a student hands it in, with all that a view can add to a link.
fn edited_boat() -> (Manifest, Vec<File<'static>>) {
    let mast = "    # My mast, with a flag that swings in the wind.
    DEF Mast Separator {
      Material { diffuseColor 0.55 0.37 0.21  shininess 0.15 }
      Transform { translation -0.125 1.85 0.04  rotation 0 0 1  0.087 }
      Cylinder { radius 0.06  height 2.15 }
      DEF Flag Separator {
        Material { diffuseColor 0.95 0.82 0.13 }
        Pendulum { rotation0 0 1 0 -0.35  rotation1 0 1 0 0.35  speed 0.7 }
        Transform { translation 0.38 0.83 0  scaleFactor 1.5 0.75 0.05 }
        Cone { bottomRadius 0.27  height 0.55 }
      }
    }
    DEF Arm";
    let edits = [
        ("angle -0.4", "angle -0.6283"),
        ("angle -1.1", "angle -0.9774"),
        ("angle -1.6", "angle -1.3439"),
        ("0.9 0.36 0.27", "0.173 0.412 0.847"),
        ("2.3 0.7 0", "2.618 1.073 -0.214"),
        ("radius 3.8", "radius 4.75"),
        ("    DEF Arm", mast),
    ];
    let mut text = include_str!("../../../assets/examples/boat.iv").to_owned();
    for (old, new) in edits {
        assert!(text.contains(old), "{old}");
        text = text.replacen(old, new, 1);
    }
    let mut document = Document::from_text("boat.iv", text.clone());
    assert_eq!(document.diagnostics(), []);
    let selection =
        serde_json::to_string(&document.path_at("boat.iv", text.find("Cube { width 0.1").unwrap()).unwrap());
    let view = [
        ("tab", "Matrices"),
        ("matrices.page", "frames"),
        ("canvas.tool", "rotate"),
        ("grid", "on"),
        ("selection", &selection.unwrap()),
    ];
    let manifest = Manifest {
        main: "boat.iv".into(),
        camera: Some(Camera::looking_at(
            Vec3::new(7.318_427, 5.902_113, -9.447_061),
            Vec3::new(0.31, 1.17, 0.2),
        )),
        view: view.map(|(key, value)| (key.into(), value.into())).into(),
        clock: Some(Playback { time: 12.483_299_999_952_316, playing: false, speed: 0.5 }),
        ..Manifest::default()
    };
    (manifest, vec![File::new("boat.iv", text.into_bytes())])
}

#[test]
fn the_edited_boat_fits_in_a_chat_message_and_a_qr_code() {
    let (manifest, files) = edited_boat();
    let fragment = link::encode(&manifest, &files).unwrap();
    let url = format!("{SITE}#{fragment}");
    println!("{} characters", url.len());
    assert!(url.len() <= 2000, "{} characters", url.len());
    assert!(qr::Code::new(&url).is_some());
    assert_eq!(link::decode(&fragment), Ok((manifest, files)));
}

#[test]
fn a_qr_code_holds_what_the_dialog_says() {
    assert_eq!(qr::Code::new(&"a".repeat(qr::MAX_LENGTH)).map(|code| code.side), Some(177 + 8));
    assert!(qr::Code::new(&"a".repeat(qr::MAX_LENGTH + 1)).is_none());
}

fn workspaces() -> impl Strategy<Value = Vec<File<'static>>> {
    let bytes = prop_oneof![
        prop::collection::vec(any::<u8>(), 0..60),
        "[ab {}\n]{0,200}".prop_map(String::into_bytes)
    ];
    prop::collection::vec(("\\PC{1,8}", bytes).prop_map(|(name, bytes)| File::new(name, bytes)), 0..3)
}

fn wrapped(link: &str, joint: &str) -> String {
    link.as_bytes().chunks(37).map(String::from_utf8_lossy).collect::<Vec<_>>().join(joint)
}

/// A link as it comes out of mail and chat programs, and then out of the browser's address bar.
fn mangled(link: &str) -> Vec<String> {
    let endings =
        [".", ",", ").", "!", "%3E", "%22", "'", "*", "=", "%E2%80%9D", "%20Thanks", "?utm_source=mail"];
    let breaks = ["\r\n", "%20", "%0D%0A", "%20%3E%20", "=%0A", "%E2%80%8B", "%C2%AD", "%250A"];
    let escaped = |percent: &str| {
        let escape = |text: String, sign: char| text.replace(sign, &format!("{percent}{:X}", sign as u8));
        ['-', '_', '.'].into_iter().fold(link.to_owned(), escape)
    };
    let mut all = vec![
        escaped("%"),
        escaped("%25"),
        link.replace('_', "\\_"),
        link.replace("--", "%E2%80%94"),
        link.trim_end_matches(['-', '_']).to_owned(),
    ];
    all.extend(endings.map(|ending| format!("{link}{ending}")));
    all.extend(breaks.map(|joint| wrapped(link, joint)));
    all
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_link_cut_anywhere_says_that_it_was_cut(files in workspaces()) {
        let link = link::encode(&Manifest::default(), &files).unwrap();
        // A digit that only guards the end holds nothing.
        let needed = link.strip_suffix('A').filter(|rest| link::decode(rest).is_ok()).unwrap_or(&link);
        for length in 1..needed.len() {
            prop_assert!(link::is_link(&link[..length]));
            prop_assert_eq!(link::decode(&link[..length]), Err(Error::CutLink), "cut to {}", length);
        }
        prop_assert_eq!(link::decode(&format!("{}).", &link[..link.len() / 2])), Err(Error::CutLink));
        prop_assert_eq!(link::decode(&format!("{}…{}", &link[..30], &link[link.len() - 9..])), Err(Error::CutLink));
    }

    #[test]
    fn a_mangled_link_opens_whole(files in workspaces()) {
        for link in mangled(&link::encode(&Manifest::default(), &files).unwrap()) {
            prop_assert!(link::is_link(&link));
            prop_assert_eq!(link::decode(&link), Ok((Manifest::default(), files.clone())), "{}", link);
        }
    }

    #[test]
    fn a_link_that_lost_a_character_never_opens_as_another_scene(files in workspaces()) {
        let link = link::encode(&Manifest::default(), &files).unwrap();
        for lost in 0..link.len() {
            match link::decode(&[&link[..lost], &link[lost + 1..]].concat()) {
                Ok((_, found)) => prop_assert_eq!(&found, &files),
                Err(error) => prop_assert!(matches!(error, Error::CutLink | Error::DamagedLink), "{}", error),
            }
        }
    }
}

#[test]
fn no_link_ends_in_what_looks_like_punctuation() {
    let link = |number: usize| {
        let files = [File::new("a", (number * 7919).to_string().repeat(1 + number % 3).into_bytes())];
        link::encode(&Manifest::default(), &files).unwrap()
    };
    let links: Vec<_> = (0..600).map(link).collect();
    assert!(links.iter().all(|link| !link.ends_with(['-', '_']) && link::decode(link).is_ok()));
    assert!(links.iter().any(|link| link.len() % 4 == 0), "none needed a guard");
}

#[test]
fn bombs_of_files_and_of_settings_are_refused() {
    let bomb = |manifest: &str, count: usize| {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
        write!(encoder, "{manifest}\n[{}[\"a\",0]]\n", "[\"a\",0],".repeat(count - 1)).unwrap();
        link::decode(&format!("v1.{}", URL_SAFE_NO_PAD.encode(encoder.finish().unwrap()))).map(drop)
    };
    assert_eq!(bomb(r#"{"version":1}"#, link::MAX_FILES), Ok(()));
    assert_eq!(bomb(r#"{"version":1}"#, link::MAX_FILES + 1), Err(Error::TooManyFiles(link::MAX_FILES)));
    let settings = format!(r#"{{"version":1,"view":{{{}"a":""}}}}"#, r#""a":"","#.repeat(400_000));
    assert!(matches!(bomb(&settings, 1), Err(Error::DamagedManifest(_))));
}

#[test]
fn the_file_for_a_long_link_keeps_the_view() {
    let (mut manifest, mut files) = edited_boat();
    // A folder that holds every file must stay in the names, since the manifest has it too.
    (manifest.main, files[0].name) = ("fleet/boat.iv".into(), "fleet/boat.iv".into());
    let packed = bundle::pack(&manifest, &files).unwrap();
    let mut opened = arrange::gather(vec![File::new("boat.zip", packed)]).unwrap();
    assert_eq!((bundle::take_manifest(&mut opened), opened), (Some(manifest), files));
}

#[test]
fn the_code_of_an_embed_keeps_a_file_name_as_text() {
    let code =
        embed::code("https://a.example/?src=b#view=v1.c", [false, true, true, false], "\"><script>&.iv");
    assert!(code.starts_with("<iframe title=\"&quot;>&lt;script>&amp;.iv\" "), "{code}");
    assert!(
        code.ends_with(" src=\"https://a.example/?src=b&amp;embed=tree,canvas#view=v1.c\"></iframe>"),
        "{code}"
    );
}

#[test]
fn an_embed_always_shows_the_scene_in_some_way() {
    let shown = ["", "nothing", "tool", "Canvas, tree", "text"].map(|list| embed::list(embed::panes(list)));
    assert_eq!(shown, ["text,canvas", "text,canvas", "canvas,tool", "tree,canvas", "text"]);
}
