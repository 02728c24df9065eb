//! Diagnostics on the terminal.

use std::io::{IsTerminal, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use ivlab::document::{Diagnostic, Document};
use ivlab::syntax::{Severity, Text, escaped_byte};

/// How much of a long line is shown on each side of a fault, in bytes.
const CONTEXT: usize = 60;
/// The exit status.
pub const WRONG_USAGE: i32 = 2;

/// False for what steers a terminal, breaks a line or reverses the direction of writing.
pub fn is_printable(c: char) -> bool {
    let turns =
        matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    c == '\t' || !(c.is_control() || turns || escaped_byte(c).is_some())
}

/// Users' text, made safe for one line of a terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if is_printable(c) { c } else { char::REPLACEMENT_CHARACTER }).collect()
}

pub fn printable_lines(text: &str) -> String {
    text.lines().map(|line| printable(line) + "\n").collect()
}

/// Ends the process with the help, or with a complaint about the arguments, which quotes them.
pub fn usage(error: &clap::Error) -> ! {
    if !error.use_stderr() {
        error.exit();
    }
    let _ = write!(std::io::stderr(), "{}", printable_lines(&error.render().to_string()));
    std::process::exit(error.exit_code())
}

pub fn failure(message: &str) {
    line(&format!("ivlab: {message}"));
}

/// Prints a line to standard error.
pub fn line(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(text));
}

/// A warning or an error about a whole file.
pub fn about_file(severity: Severity, file: String, message: String) -> Diagnostic {
    Diagnostic { severity, message, hint: None, file, span: 0..0, line: 1, column: 1 }
}

/// The document's diagnostics. In the page a scene starts as its header alone, but on the disk that is
/// what a writer leaves when it dies.
pub fn findings(document: &mut Document) -> Vec<Diagnostic> {
    let mut found = document.diagnostics();
    // A file with comments and no nodes is a placeholder that was meant.
    let is_one_line = |text: &Text| !text.as_str().trim().contains(['\n', '\r']);
    if found.is_empty()
        && document.node_count() == 0
        && document.text(document.main()).is_some_and(is_one_line)
    {
        found.push(about_file(Severity::Warning, document.main().into(), "the file has no nodes".into()));
    }
    found
}

/// Prints the document's diagnostics to standard error, and tells whether it is free of errors.
pub fn diagnostics(document: &mut Document) -> bool {
    let found = findings(document);
    let mut stderr = std::io::stderr().lock();
    let styled = stderr.is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let renderer = if styled { Renderer::styled() } else { Renderer::plain() };
    for (diagnostic, text) in found.iter().filter_map(|found| Some((found, document.text(&found.file)?))) {
        let _ = writeln!(stderr, "{}\n", render(diagnostic, text, &renderer));
    }
    is_clean(&found)
}

pub fn is_clean(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error)
}

fn render(diagnostic: &Diagnostic, text: &Text, renderer: &Renderer) -> String {
    let Diagnostic { severity, message, hint, file, span, line, column } = diagnostic;
    let whole = text.line_span(span.start);
    let marked = text.clamp(span.start..span.end.min(whole.end).min(span.start + CONTEXT));
    let shown = text
        .clamp(whole.start.max(marked.start.saturating_sub(CONTEXT))..whole.end.min(marked.end + CONTEXT));
    let ellipsis = |cut: bool| if cut { "…" } else { "" };
    let before = format!(
        "{}{}",
        ellipsis(shown.start > whole.start),
        printable(&text.as_str()[shown.start..marked.start])
    );
    let (fault, after) =
        (printable(&text.as_str()[marked.clone()]), printable(&text.as_str()[marked.end..shown.end]));
    let source = format!("{before}{fault}{after}{}", ellipsis(shown.end < whole.end));

    let (level, word) =
        if *severity == Severity::Error { (Level::ERROR, "error") } else { (Level::WARNING, "warning") };
    let mark = AnnotationKind::Primary.span(before.len()..before.len() + fault.len());
    let mut group =
        Group::with_level(level).element(Snippet::source(&source).line_start(*line).annotation(mark));
    if let Some(hint) = hint {
        group = group.element(Level::HELP.with_name("hint").message(printable(hint)));
    }
    format!(
        "{}:{line}:{column}: {word}: {}\n{}",
        printable(file),
        printable(message),
        renderer.render(&[group])
    )
}
