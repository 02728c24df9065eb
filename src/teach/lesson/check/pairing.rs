//! Finds the student's parts that draw each of the target's: first one for one, and then, among those
//! that are left, several for one or one for several.

use glam::Vec3A;
use rustc_hash::FxHashMap;

use super::gauge::{Gauge, Side};
use super::looks::Unlike;
use super::part::Part;
use super::surface::{Facet, Surface};
use crate::geometry::Aabb;
use crate::geometry::spatial::overlapping_pairs;

/// All numbers are indices into the two lists of parts.
#[derive(Default)]
pub struct Pairing {
    /// For each of the student's parts, the target's part that it draws, or draws most of.
    pub goal_of: Vec<Option<usize>>,
    /// Whether each of the target's parts is drawn.
    pub is_drawn: Vec<bool>,
    /// Whether each of the student's parts is left over and lies just where another one does.
    pub is_double: Vec<bool>,
    /// The target's part and the student's, where the surface is right and the look is not.
    pub unlike: Vec<(usize, usize, Unlike)>,
}

impl Pairing {
    pub fn new(gauge: &Gauge, goals: &[Part], owns: &[Part]) -> Self {
        let mut pairing = Self {
            goal_of: vec![None; owns.len()],
            is_drawn: vec![false; goals.len()],
            is_double: vec![false; owns.len()],
            unlike: Vec::new(),
        };
        pairing.one_for_one(gauge, goals, owns);
        pairing.find_doubles(gauge, owns);
        pairing.in_groups(gauge, goals, owns);
        pairing.unlike.sort_by_key(|pair| pair.0);
        pairing
    }

    pub fn missing(&self) -> Vec<usize> {
        (0..self.is_drawn.len()).filter(|&goal| !self.is_drawn[goal]).collect()
    }

    pub fn surplus(&self) -> Vec<usize> {
        (0..self.goal_of.len()).filter(|&own| self.goal_of[own].is_none()).collect()
    }

    fn is_open(&self, goal: usize, own: usize) -> bool {
        !self.is_drawn[goal] && self.goal_of[own].is_none()
    }

    fn one_for_one(&mut self, gauge: &Gauge, goals: &[Part], owns: &[Part]) {
        // Parts that look right go first, in case two lie in the same place.
        let mut second_best = Vec::new();
        for (goal, own) in neighbours(gauge, &goals.iter().collect::<Vec<_>>(), owns) {
            match self.is_open(goal, own).then(|| gauge.compare(&goals[goal], &owns[own])).flatten() {
                Some(None) => (self.is_drawn[goal], self.goal_of[own]) = (true, Some(goal)),
                Some(Some(unlike)) => second_best.push((goal, own, unlike)),
                None => {}
            }
        }
        for (goal, own, unlike) in second_best {
            if self.is_open(goal, own) {
                (self.is_drawn[goal], self.goal_of[own]) = (true, Some(goal));
                self.unlike.push((goal, own, unlike));
            }
        }
    }

    fn find_doubles(&mut self, gauge: &Gauge, owns: &[Part]) {
        let left = self.surplus();
        for (index, other) in neighbours(gauge, &left.iter().map(|&own| &owns[own]).collect::<Vec<_>>(), owns)
        {
            let own = left[index];
            if !self.is_double[own] && (other < own || self.goal_of[other].is_some()) {
                self.is_double[own] = gauge.compare(&owns[own], &owns[other]).is_some();
            }
        }
    }

