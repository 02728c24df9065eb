//! Non-uniform rational B-spline curves and surfaces.
//!
//! A control point is homogeneous: `(x, y, z, w)` lies at `(x, y, z) / w` and has the weight `w`.
//! A complexity runs from 0 (coarse) to 1 (fine).

mod basis;
mod curve;
mod sampling;
mod surface;
#[cfg(test)]
mod tests;
mod trim;

use std::fmt;

pub use curve::Curve;
pub use surface::Surface;

/// The greatest order, which is the number of knots less the number of control points.
pub const MAX_ORDER: usize = 24;
/// The most control points in one curve or surface.
pub const MAX_CONTROL_POINTS: usize = 1 << 18;
/// The most corners in one surface's trim loops, counting those where they cross its grid.
pub const MAX_TRIM_POINTS: usize = 1 << 15;

/// `knots` names the knot vector at fault, as in "the U knots".
#[derive(Clone, Debug, PartialEq)]
pub enum NurbsError {
    Order { knots: &'static str, count: usize, points: usize },
    Decreasing { knots: &'static str, index: usize },
    EmptyDomain { knots: &'static str },
    MissingPoints { needed: usize, given: usize },
    BadPoint { index: usize },
    TooManyPoints,
    BadTrim,
    TrimTooLong,
}

impl fmt::Display for NurbsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Order { knots, points: points @ 0..2, .. } => {
                write!(f, "the {knots} need at least 2 control points, and have {points}")
            }
            Self::Order { knots, count, points } => write!(
                f,
                "{points} control points need from {} to {} {knots}, but there are {count}",
                points.saturating_add(2),
                points.saturating_add(points.min(MAX_ORDER))
            ),
            Self::Decreasing { knots, index } => {
                write!(
                    f,
                    "the {knots} must be finite and never decrease, but the one at index {index} is not so"
                )
            }
            Self::EmptyDomain { knots } => {
                write!(f, "the middle {knots} are all equal, which leaves nothing to draw")
            }
            Self::MissingPoints { needed, given } => {
                write!(f, "it needs {needed} control points, but there are only {given}")
            }
            Self::BadPoint { index } => write!(f, "control point {index} is not finite"),
            Self::TooManyPoints => write!(f, "it has more than {MAX_CONTROL_POINTS} control points"),
            Self::BadTrim => f.write_str("a trim curve has a point that is not finite"),
            Self::TrimTooLong => write!(f, "its trim curves need more than {MAX_TRIM_POINTS} points"),
        }
    }
}

impl std::error::Error for NurbsError {}
