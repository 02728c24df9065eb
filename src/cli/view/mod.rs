//! `ivlab view`.

mod server;
mod site;
mod watch;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{Outcome, output, report};

#[derive(clap::Args)]
pub struct Args {
    /// The scene, or `-` for standard input
    file: PathBuf,
    /// The port on 127.0.0.1, or 0 for any [default: 8417, or any if that is taken]
    #[arg(long)]
    port: Option<u16>,
    /// Prints the address without opening a browser
    #[arg(long)]
    no_open: bool,
    /// Takes the playground from a built site instead of from this program
    #[arg(long, value_name = "FOLDER")]
    site: Option<PathBuf>,
}

/// Runs until it is interrupted.
pub fn run(args: &Args) -> Outcome {
    let site = site::load(args.site.as_deref())?;
    if args.file == Path::new("-") && std::io::stdin().is_terminal() {
        report::line("Reading the scene from the keyboard, until Ctrl+D.");
    }
    let watcher = watch::Watcher::start(&args.file)?;
    let address = server::start(args.port, site, watcher.published())?;
    output::print(format!("{address}\n"))?;
    report::line("The page follows the scene's files, and never writes to them. Ctrl+C stops.");
    if !args.no_open
        && let Err(error) = open_browser(&address)
    {
        report::failure(&format!("no browser could be started ({error}), so open the address yourself"));
    }
    watcher.follow()
}

/// Hands an address to the user's browser, without waiting for it.
fn open_browser(address: &str) -> std::io::Result<()> {
    let opener = match std::env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ if std::env::var_os("WSL_DISTRO_NAME").is_some() => "explorer.exe",
        _ => "xdg-open",
    };
    let mut command = Command::new(opener);
    command.arg(address).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // In a group of its own, a browser that starts here outlasts Ctrl+C.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.spawn().map(drop)
}
