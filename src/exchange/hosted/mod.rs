//! A scene, a model or a lesson on a web server, with the files beside it. Nothing here fetches: a [`Crawl`] says
//! which addresses it wants, and is told what they hold.

mod failure;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

pub use failure::{Failure, vet};

use super::format::{Format, ending};
use super::{Error, File, MAX_BYTES, archive, arrange, side_files};
use crate::document::Document;
use crate::scene::{base_name, beside, folder};
use crate::teach::lesson::Lesson;

/// The most addresses that one scene may have tried.
pub const MAX_REQUESTS: usize = 2000;
/// Browsers keep this many connections to a server.
const AT_ONCE: usize = 6;
/// What is escaped in a file's name, so that no name can make a query or reach another server.
const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
/// An address stays readable as the value of `?src=`.
const IN_QUERY: &AsciiSet = &IN_PATH.remove(b':');

/// The query that opens an address.
pub fn query(url: &str) -> String {
    format!("?src={}", utf8_percent_encode(url, IN_QUERY))
}

/// The origin of an `http` or `https` address, and its path without the first slash.
fn split(url: &str) -> Option<(&str, &str)> {
    let url = url.split(['?', '#']).next()?;
    let rest = url.strip_prefix("https://").or(url.strip_prefix("http://"))?;
    let path = rest.find('/').map_or("", |slash| &rest[slash..]);
    Some((&url[..url.len() - path.len()], path.trim_start_matches('/')))
}

/// One address to fetch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub url: String,
    name: String,
}

/// Finds the files that a hosted file names, and those that they name, on its own server only.
/// Until the end, a file's name is its path on the server.
#[derive(Default)]
pub struct Crawl {
    origin: String,
    first: String,
    /// The first file's, if it has to be imported.
    format: Option<Format>,
    /// The names under which an OBJ model's material files are wanted.
    materials: BTreeSet<String>,
    files: BTreeMap<String, Vec<u8>>,
    /// For each file that is wanted, the names that are still to be tried, best first.
    wanted: Vec<VecDeque<String>>,
    /// The names that the server lacks, and those of a lesson's own scene blocks.
    passed: BTreeSet<String>,
    requests: usize,
    /// The bytes so far, unpacked.
    size: usize,
}

impl Crawl {
    /// Starts from the first file, and the address that it came from in the end.
    pub fn new(url: &str, bytes: Vec<u8>) -> Result<Self, Failure> {
        let (origin, path) = split(url).ok_or(Failure::NotWeb)?;
        if failure::is_web_page(&bytes) {
            return Err(Failure::WebPage);
        }
        let mut first = percent_decode_str(path).decode_utf8_lossy().into_owned();
        if base_name(&first).is_empty() {
            first += "scene.iv";
        }
        let mut crawl = Self { origin: origin.into(), first: first.clone(), ..Self::default() };
        if ending(&first) == "md" {
            crawl.read_lesson(&bytes)?;
        } else if !archive::is_zip(&bytes) {
            crawl.format = Format::of_foreign(&first, &bytes);
            crawl.read(&first, &bytes)?;
        }
        crawl.files.insert(first, bytes);
        Ok(crawl)
    }

    /// How many more bytes may be fetched.
    pub fn room(&self) -> usize {
        MAX_BYTES.saturating_sub(self.size)
    }

    /// What to fetch next, side by side. With nothing, the crawl is over.
    pub fn requests(&mut self) -> Result<Vec<Request>, Error> {
        self.wanted.retain_mut(|names| {
            names.retain(|name| !self.passed.contains(name));
            names.front().is_some_and(|name| !self.files.contains_key(name))
        });
        let names: BTreeSet<&String> = self.wanted.iter().filter_map(VecDeque::front).collect();
        if self.requests + names.len() > MAX_REQUESTS {
            return Err(Error::TooManyFiles(MAX_REQUESTS));
        }
        let request = |name: &String| Some(Request { url: self.url(name)?, name: name.clone() });
        let requests: Vec<_> = names.into_iter().take(AT_ONCE).filter_map(request).collect();
        self.requests += requests.len();
        Ok(requests)
    }

    /// Takes the answer to a request: `None` if there is no such file.
    pub fn receive(&mut self, request: Request, bytes: Option<Vec<u8>>) -> Result<(), Error> {
        // Some servers answer every unknown address with their front page.
        match bytes.filter(|bytes| !failure::is_web_page(bytes)) {
            Some(bytes) => {
                self.read(&request.name, &bytes)?;
                self.files.insert(request.name, bytes);
            }
            None => _ = self.passed.insert(request.name),
        }
        Ok(())
    }

