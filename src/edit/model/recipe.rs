//! The generators and their settings. Names, keys and meanings are stored in users' files.

use crate::syntax::{did_you_mean, quote};

/// The most triangles that one generator may make.
pub const MAX_TRIANGLES: f64 = 500_000.0;
const LARGEST: f64 = 1e6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    /// Any number, with the ends of its slider.
    Number(f32, f32),
    /// A number above zero, with the end of its slider.
    Size(f32),
    /// From zero to this.
    Fraction(f32),
    /// A whole number, with its least value and the end of its slider.
    Count(u32, u32),
    Choice(&'static [&'static str]),
    Formula,
}

#[derive(Debug)]
pub struct Setting {
    pub key: &'static str,
    pub title: &'static str,
    pub default: &'static str,
    pub input: Input,
}

#[derive(Debug)]
pub struct Generator {
    pub name: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    pub settings: &'static [Setting],
}

const fn setting(key: &'static str, title: &'static str, default: &'static str, input: Input) -> Setting {
    Setting { key, title, default, input }
}

const fn coefficient(key: &'static str, title: &'static str, default: &'static str) -> Setting {
    setting(key, title, default, Input::Number(-3.0, 3.0))
}

/// In the order of `Polyhedron::ALL`.
pub(super) const POLYHEDRA: &[&str] = &["tetrahedron", "cube", "octahedron", "dodecahedron", "icosahedron"];
const RADIUS: Setting = setting("radius", "Radius", "1", Input::Size(3.0));
const SHADINGS: Input = Input::Choice(&["flat", "smooth"]);
const SMOOTH: Setting = setting("shading", "Shading", "smooth", SHADINGS);
const FLAT: Setting = setting("shading", "Shading", "flat", SHADINGS);

pub static GENERATORS: [Generator; 11] = [
    Generator {
        name: "polyhedron",
        title: "Regular polyhedron",
        about: "Its corners lie on a sphere.",
        settings: &[setting("shape", "Shape", "dodecahedron", Input::Choice(POLYHEDRA)), RADIUS],
    },
    Generator {
        name: "globe",
        title: "Sphere by latitude and longitude",
        about: "Simple, but the faces crowd at the poles.",
        settings: &[
            RADIUS,
            setting("slices", "Longitudes", "16", Input::Count(3, 96)),
            setting("stacks", "Latitudes", "8", Input::Count(2, 48)),
            FLAT,
        ],
    },
    Generator {
        name: "geosphere",
        title: "Sphere by subdivision",
        about: "Splitting at the edges makes four triangles of one. Splitting at the centre makes three, \
                and the old edges stay as creases.",
        settings: &[
            setting("start", "Start from", "icosahedron", Input::Choice(POLYHEDRA)),
            setting("split", "Split at", "edges", Input::Choice(&["edges", "centres"])),
            setting("steps", "Steps", "2", Input::Count(0, 5)),
            setting("project", "Project", "on", Input::Choice(&["on", "off"])),
            RADIUS,
            FLAT,
        ],
    },
    Generator {
        name: "quadric",
        title: "Quadric",
        about: "Where the sum of these ten terms is zero, inside a box.",
        settings: &[
            coefficient("A", "A x²", "3"),
            coefficient("B", "2B xy", "0"),
            coefficient("C", "2C xz", "0"),
            coefficient("D", "2D x", "0"),
            coefficient("E", "E y²", "-2"),
            coefficient("F", "2F yz", "0"),
            coefficient("G", "2G y", "0"),
            coefficient("H", "H z²", "3"),
            coefficient("I", "2I z", "0"),
            coefficient("J", "J", "-0.5"),
            setting("reach", "Half the box", "1", Input::Size(5.0)),
            setting("cells", "Cells", "20", Input::Count(2, 64)),
        ],
    },
    Generator {
        name: "torus",
        title: "Torus",
        about: "A circle that is swept around the Y axis.",
        settings: &[
            RADIUS,
            setting("tube", "Tube", "0.35", Input::Size(1.0)),
            setting("around", "Around", "32", Input::Count(3, 128)),
            setting("across", "Across", "16", Input::Count(3, 64)),
            SMOOTH,
        ],
    },
    Generator {
        name: "surface",
        title: "Parametric surface",
        about: "Three formulas in u and v. Borders that meet are joined.",
        settings: &[
            setting("x", "x", "(1 + v * cos(u/2)) * cos(u)", Input::Formula),
            setting("y", "y", "v * sin(u/2)", Input::Formula),
            setting("z", "z", "(1 + v * cos(u/2)) * sin(u)", Input::Formula),
            setting("u0", "u from", "0", Input::Formula),
            setting("u1", "u to", "2*pi", Input::Formula),
            setting("v0", "v from", "-0.35", Input::Formula),
            setting("v1", "v to", "0.35", Input::Formula),
            setting("columns", "Steps in u", "48", Input::Count(1, 128)),
            setting("rows", "Steps in v", "8", Input::Count(1, 128)),
            SMOOTH,
        ],
    },
    Generator {
        name: "heightfield",
        title: "Height field",
        about: "The height y as a formula in x and z.",
        settings: &[
            setting("y", "y", "cos(5 * (x^2 + z^2)) / 5", Input::Formula),
            setting("reach", "Half the side", "1", Input::Size(10.0)),
            setting("cells", "Cells", "32", Input::Count(1, 128)),
            SMOOTH,
        ],
    },
    Generator {
        name: "bezier",
        title: "Bézier patch",
        about: "Drag the sixteen control points in the picture.",
        settings: &[setting("detail", "Detail", "0.8", Input::Fraction(1.0))],
    },
    Generator {
        name: "snowflake",
        title: "Koch snowflake",
        about: "Each step makes the outline a third longer, yet the area stays below 8/5 of the triangle's.",
        settings: &[
            setting("steps", "Steps", "3", Input::Count(0, 6)),
            RADIUS,
            setting("thickness", "Thickness", "0.15", Input::Fraction(1.0)),
        ],
    },
    Generator {
        name: "sierpinski",
        title: "Sierpinski solid",
        about: "Each step defines one group, which uses the last one several times.",
        settings: &[
            setting("shape", "Shape", "tetrahedron", Input::Choice(&["tetrahedron", "octahedron", "cube"])),
            setting("steps", "Steps", "3", Input::Count(0, 7)),
            RADIUS,
        ],
    },
    Generator {
        name: "terrain",
        title: "Fractal terrain",
        about: "Each step halves the cells and moves the new points at random. A seed always gives the same land.",
        settings: &[
            setting("seed", "Seed", "7", Input::Count(0, 99)),
            setting("steps", "Steps", "5", Input::Count(1, 7)),
            setting("roughness", "Roughness", "0.5", Input::Fraction(1.0)),
            setting("sea", "Sea level", "0.25", Input::Fraction(0.9)),
            setting("reach", "Half the side", "1.5", Input::Size(10.0)),
            setting("height", "Height", "1", Input::Size(5.0)),
            FLAT,
        ],
    },
];

