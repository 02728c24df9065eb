//! Integration tests, in one binary because linking is slow.

#[cfg(feature = "render")]
mod render;
