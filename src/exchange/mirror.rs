//! Keeps a document in step with files that change elsewhere, as those of `ivlab view` do.
//!
//! A file that the user has changed in the document is never overwritten. It falls behind instead.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};

use serde::{Deserialize, Serialize};

use super::File;
use crate::document::{Document, Path};
use crate::geometry::Image;
use crate::scene::{Scene, Step};
use crate::schema::Kind;
use crate::syntax::{self, ImportError, Node};

/// Where the server has its [`Listing`], as JSON, relative to the page.
pub const LISTING_ADDRESS: &str = "view/listing";

/// Where the server has the bytes of a revision, relative to the page.
pub fn file_address(revision: u64) -> String {
    format!("view/{revision}")
}

/// The files as they are elsewhere.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub main: String,
    /// By name, a number that no other content has had.
    pub revisions: BTreeMap<String, u64>,
    /// Why the main file cannot be read at present. The revisions are then the last that could.
    pub trouble: Option<String>,
}

#[derive(Default)]
pub struct Mirror {
    files: BTreeMap<String, Known>,
    /// A selection that an update has taken away, and that a later one may bring back.
    lost: Option<Vec<Landmark>>,
}

#[derive(Default)]
struct Known {
    revision: u64,
    /// Of the content that the document last took.
    fingerprint: Option<u64>,
    is_behind: bool,
}

fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

fn fingerprint(document: &Document, name: &str) -> Option<u64> {
    match document.text(name) {
        Some(text) => Some(hash(text.as_str().as_bytes())),
        None => document.bytes(name).map(|bytes| hash(&bytes)),
    }
}

impl Mirror {
    /// For a document that was just made of the listed files.
    pub fn of(document: &Document, listing: &Listing) -> Self {
        let known = |(name, &revision): (&String, &u64)| {
            (name.clone(), Known { revision, fingerprint: fingerprint(document, name), is_behind: false })
        };
        Self { files: listing.revisions.iter().map(known).collect(), lost: None }
    }

    /// The names and revisions that [`update`](Self::update) needs.
    pub fn wanted(&self, listing: &Listing) -> Vec<(String, u64)> {
        let listed = listing.revisions.iter().map(|(name, &revision)| (name.clone(), revision));
        listed.filter(|(name, new)| self.files.get(name).is_none_or(|old| old.revision != *new)).collect()
    }

    /// The files that have changed both here and elsewhere.
    pub fn behind(&self) -> Vec<String> {
        self.files.iter().filter(|(_, known)| known.is_behind).map(|(name, _)| name.clone()).collect()
    }

    /// Takes the wanted files, drops those that have left the listing, and keeps the selection.
    /// Gives the names of the files that this has changed.
    pub fn update(&mut self, document: &mut Document, listing: &Listing, files: Vec<File>) -> Vec<String> {
        let selected = document.selected().cloned().map(|path| landmarks(&document.scene(), &path));
        let mut changed = Vec::new();
        for File { name, bytes } in files {
            let known = self.files.entry(name.clone()).or_default();
            known.revision = listing.revisions.get(&name).copied().unwrap_or_default();
            // The server has read the same bytes, so this does not fail.
            if known.take(document, &name, bytes.into_owned()) == Ok(true) {
                changed.push(name);
            }
        }
        // The user's version of a file may still include one that the other version has dropped.
        if self.behind().is_empty() {
            let is_listed = |(name, _): &(String, Known)| listing.revisions.contains_key(name);
            let unlisted: BTreeMap<_, _>;
            (self.files, unlisted) = std::mem::take(&mut self.files).into_iter().partition(is_listed);
            for (name, known) in unlisted {
                if fingerprint(document, &name) == known.fingerprint {
                    document.remove(&name);
                    changed.push(name);
                }
            }
        }
        if let Some(selected) = selected.or(self.lost.take()) {
            self.reselect(document, selected);
        }
        changed
    }

    /// An edit carries the selection by its place in the text, which a rewrite may leave no trace of.
    fn reselect(&mut self, document: &mut Document, wanted: Vec<Landmark>) {
        let scene = document.scene();
        let carried = document.selected().map(|path| landmarks(&scene, path));
        let is_alike = |found: &Vec<Landmark>| {
            found.iter().map(|mark| &mark.identity).eq(wanted.iter().map(|mark| &mark.identity))
        };
        self.lost = None;
        if !carried.as_ref().is_some_and(is_alike) {
            document.select(find(&scene, &wanted));
            self.lost = document.selected().is_none().then_some(wanted);
        }
    }
}

impl Known {
    /// Puts new content into the document, unless the user has changed the old. Tells whether it did.
    fn take(&mut self, document: &mut Document, name: &str, bytes: Vec<u8>) -> Result<bool, ImportError> {
        let imported = if Image::is_image(&bytes) { None } else { Some(syntax::import(&bytes[..])?) };
        let incoming = Some(hash(imported.as_ref().map_or(&bytes[..], |imported| imported.text.as_bytes())));
        let present = fingerprint(document, name);
        let is_edited = present != self.fingerprint && present != incoming;
        self.is_behind = is_edited && incoming != self.fingerprint;
        if is_edited {
            return Ok(false);
        }
        self.fingerprint = incoming;
        let old_length = document.text(name).map(|text| text.as_str().len());
        match imported.zip(old_length) {
            _ if present == incoming => return Ok(false),
            // An edit reads again only what differs, and keeps the tree's open rows.
            Some((new, length)) if document.encoding(name) == Some(new.encoding) => {
                document.edit(name, 0..length, &new.text);
            }
            _ => document.insert(name, bytes)?,
        }
        Ok(true)
    }
}

/// One step of a path, told in a way that outlasts a rewrite of the text.
struct Landmark {
    identity: Identity,
    /// How many earlier siblings have the same identity.
    rank: usize,
    copy: u32,
}

/// A node's field in its parent, its type and its name.
type Identity = (Option<String>, Kind, Option<std::rc::Rc<str>>);

fn siblings(parent: &Node) -> impl Iterator<Item = (Step, Identity, &Node)> {
    Step::all(parent).map(|(step, child)| {
        let node = &**child.node.target();
        let identity = (step.field.clone(), node.kind, node.name.clone());
        (step, identity, node)
    })
}

fn landmarks(scene: &Scene, path: &Path) -> Vec<Landmark> {
    let marks = path.0.iter().scan(&*scene.root, |parent, step| {
        let (_, identity, node) = siblings(parent).find(|sibling| sibling.0.leads_as(step))?;
        let earlier = siblings(parent).take_while(|sibling| !sibling.0.leads_as(step));
        let rank = earlier.filter(|sibling| sibling.1 == identity).count();
        *parent = node;
        Some(Landmark { identity, rank, copy: step.copy })
    });
    marks.collect()
}

fn find(scene: &Scene, landmarks: &[Landmark]) -> Option<Path> {
    let (mut parent, mut path) = (&*scene.root, Path::default());
    for Landmark { identity, rank, copy } in landmarks {
        let (step, _, node) = siblings(parent).filter(|sibling| sibling.1 == *identity).nth(*rank)?;
        path.0.push(Step { copy: *copy, ..step });
        parent = node;
    }
    Some(path)
}
