//! The Model tab. Each of its pages describes a form, and the library makes the edits.

mod form;
pub mod handles;
mod joints;
mod keys;
mod parameters;
mod shapes;
mod solids;
mod work;

use ivlab::document::{Document, Path};
use ivlab::edit::Declined;
use ivlab::scene::Located;
use leptos::prelude::*;

use self::form::{Cell, Form};
use crate::clock::clock;
use crate::settings::Setting;
use crate::state::{app, doc};
use crate::ui::controls;
use crate::ui::widgets::counted;
use crate::{selection, update, viewer};

const PAGE: Setting = Setting::new("model.page", "parameters");

/// Shows the operands of the solid around the selection, and selects the first.
pub fn show_operands() {
    let path = doc().selected().cloned().unwrap_or_default();
    let Some(solid) = ivlab::edit::model::solids::Solid::around(&mut doc(), &path) else { return };
    let outcome = solid.show_operands(&mut doc(), true);
    if crate::editing::apply(outcome) {
        selection::select(solid.operands.list().into_iter().next().map(|(_, path)| path));
        crate::state::inform("Paint the operands, and then bring the result back under Model › Solids.");
    }
}

pub fn tab() -> AnyView {
    let pages = controls::pages(
        PAGE,
        &[
            ("parameters", "Parameters", || form::view(parameters::describe)),
            ("shapes", "Shapes", || form::view(shapes::describe)),
            ("joints", "Joints", || form::view(joints::describe)),
            ("keys", "Keys", || form::view(keys::describe)),
            ("solids", "Solids", || form::view(solids::describe)),
        ],
    );
    Effect::new(|| {
        PAGE.get();
        work::report(String::new());
        handles::show();
    });
    on_cleanup(handles::hide);
    view! { <div class="model-tab">{pages}<p class="statistics" aria-label="Statistics">{statistics}</p></div> }
        .into_any()
}

fn statistics() -> String {
    app().drawn.track();
    if update::is_busy() {
        return "Reading…".into();
    }
    let (nodes, picture) = {
        let mut document = doc();
        (document.node_count(), document.picture())
    };
    let counts =
        [(nodes, "node"), (picture.root.instances.into(), "instance"), (picture.root.triangles, "triangle")];
    let counts = counts.map(|(count, noun)| counted(count as usize, noun));
    format!("{} · {:.1} ms a frame", counts.join(" · "), viewer::frame_time())
}

fn selected(document: &mut Document) -> Result<(Path, Located), Declined> {
    let path = document.selected().cloned();
    path.and_then(|path| Some((path.clone(), document.scene().locate(&path)?)))
        .ok_or("Nothing is selected.".into())
}

fn title(at: &Located) -> &str {
    at.node.name.as_deref().unwrap_or(at.node.type_name())
}

/// A button that selects a node.
fn link(title: &str, path: Path) -> Cell {
    form::button(title, form::action(move |_| selection::select(Some(path.clone()))))
}

/// Why the last gesture was declined. Its row is always there, so that no slider moves under the pointer.
fn show_problem(form: &mut Form) {
    form.warning(&work::problem());
}

/// Makes the page follow the clock, since keyed values do.
fn follow_clock() {
    clock().time.track();
}

/// A key is set at the present time, so that must stand still.
fn hold_clock(has_keys: bool) {
    if has_keys && clock().is_playing() {
        clock().toggle();
    }
}

fn parse(text: &str) -> Result<Vec<f32>, Declined> {
    let number = |part: &str| fast_float2::parse::<f32, _>(part).ok().filter(|number| number.is_finite());
    let numbers =
        text.split([' ', ',']).filter(|part| !part.is_empty()).map(number).collect::<Option<Vec<_>>>();
    numbers
        .filter(|numbers| !numbers.is_empty())
        .ok_or_else(|| Declined(format!("“{text}” is not a number.")))
}

/// Runs a gesture that may set keys.
fn pose(gesture: &dyn Fn(&mut Document) -> ivlab::edit::Outcome) {
    let has_keys = !ivlab::edit::model::keyframes::Tracks::of(&mut doc()).list.is_empty();
    hold_clock(has_keys);
    work::edit(gesture);
}
