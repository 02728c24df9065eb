//! A workspace that is being edited, and all that follows from its text and the clock.
//!
//! Offsets are in UTF-8 bytes. Results are worked out when they are asked for, from what the last
//! edits have spared.

mod damage;
mod diagnostics;
mod disk;
mod outline;
mod preview;
mod selection;
mod shapes;
mod stage;
mod workspace;

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use glam::Vec2;

pub use diagnostics::Diagnostic;
pub use disk::{Search, file_name, read_file};
pub use outline::{Row, detail};
pub use selection::{Bookmark, Hit, Selection};
pub use shapes::Shape;

use self::damage::Display;
use self::stage::{Setting, Stage};
use self::workspace::Workspace;
pub use crate::scene::{Missing, Need, Path};
use crate::scene::{Moment, Scene};
use crate::syntax::{Change, Encoding, ImportError, MAX_TEXT, Text, Tree};
pub use crate::traverse::Info;
use crate::traverse::{Cache, Camera, DrawList, Fault, Traversal};

/// A scene's files, and the answers that follow from them. The crate's front page has examples.
pub struct Document {
    files: Workspace,
    main: Rc<str>,
    preview: Option<preview::Preview>,
    setting: Setting,
    cache: Cache,
    /// What the text says. `None` until the files have been read.
    truth: Option<Stage>,
    /// What is on screen instead, while edits have broken the text.
    display: Option<Display>,
    selected: Option<Path>,
    /// Paths that views hold on to. They follow their nodes through edits, as the selection does.
    pub bookmarks: Vec<Bookmark>,
    outline: outline::Outline,
    diagnostics: Option<Vec<Diagnostic>>,
}

/// Whether a file is a lesson's text, and so no scene.
pub fn is_markdown(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| ending.eq_ignore_ascii_case("md"))
}

impl Default for Document {
    fn default() -> Self {
        Self::new()
    }
}

/// Files.
impl Document {
    pub fn new() -> Self {
        let (files, main, cache, outline) = Default::default();
        let setting = Setting { time: 0.0, viewer: None, shaded: true, fonts: Default::default() };
        Self {
            files,
            main,
            preview: None,
            setting,
            cache,
            truth: None,
            display: None,
            selected: None,
            bookmarks: Vec::new(),
            outline,
            diagnostics: None,
        }
    }

    /// A document for measuring and checking only, whose meshes get no normals or colours.
    pub fn unshaded() -> Self {
        let mut document = Self::new();
        document.setting.shaded = false;
        document
    }

    /// Makes a binary file's text only when a diagnostic or an edit needs it, which saves most of the
    /// time that opening one takes. Until then, [`text`](Self::text) is empty.
    #[must_use]
    pub fn without_translation(mut self) -> Self {
        self.files.defers_text = true;
        self
    }

    /// Tells whether the file had no text before.
    fn translate(&mut self, name: &str) -> bool {
        let translated = self.files.translate(name);
        if translated {
            self.files_changed(name);
        }
        translated
    }

    /// A document of one file.
    pub fn from_text(name: &str, text: impl Into<String>) -> Self {
        let mut document = Self::new();
        document.insert_text(name, text.into());
        document
    }

    /// Another document with the same files, fonts and time, to try edits on.
    #[must_use]
    pub fn fork(&self) -> Self {
        let setting = Setting { viewer: None, ..self.setting.clone() };
        let (files, main, preview) = (self.files.clone(), self.main.clone(), self.preview.clone());
        Self { files, main, preview, setting, ..Self::new() }
    }

    /// Takes the fonts that another document has been given. Tells whether any was new.
    pub fn take_fonts(&mut self, other: &Self) -> bool {
        let count = self.setting.fonts.len();
        self.setting.fonts.extend(other.setting.fonts.clone());
        let is_new = self.setting.fonts.len() > count;
        if is_new {
            (self.cache, self.truth, self.display, self.diagnostics) = Default::default();
        }
        is_new
    }

    /// Adds or replaces a scene, an image or a font that [`missing`](Self::missing) named. The
    /// first scene becomes the main one.
    pub fn insert(&mut self, name: &str, bytes: Vec<u8>) -> Result<(), ImportError> {
        match crate::geometry::text::Face::all().find(|face| face.path() == name) {
            Some(face) => _ = self.setting.fonts.insert(face.path(), bytes.into()),
            None => self.files.insert(name, bytes)?,
        }
        self.files_changed(name);
        Ok(())
    }

