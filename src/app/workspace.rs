//! The files of the open scene: opening, adding, renaming, formatting and downloading them.

use ivlab::document::{Document, Need, is_markdown};
use ivlab::exchange::arrange::{self, base_name};
use ivlab::exchange::{Error, File, MAX_BYTES, Manifest, archive, bundle};
use ivlab::syntax;
use js_sys::Promise;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::autosave::{self, Origin};
use crate::clock::clock;
use crate::state::{app, attempt, complain, doc, inform, open_file, publish};
use crate::{disk, formats, host, library, recovery, resources, settings, update, viewer};

/// The names of the workspace's files: the main one, and then the others in order.
pub fn names() -> Vec<String> {
    let main = main_file();
    let mut names: Vec<_> = doc().names().map(str::to_owned).collect();
    names.sort_by(|a, b| (*a != main, a).cmp(&(*b != main, b)));
    names
}

pub fn main_file() -> String {
    doc().own_main().to_owned()
}

pub fn is_text(name: &str) -> bool {
    doc().text(name).is_some()
}

pub fn manifest() -> Manifest {
    let main = main_file();
    Manifest {
        open: Some(open_file()).filter(|open| *open != main),
        main,
        camera: viewer::chosen_camera(),
        clock: None,
        view: crate::lesson::with_name(crate::lesson::with_mark(settings::stored())),
    }
}

/// Lends out all files, as they would be on disk.
pub fn with_files<T>(read: impl FnOnce(&[File]) -> T) -> T {
    let (names, document) = (names(), doc());
    let files: Vec<_> =
        names.iter().filter_map(|name| Some(File::new(name, document.bytes(name)?))).collect();
    read(&files)
}

/// A copy of all files, with the main one first.
pub fn owned_files() -> Vec<File<'static>> {
    with_files(|files| files.iter().map(|file| File::new(&file.name, file.bytes.to_vec())).collect())
}

pub fn insert(document: &mut Document, name: &str, bytes: Vec<u8>) -> Result<(), String> {
    document.insert(name, bytes).map_err(|cause| format!("{name} cannot be opened: {cause}"))
}

/// Opens a file in the editor.
pub fn show(name: &str) {
    if open_file() != name {
        app().open.set(name.to_owned());
        host::editor().show(name);
        update::refresh_panels();
    }
}

/// Puts another scene in the place of the open one, which is saved first.
pub fn replace(manifest: &Manifest, origin: Origin, make: impl FnOnce() -> Document) -> Result<(), String> {
    autosave::may_leave()?;
    autosave::leave_scene();
    // The old scene's memory is free before the new one takes any.
    viewer::reset(manifest.camera);
    *doc() = Document::new();
    let mut document = make();
    document.set_main(&manifest.main);
    *doc() = document;
    resources::forget_fonts();
    clock().reset();
    manifest.clock.into_iter().for_each(|playback| clock().restore(playback));
    crate::teach::forget();
    crate::served::leave_scene();
    settings::restore(&manifest.view);
    crate::share::embed::arrange();
    app().replaced.notify();
    publish(app().notice, None);
    host::editor().forget(None);
    show(manifest.open.as_ref().filter(|open| is_text(open)).unwrap_or(&manifest.main));
    library::forget_source();
    if origin != Origin::Address {
        library::clear_address();
    }
    let is_copy = matches!(origin, Origin::Template | Origin::CopyOf(_));
    autosave::enter_scene(origin);
    update::changed();
    crate::lesson::scene_opened(manifest, is_copy || autosave::is_own());
    if doc().selected().is_some() {
        leptos::task::spawn_local(crate::selection::show_restored());
    }
    Ok(())
}

pub fn open_text(name: &str, origin: Origin, text: impl FnOnce() -> String) {
    replace(&Manifest { main: name.into(), ..Manifest::default() }, origin, || {
        Document::from_text(name, text())
    })
    .unwrap_or_else(complain);
}

