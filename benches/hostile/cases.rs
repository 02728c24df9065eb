//! Input at and past the limits. The tests run the quick cases, and the benchmark runs all.

use std::io::Write;

use base64::Engine;
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use ivlab::exchange::{File, archive};

pub struct Case {
    pub name: &'static str,
    /// Words of the message that it must get. Empty for a scene that must open with none.
    pub says: &'static str,
    /// Whether a build without optimisation gets through it in a few seconds.
    pub is_quick: bool,
    /// The main file's name starts with `main`.
    pub make: fn() -> Files,
}

type Files = Vec<File<'static>>;

const IV: &str = "#Inventor V2.1 ascii\n";
const BINARY: &[u8] = b"#Inventor V2.1 binary  \n";
const VRML: &str = "#VRML V2.0 utf8\n";
const INSTANCES: &str = "32 million instances";
const STORED: &str = "5 million instances";
const STEPS: &str = "24 million nodes";
const CORNERS: &str = "8 million different triangles";
const TEXT: &str = "512 MB";

fn one(name: &str, bytes: impl Into<Vec<u8>>) -> Files {
    vec![File::new(name, bytes.into())]
}

fn iv(body: impl AsRef<str>) -> Files {
    one("main.iv", [IV, body.as_ref()].concat())
}

fn vrml(body: impl AsRef<str>) -> Files {
    one("main.wrl", [VRML, body.as_ref()].concat())
}

