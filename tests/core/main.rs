//! Integration tests, in one binary because linking is slow.

mod animation;
mod examples;
mod formats;
mod node_page;
mod nurbs;
#[cfg(feature = "render")]
mod render;
mod text;
#[cfg(feature = "cli")]
mod cli;
mod editing;
mod files;
mod meaning;
mod reading;
#[cfg(feature = "render")]
mod render;
mod selecting;
mod support;
