//! The commands that act on the selected node. Their shortcuts work in the tree and on the canvas.

use std::cell::{Cell, RefCell};

use ivlab::document::{Document, Path};
use ivlab::edit::structure::{self, Clip, Revised, Revision};
use ivlab::edit::{Declined, Place, assist};
use ivlab::scene::Located;
use ivlab::schema::Kind;
use leptos::task::spawn_local;

use crate::commands::{Command, commands};
use crate::state::{doc, inform, singleton};
use crate::ui::icons;
use crate::ui::palette::{self, Item};
use crate::{bridge, editing, host, selection, update};

commands! {
    ADD: "Add a node…", PLUS, Some("N"), add;
    RENAME: "Rename…", PENCIL, Some("F2"), rename;
    DUPLICATE: "Duplicate", COPY, Some("Ctrl+D"), || act(structure::duplicate);
    GROUP: "Group", FOLDER, Some("Ctrl+G"), || act_on_run(structure::group);
    DELETE: "Delete", TRASH, Some("Delete"), || act_on_run(structure::delete);
    CUT: "Cut", SCISSORS, Some("Ctrl+X"), || if copy() { act(|document, path| structure::delete(document, path, 1)) };
    COPY: "Copy", COPY, Some("Ctrl+C"), || _ = copy();
    PASTE: "Paste a copy", PASTE, Some("Ctrl+V"), || paste(structure::paste_copy);
    PASTE_INSTANCE: "Paste an instance", LINK, Some("Ctrl+Shift+V"), || paste(structure::paste_instance);
    MOVE_UP: "Move up", UP, Some("Alt+ArrowUp"), || shift(-1);
    MOVE_DOWN: "Move down", DOWN, Some("Alt+ArrowDown"), || shift(1);
    MAKE_UNIQUE: "Make unique", UNLINK, Some("U"), || act(structure::make_unique);
    EXTRACT: "Extract as DEF…", LINK, Some("Shift+U"), extract;
    HIDE: "Hide or show", EYE, Some("Shift+H"), || act(structure::toggle_hidden);
    ISOLATE: "Isolate", TARGET, Some("Shift+I"), || act(structure::isolate);
    SHOW_ALL: "Show all", EYE, Some("Alt+H"), show_all;
    FIND: "Find a node…", SEARCH, Some("/"), find;
    DEFINITION: "Go to DEF", UP, Some("F12"), go_to_definition;
    USES: "Find uses…", SEARCH, Some("Shift+F12"), uses;
}

#[derive(Default)]
struct Held {
    clip: RefCell<Option<Clip>>,
    /// How many siblings after the selected node, or before it if negative, are marked with it.
    reach: Cell<isize>,
    /// The selection for which that holds.
    anchor: RefCell<Option<Path>>,
}

singleton!(fn held() -> Held = Held::default());

fn selected() -> Option<Path> {
    let path = doc().selected().cloned();
    if path.is_none() {
        inform("Select a node first.");
    }
    path.filter(|_| !update::is_busy())
}

fn selected_node() -> Option<(Path, Located)> {
    let path = selected()?;
    let at = doc().scene().locate(&path)?;
    Some((path, at))
}

/// Marks the siblings from the selected node to another, for Group and Delete.
pub fn mark_up_to(other: &Path) -> bool {
    let Some(anchor) = doc().selected().cloned() else { return false };
    let (Some(from), Some(to)) = (anchor.0.last(), other.0.last()) else { return false };
    let siblings = from.field.is_none()
        && to.field.is_none()
        && anchor.parent().zip(other.parent()).is_some_and(|(a, b)| a.leads_as(&b));
    if siblings {
        held().reach.set(to.index as isize - from.index as isize);
        held().anchor.replace(Some(anchor));
        update::refresh_panels();
    }
    siblings
}

pub fn unmark() {
    held().reach.set(0);
}

/// The first of the marked siblings, and their number.
fn run_of(mut path: Path) -> (Path, usize) {
    let reach = if held().anchor.borrow().as_ref() == Some(&path) { held().reach.get() } else { 0 };
    if let Some(step) = path.0.last_mut() {
        step.index = step.index.saturating_add_signed(reach.min(0) as i32);
    }
    (path, reach.unsigned_abs() + 1)
}

pub fn is_marked(path: &Path) -> bool {
    let Some((first, count)) = doc().selected().cloned().map(run_of).filter(|run| run.1 > 1) else {
        return false;
    };
    let place =
        first.0.last().zip(path.0.last()).and_then(|(first, step)| step.index.checked_sub(first.index));
    first.parent().zip(path.parent()).is_some_and(|(a, b)| a.leads_as(&b))
        && place.is_some_and(|place| (place as usize) < count)
}

/// Makes the edits of a gesture and selects its result, or shows why there is none.
pub fn carry_out(revised: Revised) -> bool {
    let (edits, chosen) = match revised {
        Ok(Revision { edits, selection }) => (Ok(edits), selection),
        Err(reason) => (Err(reason), None),
    };
    let done = editing::apply(edits);
    if done {
        unmark();
        doc().select(chosen);
        spawn_local(async {
            update::settle().await;
            selection::show();
        });
    }
    done
}

fn act(gesture: fn(&mut Document, &Path) -> Revised) {
    if let Some(path) = selected() {
        let revised = gesture(&mut doc(), &path);
        carry_out(revised);
    }
}

