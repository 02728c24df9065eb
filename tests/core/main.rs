//! Integration tests, in one binary because linking is slow.

mod animation;
mod assist;
mod canvas;
#[cfg(feature = "cli")]
mod cli;
mod drafts;
mod editing;
mod examples;
#[cfg(feature = "convert")]
mod exchange;
mod fidelity;
mod files;
mod formats;
mod fuzzed;
mod grading;
mod history;
mod layers;
mod lessons;
#[cfg(feature = "cli")]
mod library;
#[cfg(feature = "convert")]
mod limits;
mod meaning;
mod model;
mod node_page;
mod nurbs;
#[cfg(all(unix, feature = "cli"))]
mod output;
mod pasted;
mod playing;
mod reading;
#[cfg(feature = "render")]
mod render;
mod selecting;
mod sharing;
mod structure;
mod support;
mod teaching;
mod text;
#[cfg(feature = "cli")]
mod view;
mod vrml;