/// A document of the files that can be read, and the reason for the first that cannot.
fn read(files: Vec<File>) -> (Document, Result<(), String>) {
    let mut document = Document::new();
    let (mut outcome, mut size) = (Ok(()), 0);
    let mut packed_failures = 0;
    for File { name, bytes } in files {
        let is_packed = syntax::is_packed(&bytes);
        let inserted = insert(&mut document, &name, bytes.into_owned());
        packed_failures += usize::from(is_packed && inserted.is_err());
        outcome = outcome.and(inserted);
        // Each may be a bomb that fails only at the limit, and a link can hold a hundred.
        if packed_failures > 1 {
            return (Document::new(), outcome);
        }
        // Gzipped files grow as they are read.
        size += document.text(&name).map_or(0, |text| text.as_str().len());
        if size > MAX_BYTES {
            return (Document::new(), Err(Error::TooLarge(MAX_BYTES).to_string()));
        }
    }
    (document, outcome)
}

/// Opens a link's files or saved ones. On an error, the open scene stays.
pub fn open_stored(manifest: &Manifest, files: Vec<File>, origin: Origin) -> Result<(), String> {
    let (document, outcome) = recovery::guard_unpacking(files, read)?;
    outcome?;
    if document.text(&manifest.main).is_none() {
        return Err(format!("The scene cannot be opened: it lacks its main file, {}.", manifest.main));
    }
    replace(manifest, origin, || document)
}

/// Opens the user's files as a new scene. Images alone join the open one.
pub fn open_files(files: Vec<File>) -> Result<(), String> {
    open_as(files, None, Origin::Opened)
}

/// Opens files with a view, or else with the one that is among them. Its main file is only a wish.
pub fn open_as(mut files: Vec<File>, view: Option<Manifest>, origin: Origin) -> Result<(), String> {
    let manifest = view.or(bundle::take_manifest(&mut files)).unwrap_or_default();
    let (document, outcome) = recovery::guard_unpacking(files, read)?;
    let texts: Vec<_> =
        document.names().filter_map(|name| Some((name, document.text(name)?.as_str()))).collect();
    let wished = document.text(&manifest.main).map(|_| &*manifest.main);
    let Some(main) = wished.or_else(|| arrange::choose_main(&texts)).map(str::to_owned) else {
        outcome?;
        if origin == Origin::Address {
            return Err("There is no scene at that address.".into());
        }
        return add(
            document.names().filter_map(|name| Some(File::new(name, document.bytes(name)?))).collect(),
            &[],
        );
    };
    replace(&Manifest { main, ..manifest }, origin, || document)?;
    outcome.unwrap_or_else(complain);
    Ok(())
}

/// Each missing file that one of `files` can stand for, with that one's index.
fn supplied(files: &[File]) -> Vec<(String, usize)> {
    let missing = doc().missing().into_iter().filter(|missing| missing.kind != Need::Font);
    let supplier = |name: &str| arrange::supplier(name, files.iter().map(|file| &*file.name));
    missing.filter_map(|missing| supplier(&missing.name).map(|index| (missing.name, index))).collect()
}

/// Adds files to the open scene. One that supplies a missing file takes that file's name. `paths` says
/// where on disk each may be saved.
fn add(files: Vec<File>, paths: &[Option<String>]) -> Result<(), String> {
    if files.is_empty() {
        return Err("There is no file to open in that.".into());
    }
    let mut places = supplied(&files);
    let others: Vec<_> =
        (0..files.len()).filter(|index| places.iter().all(|(_, used)| used != index)).collect();
    places.extend(others.into_iter().map(|index| (files[index].name.clone(), index)));
    let mut outcome = Ok(());
    for (name, index) in places {
        let bytes = &files[index].bytes;
        let same = doc().bytes(&name).map(|present| present == *bytes);
        if same == Some(true) || same.is_some() && !host::confirm(&format!("Replace {name} in this scene?")) {
            continue;
        }
        outcome = outcome.and(insert(&mut doc(), &name, bytes.to_vec()));
        host::editor().forget(Some(&name));
        disk::link(&name, paths.get(index).and_then(Option::as_deref));
    }
    viewer::files_arrived();
    files_changed();
    outcome.inspect(|()| {
        inform(if let [only] = &*files { format!("Added {}.", only.name) } else { "Added the files.".into() })
    })
}

