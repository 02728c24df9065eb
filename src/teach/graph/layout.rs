//! Places a graph's boxes in columns from left to right, where names can be read level.
//!
//! The crates for layered layout reorder siblings to save crossings, but the order of a group's
//! children is its meaning. They would also weigh more in the page than this whole view.

use std::ops::Range;

use glam::Vec2;

use super::{Graph, Vertex};

pub const HEIGHT: f32 = 38.0;
const ROW: f32 = 45.0;
/// The height of the lane in which an edge passes the columns between its ends.
const LANE: f32 = 14.0;
pub const GUTTER: f32 = 38.0;
const MARGIN: f32 = 10.0;
/// The most characters in a title, and in a subtitle.
pub const LETTERS: [usize; 2] = [18, 17];

/// No boxes overlap, and no edge crosses a box.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub size: Vec2,
    /// For each vertex, the middle of its box's left side, and its width.
    pub places: Vec<(Vec2, f32)>,
    /// For each edge, the points that it runs through, level at each.
    pub routes: Vec<Vec<Vec2>>,
    /// The number of vertices at the start that are not drawn.
    pub skipped: usize,
}

/// An estimate that errs on the wide side, since the reader's fonts are not known.
fn width(vertex: &Vertex) -> f32 {
    let measure = |text: &str, most: usize| -> f32 {
        let letter = |letter: char| match letter {
            'i' | 'j' | 'l' | 'f' | 't' | 'r' | 'I' | ' ' | '.' | '-' => 0.42,
            'm' | 'w' | 'M' | 'W' | '\u{2000}'.. => 1.05,
            'A'..='Z' => 0.78,
            _ => 0.68,
        };
        text.chars().take(most).map(letter).sum()
    };
    (measure(&vertex.title, LETTERS[0]) * 14.0).max(measure(&vertex.subtitle, LETTERS[1]) * 10.2) + 24.0
}

struct Rows<'a> {
    graph: &'a Graph,
    columns: &'a [usize],
    /// For each vertex, its edges, and the one that it hangs from.
    edges: &'a [Range<usize>],
    owners: Vec<usize>,
    /// The heights of the vertices, and of the edges that have a lane.
    vertices: Vec<f32>,
    lanes: Vec<Option<f32>>,
    bottom: f32,
}

impl Rows<'_> {
    fn take(&mut self, height: f32) -> f32 {
        self.bottom += height;
        self.bottom - height / 2.0
    }

    /// Each leaf and each lane has a row of its own, and a parent is midway along its children.
    fn place(&mut self, vertex: usize) -> f32 {
        let (top, mut span) = (self.bottom, None);
        for edge in self.edges[vertex].clone() {
            let to = self.graph.edges[edge].to;
            let height = if self.owners[to] == edge {
                self.place(to)
            } else if self.columns[to] > self.columns[vertex] + 1 {
                self.lanes[edge] = Some(self.take(LANE));
                self.bottom - LANE / 2.0
            } else {
                continue;
            };
            span = Some((span.map_or(height, |(first, _)| first), height));
        }
        self.bottom = self.bottom.max(top + ROW);
        let middle = span.map_or(top, |(first, last)| (first + last) / 2.0);
        self.vertices[vertex] = middle.max(top + ROW / 2.0).min(self.bottom - ROW / 2.0);
        self.vertices[vertex]
    }
}

impl Layout {
    pub fn new(graph: &Graph) -> Self {
        let count = graph.vertices.len();
        // A vertex stands one column beyond its furthest parent.
        let (mut columns, mut moved) = (vec![0; count], true);
        while std::mem::take(&mut moved) {
            for edge in &graph.edges {
                moved |= columns[edge.to] <= columns[edge.from];
                columns[edge.to] = columns[edge.to].max(columns[edge.from] + 1);
            }
        }
        let (mut edges, mut parents) = (vec![0..0; count], vec![Vec::new(); count]);
        for (index, edge) in graph.edges.iter().enumerate() {
            let own = &mut edges[edge.from];
            *own = if own.end == 0 { index } else { own.start }..index + 1;
            parents[edge.to].extend((columns[edge.from] + 1 == columns[edge.to]).then_some(index));
        }
        let owners = parents
            .iter()
            .map(|own| own.get(own.len().saturating_sub(1) / 2).copied().unwrap_or(0))
            .collect();
        let (vertices, lanes) = (vec![0.0; count], vec![None; graph.edges.len()]);
        let mut rows =
            Rows { graph, columns: &columns, edges: &edges, owners, vertices, lanes, bottom: MARGIN };
        rows.place(0);

        let skipped = usize::from(graph.vertices[0].children == 1 && count > 1);
        let mut widths = vec![0f32; columns.iter().max().map_or(0, |last| last + 1)];
        for (vertex, &column) in graph.vertices.iter().zip(&columns) {
            widths[column] = widths[column].max(width(vertex).round());
        }
        let left = |column: usize| {
            widths.iter().take(column).skip(skipped).fold(MARGIN, |x, width| x + width + GUTTER)
        };
        let place = |vertex: usize| {
            (Vec2::new(left(columns[vertex]), rows.vertices[vertex]), widths[columns[vertex]])
        };
        let places: Vec<(Vec2, f32)> = (0..count).map(place).collect();
        let route = |(edge, lane): (&super::Edge, &Option<f32>)| {
            let (start, end) = (places[edge.from].0 + Vec2::X * places[edge.from].1, places[edge.to].0);
            match *lane {
                _ if edge.from < skipped => Vec::new(),
                Some(y) => vec![start, Vec2::new(start.x + GUTTER, y), Vec2::new(end.x - GUTTER, y), end],
                None => vec![start, end],
            }
        };
        let routes = graph.edges.iter().zip(&rows.lanes).map(route).collect();
        let size = Vec2::new(left(widths.len()) - GUTTER + 2.0 * MARGIN, rows.bottom + MARGIN);
        Self { size, places, routes, skipped }
    }
}
