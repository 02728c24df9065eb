//! `ivlab grade`.

mod exercise;
mod submission;
mod table;

use std::path::{Path, PathBuf};

use ivlab::document::{Diagnostic, Document};
use ivlab::syntax::{Severity, quote};
use ivlab::teach::lesson::{Checker, Flaw, Lesson, Problem, Step, Verdict};

use self::submission::Submission;
use crate::{Outcome, output, report};

/// Without it, Excel reads a file in the system's old code page and garbles students' names.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const MAX_WARNINGS: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// A lesson's folder, Markdown file, zip archive or share link; a built-in lesson's name; or a scene
    /// to match
    #[arg(value_name = "EXERCISE")]
    lesson: PathBuf,
    /// Scenes, zip archives, share links, files that hold links, or folders of those
    #[arg(value_name = "FILE", required_unless_present = "verify")]
    files: Vec<PathBuf>,
    /// Which of the lesson's exercises, by its id or its number
    #[arg(short, long, value_name = "ID")]
    exercise: Option<String>,
    /// Writes JSON and not CSV
    #[arg(long)]
    json: bool,
    /// The file to write, or `-` for standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// Looks for mistakes in the lesson itself, and lists its exercises
    #[arg(long, conflicts_with_all = ["files", "exercise", "json", "output"])]
    verify: bool,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Grade {
    Pass,
    Fail,
    /// It could not be compared with the target.
    Error,
}

#[derive(serde::Serialize)]
struct Row {
    file: String,
    result: Grade,
    matched: usize,
    parts: usize,
    feedback: Vec<Remark>,
}

#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Warning,
    #[serde(untagged)]
    Flaw(Flaw),
}

#[derive(serde::Serialize)]
struct Remark {
    kind: Kind,
    message: String,
}

impl Row {
    fn new(file: String, checked: Result<Verdict, String>, parts: usize) -> Self {
        let (matched, parts, feedback): (_, _, Vec<_>) = match checked {
            Ok(Verdict { findings, matched, parts, .. }) => {
                let remarks = findings
                    .into_iter()
                    .map(|found| Remark { kind: Kind::Flaw(found.flaw), message: found.message });
                (matched, parts, remarks.collect())
            }
            Err(message) => (0, parts, vec![Remark { kind: Kind::Flaw(Flaw::Broken), message }]),
        };
        let result = match feedback.first().map(|remark| remark.kind) {
            None => Grade::Pass,
            Some(Kind::Flaw(Flaw::Broken | Flaw::Limit)) => Grade::Error,
            Some(_) => Grade::Fail,
        };
        Self { file, result, matched, parts, feedback }
    }
}

/// A misspelt node or field is only a warning, and is often why a part is out of place.
fn warnings(document: &mut Document) -> Vec<Remark> {
    let all = document.diagnostics().into_iter();
    // What marks no text, as a missing header does, moves no part.
    let marked = all.filter(|found| found.severity == Severity::Warning && !found.span.is_empty());
    let remark = |Diagnostic { file, line, message, hint, .. }| {
        let place = if file == document.main() { String::new() } else { format!(" of {}", quote(&file)) };
        let words = [Some(message), hint].into_iter().flatten().collect::<Vec<String>>().join("; ");
        let stop = if words.ends_with('?') { "" } else { "." };
        Remark { kind: Kind::Warning, message: format!("Line {line}{place}: {words}{stop}") }
    };
    marked.take(MAX_WARNINGS).map(remark).collect()
}

fn grade(checker: &mut Checker, Submission { name, files }: Submission) -> Row {
    let mut document = match files.and_then(|files| files.open(checker)) {
        Ok(document) => document,
        Err(cause) => return Row::new(name, Err(cause), checker.parts()),
    };
    let mut row = Row::new(name, Ok(checker.check(&mut document)), checker.parts());
    if row.result == Grade::Fail {
        row.feedback.extend(warnings(&mut document));
    }
    row
}