    pub fn insert_text(&mut self, name: &str, text: String) {
        self.insert_encoded(name, text, Encoding::default());
    }

    /// Adds a text that is to be saved in a certain way.
    pub fn insert_encoded(&mut self, name: &str, text: String, encoding: Encoding) {
        self.files.insert_text(name, text, encoding);
        self.files_changed(name);
    }

    /// Adds a text together with the compressed or binary file that it was read from, if there is one.
    pub fn insert_stored(&mut self, name: &str, text: String, encoding: Encoding, original: Option<Vec<u8>>) {
        self.files.insert_source(name, text, encoding, original);
        self.files_changed(name);
    }

    /// The compressed or binary file that a text was read from, until the text is edited.
    pub fn original(&self, name: &str) -> Option<&[u8]> {
        self.files.original(name)
    }

    /// While a document is suspended, its texts can be edited but are not parsed, and its scene is empty.
    pub fn set_suspended(&mut self, is_suspended: bool) {
        self.files.set_suspended(is_suspended);
        self.files_changed(&self.main.clone());
    }

    pub fn is_suspended(&self) -> bool {
        self.files.is_suspended
    }

    pub fn remove(&mut self, name: &str) {
        self.end_preview();
        self.files.remove(name);
        self.files_changed(name);
    }

    pub fn rename(&mut self, from: &str, to: &str) {
        self.end_preview();
        self.files.rename(from, to);
        if *self.main == *from {
            self.main = to.into();
        }
        self.files_changed(to);
    }

    fn files_changed(&mut self, name: &str) {
        if self.files.source(&self.main).is_none() {
            self.main =
                self.files.names().find(|name| self.files.source(name).is_some()).unwrap_or_default().into();
        }
        if *self.main == *name {
            (self.selected, self.bookmarks, self.outline) = Default::default();
        }
        self.outline.invalidate();
        (self.cache, self.truth, self.display, self.diagnostics) = Default::default();
    }

    /// Makes a file the one whose scene is shown.
    pub fn set_main(&mut self, name: &str) {
        self.end_preview();
        if *self.main != *name {
            self.main = name.into();
            self.files_changed(name);
        }
    }

    pub fn main(&self) -> &str {
        &self.main
    }

    /// Scenes and images, by name.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.names().filter(|name| self.previewed(name).is_none())
    }

    /// `None` for an image.
    pub fn text(&self, name: &str) -> Option<&Text> {
        self.files.source(name).map(|source| &source.text)
    }

    pub fn encoding(&self, name: &str) -> Option<Encoding> {
        self.files.source(name).map(|source| source.encoding)
    }

    /// What to save.
    pub fn bytes(&self, name: &str) -> Option<Cow<'_, [u8]>> {
        self.files.bytes(name)
    }

    /// `None` for an image, and for Markdown.
    pub fn tree(&mut self, name: &str) -> Option<&Tree> {
        self.read();
        self.files.source(name).filter(|_| !is_markdown(name)).map(|source| &source.tree)
    }

    /// The files and fonts that the scene names and that are not here.
    pub fn missing(&mut self) -> Vec<Missing> {
        let font = |fault: Fault| {
            let Fault::NeedsFont(face) = fault else { return None };
            Some(Missing {
                name: face.path().into(),
                kind: Need::Font,
                remote: false,
                candidates: Vec::new(),
            })
        };
        let mut missing = self.scene().missing.clone();
        if cfg!(target_arch = "wasm32") {
            missing.extend(
                self.shown(|stage, setting, cache| stage.drawing(setting, cache).faults())
                    .into_iter()
                    .filter_map(font),
            );
        }
        missing
    }

    /// Replaces a range of a file's text. An edit that would pass the limit on its size is refused.
    pub fn edit(&mut self, name: &str, range: Range<usize>, insert: &str) -> bool {
        self.translate(name);
        let old_scene = self.scene();
        let (Some(source), Some(truth)) = (self.files.source(name), &mut self.truth) else { return false };
        let range = source.text.clamp(range);
        if source.text.as_str().len() - range.len() + insert.len() > MAX_TEXT {
            return false;
        }
        let (range, insert) = source.text.narrowed(range, insert);
        let mut display = self.display.take().unwrap_or_else(|| Display::new(truth.clone(), &self.files));
        let change = Change::new(range.clone(), insert.len());
        let patch = display.record(name, source, change);
        self.files.edit(name, range, insert);
        truth.relink(&self.files, &self.main);
        self.display = display.settle(name, patch, insert.len(), truth, &self.files);

        let changes = |file: &str| if file == name { vec![change] } else { Vec::new() };
        let follow = |path: &Path| selection::carry_over(path, &old_scene, &truth.scene, &changes);
        self.selected = self.selected.as_ref().and_then(follow);
        self.bookmarks.retain_mut(|mark| follow(&mark.path).map(|path| mark.path = path).is_some());
        self.outline.carry_over(follow);
        self.diagnostics = None;
        true
    }
}

