//! Runs an exercise's cases and rules on a student's scene.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::feedback::remarks;
use super::gauge::{Budget, Gauge};
use super::pairing::Pairing;
use super::part::{Drawn, MAX_PARTS};
use super::setting::{self, Refusal};
use super::{Case, Finding, Flaw, Verdict, degrees, reuse};
use crate::document::{Diagnostic, Document, Path};
use crate::edit::model::parameters::{self, Parameters};
use crate::edit::{self, number};
use crate::scene::Need;
use crate::scene::base_name;
use crate::syntax::{NodeId, quote};
use crate::teach::lesson::read::unknown;
use crate::teach::lesson::rules::Demand;
use crate::teach::lesson::scenes::first_error;
use crate::teach::lesson::written::Written;
use crate::teach::lesson::{Aspects, Exercise, Lesson, Problem, Step, assemble, supply};
use crate::traverse::Fragment;

/// The most bytes of text that a student's scene may have, in all its files.
pub const MAX_SUBMISSION: usize = 16 << 20;
const MAX_FINDINGS: usize = 12;
const MAX_TRIED: usize = 32;
/// For deciding all of an exercise's cases, and then for explaining the one that fails.
const BUDGETS: [usize; 2] = [100_000_000, 10_000_000];

/// Keeps the target's geometry, so make one for each exercise and keep it.
pub struct Checker {
    exercise: Exercise,
    target: Document,
    /// The first is the target as it is written, at the first time.
    cases: Vec<Case>,
    goals: Vec<Drawn>,
    start_name: Option<String>,
    /// The nodes of the start, and the other files that the student is given.
    start: Vec<Written>,
    handouts: BTreeMap<String, Vec<u8>>,
    /// The start's comments for the parameters that are tried, by name.
    comments: BTreeMap<String, String>,
    /// The target's angles that look like degrees.
    large_angles: Vec<f32>,
    /// A copy of the target that follows the student's sliders, and the scene that it last followed.
    ghost: Option<(Document, NodeId)>,
}

fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn finding(flaw: Flaw, words: &str, path: Option<Path>, case: &Case) -> Finding {
    Finding { flaw, message: capitalised(words), path, ghost: None, case: case.clone() }
}

fn path_of(document: &mut Document, ordinal: u32) -> Option<Path> {
    document.traverse(|traversal, cache| traversal.path_of(cache, ordinal)).flatten()
}

/// Setting a parameter reads the whole text for their comments, and each of those looks at its siblings.
/// Each solid then sums up its operands.
fn cost_of_setting(document: &mut Document) -> usize {
    let (scene, nodes) = (document.scene(), document.node_count() as usize);
    let texts = scene.files.iter().filter_map(|file| document.text(file)).map(|text| text.as_str());
    let cost = |text: &str| {
        let solids = text.matches("@solid").count().saturating_mul(nodes + text.len() / 64);
        text.matches("@param")
            .count()
            .saturating_mul(nodes + 100)
            .saturating_add(text.len() / 8)
            .saturating_add(solids)
    };
    texts.map(cost).fold(0, usize::saturating_add)
}

/// Each set of values at each time. A parameter that any `try` names is set in all cases, so that it
/// makes no difference where the student has left its slider.
fn cases(exercise: &Exercise, time: f64, target: &mut Document) -> Result<Vec<Case>, String> {
    let (parameters, mut written) = (Parameters::of(target), BTreeMap::new());
    for (name, _) in exercise.tries.iter().flatten() {
        if let Some(parameter) = parameters.named(name).map_err(|cause| cause.0)?.first() {
            let values = parameter.values(&parameter.at.node).into_iter().map(number);
            written.insert(name.clone(), values.collect::<Vec<_>>().join(","));
        }
    }
    if written.len() > MAX_TRIED {
        return Err(format!("an exercise tries at most {MAX_TRIED} parameters"));
    }
    let times = if exercise.times.is_empty() { vec![time] } else { exercise.times.clone() };
    let mut cases = Vec::new();
    for values in std::iter::once(&Vec::new()).chain(&exercise.tries) {
        let mut set = written.clone();
        set.extend(values.iter().cloned());
        cases.extend(times.iter().map(|&time| Case { time, set: set.clone().into_iter().collect() }));
    }
    Ok(cases)
}

