//! The command-line tool.

mod check;
mod convert;
mod fmt;
mod foreign;
mod grade;
mod info;
mod interruption;
mod memory;
mod open;
mod output;
mod render;
mod report;
mod set;
mod view;

use std::process::ExitCode;

use clap::Parser;

/// Reads, checks, measures and draws Open Inventor and VRML scenes.
///
/// `-` stands for standard input. The exit status is 0 when all is well or there are only warnings,
/// 1 when a scene has errors, and 2 for wrong usage.
#[derive(Parser)]
#[command(name = "ivlab", version)]
enum Command {
    /// Reports errors and warnings
    Check(check::Args),
    /// Counts nodes, instances and triangles, and measures area, centroid and bounds
    Info(info::Args),
    /// Draws a scene into a PNG file
    Render(render::Args),
    /// Prints a scene laid out afresh, with its comments
    Fmt(fmt::Args),
    /// Writes a scene as Inventor, glTF, OBJ, STL or VRML
    Convert(convert::Args),
    /// Checks students' scenes against an exercise, and writes CSV or JSON
    Grade(grade::Args),
    /// Opens a scene in the playground, which follows the file as it is rewritten
    View(view::Args),
}

/// Whether the scenes were free of errors, or why the command could not do its work.
type Outcome = Result<bool, String>;

fn main() -> ExitCode {
    let command = Command::try_parse().unwrap_or_else(|error| report::usage(&error));
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // With no desktop, Mesa's search for the one that it would prefer prints an error of its own.
        // SAFETY: no other thread has started yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    let run = move || match command {
        Command::Check(args) => check::run(&args),
        Command::Info(args) => info::run(&args),
        Command::Render(args) => render::run(&args),
        Command::Fmt(args) => fmt::run(&args),
        Command::Convert(args) => convert::run(&args),
        Command::Grade(args) => grade::run(&args),
        Command::View(args) => view::run(&args),
    };
    // The deepest nesting that is read needs more stack than some systems give the main thread.
    let worker = std::thread::Builder::new().stack_size(256 << 20).spawn(run);
    match worker.map_err(|error| error.to_string()).and_then(|worker| worker.join().unwrap_or(Ok(false))) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(message) => {
            report::failure(&message);
            ExitCode::FAILURE
        }
    }
}
