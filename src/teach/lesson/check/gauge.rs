//! Whether two parts are the same, within the exercise's tolerance.

use std::cell::Cell;
use std::rc::Rc;

use glam::{Affine3A, Mat3A, Vec3A};

use super::looks::Unlike;
use super::part::{Part, Round};
use super::surface::{Facet, Spot, Surface};
use crate::geometry::Mesh;
use crate::teach::lesson::Aspects;

/// The work that a check may still do. One unit is about as much as moving one vertex.
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn new(units: usize) -> Self {
        Self(Cell::new(units))
    }

    /// Tells whether any is left.
    pub fn spend(&self, units: usize) -> bool {
        self.0.set(self.0.get().saturating_sub(units));
        self.0.get() > 0
    }

    pub fn left(&self) -> usize {
        self.0.get()
    }
}

pub struct Gauge {
    pub tolerance: f32,
    pub aspects: Aspects,
    /// The diagonal of the box around the target.
    pub scene_size: f32,
    pub budget: Budget,
}

/// Whose samples are laid on the other's surface.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Goal,
    Own,
}

/// That some facets lie on a surface, with the first way in which they look different. The error is a
/// point of theirs that does not, or any point if the budget has run out.
pub type Cover = Result<Option<Unlike>, Vec3A>;

impl Gauge {
    /// Runs `work` with no more than a share of what is left to spend.
    pub fn rationed<T>(&self, share: usize, work: impl FnOnce(&Self) -> T) -> T {
        let ration = self.budget.left() / share;
        let gauge = Self { budget: Budget::new(ration), ..*self };
        let result = work(&gauge);
        self.budget.spend(ration - gauge.budget.left());
        result
    }

    /// How far a point of a target's part may be off.
    pub fn reach(&self, goal: &Part) -> f32 {
        let size = Some(goal.size()).filter(|&size| size > 0.0).unwrap_or(self.scene_size / 4.0);
        let noise = 4e-6 * goal.bounds.min.abs().max(goal.bounds.max.abs()).max_element();
        (self.tolerance * size).max(noise).max(1e-20)
    }

    /// How much further the whole part may be off because an angle is rounded: by default, what two
    /// decimals of a radian do at the end of a lever, but at most a fifth of the part's size.
    pub fn slack(&self, goal: &Part, lever: f32) -> f32 {
        (self.tolerance / 4.0 * goal.lever.max(lever)).min(10.0 * self.reach(goal))
    }

    /// For what is too thin for [`reach`](Self::reach) to tell, and for areas.
    pub fn is_about(&self, goal: f32, own: f32, floor: f32) -> bool {
        (goal - own).abs() <= (4.0 * self.tolerance).max(0.01) * goal + floor
    }

    /// `None` if the surfaces differ. Otherwise how the looks do, if they do.
    pub fn compare(&self, goal: &Part, own: &Part) -> Option<Option<Unlike>> {
        let (reach, slack) = (self.reach(goal), self.slack(goal, own.lever));
        // A spun primitive's facets reach a little further or less far.
        let leeway = reach + slack + 0.01 * goal.size();
        let near = |a: Vec3A, b: Vec3A| a.abs_diff_eq(b, leeway);
        let is_near = near(goal.bounds.min, own.bounds.min) && near(goal.bounds.max, own.bounds.max);
        if !is_near || goal.mesh.topology != own.mesh.topology || !own.is_sound() || !self.budget.spend(50) {
            return None;
        }
        if self.is_twin(goal, own) {
            // Their samples correspond, so one of them tells.
            let [a, b] = [goal, own].map(Facet::first);
            let unlike = |(a, b): (Facet, Facet)| {
                let aspects = self.aspects - Aspects::NORMALS - Aspects::FACING;
                self.unlike(aspects, &a.corner(), &b.corner())
            };
            return Some(a.zip(b).and_then(unlike));
        }
        let shift = (goal.bounds.center() - own.bounds.center()).clamp_length_max(slack);
        let own = &own.moved(Affine3A::from_translation(shift.into()), &self.budget);
        let (wanted, given) = (goal.moments(&self.budget), own.moments(&self.budget));
        let is_as_thick = |axis: usize| {
            wanted.extents[axis] > goal.size() / 2.0
                || self.is_about(wanted.extents[axis], given.extents[axis], reach / 10.0)
        };
        if !self.is_about(wanted.measure, given.measure, 0.0) || !(0..3).all(is_as_thick) {
            return None;
        }
        let (wanted, given) = (Surface::new([goal], &self.budget), Surface::new([own], &self.budget));
        let first = self.cover(Side::Goal, &wanted.facets, &given, &|_| reach, reach, &mut |_| {}).ok()?;
        let second = self.cover(Side::Own, &given.facets, &wanted, &|_| reach, reach, &mut |_| {}).ok()?;
        Some(first.or(second))
    }

