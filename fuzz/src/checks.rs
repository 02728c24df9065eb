//! What must hold for any bytes, for each reader. The fuzz targets run these, and the project's tests
//! run them on each input that once broke one.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;

use base64::Engine;
use ivlab::document::Document;
use ivlab::edit::assist::repair;
use ivlab::edit::model::{Job, recipe::Recipe};
use ivlab::exchange::{archive, arrange, link, plain};
use ivlab::syntax::{self, Severity};
use ivlab::teach::lesson::{Lesson, draft};

const MAIN: &str = "scene.iv";
const PART: &str = "#Inventor V2.1 ascii\nRotation { rotation 1 0 0 1 } DEF a Cone { }";
const HEADER: &str = "#Inventor V2.1 ascii\n";

fn hash(data: &[u8]) -> usize {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(data) as usize
}

fn open(text: &str) -> Document {
    let mut document = Document::from_text(MAIN, text);
    document.insert_text("part.iv", PART.into());
    document
}

fn text_of(document: &Document) -> &str {
    document.text(MAIN).map_or("", |text| text.as_str())
}

/// Reads, links, runs the engines, meshes and measures.
fn look_at(document: &mut Document) {
    document.diagnostics();
    let info = document.info();
    assert!(info.area.is_finite() && info.area >= 0.0, "the area is {}", info.area);
    let corners = info.bounds.into_iter().flat_map(|bounds| bounds.min.into_iter().chain(bounds.max));
    assert!({ corners }.all(f32::is_finite), "the bounds are {:?}", info.bounds);
    assert!(info.centroid.into_iter().flatten().all(f64::is_finite), "the centroid is {:?}", info.centroid);
    if document.picture().animated {
        document.set_time(2.75);
        document.picture();
        document.set_time(0.0);
    }
}

/// Writes a scene that has no errors in each way, and reads the results.
fn write(document: &mut Document) {
    if document.diagnostics().iter().any(|found| found.severity == Severity::Error) {
        return;
    }
    if let Ok(formatted) = syntax::format(text_of(document)) {
        assert_eq!(syntax::format(&formatted).as_ref(), Ok(&formatted), "a second run changed the layout");
    }
    let scene = document.scene();
    for binary in [false, true] {
        let root = syntax::portable(&plain::restate(&scene, !binary).root, binary, &|_| Vec::new()).root;
        match binary {
            true => drop(syntax::binary::read(&syntax::binary::write(&root))),
            false => drop(syntax::Tree::parse(&syntax::write(HEADER.trim_end(), &root))),
        }
    }
}

/// Copies one piece of the text over another, as typing would, which must give what a fresh read gives.
fn edit(document: &mut Document, seed: usize) {
    let Some(text) = document.text(MAIN) else { return };
    let piece = |seed: usize| {
        let start = seed % (text.as_str().len() + 1);
        text.clamp(start..start + [0, 0, 1, 1, 2, 5, 12, 40][(seed >> 13) % 8])
    };
    let (range, insert) = (piece(seed & 0xffff), text.as_str()[piece(seed >> 16 & 0xffff)].to_owned());
    document.edit(MAIN, range.clone(), &insert);
    let mut fresh = open(text_of(document));
    assert!(document.tree(MAIN) == fresh.tree(MAIN), "the trees differ once {range:?} is {insert:?}");
    assert_eq!(document.diagnostics(), fresh.diagnostics());
    assert_eq!(document.info(), fresh.info());
    document.picture();
}

pub fn text(data: &[u8]) {
    let Ok(imported) = syntax::import(data) else { return };
    if !syntax::is_packed(data) {
        assert!(syntax::export(&imported.text, imported.encoding) == data, "saving changed the bytes");
    }
    let mut document = open(&imported.text);
    look_at(&mut document);
    syntax::highlight(&imported.text, 0..imported.text.len());
    if let Some(problem) = document.diagnostics().first() {
        _ = repair(&mut document, problem);
    }
    write(&mut document);
    edit(&mut document, hash(data));
}

pub fn vrml97(data: &[u8]) {
    text(&[b"#VRML V2.0 utf8\n", data].concat());
}

