//! A new transform, tried inside and outside one level, side by side.

use std::rc::Rc;

use glam::Vec3;
use ivlab::overlay::Overlay;
use ivlab::teach::chain::Chain;
use ivlab::teach::change::{self, Side};
use ivlab::teach::motion::Motion;
use ivlab::teach::notation::Notation;
use leptos::prelude::*;

use super::board::{self, at_level, block, heading, matrix, note, pressable, words};
use super::{chain, chain_lesson, drawing};
use crate::settings::Setting;
use crate::state::doc;
use crate::ui::controls;
use crate::{editing, layers};

/// At first, the innermost.
const LEVEL: Setting = Setting::new("insert.level", "1000");
const KIND: Setting = Setting::new("insert.kind", "move");
const AXIS: Setting = Setting::new("insert.axis", "0");
/// A turn has its own axis, since only z keeps a flat scene in its plane.
const TURN_AXIS: Setting = Setting::new("insert.turn-axis", "2");
const DISTANCE: Setting = Setting::new("insert.distance", "1");
const DEGREES: Setting = Setting::new("insert.degrees", "45");
const FACTOR: Setting = Setting::new("insert.factor", "2");

/// With its name, and the colour that is its class too.
const SIDES: [(Side, &str, &str); 2] =
    [(Side::Outside, "Outside", "violet"), (Side::Inside, "Inside", "green")];

fn level(chain: &Chain) -> usize {
    (LEVEL.number() as usize).min(chain.levels.len().saturating_sub(1))
}

fn axis() -> Setting {
    if KIND.is("turn") { TURN_AXIS } else { AXIS }
}

fn motion() -> Motion {
    let axis = Vec3::AXES[(axis().number() as usize).min(2)];
    match &*KIND.get() {
        "turn" => Motion::Rotate(axis, DEGREES.number().to_radians()),
        "scale" => Motion::Scale(Vec3::ONE - axis + axis * FACTOR.number()),
        _ => Motion::Translate(axis * DISTANCE.number()),
    }
}

fn insert(side: Side) {
    if let Some(chain) = chain() {
        let outcome = change::insert(&mut doc(), &chain, level(&chain), side, motion());
        editing::apply(outcome);
    }
}

fn column(chain: &Chain, notation: Notation, (side, name, color): (Side, &str, &str)) -> AnyView {
    let (level, motion) = (level(chain), motion());
    let trial = change::trial(chain, level, side, motion);
    // Each level's factors are one M, so that the new one stands out.
    let mut levels: Vec<_> =
        chain.factors.iter().enumerate().map(|(at, factor)| (factor.level, at < trial.index)).collect();
    levels.dedup();
    let title = |level: usize| chain.levels.get(level).map_or("", |level| &level.origin.title);
    let term = |&(level, _): &(usize, bool)| {
        block(&at_level("symbol", level), vec![words("letter", "M"), words("subscript", title(level))])
    };
    let mut terms: Vec<_> = levels.iter().map(term).collect();
    let new = block("term new", vec![board::symbol(&notation.symbol(motion))]);
    terms.insert(levels.iter().filter(|level| level.1).count(), new);
    if notation.rows {
        terms.reverse();
    }
    let owner = if side == Side::Inside { level } else { level.saturating_sub(1) };
    let whose = if owner == 0 { "the world's".into() } else { format!("{}'s", title(owner)) };
    let button = words("", &format!("Insert {}", name.to_lowercase()));
    let parts = vec![
        heading(name),
        words("note", &notation.command(motion, &whose)),
        block("formula", terms),
        matrix("", &notation.numeric(&trial.world)),
        pressable("insert", vec![button], Box::new(move || untrack(|| insert(side)))),
    ];
    block(&["side-of ", color].concat(), parts)
}

fn body(chain: &Rc<Chain>) -> Vec<AnyView> {
    layers::redraw();
    let (notation, chosen) = (board::notation(chain.is_flat() && motion().is_flat()), level(chain));
    let option = |(index, level): (usize, &ivlab::teach::chain::Level)| {
        let class = at_level(if index == chosen { "chosen" } else { "" }, index);
        pressable(
            &class,
            vec![words("", &level.origin.title)],
            Box::new(move || LEVEL.set(&index.to_string())),
        )
    };
    let [outside, inside] = SIDES.map(|side| change::trial(chain, chosen, side.0, motion()).world);
    let remark = match outside.abs_diff_eq(inside, 1e-4) {
        true => "Both orders give the same W: the new transform commutes with this level's.",
        false => "The two orders give different world matrices. The ghosts show both.",
    };
    vec![
        block("levels", chain.levels.iter().enumerate().map(option).collect()),
        block("sides", SIDES.map(|side| column(chain, notation, side)).into()),
        note(remark),
    ]
}

fn draw(overlay: &mut Overlay) {
    let Some(chain) = chain() else { return };
    let (level, root) = (level(&chain), doc().picture().root.clone());
    for (side, name, color) in SIDES {
        let (trial, color) =
            (change::trial(&chain, level, side, motion()), layers::color(&["--", color].concat()));
        let object = root.part(&trial.ordinals);
        drawing::ghost(overlay, &object, trial.shift, color, 150);
        overlay.label(trial.shift.transform_point3(drawing::middle(&object)), name, color);
        let frame = chain.factors[..trial.index].last().map(|factor| factor.after).unwrap_or_default();
        drawing::axes(overlay, &frame, color, false, "");
    }
}

pub fn page() -> AnyView {
    let amount = || {
        let (label, setting, range) = match &*KIND.get() {
            "turn" => ("Angle", DEGREES, [-180.0, 180.0, 5.0]),
            "scale" => ("Factor", FACTOR, [-1.0, 3.0, 0.1]),
            _ => ("Distance", DISTANCE, [-5.0, 5.0, 0.1]),
        };
        board::slider(label, setting, Box::new(move || range))
    };
    let choices = vec![
        controls::choice(KIND, "Transform", &[("move", "Move"), ("turn", "Turn"), ("scale", "Scale")]),
        (|| controls::choice(axis(), "Axis", &[("0", "x"), ("1", "y"), ("2", "z")])).into_any(),
        amount.into_any(),
    ];
    chain_lesson("insert", vec![controls::bar("New transform", choices)], body, draw)
}
