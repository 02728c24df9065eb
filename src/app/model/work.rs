//! Runs the tab's gestures. All that one of them brings about, the worker's results and the solids that
//! follow included, is one step of the history.

use std::cell::{Cell, RefCell};

use ivlab::document::{Document, Path};
use ivlab::edit::model::Order;
use ivlab::edit::model::solids::Solid;
use ivlab::edit::{Declined, Outcome};
use leptos::task::spawn_local;

use super::form;
use crate::state::{doc, singleton};
use crate::{editing, host, jobs, selection, update, viewer};

/// What to do with the selection once an order's edits are made.
pub enum Then {
    Keep(Path),
    Select(Path),
    Frame(Path),
}

/// Makes its order when its turn comes, from the text as it is then.
type Request = Box<dyn FnOnce(&mut Document) -> Result<(Order, Then), Declined>>;

#[derive(Default)]
struct Work {
    /// Whether a slider or a handle is held.
    is_held: Cell<bool>,
    /// Whether a step of the history is open.
    is_open: Cell<bool>,
    is_running: Cell<bool>,
    /// Only the latest waits, so a slow generator never lags behind its slider.
    next: RefCell<Option<Request>>,
    /// Why the last gesture was declined.
    problem: RefCell<String>,
}

singleton!(fn work() -> Work = Work::default());

pub fn is_at_work() -> bool {
    work().is_open.get()
}

pub fn problem() -> String {
    work().problem.borrow().clone()
}

pub fn report(problem: String) {
    if work().problem.replace(problem.clone()) != problem {
        form::refresh();
    }
}

fn open() {
    if !work().is_open.replace(true) {
        editing::begin();
    }
}

pub fn hold() {
    work().is_held.set(true);
    open();
}

pub fn release() {
    if work().is_held.take() {
        run();
    }
}

fn apply(outcome: Outcome) -> bool {
    report(outcome.as_ref().err().map(ToString::to_string).unwrap_or_default());
    // Escape ends the step, and what is still to come of the gesture is dropped.
    outcome.is_ok() && editing::in_gesture() && editing::apply(outcome)
}

/// Makes edits that need no worker.
pub fn edit(gesture: &dyn Fn(&mut Document) -> Outcome) {
    open();
    let outcome = gesture(&mut doc());
    apply(outcome);
    run();
}

pub fn order(request: Request) {
    open();
    work().next.replace(Some(request));
    run();
}

async fn fill(order: Order) -> bool {
    let output = jobs::run("model", &host::json(&order.job), &[]).await;
    let text =
        output.map(|output| output.files.iter().map(|file| String::from_utf8_lossy(&file.bytes)).collect());
    let outcome = order.finish(&mut doc(), text);
    apply(outcome)
}

async fn serve(request: Request) {
    let made = request(&mut doc());
    let Ok((order, then)) = made.map_err(|reason| report(reason.0)) else { return };
    if !fill(order).await {
        return;
    }
    match then {
        Then::Keep(path) => doc().select(Some(path)),
        Then::Select(path) => selection::select(Some(path)),
        Then::Frame(path) => {
            selection::select(Some(path));
            update::settle().await;
            viewer::view_all();
        }
    }
}

/// Tells whether a solid was brought up to date.
async fn update_solid() -> bool {
    let solid = Solid::next_stale(&mut doc());
    let Some(solid) = solid else { return false };
    let order = solid.update(&mut doc(), solid.operation, false);
    match order {
        Ok(order) => fill(order).await,
        Err(reason) => apply(Err(reason)),
    }
}

fn run() {
    if work().is_running.replace(true) {
        return;
    }
    spawn_local(async {
        let is_done = || work().is_held.get() || !editing::in_gesture() || !problem().is_empty();
        loop {
            if let Some(request) = work().next.take() {
                serve(request).await;
            } else if (is_done() || !update_solid().await) && work().next.borrow().is_none() {
                break;
            }
        }
        work().is_running.set(false);
        if !work().is_held.get() && work().is_open.take() {
            editing::finish();
        }
        form::refresh();
    });
}
