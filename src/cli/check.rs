//! `ivlab check`.

use std::path::PathBuf;

use ivlab::document::Document;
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
                all.extend(report::findings(&mut document));
            }
            Err(message) => {
                report::failure(&message);
                all.push(report::about_file(Severity::Error, open::name_of(path), message));
            }
        }
    }
    if args.json {
        output::print_json(&all)?;
    }
    Ok(report::is_clean(&all))
}
