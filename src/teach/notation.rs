//! Motions and matrices as they are written on a board.

use glam::{Affine3A, Mat4, Vec3};

use super::motion::{Motion, principal};
use crate::edit::{decimals_for, number, round};

pub const AXES: [&str; 3] = ["x", "y", "z"];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Notation {
    /// Whether points are rows that stand on the left, rather than columns on the right.
    pub rows: bool,
    pub radians: bool,
    /// Whether Z is left out, which gives 3×3 matrices.
    pub flat: bool,
}

/// The entries of a matrix, column by column. In an entry, `_` starts a subscript.
pub type Cells = Vec<Vec<String>>;

/// Such as R, z and (90°).
#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    pub letter: &'static str,
    pub subscript: &'static str,
    pub arguments: String,
}

fn spelt(value: f32, decimals: i32) -> String {
    match value.is_finite() {
        true => number(round(value, decimals)).replace('-', "−"),
        false => "∞".into(),
    }
}

/// With two decimals, or with more where even the largest of the values is small.
pub fn short(values: &[f32]) -> Vec<String> {
    let largest = values.iter().fold(0f32, |largest, value| largest.max(value.abs()));
    let decimals = match largest {
        1000.0.. => 0,
        0.1.. => 2,
        _ => decimals_for(largest / 10.0),
    };
    values.iter().map(|&value| spelt(value, decimals)).collect()
}

/// A position, in which what is left over from rounding counts as zero.
pub fn position(point: Vec3) -> Vec<String> {
    short(&point.to_array().map(|value| round(value, 5)))
}

impl Notation {
    pub fn angle(self, angle: f32) -> String {
        if self.radians { spelt(angle, 3) } else { spelt(angle.to_degrees(), 1) + "°" }
    }

    fn vector(self, vector: Vec3) -> String {
        short(&vector.to_array()[..if self.flat { 2 } else { 3 }]).join(", ")
    }

    fn factors(self, by: Vec3) -> String {
        if by.x == by.y && (self.flat || by.x == by.z) { short(&[by.x]).concat() } else { self.vector(by) }
    }

    pub fn symbol(self, motion: Motion) -> Symbol {
        let (letter, subscript, arguments) = match motion {
            Motion::Translate(by) => ("T", "", self.vector(by)),
            Motion::Scale(by) => ("S", "", self.factors(by)),
            Motion::Rotate(axis, angle) => match principal(axis) {
                Some(index) => ("R", if self.flat { "" } else { AXES[index] }, self.angle(angle)),
                None => ("R", "", format!("{}; {}", self.angle(angle), short(&axis.to_array()).join(", "))),
            },
            Motion::Matrix(_) => return Symbol { letter: "M", subscript: "", arguments: String::new() },
        };
        Symbol { letter, subscript, arguments: format!("({arguments})") }
    }

    /// A command, such as "Turn 90° about the world's z axis". `whose` owns the axes.
    pub fn command(self, motion: Motion, whose: &str) -> String {
        match motion {
            Motion::Translate(by) => format!("Move ({}) along {whose} axes", self.vector(by)),
            Motion::Scale(by) => format!("Scale by {} from {whose} origin", self.factors(by)),
            Motion::Rotate(axis, angle) => {
                let axis = principal(axis).map_or_else(
                    || format!("({})", short(&axis.to_array()).join(", ")),
                    |index| AXES[index].into(),
                );
                format!("Turn {} about {whose} {axis} axis", self.angle(angle))
            }
            Motion::Matrix(_) => format!("Apply the matrix in {whose} axes"),
        }
    }

    /// Takes the entries for column vectors, column by column.
    fn arranged(self, entries: &[String]) -> Cells {
        let kept: &[usize] = if self.flat { &[0, 1, 3] } else { &[0, 1, 2, 3] };
        let entry = |column: usize, row: usize| {
            entries[if self.rows { row * 4 + column } else { column * 4 + row }].to_owned()
        };
        kept.iter()
            .map(|&column: &usize| kept.iter().map(|&row: &usize| entry(column, row)).collect())
            .collect()
    }

    fn entries(matrix: &Affine3A) -> Vec<String> {
        let linear = short(&matrix.matrix3.to_cols_array());
        let with = |column: &[String], last: &str| [column, &[last.into()]].concat();
        let columns = linear.chunks(3).flat_map(|column| with(column, "0"));
        columns.chain(with(&position(matrix.translation.into()), "1")).collect()
    }

    pub fn numeric(self, matrix: &Affine3A) -> Cells {
        self.arranged(&Self::entries(matrix))
    }

    /// The general form of a motion's matrix.
    pub fn symbolic(self, motion: Motion) -> Cells {
        let mut entries = Mat4::IDENTITY.to_cols_array().map(number);
        let mut fill = |letter, columns: usize| {
            for (column, row) in (0..columns).flat_map(|column| (0..3).map(move |row| (column, row))) {
                let (first, second) = if self.rows { (column, row) } else { (row, column) };
                entries[column * 4 + row] = format!("{letter}_{}{}", first + 1, second + 1);
            }
        };
        match motion {
            Motion::Matrix(_) => fill('m', 4),
            Motion::Translate(_) => (0..3).for_each(|row| entries[12 + row] = format!("t_{}", AXES[row])),
            Motion::Scale(_) => (0..3).for_each(|row| entries[5 * row] = format!("s_{}", AXES[row])),
            Motion::Rotate(axis, _) => match principal(axis) {
                None => fill('r', 3),
                Some(index) => {
                    let (a, b) = ((index + 1) % 3, (index + 2) % 3);
                    for (at, entry) in
                        [(5 * a, "cos θ"), (5 * b, "cos θ"), (4 * a + b, "sin θ"), (4 * b + a, "−sin θ")]
                    {
                        entries[at] = entry.into();
                    }
                }
            },
        }
        self.arranged(&entries)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(cells: &Cells) -> Vec<String> {
        let line =
            |row| cells.iter().map(|column| String::as_str(&column[row])).collect::<Vec<_>>().join(" ");
        (0..cells.len()).map(line).collect()
    }

    #[test]
    fn row_vectors_transpose_and_flat_scenes_lose_z() {
        let matrix = Affine3A::from_translation(Vec3::new(2.0, -3.0, 4.0))
            * Affine3A::from_rotation_z(90f32.to_radians());
        assert_eq!(
            lines(&Notation::default().numeric(&matrix)),
            ["0 −1 0 2", "1 0 0 −3", "0 0 1 4", "0 0 0 1"]
        );
        let flat_rows = Notation { rows: true, flat: true, radians: false };
        assert_eq!(lines(&flat_rows.numeric(&matrix)), ["0 1 0", "−1 0 0", "2 −3 1"]);
    }

    #[test]
    fn the_signs_of_symbolic_rotations_are_those_of_the_numbers() {
        for (axis, rows) in Vec3::AXES.into_iter().flat_map(|axis| [(axis, false), (axis, true)]) {
            let (notation, motion) = (Notation { rows, ..Notation::default() }, Motion::Rotate(axis, 0.6435));
            let filled =
                lines(&notation.symbolic(motion)).join("|").replace("cos θ", "0.8").replace("sin θ", "0.6");
            assert_eq!(filled, lines(&notation.numeric(&motion.matrix())).join("|"));
        }
    }

    #[test]
    fn small_scales_do_not_round_to_zero() {
        assert_eq!(short(&[0.0083, 0.0, -0.00001]), ["0.0083", "0", "0"]);
        assert_eq!(Notation { radians: true, ..Notation::default() }.angle(-0.5), "−0.5");
    }
}
