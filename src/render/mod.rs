//! A draw list to pixels, with the same code on WebGPU, WebGL2 and native back ends.
//!
//! `docs/rendering.md` describes the method.

mod cache;
mod draws;
mod fragments;
mod frame;
mod gpu;
#[cfg(not(target_arch = "wasm32"))]
pub mod headless;
mod looks;
mod meshes;
mod outline;
mod pipelines;
mod plan;
mod renderer;
mod table;
mod textures;
mod vertices;
mod view;
mod visible;

pub use gpu::{Gpu, GpuError};
pub use renderer::{FrameStats, Renderer};
pub use view::View;
