//! The playground's own files.
//!
//! `./dev build` passes `--cfg built_in_site` for this binary alone. A cargo feature or a build script
//! would have the library compiled again as well.
#![allow(unexpected_cfgs)]

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use ivlab::exchange::{MAX_BYTES, archive};

/// A zip archive, which only `ivlab view` brings into memory.
#[cfg(built_in_site)]
const BUILT_IN: Option<&[u8]> = Some(include_bytes!(env!("IVLAB_SITE_ZIP")));
#[cfg(not(built_in_site))]
const BUILT_IN: Option<&[u8]> = None;

const NO_SITE: &str = "this ivlab was built without the playground, as `cargo install` does. To get it, \
    take the ivlab of a release archive, or run `./dev install` in a clone of the repository. \
    `--site FOLDER` also takes it from an archive's folder `site`";

/// Tells the page to ask the server for its scene.
const MARK: &str = r#"<meta name="ivlab-view">"#;

/// The files by their addresses, relative to the page's own, which is the empty one.
pub type Site = HashMap<String, Arc<[u8]>>;

pub fn load(folder: Option<&Path>) -> Result<Site, String> {
    let mut site = Site::new();
    match (folder, BUILT_IN) {
        (Some(folder), _) if !folder.join("index.html").is_file() => {}
        (Some(folder), _) => read_folder(folder, "", &mut site)
            .map_err(|error| format!("cannot read {}: {error}", folder.display()))?,
        (None, Some(packed)) => {
            let files = archive::unpack(packed, MAX_BYTES).map_err(|error| error.to_string())?;
            site.extend(files.into_iter().map(|file| (file.name, file.bytes.into())));
        }
        (None, None) => return Err(NO_SITE.into()),
    }
    let page = site.remove("index.html").ok_or("the folder after --site has no index.html")?;
    let page = String::from_utf8_lossy(&page).replacen("</head>", &format!("{MARK}</head>"), 1);
    site.insert(String::new(), page.into_bytes().into());
    Ok(site)
}

/// Links are left out, so that nothing outside the folder comes in.
fn read_folder(folder: &Path, prefix: &str, site: &mut Site) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        let (name, kind) = (format!("{prefix}{}", entry.file_name().display()), entry.file_type()?);
        if kind.is_dir() {
            read_folder(&entry.path(), &format!("{name}/"), site)?;
        } else if kind.is_file() {
            site.insert(name, std::fs::read(entry.path())?.into());
        }
    }
    Ok(())
}
