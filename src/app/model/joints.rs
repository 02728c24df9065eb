//! Sliders for the joints that move the selection, and inverse kinematics.

use std::cell::{Cell, RefCell};

use glam::Vec3;
use ivlab::document::{Document, Path};
use ivlab::edit::model::joints::Chain;
use ivlab::edit::model::keyframes::Tracks;
use ivlab::edit::model::parameters;
use ivlab::edit::{Declined, number, numbers, round};

use super::form::{self, Form, action};
use super::{follow_clock, parse, pose, selected, show_problem, title, work};
use crate::layers;
use crate::state::{doc, singleton};

#[derive(Default)]
pub struct Posing {
    /// The joints that the user has freed or locked.
    choices: RefCell<Vec<(Path, bool)>>,
    /// Whether the next click in the picture chooses a target.
    pub is_picking: Cell<bool>,
}

singleton!(pub fn posing() -> Posing = Posing::default());

pub fn chain(document: &mut Document) -> Result<Chain, Declined> {
    let (path, at) = selected(document)?;
    let mut chain =
        Chain::to(document, &path).ok_or_else(|| Declined(format!("{} is not drawn.", title(&at))))?;
    for joint in &mut chain.joints {
        let choices = posing().choices.borrow();
        joint.is_free =
            choices.iter().rfind(|choice| choice.0 == joint.path).map_or(joint.is_free, |choice| choice.1);
    }
    Ok(chain)
}

/// Says so if the end of the chain has not come to a point.
fn report_miss(target: Vec3) {
    let Ok(chain) = chain(&mut doc()) else { return };
    let miss = chain.end().distance(target);
    if miss > chain.length() * 1e-3 && work::problem().is_empty() {
        work::report(format!(
            "That is out of reach. The end has come to within {} of it.",
            number(round(miss, 3))
        ));
    }
}

pub fn reach_for(target: &Path) {
    let point = Cell::new(None);
    pose(&|document| {
        let (edits, at) = chain(document)?.reach_for(document, target).ok_or("That is not drawn.")?;
        point.set(Some(at));
        edits
    });
    point.get().into_iter().for_each(report_miss);
}

fn reach_typed(text: &str) {
    let Some(point) = parse(text).ok().and_then(|parts| parts.try_into().ok()).map(Vec3::from_array) else {
        return work::report("A point is three numbers.".into());
    };
    pose(&|document| chain(document)?.reach(document, point, Vec3::ZERO));
    report_miss(point);
}

pub fn describe(form: &mut Form) {
    follow_clock();
    let document = &mut *doc();
    let Ok((_, at)) = selected(document) else {
        return form
            .note("Select the end of an arm or a leg. The rotations that move it appear here as joints.");
    };
    let chain = match chain(document) {
        Ok(chain) if !chain.joints.is_empty() => chain,
        Ok(_) => return form.note(&format!("No rotation moves {}. Select a part further out.", title(&at))),
        Err(reason) => return form.note(&reason.0),
    };
    form.heading(&format!("Joints of {}", title(&at)));
    for (index, joint) in chain.joints.iter().enumerate() {
        let turn = action(move |value| {
            pose(&|document| self::chain(document)?.turn(document, &[(index, parse(value)?[0])]))
        });
        let path = joint.path.clone();
        let free = action(move |value| {
            posing().choices.borrow_mut().push((path.clone(), value == "on"));
            layers::redraw();
        });
        let limit = action(move |value| {
            work::edit(&|document| {
                let limits =
                    parse(value)?.try_into().map_err(|_| "Limits are two numbers, such as -1.5 1.5.")?;
                let joint =
                    self::chain(document)?.joints.into_iter().nth(index).ok_or("That joint is gone.")?;
                parameters::declare(document, &joint.at, joint.field, Some(limits))
            });
        });
        let (name, ends) = (&joint.title, joint.limits.unwrap_or([-3.15, 3.15]));
        form.field(name, form::slider(name, &number(joint.angle), ends, 0.0, turn));
        let limits = joint.limits.map(|limits| numbers(&limits)).unwrap_or_default();
        let details = vec![
            form::checkbox(&format!("{name} is free"), joint.is_free, free)
                .with("title", "Whether the solver may turn it"),
            form::label("free"),
            form::label("limits"),
            form::text(&format!("Limits of {name}"), &limits, limit).with("placeholder", "none"),
        ];
        form.row("details", details);
    }
    form.heading("Inverse kinematics");
    let is_picking = posing().is_picking.get();
    form.note(match is_picking {
        true => "Click the target in the picture.",
        false => "Drag the large square in the picture, and the free joints follow.",
    });
    let end = numbers(&chain.end().to_array().map(|part| round(part, 3)));
    form.field("End at", vec![form::text("End at", &end, action(reach_typed))]);
    let pick = action(move |_| posing().is_picking.set(!is_picking));
    form.buttons(vec![form::button("Reach for…", pick).pressed(is_picking)]);
    show_problem(form);
    let tracks = Tracks::of(document);
    if chain.joints.iter().any(|joint| tracks.on(&joint.at, joint.field).is_some()) {
        form.note(&format!("Posing sets keys at {} s.", tracks.timeline().place(document.time())));
    }
}
