//! `ivlab fmt`.

use std::io::IsTerminal;
use std::path::PathBuf;

use ivlab::document::Document;
use ivlab::exchange::format::Format;
use ivlab::syntax::{self, Encoding};

use crate::{Outcome, open, output, report};

#[derive(clap::Args)]
pub struct Args {
    /// The scene, or `-` for standard input
    file: PathBuf,
}

pub fn run(args: &Args) -> Outcome {
    let name = open::name_of(&args.file);
    let bytes = open::read(&args.file)?;
    if Format::of_foreign(&name, &bytes).is_some() {
        return Err(format!("{name} is not Inventor or VRML; `ivlab convert` turns it into either"));
    }
    let imported = syntax::import(bytes).map_err(|error| format!("{name}: {error}"))?;
    match syntax::format(&imported.text) {
        Ok(text) if std::io::stdout().is_terminal() => {
            output::print(report::printable_lines(&text)).map(|()| true)
        }
        Ok(text) => {
            output::print(syntax::export(&text, Encoding { gzip: false, ..imported.encoding })).map(|()| true)
        }
        Err(_) => {
            report::diagnostics(&mut Document::from_text(&name, imported.text));
            Err(format!("{name} has errors, so it is not formatted"))
        }
    }
}
