//! A control for each parameter, and buttons that make more.

use ivlab::edit::model::keyframes::Tracks;
use ivlab::edit::model::parameters::{self, Control, Parameters};
use ivlab::edit::{number, round};

use super::form::{self, Form, action};
use super::{follow_clock, pose, selected, show_problem, title, work};
use crate::state::doc;

/// More controls than this would be of no use, and slow every keystroke down.
const MAX_SHOWN: usize = 100;

pub fn describe(form: &mut Form) {
    follow_clock();
    let document = &mut *doc();
    let (all, moment) = (Parameters::of(document), document.moment());
    if all.list.is_empty() {
        form.note("This scene has no parameters yet. A comment after a value makes one:");
        form.row("sample", vec![form::label("angle 0.5  # @param elbow -1.5 1.5")]);
    }
    for parameter in all.distinct().take(MAX_SHOWN) {
        let (name, values) = (&parameter.name, parameter.values(moment.node(&parameter.at.node)));
        let spelt: Vec<String> = values.iter().map(|&value| number(round(value, 6))).collect();
        // One number of several is set by giving the others again.
        let set = |part: Option<usize>| {
            let (name, spelt) = (name.clone(), spelt.clone());
            action(move |value| {
                let mut parts = spelt.clone();
                part.into_iter().for_each(|part| parts[part] = value.into());
                let value = part.map_or(value.into(), |_| parts.join(","));
                pose(&|document| {
                    let all = Parameters::of(document);
                    Tracks::of(document).pose_parameter(document, &all, &name, &value)
                });
            })
        };
        let (ends, step) = match parameter.control {
            Control::Existence => {
                form.field(name, vec![form::checkbox(name, values == [1.0], set(None))]);
                continue;
            }
            Control::Material => {
                form.field(name, vec![form::color(name, &values, set(None))]);
                continue;
            }
            Control::Continuous(least, greatest) => ([least, greatest], 0.0),
            Control::Discrete(least, greatest) => ([least, greatest], 1.0),
        };
        for (part, (value, axis)) in spelt.iter().zip(["x", "y", "z", "w"]).enumerate() {
            let name = if spelt.len() == 1 { name.clone() } else { format!("{name} {axis}") };
            form.field(&name, form::slider(&name, value, ends, step, set(Some(part))));
        }
    }
    show_problem(form);
    if all.distinct().nth(MAX_SHOWN).is_some() {
        form.warning(&format!("Only the first {MAX_SHOWN} parameters are shown."));
    }
    all.faults.iter().take(5).for_each(|fault| form.warning(&fault.1));

    form.heading("Make this a parameter");
    let Ok((_, at)) = selected(document) else {
        return form.note("Select a node, and choose one of its fields here.");
    };
    let fields = parameters::candidates(&at.node).into_iter().filter(|&field| all.on(&at, field).is_none());
    let offer = |field| {
        let declare = move |_: &str| {
            work::edit(&|document| {
                let at = selected(document)?.1;
                parameters::declare(document, &at, field, None)
            });
        };
        form::button(at.node.field_name(field), action(declare))
    };
    let buttons: Vec<_> = fields.map(offer).collect();
    form.note(&match buttons.is_empty() {
        true => format!("{} has no further field that could be one.", title(&at)),
        false => format!("Choose a field of {}.", title(&at)),
    });
    form.buttons(buttons);
}
