//! Handles that move, turn and stretch the selection, by changing numbers in the text.
//!
//! A [`Rig`] is the chain of transforms that belong to the selection alone. It gives [`Handle`]s
//! for a tool and a view, each with a *site*: the node that it changes, or the place for a new one.
//! A [`Drag`] turns the pointer into amounts in the space around that site, and those into edits.
//! The pointer is met with the images of that space's vectors, so the parents may be any matrix.

mod boxes;
mod drag;
mod figure;
mod handles;
mod light;
mod pose;
mod rig;
mod site;

pub use drag::{Drag, Snap};
pub use figure::{Handle, Tint, handle_at};
pub use light::{Lamp, lamps};
pub(super) use pose::spelt_rotation;
pub use rig::Rig;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Move,
    Rotate,
    Scale,
    /// Moves a Transform's `center`, and keeps the picture.
    Pivot,
    Trackball,
    TabBox,
    Jack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axes {
    /// The selection's own, with all its transforms.
    Local,
    /// Those in force before its transforms.
    Parent,
    World,
}
