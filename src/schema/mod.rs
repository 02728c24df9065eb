//! Node, engine and field types. The table itself is `nodes.txt`.

mod field_type;

pub use field_type::{Element, FieldType, Scalar};

include!(concat!(env!("OUT_DIR"), "/table.rs"));

/// A field's name. Numbers past the schema's own stand for names that one node declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Field(u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Grouping,
    Shape,
    Transformation,
    Property,
    Light,
    Camera,
    Kit,
    Engine,
    Other,
}

/// One row of the table, whose header explains the flags.
#[derive(Debug)]
pub struct NodeType {
    pub kind: Kind,
    pub name: &'static str,
    /// The type itself, or the one that it is an alias of.
    pub behaviour: Kind,
    pub category: Category,
    pub inert: bool,
    pub coin: bool,
    pub open: bool,
    pub internal: bool,
    pub vrml: bool,
    pub help: &'static str,
    /// Inherited fields come first.
    pub fields: &'static [FieldSpec],
}

#[derive(Debug)]
pub struct FieldSpec {
    pub field: Field,
    pub name: &'static str,
    pub ty: FieldType,
    pub role: Role,
    pub default: Constant,
    /// The default as a file would write it.
    pub default_text: &'static str,
    /// The words of an enum or bit mask.
    pub choices: &'static [(&'static str, i32)],
    pub help: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// An engine's result.
    Output,
    /// From a version before 2.1.
    Old,
}

#[derive(Clone, Copy, Debug)]
pub enum Constant {
    None,
    Floats(&'static [f32]),
    Ints(&'static [i32]),
    Text(&'static str),
}

impl Kind {
    /// The type with this name, which may carry the C++ class's `So` prefix.
    pub fn named(name: &str) -> Option<Self> {
        kind_named(name.as_bytes()).or_else(|| kind_named(name.strip_prefix("So")?.as_bytes()))
    }

    /// The type that a VRML97 file means by this name.
    #[inline]
    pub fn vrml_named(name: &str) -> Option<Self> {
        vrml_kind_named(name.as_bytes())
    }

    /// The name as a VRML97 file writes it.
    pub fn vrml_name(self) -> &'static str {
        self.name().strip_prefix("VRML").unwrap_or(self.name())
    }

    /// The field in which a VRML97 group writes its children.
    #[inline]
    pub fn child_field(self) -> Option<Field> {
        let spec = self.spec();
        (spec.vrml && spec.category == Category::Grouping).then(|| spec.fields[0].field)
    }

    /// Whether it stands among nodes without being one.
    #[inline]
    pub fn is_statement(self) -> bool {
        matches!(self, Self::ROUTE | Self::PROTO | Self::EXTERNPROTO)
    }

    /// Every type that a file can name.
    pub fn all() -> impl Iterator<Item = &'static NodeType> + Clone {
        TYPES.iter().filter(|ty| !ty.internal)
    }

    #[inline]
    pub fn spec(self) -> &'static NodeType {
        &TYPES[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.spec().name
    }

    /// A field that a file can set.
    #[inline]
    pub fn field(self, field: Field) -> Option<&'static FieldSpec> {
        self.spec().fields.iter().find(|spec| spec.field == field && spec.role != Role::Output)
    }

    /// A field that a file can set.
    #[inline]
    pub fn field_named(self, name: &str) -> Option<&'static FieldSpec> {
        self.spec().fields.iter().find(|spec| spec.name == name && spec.role != Role::Output)
    }

    pub fn output_named(self, name: &str) -> Option<&'static FieldSpec> {
        self.spec().fields.iter().find(|spec| spec.name == name && spec.role == Role::Output)
    }
}

impl Field {
    /// How many names of its own one node can declare.
    pub const MAX_DECLARED: usize = 4096;

    pub fn named(name: &str) -> Option<Self> {
        FIELD_NAMES.binary_search(&name).ok().map(|index| Self(index as u16))
    }

    /// The name of a node's declaration number `index`, when the schema has no such name.
    pub fn declared(index: usize) -> Self {
        Self((FIELD_NAMES.len() + index.min(Self::MAX_DECLARED)) as u16)
    }

    /// `None` for a declared name, which its node knows.
    pub fn as_str(self) -> Option<&'static str> {
        FIELD_NAMES.get(usize::from(self.0)).copied()
    }

    pub fn number(self) -> u16 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_default_fits_its_type() {
        for ty in Kind::all() {
            for spec in ty.fields {
                let (scalar, count) = match spec.default {
                    Constant::None => continue,
                    Constant::Floats(values) => (Scalar::Float, values.len()),
                    Constant::Ints(values) => (Scalar::Int, values.len()),
                    Constant::Text(_) => (Scalar::Text, 1),
                };
                assert_eq!(scalar, spec.ty.element.scalar(), "{}.{}", ty.name, spec.name);
                let arity = spec.ty.element.arity();
                assert!(count == arity || (spec.ty.many && count % arity == 0), "{}.{}", ty.name, spec.name);
            }
        }
    }

    #[test]
    fn names_resolve_with_or_without_the_class_prefix() {
        assert_eq!(Kind::named("SoCube"), Some(Kind::Cube));
        assert_eq!(Kind::named("Root"), None);
        assert_eq!(Kind::TrackballManip.spec().behaviour, Kind::Transform);
        assert_eq!(Field::named("diffuseColor"), Some(Field::diffuseColor));
    }
}
