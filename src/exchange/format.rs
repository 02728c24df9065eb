//! The other formats that scenes are written in and read from.

use memchr::memmem;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Gltf,
    Obj,
    Stl,
    Vrml97,
    Vrml1,
}

/// What to export.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Export {
    pub format: Format,
    /// The seconds of animation that a glTF file gets. Without it, the scene's own period decides.
    pub duration: Option<f64>,
}

/// How much of a file's start tells its format.
const HEAD: usize = 1 << 16;

/// A text's bytes, less UTF-8's byte order mark.
pub(super) fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// The part of a name after its last dot, in lower case.
pub fn ending(name: &str) -> String {
    name.rsplit_once('.').map(|(_, ending)| ending.to_ascii_lowercase()).unwrap_or_default()
}

/// The last part of a path, without its ending.
pub fn stem(path: &str) -> &str {
    let name = super::arrange::base_name(path);
    name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(name)
}

impl Format {
    pub const ALL: [Self; 5] = [Self::Gltf, Self::Obj, Self::Stl, Self::Vrml97, Self::Vrml1];

    pub fn title(self) -> &'static str {
        ["glTF", "OBJ", "STL", "VRML97", "VRML 1.0"][self as usize]
    }

    pub fn ending(self) -> &'static str {
        ["glb", "obj", "stl", "wrl", "wrl"][self as usize]
    }

    /// The format of a file that has to be imported. Its content decides, and else its name.
    pub fn of_foreign(name: &str, bytes: &[u8]) -> Option<Self> {
        let head = &bytes[..bytes.len().min(HEAD)];
        let head = without_mark(head).trim_ascii_start();
        let has = |word: &str| memmem::find(head, word.as_bytes()).is_some();
        if head.starts_with(b"#Inventor") || head.starts_with(b"#VRML") {
            return None;
        }
        if bytes.starts_with(b"glTF") || head.starts_with(b"{") && (has("\"asset\"") || has("\"accessors\""))
        {
            return Some(Self::Gltf);
        }
        if is_binary_stl(bytes) || head.starts_with(b"solid") && has("facet") {
            return Some(Self::Stl);
        }
        let mut lines = head.split(|byte| matches!(byte, b'\n' | b'\r')).map(<[u8]>::trim_ascii);
        let first = lines.find(|line| !line.is_empty() && !line.starts_with(b"#")).unwrap_or_default();
        let opens = |word: &str| first.starts_with(word.as_bytes());
        if opens("v ")
            || ["mtllib ", "o ", "g ", "usemtl "].into_iter().any(opens) && (has("\nv ") || has("\rv "))
        {
            return Some(Self::Obj);
        }
        match &*ending(name) {
            "glb" | "gltf" => Some(Self::Gltf),
            "obj" => Some(Self::Obj),
            "stl" => Some(Self::Stl),
            _ => None,
        }
    }
}

/// Binary STL has no mark of its own, but its count of triangles gives its length.
pub fn is_binary_stl(bytes: &[u8]) -> bool {
    let count = bytes.get(80..).and_then(<[u8]>::first_chunk).map(|&count| u32::from_le_bytes(count));
    count.is_some_and(|count| count > 0 && 84 + 50 * u64::from(count) == bytes.len() as u64)
}
