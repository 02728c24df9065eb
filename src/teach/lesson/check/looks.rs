//! Whether two spots that lie together also look alike.

use glam::{Vec3, Vec3A, Vec4};

use super::Flaw;
use super::gauge::Gauge;
use super::surface::Spot;
use crate::teach::lesson::Aspects;
use crate::traverse::{Light, LightSource};

/// How far a colour's channel may be off, from 0 to 1.
const COLOR: f32 = 0.05;
/// Normals that are averaged over faces depend on the triangulation by some degrees.
const NORMAL: f32 = 10f32.to_radians();
/// A face whose normals differ by more than the first is smooth, and by less than the second, flat.
const BENDS: (f32, f32) = (3f32.to_radians(), 0.2f32.to_radians());

/// How a part's look is off, in words that follow its name.
pub type Unlike = (Flaw, &'static str);
type Test<'a> = &'a dyn Fn() -> Option<&'static str>;

/// For unit vectors, and nearly the angle between them.
fn apart(a: Vec3A, b: Vec3A) -> f32 {
    a.distance(b)
}

impl Gauge {
    pub fn unlike(&self, aspects: Aspects, goal: &Spot, own: &Spot) -> Option<Unlike> {
        if aspects.is_empty() {
            return None;
        }
        self.budget.spend(10);
        let tests: [(Aspects, Flaw, Test); 5] = [
            (Aspects::FACING, Flaw::Normals, &|| {
                let is_reversed =
                    goal.facet.front().dot(own.facet.front()) < 0.5 * goal.facet.front().length();
                is_reversed.then_some("has faces that show their back: their corners run the other way round")
            }),
            (Aspects::NORMALS, Flaw::Normals, &|| normals(goal, own)),
            (Aspects::COLORS, Flaw::Color, &|| colors(goal.color(), own.color())),
            (Aspects::MATERIALS, Flaw::Color, &|| materials(goal, own)),
            (Aspects::LIGHTS, Flaw::Lights, &|| {
                self.lights(&goal.facet.part.look.lights, &own.facet.part.look.lights)
            }),
        ];
        tests
            .into_iter()
            .filter(|test| aspects.contains(test.0))
            .find_map(|(_, flaw, test)| Some((flaw, test()?)))
    }

    fn lights(&self, goal: &[Light], own: &[Light]) -> Option<&'static str> {
        if own.len() != goal.len() {
            return Some(if own.len() < goal.len() { "gets too few lights" } else { "gets too many lights" });
        }
        let mut left: Vec<&Light> = own.iter().collect();
        let unmatched = goal.iter().filter(|goal| {
            let twin = left.iter().position(|own| self.light(goal, own).is_none());
            twin.map(|index| left.swap_remove(index)).is_none()
        });
        let first = *unmatched.collect::<Vec<_>>().first()?;
        // The light that comes furthest through the tests is the one that was meant.
        left.iter().filter_map(|own| self.light(first, own)).max().map(|fault| fault.1)
    }

    /// How a light is off, with the number of tests that it has passed.
    fn light(&self, goal: &Light, own: &Light) -> Option<(usize, &'static str)> {
        let fields = |light: &Light| match light.source {
            LightSource::Directional { direction } => (0, Vec3::ZERO, direction, 0.0, 0.0),
            LightSource::Point { position } => (1, position, Vec3::ZERO, 0.0, 0.0),
            LightSource::Spot { position, direction, cut_off, exponent } => {
                (2, position, direction, cut_off, exponent / 128.0)
            }
        };
        let (a, b, angle) = (fields(goal), fields(own), 2.5 * self.tolerance);
        let tests = [
            (a.0 != b.0, "gets another kind of light than it should"),
            (
                a.1.distance(b.1) > self.tolerance * self.scene_size,
                "gets a light that stands in another place",
            ),
            (apart(a.2.into(), b.2.into()) > angle, "gets a light that points another way"),
            ((a.3 - b.3).abs() > angle || (a.4 - b.4).abs() > COLOR, "gets a spot light with another cone"),
            (!goal.color.abs_diff_eq(own.color, COLOR), "gets a light of another colour or intensity"),
        ];
        tests.into_iter().enumerate().find(|test| test.1.0).map(|(passed, test)| (passed, test.1))
    }
}

fn normals(goal: &Spot, own: &Spot) -> Option<&'static str> {
    let (wanted, given) = (goal.facet.normals(), own.facet.normals());
    let bend = |[a, b, c]: [Vec3A; 3]| apart(a, b).max(apart(b, c)).max(apart(c, a));
    let off = apart(goal.blend(wanted).normalize_or_zero(), own.blend(given).normalize_or_zero());
    if off > 1.8 {
        Some("has normals that point to the wrong side")
    } else if bend(wanted) > BENDS.0 && bend(given) < BENDS.1 {
        Some("is shaded flat where it should be smooth")
    } else if bend(given) > BENDS.0 && bend(wanted) < BENDS.1 {
        Some("is shaded smooth where it should be flat")
    } else {
        // Round primitives that lie on each other differ only in where their facets fall.
        let are_exact = goal.facet.part.round.is_some() && own.facet.part.round.is_some();
        (off > NORMAL && !are_exact).then_some("has normals that point other ways than they should")
    }
}

fn colors(goal: Vec4, own: Vec4) -> Option<&'static str> {
    let off = own - goal;
    let channel = off.abs().max_position();
    let words = [
        ["has the wrong colour: too little red", "has the wrong colour: too much red"],
        ["has the wrong colour: too little green", "has the wrong colour: too much green"],
        ["has the wrong colour: too little blue", "has the wrong colour: too much blue"],
        ["is too transparent", "is not transparent enough"],
    ];
    (off[channel].abs() > COLOR).then(|| words[channel][usize::from(off[channel] > 0.0)])
}

fn materials(goal: &Spot, own: &Spot) -> Option<&'static str> {
    let (goal, own) = (goal.facet.part, own.facet.part);
    let (a, b) = (&goal.material, &own.material);
    let differ =
        |a: &[u8], b: &[u8]| a.iter().zip(b).take(3).any(|(a, b)| f32::from(a.abs_diff(*b)) > COLOR * 255.0);
    let shines = differ(&a.specular, &[0; 3]);
    let tests = [
        (goal.look.lit && !own.look.lit, "is not lit, but should be"),
        (own.look.lit && !goal.look.lit, "is lit, but should show its plain colour"),
        (differ(&a.specular, &b.specular), "has highlights of another colour or strength"),
        (shines && differ(&[a.shininess], &[b.shininess]), "has highlights of another size"),
        (differ(&a.emissive, &b.emissive), "gives off another light of its own than it should"),
        (differ(&a.ambient, &b.ambient), "has another ambient colour than it should"),
    ];
    tests.into_iter().find(|test| test.0).map(|test| test.1)
}
