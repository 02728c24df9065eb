//! Chooses a known type to stand in for an unknown one.

use crate::schema::{Field, Kind};
use crate::syntax::{Node, Value};

/// The type that an unknown node is drawn as, unless it has an `alternateRep`.
pub(super) fn stand_in(node: &Node) -> Option<Kind> {
    if node.kind != Kind::Unknown || node.has(Field::alternateRep) {
        return None;
    }
    match node.field_named("isA") {
        Some(is_a) => node.texts(is_a).into_iter().find_map(Kind::named),
        None => evident_parent(node),
    }
}

/// The group or shape that an extension plainly derives from, as those that FreeCAD writes do.
fn evident_parent(node: &Node) -> Option<Kind> {
    let (name, declared) = (node.type_name(), node.declarations());
    let has_fields_of = |kind: Kind| {
        let is_declared = |field, ty| declared.iter().any(|own| own.field == field && own.ty == ty);
        !declared.is_empty() && kind.spec().fields.iter().all(|spec| is_declared(spec.field, spec.ty))
    };
    let shapes = [Kind::IndexedFaceSet, Kind::IndexedLineSet, Kind::FaceSet, Kind::LineSet, Kind::PointSet];
    let is_named_as = |kind: Kind| name.ends_with(kind.name().trim_start_matches("Indexed"));
    if has_fields_of(Kind::Separator) || (node.is_described() && is_named_as(Kind::Selection)) {
        return Some(Kind::Separator);
    }
    shapes.into_iter().find(|&kind| is_named_as(kind) && has_fields_of(kind))
}

/// Makes an unknown node one of `kind`. Its enums were read as words, since their values were unknown.
pub(super) fn recast(node: &mut Node, kind: Kind) {
    node.kind = kind;
    for entry in &mut node.entries {
        if let (Value::Texts(words), Some(spec)) = (&entry.value, kind.field(entry.field))
            && !spec.choices.is_empty()
        {
            let chosen = spec
                .choices
                .iter()
                .filter(|choice| words.iter().any(|text| text.split(" | ").any(|word| word == choice.0)));
            entry.value = Value::Ints([chosen.fold(0, |mask, choice| mask | choice.1)][..].into());
        }
    }
}
