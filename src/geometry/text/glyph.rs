//! One letter's outline, flattened and triangulated.

use earcut::Earcut;
use glam::Vec2;
use ttf_parser::{GlyphId, OutlineBuilder};

/// A letter whose em is one unit.
#[derive(Clone, Debug, Default)]
pub(super) struct Glyph {
    /// Closed loops with the ink on their left.
    pub contours: Vec<Vec<Vec2>>,
    /// Anticlockwise triangles. The points are numbered through all the contours in turn.
    pub triangles: Vec<u32>,
}

impl Glyph {
    /// `flatness` is how far the outline may stray from its curves, in ems.
    pub fn new(font: &ttf_parser::Face, id: GlyphId, flatness: f32) -> Self {
        let mut pen = Pen { scale: 1.0 / f32::from(font.units_per_em()), flatness, contours: Vec::new() };
        font.outline_glyph(id, &mut pen);
        let mut loops = pen.contours;
        for ring in &mut loops {
            ring.dedup();
            if ring.first() == ring.last() {
                ring.pop();
            }
        }
        loops.retain(|ring| area(ring) != 0.0);

        // Nesting tells holes from outlines. Direction would not: a mirrored component runs backwards.
        let around = |i: usize| -> Vec<usize> {
            let inside =
                |j: usize| 2 * loops[i].iter().filter(|&&p| contains(&loops[j], p)).count() > loops[i].len();
            (0..loops.len()).filter(|&j| j != i && inside(j)).collect()
        };
        let around: Vec<Vec<usize>> = (0..loops.len()).map(around).collect();
        let mut glyph = Self::default();
        for outline in (0..loops.len()).filter(|&i| around[i].len().is_multiple_of(2)) {
            let is_hole =
                |&i: &usize| around[i].len() == around[outline].len() + 1 && around[i].contains(&outline);
            glyph.add(&loops[outline], (0..loops.len()).filter(is_hole).map(|i| loops[i].as_slice()));
        }
        glyph
    }

    pub fn point_count(&self) -> usize {
        self.contours.iter().map(Vec::len).sum()
    }

    fn add<'a>(&mut self, outline: &'a [Vec2], holes: impl Iterator<Item = &'a [Vec2]>) {
        let first = self.point_count() as u32;
        let (mut points, mut starts, mut triangles) = (Vec::<Vec2>::new(), Vec::<u32>::new(), Vec::new());
        for ring in std::iter::once(outline).chain(holes) {
            let mut ring = ring.to_vec();
            if (area(&ring) > 0.0) != starts.is_empty() {
                ring.reverse();
            }
            starts.push(points.len() as u32);
            points.extend(&ring);
            self.contours.push(ring);
        }
        Earcut::<f64>::new().earcut(
            points.iter().map(|p| p.as_dvec2().to_array()),
            &starts[1..],
            &mut triangles,
        );
        // The triangles all run one way, but which way is not promised.
        let turn = |corners: &[u32; 3]| area(&corners.map(|i| points[i as usize]));
        if triangles.as_chunks().0.iter().map(turn).sum::<f32>() < 0.0 {
            triangles.reverse();
        }
        self.triangles.extend(triangles.iter().map(|index| first + index));
    }
}

fn sides(ring: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

/// Positive for an anticlockwise ring.
fn area(ring: &[Vec2]) -> f32 {
    sides(ring).map(|(a, b)| a.perp_dot(b)).sum::<f32>() / 2.0
}

fn contains(ring: &[Vec2], point: Vec2) -> bool {
    let crosses = |&(a, b): &(Vec2, Vec2)| {
        (a.y > point.y) != (b.y > point.y) && ((b - a).perp_dot(point - a) > 0.0) == (b.y > a.y)
    };
    sides(ring).filter(crosses).count() % 2 == 1
}

struct Pen {
    scale: f32,
    flatness: f32,
    contours: Vec<Vec<Vec2>>,
}

impl Pen {
    /// Draws the Bézier curve from the last point through `controls`, of which there are at most three.
    fn bezier(&mut self, controls: &[[f32; 2]]) {
        let Some(contour) = self.contours.last_mut() else { return };
        let Some(&start) = contour.last() else { return };
        let degree = controls.len();
        let mut hull = [start; 4];
        for (point, &control) in hull[1..].iter_mut().zip(controls) {
            *point = Vec2::from(control) * self.scale;
        }
        let bend =
            hull[..=degree].windows(3).map(|p| (p[0] - 2.0 * p[1] + p[2]).length()).fold(0.0, f32::max);
        let stray = bend * (degree * (degree - 1)) as f32 / 8.0;
        let steps = (stray / self.flatness).sqrt().ceil().min(32.0) as usize;
        contour.extend((1..steps).map(|step| {
            let mut points = hull;
            for i in (1..=degree).rev().flat_map(|level| 0..level) {
                points[i] = points[i].lerp(points[i + 1], step as f32 / steps as f32);
            }
            points[0]
        }));
        contour.push(hull[degree]);
    }
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.contours.push(vec![Vec2::new(x, y) * self.scale]);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.bezier(&[[x, y]]);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.bezier(&[[x1, y1], [x, y]]);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.bezier(&[[x1, y1], [x2, y2], [x, y]]);
    }

    fn close(&mut self) {}
}