impl Checker {
    pub fn new(lesson: &Lesson, step: &Step) -> Result<Self, Problem> {
        let exercise = step.exercise.clone();
        let exercise = exercise.ok_or_else(|| step.problem("", "this step is no exercise".into()))?;
        let mut target =
            assemble(&exercise.target, &lesson.files).map_err(|cause| step.problem("target", cause))?;
        if let Some(problem) = lesson.scene_problem(step, "target", &mut target) {
            return Err(problem);
        }
        if let Some(missing) = target.scene().missing.iter().find(|missing| missing.kind == Need::Scene) {
            return Err(step.problem("target", format!("the target needs the file {}", quote(&missing.name))));
        }
        let cases =
            cases(&exercise, step.view.time, &mut target).map_err(|cause| step.problem("try", cause))?;
        let (mut start, mut handouts, mut comments) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
        if step.view.scene.is_some() {
            let mut document = lesson.open(step)?;
            let others = document.names().filter(|name| *name != document.main());
            handouts
                .extend(others.filter_map(|name| Some((name.into(), document.bytes(name)?.into_owned()))));
            let tried = cases[0].set.iter().map(|set| &set.0);
            comments
                .extend(tried.filter_map(|name| Some((name.clone(), setting::comment_of(&document, name)?))));
            if !exercise.rules.is_empty() {
                for value in cases[0].set.chunks(1) {
                    // The start may lack a parameter, which the student is to add.
                    _ = parameters::assign(&mut document, value);
                }
                let too_large = || step.problem("start", "the start has too many nodes for rules".into());
                start = Written::all(&document.scene()).ok_or_else(too_large)?;
            }
        }
        let (start_name, large_angles) = (step.view.scene.clone(), degrees::meant(&mut target));
        let mut checker = Self {
            exercise,
            target,
            cases,
            goals: Vec::new(),
            start_name,
            start,
            handouts,
            comments,
            large_angles,
            ghost: None,
        };
        checker.draw_goals().map_err(|(key, cause)| step.problem(key, cause))?;
        if checker.goals.iter().all(|goal| goal.parts.is_empty()) && checker.target.missing().is_empty() {
            return Err(step.problem("target", "the target draws nothing".into()));
        }
        for rule in &checker.exercise.rules {
            let fault = match &rule.demand {
                Demand::Reuse(name) => {
                    let names = checker.goals[0].usages.iter().filter_map(|usage| usage.name.as_deref());
                    match names.clone().filter(|other| other == name).count() {
                        0 => Some(unknown("the target draws no node", name, names.take(1000))),
                        1 => Some(format!("the target uses {} only once", quote(name))),
                        _ => None,
                    }
                }
                Demand::Change(allowed) => allowed.unknown_name(&checker.start),
                _ => None,
            };
            fault.map_or(Ok(()), |message| Err(Problem { line: rule.line, message }))?;
        }
        Ok(checker)
    }

    /// The error has the key that is to blame.
    fn draw_goals(&mut self) -> Result<(), (&'static str, String)> {
        let (mut target, budget) = (self.target.fork(), Budget::new(BUDGETS[0] / 2));
        budget.spend(cost_of_setting(&mut target).saturating_mul(self.cases.len() * self.cases[0].set.len()));
        let too_large = format!("the target is too large to check: the limit is {MAX_PARTS} parts");
        let draw = |case: &Case| {
            setting::assign(&mut target, &case.set).map_err(|cause| ("try", cause.into_words()))?;
            target.set_time(case.time);
            Drawn::of(&mut target, &budget).ok_or(("target", too_large.clone()))
        };
        self.goals = self.cases.iter().map(draw).collect::<Result<_, _>>()?;
        Ok(())
    }

    /// The page fetches fonts for the student's scene, and the target's texts need them too.
    fn take_fonts(&mut self, student: &Document) {
        if self.target.take_fonts(student) {
            self.ghost = None;
            // It was drawn once already, and keeps that drawing if a font takes it past a limit.
            _ = self.draw_goals();
        }
    }

    /// The name of the scene that the student starts from.
    pub fn start(&self) -> Option<&str> {
        self.start_name.as_deref()
    }

    /// How many parts the target draws.
    pub fn parts(&self) -> usize {
        self.goals[0].parts.len()
    }

    /// Whether the exercise gives the student a file of this name, besides the start.
    pub fn hands_out(&self, name: &str) -> bool {
        self.handouts.keys().any(|handout| base_name(handout) == base_name(name))
    }

    /// Gives a submission those of the exercise's files that it includes and does not have.
    pub fn hand_out(&self, student: &mut Document) {
        supply(student, &self.handouts);
    }

