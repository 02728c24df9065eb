//! Binary Inventor: the nodes and fields of the ASCII form, as big-endian words and counted strings.

mod input;
mod read;
mod room;
mod values;
mod write;

pub use read::{Binary, read};
pub use write::write;

/// In the word that follows a type's name, from version 2.1 on.
const IS_ENGINE: u32 = 1;
const IS_GROUP: u32 = 2;
/// In the count of a node's fields, from version 2.1 on: their descriptions come first.
const DESCRIBED: u32 = 1 << 14;
/// In the word that follows a field's value.
const IGNORED: u32 = 1;
const CONNECTED: u32 = 2;
const DEFAULT: u32 = 4;

use crate::schema::Element;

/// Whether each number takes eight bytes.
fn is_double(element: Element) -> bool {
    matches!(element, Element::Double | Element::Time | Element::Vec2d | Element::Vec3d | Element::Vec4d)
}
