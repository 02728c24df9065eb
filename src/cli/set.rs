//! The option `--set`.

use ivlab::document::Document;
use ivlab::edit::model::parameters::Parameters;
use ivlab::edit::model::solids::Solid;
use ivlab::edit::{self, Declined};

use crate::report;

#[derive(clap::Args)]
pub struct SetArgs {
    /// Gives a value to a field with a `# @param NAME` comment
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    assignments: Vec<(String, String)>,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected a name and a value, as in elbow=0.3")?;
    Ok((name.trim().into(), value.into()))
}

impl SetArgs {
    /// Changes the text in memory, and brings its solids up to date. A name or a value that the scene
    /// does not take ends the process.
    pub fn apply(&self, document: &mut Document) -> Result<(), String> {
        for (name, value) in &self.assignments {
            match Parameters::of(document).set(document, name, value) {
                Ok(edits) => edit::apply(document, &edits),
                Err(Declined(reason)) => {
                    report::failure(&format!("--set {name}={value}: {reason}"));
                    std::process::exit(report::WRONG_USAGE);
                }
            }
        }
        while let Some(solid) = (!self.assignments.is_empty()).then(|| Solid::next_stale(document)).flatten()
        {
            let order = solid.update(document, solid.operation, false);
            let edits = order.and_then(|order| order.run(document));
            edit::apply(document, &edits.map_err(|reason| format!("a solid cannot follow --set: {reason}"))?);
        }
        Ok(())
    }
}