    /// Keeps the parts that lie wholly on the other side's, until all that are kept do. They then fall
    /// into groups that lie on each other, and a group is right if both sides have the same area.
    fn in_groups(&mut self, gauge: &Gauge, goals: &[Part], owns: &[Part]) {
        let sound = |parts: &[Part], mut kept: Vec<usize>| {
            kept.retain(|&index| parts[index].is_sound());
            kept
        };
        let (mut wanted, mut given) = (sound(goals, self.missing()), sound(owns, self.surplus()));
        given.retain(|&own| !self.is_double[own]);
        for _ in 0..3 {
            keep_boxed_in(gauge, (goals, &mut wanted), (owns, &mut given));
        }
        let (goal_hits, own_hits) = loop {
            if wanted.is_empty()
                || given.is_empty()
                || wanted.len() + given.len() == 2
                || gauge.budget.left() == 0
            {
                return;
            }
            let goal_hits = lay(gauge, Side::Goal, (goals, &mut wanted), (owns, &given));
            let count = given.len();
            let own_hits = lay(gauge, Side::Own, (owns, &mut given), (goals, &wanted));
            if given.len() == count {
                break (goal_hits, own_hits);
            }
        };

        // The student's parts are numbered after the target's.
        let mut groups = Groups((0..goals.len() + owns.len()).collect());
        let pairs = |kept: &[usize], laid: &[Laid]| -> Vec<(usize, usize)> {
            kept.iter().zip(laid).map(|(&index, laid)| (index, laid.on)).collect()
        };
        let (goal_pairs, own_pairs) = (pairs(&wanted, &goal_hits), pairs(&given, &own_hits));
        for (&goal, laid) in wanted.iter().zip(&goal_hits) {
            laid.touched.iter().for_each(|&own| groups.join(goal, goals.len() + own));
        }
        own_pairs.iter().for_each(|&(own, goal)| groups.join(goal, goals.len() + own));
        let mut sums: FxHashMap<usize, (usize, [f32; 2])> = FxHashMap::default();
        let members = wanted.iter().map(|&goal| (goal, 0, &goals[goal]));
        for (member, side, part) in members.chain(given.iter().map(|&own| (goals.len() + own, 1, &owns[own])))
        {
            let sum = sums.entry(groups.root(member)).or_default();
            sum.0 += 1;
            sum.1[side] += part.moments(&gauge.budget).measure;
        }
        // Two parts that are alone in a group have been compared already, and more closely.
        let mut is_right = |goal: usize| {
            let sum = sums.get(&groups.root(goal));
            sum.is_some_and(|&(count, [wanted, given])| count > 2 && gauge.is_about(wanted, given, 0.0))
        };
        for (&(goal, own), laid) in goal_pairs.iter().zip(&goal_hits).filter(|pair| is_right(pair.0.0)) {
            self.is_drawn[goal] = true;
            self.unlike.extend(laid.unlike.map(|unlike| (goal, own, unlike)));
        }
        let is_alike = goal_hits.iter().all(|laid| laid.unlike.is_none());
        for (&(own, goal), laid) in own_pairs.iter().zip(&own_hits).filter(|pair| is_right(pair.0.1)) {
            self.goal_of[own] = Some(goal);
            self.unlike.extend(laid.unlike.filter(|_| is_alike).map(|unlike| (goal, own, unlike)));
        }
    }
}

/// The pairs whose middles are near enough for them to be the same, the nearest first.
fn neighbours(gauge: &Gauge, goals: &[&Part], owns: &[Part]) -> Vec<(usize, usize)> {
    let around = |part: &Part, reach: f32| match part.is_sound() {
        true => Aabb { min: part.bounds.center() - reach, max: part.bounds.center() + reach },
        false => Aabb::EMPTY,
    };
    let lever = owns.iter().fold(0f32, |longest, own| longest.max(own.lever));
    let wide = goals.iter().map(|goal| around(goal, 2.0 * gauge.reach(goal) + gauge.slack(goal, lever)));
    let (wide, points): (Vec<_>, Vec<_>) =
        (wide.collect(), owns.iter().map(|own| around(own, 0.0)).collect());
    let mut pairs = Vec::new();
    overlaps(gauge, &wide, &points, &mut |goal, own| {
        let (a, b) = (goals[goal].bounds, owns[own].bounds);
        pairs.push((Vec3A::distance(a.min, b.min) + Vec3A::distance(a.max, b.max), goal, own));
    });
    if gauge.budget.left() == 0 {
        return Vec::new();
    }
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then((a.1, a.2).cmp(&(b.1, b.2))));
    pairs.into_iter().map(|(_, goal, own)| (goal, own)).collect()
}

