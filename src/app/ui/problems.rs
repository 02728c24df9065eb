//! The list of problems under the editor.

use ivlab::document::Diagnostic;
use ivlab::edit::assist;
use ivlab::syntax::Severity;
use leptos::prelude::*;

use super::icons;
use super::widgets::{counted, icon};
use crate::bridge;
use crate::state::{app, doc};
use crate::update;

#[derive(Clone, Default, PartialEq)]
struct Problems {
    errors: usize,
    warnings: usize,
    /// Errors first.
    listed: Vec<Diagnostic>,
}

pub fn mark(severity: Severity) -> AnyView {
    if severity == Severity::Error { icon(icons::ERROR, "error") } else { icon(icons::WARNING, "warning") }
}

pub fn list() -> impl IntoView {
    let problems = update::derived(|| {
        let diagnostics = crate::lesson::problems().into_iter();
        let (errors, warnings): (Vec<_>, Vec<_>) =
            diagnostics.partition(|found| found.severity == Severity::Error);
        Problems {
            errors: errors.len(),
            warnings: warnings.len(),
            listed: errors.into_iter().chain(warnings).collect(),
        }
    });
    let summary = move || {
        let (errors, warnings) = problems.with(|problems| (problems.errors, problems.warnings));
        let is_read = crate::recovery::reason().is_none();
        let count = |count, noun, severity| {
            (count > 0).then(|| view! { {mark(severity)}<span>{counted(count, noun)}</span> })
        };
        view! {
            {count(errors, "error", Severity::Error)}
            {count(warnings, "warning", Severity::Warning)}
            {(errors + warnings == 0 && is_read).then(|| icon(icons::CHECK, "muted"))}
            <span class="muted">{(errors + warnings == 0).then_some(if is_read { "No problems" } else { "Not checked" })}</span>
        }
    };
    view! {
        <details class="problems" open>
            <summary>{summary}</summary>
            <ul aria-label="Problems">{move || problems.get().listed.into_iter().map(row).collect_view()}</ul>
        </details>
    }
}

/// Sets the words between backticks as code.
pub fn prose(text: &str) -> AnyView {
    let part = |(index, part): (usize, &str)| {
        if index % 2 == 1 {
            view! { <code>{part.to_owned()}</code> }.into_any()
        } else {
            part.to_owned().into_any()
        }
    };
    text.split('`').enumerate().map(part).collect_view().into_any()
}

fn row(problem: Diagnostic) -> impl IntoView {
    let fix = assist::fix_title(&problem).map(|title| {
        let problem = problem.clone();
        let repair = move |_| {
            let outcome = assist::repair(&mut doc(), &problem);
            crate::editing::apply(outcome);
        };
        view! { <button class="fix" on:click=repair>{title}</button> }
    });
    let Diagnostic { severity, message, hint, file, span, line, column } = problem;
    let hint = hint.map(|hint| prose(&format!(" – {hint}")));
    let elsewhere = app().open.with(|open| if *open == file { String::new() } else { format!("{file}:") });
    view! {
        <li>
            <button on:click=move |_| bridge::go_to(&file, span.start, true)>
                {mark(severity)}
                <span class="grow">{prose(&message)}<span class="muted">{hint}</span></span>
                <span class="place">{format!("{elsewhere}{line}:{column}")}</span>
            </button>
            {fix}
        </li>
    }
}
