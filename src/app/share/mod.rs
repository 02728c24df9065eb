//! How scenes reach other people, and come from them.

pub mod dialog;
pub mod gallery;
