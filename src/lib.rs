//! Reads, draws and edits Open Inventor and VRML scenes.
//!
//! Start with [`Document`]. It holds a scene's files, and works out all that follows from their text and
//! the clock. [`Document::open`] reads one from the disk, with its includes and textures.
//!
//! # Measuring
//!
//! ```
//! use ivlab::Document;
//! use ivlab::glam::Vec3;
//!
//! let text = "#Inventor V2.1 ascii
//!     DEF wheel Cube { }
//!     Translation { translation 4 0 0 }
//!     USE wheel";
//! let mut document = Document::from_text("cart.iv", text);
//! assert_eq!(document.info().triangles, 24);
//!
//! let mut centres = Vec::new();
//! document.for_each_shape(|shape| centres.push(shape.world_matrix.transform_point3(Vec3::ZERO)));
//! assert_eq!(centres, [Vec3::ZERO, Vec3::new(4.0, 0.0, 0.0)]);
//! ```
//!
//! # Faults and edits
//!
//! Reading never fails on a fault in the text. It keeps what can be understood, and reports the rest.
//! The text is the only truth, so a scene is changed by editing it, and only what an edit touches is
//! worked out again.
//!
//! ```
//! let text = "#Inventor V2.1 ascii\nCube { widht 6 }";
//! let mut document = ivlab::Document::from_text("box.iv", text);
//! let fault = document.diagnostics().remove(0);
//! assert_eq!((fault.line, fault.column), (2, 8));
//! assert_eq!(fault.hint.as_deref(), Some("did you mean `width`?"));
//!
//! document.edit("box.iv", fault.span, "width");
//! assert!(document.diagnostics().is_empty());
//! assert_eq!(document.info().bounds.unwrap().max, [3.0, 1.0, 1.0]);
//! ```
//!
//! # Features
//!
//! With `default-features = false` the crate reads, measures, edits and writes Inventor, and needs no GPU.
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `render` | The module `render`, which draws through wgpu |
//! | `convert` | The module `exchange::convert`, for glTF, OBJ, STL and VRML |
//! | `solids` | Union, intersection and difference of meshes |
//! | `cli` (default) | Those three, and the command-line tool |
//!
//! # Threads and stack
//!
//! A document stays on the thread that made it. Reading and traversing are recursive, down to
//! [`syntax::MAX_DEPTH`] levels, so give strangers' files a thread with a large stack. The command-line
//! tool reserves 256 MB.

pub mod document;
pub mod edit;
pub mod exchange;
pub mod geometry;
#[cfg(feature = "convert")]
pub mod jobs;
pub mod overlay;
#[cfg(feature = "render")]
pub mod render;
pub mod scene;
pub mod schema;
pub mod syntax;
pub mod teach;
pub mod traverse;

pub use document::{Diagnostic, Document, Info, Shape};
/// The vectors and matrices of this crate's interface.
pub use glam;
