//! How each shape that is made of coordinates walks through them, and how a binding finds each
//! corner's value.

use crate::schema::{Field, Kind};
use crate::syntax::{Node, old};

/// One corner of one face or line, numbered in each of the ways that a binding can ask for.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Corner {
    /// Negative for the end of a face or line.
    pub point: i32,
    pub part: usize,
    pub face: usize,
    /// Among the vertices that the shape lists.
    pub vertex: usize,
    /// Its place in `coordIndex`, where the ends count too.
    pub place: usize,
}

const END: Corner = Corner { point: -1, part: 0, face: 0, vertex: 0, place: 0 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Binding {
    Overall,
    Part { indexed: bool },
    Face { indexed: bool },
    Vertex { indexed: bool },
}

impl Binding {
    pub fn named(name: &str) -> Self {
        let indexed = name.ends_with("_INDEXED");
        match name.trim_end_matches("_INDEXED") {
            "PER_PART" => Self::Part { indexed },
            "PER_FACE" => Self::Face { indexed },
            "PER_VERTEX" => Self::Vertex { indexed },
            _ => Self::Overall,
        }
    }

    /// The number of a corner's value. `indices` is the shape's own list for this attribute, if it has one.
    #[inline]
    pub fn select(self, corner: &Corner, indices: Option<&[i32]>, shape_is_indexed: bool) -> usize {
        let (plain, place, indexed) = match self {
            Self::Overall => return 0,
            Self::Part { indexed } => (corner.part, corner.part, indexed),
            Self::Face { indexed } => (corner.face, corner.face, indexed),
            Self::Vertex { indexed: true } if shape_is_indexed => {
                (corner.point.max(0) as usize, corner.place, true)
            }
            Self::Vertex { .. } => return corner.vertex,
        };
        let listed = indices.filter(|_| indexed).and_then(|indices| indices.get(place).or(indices.last()));
        listed.map_or(plain, |&index| index.max(0) as usize)
    }
}

pub(super) struct Layout<'a> {
    node: &'a Node,
    kind: Kind,
    /// The number of coordinates in the state.
    points: usize,
    /// Whether each segment of a line stands alone, so that it can have a value of its own.
    pub segments: bool,
}

impl<'a> Layout<'a> {
    pub fn new(node: &'a Node, points: usize) -> Self {
        Self { node, kind: node.kind.spec().behaviour, points, segments: false }
    }

    pub fn is_indexed(&self) -> bool {
        self.kind.field(Field::coordIndex).is_some()
    }

    pub fn is_strips(&self) -> bool {
        matches!(self.kind, Kind::TriangleStripSet | Kind::IndexedTriangleStripSet)
    }

    /// For each corner of the strips' triangles, the first corner that is the same listed vertex.
    pub fn first_uses(&self) -> Vec<u32> {
        // A triangle shares vertices only with the two before it.
        let (mut firsts, mut recent) = (Vec::new(), [(usize::MAX, 0); 4]);
        self.each_corner(|corner| {
            let here = firsts.len() as u32;
            let known = &mut recent[corner.vertex % 4];
            if corner.point >= 0 && known.0 != corner.vertex {
                *known = (corner.vertex, here);
            }
            firsts.push(if corner.point < 0 { here } else { known.1 });
        });
        firsts
    }

    /// The corners, where they are `coordIndex` as it stands.
    pub fn as_written(&self) -> Option<&'a [i32]> {
        let plain = self.is_indexed() && !self.is_strips() && !self.segments;
        plain.then(|| self.node.ints(Field::coordIndex))
    }

    fn start(&self) -> usize {
        (self.node.int(Field::startIndex).max(0) as usize).min(self.points)
    }

    /// How many coordinates a shape that is not indexed asks for.
    pub fn wanted(&self) -> usize {
        let count = |field| self.node.int(field).max(0) as usize;
        let own = match self.kind {
            Kind::QuadMesh => count(Field::verticesPerRow).saturating_mul(count(Field::verticesPerColumn)),
            Kind::PointSet => count(Field::numPoints),
            _ => self
                .node
                .ints(Field::numVertices)
                .iter()
                .fold(0usize, |sum, &count| sum.saturating_add(count.max(0) as usize)),
        };
        own.saturating_add(count(Field::startIndex))
    }

    /// Calls `run` with the vertices of each face, strip or line that the shape lists.
    fn each_run(&self, mut run: impl FnMut(&[Corner])) {
        let mut corners = Vec::new();
        let mut vertex = 0;
        if self.is_indexed() {
            let (mut place, indices) = (0, self.node.ints(Field::coordIndex));
            let places = (self.node.kind == Kind::IndexedTriangleMesh).then(|| old::strip_places(indices));
            let unswapped: Option<Vec<i32>> =
                places.as_ref().map(|places| places.iter().map(|&place| indices[place]).collect());
            for points in unswapped.as_deref().unwrap_or(indices).split_inclusive(|&point| point < 0) {
                corners.clear();
                let listed = points.iter().take_while(|&&point| point >= 0).enumerate();
                corners.extend(listed.map(|(i, &point)| Corner {
                    point,
                    vertex: vertex + i,
                    place: places.as_ref().map_or(place + i, |places| places[place + i]),
                    ..END
                }));
                (vertex, place) = (vertex + corners.len(), place + points.len());
                run(&corners);
            }
            return;
        }
        let field = if self.kind == Kind::PointSet { Field::numPoints } else { Field::numVertices };
        for &count in self.node.ints(field) {
            let left = self.points - self.start() - vertex;
            let count = usize::try_from(count).map_or(left, |count| count.min(left));
            corners.clear();
            corners.extend((vertex..vertex + count).map(|vertex| Corner {
                point: (self.start() + vertex) as i32,
                vertex,
                ..END
            }));
            vertex += count;
            run(&corners);
        }
    }

    /// Calls `visit` with the corners of each polygon or polyline, and then its end.
    pub fn each_corner(&self, mut visit: impl FnMut(Corner)) {
        let mut emit = |corners: &[Corner], part: usize, face: usize| {
            corners.iter().for_each(|&corner| visit(Corner { part, face, ..corner }));
            visit(END);
        };
        // Pieces are the triangles of strips and the segments of lines.
        let (mut runs, mut pieces) = (0, 0);
        if self.kind == Kind::QuadMesh {
            let columns = self.node.int(Field::verticesPerRow).max(1) as usize;
            let rows = (self.node.int(Field::verticesPerColumn).max(0) as usize)
                .min((self.points - self.start()) / columns);
            for (row, column) in (1..rows).flat_map(|row| (1..columns).map(move |column| (row, column))) {
                let last = row * columns + column;
                let quad = [last - columns - 1, last - 1, last, last - columns];
                emit(
                    &quad.map(|vertex| Corner { point: (self.start() + vertex) as i32, vertex, ..END }),
                    row - 1,
                    pieces,
                );
                pieces += 1;
            }
            return;
        }
        self.each_run(|corners| {
            match self.kind {
                _ if self.is_strips() => {
                    for (i, three) in corners.windows(3).enumerate() {
                        emit(&[three[i % 2], three[1 - i % 2], three[2]], runs, pieces);
                        pieces += 1;
                    }
                }
                _ if self.segments => {
                    for two in corners.windows(2) {
                        emit(two, pieces, runs);
                        pieces += 1;
                    }
                }
                _ => emit(corners, runs, runs),
            }
            runs += usize::from(!corners.is_empty());
        });
    }
}
