//! `ivlab check`.

use std::path::PathBuf;

use ivlab::document::{Diagnostic, Document};
use ivlab::syntax::Severity;

use crate::{Outcome, open, output, report};

#[derive(clap::Args)]
pub struct Args {
    /// The scenes, or `-` for standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Prints a list of { severity, message, file, line, column } to standard output
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Outcome {
    let mut all = Vec::new();
    for path in &args.files {
        match open::open(path, Document::unshaded()) {
            Ok(mut document) => {
                if !args.json {
                    report::diagnostics(&mut document);
                }
                all.extend(document.diagnostics());
            }
            Err(message) => {
                report::failure(&message);
                let file = open::name_of(path);
                all.push(Diagnostic {
                    severity: Severity::Error,
                    message,
                    hint: None,
                    file,
                    span: 0..0,
                    line: 1,
                    column: 1,
                });
            }
        }
    }
    if args.json {
        output::print_json(&all)?;
    }
    Ok(report::is_clean(&all))
}