/// A generator's name, and settings as they are typed. Those that are left out have their defaults.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Recipe {
    pub name: String,
    pub values: Vec<(String, String)>,
}

impl Recipe {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), values: Vec::new() }
    }

    #[must_use]
    pub fn with(mut self, key: &str, value: &str) -> Self {
        self.values.retain(|pair| pair.0 != key);
        self.values.push((key.into(), value.split_whitespace().collect::<Vec<_>>().join(" ")));
        self
    }

    pub fn generator(&self) -> Result<&'static Generator, String> {
        let unknown = || format!("There is no generator {}.", quote(&self.name));
        GENERATORS.iter().find(|generator| generator.name == self.name).ok_or_else(unknown)
    }

    pub fn get(&self, key: &str) -> &str {
        let default = || Some(self.generator().ok()?.settings.iter().find(|each| each.key == key)?.default);
        self.values
            .iter()
            .find(|pair| pair.0 == key)
            .map(|pair| &*pair.1)
            .or_else(default)
            .unwrap_or_default()
    }

    pub(super) fn number(&self, key: &str) -> f64 {
        self.get(key).parse().unwrap_or(f64::NAN)
    }

    /// Whether each setting is known and has a value of its kind. Formulas are read later.
    pub fn check(&self) -> Result<(), String> {
        let Generator { settings, title, .. } = self.generator()?;
        let keys = || settings.iter().map(|setting| setting.key);
        if let Some((key, _)) = self.values.iter().find(|pair| keys().all(|key| key != pair.0)) {
            let hint = did_you_mean(key, keys()).map_or(".".into(), |hint| format!("; {hint}"));
            return Err(format!("{title} has no setting {}{hint}", quote(key)));
        }
        for Setting { key, title, input, .. } in *settings {
            let (text, value) = (self.get(key), self.number(key));
            let wanted = match *input {
                Input::Number(..) if !(-LARGEST..=LARGEST).contains(&value) => {
                    "a number up to a million".into()
                }
                Input::Size(_) if !(1.0 / LARGEST..=LARGEST).contains(&value) => {
                    "a number above 0, up to a million".into()
                }
                Input::Fraction(most) if !(0.0..=most).contains(&(value as f32)) => {
                    format!("from 0 to {most}")
                }
                Input::Count(least, _) if text.parse::<u32>().ok().is_none_or(|count| count < least) => {
                    format!("a whole number from {least} to {}", u32::MAX)
                }
                Input::Choice(choices) if !choices.contains(&text) => {
                    format!("one of {}", choices.join(", "))
                }
                _ => continue,
            };
            return Err(format!("{title} must be {wanted}, not {}.", quote(text)));
        }
        Ok(())
    }
}
