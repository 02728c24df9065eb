//! `ivlab view`: what its server gives out, and how a document follows it.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use ivlab::document::Document;
use ivlab::exchange::File;
use ivlab::exchange::mirror::{LISTING_ADDRESS, Listing, Mirror, file_address};

use crate::cli::{folder, png, run};
use crate::support::{HEADER, replace, text};

struct Server {
    process: Child,
    host: String,
    /// The secret path, without its slashes.
    secret: String,
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

impl Server {
    /// With a site of two files in place of the playground.
    fn start(folder: &Path, scene: &str) -> Self {
        fs::create_dir_all(folder.join("site")).unwrap();
        fs::write(folder.join("site/index.html"), "<head></head>").unwrap();
        fs::write(folder.join("site/page.wasm"), "\0asm").unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_ivlab"));
        Self::of(
            command.args(["view", scene, "--no-open", "--port", "0", "--site", "site"]).current_dir(folder),
        )
    }

    fn of(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let parts: Vec<&str> = address.split('/').collect();
        Self { process, host: parts[2].into(), secret: parts[3].into() }
    }

    /// The head and the body of the answer to a request line.
    fn ask(&self, line: &str, host: &str) -> (String, Vec<u8>) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        write!(stream, "{line} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).unwrap();
        let body = answer.split_off(answer.windows(4).position(|end| end == b"\r\n\r\n").unwrap() + 4);
        (String::from_utf8(answer).unwrap(), body)
    }

    fn get(&self, path: &str) -> Option<Vec<u8>> {
        let (head, body) = self.ask(&format!("GET /{}/{path}", self.secret), &self.host);
        head.starts_with("HTTP/1.1 200").then_some(body)
    }

    fn listing(&self) -> Listing {
        serde_json::from_slice(&self.get(LISTING_ADDRESS).unwrap()).unwrap()
    }

    #[track_caller]
    fn wait_until(&self, holds: impl Fn(&Listing) -> bool) {
        let look = |_| {
            std::thread::sleep(Duration::from_millis(20));
            holds(&self.listing())
        };
        assert!((0..1500).any(look), "{:?}", self.listing());
    }