    /// The files, named from the folder that holds them all, and the main one's name if it is known.
    pub fn finish(mut self) -> Result<(Option<String>, Vec<File<'static>>), Error> {
        let bytes = self.files.remove(&self.first).unwrap_or_default();
        if archive::is_zip(&bytes) {
            return Ok((None, arrange::gather(vec![File::new(self.first, bytes)])?));
        }
        let is_lesson = ending(&self.first) == "md";
        // Among other files, a lesson is known by its name.
        if is_lesson && !self.files.is_empty() && Lesson::find([&*self.first, ""]).is_none() {
            self.first.insert_str(self.first.len() - ".md".len(), ".lesson");
        }
        let is_relative = |name: &str| !name.starts_with('/') && split(name).is_none();
        let mut top = folder(&self.first);
        while self.files.keys().any(|name| is_relative(name) && !name.starts_with(top)) {
            top = folder(&top[..top.len() - 1]);
        }
        let shortened = |name: &str| name.strip_prefix(top).unwrap_or(name).to_owned();
        let mut files = vec![File::new(shortened(&self.first), bytes)];
        files.extend(self.files.into_iter().map(|(name, bytes)| File::new(shortened(&name), bytes)));
        Ok(((!is_lesson).then(|| files[0].name.clone()), files))
    }

    /// `None` for a name that is not on this server.
    fn url(&self, name: &str) -> Option<String> {
        match split(name) {
            Some((origin, _)) => (origin == self.origin).then(|| name.into()),
            None if name.contains("://") || name.split('/').any(|part| part == "..") => None,
            None => {
                let path = utf8_percent_encode(name.trim_start_matches('/'), IN_PATH);
                Some(format!("{}/{path}", self.origin))
            }
        }
    }

    fn want(&mut self, names: impl IntoIterator<Item = String>) {
        let names = names.into_iter().filter(|name| self.url(name).is_some()).collect();
        self.wanted.push(names);
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Error> {
        self.size += bytes;
        if self.size > MAX_BYTES { Err(Error::TooLarge(MAX_BYTES)) } else { Ok(()) }
    }

    fn read(&mut self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let Some(format) = self.format else { return self.read_scene(name, bytes) };
        let is_first = name == self.first;
        let named = match format {
            Format::Gltf if is_first => side_files::of_gltf(bytes),
            Format::Obj if is_first => side_files::of_obj(bytes),
            _ if self.materials.contains(name) => side_files::of_mtl(bytes),
            _ => Vec::new(),
        };
        for written in named.iter().map(|written| written.replace('\\', "/")).collect::<BTreeSet<_>>() {
            // A path that was made on another computer often names a file that now lies beside the model.
            let forms = [&written, base_name(&written)];
            let places: Vec<String> =
                forms.iter().flat_map(|form| [name, &self.first].map(|from| beside(from, form))).collect();
            if format == Format::Obj && is_first {
                self.materials.extend(places.clone());
            }
            self.want(places);
        }
        self.spend(bytes.len())
    }

    /// Each file is read alone. In a whole workspace, a file of the same name in another folder would
    /// stand in for one that has not been fetched yet.
    fn read_scene(&mut self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let mut document = Document::unshaded();
        // Going on after a failure would let a server have any number of gzip bombs unpacked.
        let inserted = document.insert(name, bytes.to_vec());
        inserted.map_err(|cause| Error::Unreadable(base_name(name).into(), cause.to_string()))?;
        self.spend(document.text(name).map_or(0, |text| text.as_str().len()).max(bytes.len()))?;
        let top = folder(&self.first).to_owned();
        let scene = document.scene();
        for places in &scene.sought {
            // A name that is not beside its own file is looked for beside the first.
            let moved = |place: &String| Some(top.clone() + place.strip_prefix(folder(name))?);
            self.want(places.iter().flat_map(|place| [Some(place.clone()), moved(place)]).flatten());
        }
        for missing in scene.missing.iter().filter(|missing| missing.remote) {
            self.want(missing.candidates.clone());
        }
        Ok(())
    }

    fn read_lesson(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let top = folder(&self.first).to_owned();
        let lesson = Lesson::read(base_name(&self.first), &String::from_utf8_lossy(bytes), []);
        for name in &lesson.missing {
            self.want([top.clone() + name]);
        }
        for (name, bytes) in &lesson.files {
            self.passed.insert(top.clone() + name);
            self.read_scene(&(top.clone() + name), bytes)?;
        }
        Ok(())
    }
}