    pub fn is_same_mesh(&self, a: &Rc<Mesh>, b: &Rc<Mesh>) -> bool {
        Rc::ptr_eq(a, b)
            || (a.indices.len() == b.indices.len() && self.budget.spend(a.indices.len() / 4) && a == b)
    }

    /// The quick way to say yes: the same mesh under the same matrix, but for a turn that leaves a round
    /// primitive as it is.
    fn is_twin(&self, goal: &Part, own: &Part) -> bool {
        let (reach, mut wanted, given) = (self.reach(goal), goal.matrix.matrix3, own.matrix.matrix3);
        let is_plain = goal.mesh.colors.is_empty() && own.mesh.colors.is_empty();
        let round = goal.round.filter(|_| is_plain && goal.round == own.round);
        if let Some(turn) = round.and_then(|round| symmetry(round, wanted.inverse() * given)) {
            wanted *= turn;
        } else if (wanted.determinant() < 0.0) != (given.determinant() < 0.0)
            || !self.is_same_mesh(&goal.mesh, &own.mesh)
        {
            return false;
        }
        let (bounds, difference) = (goal.mesh.bounds, given - wanted);
        let offset = own.matrix.translation - goal.matrix.translation + difference * bounds.center();
        let offset = offset - offset.clamp_length_max(self.slack(goal, own.lever));
        let is_near = |corner: &Vec3A| (offset + difference * (*corner - bounds.center())).length() <= reach;
        let is_as_thick = |axis: usize| {
            let [wanted, given] = [wanted, given].map(|axes| axes.col(axis).length() * bounds.size()[axis]);
            self.is_about(wanted, given, reach / 10.0)
        };
        let is_all_near = match round {
            Some(round) => outermost(round).all(|point| is_near(&point)),
            None => bounds.corners().iter().all(is_near),
        };
        is_all_near && (0..3).all(is_as_thick)
    }

    /// Lays samples of `facets` on a surface. `reach` tells how near that must be for a part of the target,
    /// and is at most `farthest`. `hit` gets the owner of the facet on which each sample comes to lie.
    pub fn cover(
        &self,
        side: Side,
        facets: &[Facet],
        surface: &Surface,
        reach: &dyn Fn(&Part) -> f32,
        farthest: f32,
        hit: &mut dyn FnMut(usize),
    ) -> Cover {
        let (mut first, mut likely) = (None, 0);
        for sample in facets.iter().flat_map(|facet| facet.samples(facet.part.size() / 8.0)) {
            let (point, mut found) = (sample.point(), None);
            for (index, spot) in surface.near(point, farthest, likely, &self.budget) {
                let (goal, own): (&Spot, &Spot) =
                    if side == Side::Goal { (&sample, &spot) } else { (&spot, &sample) };
                let (wanted, given) = (goal.facet.part, own.facet.part);
                let distance = spot.point().distance(point);
                if distance <= reach(wanted) && wanted.mesh.topology == given.mesh.topology {
                    // At an edge several faces meet, and any of them may be the one that is meant.
                    let unlike = if first.is_none() { self.unlike(self.aspects, goal, own) } else { None };
                    if unlike.is_none() || found.is_none_or(|(_, _, nearest)| distance < nearest) {
                        found = Some((index, unlike, distance));
                    }
                    if unlike.is_none() {
                        break;
                    }
                }
            }
            let (index, unlike, _) = found.ok_or(point)?;
            hit(surface.facets[index].owner);
            (first, likely) = (first.or(unlike), index);
        }
        // With nothing left to spend, facets have been left out, and no sample has tried them.
        if self.budget.left() == 0 { Err(Vec3A::ZERO) } else { Ok(first) }
    }
}

/// Points all around a round primitive. No point of it is moved much further than the farthest of them.
fn outermost(round: Round) -> impl Iterator<Item = Vec3A> {
    let grid =
        (0..27).map(|index| Vec3A::from([index % 3, index / 3 % 3, index / 9].map(|step| step as f32)) - 1.0);
    grid.map(move |point| match round {
        Round::Sphere => point.normalize_or_zero(),
        Round::Cone(_) | Round::Cylinder(_) => point.with_y(0.0).normalize_or_zero().with_y(point.y),
    })
}

/// The turn of a round primitive onto itself that is nearest to a matrix.
fn symmetry(round: Round, matrix: Mat3A) -> Option<Mat3A> {
    let y = match round {
        Round::Sphere => matrix.y_axis.try_normalize()?,
        Round::Cylinder(parts) if matches!(parts & 6, 0 | 6) && matrix.y_axis.y < 0.0 => Vec3A::NEG_Y,
        Round::Cone(_) | Round::Cylinder(_) => Vec3A::Y,
    };
    let x = matrix.x_axis.reject_from_normalized(y).try_normalize()?;
    let z = x.cross(y);
    Some(Mat3A::from_cols(x, y, if z.dot(matrix.z_axis) < 0.0 { -z } else { z }))
}
