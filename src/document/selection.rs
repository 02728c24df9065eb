//! The selection: one path, which the text, the tree and the picture all show.

use std::ops::Range;
use std::rc::Rc;

use glam::{Affine3A, Vec2, Vec3};

use super::Document;
use crate::geometry::Aabb;
use crate::scene::{Path, Scene};
use crate::schema::Kind;
use crate::syntax::{Change, Node, head_len};
use crate::traverse::{Camera, Instance, pick};

#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub type_name: String,
    pub name: Option<String>,
    pub path: Path,
    /// Where the node is written, which for a shared node is at its `DEF`.
    pub file: String,
    pub span: Range<usize>,
    /// The span of `DEF name Type`.
    pub head: Range<usize>,
    /// The nearest `USE` on the path.
    pub use_span: Option<(String, Range<usize>)>,
    /// For a transform, with its own matrix. For a node that the traversal does not reach, that of
    /// the nearest one around it that it does.
    pub world_matrix: Affine3A,
    /// Its instances in the picture.
    pub ordinals: Range<u32>,
    /// Around those, in world space.
    pub bounds: Aabb,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub path: Path,
    /// In world space.
    pub point: Vec3,
}

/// A path with a view's own tag and number.
#[derive(Clone, Debug, PartialEq)]
pub struct Bookmark {
    pub tag: &'static str,
    pub path: Path,
    pub number: usize,
}

impl Document {
    pub fn select(&mut self, path: Option<Path>) {
        self.selected = path.filter(|path| !path.0.is_empty());
    }

    pub fn selected(&self) -> Option<&Path> {
        self.selected.as_ref()
    }

    /// The innermost node around a place in the text. Where that text stands for several instances,
    /// it is the one nearest to the selection, or else the first that is drawn.
    pub fn path_at(&mut self, file: &str, offset: usize) -> Option<Path> {
        let scene = self.scene();
        let current = self.selected.clone().unwrap_or_default();
        let trail = scene.trail(&current);
        // A PROTO's body is only a stretch of its file.
        let holds = |node: &Node| {
            node.kind != Kind::Instance || node.children.iter().any(|child| child.span().contains(&offset))
        };
        let around = trail.iter().rposition(|at| {
            let (children_file, _) = at.origin(true);
            (*at.file == *file && at.span().contains(&offset))
                || (at.node.is_link() && **children_file == *file && holds(&at.node))
        });
        let path = match around {
            Some(last) => scene.narrow(Path(current.0[..=last].to_vec()), trail[last].clone(), file, offset),
            None => {
                let start = scene.path_to_file(file)?;
                let written = scene.narrow(start.clone(), scene.locate(&start)?, file, offset);
                self.drawn_twin(&written).unwrap_or(written)
            }
        };
        Some(if path.leads_as(&current) { current } else { path }).filter(|path| !path.0.is_empty())
    }

    /// For a path into a hidden definition, as in `Switch { DEF part … }`, the same node through a `USE`.
    fn drawn_twin(&mut self, path: &Path) -> Option<Path> {
        let scene = self.scene();
        let trail = scene.trail(path);
        let shared: Vec<_> =
            trail.iter().enumerate().filter(|(_, at)| scene.shared.contains_key(&at.node.id)).collect();
        let search = |traversal: &crate::traverse::Traversal, cache: &mut _| {
            if shared.is_empty() || traversal.instance(cache, path).is_some() {
                return None;
            }
            shared.iter().rev().find_map(|(depth, at)| {
                let usage = traversal.first_path_to(cache, &at.node)?;
                Some(Path([&usage.0[..], &path.0[depth + 1..]].concat()))
            })
        };
        self.traverse(search).flatten()
    }

    /// What is under a point of the view, which runs from -1 to 1 with Y up. `size` is in CSS pixels.
    pub fn pick(&mut self, camera: &Camera, point: Vec2, size: Vec2) -> Option<Hit> {
        let picked = pick(&self.picture().root, camera, point, size)?;
        let path = self.shown(|stage, setting, cache| {
            stage.traverse(setting, cache, |traversal, cache| traversal.path_of(cache, picked.ordinal))
        })??;
        let path = match (&self.display, &self.truth) {
            (Some(display), Some(truth)) => {
                carry_over(&path, &display.stage.scene, &truth.scene, &|file| display.changes(file))?
            }
            _ => path,
        };
        Some(Hit { path, point: picked.point })
    }

