//! What stands in for a link that is too long: a zip archive of the files, with the manifest among them.

use super::{Error, File, Manifest, archive};

/// The name of the manifest in the archive.
pub const MANIFEST: &str = "ivlab-view.json";

pub fn pack(manifest: &Manifest, files: &[File]) -> Result<Vec<u8>, Error> {
    let others = files.iter().filter(|file| file.name != MANIFEST);
    let mut all: Vec<_> = others.map(|file| File::new(&file.name, &*file.bytes)).collect();
    all.push(File::new(MANIFEST, manifest.to_json().into_bytes()));
    archive::pack(&all)
}

/// Takes the manifest out of unpacked files. One that cannot be read stays, as an ordinary file.
pub fn take_manifest(files: &mut Vec<File>) -> Option<Manifest> {
    let index = files.iter().position(|file| file.name == MANIFEST)?;
    let manifest = Manifest::from_json(&files[index].bytes).ok()?;
    files.remove(index);
    Some(manifest)
}
