//! Each exercise is solved in two right ways and one wrong way, from answers/LESSON/EXERCISE/.
//!
//! An answer takes the start scene's place. `wrong.iv` says in a comment what its feedback must hold.

use std::collections::BTreeSet;
use std::fs;

use ivlab::document::Document;
use ivlab::teach::lesson::{Checker, Lesson, Step, assemble};

use super::{DATA, check_each, names_in};

const WRONG: &str = "wrong.iv";
const EXPECTED: &str = "# The feedback says: ";

fn submit(lesson: &Lesson, step: &Step, text: &str) -> Document {
    let (mut files, start) = (lesson.files.clone(), step.view.scene.as_ref().unwrap());
    files.insert(start.clone(), text.into());
    let mut document = assemble(start, &files).unwrap();
    assert_eq!(document.diagnostics(), [], "{}", step.id);
    document
}

/// The words of a scene, without its comments and its layout.
fn words(text: &str) -> Vec<String> {
    let lines = text.lines().filter_map(|line| line.split('#').next());
    lines.flat_map(str::split_whitespace).map(String::from).collect()
}

#[test]
fn every_exercise_has_answers_and_every_answer_an_exercise() {
    let ids = super::index().into_iter().map(|entry| entry.id).collect();
    assert_eq!(names_in(&format!("{DATA}/answers")), ids);
    check_each(|id, lesson, _| {
        let exercises = lesson.exercises().map(|step| step.id.clone()).collect();
        assert_eq!(names_in(&format!("{DATA}/answers/{id}")), exercises);
    });
}

#[test]
fn the_start_fails_and_two_different_right_answers_pass() {
    check_each(|id, lesson, faults| {
        for step in lesson.exercises() {
            let mut checker = Checker::new(lesson, step).unwrap();
            if checker.check(&mut lesson.open(step).unwrap()).passed() {
                faults.push(format!("{}: the start passes", step.id));
            }
            let folder = format!("{DATA}/answers/{id}/{}", step.id);
            let target = &lesson.files[&step.exercise.as_ref().unwrap().target];
            let mut different = BTreeSet::from([words(str::from_utf8(target).unwrap())]);
            for name in names_in(&folder).iter().filter(|name| *name != WRONG) {
                let text = fs::read_to_string(format!("{folder}/{name}")).unwrap();
                let findings = checker.check(&mut submit(lesson, step, &text)).findings;
                faults.extend(findings.iter().map(|found| format!("{}/{name}: {}", step.id, found.message)));
                different.insert(words(&text));
            }
            if different.len() < 3 {
                faults.push(format!("{}: it lacks two answers that differ from the target", step.id));
            }
        }
    });
}

#[test]
fn a_wrong_answer_is_first_told_what_is_wrong_with_it() {
    check_each(|id, lesson, faults| {
        for step in lesson.exercises() {
            let text = fs::read_to_string(format!("{DATA}/answers/{id}/{}/{WRONG}", step.id)).unwrap();
            let expected: Vec<_> = text.lines().filter_map(|line| line.strip_prefix(EXPECTED)).collect();
            assert!(!expected.is_empty(), "{id}: {}", step.id);
            let verdict = Checker::new(lesson, step).unwrap().check(&mut submit(lesson, step, &text));
            let first = verdict.findings.first().map_or("It passes.", |finding| &finding.message);
            println!("{id}/{}: {first}", step.id);
            if verdict.passed() || !expected.iter().all(|words| first.contains(words)) {
                faults.push(format!("{}: expected {expected:?}, but got: {first}", step.id));
            }
        }
    });
}
