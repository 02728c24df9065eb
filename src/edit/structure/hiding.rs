//! Hides nodes in the text, as every reader understands it: inside `DEF hidden Switch { … }`.

use std::ops::Range;

use super::effects::{Survey, counts_children};
use super::names::Names;
use super::search::find;
use super::{Revised, child_path, revised};
use crate::document::Document;
use crate::edit::fields::value_span;
use crate::edit::nodes::{GONE, child_at, gap, holds_children, sound};
use crate::edit::{Declined, Edit, Outcome, Place, Source};
use crate::scene::{Located, Path, Scene};
use crate::schema::{Field, Kind};
use crate::syntax::{Flags, Node};

const NAME: &str = "hidden";

fn is_cover(scene: &Scene, node: &Node) -> bool {
    let named =
        node.name.as_ref().is_some_and(|name| name.trim_end_matches(|c: char| c.is_ascii_digit()) == NAME);
    matches!(node.kind, Kind::Switch | Kind::VRMLSwitch)
        && named
        && node.entries.iter().all(|entry| entry.field == Field::choice)
        && !scene.shared.contains_key(&node.id)
}

/// The depth on a path of the outermost Switch that hiding has put there.
fn cover_on(scene: &Scene, path: &Path) -> Option<usize> {
    scene.trail(path).iter().position(|at| is_cover(scene, &at.node))
}

pub fn is_hidden(document: &mut Document, path: &Path) -> bool {
    cover_on(&document.scene(), path).is_some()
}

/// Covers runs of a group's children. It only inserts, so that covers may lie inside each other.
fn cover(document: &mut Document, group: &Path, runs: &[Range<usize>]) -> Outcome {
    let (group, _) = gap(document, group, Place::First)?;
    let root = document.tree(&group.file).ok_or(GONE)?.root.clone();
    let source = Source::around(document, &group)?;
    let mut names = Names::of(source.text, &root);
    let asked_for = names.marks.iter().any(|mark| mark.kind == Kind::Use && *mark.name == *NAME);
    let (open, close) =
        if group.node.flags.contains(Flags::VRML97) { ("{ choice [ ", " ] }") } else { ("{ ", " }") };
    let head = format!("DEF {} Switch {open}", if asked_for { names.fresh(NAME) } else { NAME.into() });
    let mut edits = Vec::new();
    for run in runs {
        run.clone().try_for_each(|index| sound(&source, &child_at(&group, index)?))?;
        let (start, end) = (child_at(&group, run.start)?.start, child_at(&group, run.end - 1)?.span().end);
        edits.extend([source.edit(start..start, &head), source.edit(end..end, close)]);
    }
    Ok(edits)
}

fn uncover(document: &Document, at: &Located) -> Result<[Edit; 2], Declined> {
    let source = Source::around(document, at)?;
    sound(&source, at)?;
    let list = at.node.entries.first().map(|entry| value_span(at, entry));
    let body = match list {
        Some(list) if source.slice(list.clone()).starts_with('[') => list.start + 1..list.end - 1,
        Some(lone) => lone,
        None => source.body(at)?,
    };
    let start = source.after_blanks(body.start);
    Ok([
        source.edit(at.start..start, ""),
        source.edit(source.before_blanks(body.end).max(start)..at.span().end, ""),
    ])
}

/// Hides a node, or shows it again.
pub fn toggle_hidden(document: &mut Document, path: &Path) -> Revised {
    let scene = document.scene();
    let Some(depth) = cover_on(&scene, path) else {
        let (parent, index) = gap(document, path, Place::Before)?;
        if child_at(&parent, index)?.node.kind.is_statement() {
            return Err("A PROTO or a ROUTE draws nothing, so there is nothing to hide.".into());
        }
        let edits = cover(document, &path.parent().ok_or(GONE)?, std::slice::from_ref(&(index..index + 1)))?;
        return revised(edits, child_path(path, 0));
    };
    let mut shown = path.clone();
    if depth + 1 < shown.0.len() {
        shown.0[depth].index += shown.0.remove(depth + 1).index;
    }
    revised(uncover(document, &scene.trail(path)[depth])?.into(), shown)
}

pub fn show_all(document: &mut Document) -> Outcome {
    let scene = document.scene();
    let covers = find(&scene, &|node| is_cover(&scene, node), usize::MAX);
    let mut edits = Vec::new();
    for at in covers.iter().filter_map(|path| scene.locate(path)) {
        edits.extend(uncover(document, &at)?);
    }
    if edits.is_empty() { Err("Nothing is hidden.".into()) } else { Ok(edits) }
}

/// Hides every shape but those of one instance. Transforms, properties and lights stay.
pub fn isolate(document: &mut Document, path: &Path) -> Revised {
    let (scene, mut survey) = (document.scene(), Survey::default());
    let (mut edits, mut selection) = (Vec::new(), path.clone());
    let trail = scene.trail(path);
    let on_path = |depth: usize| (Path(path.0[..depth].to_vec()), Some(depth));
    let mut pending: Vec<_> = (0..path.0.len())
        .take_while(|&depth| {
            depth == 0 || trail.get(depth - 1).is_some_and(|at| at.node.kind != Kind::Instance)
        })
        .filter(|&depth| path.0[depth].field.is_none())
        .map(on_path)
        .collect();
    while let Some((group, depth)) = pending.pop() {
        let node = scene.locate(&group).ok_or(GONE)?.node;
        let spared = depth.map(|depth| path.0[depth].index as usize);
        let mut runs: Vec<Range<usize>> = Vec::new();
        for (index, child) in node.children.iter().enumerate().filter(|child| Some(child.0) != spared) {
            let effects = survey.of(&child.node);
            if !effects.draws || child.node.kind.is_statement() || is_cover(&scene, &child.node) {
                continue;
            } else if effects.leaks {
                // Its transforms must stay, so its shapes are hidden one by one, unless others share them.
                let own = holds_children(child.node.kind) && !scene.shared.contains_key(&child.node.id);
                pending.extend(own.then(|| (child_path(&group, index), None)));
                continue;
            }
            let joins = (node.entries.is_empty() || node.kind.spec().vrml) && !counts_children(node.kind);
            match runs.last_mut().filter(|run| joins && run.end == index) {
                Some(run) => run.end += 1,
                None => runs.push(index..index + 1),
            }
        }
        if let Some((depth, spared)) = depth.zip(spared) {
            selection.0[depth].index -=
                runs.iter().filter(|run| run.end <= spared).map(|run| run.len() as u32 - 1).sum::<u32>();
        }
        if !runs.is_empty() {
            edits.extend(cover(document, &group, &runs)?);
        }
    }
    if edits.is_empty() { Err("There is nothing else to hide.".into()) } else { revised(edits, selection) }
}