/// Drops the parts that reach out of the box around those of the other side that they meet. That is most
/// of what is simply wrong, and costs far less than looking at their surfaces.
fn keep_boxed_in(
    gauge: &Gauge,
    (goals, wanted): (&[Part], &mut Vec<usize>),
    (owns, given): (&[Part], &mut Vec<usize>),
) {
    let widen = |bounds: Aabb, goal: &Part| {
        let reach = gauge.reach(goal) + gauge.slack(goal, 0.0);
        Aabb { min: bounds.min - reach, max: bounds.max + reach }
    };
    let wide: Vec<_> = wanted.iter().map(|&goal| widen(goals[goal].bounds, &goals[goal])).collect();
    let tight: Vec<_> = given.iter().map(|&own| owns[own].bounds).collect();
    let (mut around_goals, mut around_owns) = (vec![Aabb::EMPTY; wide.len()], vec![Aabb::EMPTY; tight.len()]);
    overlaps(gauge, &wide, &tight, &mut |goal, own| {
        around_goals[goal] = around_goals[goal].union(widen(tight[own], &goals[wanted[goal]]));
        around_owns[own] = around_owns[own].union(wide[goal]);
    });
    for (kept, parts, around) in [(wanted, goals, around_goals), (given, owns, around_owns)] {
        let mut around = around.into_iter();
        kept.retain(|&index| around.next().is_some_and(|around| around.contains(&parts[index].bounds)));
    }
}

/// Calls `visit` with each two boxes that overlap, as far as the budget goes.
fn overlaps(gauge: &Gauge, a: &[Aabb], b: &[Aabb], visit: &mut dyn FnMut(usize, usize)) {
    let before = gauge.budget.left();
    let mut left = before;
    let is_whole = overlapping_pairs(a, b, &mut left, &mut |a, b| {
        visit(a, b);
        gauge.budget.spend(20)
    });
    gauge.budget.spend(if is_whole { before - left } else { before });
}

/// A part that lies wholly on some of the other side's.
struct Laid {
    /// The one on which most of it lies.
    on: usize,
    /// Those on which it lies with more than an edge.
    touched: Vec<usize>,
    unlike: Option<Unlike>,
}

/// Keeps those of `kept` that lie wholly on `others`, and tells how each does.
fn lay(
    gauge: &Gauge,
    side: Side,
    (parts, kept): (&[Part], &mut Vec<usize>),
    (other_parts, others): (&[Part], &[usize]),
) -> Vec<Laid> {
    let reach = |goal: &Part| gauge.reach(goal) + gauge.slack(goal, 0.0);
    let widest = others.iter().fold(0f32, |widest, &other| widest.max(reach(&other_parts[other])));
    let surface = Surface::new(others.iter().map(|&other| &other_parts[other]), &gauge.budget);
    let mut laid = Vec::new();
    kept.retain(|&index| {
        let (part, mut hits) = (&parts[index], FxHashMap::<usize, usize>::default());
        let farthest = if side == Side::Goal { reach(part) } else { widest };
        let facets = Facet::all(part, 0, &gauge.budget);
        let count = &mut |owner: usize| *hits.entry(others[owner]).or_default() += 1;
        let Ok(unlike) = gauge.cover(side, &facets, &surface, &reach, farthest, count) else { return false };
        let Some((&on, &most)) = hits.iter().max_by_key(|&(&other, &count)| (count, other)) else {
            return false;
        };
        let touched = hits.iter().filter(|hit| *hit.1 * 4 >= most).map(|hit| *hit.0).collect();
        laid.push(Laid { on, touched, unlike });
        true
    });
    laid
}

/// Each member's parent, in sets that are joined.
struct Groups(Vec<usize>);

impl Groups {
    fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a] = b;
    }
}
