//! The operators and functions. A number is held as a vector with that number in each component.
//!
//! Where mathematics has no result, they give the one that Coin3D gives.

use std::f32::consts::FRAC_PI_2;
use std::fmt;

use glam::Vec3;

use super::truth;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Number,
    Vector,
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Number { "a number" } else { "a vector" })
    }
}

pub(super) type Apply = fn([Vec3; 3]) -> Vec3;
/// The types of the arguments, and that of the result.
type Form = (&'static [Type], Type);

pub(super) struct Function {
    pub name: &'static str,
    pub forms: &'static [Form],
    pub apply: Apply,
}

const N: Type = Type::Number;
const V: Type = Type::Vector;
const ONE: &[Form] = &[(&[N], N)];
const TWO: &[Form] = &[(&[N, N], N)];
const ALIKE: &[Form] = &[(&[N, N], N), (&[V, V], V)];
const TEST: &[Form] = &[(&[N, N], N), (&[V, V], N)];
const LOGIC: &[Form] = &[(&[N, N], N), (&[V, V], N), (&[V, N], N), (&[N, V], N)];

const fn function(name: &'static str, forms: &'static [Form], apply: Apply) -> Function {
    Function { name, forms, apply }
}

fn remainder([a, b, _]: [Vec3; 3]) -> Vec3 {
    Vec3::splat(if b.x == 0.0 { 0.0 } else { a.x % b.x })
}

fn power([a, b, _]: [Vec3; 3]) -> Vec3 {
    Vec3::splat(if a.x == 0.0 { 0.0 } else { a.x.powf(if a.x < 0.0 { (b.x + 0.5).floor() } else { b.x }) })
}

fn bearing([y, x, _]: [Vec3; 3]) -> Vec3 {
    Vec3::splat(if x.x != 0.0 {
        y.x.atan2(x.x)
    } else if y.x < 0.0 {
        -FRAC_PI_2
    } else {
        FRAC_PI_2
    })
}

/// With how tightly each binds. One that starts with another comes before it.
pub(super) static OPERATORS: [(usize, Function); 13] = [
    (0, function("||", LOGIC, |[a, b, _]| truth(a != Vec3::ZERO || b != Vec3::ZERO))),
    (1, function("&&", LOGIC, |[a, b, _]| truth(a != Vec3::ZERO && b != Vec3::ZERO))),
    (2, function("==", TEST, |[a, b, _]| truth(a == b))),
    (2, function("!=", TEST, |[a, b, _]| truth(a != b))),
    (3, function("<=", TWO, |[a, b, _]| truth(a.x <= b.x))),
    (3, function(">=", TWO, |[a, b, _]| truth(a.x >= b.x))),
    (3, function("<", TWO, |[a, b, _]| truth(a.x < b.x))),
    (3, function(">", TWO, |[a, b, _]| truth(a.x > b.x))),
    (4, function("+", ALIKE, |[a, b, _]| a + b)),
    (4, function("-", ALIKE, |[a, b, _]| a - b)),
    (5, function("*", &[(&[N, N], N), (&[V, N], V), (&[N, V], V)], |[a, b, _]| a * b)),
    (
        5,
        function("/", &[(&[N, N], N), (&[V, N], V)], |[a, b, _]| {
            a / if b.x == 0.0 { f32::EPSILON } else { b.x }
        }),
    ),
    (5, function("%", TWO, remainder)),
];

/// The `^` of formulas, which is no part of the Calculator and does not round its exponent.
pub(super) static POWER: Function = function("^", TWO, |[a, b, _]| Vec3::splat(a.x.powf(b.x)));

macro_rules! of_one {
    ($name:literal, |$x:ident| $body:expr) => {
        function($name, ONE, |[Vec3 { x: $x, .. }, ..]| Vec3::splat($body))
    };
}

pub(super) static FUNCTIONS: [Function; 25] = [
    of_one!("cos", |x| x.cos()),
    of_one!("sin", |x| x.sin()),
    of_one!("tan", |x| x.tan()),
    of_one!("acos", |x| x.clamp(-1.0, 1.0).acos()),
    of_one!("asin", |x| x.clamp(-1.0, 1.0).asin()),
    of_one!("atan", |x| x.atan()),
    of_one!("cosh", |x| x.cosh()),
    of_one!("sinh", |x| x.sinh()),
    of_one!("tanh", |x| x.tanh()),
    of_one!("sqrt", |x| x.max(0.0).sqrt()),
    of_one!("exp", |x| x.exp()),
    of_one!("log", |x| if x > 0.0 { x.ln() } else { -128.0 }),
    of_one!("log10", |x| if x > 0.0 { x.log10() } else { -38.0 }),
    of_one!("ceil", |x| x.ceil()),
    of_one!("floor", |x| x.floor()),
    of_one!("fabs", |x| x.abs()),
    // The step that it compiles to scales this by a random number.
    of_one!("rand", |x| x),
    function("atan2", TWO, bearing),
    function("pow", TWO, power),
    function("fmod", TWO, remainder),
    function("cross", &[(&[V, V], V)], |[a, b, _]| a.cross(b)),
    function("dot", &[(&[V, V], N)], |[a, b, _]| Vec3::splat(a.dot(b))),
    function("length", &[(&[V], N)], |[a, ..]| Vec3::splat(a.length())),
    function("normalize", &[(&[V], V)], |[a, ..]| a.normalize_or_zero()),
    function("vec3f", &[(&[N, N, N], V)], |[x, y, z]| Vec3::new(x.x, y.x, z.x)),
];
