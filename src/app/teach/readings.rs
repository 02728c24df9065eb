//! One chain, played from the command post and as a turtle's walk.

use std::cell::Cell;
use std::rc::Rc;

use glam::Affine3A;
use ivlab::overlay::{Overlay, Pen};
use ivlab::teach::chain::Chain;
use ivlab::teach::motion::Motion;
use ivlab::teach::readings::Reading;
use ivlab::traverse::DrawList;
use leptos::prelude::*;

use super::board::{self, at_level, block, heading, matrix, note, words};
use super::{chain, chain_lesson, drawing, staged};
use crate::settings::Setting;
use crate::state::{doc, publish, singleton};
use crate::ui::controls;
use crate::{host, layers, viewer};

const READING: Setting = Setting::new("readings.reading", "post");
/// How many motions have been made. At first that is all of them.
const PROGRESS: Setting = Setting::new("readings.progress", "1000");
const MILLISECONDS_PER_MOTION: f64 = 1400.0;

#[derive(Default)]
struct Player {
    /// The progress that the animation is heading for.
    goal: RwSignal<Option<f32>>,
    ticked: Cell<f64>,
}

singleton!(fn player() -> Player = Player::default());

fn readings() -> &'static [Reading] {
    match &*READING.get() {
        "turtle" => &[Reading::Turtle],
        "both" => &[Reading::CommandPost, Reading::Turtle],
        _ => &[Reading::CommandPost],
    }
}

fn title(reading: Reading) -> &'static str {
    if reading == Reading::Turtle { "Turtle" } else { "Command post" }
}

fn length() -> f32 {
    chain().map_or(0.0, |chain| chain.motions().count() as f32)
}

fn progress() -> f32 {
    PROGRESS.number().clamp(0.0, length())
}

fn head_for(goal: f32) {
    player().goal.set(Some(goal.clamp(0.0, length())));
    player().ticked.set(host::now());
    viewer::request_frame();
}

fn jump(to: f32) {
    publish(player().goal, None);
    PROGRESS.set(&to.to_string());
}

fn play() {
    if player().goal.get().is_some() {
        return player().goal.set(None);
    }
    if progress() >= length() {
        jump(0.0);
    }
    head_for(length());
}

/// A second press during a motion goes on to the one after it.
fn step(by: f32) {
    let from = player().goal.get().filter(|goal| (goal - progress()).abs() <= 1.0).unwrap_or(progress());
    head_for(if by > 0.0 { from.floor() } else { from.ceil() } + by);
}

fn tick() {
    let Some(goal) = player().goal.get() else { return };
    let (now, goal) = (host::now(), goal.min(length()));
    let most = ((now - player().ticked.replace(now)) / MILLISECONDS_PER_MOTION).clamp(0.0, 0.5) as f32;
    if (goal - progress()).abs() <= most {
        jump(goal);
    } else {
        PROGRESS.set(&(progress() + most.copysign(goal - progress())).to_string());
        viewer::request_frame();
    }
}

pub fn picture() -> Option<Rc<DrawList>> {
    tick();
    let (chain, progress) = (chain()?, progress());
    let &[reading] = readings() else { return None };
    staged(format!("{}{progress}", title(reading)), &|document| {
        let object = chain.object(document);
        reading.assembly(&chain, progress, &document.picture().root, &object)
    })
}

/// The motions with their levels, in the order of a reading.
fn in_order(chain: &Chain, reading: Reading) -> Vec<(usize, Motion)> {
    let levelled =
        chain.factors.iter().flat_map(|factor| factor.motions().map(|motion| (factor.level, motion)));
    if reading == Reading::Turtle { levelled.collect() } else { levelled.rev().collect() }
}

/// How a motion stands, as a class.
fn stage(turn: usize, progress: f32) -> &'static str {
    match progress - turn as f32 {
        ..=0.0 => "to-do",
        ..=1.0 => "doing",
        _ => "done",
    }
}

