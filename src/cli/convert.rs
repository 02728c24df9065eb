//! `ivlab convert`.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use ivlab::document::Document;
use ivlab::exchange::format::{Export, Format, ending};
use ivlab::schema::{Field, Kind};
use ivlab::syntax::{self, Encoding, Node, Severity, Value};

use crate::foreign::{self, Input};
use crate::{Outcome, open, output, report};

#[derive(clap::Args)]
pub struct Args {
    /// The scene, in Inventor, VRML, glTF, OBJ or STL, or `-` for standard input
    file: PathBuf,
    /// The file to write, whose name ends in .iv, .wrl, .glb, .obj or .stl, or `-` for Inventor on standard output
    #[arg(short, long, value_name = "OUT", value_parser = PathBufValueParser::new().try_map(writable))]
    output: PathBuf,
    /// Writes binary Inventor instead of ASCII
    #[arg(long)]
    binary: bool,
    /// Writes VRML 1.0 instead of VRML97
    #[arg(long)]
    vrml1: bool,
    /// The time of the pose to export, in seconds, and the start of glTF's animation
    #[arg(long, value_name = "T", allow_hyphen_values = true, value_parser = open::finite::<f64>)]
    time: Option<f64>,
    /// The seconds of animation in a glTF file, or 0 for none [default: the scene's period]
    #[arg(long, value_name = "SECONDS", value_parser = duration)]
    duration: Option<f64>,
    #[command(flatten)]
    set: crate::set::SetArgs,
}

fn writable(path: PathBuf) -> Result<PathBuf, &'static str> {
    let name = path.to_string_lossy();
    let known = name == "-" || ending(&name) == "iv" || format_of(&path).is_some();
    if known { Ok(path) } else { Err("the name must end in .iv, .wrl, .glb, .obj or .stl") }
}

fn format_of(path: &Path) -> Option<Format> {
    Format::ALL.into_iter().find(|format| format.ending() == ending(&path.to_string_lossy()))
}

fn duration(text: &str) -> Result<f64, String> {
    let fits = |seconds: &f64| *seconds == 0.0 || (0.001..=3600.0).contains(seconds);
    Some(open::finite(text)?).filter(fits).ok_or("it must be 0, or from 0.001 to 3600".into())
}

impl Args {
    /// `None` for Inventor. An option that does not go with the format ends the process.
    fn format(&self) -> Option<Format> {
        let format = format_of(&self.output);
        let misplaced = [
            (
                self.binary && matches!(format, Some(Format::Obj | Format::Vrml97)),
                "this format has no --binary form",
            ),
            (self.vrml1 && format != Some(Format::Vrml97), "--vrml1 is for .wrl files"),
            (self.duration.is_some() && format != Some(Format::Gltf), "--duration is for .glb files"),
            (
                self.time.is_some() && format.is_none(),
                "--time is not for .iv files, which keep their engines",
            ),
        ];
        if let Some((_, message)) = misplaced.iter().find(|(is_wrong, _)| *is_wrong) {
            clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).exit();
        }
        if self.vrml1 { Some(Format::Vrml1) } else { format }
    }
}

pub fn run(args: &Args) -> Outcome {
    let format = args.format();
    let Input { mut files, imported_from } =
        Input::read(&args.file, if format.is_none() { &args.output } else { &args.file })?;
    if format.is_none() && !imported_from.is_empty() {
        let mut document = Document::from_text("<result>", String::from_utf8_lossy(&files[0].bytes));
        args.set.apply(&mut document)?;
        if args.binary {
            files[0].bytes = syntax::binary::write(&document.scene().root).into();
        }
        return foreign::write(&args.output, &files).map(|()| true);
    }
    let shaded = format.is_some_and(|format| format != Format::Stl);
    let document = open::open_files(files, if shaded { Document::new() } else { Document::unshaded() })?;
    let mut document = ManuallyDrop::new(document);
    args.set.apply(&mut document)?;
    document.set_time(args.time.unwrap_or(0.0));
    if !report::diagnostics(&mut document) {
        return Err(format!("{} has errors, so nothing is written", open::name_of(&args.file)));
    }
    match format {
        Some(format) => {
            foreign::export(&mut document, &args.output, Export { format, duration: args.duration })
        }
        None => write_inventor(args, &mut document),
    }
}

fn write_inventor(args: &Args, document: &mut Document) -> Outcome {
    let scene = document.scene();
    // A binary file stores a value for every field, and readers keep it until the source changes.
    let connected = if args.binary { document.moment().connected_values() } else { Default::default() };
    let folders = (folder(&args.file), folder(&args.output));
    let plain = ivlab::exchange::plain::restate(&scene, !args.binary);
    // Each instance of a PROTO is written out with its own copy of the values.
    if syntax::least_size(&plain.root) > syntax::MAX_TEXT {
        return Err(format!("written out, the scene is over the limit of {} MB", syntax::MAX_TEXT >> 20));
    }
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
    let parent = output::folder_of(file);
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
