//! Text as meshes: [`Text::new`] lays out the lines, and its methods make the faces and the sides.

mod face;
mod glyph;
mod solid;
#[cfg(test)]
mod tests;

use std::fmt;

use glam::Vec2;
use rustc_hash::FxHashMap;
use ttf_parser::GlyphId;

pub use face::{Face, Family};
use glyph::Glyph;

/// The most vertices in one mesh of text. A flat letter has about 40.
pub const MAX_VERTICES: usize = 4_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextError {
    BadFont,
    TooLong,
}

impl fmt::Display for TextError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BadFont => f.write_str("the font file is damaged"),
            Self::TooLong => write!(f, "the text needs more than {MAX_VERTICES} vertices"),
        }
    }
}

impl std::error::Error for TextError {}

/// Which point of each line lies at x = 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Justify {
    #[default]
    Left,
    Center,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout<'a> {
    /// The height of the em.
    pub size: f32,
    /// The distance between baselines, in ems.
    pub spacing: f32,
    pub justify: Justify,
    /// Each line is stretched to its width here, if it has one above zero.
    pub widths: &'a [f32],
    /// From 0 (coarse curves) to 1 (fine).
    pub complexity: f32,
}

impl Default for Layout<'_> {
    fn default() -> Self {
        Self { size: 1.0, spacing: 1.0, justify: Justify::Left, widths: &[], complexity: 0.5 }
    }
}

#[derive(Clone, Copy, Debug)]
struct Letter {
    glyph: GlyphId,
    origin: Vec2,
    scale: Vec2,
}

/// Lines of text in the xy plane. The first baseline is y = 0, and the others lie below it.
#[derive(Clone, Debug)]
pub struct Text {
    size: f32,
    glyphs: FxHashMap<GlyphId, Glyph>,
    letters: Vec<Letter>,
    /// How many points all the letters' contours have.
    points: usize,
}

impl Text {
    /// Sets `lines` in the TrueType or OpenType file `font`.
    pub fn new(
        font: &[u8],
        lines: impl IntoIterator<Item = impl AsRef<str>>,
        layout: &Layout,
    ) -> Result<Self, TextError> {
        let font = ttf_parser::Face::parse(font, 0).map_err(|_| TextError::BadFont)?;
        let mut text =
            Self { size: layout.size, glyphs: FxHashMap::default(), letters: Vec::new(), points: 0 };
        if layout.size > 0.0 && (layout.size * layout.spacing).is_finite() {
            for (row, line) in lines.into_iter().enumerate() {
                text.add_line(&font, line.as_ref(), row, layout)?;
            }
        }
        Ok(text)
    }

    fn add_line(
        &mut self,
        font: &ttf_parser::Face,
        line: &str,
        row: usize,
        layout: &Layout,
    ) -> Result<(), TextError> {
        let complexity = if layout.complexity > 0.0 { layout.complexity.min(1.0) } else { 0.0 };
        let flatness = 0.02 * 0.005_f32.powf(complexity);
        let em = f32::from(font.units_per_em());
        let first = self.letters.len();
        let (mut pen, mut previous) = (0.0, None);
        for character in line.chars().filter_map(printable) {
            let id = font.glyph_index(character).unwrap_or_default();
            pen += previous.replace(id).and_then(|left| kerning(font, left, id)).map_or(0.0, f32::from) / em;
            let points =
                self.glyphs.entry(id).or_insert_with(|| Glyph::new(font, id, flatness)).point_count();
            self.points += points;
            if self.points > MAX_VERTICES {
                return Err(TextError::TooLong);
            }
            if points > 0 {
                self.letters.push(Letter { glyph: id, origin: Vec2::new(pen, 0.0), scale: Vec2::ONE });
            }
            pen += font.glyph_hor_advance(id).map_or(0.0, f32::from) / em;
        }
        let stretch = layout.widths.get(row).map(|width| width / pen).filter(|&s| s > 0.0 && s.is_finite());
        let scale = Vec2::new(stretch.unwrap_or(layout.size), layout.size);
        let anchor = match layout.justify {
            Justify::Left => 0.0,
            Justify::Center => pen / 2.0,
            Justify::Right => pen,
        };
        for letter in &mut self.letters[first..] {
            letter.origin = (letter.origin - Vec2::new(anchor, row as f32 * layout.spacing)) * scale;
            letter.scale = scale;
        }
        Ok(())
    }
}

/// What to draw for `character`. Bytes that were not UTF-8 arrive as U+F780 to U+F7FF, and are Latin-1.
fn printable(character: char) -> Option<char> {
    let character = match character {
        '\u{f780}'..='\u{f7ff}' => char::from(character as u8),
        '\t' | '\n' => ' ',
        other => other,
    };
    (!character.is_control()).then_some(character)
}

fn kerning(font: &ttf_parser::Face, left: GlyphId, right: GlyphId) -> Option<i16> {
    let mut tables = font.tables().kern?.subtables.into_iter().filter(|table| table.horizontal);
    tables.find_map(|table| table.glyphs_kerning(left, right))
}
