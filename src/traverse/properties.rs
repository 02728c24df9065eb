//! Which slots of the state each property node sets.

use super::state::{Slot, State};
use crate::schema::{Field, Kind};
use crate::syntax::{Flags, Node, Value};

/// The slots that a type sets, and from which fields.
pub fn slots_of(kind: Kind) -> &'static [(Slot, Field)] {
    use {Field as F, Slot as S};
    match kind.spec().behaviour {
        Kind::Material => &[
            (S::Ambient, F::ambientColor),
            (S::Diffuse, F::diffuseColor),
            (S::Specular, F::specularColor),
            (S::Emissive, F::emissiveColor),
            (S::Shininess, F::shininess),
            (S::Transparency, F::transparency),
        ],
        Kind::BaseColor => &[(S::Diffuse, F::rgb)],
        Kind::PackedColor => &[(S::Diffuse, F::orderedRGBA), (S::Transparency, F::orderedRGBA)],
        Kind::MaterialBinding => &[(S::MaterialBinding, F::value)],
        Kind::Coordinate3 | Kind::Coordinate4 => &[(S::Coordinates, F::point)],
        Kind::Normal => &[(S::Normals, F::vector)],
        Kind::NormalBinding => &[(S::NormalBinding, F::value)],
        Kind::TextureCoordinate2
        | Kind::TextureCoordinate3
        | Kind::TextureCoordinateDefault
        | Kind::TextureCoordinateEnvironment
        | Kind::TextureCoordinatePlane => &[(S::TextureCoordinates, F::point)],
        Kind::TextureCoordinateBinding => &[(S::TextureBinding, F::value)],
        Kind::Texture2 => &[(S::Texture, F::image)],
        Kind::TextureUnit => &[(S::TextureUnit, F::unit)],
        Kind::LightModel => &[(S::LightModel, F::model)],
        Kind::Environment => &[(S::Environment, F::ambientIntensity)],
        Kind::DrawStyle => &[
            (S::Style, F::style),
            (S::PointSize, F::pointSize),
            (S::LineWidth, F::lineWidth),
            (S::LinePattern, F::linePattern),
        ],
        Kind::ShapeHints => &[
            (S::VertexOrdering, F::vertexOrdering),
            (S::ShapeType, F::shapeType),
            (S::CreaseAngle, F::creaseAngle),
        ],
        Kind::Complexity => &[
            (S::ComplexityType, F::r#type),
            (S::Complexity, F::value),
            (S::TextureQuality, F::textureQuality),
        ],
        Kind::Font | Kind::FontStyle => &[(S::FontName, F::name), (S::FontSize, F::size)],
        Kind::ProfileCoordinate2 | Kind::ProfileCoordinate3 => &[(S::ProfileCoordinates, F::point)],
        Kind::PickStyle => &[(S::PickStyle, F::style)],
        Kind::PolygonOffset => &[(S::PolygonOffset, F::on)],
        Kind::VRMLMaterial => &[
            (S::Ambient, F::ambientIntensity),
            (S::Diffuse, F::diffuseColor),
            (S::Specular, F::specularColor),
            (S::Emissive, F::emissiveColor),
            (S::Shininess, F::shininess),
            (S::Transparency, F::transparency),
        ],
        Kind::VRMLColor => &[(S::Diffuse, F::color)],
        Kind::VRMLCoordinate => &[(S::Coordinates, F::point)],
        Kind::VRMLNormal => &[(S::Normals, F::vector)],
        Kind::VRMLTextureCoordinate => &[(S::TextureCoordinates, F::point)],
        Kind::VRMLImageTexture | Kind::VRMLPixelTexture => &[(S::Texture, F::image)],
        Kind::VRMLFontStyle => &[(S::FontName, F::family), (S::FontSize, F::size)],
        Kind::VRMLFog => &[(S::Environment, F::visibilityRange)],
        _ => &[],
    }
}

