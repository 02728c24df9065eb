//! Adds, deletes, copies, groups and moves nodes.

use std::ops::Range;
use std::rc::Rc;

use super::effects::{Survey, counts_children};
use super::names::Names;
use super::pose::luggage;
use super::rewrite::{Piece, rewrite, swap_in};
use super::sharing::{count_paths, suggested_name};
use super::{Revised, Revision, child_path, revised};
use crate::document::Document;
use crate::edit::nodes::{
    GONE, above_comments, child_at, child_removal, gap, holds_children, insertion, lone_child, sound,
};
use crate::edit::vrml::transform_round;
use crate::edit::{Declined, Edit, Outcome, Place, Source, apply_to_text, remove_field, remove_node};
use crate::scene::{Located, Path, Step};
use crate::schema::{Category, Field, Kind};
use crate::syntax::{Flags, Node, Tree};

/// A place between the children of a group.
struct Gap {
    path: Path,
    group: Located,
    index: usize,
    follows: bool,
}

impl Gap {
    fn new(document: &mut Document, path: &Path, place: Place) -> Result<Self, Declined> {
        let (group, index) = gap(document, path, place)?;
        let beside = matches!(place, Place::Before | Place::After);
        let path = if beside { path.parent().unwrap_or_default() } else { path.clone() };
        Ok(Self { path, group, index, follows: matches!(place, Place::After | Place::Last) })
    }

    /// The empty range at which new text goes.
    fn range(&self, document: &Document) -> Result<Range<usize>, Declined> {
        let edits = insertion(document, &self.group, self.index, self.follows, "")?;
        // Any others are brackets, one on each side.
        let start = edits.get(edits.len() / 2).ok_or(GONE)?.range.start;
        Ok(start..start)
    }

    fn write(&self, document: &Document, text: &str) -> Revised {
        revised(
            insertion(document, &self.group, self.index, self.follows, text)?,
            child_path(&self.path, self.index),
        )
    }

    fn fill(&self, document: &Document, names: &Names, piece: Piece) -> Revised {
        let source = Source::of(document, &self.group.file)?;
        let (edits, texts) =
            rewrite(source, names, 0..source.text.len(), &[(self.range(document)?, vec![piece])])?;
        let mut revision = self.write(document, &texts.concat())?;
        revision.edits.extend(edits);
        Ok(revision)
    }

    fn is_vrml97(&self) -> bool {
        self.group.node.flags.contains(Flags::VRML97)
    }

    /// A PROTO must come before its instances, a ROUTE after its nodes, and a shape's parts stay in fields.
    fn refuse_order(&self, document: &mut Document, node: &Rc<Node>) -> Result<(), Declined> {
        let kind = node.actor().kind;
        let is_part = kind.spec().vrml && (kind.spec().category == Category::Shape || !is_child(kind, true));
        if is_part && self.is_vrml97() {
            return Err(Declined(format!(
                "{} belongs in a field, not among a group's children.",
                node.type_name()
            )));
        }
        let (place, mut tied, mut instances) = (self.range(document)?.start, false, false);
        node.each_with(Flags::HAS_REFERENCE, 0, &mut |node, _| {
            tied |= node.kind.is_statement() || !node.bindings().is_empty();
            instances |= node.kind == Kind::Instance;
        });
        let root = document.tree(&self.group.file).ok_or(GONE)?.root.clone();
        root.each_with(Flags::HAS_REFERENCE, 0, &mut |node, start| {
            tied |= instances && matches!(node.kind, Kind::PROTO | Kind::EXTERNPROTO) && start >= place;
        });
        if tied { Err("A PROTO or a ROUTE ties this node to its place in the text.".into()) } else { Ok(()) }
    }

    fn refuse_cycle(&self, node: &Rc<Node>) -> Result<(), Declined> {
        if count_paths(node, self.group.node.id) > 0 {
            Err("A node cannot go inside itself.".into())
        } else {
            Ok(())
        }
    }
}

/// Where a new node goes, given the selection: into a group, or else beside the node. One that acts
/// on what follows goes before the shapes.
pub fn place_for(document: &mut Document, selected: &Path, kind: Kind) -> (Path, Place) {
    let scene = document.scene();
    let path = Path(selected.0.iter().take_while(|step| step.field.is_none()).cloned().collect());
    let Some(at) = scene.locate(&path) else { return (Path::default(), Place::Last) };
    let acts = !matches!(kind.spec().category, Category::Grouping | Category::Shape | Category::Kit);
    let mut survey = Survey::default();
    if !holds_children(at.node.kind) {
        return (path, if acts && survey.of(&at.node).draws { Place::Before } else { Place::After });
    }
    match at.node.children.iter().position(|child| acts && survey.of(&child.node).draws) {
        Some(first) => (child_path(&path, first), Place::Before),
        None => (path, Place::Last),
    }
}

