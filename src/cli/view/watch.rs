//! Follows a scene's files on the disk, and publishes each finished state of them.
//!
//! It looks at the files by name, many times a second. Unlike a system's notifications, that also sees
//! a file that is replaced, one in a folder that does not exist yet, and one on a network disk.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use ivlab::document::Document;
use ivlab::exchange::File;
use ivlab::exchange::arrange::base_name;
use ivlab::exchange::format::stem;
use ivlab::exchange::mirror::{LISTING_ADDRESS, Listing, file_address};

use crate::foreign::Input;
use crate::{open, report};

const TICK: Duration = Duration::from_millis(40);
/// Changed files are read once they have rested this long, or have gone on changing for `RESTLESS`.
const REST: Duration = Duration::from_millis(80);
const RESTLESS: Duration = Duration::from_millis(400);
/// What looks half written is shown only after this long a rest, or after `ENDLESS` of changes.
const LONG_REST: Duration = Duration::from_secs(1);
const ENDLESS: Duration = Duration::from_secs(5);

/// All that the server may give out about the scene, by address.
#[derive(Clone, Default)]
pub struct Published(Arc<Mutex<HashMap<String, Arc<[u8]>>>>);

impl Published {
    pub fn get(&self, address: &str) -> Option<Arc<[u8]>> {
        self.lock().get(address).cloned()
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<String, Arc<[u8]>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Differs once a file has been written to or replaced. `None` where there is no file.
type Stamp = Option<(u64, Option<SystemTime>, [i64; 3])>;

fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok()?;
    // A copy can keep the size and the time of writing, but not these.
    #[cfg(unix)]
    let identity = {
        use std::os::unix::fs::MetadataExt;
        [file.ino() as i64, file.ctime(), file.ctime_nsec()]
    };
    #[cfg(not(unix))]
    let identity = [0; 3];
    Some((file.len(), file.modified().ok(), identity))
}

/// One reading of the scene.
struct Reading {
    /// The main one first, and then the scenes that it includes and the images that it shows.
    files: Vec<File<'static>>,
    /// Whether it has errors, or lacks what it had before.
    looks_unfinished: bool,
    failures: Vec<String>,
}

pub struct Watcher {
    path: PathBuf,
    /// Where the scene's own names lead from.
    folder: PathBuf,
    /// What came from a pipe, which cannot be read again.
    piped: Option<Vec<File<'static>>>,
    /// Each place where the scene has or seeks a file, as it was before the last reading.
    stamps: BTreeMap<PathBuf, Stamp>,
    listing: Listing,
    last_revision: u64,
    failures: Vec<String>,
    published: Published,
}

impl Watcher {
    pub fn start(path: &Path) -> Result<Self, String> {
        let is_pipe = path == Path::new("-") || path.metadata().is_ok_and(|file| !file.is_file());
        let piped = is_pipe.then(|| input(path, "stdin.iv")).transpose()?.map(|input| input.files);
        let mut watcher = Self {
            path: path.into(),
            folder: path.parent().filter(|_| !is_pipe).map(PathBuf::from).unwrap_or_default(),
            piped,
            stamps: (!is_pipe).then(|| (path.into(), stamp(path))).into_iter().collect(),
            listing: Listing::default(),
            last_revision: 0,
            failures: Vec::new(),
            published: Published::default(),
        };
        let reading = watcher.read()?;
        watcher.publish(Ok(reading));
        Ok(watcher)
    }

    pub fn published(&self) -> Published {
        self.published.clone()
    }