/// The scene.
impl Document {
    /// Does a part of the reading and traversing that is still to do. Gives the fraction that is done
    /// while there is more. Calling it is optional, since every query finishes what it needs.
    pub fn work(&mut self, keep_going: &dyn Fn() -> bool) -> Option<f32> {
        const READING: f32 = 0.7;
        if let Some(done) = self.files.read(keep_going) {
            return Some(done * READING);
        }
        if self.truth.is_none() && !keep_going() {
            self.read();
            return Some(READING);
        }
        let done =
            self.shown(|stage, setting, cache| stage.try_drawing(setting, cache, Some(keep_going)).err());
        done.map(|done| READING + done * (1.0 - READING))
    }

    fn read(&mut self) {
        self.stage();
    }

    /// The scene as the text has it.
    fn stage(&mut self) -> (&mut Stage, &Setting, &mut Cache) {
        let truth = self.truth.get_or_insert_with(|| {
            self.files.read(&|| true);
            Stage::new(&self.files, &self.main)
        });
        (truth, &self.setting, &mut self.cache)
    }

    /// The scene as it is on screen.
    fn shown<T>(&mut self, query: impl FnOnce(&mut Stage, &Setting, &mut Cache) -> T) -> T {
        if let Some(display) = &mut self.display {
            return query(&mut display.stage, &self.setting, &mut self.cache);
        }
        let (stage, setting, cache) = self.stage();
        query(stage, setting, cache)
    }

    pub fn scene(&mut self) -> Rc<Scene> {
        self.stage().0.scene.clone()
    }

    /// The values of the scene's connections at the present time.
    pub fn moment(&mut self) -> Rc<Moment> {
        let (stage, setting, cache) = self.stage();
        stage.moment(setting, cache)
    }

    /// Gives `query` the traversal of the scene as the text has it, with a warm cache.
    pub fn traverse<T>(&mut self, query: impl FnOnce(&Traversal, &mut Cache) -> T) -> Option<T> {
        let (stage, setting, cache) = self.stage();
        stage.traverse(setting, cache, query)
    }

    pub fn time(&self) -> f64 {
        self.setting.time
    }

    /// In seconds.
    pub fn set_time(&mut self, time: f64) {
        if time.is_finite() && time != self.setting.time {
            self.setting.time = time;
            self.diagnostics = None;
        }
    }

    /// The camera and the size of its picture in CSS pixels, which choose among levels of detail.
    pub fn set_viewer(&mut self, camera: Camera, size: impl Into<Vec2>) {
        self.setting.viewer = Some((camera, size.into()));
    }

    /// What to draw. Where an edit has broken the text, this keeps the last good look.
    pub fn picture(&mut self) -> Rc<DrawList> {
        self.shown(|stage, setting, cache| stage.drawing(setting, cache).list)
    }

    /// What the text draws, whoever looks at it: the same as a fresh read gives.
    pub fn draw_list(&mut self) -> Rc<DrawList> {
        let (stage, setting, cache) = self.stage();
        stage.neutral_drawing(setting, cache).list
    }

    /// Whether the picture is holding on to an earlier look of some broken text.
    pub fn is_holding(&self) -> bool {
        self.display.is_some()
    }

    /// As written, in all the files that take part. A `USE` is no node.
    pub fn node_count(&mut self) -> u64 {
        let scene = self.scene();
        let written = scene
            .files
            .iter()
            .filter_map(|name| self.files.source(name))
            .map(|source| u64::from(source.tree.root.weight - 1));
        written.sum::<u64>() - scene.shared.values().map(|shared| u64::from(shared.uses)).sum::<u64>()
    }

    pub fn info(&mut self) -> Info {
        let nodes = self.node_count();
        Info::new(&self.draw_list().root, nodes)
    }
}