pub fn add(document: &mut Document, path: &Path, place: Place, kind: Kind) -> Revised {
    let gap = Gap::new(document, path, place)?;
    let text = match (gap.is_vrml97(), kind.spec().category) {
        (true, Category::Shape) => format!(
            "Shape {{ appearance Appearance {{ material Material {{ }} }} geometry {} {{ }} }}",
            kind.vrml_name()
        ),
        (true, _) => format!("{} {{ }}", kind.vrml_name()),
        _ => format!("{} {{ }}", kind.name()),
    };
    gap.write(document, &text)
}

/// Whether a type can stand in a group, or for VRML97's geometry in a Shape that does.
fn is_child(kind: Kind, vrml: bool) -> bool {
    match kind.spec().category {
        Category::Engine => vrml,
        Category::Property if vrml => {
            matches!(kind, Kind::VRMLFog | Kind::VRMLBackground | Kind::VRMLNavigationInfo)
        }
        _ => !matches!(kind, Kind::Path | Kind::VRMLAppearance | Kind::VRMLAudioClip),
    }
}

/// The types that can be added near a node, with their names in its file's dialect.
pub fn addable(document: &mut Document, path: &Path) -> Vec<(Kind, &'static str)> {
    let vrml = document.scene().locate(path).is_some_and(|at| at.node.flags.contains(Flags::VRML97));
    let types = Kind::all().filter(|ty| ty.vrml == vrml).filter(|ty| is_child(ty.kind, vrml));
    types.map(|ty| (ty.kind, if vrml { ty.kind.vrml_name() } else { ty.name })).collect()
}

/// The group, and `count` of its children from the one at `path` on, as they are written.
fn run(document: &mut Document, path: &Path, count: usize) -> Result<(Located, Vec<Located>), Declined> {
    let (parent, first) = gap(document, path, Place::Before)?;
    let children: Result<Vec<_>, _> =
        (first..first + count.max(1)).map(|index| child_at(&parent, index)).collect();
    Ok((parent, children?))
}

/// Deletes `count` siblings. A shared node among them lives on at its next `USE`.
pub fn delete(document: &mut Document, path: &Path, count: usize) -> Revised {
    let parent_path = path.parent().ok_or(GONE)?;
    let selection = Some(parent_path.clone()).filter(|path| !path.0.is_empty());
    if let Some(Step { field: Some(name), .. }) = path.0.last() {
        return Ok(Revision { edits: delete_from_field(document, &parent_path, name)?, selection });
    }
    let (parent, children) = run(document, path, count)?;
    let edits = match &children[..] {
        [only] if !only.node.flags.contains(Flags::HAS_DEF) => remove_node(document, path)?,
        _ => {
            let names = Names::of_sound(document, &parent.file)?;
            let source = Source::of(document, &parent.file)?;
            let mut swaps: Vec<(Range<usize>, Vec<Piece>)> = Vec::new();
            for child in &children {
                match swaps.last_mut().filter(|last| source.after_blanks(last.0.end) == child.start) {
                    Some(last) => last.0.end = child.span().end,
                    None => swaps.push((
                        child.span(),
                        lone_child(&source, &parent).map(|_| Piece::Text("[ ]".into())).into_iter().collect(),
                    )),
                }
            }
            swap_in(source, &names, &swaps)?
        }
    };
    Ok(Revision { edits, selection })
}

fn delete_from_field(document: &mut Document, parent: &Path, name: &str) -> Outcome {
    let parent = document.scene().locate(parent).ok_or(GONE)?;
    let field = parent.node.field_named(name).ok_or(GONE)?;
    if parent.node.nodes(field).len() > 1 {
        return Err(Declined(format!("This node is one of a list, {name}. Delete it in the text.")));
    }
    reset_field(document, &parent, field)
}

/// Takes a field out. A shared node in it lives on at its next `USE`.
pub fn reset_field(document: &mut Document, at: &Located, field: Field) -> Outcome {
    let mut edits = remove_field(document, at, field)?;
    let mut nodes =
        at.node.entries.iter().filter(|entry| entry.field == field).flat_map(|entry| entry.value.nodes());
    if nodes.any(|child| child.node.flags.contains(Flags::HAS_DEF)) {
        let names = Names::of_sound(document, &at.file)?;
        let source = Source::of(document, &at.file)?;
        let swaps: Vec<_> = edits.iter().map(|edit| (edit.range.clone(), Vec::new())).collect();
        edits.extend(rewrite(source, &names, 0..source.text.len(), &swaps)?.0);
    }
    Ok(edits)
}

/// The named nodes in the copy get new names. The duplicate of a `USE` is another `USE`.
pub fn duplicate(document: &mut Document, path: &Path) -> Revised {
    let gap = Gap::new(document, path, Place::After)?;
    let original = child_at(&gap.group, gap.index.checked_sub(1).ok_or(GONE)?)?;
    let names = Names::of_sound(document, &gap.group.file)?;
    gap.fill(document, &names, Piece::copy(original.span()))
}

