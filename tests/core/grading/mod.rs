//! The lesson format, the checks of exercises, and `ivlab grade`.

mod editions;
mod format;
mod laws;
mod outcome;
mod rules;
#[cfg(feature = "cli")]
mod tool;

use ivlab::teach::lesson::{Checker, Lesson, Verdict};

use crate::support::open;

/// The text of a lesson with one exercise. Its keys start at line 6.
fn lesson_text(keys: &str, start: &str, target: &str) -> String {
    format!(
        "# Test\n## Task\n```exercise\nstart: start.iv\ntarget: target.iv\n{keys}\n```\n\
         ```scene start.iv\n{start}\n```\n```scene target.iv\n{target}\n```\n"
    )
}

#[track_caller]
fn checker(keys: &str, start: &str, target: &str) -> Checker {
    let lesson = Lesson::read("lesson.md", &lesson_text(keys, start, target), []);
    assert_eq!(lesson.problems, []);
    Checker::new(&lesson, &lesson.steps[0]).unwrap()
}

fn said(verdict: &Verdict) -> String {
    verdict.findings.iter().map(|finding| &*finding.message).collect::<Vec<_>>().join(" | ")
}

/// Holds each answer to its feedback, which is empty for a pass. All that differ are reported together.
#[track_caller]
fn assert_feedback(keys: &str, start: &str, target: &str, answers: &[(&str, &str)]) {
    let mut checker = checker(keys, start, target);
    let differs = |&(answer, expected): &(&str, &str)| {
        let found = said(&checker.check(&mut open(answer)));
        (found != expected).then(|| format!("{answer}\n  gives    {found}\n  expected {expected}"))
    };
    let wrong: Vec<String> = answers.iter().filter_map(differs).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
