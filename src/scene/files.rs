//! How the name in a File, WWWInline or texture finds a file.

use std::rc::Rc;

use crate::geometry::Image;
use crate::syntax::Tree;

/// The files that a scene can draw on. Names are paths with `/`, or URLs.
pub trait Files {
    fn get(&self, name: &str) -> Option<Content<'_>>;
    fn names(&self) -> Vec<&str>;
}

pub enum Content<'a> {
    Scene(&'a Tree),
    /// A picture, or why it cannot be decoded.
    Image(Result<Rc<Image>, String>),
    Other,
}

/// A file that the scene names and that is not there.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Missing {
    /// The name under which it is looked for first.
    pub name: String,
    pub kind: Need,
    /// Whether `name` is a URL. Nothing in the core ever fetches one.
    pub remote: bool,
    /// Every name under which it would be found, best first.
    #[serde(skip)]
    pub candidates: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Need {
    Scene,
    Image,
    Font,
}

/// Where Coin3D also looks for textures, below each folder.
const IMAGE_FOLDERS: [&str; 5] = ["texture", "textures", "images", "pics", "pictures"];

fn is_url(name: &str) -> bool {
    name.split_once("://")
        .is_some_and(|(scheme, _)| ["http", "https"].contains(&&*scheme.to_ascii_lowercase()))
}

/// The last part of a path or URL.
pub fn base_name(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

/// All before the last part, with its slash.
pub fn folder(name: &str) -> &str {
    &name[..name.len() - base_name(name).len()]
}

/// `name` as seen from the file `from`, with `.` and `..` worked out.
pub(crate) fn beside(from: &str, name: &str) -> String {
    let host =
        if is_url(from) { from.match_indices('/').nth(2).map_or(from.len(), |slash| slash.0) } else { 0 };
    if is_url(name) {
        return name.into();
    }
    let folder = if name.starts_with('/') { "" } else { folder(&from[host..]) };
    let rooted = host > 0 || name.starts_with('/') || folder.starts_with('/');
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(name.split('/')).filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    format!("{}{}{}", &from[..host], if rooted { "/" } else { "" }, parts.join("/"))
}

/// The places beside each of the `includers`, innermost last, for the name as it is written and then for
/// the bare name.
fn candidates<'a>(
    includers: &'a [Rc<str>],
    written: &str,
    kind: Need,
) -> impl Iterator<Item = String> + use<'a> {
    let written = written
        .strip_prefix("file://")
        .or(written.strip_prefix("file:"))
        .unwrap_or(written)
        .replace('\\', "/");
    let base = base_name(&written);
    let mut forms = vec![written.clone()];
    if !is_url(&written) {
        forms.extend((base != written).then(|| base.into()));
        forms.extend(
            IMAGE_FOLDERS.iter().filter(|_| kind == Need::Image).map(|folder| format!("{folder}/{base}")),
        );
    }
    // A long chain of includes has few folders.
    let in_one_folder = |a: &Rc<str>, b: &Rc<str>| folder(a) == folder(b);
    let places = move |form: String| {
        // The innermost comes at once, since it nearly always has the file.
        let (outer, inner) = includers.split_at(includers.len().saturating_sub(1));
        let outer = outer.chunk_by(in_one_folder).rev().map(|alike| &alike[0]);
        inner.iter().chain(outer).map(move |from| beside(from, &form))
    };
    let all = forms.into_iter().flat_map(places);
    // Only the name as it is written can mean a file that is being read, which is then a cycle.
    let fits =
        |(index, name): &(usize, String)| *index == 0 || !includers.iter().any(|from| **from == **name);
    all.enumerate().filter(fits).map(|(_, name)| name)
}

/// The places on a disk where one of a node's names for a file would be found sooner than among `files`.
pub(super) fn sought(files: &dyn Files, includers: &[Rc<str>], names: &[&str], kind: Need) -> Vec<String> {
    // After a `#` comes the name of a PROTO, unless the file's own name has one.
    let forms = names.iter().flat_map(|&name| [Some(name), name.rsplit_once('#').map(|parts| parts.0)]);
    let places = forms.flatten().flat_map(|name| candidates(includers, name, kind));
    places.take_while(|name| files.get(name).is_none()).filter(|name| !is_url(name)).collect()
}

/// Looks at the [`candidates`]; and then, as files move between machines and are dropped in one by one,
/// for the bare name in any folder and any letter case.
pub(super) fn resolve(
    files: &dyn Files,
    includers: &[Rc<str>],
    written: &str,
    kind: Need,
) -> Result<String, Missing> {
    let candidates = || candidates(includers, written, kind);
    let name = candidates().next().unwrap_or_default();
    let loosely = || {
        let alike = |other: &&str| {
            base_name(other).eq_ignore_ascii_case(base_name(&name))
                && !includers.iter().any(|from| **from == **other)
        };
        files.names().into_iter().find(alike).map(String::from)
    };
    let found = candidates().find(|name| files.get(name).is_some()).or_else(loosely);
    found.ok_or_else(|| Missing { remote: is_url(&name), name, kind, candidates: candidates().collect() })
}

#[cfg(test)]
mod tests {
    use super::beside;

    #[test]
    fn names_are_taken_from_the_including_file() {
        assert_eq!(beside("robot/main.iv", "./parts/../arm.iv"), "robot/arm.iv");
        assert_eq!(beside("main.iv", "../../a.iv"), "../../a.iv");
        assert_eq!(beside("/data/main.iv", "a.iv"), "/data/a.iv");
        assert_eq!(beside("data/main.iv", "/a.iv"), "/a.iv");
        assert_eq!(beside("https://example.org/x/main.iv", "../a.iv"), "https://example.org/a.iv");
        assert_eq!(beside("https://example.org", "a.iv"), "https://example.org/a.iv");
    }
}