pub fn run(args: &Args) -> Outcome {
    let lesson = exercise::open(&args.lesson)?;
    // A rule that could not be read would be left out of every grade.
    let problems = if args.verify { lesson.verify() } else { lesson.problems.clone() };
    if !problems.is_empty() {
        return Ok(complain(&lesson, &problems));
    }
    if args.verify {
        return output::print(listing(&lesson).map(|line| line + "\n").collect::<String>()).map(|()| true);
    }
    let mut checker = match Checker::new(&lesson, choose(&lesson, args.exercise.as_deref())?) {
        Ok(checker) => checker,
        Err(problem) => return Ok(complain(&lesson, &[problem])),
    };
    let mut rows = Vec::new();
    for path in &args.files {
        submission::each(path, &args.output, &mut |submission| rows.push(grade(&mut checker, submission)));
    }
    let table = match args.json {
        true => output::json(&rows)?.into_bytes(),
        false if args.output == Path::new("-") => csv(&rows)?,
        false => [BYTE_ORDER_MARK, &csv(&rows)?].concat(),
    };
    output::write(&args.output, &table)?;
    let count = |grade| rows.iter().filter(|row| row.result == grade).count();
    let (passed, errors) = (count(Grade::Pass), count(Grade::Error));
    let unchecked = if errors == 0 { String::new() } else { format!(", and {errors} could not be checked") };
    report::line(&format!("{passed} of {} passed{unchecked}", rows.len()));
    Ok(passed == rows.len())
}

/// Prints the problems, and tells that the command has failed.
fn complain(lesson: &Lesson, problems: &[Problem]) -> bool {
    for Problem { line, message } in problems {
        report::line(&format!("{}:{line}: error: {message}", lesson.file));
    }
    false
}

fn listing(lesson: &Lesson) -> impl Iterator<Item = String> {
    let line =
        |(step, number): (&Step, usize)| report::printable(&format!("{number}  {}  {}", step.id, step.title));
    lesson.exercises().zip(1..).map(line)
}

/// Where the choice is not clear, this ends the process.
fn choose<'a>(lesson: &'a Lesson, wanted: Option<&str>) -> Result<&'a Step, String> {
    let exercises: Vec<&Step> = lesson.exercises().collect();
    let by_number = |id: &str| exercises.get(id.parse::<usize>().ok()?.checked_sub(1)?);
    let chosen = match wanted {
        _ if exercises.is_empty() => return Err(format!("{} has no exercise", lesson.file)),
        Some(id) => exercises.iter().find(|step| step.id == id).or_else(|| by_number(id)),
        None => exercises.first().filter(|_| exercises.len() == 1),
    };
    Ok(chosen.unwrap_or_else(|| {
        report::failure("name one of these exercises with --exercise:");
        listing(lesson).for_each(|line| report::line(&format!("  {line}")));
        std::process::exit(report::WRONG_USAGE)
    }))
}

/// Puts an apostrophe before what a spreadsheet would run as a formula. Where the decimal mark is a comma,
/// a spreadsheet also starts a new cell after each semicolon.
fn defused(text: &str) -> String {
    let cell = |cell: &str| {
        let is_formula = cell
            .trim_start_matches(|c: char| c.is_whitespace() || c == '"')
            .starts_with(['=', '+', '-', '@']);
        if is_formula { format!("'{cell}") } else { cell.into() }
    };
    report::printable(text).replace('\t', " ").split(';').map(cell).collect::<Vec<_>>().join(";")
}

fn csv(rows: &[Row]) -> Result<Vec<u8>, String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let written = writer.write_record(["file", "result", "matched", "parts", "feedback"]).and_then(|()| {
        rows.iter().try_for_each(|row| {
            let feedback: Vec<&str> = row.feedback.iter().map(|remark| &*remark.message).collect();
            writer.serialize((
                defused(&row.file),
                row.result,
                row.matched,
                row.parts,
                defused(&feedback.join(" ")),
            ))
        })
    });
    written.map_err(|error| error.to_string())?;
    writer.into_inner().map_err(|error| error.to_string())
}