    /// What the target draws at the student's time, and with the student's values of the parameters that
    /// the exercise tries.
    pub fn ghost(&mut self, student: &mut Document) -> Rc<Fragment> {
        self.take_fonts(student);
        let (ghost, followed) = self.ghost.get_or_insert_with(|| (self.target.fork(), 0));
        let (scene, tried) = (student.scene(), &self.cases[0].set);
        if !tried.is_empty() && std::mem::replace(followed, scene.root.id) != scene.root.id {
            for own in
                Parameters::of(student).distinct().filter(|own| tried.iter().any(|set| set.0 == own.name))
            {
                let values = own.values(&own.at.node);
                let twins = Parameters::of(ghost).list.into_iter();
                let twins = twins.filter(|twin| twin.name == own.name && twin.numbers.len() == values.len());
                let edits: Vec<_> =
                    twins.flat_map(|twin| twin.set(ghost, &values).unwrap_or_default()).collect();
                edit::apply(ghost, &edits);
            }
        }
        ghost.set_time(student.time());
        ghost.draw_list().root.clone()
    }

    /// A target must pass its own exercise.
    pub(in crate::teach::lesson) fn check_target(&mut self) -> Verdict {
        self.check(&mut self.target.fork())
    }

    /// Leaves the document's text, clock and selection as they were.
    pub fn check(&mut self, student: &mut Document) -> Verdict {
        self.take_fonts(student);
        let mut verdict = Verdict { parts: self.parts(), ..Verdict::default() };
        let time = student.time();
        let checked = self.admit(student).and_then(|()| match self.exercise.tries.is_empty() {
            true => self.run(student, &mut verdict),
            false => self.run(&mut student.fork(), &mut verdict),
        });
        student.set_time(time);
        if let Err(finding) = checked {
            verdict.matched = 0;
            verdict.unmatched = self.goals[0].parts.iter().map(|part| part.ordinal).collect();
            verdict.findings = vec![*finding];
        }
        verdict.findings.truncate(MAX_FINDINGS);
        verdict
    }

    fn refusal(&self, flaw: Flaw, words: &str) -> Box<Finding> {
        Box::new(finding(flaw, words, None, &self.cases[0]))
    }

    fn unsettable(&self, cause: Refusal) -> Box<Finding> {
        let words = match cause {
            Refusal::Lacks(name, _) => setting::advice(&name, self.comments.get(&name)),
            Refusal::Declined(words) => words + ".",
        };
        self.refusal(Flaw::Broken, &words)
    }

    fn too_large(&self) -> Box<Finding> {
        let parts = self.parts();
        self.refusal(
            Flaw::Limit,
            &format!("the scene is too large to check. The ghost's parts number {parts}."),
        )
    }

    /// Whether the scene can be compared at all.
    fn admit(&mut self, student: &mut Document) -> Result<(), Box<Finding>> {
        let texts = student.names().filter_map(|name| student.text(name));
        if texts.map(|text| text.as_str().len()).sum::<usize>() > MAX_SUBMISSION {
            let words = format!("the scene's text is over the limit of {} MB.", MAX_SUBMISSION >> 20);
            return Err(self.refusal(Flaw::Limit, &words));
        }
        let scene = student.scene();
        if let Some(missing) = scene.missing.iter().find(|missing| missing.kind == Need::Scene) {
            let words = format!("the scene includes {}, which is not among its files.", quote(&missing.name));
            return Err(self.refusal(Flaw::Broken, &words));
        }
        if let Some(Diagnostic { file, line, message, .. }) = first_error(student) {
            let place = if file == student.main() { String::new() } else { format!(" of {}", quote(&file)) };
            return Err(
                self.refusal(Flaw::Broken, &format!("there is an error in line {line}{place}: {message}."))
            );
        }
        let solution = self.target.text(self.target.main()).map(|text| text.as_str());
        let is_solution = |file: &&Rc<str>| {
            !self.handouts.contains_key(&***file) && student.text(file).map(|text| text.as_str()) == solution
        };
        if let Some(file) = scene.files.iter().skip(1).find(is_solution) {
            let words = format!("the scene includes {}, which is the exercise's own solution.", quote(file));
            return Err(self.refusal(Flaw::Rule, &words));
        }
        if self.target.missing().iter().any(|missing| missing.kind == Need::Font) {
            return Err(self.refusal(Flaw::Missing, "a text is missing, or is in another font."));
        }
        Ok(())
    }

