//! The generators: a list to add from, and the settings of the selected shape.

use std::cell::RefCell;

use ivlab::document::{Document, Path};
use ivlab::edit::Declined;
use ivlab::edit::model::generators::{self, Generated};
use ivlab::edit::model::recipe::{GENERATORS, Input, Recipe};
use ivlab::edit::model::{self};

use super::form::{self, Form, action};
use super::work::{self, Then};
use super::{link, show_problem, title};
use crate::selection;
use crate::state::{doc, singleton};
use crate::ui::widgets::counted;

// Settings that were declined, with the path to their shape. Coefficients and formulas stay in the form
// until they are put right, since the way from one good quadric or formula to the next may lead through bad ones.
singleton!(fn draft() -> RefCell<(Path, Recipe)> = RefCell::default());

fn find(document: &mut Document, path: &Path) -> Result<Generated, Declined> {
    Generated::around(document, path).ok_or("That shape is no longer there.")?.map_err(Declined)
}

fn settings_of(shape: &Generated) -> Recipe {
    let (path, recipe) = &*draft().borrow();
    let is_about_shape = *path == shape.block.path && recipe.name == shape.recipe.name;
    if is_about_shape && work::is_at_work() {
        return recipe.clone();
    }
    let mut shown = shape.recipe.clone();
    if is_about_shape && !work::problem().is_empty() {
        for setting in recipe.generator().map_or(&[][..], |generator| generator.settings) {
            let tried = shown.clone().with(setting.key, recipe.get(setting.key));
            if matches!(setting.input, Input::Number(..) | Input::Formula) && tried.check().is_ok() {
                shown = tried;
            }
        }
    }
    shown
}

fn regenerate(path: Path, recipe: Recipe, discard: bool) {
    draft().replace((path.clone(), recipe.clone()));
    work::order(Box::new(move |document| {
        Ok((find(document, &path)?.regenerate(document, recipe, discard)?, Then::Keep(path)))
    }));
}

pub fn describe(form: &mut Form) {
    let document = &mut *doc();
    let path = document.selected().cloned().unwrap_or_default();
    match Generated::around(document, &path) {
        Some(Ok(shape)) => return settings(form, document, &shape),
        Some(Err(fault)) => form.warning(&fault),
        None => {}
    }
    let open = |(path, shape): (Path, Result<Generated, _>)| Some(link(title(&shape.ok()?.block.at), path));
    let present: Vec<_> = Generated::all(document).into_iter().filter_map(open).take(60).collect();
    if !present.is_empty() {
        form.heading("Change a shape");
        form.buttons(present);
    }
    form.heading("Add a shape");
    let offer = |generator: &'static model::recipe::Generator| {
        let add = |_: &str| {
            work::order(Box::new(|document| {
                let (order, path) = generators::add(document, Recipe::new(generator.name));
                Ok((order, Then::Frame(path)))
            }));
        };
        form::button(generator.title, action(add))
    };
    form.row("buttons stack", GENERATORS.iter().map(offer).collect());
    show_problem(form);
}

fn settings(form: &mut Form, document: &mut Document, shape: &Generated) {
    let (Ok(generator), path, recipe) = (shape.recipe.generator(), &shape.block.path, settings_of(shape))
    else {
        return;
    };
    let again = |title: &str, discard: bool| {
        let (path, recipe) = (path.clone(), recipe.clone());
        form::button(title, action(move |_| regenerate(path.clone(), recipe.clone(), discard)))
    };
    let detach = |title: &str| {
        let path = path.clone();
        form::button(
            title,
            action(move |_| work::edit(&|document| find(document, &path)?.block.detach(document))),
        )
    };
    let back = form::button(
        "All shapes",
        action(|_| {
            work::report(String::new());
            selection::select(None);
        }),
    );
    form.heading(generator.title);
    if shape.block.is_changed_by_hand(document) {
        form.warning("This shape was changed by hand. Making it anew would discard those changes.");
        form.buttons(vec![again("Discard them", true), detach("Keep them, and forget the settings"), back]);
        return show_problem(form);
    }
    form.note(generator.about);
    for setting in generator.settings {
        let (name, value, path) = (setting.title, recipe.get(setting.key), path.clone());
        let set = {
            let recipe = recipe.clone();
            action(move |value| regenerate(path.clone(), recipe.clone().with(setting.key, value), false))
        };
        let cells = match setting.input {
            Input::Number(least, greatest) => form::slider(name, value, [least, greatest], 0.05, set),
            Input::Size(most) => form::slider(name, value, [0.05, most], 0.05, set),
            Input::Fraction(most) => form::slider(name, value, [0.0, most], 0.01, set),
            Input::Count(least, most) => form::slider(name, value, [least as f32, most as f32], 1.0, set),
            Input::Choice(["on", "off"]) => vec![form::checkbox(name, value == "on", set)],
            Input::Choice(all) => {
                vec![form::select(name, all.iter().map(|&each| each.into()).collect(), value, set)]
            }
            Input::Formula => vec![form::text(name, value, set).live()],
        };
        form.field(name, cells);
    }
    form.row("count", vec![form::label(&counted(model::triangles(document, path) as usize, "triangle"))]);
    show_problem(form);
    form.buttons(vec![back, again("Make anew", false), detach("Forget the settings")]);
}