fn explanation(chain: &Chain, reading: Reading, is_alone: bool) -> AnyView {
    let (notation, progress, count) = (board::notation(chain.is_flat()), progress(), chain.motions().count());
    let symbols = chain.factors.iter().flat_map(|factor| board::symbols(notation, factor)).enumerate();
    let term = |(index, (level, symbol))| {
        (level, block(&["term ", stage(reading.turn_of(index, count), progress)].concat(), vec![symbol]))
    };
    let (side, whose) = match reading {
        Reading::CommandPost => ("outside", "the world's"),
        Reading::Turtle => ("inside", "its own"),
    };
    let direction =
        if (reading == Reading::Turtle) != notation.rows { "left to right" } else { "right to left" };
    let command = |(turn, (level, motion)): (usize, (usize, Motion))| {
        let who = chain.levels.get(level).map_or("", |level| &level.origin.title);
        let parts = vec![words("who clipped", who), words("", &notation.command(motion, whose))];
        let play = move || {
            jump(turn as f32);
            head_for(turn as f32 + 1.0);
        };
        board::pressable(
            &at_level(&["command ", stage(turn, progress)].concat(), level),
            parts,
            Box::new(play),
        )
    };
    let commands = in_order(chain, reading).into_iter().enumerate();
    let commands =
        commands.filter(|(turn, _)| is_alone || *turn == (progress.ceil() as usize).saturating_sub(1));
    let so_far = matrix("", &notation.numeric(&reading.pose(chain, progress)));
    let parts = vec![
        heading(&format!("{}: {side} multiplication, {direction}", title(reading))),
        board::formula(chain, notation, symbols.map(term).collect()),
        block(
            "progress",
            vec![
                block("commands", commands.map(command).collect()),
                block("result", vec![words("muted", "So far"), so_far]),
            ],
        ),
    ];
    block("reading", parts)
}

fn body(chain: &Rc<Chain>) -> Vec<AnyView> {
    layers::redraw();
    if chain.motions().next().is_none() {
        return vec![note("No transform moves the selected node.")];
    }
    readings().iter().map(|&reading| explanation(chain, reading, readings().len() == 1)).collect()
}

fn draw(overlay: &mut Overlay) {
    let Some(chain) = chain() else { return };
    let object = chain.object(&mut doc());
    let (progress, grey) = (progress(), drawing::level_color(0));
    let middle = drawing::middle(&object);
    drawing::axes(overlay, &Affine3A::IDENTITY, grey, readings()[0] == Reading::CommandPost, "World");
    if progress < length() && readings().len() == 1 {
        drawing::ghost(overlay, &object, chain.world, grey, 70);
    }
    for &reading in readings() {
        let (pose, mut color) = (reading.pose(&chain, progress), grey);
        for (turn, (level, _)) in
            in_order(&chain, reading).into_iter().enumerate().take(progress.ceil() as usize)
        {
            let times = (0..=16).map(|step| (turn as f32 + step as f32 / 16.0).min(progress));
            let way: Vec<_> = times.map(|time| reading.pose(&chain, time).transform_point3(middle)).collect();
            color = drawing::level_color(level);
            overlay.path(Pen::new(color, 2.5).on_top().dashed(), &way);
        }
        if readings().len() > 1 && progress < length() {
            drawing::ghost(overlay, &object, pose, color, 200);
            overlay.label(pose.transform_point3(middle), title(reading), color);
        }
        if reading == Reading::Turtle {
            drawing::axes(overlay, &pose, color, true, "");
        }
    }
}

pub fn page() -> AnyView {
    publish(player().goal, None);
    let button = |title, run: fn()| controls::button(title, None, Box::new(move || untrack(run)));
    let count = crate::update::derived(length);
    let options = [("post", "Command post"), ("turtle", "Turtle"), ("both", "Both")];
    let transport = vec![
        button("Start", || jump(0.0)),
        button("Back", || step(-1.0)),
        button("Next", || step(1.0)),
        controls::button(
            "Play",
            Some(Box::new(|| player().goal.get().is_some())),
            Box::new(|| untrack(play)),
        ),
        board::slider("Progress", PROGRESS, Box::new(move || [0.0, count.get(), 0.01])),
    ];
    let mut choices = vec![controls::choice(READING, "Reading", &options)];
    choices.extend(board::notation_controls().into_iter().step_by(2));
    chain_lesson(
        "readings",
        vec![controls::bar("Notation", choices), controls::bar("Player", transport)],
        body,
        draw,
    )
}
