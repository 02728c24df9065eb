//! Text2, Text3 and AsciiText, and the typeface that Font and FontStyle choose.

use glam::Vec2;

use super::{Input, profiles};
use crate::geometry::Mesh;
use crate::geometry::text::{Face, Family, Justify, Layout, Text, TextError};
use crate::schema::{Field, Kind};
use crate::traverse::Fault;
use crate::traverse::appearance::palette;
use crate::traverse::state::{Slot, State};

/// Coin3D's size for text that no Font precedes, although the node's own default is 10.
const SIZE_WITHOUT_FONT: f32 = 12.0;
/// Coin3D's built-in outline font is this much larger than Times of the same size.
const BUILT_IN_SCALE: f32 = 1.07;
/// Smooths the sides of round letters, where no ShapeHints gives an angle.
const CREASE_ANGLE: f32 = 0.6;

pub(super) fn mesh(input: &mut Input) -> Mesh {
    let (node, state) = (input.node, input.state);
    let lines = node.texts(Field::string);
    if lines.iter().all(|line| line.trim().is_empty()) {
        return Mesh::default();
    }
    let on_screen = node.kind == Kind::Text2;
    let (face, scale) = match chosen_face(state) {
        Some(face) => (face, 1.0),
        None if on_screen => (Face { family: Family::Mono, ..Face::default() }, 1.0),
        None => (Face::default(), BUILT_IN_SCALE),
    };
    let Some(font) = (input.fonts)(face) else {
        input.faults.push(Fault::NeedsFont(face));
        return Mesh::default();
    };
    let size = state.node(Slot::FontSize).map_or(SIZE_WITHOUT_FONT, |_| state.float(Slot::FontSize));
    let layout = Layout {
        size: size * scale,
        spacing: node.float(Field::spacing) / scale,
        justify: match node.choice(Field::justification) {
            "CENTER" => Justify::Center,
            "RIGHT" => Justify::Right,
            _ => Justify::Left,
        },
        widths: node.floats(Field::width),
        complexity: if on_screen { 0.4 } else { state.float(Slot::Complexity) },
    };
    let made = Text::new(&font, lines, &layout).and_then(|text| match node.kind {
        Kind::Text3 => extrude(&text, input),
        _ => Ok(text.front(Vec2::ZERO)),
    });
    made.unwrap_or_else(|error| {
        input.warn(Field::string, None, format!("this text is not drawn: {error}"));
        Mesh::default()
    })
}

/// The chosen parts as one mesh. Under any binding but OVERALL, the front, sides and back take a colour each.
fn extrude(text: &Text, input: &mut Input) -> Result<Mesh, TextError> {
    let state = input.state;
    let profile = profiles::polylines(input).concat();
    let profile = if profile.len() < 2 { vec![Vec2::ZERO, Vec2::X] } else { profile };
    let hints = state.node(Slot::CreaseAngle).filter(|hints| hints.has(Field::creaseAngle));
    let crease_angle = hints.map_or(CREASE_ANGLE, |_| state.float(Slot::CreaseAngle));
    let by_part = input.shaded && state.choice(Slot::MaterialBinding) != "OVERALL";
    let colors = if by_part { palette(state) } else { Vec::new() };

    let mut whole = Mesh::default();
    for index in (0..3).filter(|index| input.node.int(Field::parts) & 1 << index != 0) {
        let part = match index {
            0 => text.front(profile[0]),
            1 => text.sides(&profile, crease_angle)?,
            _ => text.back(profile[profile.len() - 1]),
        };
        let first = whole.positions.len() as u32;
        whole.indices.extend(part.indices.iter().map(|index| first + index));
        whole.positions.extend(part.positions);
        whole.normals.extend(part.normals);
        whole.uvs.extend(part.uvs);
        whole.bounds = whole.bounds.union(part.bounds);
        if let Some(&color) = colors.get(index).or(colors.last()) {
            whole.colors.resize(whole.positions.len(), color);
        }
    }
    Ok(whole)
}

/// `None` stands for the default font, which differs between flat and solid text.
fn chosen_face(state: &State) -> Option<Face> {
    let node = state.node(Slot::FontName)?;
    if node.kind != Kind::FontStyle {
        return face_named(node.text(Field::name));
    }
    let family = match node.choice(Field::family) {
        "SANS" => Family::Sans,
        "TYPEWRITER" => Family::Mono,
        _ => Family::Serif,
    };
    let style = node.int(Field::style);
    Some(Face { family, bold: style & 1 != 0, italic: style & 2 != 0 })
}

/// The bundled face nearest to a name such as "Times-BoldItalic" or "Arial:Bold". Of a list with
/// semicolons, the first name counts.
pub(super) fn face_named(name: &str) -> Option<Face> {
    const MONO: &[&str] = &["courier", "mono", "typewriter", "fixed", "consol", "screen"];
    const SERIF: &[&str] = &[
        "times", "serif", "utopia", "palatino", "georgia", "garamond", "bookman", "century", "charter",
        "cambria", "zapf",
    ];
    let name = name.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    if name.is_empty() || name == "defaultfont" {
        return None;
    }
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let family = if has(MONO) && !has(&["monotype"]) {
        Family::Mono
    } else if has(SERIF) && !has(&["sans", "gothic"]) {
        Family::Serif
    } else {
        Family::Sans
    };
    Some(Face { family, bold: has(&["bold", "demi", "black", "heavy"]), italic: has(&["italic", "oblique"]) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn font_names_find_the_nearest_face() {
        for (name, path) in [
            ("Times-Roman", "serif"),
            ("Utopia-BoldItalic", "serif-bold-italic"),
            ("Helvetica-Oblique", "sans-italic"),
            ("Arial:Bold", "sans-bold"),
            ("sans-serif", "sans"),
            ("DejaVu Sans Mono", "mono"),
            ("Courier-Bold;Times-Italic", "mono-bold"),
            ("Nonesuch", "sans"),
        ] {
            assert_eq!(face_named(name).unwrap().path(), format!("fonts/{path}.ttf"), "{name}");
        }
        assert_eq!(face_named("defaultFont"), None);
    }
}
