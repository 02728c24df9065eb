//! `ivlab convert`.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use ivlab::document::Document;
use ivlab::schema::{Field, Kind};
use ivlab::syntax::{self, Encoding, Node, Severity, Value};

use crate::{Outcome, open, output, report};

#[derive(clap::Args)]
pub struct Args {
    /// The scene, or `-` for standard input
    file: PathBuf,
    /// The file to write, whose name ends in `.iv`, or `-` for standard output
    #[arg(short, long, value_name = "OUT.iv", value_parser = PathBufValueParser::new().try_map(writable))]
    output: PathBuf,
    /// Writes binary Inventor instead of ASCII
    #[arg(long)]
    binary: bool,
    #[command(flatten)]
    set: crate::set::SetArgs,
}

fn writable(path: PathBuf) -> Result<PathBuf, &'static str> {
    let known =
        path == Path::new("-") || path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("iv"));
    if known { Ok(path) } else { Err("the name must end in `.iv`") }
}

pub fn run(args: &Args) -> Outcome {
    output::spare_input(&args.file, &args.output)?;
    let mut document = open::open(&args.file, Document::unshaded())?;
    args.set.apply(&mut document);
    if !report::diagnostics(&mut document) {
        return Err(format!("{} has errors, so nothing is written", open::name_of(&args.file)));
    }
    document.names().try_for_each(|name| output::spare_input(Path::new(name), &args.output))?;
    let scene = document.scene();
    // A binary file stores a value for every field, and readers keep it until the source changes.
    let connected = if args.binary { document.moment().connected_values() } else { Default::default() };
    let folders = (folder(&args.file), folder(&args.output));
    let plain = ivlab::exchange::plain::restate(&scene, !args.binary);
    let portable = syntax::portable(&plain.root, args.binary, &|node| {
        let mut values = connected.get(&node.id).cloned().unwrap_or_default();
        values.retain(|(field, _)| !node.has(*field));
        values.extend(moved_names(node, &folders.0, &folders.1));
        values
    });
    let bytes = match args.binary {
        true => syntax::binary::write(&portable.root),
        false => syntax::export(&syntax::write("#Inventor V2.1 ascii", &portable.root), Encoding::default()),
    };
    check(bytes.clone())?;
    output::write(&args.output, &bytes)?;
    for loss in plain.losses.into_iter().chain(portable.losses) {
        report::failure(&format!("warning: {loss}"));
    }
    Ok(true)
}

/// Fields are written before children, which in an odd file puts a `USE` before its `DEF`.
fn check(bytes: Vec<u8>) -> Result<(), String> {
    let mut written = Document::unshaded().without_translation();
    written.insert("<result>", bytes).map_err(|error| error.to_string())?;
    match written.scene().notes.iter().find(|note| note.1.severity == Severity::Error) {
        Some((_, note)) => Err(format!("this scene cannot be converted: in the result, {}", note.message)),
        None => Ok(()),
    }
}

/// The folder that a file is in, with links followed.
fn folder(file: &Path) -> PathBuf {
    let parent = file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    parent.canonicalize().unwrap_or_else(|_| parent.into())
}

/// The names of the files that a node uses, as seen from the folder `to`.
fn moved_names(node: &Node, from: &Path, to: &Path) -> Option<(Field, Value)> {
    let field = match node.kind {
        Kind::File | Kind::WWWInline => Field::name,
        _ => {
            [Field::filename, Field::filenames].into_iter().find(|&field| node.kind.field(field).is_some())?
        }
    };
    let moved = |written: &str| {
        let found = node.included().map(|name| Path::new(&**name));
        let is_fixed = written.is_empty() || written.contains("://") || Path::new(written).is_absolute();
        let path = match found {
            Some(found) if !is_fixed || found != Path::new(written) => folder(found).join(found.file_name()?),
            None if !is_fixed && from != to => from.join(written),
            _ => return None,
        };
        Some(open::name_of(&pathdiff::diff_paths(path, to)?))
    };
    let names = node.texts(field).into_iter().map(|name| moved(name).as_deref().unwrap_or(name).into());
    node.has(field).then(|| (field, Value::Texts(names.collect())))
}