    pub fn follow(mut self) -> ! {
        loop {
            while !self.look() {}
            let first_change = Instant::now();
            let (mut last_change, mut last_reading) = (first_change, first_change);
            // An unfinished reading, while it is up to date.
            let mut held = None;
            let reading = loop {
                if self.look() {
                    (last_change, held) = (Instant::now(), None);
                }
                if held.is_none() && (last_change.elapsed() >= REST || last_reading.elapsed() >= RESTLESS) {
                    let reading = self.read();
                    if reading.as_ref().is_ok_and(|reading| !reading.looks_unfinished) {
                        break reading;
                    }
                    (held, last_reading) = (Some(reading), Instant::now());
                }
                let is_overdue = last_change.elapsed() >= LONG_REST || first_change.elapsed() >= ENDLESS;
                if let Some(reading) = held.take_if(|_| is_overdue) {
                    break reading;
                }
            };
            self.publish(reading);
        }
    }

    /// Waits a moment, and tells whether a file has changed since the last look.
    fn look(&mut self) -> bool {
        std::thread::sleep(TICK);
        let mut has_changed = false;
        for (path, old) in &mut self.stamps {
            let new = stamp(path);
            has_changed |= std::mem::replace(old, new) != new;
        }
        has_changed
    }

    fn read(&mut self) -> Result<Reading, String> {
        let mut places = BTreeSet::new();
        let files = match &self.piped {
            Some(files) => files.clone(),
            None => {
                let input = input(&self.path, base_name(&open::name_of(&self.path)))?;
                places.extend(input.imported_from.into_iter().chain([self.path.clone()]));
                input.files
            }
        };
        let (mut document, search) = open::open_in(&self.folder, files, Document::unshaded())?;
        places.extend(search.places);
        // A place that is new here counts as empty, so a change to it during this reading is not missed.
        let old = |place: PathBuf| (place.clone(), self.stamps.get(&place).copied().flatten());
        self.stamps = places.into_iter().map(old).collect();

        let scene = document.scene();
        let names = scene.files.iter().chain(scene.images.keys());
        let files: Vec<File> =
            names.filter_map(|name| Some(File::new(&**name, document.bytes(name)?.into_owned()))).collect();
        let has_errors = scene.files.iter().any(|name| {
            document.tree(name).is_some_and(|tree| tree.error_count() > 0 || tree.root.children.is_empty())
        });
        let has_lost = self.listing.revisions.keys().any(|name| {
            self.stamps.contains_key(&self.folder.join(name)) && files.iter().all(|file| file.name != *name)
        });
        Ok(Reading { files, looks_unfinished: has_errors || has_lost, failures: search.failures })
    }

    fn publish(&mut self, reading: Result<Reading, String>) {
        let mut published = self.published.lock();
        self.listing.trouble = reading.as_ref().err().cloned();
        let failures = match reading {
            Ok(Reading { files, failures, .. }) => {
                let (mut old, old_revisions) =
                    (std::mem::take(&mut *published), std::mem::take(&mut self.listing.revisions));
                self.listing.main = files.first().map(|file| file.name.clone()).unwrap_or_default();
                for File { name, bytes } in files {
                    let is_same = |&revision: &u64| {
                        old.remove(&file_address(revision)).is_some_and(|old| *old == *bytes)
                    };
                    let revision = old_revisions.get(&name).copied().filter(is_same).unwrap_or_else(|| {
                        self.last_revision += 1;
                        self.last_revision
                    });
                    published.insert(file_address(revision), bytes.into());
                    self.listing.revisions.insert(name, revision);
                }
                failures
            }
            Err(message) => vec![message],
        };
        published
            .insert(LISTING_ADDRESS.into(), serde_json::to_vec(&self.listing).unwrap_or_default().into());
        failures.iter().filter(|new| !self.failures.contains(new)).for_each(|new| report::failure(new));
        self.failures = failures;
    }
}

/// Reads or imports a file under a bare name, so that the page learns nothing of the folders above it.
fn input(path: &Path, name: &str) -> Result<Input, String> {
    let mut input = Input::read(path, Path::new(&format!("{}.iv", stem(name))))?;
    if input.imported_from.is_empty() {
        input.files[0].name = name.into();
    }
    Ok(input)
}