fn nest(source: &Source, (open, close): (&str, &str), body: &str) -> String {
    let unit = source.indent_unit();
    format!("{open}\n{unit}{}\n{close}", source.indented(body, unit))
}

/// From `start` to `end`, with the comments above and the one at the end of the line.
fn with_comments(source: &Source, start: usize, end: usize) -> Range<usize> {
    let comment_end =
        source.line_rest(end).filter(|&rest| source.starts_line(start) && rest > source.after_blanks(end));
    above_comments(source, start)..comment_end.unwrap_or(end)
}

/// Puts `count` siblings into a Separator, or into a Group if they act on the nodes after them.
pub fn group(document: &mut Document, path: &Path, count: usize) -> Revised {
    let (parent, children) = run(document, path, count)?;
    let linked = document.scene().locate(&path.parent().unwrap_or_default()).ok_or(GONE)?.node;
    let source = Source::around(document, &parent)?;
    children.iter().try_for_each(|child| sound(&source, child))?;
    let span = with_comments(&source, children[0].start, children[children.len() - 1].span().end);
    if children.len() > 1 && counts_children(parent.node.kind) {
        return Err(Declined(format!(
            "A {} tells its children apart, so several cannot become one.",
            parent.node.type_name()
        )));
    } else if children.iter().any(|child| child.node.kind.is_statement()) {
        return Err("A PROTO or a ROUTE cannot be grouped.".into());
    } else if parent.node.entries.iter().any(|entry| span.contains(&(parent.start + entry.start as usize))) {
        return Err("A field of the group stands between these nodes.".into());
    }
    let (first, mut survey) = (path.0.last().map_or(0, |step| step.index as usize), Survey::default());
    let last_in_separator = parent.node.kind == Kind::Separator && first + count >= linked.children.len();
    let acts = linked
        .children
        .iter()
        .skip(first)
        .take(children.len())
        .any(|child| survey.of(&child.node).leaks || counts_children(child.node.target().kind));
    let (open, close) = match (parent.node.flags.contains(Flags::VRML97), acts && !last_in_separator) {
        (true, _) => ("Transform { children [", "] }"),
        (_, true) => ("Group {", "}"),
        _ => ("Separator {", "}"),
    };
    let text = match source.starts_line(span.start) {
        true => source.indented(
            &nest(&source, (open, close), &source.dedented(span.clone())),
            source.indent(span.start),
        ),
        false => format!("{open} {} {close}", source.slice(span.clone())),
    };
    revised(vec![source.edit(span, text)], path.clone())
}

/// Moves a node with its comments. With `keep_pose`, it takes along a transform and the properties
/// that it would otherwise lose.
pub fn move_node(document: &mut Document, path: &Path, to: &Path, place: Place, keep_pose: bool) -> Revised {
    let ((parent, index), gap) = (gap(document, path, Place::Before)?, Gap::new(document, to, place)?);
    let child = child_at(&parent, index)?;
    let same_group = (&parent.file, parent.span()) == (&gap.group.file, gap.group.span());
    if same_group && (index..=index + 1).contains(&gap.index) {
        return revised(Vec::new(), path.clone());
    } else if parent.file != gap.group.file {
        return Err("A node cannot move to another file. Copy it, and paste it there.".into());
    }
    gap.refuse_cycle(&document.scene().locate(path).ok_or(GONE)?.node)?;
    gap.refuse_order(document, &child.node)?;
    let names = Names::of_sound(document, &parent.file)?;
    let (head, mut pieces) =
        if keep_pose { luggage(document, path, &gap.path, gap.index)? } else { ("", Vec::new()) };
    let wrapped = !pieces.is_empty();
    // In VRML97 the transform is itself the group.
    let own_fields = match &pieces[..] {
        _ if !gap.is_vrml97() || !wrapped => None,
        [Piece::Text(text)] if text.starts_with("Transform {") && head == "Separator" => {
            Some(text["Transform {".len()..text.len() - 1].trim().replace("scaleFactor", "scale"))
        }
        _ => return Err("No Transform of VRML97 can keep the node's look in that place.".into()),
    };
    pieces.retain(|_| own_fields.is_none());
    let source = Source::of(document, &parent.file)?;
    let span = with_comments(&source, child.start, child.span().end);
    pieces.push(Piece::Same(span.clone()));
    let mut swaps = [(gap.range(document)?, pieces), (span.clone(), Vec::new())];
    swaps.sort_by_key(|swap| (swap.0.start, swap.0.end));
    let (mut edits, texts) = rewrite(source, &names, 0..source.text.len(), &swaps)?;
    let text = match own_fields {
        Some(fields) => transform_round(&source, &fields, &texts.concat()),
        None if wrapped => nest(&source, (&format!("{head} {{"), "}"), &texts.concat()),
        None => texts.concat(),
    };
    edits.extend(gap.write(document, &text)?.edits);
    edits.push(child_removal(&source, &parent, span));

    // The node has left a place that may lie before a step of the way to its new one.
    let mut selection = child_path(&gap.path, gap.index);
    let trail = document.scene().trail(&gap.path);
    let groups = [document.scene().top()].into_iter().chain(trail);
    let old_group = document.scene().locate(&path.parent().unwrap_or_default()).ok_or(GONE)?.node.id;
    for (step, group) in selection.0.iter_mut().zip(groups) {
        step.index -=
            u32::from(group.node.id == old_group && step.field.is_none() && step.index as usize > index);
    }
    revised(edits, selection)
}

