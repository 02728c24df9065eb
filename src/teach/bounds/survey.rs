//! The groups and shapes of a scene with their boxes, as one traversal finds them.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use glam::{Affine3A, Vec3A};
use rustc_hash::FxHashMap;

use super::{drawn, is_sound};
use crate::document::Document;
use crate::geometry::Aabb;
use crate::scene::{Path, Step};
use crate::schema::{Category, Kind};
use crate::syntax::Node;
use crate::traverse::{Fragment, Item, Observer, State, Visit};

/// The most parts on one level and in all, beside those that lead to the selection.
pub const LEVEL_PARTS: usize = 600;
const PARTS: usize = 5000;
/// The most nodes to visit, and vertices to measure.
const VISITS: usize = 400_000;
const VERTICES: usize = 4_000_000;

/// One instance of a group or a shape that draws something.
#[derive(Clone, Debug, Default)]
pub struct Part {
    pub path: Path,
    pub is_shape: bool,
    pub ordinals: Range<u32>,
    pub triangles: u64,
    /// Indices of parts.
    pub children: Vec<usize>,
    /// Whether the children draw all that the part does. In a large scene, some are left out.
    pub is_complete: bool,
    /// Around the world boxes of its shapes.
    pub loose: Aabb,
    /// The space that it is placed in, unless that is singular: then its parent's.
    frame: Affine3A,
    /// In that space, around the boxes of its children, each of which was made in the child's own.
    nested: Aabb,
}

impl Part {
    /// The box that has been boxed again on each level up to the world.
    pub fn box_of_boxes(&self) -> Aabb {
        self.nested.transformed(&self.frame)
    }

    fn add(&mut self, nested: Aabb, loose: Aabb, triangles: u64) {
        if is_sound(&nested) && is_sound(&loose) {
            (self.nested, self.loose) = (self.nested.union(nested), self.loose.union(loose));
        }
        self.triangles += triangles;
    }

    fn add_item(&mut self, item: &Item, outer: &Affine3A, back: &Affine3A) {
        self.add(item.bounds(&(*back * *outer)), item.bounds(outer), item.mesh.triangle_count() as u64);
    }
}

pub struct Survey {
    pub root: Rc<Fragment>,
    /// In the order of traversal. The first is the whole scene.
    pub parts: Vec<Part>,
}

struct Surveyor {
    survey: Survey,
    selected: Path,
    /// The parts around the current node, and how far below the last of them the traversal is.
    open: Vec<usize>,
    hidden: usize,
    /// The number of parts by the length of their paths.
    counts: Vec<usize>,
    visits: usize,
    /// The matrix in force after the last node.
    matrix: Affine3A,
}

impl Surveyor {
    fn current(&mut self) -> &mut Part {
        &mut self.survey.parts[self.open.last().copied().unwrap_or(0)]
    }

    /// Whether there is room for a part so many levels below the current one's children.
    fn has_room(&self, below: usize) -> bool {
        let on_level = self.counts.get(self.open.len() + below).copied().unwrap_or(0);
        on_level < LEVEL_PARTS && self.survey.parts.len() < PARTS
    }

    /// The step from the current part towards the selection.
    fn way_on(&self) -> Option<&Step> {
        let here = &self.survey.parts[*self.open.last()?].path;
        self.selected.0.strip_prefix(&here.0[..])?.first()
    }

    fn begin(&mut self, step: Step, is_shape: bool, first: u32) {
        let axes = self.matrix.matrix3;
        let is_regular = axes.determinant().abs()
            > 1e-3 * axes.x_axis.length() * axes.y_axis.length() * axes.z_axis.length();
        let (matrix, parent) = (self.matrix, self.current());
        let part = Part {
            path: parent.path.join(step),
            is_shape,
            ordinals: first..first,
            frame: if is_regular && matrix.inverse().is_finite() { matrix } else { parent.frame },
            ..Part::default()
        };
        self.counts.resize(self.counts.len().max(self.open.len() + 1), 0);
        self.counts[self.open.len()] += 1;
        self.open.push(self.survey.parts.len());
        self.survey.parts.push(part);
    }

    fn close(&mut self, end: u32) {
        let Some(index) = self.open.pop() else { return };
        let Survey { root, parts } = &mut self.survey;
        let mut part = std::mem::take(&mut parts[index]);
        part.ordinals.end = end;
        if part.ordinals.is_empty() && index > 0 {
            parts.truncate(index);
            self.counts[self.open.len()] -= 1;
            return;
        }
        let back = part.frame.inverse();
        let covered: usize = part.children.iter().map(|&child| parts[child].ordinals.len()).sum();
        part.is_complete = part.is_shape || covered == part.ordinals.len();
        if part.is_complete {
            for child in part.children.clone().into_iter().map(|child| &parts[child]) {
                part.add(child.nested.transformed(&(back * child.frame)), child.loose, child.triangles);
            }
        } else {
            // The draw list has boxes of boxes too, which stand in for those that were left out.
            let mut shared = Part::default();
            let whole = |fragment: &Rc<Fragment>, matrix: &Affine3A| {
                let [nested, loose] = [back * *matrix, *matrix].map(|to| fragment.bounds.transformed(&to));
                shared.add(nested, loose, fragment.triangles);
                true
            };
            root.each_of(&part.ordinals.clone(), whole, |item, outer, _| part.add_item(item, outer, &back));
            part.add(shared.nested, shared.loose, shared.triangles);
        }
        parts[index] = part;
        if index > 0 {
            self.current().children.push(index);
        }
    }
}

