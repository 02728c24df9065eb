//! The types of fields: `SFVec3f`, `MFInt32` and the rest.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldType {
    pub element: Element,
    /// Whether it holds a list.
    pub many: bool,
}

/// What an element is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Float,
    Int,
    Text,
    Node,
    Nothing,
}

macro_rules! elements {
    ($($name:ident: $scalar:ident * $arity:literal,)*) => {
        /// The part of a field type's name that follows `SF` or `MF`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Element { $($name,)* }

        const ELEMENTS: &[(Element, &str, Scalar, usize)] =
            &[$((Element::$name, stringify!($name), Scalar::$scalar, $arity),)*];
    };
}

elements! {
    Float: Float * 1, Double: Float * 1, Time: Float * 1,
    Vec2f: Float * 2, Vec3f: Float * 3, Vec4f: Float * 4,
    Vec2d: Float * 2, Vec3d: Float * 3, Vec4d: Float * 4,
    Color: Float * 3, ColorRGBA: Float * 4, Rotation: Float * 4, Plane: Float * 4,
    Matrix: Float * 16, Box2f: Float * 4, Box3f: Float * 6,
    Int32: Int * 1, UInt32: Int * 1, Short: Int * 1, UShort: Int * 1,
    Vec2s: Int * 2, Vec3s: Int * 3, Vec4s: Int * 4,
    Vec2i32: Int * 2, Vec3i32: Int * 3, Vec4i32: Int * 4,
    Bool: Int * 1, Enum: Int * 1, BitMask: Int * 1,
    Image: Int * 3, Image3: Int * 4,
    String: Text * 1, Name: Text * 1,
    Node: Node * 1, Path: Node * 1, Engine: Node * 1,
    Trigger: Nothing * 1, Typed: Nothing * 1,
}

impl Element {
    #[inline]
    pub fn scalar(self) -> Scalar {
        ELEMENTS[self as usize].2
    }

    /// How many scalars make one element. For an image, how many come before its pixels.
    #[inline]
    pub fn arity(self) -> usize {
        ELEMENTS[self as usize].3
    }
}

impl FieldType {
    pub const fn single(element: Element) -> Self {
        Self { element, many: false }
    }

    pub const fn list(element: Element) -> Self {
        Self { element, many: true }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        ELEMENTS.iter().flat_map(|row| [Self::single(row.0), Self::list(row.0)])
    }

    /// Accepts the `So` prefix, and the `Long` types of versions before 2.1.
    pub fn named(name: &str) -> Option<Self> {
        let (count, element) = name.strip_prefix("So").unwrap_or(name).split_at_checked(2)?;
        let element = match element {
            "Long" => Element::Int32,
            "ULong" => Element::UInt32,
            "Typed" => return None,
            _ => ELEMENTS.iter().find(|row| row.1 == element)?.0,
        };
        matches!(count, "SF" | "MF").then_some(Self { element, many: count == "MF" })
    }
}

impl fmt::Display for FieldType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.many { "MF" } else { "SF" }, ELEMENTS[self.element as usize].1)
    }
}
