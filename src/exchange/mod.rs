//! Workspaces outside the page's memory: share links, saved scenes, zip archives and other formats.

pub mod archive;
pub mod arrange;
pub mod bundle;
#[cfg(feature = "convert")]
pub mod convert;
pub mod embed;
pub mod format;
pub mod history;
pub mod hosted;
pub mod link;
mod manifest;
pub mod mirror;
mod obj_statements;
pub mod plain;
pub mod qr;
mod side_files;

use std::borrow::Cow;
use std::fmt;

pub use manifest::{Manifest, Playback};

/// The most bytes that the files of one workspace may hold together.
pub const MAX_BYTES: usize = 500 << 20;

/// A file of a workspace, with the bytes that it has on disk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File<'a> {
    /// Its path in the workspace, with `/` between the parts.
    pub name: String,
    pub bytes: Cow<'a, [u8]>,
}

impl<'a> File<'a> {
    pub fn new(name: impl Into<String>, bytes: impl Into<Cow<'a, [u8]>>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }
}

/// What a conversion or another job gives.
#[derive(Debug, Default)]
pub struct Output {
    pub files: Vec<File<'static>>,
    /// Whole sentences for the user.
    pub messages: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    CutLink,
    DamagedLink,
    DamagedManifest(String),
    NewerVersion,
    Archive(String),
    /// With the file's name and the cause.
    Unreadable(String, String),
    /// With the limit in bytes.
    TooLarge(usize),
    /// With the limit.
    TooManyFiles(usize),
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CutLink => write!(out, "This link was cut short. Ask for the whole link, or for the file."),
            Self::DamagedLink => write!(
                out,
                "This link is damaged: some of its characters were changed or lost. Ask for it again, or for the file."
            ),
            Self::DamagedManifest(cause) => write!(out, "The scene's list of files is damaged: {cause}."),
            Self::NewerVersion => {
                write!(out, "This scene comes from a newer ivlab. Reload the page to update.")
            }
            Self::Archive(cause) => write!(out, "The zip archive cannot be used: {cause}."),
            Self::Unreadable(name, cause) => write!(out, "{name} cannot be read: {cause}."),
            Self::TooLarge(limit) => write!(out, "The files hold more than the limit of {} MB.", limit >> 20),
            Self::TooManyFiles(limit) => write!(out, "There are more files than the limit of {limit}."),
        }
    }
}

impl std::error::Error for Error {}
