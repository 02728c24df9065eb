//! The selected solid, and buttons that make one of the selected group.

use ivlab::document::{Document, Path};
use ivlab::edit::Declined;
use ivlab::edit::model;
use ivlab::edit::model::solids::{OPERATIONS, Operands, Operation, Solid};

use super::form::{self, Form, action};
use super::work::{self, Then};
use super::{link, show_problem};
use crate::state::doc;
use crate::ui::widgets::counted;

const TITLES: [&str; 3] = ["Union", "Intersection", "Difference"];
const MAX_LISTED: usize = 24;

fn find(document: &mut Document, path: &Path) -> Result<Solid, Declined> {
    let found = Solid::all(document).into_iter().flatten().find(|solid| solid.path == *path);
    found.ok_or("That solid is no longer there.".into())
}

fn update(title: &str, path: &Path, operation: Operation, discard: bool) -> form::Cell {
    let path = path.clone();
    let run = move |_: &str| {
        let path = path.clone();
        work::order(Box::new(move |document| {
            Ok((find(document, &path)?.update(document, operation, discard)?, Then::Keep(path)))
        }));
    };
    form::button(title, action(run))
}

fn links(form: &mut Form, operands: &Operands) {
    form.row(
        "buttons links",
        operands.list().into_iter().take(MAX_LISTED).map(|(name, path)| link(&name, path)).collect(),
    );
}

pub fn describe(form: &mut Form) {
    let document = &mut *doc();
    let selected = document.selected().cloned();
    let solid = selected.as_ref().and_then(|path| Solid::around(document, path));
    // A solid's own operands are combined already.
    let near = selected.as_ref().and_then(|path| Operands::near(document, path));
    let near = near.filter(|near| solid.as_ref().is_none_or(|solid| solid.operands.path != near.path));
    match &solid {
        Some(solid) => settings(form, document, solid),
        None if near.is_none() => {
            form.note("Select a group that holds two or more closed shapes, or one of those shapes.");
        }
        None => {}
    }
    if let Some(near) = near {
        form.heading("Combine");
        form.note(
            "These become the operands of a new solid. A difference takes the others away from the first.",
        );
        links(form, &near);
        let offer = |((operation, _), title): ((Operation, &str), &str)| {
            let run = move |_: &str| {
                work::order(Box::new(move |document| {
                    let path = document.selected().cloned().unwrap_or_default();
                    let operands =
                        Operands::near(document, &path).ok_or("Those shapes are no longer there.")?;
                    operands.combine(document, operation).map(|(order, path)| (order, Then::Select(path)))
                }));
            };
            form::button(title, action(run))
        };
        form.buttons(OPERATIONS.into_iter().zip(TITLES).map(offer).collect());
    }
    show_problem(form);

    let (mut buttons, all) = (Vec::new(), Solid::all(document));
    for each in all.iter().take(MAX_LISTED) {
        match each {
            Ok(each) => buttons.push(link(&each.title(document), each.path.clone())),
            Err(fault) => form.warning(fault),
        }
    }
    if !buttons.is_empty() {
        form.heading("Solids in this scene");
        form.row("buttons links", buttons);
    }
    if Solid::next_stale(document).is_some() {
        form.warning("Operands have changed since their result was made.");
        // Every gesture ends by bringing the solids up to date.
        form.buttons(vec![form::button("Update", action(|_| work::edit(&|_| Ok(Vec::new()))))]);
    }
}

fn settings(form: &mut Form, document: &mut Document, solid: &Solid) {
    form.heading(&solid.title(document));
    if solid.result.is_changed_by_hand(document) {
        form.warning("The result was changed by hand. Making it anew would discard those changes.");
        return form.buttons(vec![update("Discard them", &solid.path, solid.operation, true)]);
    }
    let choose = |((operation, _), title): ((Operation, &str), &str)| {
        let cell = update(title, &solid.path, operation, false).pressed(operation == solid.operation);
        cell.with("aria-label", &format!("Change to {}", title.to_lowercase()))
    };
    form.buttons(OPERATIONS.into_iter().zip(TITLES).map(choose).collect());
    form.note("of these operands:");
    links(form, &solid.operands);
    let path = solid.path.clone();
    let show = action(move |value| {
        work::edit(&|document| find(document, &path)?.show_operands(document, value == "on"))
    });
    form.row(
        "field track",
        vec![
            form::label("Show the operands"),
            form::checkbox("Show the operands", solid.shows_operands(), show),
        ],
    );
    form.row(
        "count",
        vec![form::label(&counted(model::triangles(document, &solid.result.path) as usize, "triangle"))],
    );
}
