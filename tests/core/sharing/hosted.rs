//! What `?src=` fetches, from a server that is only a table.

use ivlab::document::Document;
use ivlab::exchange::hosted::{self, Crawl, Failure, MAX_REQUESTS};
use ivlab::exchange::{Error, File, archive};

use crate::support::HEADER;

const HOST: &str = "https://host.example";

struct Fetched {
    main: Option<String>,
    files: Vec<File<'static>>,
    /// The paths that were asked for, after the first.
    asked: Vec<String>,
}

impl Fetched {
    fn names(&self) -> Vec<&str> {
        self.files.iter().map(|file| &*file.name).collect()
    }

    fn document(&self) -> Document {
        let mut document = Document::new();
        self.files.iter().for_each(|file| document.insert(&file.name, file.bytes.to_vec()).unwrap());
        document.set_main(self.main.as_ref().unwrap());
        document
    }
}

fn crawl(first: &str, server: impl Fn(&str) -> Option<Vec<u8>>) -> Result<Fetched, Failure> {
    let (mut crawl, mut asked) =
        (Crawl::new(&format!("{HOST}{first}?v=2"), server(first).unwrap())?, Vec::new());
    loop {
        let requests = crawl.requests()?;
        if requests.is_empty() {
            let (main, files) = crawl.finish()?;
            return Ok(Fetched { main, files, asked });
        }
        for request in requests {
            let path =
                request.url.strip_prefix(HOST).filter(|path| path.starts_with('/')).unwrap().to_owned();
            crawl.receive(request, server(&path))?;
            asked.push(path);
        }
    }
}

/// Starts from the first of some paths with their texts. A scene gets its header.
fn site(files: &[(&str, &str)]) -> Fetched {
    let serve = |path: &str| {
        let (_, text) = files.iter().find(|file| file.0 == path)?;
        Some([if path.ends_with(".iv") { HEADER } else { "" }, text].concat().into_bytes())
    };
    crawl(files[0].0, serve).unwrap()
}

