//! Text to a tree with spans and diagnostics, and back. Nothing here knows what a scene means.

mod array;
pub mod binary;
mod change;
mod encoding;
mod fields;
mod format;
mod getters;
mod header;
mod highlight;
mod hints;
mod layout;
mod lexer;
mod note;
pub(crate) mod old;
mod parsed;
mod parser;
mod portable;
mod recovery;
mod reuse;
mod size;
mod slips;
mod text;
mod tree;
mod unlisted;
mod value;
mod values;
mod vrml;
mod write;

pub use change::Change;
pub use encoding::{
    ByteOrderMark, Encoding, ImportError, Imported, escaped_byte, export, import, import_within, is_packed,
    undecodable,
};
pub use format::format;
pub use getters::axis_angle;
pub use header::{Dialect, emptiness};
pub use highlight::{Highlight, head_len, highlight};
pub use hints::{did_you_mean, quote};
pub(crate) use lexer::{Lexer, Token};
pub use note::{Note, Severity};
pub use parsed::Tree;
pub use portable::{Overrides, Portable, portable};
pub use size::least_size;
pub use slips::{Slip, explain};
pub use text::Text;
pub use tree::{Binding, Child, Declaration, Entry, Extra, Flags, Node, NodeId};
pub use value::{Connection, Numbers, Value};
pub(crate) use write::push_quoted;
pub use write::write;

/// The longest text that is read, in bytes.
pub const MAX_TEXT: usize = 512 << 20;
/// The deepest nesting that is read, counted through `USE` and included files. Not much more fits
/// into a browser's stack.
pub const MAX_DEPTH: usize = 1100;
