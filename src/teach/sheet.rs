//! What a view has to say about a scene: figures, tables and notes for the panel, and lines for the
//! picture.

use std::ops::Range;

use glam::{Affine3A, Vec3};

use super::level;
use crate::edit;
use crate::geometry::spatial::BOX_FACES;
use crate::geometry::{Aabb, Rgba};
use crate::overlay::{BOX_EDGES, Overlay, Pen};
use crate::scene::Path;
use crate::syntax::Node;

/// The rows on one page of a long table.
pub const PAGE: usize = 40;

/// A colour, by its meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ink {
    #[default]
    Plain,
    Muted,
    /// For marks on a fill of another ink.
    Paper,

    Good,
    Doubtful,
    Bad,
    /// For things that only need telling apart.
    Blue,
    Violet,
    Teal,
    Rose,
    Level(usize),
}

impl Ink {
    /// The style sheet's variable.
    pub fn variable(self) -> String {
        let name = match self {
            Self::Plain => "ink",
            Self::Muted => "muted",
            Self::Paper => "paper",

            Self::Good => "green",
            Self::Doubtful => "warning",
            Self::Bad => "error",
            Self::Blue => "blue",
            Self::Violet => "violet",
            Self::Teal => "teal",
            Self::Rose => "rose",
            Self::Level(level) => level::class(level),
        };
        format!("--{name}")
    }
}

/// What a click asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Select(Path),
    /// To select the shape with this ordinal.
    Shape(u32),
    /// To make this the view's current entry, or its page.
    Choose(usize),
    Page(usize),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    pub cells: Vec<String>,
    pub ink: Ink,
    pub is_current: bool,
    pub action: Option<Action>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    /// One line in large type.
    Headline(Ink, String),
    Note(Ink, String),
    /// Large numbers side by side, each over its name.
    Figures(Vec<(Ink, String, &'static str)>),
    /// The columns' titles are parted by `|`, and a column of numbers has `>` before its title.
    Table(&'static str, Vec<Row>),
    /// Blocks that stay in sight at the foot of the panel.
    Card(Vec<Block>),
    /// Which rows a table shows, and the pages before and after.
    Pager(String, [Option<Action>; 2]),
}

pub struct Sheet<'a> {
    pub blocks: Vec<Block>,
    pub overlay: &'a mut Overlay,
    pub color: &'a dyn Fn(Ink) -> Rgba,
}

impl Sheet<'_> {
    pub fn pen(&self, ink: Ink, width: f32) -> Pen {
        Pen::new((self.color)(ink), width)
    }

    pub fn headline(&mut self, ink: Ink, text: &str) {
        self.blocks.push(Block::Headline(ink, text.into()));
    }

    pub fn note(&mut self, text: &str) {
        self.blocks.push(Block::Note(Ink::Muted, text.into()));
    }

    /// A note that must not be missed, such as that only a part of the scene is shown.
    pub fn caution(&mut self, text: &str) {
        self.blocks.push(Block::Note(Ink::Doubtful, text.into()));
    }

    /// A name is its singular and its plural, parted by `|`.
    pub fn figures(&mut self, figures: &[(Ink, usize, &'static str)]) {
        let figure = |&(ink, value, name): &(Ink, usize, &'static str)| {
            let (one, many) = name.split_once('|').unwrap_or((name, name));
            (ink, count(value), if value == 1 { one } else { many })
        };
        self.blocks.push(Block::Figures(figures.iter().map(figure).collect()));
    }

    pub fn table(&mut self, columns: &'static str, rows: Vec<Row>) {
        self.blocks.push(Block::Table(columns, rows));
    }

    /// The rows of a page among `total`, with a pager if there are other pages.
    pub fn page(&mut self, page: usize, total: usize) -> Range<usize> {
        let page = page.min(total.saturating_sub(1) / PAGE);
        let rows = page * PAGE..total.min((page + 1) * PAGE);
        if total > PAGE {
            let text = format!("Rows {} to {} of {}", count(rows.start + 1), count(rows.end), count(total));
            let turns = [page.checked_sub(1), (rows.end < total).then_some(page + 1)];
            self.blocks.push(Block::Pager(text, turns.map(|page| page.map(Action::Page))));
        }
        rows
    }

    pub fn label(&mut self, at: Vec3, text: &str, ink: Ink) {
        if at.is_finite() {
            self.overlay.label(at, text, (self.color)(ink));
        }
    }

    /// Lines that stay faintly visible behind the scene.
    pub fn lines(&mut self, pen: Pen, ends: &[Vec3]) {
        self.overlay.lines(Pen { width: pen.width.min(1.5), ..pen.on_top().opacity(pen.color[3] / 4) }, ends);
        self.overlay.lines(pen, ends);
    }

    pub fn boxes(&mut self, pen: Pen, boxes: &[Aabb]) {
        self.lines(pen, &edges(boxes, &Affine3A::IDENTITY));
    }

    pub fn fill_boxes(&mut self, pen: Pen, boxes: &[Aabb]) {
        let mut corners = Vec::new();
        for own in boxes.iter().map(Aabb::corners) {
            BOX_FACES.iter().for_each(|face| fan(&face.map(|corner| own[corner].into()), &mut corners));
        }
        self.overlay.triangles(pen, &corners);
    }
}

impl Row {
    pub fn new(ink: Ink, cells: &[&str]) -> Self {
        Self { cells: cells.iter().map(|&cell| cell.into()).collect(), ink, ..Self::default() }
    }

    #[must_use]
    pub fn leading_to(self, action: Action, is_current: bool) -> Self {
        Self { action: Some(action), is_current, ..self }
    }
}

/// The ends of the edges of boxes.
pub fn edges(boxes: &[Aabb], matrix: &Affine3A) -> Vec<Vec3> {
    let ends = |bounds: &Aabb| {
        let corners = bounds.corners().map(|corner| Vec3::from(matrix.transform_point3a(corner)));
        BOX_EDGES.map(|corner| corners[corner as usize])
    };
    boxes.iter().filter(|bounds| bounds.size().is_finite()).flat_map(ends).collect()
}

/// Adds the ends of a polygon's edges.
pub fn ring(corners: &[Vec3], ends: &mut Vec<Vec3>) {
    (0..corners.len()).for_each(|at| ends.extend([corners[at], corners[(at + 1) % corners.len()]]));
}

/// Adds the corners of a convex polygon's triangles.
pub fn fan(corners: &[Vec3], triangles: &mut Vec<Vec3>) {
    (2..corners.len()).for_each(|at| triangles.extend([corners[0], corners[at - 1], corners[at]]));
}

/// With commas between the thousands.
pub fn count(value: usize) -> String {
    if value < 1000 { value.to_string() } else { format!("{},{:03}", count(value / 1000), value % 1000) }
}

/// With about three digits of the largest, and spaces between.
pub fn short(values: &[f32]) -> String {
    let largest = values.iter().fold(0f32, |largest, value| largest.max(value.abs()));
    let decimals = edit::decimals_for(largest / 200.0).min(7);
    edit::numbers(&values.iter().map(|&value| edit::round(value, decimals)).collect::<Vec<_>>())
}

/// A node's name, or else its type.
pub fn title(node: &Node) -> &str {
    node.name.as_deref().unwrap_or(node.type_name())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_easy_to_read() {
        assert_eq!([0, 999, 1000, 2_097_052].map(count), ["0", "999", "1,000", "2,097,052"]);
        assert_eq!(short(&[0.832_050_3, -1e-8, -0.5]), "0.832 0 -0.5");
        assert_eq!(short(&[1234.56, 0.0]), "1235 0");
    }
}