/// Takes what the user dropped or picked. Files that the scene lacks join it, and others start a new one.
async fn receive(given: Result<JsValue, JsValue>, always_add: bool) -> Result<(), String> {
    let given = host::take_files(given.map_err(host::reason)?);
    if given.is_empty() {
        return Ok(());
    }
    let offer = disk::Offer::of(&given);
    let files = arrange::gather(given).map_err(|cause| cause.to_string())?;
    formats::import(files, always_add, |files| {
        let paths = offer.paths(&files);
        if always_add || !supplied(&files).is_empty() {
            return add(files, &paths);
        }
        let names: Vec<_> = files.iter().map(|file| file.name.clone()).collect();
        open_files(files)?;
        // Images alone have joined the open scene, which keeps its ties to the disk.
        if !autosave::is_own() {
            names.iter().zip(paths).for_each(|(name, path)| disk::link(name, path.as_deref()));
        }
        clock().autoplay();
        Ok(())
    })
    .await
}

pub fn pick(folder: bool, always_add: bool) {
    attempt(async move { receive(host::pick_files(folder, MAX_BYTES).await, always_add).await });
}

pub fn watch_drops() {
    let dropped = |files: Promise| attempt(async { receive(JsFuture::from(files).await, false).await });
    host::watch_drops(MAX_BYTES, Closure::<dyn Fn(Promise)>::new(dropped).into_js_value());
}

fn files_changed() {
    if !is_text(&open_file()) {
        show(&main_file());
    }
    update::changed();
    crate::lesson::files_changed();
    autosave::files_changed();
}

pub fn create_file() {
    let names = names();
    let free = (1..).map(|number| format!("part{number}.iv")).find(|name| !names.contains(name));
    let name = free.unwrap_or_default();
    doc().insert_text(&name, "#Inventor V2.1 ascii\n\n".into());
    show(&name);
    files_changed();
}

pub fn set_main(name: &str) {
    doc().set_main(name);
    viewer::reset(None);
    show(name);
    files_changed();
}

pub fn rename(from: &str, to: &str) -> Result<(), String> {
    if to.is_empty() || names().iter().any(|name| name == to) {
        return Err(format!("{from} keeps its name, since the new one is empty or taken."));
    }
    doc().rename(from, to);
    if open_file() == from {
        show(to);
    }
    host::editor().forget(Some(from));
    files_changed();
    Ok(())
}

pub fn remove(name: &str) {
    if host::confirm(&format!("Remove {name} from this scene?")) {
        doc().remove(name);
        host::editor().forget(Some(name));
        files_changed();
    }
}

pub fn format() {
    if is_markdown(&open_file()) {
        return inform("Only scenes are formatted, and this is Markdown.");
    }
    let formatted = doc().text(&open_file()).map(|text| {
        syntax::format(text.as_str()).map(|formatted| Some(formatted).filter(|new| new != text.as_str()))
    });
    match formatted {
        Some(Ok(Some(text))) => host::editor().rewrite(&text),
        Some(Err(cause)) => {
            complain(format!("The text is not formatted while it has an error: {}", cause.message))
        }
        _ => inform("The text is already formatted."),
    }
}

pub fn download_file() {
    let name = open_file();
    if let Some(bytes) = doc().bytes(&name) {
        host::download(base_name(&name), &bytes);
    }
}

pub fn download_all() {
    let main = main_file();
    let stem = base_name(&main).split('.').next().unwrap_or_default();
    match with_files(archive::pack) {
        Ok(packed) => host::download(&format!("{stem}.zip"), &packed),
        Err(cause) => complain(cause),
    }
}