    fn run(&self, student: &mut Document, verdict: &mut Verdict) -> Result<(), Box<Finding>> {
        let Exercise { tolerance, aspects, ref rules, .. } = self.exercise;

        let mut gauge = Gauge { tolerance, aspects, scene_size: 1.0, budget: Budget::new(BUDGETS[0]) };
        let (mut broken_rules, cost_of_setting) = (Vec::new(), cost_of_setting(student));
        for (index, (case, goal)) in self.cases.iter().zip(&self.goals).enumerate() {
            if !gauge.budget.spend(case.set.len().saturating_mul(cost_of_setting)) {
                return Err(self.too_large());
            }
            setting::assign(student, &case.set).map_err(|cause| self.unsettable(cause))?;
            student.set_time(case.time);
            let own = Drawn::of(student, &gauge.budget).ok_or_else(|| self.too_large())?;
            gauge.scene_size =
                Some(goal.bounds().size().length()).filter(|size| size.is_normal()).unwrap_or(1.0);
            let pairing = Pairing::new(&gauge, &goal.parts, &own.parts);
            if gauge.budget.left() == 0 {
                return Err(self.too_large());
            }
            let mut wrong = pairing.missing();
            if index == 0 && !rules.is_empty() {
                let written = Written::all(&student.scene()).ok_or_else(|| self.too_large())?;
                for rule in rules {
                    let broken = match &rule.demand {
                        Demand::Reuse(_) if !wrong.is_empty() => None,
                        Demand::Reuse(name) => {
                            reuse::unshared(name, goal, &own, &pairing).map(|(count, ordinal)| {
                                let words = format!("Here it takes more than one node to draw all {count}.");
                                (words, ordinal.and_then(|ordinal| path_of(student, ordinal)))
                            })
                        }
                        _ => {
                            let draws = |kind| own.usages.iter().any(|usage| usage.kind == kind);
                            let triangles = own.parts.iter().map(|part| part.mesh.triangle_count()).sum();
                            rule.breach(&self.start, &written, &draws, triangles)
                        }
                    };
                    let is_open = matches!(rule.demand, Demand::Reuse(_)) && !wrong.is_empty();
                    verdict.rules.push(broken.is_none() && !is_open);
                    broken_rules
                        .extend(broken.map(|(words, path)| {
                            finding(Flaw::Rule, &format!("{rule} {words}"), path, case)
                        }));
                }
            }
            wrong.extend(pairing.unlike.iter().map(|pair| pair.0));
            wrong.sort_unstable();
            wrong.dedup();
            if index == 0 || !wrong.is_empty() || !pairing.surplus().is_empty() {
                (verdict.parts, verdict.matched) = (goal.parts.len(), goal.parts.len() - wrong.len());
                verdict.unmatched = wrong.iter().map(|&part| goal.parts[part].ordinal).collect();
            }
            let explaining = Gauge { aspects: Aspects::empty(), budget: Budget::new(BUDGETS[1]), ..gauge };
            let room = MAX_FINDINGS - broken_rules.len().min(MAX_FINDINGS / 2);
            for remark in remarks(&explaining, &goal.parts, &own.parts, &pairing, room) {
                let path = remark.own.and_then(|part| path_of(student, own.parts[part].ordinal));
                let lead = if verdict.findings.is_empty() { self.lead(index) } else { String::new() };
                let ghost = remark.goal.map(|part| goal.parts[part].ordinal);
                verdict
                    .findings
                    .push(Finding { ghost, ..finding(remark.flaw, &(lead + &remark.message), path, case) });
            }
            // Only a part that is out of place can be the fault of an angle.
            if !pairing.missing().is_empty()
                && !verdict.findings.is_empty()
                && let Some((words, path)) = degrees::hint(student, &self.large_angles)
            {
                verdict.findings.insert(1, finding(Flaw::Turned, &words, Some(path), case));
                verdict.findings.truncate(room);
            }
            if !verdict.findings.is_empty() {
                break;
            }
        }
        verdict.findings.append(&mut broken_rules);
        Ok(())
    }

    /// Says which case has failed, where that is not plain.
    fn lead(&self, index: usize) -> String {
        let (first, case) = (&self.cases[0], &self.cases[index]);
        let words = |case: &Case, other: &Case| {
            let set = case.set.iter().filter(|set| !other.set.contains(set));
            let set: Vec<_> = set.map(|(name, value)| format!("{} = {value}", quote(name))).collect();
            let time = (case.time != other.time).then(|| format!("at time {}", number(case.time as f32)));
            let set = (!set.is_empty()).then(|| format!("with {}", set.join(", ")));
            time.into_iter().chain(set).collect::<Vec<_>>().join(" ")
        };
        match first == case {
            true if self.exercise.times.is_empty() => String::new(),
            true => format!("at time {}, ", number(case.time as f32)),
            false => format!("right {}, but not {}: ", words(first, case), words(case, first)),
        }
    }
}