fn each(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

/// `leaf`, twice as often at each level. In `level`, `@` stands for the level below and `%` for its number.
fn doubled(levels: usize, leaf: &str, level: &str) -> Files {
    let above = |n: usize| {
        format!("DEF l{} {}\n", n + 1, level.replace('@', &format!("USE l{n}")).replace('%', &n.to_string()))
    };
    iv(format!("Switch {{ DEF l0 {leaf}\n{} }} USE l{levels}", each(levels, above)))
}

fn grouped(leaf: &str) -> Files {
    doubled(40, leaf, "Group { @ @ }")
}

const TURNED: &str = "Separator { Rotation { rotation 1 2 % 1 } @ Rotation { rotation 1 % 2 1 } @ }";

/// gzip lets members follow each other, so one megabyte is packed once and repeated.
fn gzipped(head: &[u8], piece: &[u8], megabytes: usize) -> Vec<u8> {
    let pack = |bytes: &[u8]| {
        let mut packer = GzEncoder::new(Vec::new(), Compression::default());
        packer.write_all(bytes).and_then(|()| packer.finish()).expect("memory takes all")
    };
    [pack(head), pack(&piece.repeat((1 << 20) / piece.len())).repeat(megabytes)].concat()
}

/// Part of a binary file, in which a word that is a number is written as one.
fn words(words: &str) -> Vec<u8> {
    let word = |word: &str| match word.parse::<u32>() {
        Ok(number) => number.to_be_bytes().to_vec(),
        Err(_) => {
            [&(word.len() as u32).to_be_bytes(), word.as_bytes(), &[0; 3][..word.len().wrapping_neg() % 4]]
                .concat()
        }
    };
    words.split(' ').flat_map(word).collect()
}

fn binary(body: &str) -> Files {
    one("main.iv", [BINARY, &words(body)].concat())
}

/// A binary file that goes on with many copies of a piece.
fn repeated(start: Files, piece: &str, count: usize) -> Files {
    one("main.iv", [&*start[0].bytes, &words(piece).repeat(count)].concat())
}

/// A grey SGI picture, all of whose rows are the same few bytes.
fn picture(side: u16) -> Vec<u8> {
    let mut bytes = [0x1da, 0x101, 2, side, side, 1].map(u16::to_be_bytes).concat();
    bytes.resize(512, 0);
    let row = [[64, 200].repeat(usize::from(side) / 64), vec![0]].concat();
    let table = |value: usize| (value as u32).to_be_bytes().repeat(side.into());
    [bytes, table(512 + 8 * usize::from(side)), table(row.len()), row].concat()
}

fn textured(count: usize, side: u16) -> Files {
    let scene = iv(each(count, |n| format!("Texture2 {{ filename \"{n}.rgb\" }} Cube {{ }}\n")));
    scene.into_iter().chain((0..count).map(|n| File::new(format!("{n}.rgb"), picture(side)))).collect()
}

/// Files that each hold `body`, in which `@` includes the next.
fn chained(count: usize, body: &str, last: &str) -> Files {
    let name = |n: usize| if n == 0 { "main.iv".into() } else { format!("{n}.iv") };
    let text = |n: usize| body.replace('@', &format!("File {{ name \"{}\" }}", name(n + 1)));
    let file = |n: usize| {
        File::new(name(n), [IV, &if n < count { text(n) } else { last.into() }].concat().into_bytes())
    };
    (0..=count).map(file).collect()
}

fn points(count: usize, point: impl Fn(f32) -> [f32; 3]) -> String {
    let spelled = |n: usize| point(n as f32).map(|value| format!("{value:.2} ")).concat() + ",";
    format!("Coordinate3 {{ point [ {} ] }}\n", each(count, spelled))
}

fn scattered(count: usize) -> String {
    points(count, |n| [(n * 1.7).sin() * 99.0, (n * 2.3).cos() * 99.0, n.sin()])
}

fn surfaces(order: usize, copies: usize) -> Files {
    let knots = "0, ".repeat(order) + &"1, ".repeat(order);
    let counts = format!("numUControlPoints {order} numVControlPoints {order}");
    let surface = format!("NurbsSurface {{ {counts} uKnotVector [ {knots} ] vKnotVector [ {knots} ] }}\n");
    iv(format!("Complexity {{ value 1 }} {}{}", scattered(order * order), surface.repeat(copies)))
}

fn gltf(parts: &str) -> Files {
    one("main.gltf", format!(r#"{{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":[0]}}],{parts}}}"#))
}

fn gltf_mesh(count: u64) -> String {
    let accessor =
        format!(r#"{{"componentType":5126,"type":"VEC3","count":{count},"min":[0,0,0],"max":[1,1,1]}}"#);
    format!(r#""meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}}}}]}}],"accessors":[{accessor}]"#)
}

/// Each float field of each type, with every number in it the same.
fn everywhere(number: &str) -> Files {
    use ivlab::schema::{Kind, Role, Scalar};
    let node = |ty: &ivlab::schema::NodeType| {
        let floats = ty
            .fields
            .iter()
            .filter(|spec| spec.role == Role::Plain && spec.ty.element.scalar() == Scalar::Float);
        let fields: String = floats
            .map(|spec| format!("{} {}", spec.name, format!("{number} ").repeat(spec.ty.element.arity())))
            .collect();
        format!("Separator {{ {} {{ {fields}}} Cube {{ }} }}\n", ty.name)
    };
    iv(Kind::all().map(node).collect::<String>())
}

const fn quick(name: &'static str, says: &'static str, make: fn() -> Files) -> Case {
    Case { name, says, is_quick: true, make }
}

const fn slow(name: &'static str, says: &'static str, make: fn() -> Files) -> Case {
    Case { name, says, is_quick: false, make }
}

pub fn all() -> Vec<Case> {
    [inside(), repeats(), packed(), meshes(), broken()].into_iter().flatten().collect()
}

/// What must open.
fn inside() -> Vec<Case> {
    vec![
        slow("256-megabytes", "", || {
            let faces = each(20_000, |n| format!("{n}, {}, {}, -1,\n", n + 1, n + 2));
            let part = format!(
                "Separator {{ {} IndexedFaceSet {{ coordIndex [ {faces} ] }} }}\n",
                scattered(20_002)
            );
            iv(part.repeat((256 << 20) / part.len() + 1))
        }),
        quick("1000-levels", "", || {
            iv("Separator { Translation { translation 1 0 0 } Cube { }".repeat(1000) + &"}".repeat(1000))
        }),
        slow("500-includes-deep", "", || chained(500, "@", "Cube { }")),
        slow("4-million-in-an-array", "", || {
            iv("Array { numElements1 200 numElements2 200 numElements3 100 Cube { } }")
        }),
        slow("4-million-in-groups", "", || {
            doubled(22, "Cube { }", "Group { @ Translation { translation 1 % 0 } @ }")
        }),
        slow("4-million-turned-spheres", "", || doubled(22, "Separator { Sphere { } }", TURNED)),
        slow("a-largest-image", "", || textured(1, 8192)),
        quick("an-engine-loop", "", || {
            iv(
                "DEF a Sphere { radius = Calculator { a = USE a . radius b = ElapsedTime { } . timeOut expression \"oa = a * 2 + b\" } . oa }",
            )
        }),
        quick("empty-arrays", "", || {
            iv("Array { numElements1 300 Array { numElements1 3000 numElements2 3000 } }")
        }),
    ]
}

/// A few lines that expand to billions.
fn repeats() -> Vec<Case> {
    vec![
        quick("separators", INSTANCES, || doubled(40, "Cube { }", "Separator { @ @ }")),
        slow("groups", STORED, || grouped("Cube { }")),
        quick("empty-nodes", STEPS, || grouped("Info { }")),
        slow("transforms", STEPS, || grouped("Transform { rotation 1 2 3 1 scaleOrientation 1 0 0 1 }")),
        slow("materials", STEPS, || grouped("Material { }")),
        slow("cameras", STEPS, || grouped("PerspectiveCamera { }")),
        slow("lights", STORED, || doubled(40, "Separator { PointLight { } Cube { } }", TURNED)),
        slow("lods", STEPS, || doubled(40, "LOD { range 1 Info { } Info { } }", "Separator { @ @ }")),
        slow("levels-of-detail", "the limit", || {
            doubled(
                40,
                "Group { PerspectiveCamera { } LevelOfDetail { Cube { } } }",
                "LevelOfDetail { Group { @ @ } }",
            )
        }),
        slow("kits", STEPS, || grouped("SeparatorKit { }")),
        slow("faulty-shapes", STEPS, || {
            grouped("Group { FaceSet { numVertices 3 } LineSet { numVertices 3 } }")
        }),
        slow("wide-groups", STEPS, || grouped(&format!("Group {{ {} }}", "Separator { } ".repeat(1000)))),
        slow("repeated-fields", STEPS, || {
            grouped(&format!("Material {{ {} }}", "shininess 1 ".repeat(10_000)))
        }),
        quick("protos", "a million nodes", || {
            let level = |n: usize| {
                format!("PROTO P{} [ ] {{ Group {{ children [ P{n} {{ }} P{n} {{ }} ] }} }}\n", n + 1)
            };
            vrml(format!("PROTO P0 [ ] {{ Shape {{ geometry Box {{ }} }} }}\n{}P40 {{ }}", each(40, level)))
        }),
        slow("includes", STORED, || chained(40, "@ @", "Cube { }")),
        quick("an-include-cycle", "includes itself", || chained(3, "@ @", "File { name \"main.iv\" }")),
        quick("a-huge-array", INSTANCES, || {
            iv("Array { numElements1 32767 numElements2 32767 numElements3 32767 Cube { } }")
        }),
        slow("nested-arrays", STEPS, || {
            iv(
                "Array { numElements1 3000 numElements2 3000 Array { numElements1 3000 numElements2 3000 Info { } } }",
            )
        }),
        slow("nested-copies", STORED, || {
            let matrices = "1 0 0 0 0 1 0 0 0 0 1 0 1 2 3 1, ".repeat(100);
            iv(format!("MultipleCopy {{ matrix [ {matrices} ] ").repeat(6) + "Cube { } }}}}}}")
        }),
        quick("endless-nesting", "1100 deep", || iv("Separator { ".repeat(100_000))),
        slow("concatenations", "33 million numbers", || {
            let inputs = |n: usize| each(10, |input| format!("input{input} = USE c{n} . point "));
            let level = |n: usize| {
                format!(
                    "DEF c{} Coordinate3 {{ point = Concatenate {{ type MFVec3f {}}} . output }}\n",
                    n + 1,
                    inputs(n)
                )
            };
            iv(format!("DEF c0 Coordinate3 {{ point 1 2 3 }}\n{}", each(12, level)))
        }),
        slow("measuring-engines", "33 million numbers", || {
            let array = "Switch { DEF a Array { numElements1 300 numElements2 1000 Cube { } } }\n";
            iv(array.to_owned()
                + &"Translation { translation = ComputeBoundingBox { node USE a } . max }\n".repeat(1000))
        }),
    ]
}

/// Small files that unpack to large ones, and counts that the bytes do not bear out.
fn packed() -> Vec<Case> {
    vec![
        slow("a-gzip-bomb", TEXT, || one("main.iv", gzipped(IV.as_bytes(), b" ", 8000))),
        slow("gzipped-stray-bytes", TEXT, || one("main.iv", gzipped(IV.as_bytes(), b"\xe9", 400))),
        slow("gzipped-nodes", "24 million words", || {
            one("main.iv", gzipped(IV.as_bytes(), b"Cube{}  ", 300))
        }),
        slow("gzipped-includes", TEXT, || {
            let part = |n| File::new(format!("{n}.iv"), gzipped(IV.as_bytes(), b" ", 300));
            iv(each(3, |n| format!("File {{ name \"{n}.iv\" }}\n")))
                .into_iter()
                .chain((0..3).map(part))
                .collect()
        }),
        quick("a-zip-bomb", "500 MB", || {
            let mut zip = archive::pack(&iv("")).expect("memory takes all");
            let listed = zip.windows(4).position(|bytes| bytes == b"PK\x01\x02").expect("it lists its file");
            zip[listed + 24..listed + 28].copy_from_slice(&4_000_000_000u32.to_le_bytes());
            one("main.zip", zip)
        }),
        quick("a-link-bomb", "32 MB", || {
            let mut packer = ZlibEncoder::new(Vec::new(), Compression::default());
            let packed = packer
                .write_all(&vec![b' '; 40 << 20])
                .and_then(|()| packer.finish())
                .expect("memory takes all");
            one(
                "main.link",
                format!("v1.{}", base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(packed)),
            )
        }),
        quick("a-binary-list", "needs more than", || binary("Coordinate3 0 1 point 4000000000 0 0 0")),
        quick("binary-children", "cut short", || binary("Separator 2 0 4000000000 Cube 0 0")),
        quick("a-binary-image", "does not fit", || binary("Texture2 0 1 image 60000 60000 4 0")),
        slow("binary-nodes", "24 million words", || repeated(binary("Cube 0 0"), "Cube 0 0", 25_000_000)),
        slow("gzipped-binary-nodes", "24 million words", || {
            one("main.iv", gzipped(BINARY, &words("Cube 0 0"), 400))
        }),
        quick("binary-strings", "24 million words", || {
            repeated(binary("Text2 0 1 string 25000000"), "0", 25_000_001)
        }),
        quick("binary-pixels", "512 MB of text", || {
            repeated(binary("Texture2 0 1 image 11000 10000 1"), "0", 27_500_001)
        }),
        quick("a-huge-image", "8192 a side", || textured(1, 60_032)),
        quick("many-large-images", "200 million pixels", || textured(12, 8192)),
        quick("a-short-sfimage", "pixel 2 of 64000000", || iv("Texture2 { image 8000 8000 4 0 } Cube { }")),
        quick("a-wide-sfimage", "the limit is 8192", || {
            iv(format!("Texture2 {{ image 9000 1 1 {}}} Cube {{ }}", "7 ".repeat(9000)))
        }),
        slow("copied-sfimages", "the limit", || {
            let shape =
                "Shape { appearance Appearance { texture PixelTexture { image IS i } } geometry Box { } }";
            let pixels = "7 ".repeat(1_000_000);
            vrml(format!(
                "PROTO P [ field SFImage i 1000 1000 1 {pixels}] {{ {shape} }}\n{}",
                "P { }\n".repeat(5000)
            ))
        }),
    ]
}

/// Short texts that ask for large meshes.
fn meshes() -> Vec<Case> {
    vec![
        quick("a-huge-text", "more than 4000000 vertices", || {
            iv(format!("Text3 {{ parts ALL string \"{}\" }}", "@".repeat(200_000)))
        }),
        slow("many-texts", CORNERS, || {
            iv("Complexity { value 1 }".to_owned()
                + &format!("Text3 {{ parts ALL string \"{}\" }}\n", "@".repeat(200)).repeat(2000))
        }),
        quick("many-point-sets", CORNERS, || {
            iv(points(50_000, |_| [0.0; 3]) + &"PointSet { }\n".repeat(20_000))
        }),
        quick("a-huge-complexity", "", || {
            iv("Complexity { value 1e30 } Sphere { } Cone { } Text3 { string \"a\" }")
        }),
        quick("a-huge-grid", "4 million", || {
            vrml("Shape { geometry ElevationGrid { xDimension 60000 zDimension 60000 } }")
        }),
        slow("many-extrusions", CORNERS, || {
            let ring =
                each(400, |n| format!("{:.3} {:.3}, ", (n as f32 / 64.0).cos(), (n as f32 / 64.0).sin()));
            let spine = each(400, |n| format!("0 {n} 0, "));
            let shape = format!(
                "Shape {{ geometry Extrusion {{ crossSection [ {ring} ] spine [ {spine} ] creaseAngle IS c }} }}"
            );
            vrml(format!("PROTO P [ field SFFloat c 1 ] {{ {shape} }}\n{}", "P { }\n".repeat(5000)))
        }),
        quick("a-huge-order", "to 54 U knots", || surfaces(30, 1)),
        slow("many-surfaces", "NURBS surfaces take more work", || surfaces(24, 500)),
        quick("a-tangled-face", "", || iv(scattered(100_000) + "FaceSet { }")),
    ]
}

fn broken() -> Vec<Case> {
    const CURVE: &str = "Coordinate3 { point [ 0 0 0, 1 0 0, 1 1 0 ] } NurbsCurve { numControlPoints";
    vec![
        quick("nan-everywhere", "not a finite number", || everywhere("nan")),
        quick("infinity-everywhere", "not a finite number", || everywhere("-1e999")),
        quick("overflow-everywhere", "a colour runs from 0 to 1", || everywhere("3e38")),
        quick("falling-knots", "never decrease", || {
            iv(format!("{CURVE} 3 knotVector [ 0, 0, 2, 1, 1, 1 ] }}"))
        }),
        quick("equal-knots", "all equal", || iv(format!("{CURVE} 3 knotVector [ 1, 1, 1, 1, 1, 1 ] }}"))),
        quick("too-few-knots", "but there are 2", || {
            iv(format!("{CURVE} 2147483647 knotVector [ 0, 1 ] }}"))
        }),
        quick("prose", "expected a node", || iv(each(1_000_000, |n| format!("word{n} ")))),
        slow("unknown-types", "unknown node type", || iv(each(300_000, |n| format!("Gear{n} {{ }} ")))),
        slow("unknown-fields", "has no field", || {
            iv(each(300_000, |n| format!("Material {{ colour{n} 1 }} ")))
        }),
        quick("endless-errors", "expected a number", || iv("Cube { width } ".repeat(300_000))),
        slow("missing-files", "cannot find", || {
            iv(each(50_000, |n| format!("File {{ name \"{n}.iv\" }}\n")))
        }),
        quick("a-gltf-count", "120 million numbers", || {
            gltf(&format!(r#""nodes":[{{"mesh":0}}],{}"#, gltf_mesh(1 << 40)))
        }),
        quick("gltf-zeros", "120 million numbers", || {
            gltf(&format!(r#""nodes":[{{"mesh":0}}],{}"#, gltf_mesh(39_000_000)))
        }),
        quick("a-gltf-cycle", "inside itself", || gltf(r#""nodes":[{"children":[1]},{"children":[0]}]"#)),
        quick("gltf-doubling", "two parents", || {
            let nodes = each(40, |n| format!(r#"{{"children":[{0},{0}]}},"#, n + 1));
            gltf(&format!(r#""nodes":[{nodes}{{"mesh":0}}],{}"#, gltf_mesh(3)))
        }),
        quick("an-obj-index", "out of bounds", || {
            one("main.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 2000000000\n")
        }),
        quick("obj-nan", "not a number", || one("main.obj", "v nan 0 0\nv 1 inf 0\nv 0 1 0\nf 1 2 3\n")),
        quick("an-stl-count", "cut short", || one("main.stl", [&[0; 80][..], &[0xff; 4], &[0; 50]].concat())),
    ]
}
