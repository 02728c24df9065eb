//! The files of a document.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use crate::geometry::Image;
use crate::scene::{Content, Files};
use crate::syntax::{self, Encoding, Flags, ImportError, MAX_TEXT, Text, Tree};

/// The most pixels in all the images of a workspace.
const MAX_PIXELS: u64 = 200_000_000;

#[derive(Clone, Default)]
pub(super) struct Workspace {
    files: BTreeMap<String, File>,
    /// Whether a binary file's text is made only on demand.
    pub defers_text: bool,
    /// Whether texts are edited without being parsed, so that each has an empty tree.
    pub is_suspended: bool,
}

#[derive(Clone)]
enum File {
    Source(Source),
    Image { bytes: Vec<u8>, pixels: u64, decoded: OnceCell<Result<Rc<Image>, String>> },
}

#[derive(Clone)]
pub(super) struct Source {
    pub text: Text,
    pub encoding: Encoding,
    /// Covers only the start of the text, until [`Workspace::read`] is through.
    pub tree: Tree,
    /// The bytes that were opened, where the text cannot give them back. The first edit drops them.
    original: Option<Vec<u8>>,
    /// The tree comes straight from a binary file, and the text is empty.
    untranslated: bool,
}

impl Workspace {
    pub fn insert(&mut self, name: &str, bytes: Vec<u8>) -> Result<(), ImportError> {
        if Image::is_image(&bytes) {
            self.files.insert(
                name.into(),
                File::Image { pixels: Image::stated_pixels(&bytes), bytes, decoded: OnceCell::new() },
            );
            return Ok(());
        }
        let binary = self.defers_text.then(|| syntax::binary::read(&bytes)).flatten().transpose()?;
        let is_sound = |tree: &Tree| !tree.root.flags.intersects(Flags::HAS_WARNING | Flags::HAS_ERROR);
        if let Some(tree) = binary.map(|binary| binary.tree).filter(is_sound) {
            let encoding = Encoding { binary: true, ..Encoding::default() };
            let source =
                Source { text: Text::default(), encoding, tree, original: Some(bytes), untranslated: true };
            self.files.insert(name.into(), File::Source(source));
            return Ok(());
        }
        let (imported, original) = match syntax::is_packed(&bytes) {
            true => (syntax::import_within(&bytes, self.room_for(name))?, Some(bytes)),
            false => (syntax::import_within(bytes, self.room_for(name))?, None),
        };
        self.insert_source(name, imported.text, imported.encoding, original);
        Ok(())
    }

    /// How much text a file may have beside the others.
    fn room_for(&self, name: &str) -> usize {
        let others = self.names().filter(|other| *other != name).filter_map(|other| self.source(other));
        MAX_TEXT.saturating_sub(others.map(|source| source.text.as_str().len()).sum())
    }

    /// Where the images have too many pixels together, each that has more than its share is left out.
    fn check_share(&self, pixels: u64) -> Result<(), String> {
        let all = self.files.values().filter_map(|file| match file {
            File::Image { pixels, .. } => Some(*pixels),
            File::Source(_) => None,
        });
        let (count, total) = all.fold((0, 0), |(count, total), pixels| (count + 1, total + pixels));
        match total > MAX_PIXELS && pixels * count > MAX_PIXELS {
            true => Err(format!(
                "the images have more than {} million pixels together, which is the limit",
                MAX_PIXELS / 1_000_000
            )),
            false => Ok(()),
        }
    }

    pub fn insert_text(&mut self, name: &str, text: String, encoding: Encoding) {
        self.insert_source(name, text, encoding, None);
    }

    pub fn insert_source(&mut self, name: &str, text: String, encoding: Encoding, original: Option<Vec<u8>>) {
        self.files.insert(
            name.into(),
            File::Source(Source {
                text: text.into(),
                encoding,
                tree: Tree::parse(""),
                original,
                untranslated: false,
            }),
        );
    }

    /// Gives a binary file its text if it has none yet, and tells whether it did.
    pub fn translate(&mut self, name: &str) -> bool {
        let Some(File::Source(source @ Source { untranslated: true, .. })) = self.files.get_mut(name) else {
            return false;
        };
        let binary = source.original.as_deref().and_then(syntax::binary::read).and_then(Result::ok);
        let text = binary.map(|binary| binary.text());
        (source.text, source.tree, source.untranslated) =
            (text.unwrap_or_default().into(), Tree::parse(""), false);
        true
    }

    pub fn remove(&mut self, name: &str) {
        self.files.remove(name);
    }

    pub fn rename(&mut self, from: &str, to: &str) {
        if let Some(file) = self.files.remove(from) {
            self.files.insert(to.into(), file);
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    pub fn source(&self, name: &str) -> Option<&Source> {
        match self.files.get(name)? {
            File::Source(source) => Some(source),
            File::Image { .. } => None,
        }
    }

    pub fn original(&self, name: &str) -> Option<&[u8]> {
        self.source(name)?.original.as_deref()
    }

    pub fn set_suspended(&mut self, is_suspended: bool) {
        self.is_suspended = is_suspended;
        for file in self.files.values_mut() {
            if let File::Source(source @ Source { untranslated: false, .. }) = file {
                source.tree = Tree::parse("");
            }
        }
    }

    pub fn bytes(&self, name: &str) -> Option<Cow<'_, [u8]>> {
        Some(match self.files.get(name)? {
            File::Image { bytes, .. } | File::Source(Source { original: Some(bytes), .. }) => bytes.into(),
            File::Source(source) => syntax::export(source.text.as_str(), source.encoding).into(),
        })
    }

    /// The files must have been read.
    pub fn edit(&mut self, name: &str, range: Range<usize>, insert: &str) {
        if let Some(File::Source(source)) = self.files.get_mut(name) {
            let change = source.text.replace(range, insert);
            source.original = None;
            if !self.is_suspended {
                source.tree = source.tree.reparse(source.text.as_str(), &change);
            }
        }
    }

    /// Parses what is not parsed yet. Gives the fraction that is done, if `keep_going` stops it.
    pub fn read(&mut self, keep_going: &dyn Fn() -> bool) -> Option<f32> {
        if self.is_suspended {
            return None;
        }
        let (mut done, mut total) = (0, 0);
        for file in self.files.values_mut() {
            let File::Source(Source { text, tree, untranslated: false, .. }) = file else { continue };
            if done == total && (tree.root.len as usize) < text.as_str().len() {
                *tree = tree.extend(text.as_str(), keep_going);
            }
            (done, total) = (done + tree.root.len as usize, total + text.as_str().len());
        }
        (done < total).then(|| done as f32 / total as f32)
    }
}

impl Files for Workspace {
    fn get(&self, name: &str) -> Option<Content<'_>> {
        Some(match self.files.get(name)? {
            File::Source(source) => Content::Scene(&source.tree),
            File::Image { bytes, pixels, decoded } => {
                let decode = || Image::decode(bytes).map(Rc::new).map_err(|error| error.to_string());
                Content::Image(self.check_share(*pixels).and_then(|()| decoded.get_or_init(decode).clone()))
            }
        })
    }

    fn names(&self) -> Vec<&str> {
        self.names().collect()
    }
}
