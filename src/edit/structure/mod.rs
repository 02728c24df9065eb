//! Changes to the shape of the scene graph. Each keeps every `USE` meaning the node that it meant.

mod arrange;
mod effects;
mod hiding;
mod names;
mod pose;
mod rewrite;
mod search;
mod sharing;

pub use arrange::{
    Clip, add, addable, copy, delete, duplicate, group, move_node, paste_copy, paste_instance, place_for,
    reset_field,
};
pub(super) use effects::{slots_for, sources};
pub use hiding::{is_hidden, isolate, show_all, toggle_hidden};
pub(super) use names::Names;
pub use names::rename;
pub use search::{Found, search};
pub use sharing::{extract, instance_count, make_unique, suggested_name};

use super::Edit;
use crate::scene::{Path, Step};

/// Edits, and what to select once they are made.
#[derive(Clone, Debug, PartialEq)]
pub struct Revision {
    pub edits: Vec<Edit>,
    pub selection: Option<Path>,
}

pub type Revised = Result<Revision, super::Declined>;

fn revised(edits: Vec<Edit>, selection: Path) -> Revised {
    Ok(Revision { edits, selection: Some(selection) })
}

fn child_path(group: &Path, index: usize) -> Path {
    group.join(Step { field: None, index: index as u32, copy: 0 })
}