    #[track_caller]
    fn comes_to_have(&self, name: &str, body: &str) {
        let bytes = |listing: &Listing| self.get(&file_address(*listing.revisions.get(name)?));
        self.wait_until(|listing| bytes(listing) == Some(format!("{HEADER}{body}").into_bytes()));
    }
}

#[test]
fn only_the_scenes_own_files_are_served() {
    let names = ["../lib/part.iv", "notes.txt", "settings.conf", "."];
    let includes = names.map(|name| format!("File {{ name \"{name}\" }}")).join("\n");
    let scene = format!("{includes} Texture2 {{ filename \"a.png\" }} Texture2 {{ filename \"other.iv\" }}");
    let folder =
        folder(&[("work/main.iv", &scene), ("lib/part.iv", "Cube { }"), ("work/other.iv", "Cone { }")]);
    fs::write(folder.path().join("work/notes.txt"), "password: hunter2").unwrap();
    fs::write(folder.path().join("work/settings.conf"), "# password hunter2").unwrap();
    fs::write(folder.path().join("work/a.png"), png()).unwrap();
    let server = Server::start(folder.path(), folder.path().join("work/main.iv").to_str().unwrap());

    let listing = server.listing();
    assert_eq!(listing.main, "main.iv");
    assert_eq!(Vec::from_iter(listing.revisions.keys()), ["../lib/part.iv", "a.png", "main.iv"]);
    assert_eq!(server.get(&file_address(listing.revisions["a.png"])), Some(png()));
    assert_eq!((0..20).filter_map(|revision| server.get(&file_address(revision))).count(), 3);
    for path in
        ["main.iv", "other.iv", "view/", "view/notes.txt", "../work/notes.txt", "%2e%2e/work/notes.txt"]
    {
        assert_eq!(server.get(path), None, "{path}");
    }
}

#[test]
fn the_server_answers_only_on_loopback_under_its_own_name_and_secret() {
    let folder = folder(&[("a.iv", "Cube { }")]);
    let (server, other) = (Server::start(folder.path(), "a.iv"), Server::start(folder.path(), "a.iv"));
    assert!(
        server.host.starts_with("127.0.0.1:") && server.secret.len() == 32 && server.secret != other.secret
    );
    let status = |line: &str, host: &str| server.ask(line, host).0[9..12].to_owned();
    let page = format!("GET /{}/?backend=webgl2", server.secret);
    assert_eq!([status(&page, &server.host), status(&page, "localhost:1")], ["200"; 2]);
    assert_eq!(["example.org", "localhost.example.org", ""].map(|host| status(&page, host)), ["403"; 3]);
    for line in ["GET /", "GET /view/listing", &format!("GET /{}/", other.secret)] {
        assert_eq!(status(line, &server.host), "404", "{line}");
    }
    assert_eq!(status(&page.replace("GET", "DELETE"), &server.host), "405");

    let (head, _) = server.ask(&format!("GET /{}/page.wasm", server.secret), &server.host);
    assert!(head.contains("application/wasm") && head.contains("no-referrer"), "{head}");
    assert!(!head.contains("Access-Control"), "{head}");
    assert_eq!(server.get("").unwrap(), br#"<head><meta name="ivlab-view"></head>"#);

    let port = server.host.rsplit(':').next().unwrap();
    let (status, _, said) = run(folder.path(), &format!("view a.iv --no-open --site site --port {port}"), "");
    assert!(status == 1 && said.contains("cannot listen on port"), "{said}");
    let (status, _, said) = run(folder.path(), "view none.iv --no-open --site site --port 0", "");
    assert!(status == 1 && said.contains("cannot read none.iv"), "{said}");
}

#[test]
#[cfg(target_os = "linux")]
fn the_browser_is_opened_at_the_printed_address() {
    use std::os::unix::fs::PermissionsExt;
    let folder = folder(&[("a.iv", "Cube { }"), ("index.html", "")]);
    let at = |name: &str| folder.path().join(name);
    fs::write(at("xdg-open"), "#!/bin/sh\necho \"$1\" > opened").unwrap();
    fs::set_permissions(at("xdg-open"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_ivlab"));
    command.args(["view", "a.iv", "--port", "0", "--site", "."]).current_dir(folder.path());
    let server = Server::of(command.env_clear().env("PATH", folder.path()));
    let address = format!("http://{}/{}/\n", server.host, server.secret);
    server.wait_until(|_| fs::read_to_string(at("opened")).is_ok_and(|opened| opened == address));
}

#[test]
fn without_the_playground_view_says_how_to_get_it() {
    let (status, _, said) = run(Path::new("."), "view none.iv --no-open --port 0", "");
    assert!(status == 1 && said.contains("./dev install") && said.contains("release archive"), "{said}");
}

#[test]
fn every_way_of_rewriting_a_file_is_followed() {
    let folder = folder(&[("out/a.iv", "Cube { }")]);
    let at = |name: &str| folder.path().join("out").join(name);
    let write = |name: &str, body: &str| fs::write(at(name), format!("{HEADER}{body}")).unwrap();
    let server = Server::start(folder.path(), "out/a.iv");

    write("a.iv", "Cone { }");
    server.comes_to_have("a.iv", "Cone { }");

    write("next", "Sphere { }");
    fs::rename(at("next"), at("a.iv")).unwrap();
    server.comes_to_have("a.iv", "Sphere { }");

    // A writer that stalls for long is shown as far as it has come.
    let mut slow = fs::File::create(at("a.iv")).unwrap();
    write!(slow, "{HEADER}File {{ name").unwrap();
    server.comes_to_have("a.iv", "File { name");
    write!(slow, " \"parts/b.iv\" }}").unwrap();
    server.comes_to_have("a.iv", "File { name \"parts/b.iv\" }");

    let main = server.listing().revisions["a.iv"];
    fs::create_dir(at("parts")).unwrap();
    for body in ["Cube { }", "Cone { }"] {
        write("parts/b.iv", body);
        server.comes_to_have("parts/b.iv", body);
    }
    assert_eq!(server.listing().revisions["a.iv"], main);

    fs::remove_dir_all(at("")).unwrap();
    server.wait_until(|listing| listing.trouble.is_some());
    assert!(server.get(&file_address(main)).is_some());
    fs::create_dir(at("")).unwrap();
    write("a.iv", "Cube { }");
    server.comes_to_have("a.iv", "Cube { }");
    assert_eq!((server.listing().trouble, server.listing().revisions.len()), (None, 1));
}

/// A document, and the files that it follows.
#[derive(Default)]
struct Page {
    document: Document,
    mirror: Mirror,
    listing: Listing,
}

impl Page {
    /// Gives the names of the files that have changed in the document.
    fn rewrite(&mut self, name: &str, body: &str) -> Vec<String> {
        let revision = self.listing.revisions.values().max().map_or(1, |last| last + 1);
        self.listing.revisions.insert(name.into(), revision);
        assert_eq!(self.mirror.wanted(&self.listing), [(name.to_owned(), revision)]);
        let file = File::new(name, format!("{HEADER}{body}").into_bytes());
        self.mirror.update(&mut self.document, &self.listing, vec![file])
    }

    fn selected_text(&mut self) -> Option<String> {
        let span = self.document.selection()?.span;
        Some(text(&self.document)[span].into())
    }
}

#[test]
fn a_file_that_the_user_has_changed_falls_behind_while_the_others_follow() {
    let mut page = Page::default();
    page.rewrite("scene.iv", "File { name \"b.iv\" } Cube { }");
    page.rewrite("b.iv", "Cone { }");
    replace(&mut page.document, "Cube", "Sphere");
    assert_eq!(page.rewrite("b.iv", "Cone { height 3 }"), ["b.iv"]);
    assert!(page.mirror.behind().is_empty());

    page.listing.revisions.retain(|name, _| name == "scene.iv");
    page.listing.revisions.insert("scene.iv".into(), 9);
    assert!(page.rewrite("scene.iv", "Cylinder { }").is_empty());
    assert_eq!(page.mirror.behind(), ["scene.iv"]);
    assert!(text(&page.document).ends_with("Sphere { }") && page.document.missing().is_empty());

    // Once the change is undone, the file follows again, and the part that it has dropped goes.
    replace(&mut page.document, "Sphere", "Cube");
    assert_eq!(page.rewrite("scene.iv", "Cone { }"), ["scene.iv", "b.iv"]);
    assert!(page.mirror.behind().is_empty() && page.document.names().eq(["scene.iv"]));
}

#[test]
fn the_selection_outlasts_rewrites_and_a_half_written_file() {
    let arms = |size: u32| {
        let arm =
            |name| format!("DEF {name} Separator {{ Cube {{ width {size} }} Cube {{ depth {size} }} }}\n");
        format!("# {size}\n{}{}{}# {size}", "Cone { } ".repeat(size as usize), arm("left"), arm("right"))
    };
    let mut page = Page::default();
    page.rewrite("scene.iv", &arms(1));
    let at = text(&page.document).rfind("depth").unwrap();
    let path = page.document.path_at("scene.iv", at);
    page.document.select(path);

    page.rewrite("scene.iv", &arms(2));
    assert_eq!(page.selected_text().as_deref(), Some("Cube { depth 2 }"));
    page.rewrite("scene.iv", &arms(3)[..60]);
    assert_eq!(page.selected_text(), None);
    page.rewrite("scene.iv", &arms(3));
    let selection = page.document.selection().unwrap();
    assert_eq!(Some(selection.span.start), text(&page.document).rfind("Cube"));
}