fn act_on_run(gesture: fn(&mut Document, &Path, usize) -> Revised) {
    if let Some((path, count)) = selected().map(run_of) {
        let revised = gesture(&mut doc(), &path, count);
        carry_out(revised);
    }
}

fn shift(by: i32) {
    let Some(path) = selected() else { return };
    let mut to = path.clone();
    if let Some(step) = to.0.last_mut() {
        step.index = step.index.saturating_add_signed(by);
    }
    if doc().scene().locate(&to).is_some() {
        let revised = structure::move_node(
            &mut doc(),
            &path,
            &to,
            if by < 0 { Place::Before } else { Place::After },
            false,
        );
        carry_out(revised);
    }
}

fn show_all() {
    let outcome = structure::show_all(&mut doc());
    editing::apply(outcome);
}

fn copy() -> bool {
    let clip = selected().map(|path| structure::copy(&mut doc(), &path));
    let Some(Ok(clip)) = clip.map(|clip| clip.map_err(inform)) else { return false };
    let text = clip.text.clone();
    // Where the browser keeps its clipboard closed, the node can still be pasted in the tree.
    spawn_local(async move { _ = host::copy_text(&text).await });
    held().clip.replace(Some(clip));
    true
}

/// Pastes where a new node of that type would go, but beside the original rather than into it.
fn paste(gesture: fn(&mut Document, &Clip, &Path, Place) -> Revised) {
    let Some(clip) = held().clip.borrow().clone() else { return inform("Copy a node first.") };
    let revised = {
        let document = &mut *doc();
        let selected = document.selected().cloned().unwrap_or_default();
        let (path, place) = clip.place(document, &selected);
        gesture(document, &clip, &path, place)
    };
    carry_out(revised);
}

fn add() {
    let selected = doc().selected().cloned().unwrap_or_default();
    let types = structure::addable(&mut doc(), &selected);
    let item = move |&(kind, name): &(Kind, &str)| {
        let selected = selected.clone();
        let add = move || {
            let (path, place) = structure::place_for(&mut doc(), &selected, kind);
            let revised = structure::add(&mut doc(), &path, place, kind);
            carry_out(revised);
        };
        Item::new(name.into(), kind.spec().help.into(), Box::new(add))
    };
    palette::open(
        "Add a node",
        "",
        Box::new(move |query| palette::matching(types.iter().map(&item).collect(), query)),
    );
}

/// Asks for a name, and tells as it is typed what `gesture` would do with it.
fn ask_name(
    title: &'static str,
    name: &str,
    gesture: impl Fn(&str) -> Result<(Revision, String), Declined> + 'static,
) {
    palette::open(
        title,
        name,
        Box::new(move |name| match gesture(name.trim()) {
            Ok((revision, story)) => {
                vec![Item::new(story, "Enter".into(), Box::new(move || _ = carry_out(Ok(revision.clone()))))]
            }
            Err(reason) => vec![Item::remark(reason.0)],
        }),
    );
}

fn rename() {
    let Some((path, at)) = selected_node() else { return };
    ask_name(
        "Name of the node",
        &at.node.name.as_deref().map(String::from).unwrap_or_default(),
        move |name| {
            let edits = structure::rename(&mut doc(), &at, name)?;
            let story = match edits.len() {
                0 => "Leave the name as it is".into(),
                _ if name.is_empty() => "Remove the name".into(),
                1 => format!("Name it {name}"),
                count => format!("Name it {name}, at its DEF and {} USE", count - 1),
            };
            Ok((Revision { edits, selection: Some(path.clone()) }, story))
        },
    );
}

fn extract() {
    let Some((path, at)) = selected_node() else { return };
    ask_name("Name of the shared node", &structure::suggested_name(&at.node), move |name| {
        let (revision, count) = structure::extract(&mut doc(), &path, name)?;
        Ok((
            revision,
            match count {
                0 => format!("Write DEF {name}; no other node is equal to it"),
                1 => format!("Write DEF {name}, and USE it for 1 equal node"),
                _ => format!("Write DEF {name}, and USE it for {count} equal nodes"),
            },
        ))
    });
}

fn find() {
    palette::open(
        "Find a node by its name or type",
        "",
        Box::new(|query| {
            let item = |found: structure::Found| {
                Item::new(
                    found.title,
                    found.place,
                    Box::new(move || {
                        doc().select(Some(found.path.clone()));
                        selection::show();
                    }),
                )
            };
            structure::search(&mut doc(), query, palette::MAX_ITEMS).into_iter().map(item).collect()
        }),
    );
}

fn go_to_definition() {
    if let Some(path) = selected() {
        selection::select(Some(path));
    }
}

fn uses() {
    let Some((_, at)) = selected_node() else { return };
    let Some(name) = at.node.name.clone() else {
        return inform("This node has no name, so nothing uses it.");
    };
    let spans = assist::uses(&mut doc(), &at.file, at.start);
    palette::open(
        "Uses of the node",
        "",
        Box::new(move |query| {
            let item = |(index, span): (usize, &std::ops::Range<usize>)| {
                let (file, start) = (at.file.clone(), span.start);
                let line = doc().text(&file).map_or(0, |text| text.line_column(start).0);
                let title = format!("{} {name}, line {line}", if index == 0 { "DEF" } else { "USE" });
                Item::new(
                    title,
                    String::new(),
                    Box::new(move || {
                        selection::select_at(&file, start);
                        bridge::go_to(&file, start, true);
                    }),
                )
            };
            palette::matching(spans.iter().enumerate().take(2000).map(item).collect(), query)
        }),
    );
}