    /// The matrix and the instances of a path, in the picture.
    pub fn instance(&mut self, path: &Path) -> Option<Instance> {
        let path = match (&self.display, &self.truth) {
            (Some(display), Some(truth)) => {
                let back = |file: &str| display.changes(file).iter().rev().map(Change::reversed).collect();
                carry_over(path, &truth.scene, &display.stage.scene, &back)?
            }
            _ => path.clone(),
        };
        self.shown(|stage, setting, cache| {
            stage.traverse(setting, cache, |traversal, cache| traversal.instance(cache, &path))
        })?
    }

    pub fn selection(&mut self) -> Option<Selection> {
        let path = self.selected.clone()?;
        let trail = self.scene().trail(&path);
        let at = trail.last().filter(|_| trail.len() == path.0.len())?;
        let instance = self.instance(&path);
        let ordinals = instance.as_ref().map_or(0..0, |instance| instance.ordinals.clone());
        let world_matrix = match instance {
            Some(instance) => instance.matrix,
            None => {
                self.traverse(|traversal, cache| traversal.nearest_matrix(cache, &path)).unwrap_or_default()
            }
        };
        let head = head_len(self.text(&at.file)?.as_str().get(at.span())?);
        Some(Selection {
            type_name: at.node.type_name().into(),
            name: at.node.name.as_deref().map(Into::into),
            file: at.file.to_string(),
            span: at.span(),
            head: at.start..at.start + head,
            use_span: trail
                .iter()
                .rev()
                .find_map(|at| at.usage.clone())
                .map(|(file, span)| (file.to_string(), span)),
            bounds: self.picture().root.bounds_of(&ordinals),
            path,
            world_matrix,
            ordinals,
        })
    }
}

/// The path in `new` to what `path` led to in `old`, given each file's changes between them.
///
/// A node is known by where its text has moved to. If its start was typed over, it is the node of
/// the same type at the same place in the graph, if there is one.
pub(super) fn carry_over(
    path: &Path,
    old: &Scene,
    new: &Scene,
    changes: &dyn Fn(&str) -> Vec<Change>,
) -> Option<Path> {
    let trail = old.trail(path);
    let last = trail.last().filter(|_| trail.len() == path.0.len())?;
    let moved = |file: &Rc<str>, span: Range<usize>| {
        changes(file).iter().try_fold(span, |span, change| {
            let lost = change.start <= span.start && span.end <= change.old_end;
            (!lost).then(|| change.forward(span.start)..change.forward(span.end))
        })
    };
    let by_position = || {
        let (mut found, mut at) = (Path::default(), new.top());
        // Between one `USE` or File and the next, the text nests as the path does.
        let ends = trail
            .iter()
            .enumerate()
            .filter(|(depth, at)| at.usage.is_some() || at.node.is_link() || depth + 1 == trail.len());
        for (_, end) in ends {
            let (file, site) = end.site();
            let start = moved(&file, site)?.start;
            found = new.narrow(found, at, &file, start);
            at = new.locate(&found)?;
        }
        let starts_there =
            moved(&last.site().0, last.site().1).is_some_and(|site| site.start == at.site().1.start);
        (!found.0.is_empty() && (starts_there || at.node.kind == last.node.kind)).then_some(found)
    };
    let by_place = || {
        let same =
            |at: &crate::scene::Located| at.node.kind == last.node.kind && at.node.name == last.node.name;
        let rewritten = changes(&last.site().0).iter().any(|change| change.new_end > change.start);
        new.locate(path).filter(|at| rewritten && same(at)).map(|_| path.clone())
    };
    let mut found = by_position().or_else(by_place)?;
    if found.0.len() == path.0.len() {
        found.0.iter_mut().zip(&path.0).for_each(|(step, old)| step.copy = old.copy);
    }
    Some(found)
}