/// The command line takes a binary file's tree as it is, and the page reads its translation.
pub fn binary(data: &[u8]) {
    for mut document in [Document::new().without_translation(), Document::new()] {
        if document.insert(MAIN, data.to_vec()).is_ok() {
            look_at(&mut document);
        }
    }
}

/// Each line is one string of the expression, and the results are a face's corners and its place.
pub fn calculator(data: &[u8]) {
    let escaped = String::from_utf8_lossy(data).replace('\\', "\\\\").replace('"', "\\\"");
    let strings = escaped.replace('\n', "\", \"");
    look_at(&mut open(&format!(
        "{HEADER}Coordinate3 {{ point = DEF sums Calculator {{
           a [ 0, 1, -2, 0.5 ] b = ElapsedTime {{ }} . timeOut c 3e38 d [ ]
           A [ 0 0 0, 1 0 0, 1 1 0, 0 1 1 ] B 1e-30 2 3 expression [ \"{strings}\" ]
         }} . oA }}
         Transform {{ translation = USE sums . oB scaleFactor = USE sums . oC }}
         Switch {{ whichChild = USE sums . oa Sphere {{ radius = USE sums . ob }} }} FaceSet {{ }}"
    )));
}

/// The lines are the formulas of a parametric surface.
pub fn formulas(data: &[u8]) {
    let lines = String::from_utf8_lossy(data);
    let settings = ["x", "y", "z", "u0", "u1", "v0", "v1"].into_iter().zip(lines.lines());
    let small = Recipe::new("surface").with("columns", "4").with("rows", "3");
    let recipe = settings.fold(small, |recipe, (key, formula)| recipe.with(key, formula));
    if let Ok(text) = Job::Generate(recipe).run() {
        let mut document = open(&format!("{HEADER}{text}"));
        assert_eq!(document.diagnostics(), []);
        look_at(&mut document);
    }
}

/// The bytes are tried as a link, as what a link holds once it is unpacked, and as a zip archive.
pub fn links(data: &[u8]) {
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::none());
    let packed = packer.write_all(data).and_then(|()| packer.finish()).expect("memory takes all");
    let wrapped = format!("v1.{}", base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(packed));
    let unpacked = [link::decode(&String::from_utf8_lossy(data)), link::decode(&wrapped)];
    let unzipped = archive::unpack(data, 1 << 20).and_then(arrange::gather);
    for (manifest, files) in
        unpacked.into_iter().chain([unzipped.map(|files| (Default::default(), files))]).flatten()
    {
        let mut document = Document::new();
        files.into_iter().for_each(|file| _ = document.insert(&file.name, file.bytes.into_owned()));
        if document.text(&manifest.main).is_some() {
            document.set_main(&manifest.main);
        }
        if let Some(camera) = manifest.camera {
            document.set_viewer(camera, [800.0, 600.0]);
        }
        look_at(&mut document);
    }
}

/// The bytes are the Markdown and then its scenes, each after a line of `=== name`.
pub fn lessons(data: &[u8]) {
    let all = String::from_utf8_lossy(data);
    let mut parts = all.split("\n=== ");
    let markdown = parts.next().unwrap_or_default();
    let files = parts.filter_map(|part| part.split_once('\n')).map(|(name, text)| (name.into(), text.into()));
    let lesson = Lesson::read("lesson.md", markdown, files);
    let is_in_text = |span: std::ops::Range<usize>| markdown.get(span).is_some();
    assert!(draft::highlight(markdown).into_iter().all(|(span, _)| is_in_text(span)));
    assert!(draft::write_view(markdown, 0, &["time: 1".into()]).is_none_or(|(span, _)| is_in_text(span)));
    assert!(is_in_text(draft::insert_step(markdown, 0, "## Next").0));
    draft::without_scenes(markdown);
    // This opens each step, and checks each exercise's start and target.
    lesson.verify();
    if let Some(Ok(mut document)) = lesson.steps.last().map(|step| lesson.open(step)) {
        look_at(&mut document);
    }
}
