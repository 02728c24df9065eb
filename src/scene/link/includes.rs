//! Finds the scenes and the images that nodes name.

use std::ops::Range;
use std::rc::Rc;

use super::Pass;
use crate::scene::files::{self, Content, Need};
use crate::schema::{Field, Kind};
use crate::syntax::{Node, Note, quote};

impl<'a> Pass<'a> {
    /// The file that the node names, and its root if it is a scene.
    pub(super) fn reference(&mut self, node: &Node, start: usize) -> Option<(Rc<str>, Option<Rc<Node>>)> {
        let (field, need) = match node.kind {
            Kind::File | Kind::WWWInline => (Field::name, Need::Scene),
            Kind::Texture2 | Kind::Image => (Field::filename, Need::Image),
            Kind::VRMLInline => (Field::url, Need::Scene),
            Kind::VRMLImageTexture => (Field::url, Need::Image),
            _ => return None,
        };
        let entry = node.entry(field)?;
        let written = self.first_found(node.texts(field), need)?;
        self.fetch(written, need, start + entry.value_start as usize..start + entry.end as usize)
    }

    /// Of the names for one file, the first that is at hand. A `#` and what follows it are left aside.
    pub(super) fn first_found<'t>(&mut self, mut names: Vec<&'t str>, need: Need) -> Option<&'t str> {
        names.retain(|name| !name.is_empty());
        let sought = files::sought(self.files, &self.includers, &names, need);
        if !sought.is_empty() && self.scene.sought.last() != Some(&sought) {
            self.scene.sought.push(sought);
        }
        let found = |name: &&&str| {
            let file = name.rsplit_once('#').map_or(**name, |parts| parts.0);
            names.len() == 1 || files::resolve(self.files, &self.includers, file, need).is_ok()
        };
        names.iter().find(found).or(names.first()).copied()
    }

    pub(super) fn fetch(
        &mut self,
        written: &str,
        need: Need,
        span: Range<usize>,
    ) -> Option<(Rc<str>, Option<Rc<Node>>)> {
        self.protos.fetches += 1;
        let name: Rc<str> = match files::resolve(self.files, &self.includers, written, need) {
            Ok(name) => name.into(),
            Err(missing) => {
                let message = match missing.remote {
                    true => format!("{} is on the network, and has not been fetched", quote(written)),
                    false => format!("cannot find {}", quote(written)),
                };
                self.note(Note::warning(span, message));
                if self.missed.insert(missing.name.clone()) {
                    self.scene.missing.push(missing);
                }
                return None;
            }
        };
        let fault = match (self.files.get(&name)?, need) {
            (Content::Image(Ok(image)), Need::Image) => {
                self.scene.images.insert(name.clone(), image);
                return Some((name, None));
            }
            (Content::Image(Err(cause)), Need::Image) => format!("cannot be read: {cause}"),
            (_, Need::Image) => "is not a PNG, JPEG, GIF or SGI image".into(),
            // What is no scene stays out of the diagnostics, since it may be anything on the disk.
            (Content::Scene(tree), _) if tree.is_scene() => return self.include(name, &tree.root, span),
            _ => "is not an Inventor or VRML scene".into(),
        };
        self.note(Note::warning(span, format!("{} {fault}", quote(written))));
        None
    }

    fn include(
        &mut self,
        name: Rc<str>,
        root: &'a Rc<Node>,
        span: Range<usize>,
    ) -> Option<(Rc<str>, Option<Rc<Node>>)> {
        if let Some(first) = self.includers.iter().position(|file| *file == name) {
            let chain: Vec<&str> =
                self.includers[first..].iter().chain([&name]).map(|file| &**file).collect();
            self.note(Note::error(span, format!("{} includes itself", quote(&name))).hint(chain.join(" → ")));
            return None;
        }
        let known = self.roots.get(&name).cloned();
        if self.too_deep(known.as_ref().unwrap_or(root), span) {
            return None;
        }
        let root = known.unwrap_or_else(|| self.file(name.clone(), root));
        Some((name, Some(root)))
    }
}