impl Observer for Surveyor {
    fn may_skip(&mut self, parent: &Node, indices: Range<usize>, ordinals: Range<u32>) -> bool {
        if self.hidden > 0 {
            return true;
        } else if self.way_on().is_some_and(|step| indices.contains(&(step.index as usize))) {
            return false;
        }
        // A group whose children have no room needs no visit, since the draw list knows its box.
        let is_plain = matches!(parent.kind, Kind::Separator | Kind::Group) && indices.len() == 1;
        if self.has_room(0) && !self.has_room(1) && is_plain {
            self.begin(Step::new(parent, None, indices.start), false, ordinals.start);
            self.close(ordinals.end);
            return true;
        }
        !self.has_room(0)
    }

    fn enter(&mut self, visit: &Visit, state: &State) -> bool {
        let category = visit.node.kind.spec().category;
        let draws =
            matches!(category, Category::Grouping | Category::Kit | Category::Other | Category::Shape);
        (self.visits, self.matrix) = (self.visits + 1, state.matrix);
        if self.hidden > 0
            || !draws
            || !(self.has_room(0) || self.way_on().is_some_and(|way| visit.takes(way)))
        {
            self.hidden += 1;
            return self.visits < VISITS;
        }
        self.begin(visit.step(), category == Category::Shape, visit.ordinal);
        true
    }

    fn shape(&mut self, _: &Node, _: &State, item: &Item, _: u32) {
        let part = self.current();
        if part.is_shape {
            part.add_item(item, &Affine3A::IDENTITY, &part.frame.inverse());
        }
    }

    fn leave(&mut self, visit: &Visit, state: &State) -> bool {
        self.matrix = state.matrix;
        match self.hidden {
            0 => self.close(visit.ordinal),
            _ => self.hidden -= 1,
        }
        true
    }
}

impl Survey {
    pub fn new(document: &mut Document) -> Self {
        let mut surveyor = Surveyor {
            survey: Self { root: drawn(document), parts: vec![Part::default()] },
            selected: document.selected().cloned().unwrap_or_default(),
            open: vec![0],
            hidden: 0,
            counts: vec![1],
            visits: 0,
            matrix: Affine3A::IDENTITY,
        };
        document.traverse(|traversal, cache| traversal.observe(cache, &mut surveyor));
        // If the traversal was cut short, the groups that it was in have no known end.
        if let Some(&first) = surveyor.open.get(1) {
            surveyor.survey.parts.truncate(first);
            surveyor.open.truncate(1);
        }
        surveyor.close(surveyor.survey.root.instances);
        surveyor.survey
    }
}

/// Finds the tight boxes around drawn vertices. A shared fragment is measured once for each way in
/// which it is turned, and a shape only if its own box reaches beyond what is known.
#[derive(Default)]
pub struct Tightener {
    fragments: FxHashMap<(*const Fragment, [u32; 9]), Aabb>,
    work: usize,
}

impl Tightener {
    /// Whether the work passed its limit, so that some boxes are larger than they need be.
    pub fn gave_up(&self) -> bool {
        self.work > VERTICES
    }

    pub fn around(&mut self, root: &Rc<Fragment>, ordinals: &Range<u32>) -> Aabb {
        let (mut wholes, bounds, work) = (Vec::new(), Cell::new(Aabb::EMPTY), &mut self.work);
        let whole = |fragment: &Rc<Fragment>, matrix: &Affine3A| {
            wholes.push((fragment.clone(), *matrix));
            true
        };
        root.each_of(ordinals, whole, |item, outer, _| {
            bounds.set(with_item(bounds.get(), item, outer, work))
        });
        wholes
            .iter()
            .fold(bounds.get(), |bounds, (fragment, matrix)| self.with_fragment(bounds, fragment, matrix))
    }

    fn with_fragment(&mut self, known: Aabb, fragment: &Rc<Fragment>, matrix: &Affine3A) -> Aabb {
        let loose = fragment.bounds.transformed(matrix);
        self.work += 8;
        if !is_sound(&loose) || known.contains(&loose) {
            return known;
        } else if self.gave_up() {
            return known.union(loose);
        }
        let key = (Rc::as_ptr(fragment), matrix.matrix3.to_cols_array().map(f32::to_bits));
        let own = self.fragments.get(&key).copied().unwrap_or_else(|| {
            let (linear, mut own) = (Affine3A { translation: Vec3A::ZERO, ..*matrix }, Aabb::EMPTY);
            for placed in &fragment.placements {
                own = self.with_fragment(own, &placed.fragment, &(linear * Affine3A::from(placed.matrix)));
            }
            own = fragment.items.iter().fold(own, |own, item| with_item(own, item, &linear, &mut self.work));
            self.fragments.insert(key, own);
            own
        });
        known.union(Aabb { min: own.min + matrix.translation, max: own.max + matrix.translation })
    }
}

fn with_item(known: Aabb, item: &Item, outer: &Affine3A, work: &mut usize) -> Aabb {
    let loose = item.bounds(outer);
    *work += 8;
    if !is_sound(&loose) || known.contains(&loose) {
        return known;
    } else if item.look.billboard || *work > VERTICES {
        return known.union(loose);
    }
    let (matrix, mesh) = (*outer * Affine3A::from(item.matrix), item.mesh.solid());
    *work += mesh.indices.len() / 4;
    let at = |index: u32| matrix.transform_point3a(mesh.positions[index as usize].into());
    mesh.indices.iter().fold(known, |bounds, &index| bounds.with(at(index)))
}
