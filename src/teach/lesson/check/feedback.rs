//! Turns the parts that are left over into sentences for the student.

use rustc_hash::FxHashMap;

use super::Flaw;
use super::describe::place;
use super::gauge::Gauge;
use super::pairing::Pairing;
use super::part::Part;
use crate::syntax::quote;
use crate::teach::lesson::rules::listed;

/// How many of each side's leftovers are tried against each other, and how many pairs are described.
const MAX_LEFTOVERS: usize = 300;
const MAX_DESCRIBED: usize = 40;

type Pair = (Option<usize>, Option<usize>);

/// A finding about a part of the target, of the student's scene, or both, by index.
pub struct Remark {
    pub flaw: Flaw,
    /// It starts with a small letter, and ends in a full stop.
    pub message: String,
    pub goal: Option<usize>,
    pub own: Option<usize>,
}

/// What to call a part so that it can be told from the others.
fn label(parts: &[Part], index: usize, article: &str) -> String {
    let part = &parts[index];
    let twins = parts.iter().filter(|other| other.name == part.name && other.kind == part.kind).count();
    let kind = part.kind.vrml_name();
    let noun = match part.name.as_deref() {
        Some(name) if part.is_all_of_name => quote(name),
        Some(name) => format!("{article} {kind} of {}", quote(name)),
        None => format!("{article} {kind}"),
    };
    if twins > 1 && part.is_sound() {
        format!("{noun} at {}", place(part.bounds.center(), part.size()))
    } else {
        noun
    }
}

/// Which of the student's leftovers was meant to be which of the target's.
fn intentions(
    gauge: &Gauge,
    goals: &[Part],
    owns: &[Part],
    missing: &[usize],
    surplus: &[usize],
) -> Vec<(usize, usize)> {
    let proportions = |part: &Part| {
        let mut extents = (part.extents() + part.size() / 100.0 + 1e-20).to_array();
        extents.sort_by(f32::total_cmp);
        extents.map(f32::ln)
    };
    let given: Vec<_> =
        surplus.iter().take(MAX_LEFTOVERS).map(|&own| (own, proportions(&owns[own]))).collect();
    let mut ranked = Vec::new();
    for (rank, &goal) in missing.iter().take(MAX_LEFTOVERS).enumerate() {
        let (a, wanted) = (&goals[goal], proportions(&goals[goal]));
        for (own_rank, &(own, given)) in given.iter().enumerate() {
            let b = &owns[own];
            let unlike: f32 = (0..3).map(|axis| (wanted[axis] - given[axis]).abs()).sum();
            let is_namesake = a.name.is_some() && a.name == b.name;
            if a.kind == b.kind || unlike < 0.3 || is_namesake || a.bounds.overlaps(&b.bounds) {
                let distance = (a.bounds.center().distance(b.bounds.center()) / gauge.scene_size).min(1.0);
                // A student mostly keeps the order of the parts, so that breaks ties among parts that are alike.
                let costs = [(a.kind != b.kind, 1.0), (!is_namesake, 1.5), (rank != own_rank, 0.3)];
                let cost: f32 = costs.iter().filter(|cost| cost.0).map(|cost| cost.1).sum();
                ranked.push((cost + unlike + distance, goal, own));
            }
        }
    }
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut goal_taken, mut own_taken) = (vec![false; goals.len()], vec![false; owns.len()]);
    let mut pairs = Vec::new();
    for (_, goal, own) in ranked {
        if !goal_taken[goal] && !own_taken[own] {
            (goal_taken[goal], own_taken[own]) = (true, true);
            pairs.push((goal, own));
        }
    }
    pairs.sort_unstable();
    pairs
}

/// At most `most`. Parts that are off in the same way share one.
pub fn remarks(gauge: &Gauge, goals: &[Part], owns: &[Part], pairing: &Pairing, most: usize) -> Vec<Remark> {
    let (mut missing, mut surplus) = (pairing.missing(), pairing.surplus());
    let pairs = intentions(gauge, goals, owns, &missing, &surplus);
    let is_counted = pairs.len() <= MAX_DESCRIBED && missing.len().min(surplus.len()) <= MAX_LEFTOVERS;
    if !is_counted && !pairs.is_empty() {
        // Those that were never tried against each other cannot be called missing or surplus.
        (missing, surplus) = Default::default();
    }
    missing.retain(|&goal| pairs.iter().all(|pair| pair.0 != goal));
    surplus.retain(|&own| pairs.iter().all(|pair| pair.1 != own));

    let described = pairs.iter().take(MAX_DESCRIBED).map(|&(goal, own)| {
        let (flaw, words) = gauge.describe(&goals[goal], &owns[own]);
        (flaw, words, Some(goal), Some(own))
    });
    let missing = missing.into_iter().map(|goal| (Flaw::Missing, "is missing".into(), Some(goal), None));
    let surplus = surplus.into_iter().map(|own| {
        let words = match pairing.is_double[own] {
            true => "is drawn twice in the same place",
            false => "is surplus: the ghost has no such part",
        };
        (Flaw::Surplus, words.into(), None, Some(own))
    });
    let unlike =
        pairing.unlike.iter().map(|&(goal, own, (flaw, words))| (flaw, words.into(), Some(goal), Some(own)));

    let (mut kinds, mut places) = (Vec::<(Flaw, String, Vec<Pair>)>::new(), FxHashMap::default());
    for (flaw, words, goal, own) in described.chain(missing).chain(surplus).chain(unlike) {
        let place = *places.entry(words.clone()).or_insert(kinds.len());
        if place == kinds.len() {
            kinds.push((flaw, words, Vec::new()));
        }
        kinds[place].2.push((goal, own));
    }
    let name = |&(goal, own): &Pair| match goal {
        Some(goal) => label(goals, goal, "the"),
        None => label(owns, own.unwrap_or_default(), "your"),
    };
    let remark = |(flaw, words, pairs): (Flaw, String, Vec<Pair>)| {
        let (goal, own) = pairs[0];
        let lead = if goal.is_some() && own.is_some() { "the part that should be " } else { "" };
        let others = match pairs.len() - 1 {
            0 => String::new(),
            _ if !is_counted => " The same goes for more parts.".into(),
            1 | 2 => format!(" The same goes for {}.", listed(pairs[1..].iter().map(name).collect(), "and")),
            count => format!(" The same goes for {count} more parts."),
        };
        Remark { flaw, message: format!("{lead}{} {words}.{others}", name(&pairs[0])), goal, own }
    };
    kinds.into_iter().take(most).map(remark).collect()
}
