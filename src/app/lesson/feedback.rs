//! What the panel shows under an exercise's text: rules, findings, hints and handing in.

use ivlab::edit::model::parameters::Parameters;
use ivlab::teach::lesson::{Finding, Flaw, Inline, Verdict};
use leptos::prelude::*;

use super::exercise::{SHOWN, state};
use super::prose::{action, button, element, inlines, live, tool, words};
use super::{stage, step, study};
use crate::clock::clock;
use crate::editing;
use crate::state::doc;
use crate::ui::problems::prose;
use crate::ui::widgets::icon;
use crate::ui::{controls, icons};

/// More at once would hide which to begin with.
const MAX_FINDINGS: usize = 3;

pub fn parts() -> Vec<AnyView> {
    let shown = [("ghost", "With ghost"), ("mine", "Mine"), ("target", "Target")];
    vec![live(rules), controls::choice(SHOWN, "What the picture shows", &shown), live(hints), live(hand_in)]
}

fn rules() -> Vec<AnyView> {
    let Some(exercise) = step().and_then(|step| step.exercise) else { return Vec::new() };
    let verdict = state().verdict.get().and_then(Result::ok).unwrap_or_default();
    let item = |holds: bool, text: &str| {
        let (class, path, said) =
            if holds { ("holds", icons::CHECK, "Done: ") } else { ("", icons::RING, "To do: ") };
        element(
            "li",
            class,
            vec![icon(path, ""), words("span", "unseen", said), element("span", "", vec![prose(text)])],
        )
    };
    let is_of_surfaces = |finding: &Finding| finding.flaw != Flaw::Rule;
    let matches = verdict.parts > 0 && !verdict.findings.iter().any(is_of_surfaces);
    let mut items = vec![item(matches, "Match the ghost.")];
    let kept = |index| verdict.rules.get(index).copied().unwrap_or(false);
    items.extend(exercise.rules.iter().enumerate().map(|(index, rule)| item(kept(index), &rule.to_string())));
    vec![element("ul", "checklist", items)]
}

/// How the exercise stands. It stays in sight however long the task's text is.
pub fn verdict() -> Vec<AnyView> {
    match state().verdict.get() {
        None => Vec::new(),
        Some(Err(reason)) => {
            vec![element("p", "error", vec![prose(&format!("This exercise cannot be checked: {reason}"))])]
        }
        Some(Ok(verdict)) if verdict.passed() => {
            let text = vec![words("strong", "", "Solved. "), "Your scene matches the target.".into_any()];
            vec![element("p", "solved", vec![icon(icons::CHECK, ""), element("span", "", text)])]
        }
        Some(Ok(verdict)) => unsolved(verdict),
    }
}

fn unsolved(Verdict { findings, matched, parts, .. }: Verdict) -> Vec<AnyView> {
    let count = match findings[0].flaw {
        Flaw::Broken | Flaw::Limit => "Not checked yet".into(),
        _ if matched == parts => "Nearly there".into(),
        _ if parts == 1 => "Not there yet".into(),
        _ => format!("{matched} of {parts} parts {} right", if matched == 1 { "is" } else { "are" }),
    };
    let mut head = vec![words("strong", "grow", count)];
    // Before the first try, the findings would give the answer away.
    if !state().has_begun.get() {
        head.push(action("offer", "What is off?", || state().has_begun.set(true)));
        return vec![element("p", "pair", head)];
    }
    let more = findings.len().saturating_sub(MAX_FINDINGS);
    head.extend((more > 0).then(|| words("span", "muted", format!("and {more} more to mend"))));
    let rows = findings.into_iter().take(MAX_FINDINGS).map(finding).collect();
    vec![element("p", "pair", head), element("ul", "findings", rows)]
}

fn finding(finding: Finding) -> AnyView {
    let parts = vec![icon(icons::TARGET, "muted"), element("span", "grow", vec![prose(&finding.message)])];
    let Finding { path, ghost, case, .. } = finding;
    let point = move || {
        if super::needs_clock() {
            clock().scrub(case.time);
        }
        state().pointed.set(ghost);
        path.clone().into_iter().for_each(stage::select);
    };
    let mut row = vec![button("", parts, Box::new(point))];
    let all = Parameters::of(&mut doc());
    let differs = |(name, value): &(String, String)| {
        all.distinct().any(|own| own.name == *name && own.parse(value).ok() != Some(own.values(&own.at.node)))
    };
    if case.set.iter().any(differs) {
        let pose = move || {
            editing::begin();
            for (name, value) in &case.set {
                let all = Parameters::of(&mut doc());
                let outcome = all.set(&doc(), name, value);
                editing::apply(outcome);
            }
            editing::finish();
        };
        row.push(action("offer", "Move the sliders there", pose));
    }
    element("li", "", row)
}

fn hints() -> Vec<AnyView> {
    let (all, count) = (step().and_then(|step| step.exercise).unwrap_or_default().hints, state().hints.get());
    let hint = |(index, hint): (usize, &Vec<Inline>)| {
        let title = words("strong", "", format!("Hint {}. ", index + 1));
        element("p", "hint", [title].into_iter().chain(inlines(hint)).collect())
    };
    let mut parts: Vec<_> = all.iter().take(count).enumerate().map(hint).collect();
    if count < all.len() {
        let title = if count == 0 { "Show a hint" } else { "Show another hint" };
        let reveal = move || {
            state().hints.set(count + 1);
            // By the next frame the user may be typing, and must keep the focus.
            leptos::task::spawn_local(async {
                leptos::task::tick().await;
                super::panel::bring_into_view(".hint:last-of-type");
            });
        };
        parts.push(tool(icons::BULB, title, reveal));
    }
    vec![element("div", "hints", parts)]
}

fn hand_in() -> Vec<AnyView> {
    if !super::panel::is_changed() {
        return Vec::new();
    }
    let buttons = vec![
        tool(icons::DOWNLOAD, "Download", study::download_answer),
        tool(icons::LINK, "Copy link", study::copy_answer),
    ];
    vec![words("h4", "", "Hand in your answer"), element("div", "pair", buttons)]
}