#[test]
fn nested_includes_are_fetched_once_and_named_from_the_folder_that_holds_them() {
    let fetched = site(&[
        ("/course/week%201/main.iv", r#"File { name "parts/arm.iv" } File { name "../common/a #1.iv" }"#),
        (
            "/course/week%201/parts/arm.iv",
            r#"File { name "hand.iv" } File { name "..\\..\\common\\a #1.iv" }"#,
        ),
        ("/course/week%201/parts/hand.iv", "Cube {}"),
        ("/course/common/a%20%231.iv", "Cube {}"),
    ]);
    assert_eq!(
        fetched.names(),
        ["week 1/main.iv", "common/a #1.iv", "week 1/parts/arm.iv", "week 1/parts/hand.iv"]
    );
    assert_eq!(fetched.asked.len(), 3);
    assert_eq!((fetched.document().diagnostics(), fetched.document().info().triangles), (vec![], 36));
}

#[test]
fn a_file_of_the_same_name_in_another_folder_does_not_stand_in() {
    let fetched = site(&[
        ("/main.iv", r#"File { name "right/hand.iv" } File { name "left/arm.iv" }"#),
        ("/right/hand.iv", "Cube {}"),
        ("/left/arm.iv", r#"File { name "hand.iv" }"#),
        ("/left/hand.iv", "Cube {} Cube {}"),
    ]);
    assert_eq!(fetched.document().info().triangles, 36);
}

#[test]
fn a_name_is_also_looked_for_where_a_folder_on_disk_would_have_it() {
    let fetched = site(&[
        (
            "/s/main.iv",
            r#"File { name "parts/a.iv" } Texture2 { filename "/usr/people/wood.gif" } File { name gone.iv }"#,
        ),
        ("/s/parts/a.iv", r#"File { name "parts/b.iv" } File { name "../main.iv" }"#),
        ("/s/parts/b.iv", "Cube {}"),
        ("/s/textures/wood.gif", "GIF89a"),
        ("/s/wood.gif", "\n<!DOCTYPE HTML><title>Welcome</title>"),
    ]);
    assert_eq!(fetched.names(), ["main.iv", "parts/a.iv", "parts/b.iv", "textures/wood.gif"]);
    let missing: Vec<_> = fetched.document().missing().into_iter().map(|missing| missing.name).collect();
    assert_eq!(missing, ["gone.iv"]);
}

#[test]
fn a_vrml_node_takes_the_first_of_its_urls_that_the_server_has() {
    let main = r#"#VRML V2.0 utf8
        Inline { url [ "https://other.example/a.wrl" "gone.wrl" "b.wrl" "c.wrl" ] }"#;
    let part = "#VRML V2.0 utf8\nShape { geometry Box {} }";
    let fetched = site(&[("/main.wrl", main), ("/b.wrl", part), ("/c.wrl", part)]);
    assert_eq!((fetched.names(), fetched.document().diagnostics()), (vec!["main.wrl", "b.wrl"], vec![]));
}

#[test]
fn no_name_leads_to_another_server() {
    let names = [
        "https://other.example/a.iv",
        "HTTPS://other.example/a.iv",
        "https://host.example.other.example/a.iv",
        "https://host.example@other.example/a.iv",
        "http://host.example/a.iv",
        "//other.example/a.iv",
        "\\\\\\\\other.example\\\\a.iv",
        "../../../a.iv",
        "javascript:alert(1)",
        "https://host.example/own.iv",
    ];
    let text = names.map(|name| format!("WWWInline {{ name \"{name}\" }}\n")).concat();
    // `crawl` fails on a request that is not for the host.
    let fetched = site(&[("/main.iv", &text), ("/own.iv", "Cube {}")]);
    assert_eq!(fetched.names(), ["main.iv", "https://host.example/own.iv"]);
    assert!(fetched.document().missing().iter().any(|missing| missing.remote && missing.name == names[0]));
}

#[test]
fn a_lesson_brings_its_scenes_its_pictures_and_what_they_include() {
    let lesson = "# Carts\n## Look\n```step\nscene: cart.iv\n```\n![A sketch](art/sketch.gif)\n\
        ## Build\n```exercise\nstart: own.iv\ntarget: done/cart.iv\n```\n```scene own.iv\nFile { name axle.iv }\n```\n";
    let fetched = site(&[
        ("/week2/carts.md", lesson),
        ("/week2/cart.iv", "File { name wheel.iv }"),
        ("/week2/done/cart.iv", "Cube {}"),
        ("/week2/wheel.iv", "Cylinder {}"),
        ("/week2/axle.iv", "Cylinder {}"),
        ("/week2/art/sketch.gif", "GIF89a"),
    ]);
    assert_eq!(
        fetched.names(),
        ["carts.lesson.md", "art/sketch.gif", "axle.iv", "cart.iv", "done/cart.iv", "wheel.iv"]
    );
    assert_eq!(fetched.asked.len(), 5);
}

#[test]
fn an_obj_model_brings_its_materials_and_their_textures() {
    let fetched = site(&[
        ("/m/boat.obj", "mtllib looks/a.mtl # wood\r\nmtllib C:\\work\\b.mtl gone.mtl\r\nv 0 0 0\r\n"),
        (
            "/m/looks/a.mtl",
            "newmtl a\n\tmap_Kd -s 2 2 1 old wood.png\nmap_Ks shine.png\nmap_Kd ../../sail.png",
        ),
        ("/m/b.mtl", "newmtl b\nmap_Kd https://other.example/far.png\nmtllib more.mtl"),
        ("/m/looks/old%20wood.png", "wood"),
        ("/m/looks/shine.png", "not drawn"),
        ("/m/more.mtl", "not read"),
        ("/sail.png", "sail"),
    ]);
    assert_eq!(
        fetched.names(),
        ["m/boat.obj", "m/b.mtl", "m/looks/a.mtl", "m/looks/old wood.png", "sail.png"]
    );
}

#[test]
fn a_gltf_model_brings_its_buffers_and_the_images_that_are_drawn() {
    let json = r#"{"asset": {"version": "2.0"},
        "buffers": [{"uri": "data/a%20b.bin"}, {"uri": "data:,AAAA"}, {}],
        "images": [{"uri": "bumps.png"}, {"uri": "paint.png"}], "textures": [{"source": 1}, {"source": 0}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "normalTexture": {"index": 1}}]}"#;
    for model in [json.to_owned(), format!("glTF{:16}{json}\0\0BIN", "")] {
        // A buffer that looks like a scene is not read as one.
        let buffer = "File { name other.iv }";
        let fetched = site(&[("/m/boat", &model), ("/m/data/a%20b.bin", buffer), ("/m/paint.png", "paint")]);
        assert_eq!((fetched.names(), fetched.asked.len()), (vec!["boat", "data/a b.bin", "paint.png"], 2));
    }
}

#[test]
fn an_archive_is_unpacked_and_nothing_else_is_fetched() {
    let packed = archive::pack(&[File::new("robot/main.iv", b"File { name arm.iv }")]).unwrap();
    let fetched = crawl("/robot", |_| Some(packed.clone())).unwrap();
    assert_eq!((fetched.names(), fetched.asked.len()), (vec!["main.iv"], 0));
}

#[test]
fn a_server_with_no_end_of_files_is_given_up() {
    let refusal = Some(Failure::Refused(Error::TooManyFiles(MAX_REQUESTS)));
    let endless = format!("{HEADER}File {{ name \"a/x.iv\" }} File {{ name \"b/x.iv\" }}");
    assert_eq!(crawl("/x.iv", |_| Some(endless.clone().into_bytes())).err(), refusal);
}

#[test]
fn a_file_that_cannot_be_unpacked_ends_the_crawl() {
    let main = format!("{HEADER}File {{ name a.iv }} File {{ name b.iv }}");
    let serve =
        |path: &str| Some(if path == "/main.iv" { main.clone().into_bytes() } else { b"\x1f\x8b".to_vec() });
    let failure = crawl("/main.iv", serve).err().unwrap().explain("main.iv");
    assert!(failure.contains("a.iv cannot be read: the gzip data is damaged"), "{failure}");
}

#[test]
fn an_address_that_cannot_work_is_refused_with_its_cause() {
    let vet = |url| hosted::vet(url, "https://lab.example/ivlab/");
    for url in ["https://a.example/b.iv", "http://localhost:8000/b.iv", "http://127.0.0.1/b.iv"] {
        assert_eq!(vet(url), Ok(()));
    }
    assert_eq!(hosted::vet("http://a.example/b.iv", "http://lab.example/"), Ok(()));
    assert_eq!(vet("http://a.example/b.iv"), Err(Failure::MixedContent));
    assert_eq!(vet("http://localhost.a.example/b.iv"), Err(Failure::MixedContent));
    assert_eq!(vet("https://me:word@a.example/b.iv"), Err(Failure::Credentials));
    for url in ["javascript:alert(1)", "data:,Cube{}", "file:///b.iv", "blob:https://a.example/1"] {
        assert_eq!(vet(url), Err(Failure::NotWeb));
    }
    let raw = "https://raw.githubusercontent.com/owner/course/main/week1/boat.iv";
    assert_eq!(
        vet("https://github.com/owner/course/blob/main/week1/boat.iv#L3"),
        Err(Failure::GitHubPage(raw.into()))
    );
    assert_eq!(crawl("/b.iv", |_| Some(b"<!doctype html>".to_vec())).err(), Some(Failure::WebPage));
}

#[test]
fn an_address_goes_into_a_query_unharmed() {
    assert_eq!(
        hosted::query("https://a.example/b%20c.iv?d=e&f+g"),
        "?src=https://a.example/b%2520c.iv%3Fd%3De%26f%2Bg"
    );
}