#[inline]
pub(super) fn apply<'a>(node: &'a Node, state: &mut State<'a>) {
    match node.kind {
        Kind::Material => return material(node, state),
        Kind::VertexProperty => return vertex_property(node, state),
        Kind::PackedColor if node.has(Field::rgba) => {
            return [Slot::Diffuse, Slot::Transparency]
                .into_iter()
                .for_each(|slot| state.set(slot, node, Field::rgba));
        }
        Kind::LinearProfile | Kind::NurbsProfile => {
            return state.gather(Slot::Profiles, node, node.choice(Field::linkage) == "START_FIRST");
        }
        Kind::ClipPlane | Kind::ClipPlaneManip if node.bool(Field::on) && !node.is_ignored(Field::plane) => {
            return state.gather(Slot::ClipPlanes, node, false);
        }
        Kind::Texture2Transform | Kind::Texture3Transform | Kind::TextureMatrixTransform
            if first_unit(state) =>
        {
            return state.gather(Slot::TextureTransforms, node, false);
        }
        _ => {}
    }
    for &(slot, field) in slots_of(node.kind) {
        let other_unit = matches!(slot, Slot::Texture | Slot::TextureCoordinates) && !first_unit(state);
        if !node.is_ignored(field) && !other_unit {
            state.set(slot, node, field);
        }
    }
}

/// Coin3D can layer several textures. Only the first is drawn.
fn first_unit(state: &State) -> bool {
    state.int(Slot::TextureUnit) == 0
}

#[inline]
fn material<'a>(node: &'a Node, state: &mut State<'a>) {
    let unusual = |entry: &crate::syntax::Entry| {
        entry.ignored || matches!(&entry.value, Value::Floats(values) if values.is_empty())
    };
    let plain = !node.entries.iter().any(unusual);
    for &(slot, field) in slots_of(Kind::Material) {
        if plain || !(node.is_ignored(field) || node.floats(field).is_empty()) {
            state.set(slot, node, field);
        }
    }
    // VRML 1.0 writes colours that are already lit as emissive ones.
    if node.flags.contains(Flags::VRML1)
        && node.floats(Field::emissiveColor).len() > node.floats(Field::diffuseColor).len()
    {
        state.set(Slot::Diffuse, node, Field::emissiveColor);
        state.set(Slot::LightModel, node, Field::emissiveColor);
    }
}

fn vertex_property<'a>(node: &'a Node, state: &mut State<'a>) {
    for (slot, field) in [
        (Slot::Coordinates, Field::vertex),
        (Slot::TextureCoordinates, Field::texCoord),
        (Slot::Normals, Field::normal),
    ] {
        if !node.floats(field).is_empty() {
            state.set(slot, node, field);
        }
    }
    if !node.floats(Field::normal).is_empty() {
        state.set(Slot::NormalBinding, node, Field::normalBinding);
    }
    if !node.ints(Field::orderedRGBA).is_empty() {
        state.set(Slot::Diffuse, node, Field::orderedRGBA);
        state.set(Slot::Transparency, node, Field::orderedRGBA);
        state.set(Slot::MaterialBinding, node, Field::materialBinding);
    }
}

/// The side from which faces are wound, if it is known: true for clockwise. And whether they close a solid.
pub(super) fn winding(state: &State) -> (Option<bool>, bool) {
    let old_hints =
        |slot| state.node(slot).filter(|node| node.has(Field::hints)).map(|node| node.int(Field::hints));
    let clockwise = match (old_hints(Slot::VertexOrdering), state.choice(Slot::VertexOrdering)) {
        (Some(hints), _) => (hints & 2 != 0).then_some(false),
        (None, "UNKNOWN_ORDERING") => None,
        (None, ordering) => Some(ordering == "CLOCKWISE"),
    };
    (
        clockwise,
        old_hints(Slot::ShapeType).map_or(state.choice(Slot::ShapeType) == "SOLID", |hints| hints & 1 != 0),
    )
}

/// VRML 1.0 smooths gentle edges unless told otherwise, and Inventor does not.
pub(super) fn crease_angle(shape: &Node, state: &State) -> f32 {
    let hints = state.node(Slot::CreaseAngle);
    let unsaid = hints.is_none_or(|node| !node.has(Field::creaseAngle));
    if unsaid && hints.unwrap_or(shape).flags.contains(Flags::VRML1) {
        0.5
    } else {
        state.float(Slot::CreaseAngle)
    }
}
