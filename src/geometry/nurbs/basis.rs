//! Checked knot vectors and control points, and the B-spline basis functions.

use glam::{DVec3, DVec4, Vec4};

use super::{MAX_CONTROL_POINTS, MAX_ORDER, NurbsError};

#[derive(Clone, Debug)]
pub(super) struct Basis {
    knots: Vec<f64>,
    pub degree: usize,
    /// Each `k` for which `knots[k]..knots[k + 1]` is a part of the domain with some length. Never empty.
    pub spans: Vec<usize>,
}

/// The basis functions that are not zero at one parameter.
pub(super) struct Blend {
    /// The control point that the first of them weighs.
    pub first: usize,
    pub values: [f64; MAX_ORDER],
    pub slopes: [f64; MAX_ORDER],
}

impl Basis {
    pub fn new(name: &'static str, knots: &[f32], points: usize) -> Result<Self, NurbsError> {
        let order = knots.len().saturating_sub(points);
        if !(2..=points.min(MAX_ORDER)).contains(&order) {
            return Err(NurbsError::Order { knots: name, count: knots.len(), points });
        }
        let broken = |&i: &usize| !knots[i].is_finite() || knots[i] < knots[i.saturating_sub(1)];
        if let Some(index) = (0..knots.len()).find(broken) {
            return Err(NurbsError::Decreasing { knots: name, index });
        }
        let spans: Vec<usize> = (order - 1..points).filter(|&k| knots[k] < knots[k + 1]).collect();
        if spans.is_empty() {
            return Err(NurbsError::EmptyDomain { knots: name });
        }
        Ok(Self { knots: knots.iter().map(|&knot| knot.into()).collect(), degree: order - 1, spans })
    }

    pub fn point_count(&self) -> usize {
        self.knots.len() - self.degree - 1
    }

    pub fn domain(&self) -> (f64, f64) {
        (self.knots[self.degree], self.knots[self.point_count()])
    }

    /// The parameter that lies `fraction` of the way along `span`.
    pub fn along(&self, span: usize, fraction: f64) -> f64 {
        self.knots[span] * (1.0 - fraction) + self.knots[span + 1] * fraction
    }

    /// The span that holds `t`, or the nearest one.
    pub fn span_at(&self, t: f64) -> usize {
        self.spans[self.spans.partition_point(|&span| self.knots[span] <= t).saturating_sub(1)]
    }

    /// Evaluates the polynomial piece of `span` at `t`, by the Cox–de Boor recurrence.
    pub fn blend(&self, span: usize, t: f64) -> Blend {
        let (mut values, mut slopes) = ([0.0; MAX_ORDER], [0.0; MAX_ORDER]);
        values[0] = 1.0;
        for degree in 1..=self.degree {
            let (mut value, mut slope) = (0.0, 0.0);
            for i in 0..degree {
                let (low, high) = (self.knots[span + i + 1 - degree], self.knots[span + i + 1]);
                let share = values[i] / (high - low);
                values[i] = value + (high - t) * share;
                slopes[i] = slope - degree as f64 * share;
                (value, slope) = ((t - low) * share, degree as f64 * share);
            }
            (values[degree], slopes[degree]) = (value, slope);
        }
        Blend { first: span - self.degree, values, slopes }
    }

    /// The homogeneous point and its derivative on the curve whose control points `point` gives.
    pub fn mix(&self, blend: &Blend, point: impl Fn(usize) -> DVec4) -> (DVec4, DVec4) {
        (0..=self.degree).fold((DVec4::ZERO, DVec4::ZERO), |(sum, slope), i| {
            let point = point(blend.first + i);
            (sum + point * blend.values[i], slope + point * blend.slopes[i])
        })
    }
}

/// The first `needed` of `points`, checked.
pub(super) fn control_points(points: &[Vec4], needed: usize) -> Result<Vec<DVec4>, NurbsError> {
    if needed > MAX_CONTROL_POINTS {
        return Err(NurbsError::TooManyPoints);
    }
    let points = points.get(..needed).ok_or(NurbsError::MissingPoints { needed, given: points.len() })?;
    match points.iter().position(|point| !point.is_finite()) {
        Some(index) => Err(NurbsError::BadPoint { index }),
        None => Ok(points.iter().map(|point| point.as_dvec4()).collect()),
    }
}

/// Divides by the weight. A point at infinity, which no mesh can hold, is left undivided.
pub(super) fn project(point: DVec4) -> DVec3 {
    let projected = point.truncate() / point.w;
    if projected.as_vec3().is_finite() { projected } else { point.truncate() }
}
