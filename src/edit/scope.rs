//! How far a transform or a property reaches, and how to give one to a node alone.

use std::ops::Range;

use super::{Declined, Edit, Place, Source, insert_node, node_text};
use crate::document::Document;
use crate::scene::{Located, Path, Scene, Step};
use crate::schema::{Category, Kind};
use crate::syntax::{Flags, Node, Severity};

/// Declines while the text has an error, since a missing brace changes which nodes are siblings.
pub(super) fn require_sound(document: &mut Document) -> Result<(), Declined> {
    if !document.is_holding() && !document.scene().root.flags.contains(Flags::HAS_ERROR) {
        return Ok(());
    }
    let problems = document.diagnostics();
    let first = problems.iter().find(|problem| problem.severity == Severity::Error).or(problems.first());
    Err(first.map_or("Finish the text first.".into(), |problem| {
        Declined(format!("Fix line {} of {} first: {}.", problem.line, problem.file, problem.message))
    }))
}

/// The path to a group's child.
pub(super) fn child(group: &Path, index: usize) -> Path {
    group.join(Step { field: None, index: index as u32, copy: 0 })
}

/// Whether a transform or a property that comes before the node may change what is seen.
pub(super) fn is_placed(node: &Node) -> bool {
    let spec = node.kind.spec();
    match spec.category {
        Category::Transformation | Category::Engine => false,
        Category::Property => spec.behaviour == Kind::ClipPlane,
        Category::Other => !spec.inert,
        _ => true,
    }
}

/// Whether the node visits all its children once, and lets no state out.
pub(super) fn is_separator(node: &Node) -> bool {
    matches!(node.kind.spec().behaviour, Kind::Separator | Kind::Annotation)
}

/// Whether nothing but the node itself would inherit from one that is put just before it. With
/// `transform`, that is asked for a transform only.
pub(super) fn is_last(scene: &Scene, path: &Path, transform: bool) -> bool {
    let (Some(step), Some(above)) = (path.0.last(), path.parent()) else { return true };
    let Some(parent) = scene.locate(&above).filter(|_| step.field.is_none()) else { return false };
    let later = parent.node.children.get(step.index as usize + 1..).unwrap_or_default();
    !later.iter().any(|sibling| is_placed(sibling.node.target()))
        && match parent.node.kind.spec().behaviour {
            Kind::Root => true,
            Kind::TransformSeparator if transform => true,
            Kind::Group => !scene.shared.contains_key(&parent.node.id) && is_last(scene, &above, transform),
            _ => is_separator(&parent.node),
        }
}

/// A node that is about to be written.
pub(super) struct Addition {
    pub edit: Edit,
    /// Of the new node, in the edit's text.
    pub span: Range<usize>,
    /// What a VRML97 Transform takes in, counted from the start of that.
    pub children: Option<Range<usize>>,
    /// Where the selection then is.
    pub selected: Path,
}

impl Addition {
    fn new(edit: Edit, text: &str, selected: Path) -> Self {
        let start = edit.insert.find(text).unwrap_or(0);
        Self { span: start..edit.insert.len().min(start + text.len()), children: None, edit, selected }
    }
}

/// Puts `text`, which is one line, next to or into the node at `path`.
pub(super) fn add(
    document: &mut Document,
    path: &Path,
    place: Place,
    text: &str,
    selected: &Path,
) -> Result<Addition, Declined> {
    let edit = insert_node(document, path, place, text)?.pop().ok_or("There is no room for a node here.")?;
    let mut selected = selected.clone();
    if let (Some((last, above)), Place::Before | Place::After) = (path.0.split_last(), place)
        && selected.0.starts_with(above)
        && let Some(step) = selected.0.get_mut(above.len())
    {
        step.index += u32::from(step.index >= last.index + u32::from(place == Place::After));
    }
    Ok(Addition::new(edit, text, selected))
}

/// Puts `text` and the node at `path` together into a new group of the type `group`. A VRML97
/// Transform is that group itself.
pub(super) fn wrap(
    document: &mut Document,
    path: &Path,
    group: Kind,
    text: &str,
    selected: &Path,
) -> Result<Addition, Declined> {
    let scene = document.scene();
    let (above, step) = path.parent().zip(path.0.last()).ok_or("Nothing is selected.")?;
    if step.field.is_some() {
        return Err("This node is the value of a field, where no other can stand beside it.".into());
    }
    let (parent, at) = scene.locate(&above).zip(scene.locate(path)).ok_or("That node is no longer there.")?;
    let (file, span) = at.site();
    let node = step.follow(&parent.node).ok_or("That node is no longer there.")?.node.clone();
    let own = node_text(document, &Located { node, file: file.clone(), start: span.start, usage: None })?;
    let source = Source::of(document, &file)?;
    let is_vrml = group == Kind::VRMLTransform;
    let mut selected = selected.clone();
    selected.0.insert(
        path.0.len().min(selected.0.len()),
        Step { field: None, index: u32::from(!is_vrml), copy: 0 },
    );
    let nested = |text: String| source.indented(&text, source.indent_unit());
    let whole = if is_vrml {
        let list = nested(format!("children [\n{own}"));
        nested(format!("{}\n{list}\n]", text.trim_end_matches([' ', '}'])))
    } else {
        nested(format!("{} {{\n{text}\n{own}", group.name()))
    };
    let edit = source.edit(span.clone(), source.indented(&(whole + "\n}"), source.indent(span.start)));
    if !is_vrml {
        return Ok(Addition::new(edit, text, selected));
    }
    let list = edit.insert.find('[').unwrap_or(0) + 1..edit.insert.rfind(']').unwrap_or(0);
    Ok(Addition { span: 0..edit.insert.len(), children: Some(list), edit, selected })
}

/// Where a camera or a light for the whole scene belongs: the one Separator that holds everything,
/// or else the top of the file.
pub(super) fn outermost(scene: &Scene) -> (Path, Located) {
    let only = child(&Path::default(), 0);
    let holder = scene.locate(&only).filter(|at| scene.root.children.len() == 1 && is_separator(&at.node));
    holder.map_or_else(|| (Path::default(), scene.top()), |at| (only, at))
}

/// The paths to the first `limit` cameras or lights, whether the traversal reaches them or not.
pub(super) fn find_all(scene: &Scene, category: Category, limit: usize) -> Vec<Path> {
    // A shared subtree may be met any number of times, so the search has a budget.
    fn search(node: &Node, path: &mut Path, budget: &mut u32, found: &mut dyn FnMut(&Node, &Path) -> bool) {
        for (step, child) in Step::all(node) {
            let child = child.node.target();
            *budget = budget.saturating_sub(1);
            if *budget == 0 {
                return;
            }
            if child.flags.contains(Flags::HAS_ANCHOR) {
                path.0.push(step);
                *budget *= u32::from(found(child, path));
                search(child, path, budget, found);
                path.0.pop();
            }
        }
    }
    let mut paths = Vec::new();
    search(&scene.root, &mut Path::default(), &mut 200_000, &mut |node, path| {
        paths.extend((node.kind.spec().category == category).then(|| path.clone()));
        paths.len() < limit
    });
    paths
}
