//! Handles as figures on the screen, and which one a pointer is on.

use std::f32::consts::TAU;

use glam::{BVec3, Vec2, Vec3};

use super::site::Site;
use crate::edit::sight::Sight;

/// How near to a handle, in pixels, counts as on it.
const REACH: f32 = 7.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tint {
    Axis(usize),
    Neutral,
    /// The colour of the selection.
    Selected,
}

/// What dragging does. Vectors and points are in the site's space.
#[derive(Clone, Debug)]
pub(super) enum Motion {
    /// Along one vector, or in the plane of two, through a point.
    Slide {
        through: Vec3,
        axes: Vec<Vec3>,
    },
    /// The same, for `center`.
    Recenter {
        axes: Vec<Vec3>,
    },
    Turn {
        axis: Vec3,
        radius: f32,
    },
    /// Rolls a ball about the pivot, held by its near or its far side.
    Roll {
        radius: f32,
        far: bool,
    },
    /// With no arm, the factor is that of the distance from the anchor on the screen.
    Stretch {
        which: BVec3,
        anchor: Vec3,
        arm: Option<Vec3>,
    },
    /// A spot light's angle. These are in world space: the middle of the cone's base, which is
    /// `length` from the light, and a unit vector across it.
    Spread {
        base: Vec3,
        side: Vec3,
        length: f32,
    },
}

/// In CSS pixels.
#[derive(Clone, Debug)]
pub struct Handle {
    /// What it does, such as "Move along X".
    pub name: String,
    pub tint: Tint,
    pub lines: Vec<Vec<Vec2>>,
    /// A convex polygon.
    pub area: Vec<Vec2>,
    /// Whether the area is a wash, which gives way to every line. A faint handle's lines are thin.
    pub faint: bool,
    /// `None` for a figure that only guides the eye.
    pub(super) grip: Option<(Site, Motion)>,
}

impl Handle {
    pub(super) fn new(name: impl Into<String>, tint: Tint, site: &Site, motion: Motion) -> Self {
        Self { name: name.into(), grip: Some((site.clone(), motion)), faint: false, ..Self::guide(tint) }
    }

    pub(super) fn guide(tint: Tint) -> Self {
        Self { name: String::new(), tint, lines: Vec::new(), area: Vec::new(), faint: true, grip: None }
    }

    /// Adds a line through points of the world. It breaks where one is `None` or behind the eye.
    pub(super) fn line(mut self, sight: &Sight, points: &mut dyn Iterator<Item = Option<Vec3>>) -> Self {
        let pixels: Vec<_> = points.map(|point| sight.pixel(point?)).collect();
        let pieces = pixels.split(Option::is_none).filter(|piece| piece.len() > 1);
        self.lines.extend(pieces.map(|piece| piece.iter().flatten().copied().collect()));
        self
    }

    pub(super) fn path(self, sight: &Sight, points: &[Vec3]) -> Self {
        self.line(sight, &mut points.iter().copied().map(Some))
    }

    pub(super) fn solid(self, area: Vec<Vec2>) -> Self {
        Self { area, ..self }
    }

    pub(super) fn wash(self, area: Vec<Vec2>) -> Self {
        Self { area, faint: true, ..self }
    }

    /// What a typed number would mean, for a handle that takes one.
    pub fn unit(&self) -> Option<&'static str> {
        match &self.grip.as_ref()?.1 {
            Motion::Slide { axes, .. } | Motion::Recenter { axes } => {
                Some(if axes.len() == 1 { "distance" } else { "two distances" })
            }
            Motion::Turn { .. } | Motion::Spread { .. } => Some("degrees"),
            Motion::Stretch { .. } => Some("factor"),
            Motion::Roll { .. } => None,
        }
    }

    /// Smaller for a better hit.
    fn distance(&self, pixel: Vec2) -> Option<f32> {
        let edges = || self.area.iter().zip(self.area.iter().cycle().skip(1));
        let sides = || edges().map(|(&a, &b)| (b - a).perp_dot(pixel - a));
        let inside =
            !self.area.is_empty() && (sides().all(|side| side > 0.0) || sides().all(|side| side < 0.0));
        let to_edge = |(&a, &b): (&Vec2, &Vec2)| {
            let along = (pixel - a).dot(b - a) / a.distance_squared(b).max(1e-6);
            pixel.distance(a.lerp(b, along.clamp(0.0, 1.0)))
        };
        if self.faint {
            // Of two washes, the smaller one lies in front.
            return inside.then(|| REACH + edges().map(|(a, b)| a.distance(*b)).sum::<f32>());
        }
        let to_area = if inside { 0.0 } else { edges().map(to_edge).fold(f32::MAX, f32::min) };
        let segments = self.lines.iter().flat_map(|line| line.iter().zip(&line[1..]));
        Some(segments.map(to_edge).fold(to_area - 3.0, f32::min)).filter(|&distance| distance < REACH)
    }
}

/// The index of the handle under a pixel.
pub fn handle_at(handles: &[Handle], pixel: Vec2) -> Option<usize> {
    let hits = handles.iter().enumerate().filter(|(_, handle)| handle.grip.is_some());
    let hits = hits.filter_map(|(index, handle)| Some((index, handle.distance(pixel)?)));
    hits.min_by(|a, b| a.1.total_cmp(&b.1)).map(|hit| hit.0)
}

/// A regular polygon with a level top.
pub(super) fn polygon(center: Vec2, radius: f32, corners: u32) -> Vec<Vec2> {
    (0..corners)
        .map(|corner| center + Vec2::from_angle((corner as f32 + 0.5) * TAU / corners as f32) * radius)
        .collect()
}

pub(super) fn square(center: Vec2) -> Vec<Vec2> {
    polygon(center, 6.0, 4)
}

pub(super) fn dot(center: Vec2) -> Vec<Vec2> {
    polygon(center, 5.5, 16)
}

/// The head of an arrow whose shaft ends at `neck`.
pub(super) fn head(from: Vec2, neck: Vec2) -> Vec<Vec2> {
    let way = (neck - from).normalize_or_zero();
    vec![neck + way * 14.0, neck + way.perp() * 5.5, neck - way.perp() * 5.5]
}

/// The pixels of a polygon, unless it is seen too nearly from the side to be held.
pub(super) fn facet(sight: &Sight, corners: [Vec3; 4]) -> Option<Vec<Vec2>> {
    let pixels = corners.iter().map(|&corner| sight.pixel(corner)).collect::<Option<Vec<_>>>()?;
    let (one, other) = (pixels[2] - pixels[0], pixels[3] - pixels[1]);
    (one.perp_dot(other).abs() / one.length().max(other.length()) > 7.0).then_some(pixels)
}