/// A node that has been copied.
#[derive(Clone, Debug)]
pub struct Clip {
    /// Stands on its own: it spells out each node that it uses.
    pub text: String,
    path: Path,
    node: Rc<Node>,
}

impl Clip {
    /// Where to paste it, given the selection: as for a new node, but beside the original itself.
    pub fn place(&self, document: &mut Document, selected: &Path) -> (Path, Place) {
        let here = document.scene().locate(selected).map(|at| at.node.id);
        match here == self.original(document).map(|at| at.node.id) {
            true => (selected.clone(), Place::After),
            false => place_for(document, selected, self.node.kind),
        }
    }

    /// The node in the scene as it is now. A named one is known by its name even after a change.
    fn original(&self, document: &mut Document) -> Option<Located> {
        let scene = document.scene();
        let namesake =
            |node: &Node| node.name.is_some() && (&node.name, node.kind) == (&self.node.name, self.node.kind);
        let in_place = scene.locate(&self.path).filter(|at| *at.node == *self.node || namesake(&at.node));
        let first =
            |test: &dyn Fn(&Node) -> bool| scene.locate(super::search::find(&scene, test, 1).first()?);
        first(&|node| node.id == self.node.id).or(in_place).or_else(|| first(&namesake))
    }
}

pub fn copy(document: &mut Document, path: &Path) -> Result<Clip, Declined> {
    let at = document.scene().locate(path).ok_or(GONE)?;
    let names = Names::of_sound(document, &at.file)?;
    let (_, texts) =
        rewrite(Source::of(document, &at.file)?, &names, 0..0, &[(0..0, vec![Piece::Same(at.span())])])?;
    Ok(Clip { text: texts.concat(), path: path.clone(), node: at.node })
}

/// Pastes a new node. In the file that it came from, it goes on sharing what the original uses.
pub fn paste_copy(document: &mut Document, clip: &Clip, path: &Path, place: Place) -> Revised {
    let gap = Gap::new(document, path, place)?;
    if gap.is_vrml97() != clip.node.flags.contains(Flags::VRML97) {
        return Err(
            "Inventor and VRML97 have different nodes, so one cannot be pasted into the other.".into()
        );
    }
    gap.refuse_order(document, &clip.node)?;
    let mut names = Names::of_sound(document, &gap.group.file)?;
    let unchanged = |at: &Located| at.file == gap.group.file && *at.node == *clip.node;
    if let Some(at) = clip.original(document).filter(|at| unchanged(at) && gap.refuse_cycle(&at.node).is_ok())
    {
        return gap.fill(document, &names, Piece::copy(at.span()));
    }
    let header = if gap.is_vrml97() { "#VRML V2.0 utf8\n" } else { "" };
    let text = [header, &clip.text].concat();
    let own = Names::of(&text, &Tree::parse(&text).root);
    let mut edits = Vec::new();
    for def in own.marks.iter().filter(|mark| mark.kind != Kind::Use) {
        let name = names.fresh(&def.name);
        edits.extend(own.naming(def.span.start).map(|mark| Edit::new("", mark.name_span.clone(), &*name)));
    }
    gap.write(document, &apply_to_text(&text, &edits)[header.len()..])
}

/// Pastes a `USE` of the node, which gets a name if it has none.
pub fn paste_instance(document: &mut Document, clip: &Clip, path: &Path, place: Place) -> Revised {
    let gap = Gap::new(document, path, place)?;
    let at = clip
        .original(document)
        .ok_or("The node that was copied is gone, so it can only be pasted as a copy.")?;
    if at.file != gap.group.file {
        return Err("A USE cannot name a node of another file. Paste a copy instead.".into());
    }
    gap.refuse_cycle(&at.node)?;
    gap.refuse_order(document, &at.node)?;
    let mut names = Names::of_sound(document, &at.file)?;
    names.christen(at.span(), at.node.kind, &suggested_name(&at.node));
    gap.fill(document, &names, Piece::Same(at.span()))
}
