//! Integration tests, in one binary because linking is slow.

mod animation;
mod examples;
mod formats;
mod node_page;
mod nurbs;
#[cfg(feature = "render")]
mod render;
mod text;
