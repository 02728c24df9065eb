//! One expression of the Calculator's language, with variables of the caller's choice.

use glam::Vec3;

use super::parse::{Fault, compile_formula};
use super::{Program, execute};

/// It also knows `pi`, `abs`, and `^` for powers.
pub struct Formula {
    program: Program,
    stack: Vec<Vec3>,
    random: u64,
}

impl Formula {
    /// Of up to eight variables. An error tells the position and the cause.
    pub fn new(text: &str, variables: &[&str]) -> Result<Self, String> {
        let program = compile_formula(text, variables).map_err(|Fault { left, message, hint }| {
            let column = text[..text.len() - left].chars().count() + 1;
            format!(
                "at character {column}: {message}{}",
                hint.map_or(String::new(), |hint| format!("; {hint}"))
            )
        })?;
        Ok(Self { program, stack: Vec::new(), random: 1 })
    }

    /// It is worked out in single precision.
    pub fn value(&mut self, arguments: &[f64]) -> f64 {
        let mut registers: [Vec3; 8] =
            std::array::from_fn(|index| Vec3::splat(arguments.get(index).map_or(0.0, |&value| value as f32)));
        let done = execute(&self.program.steps, &mut registers, &mut self.stack, &mut self.random);
        done.and(self.stack.pop()).map_or(f64::NAN, |result| result.x.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powers_bind_tightly_and_from_the_right() {
        let value = |text| Formula::new(text, &["u", "v"]).unwrap().value(&[3.0, 2.0]);
        assert_eq!(
            ["-u^2", "2*u^v", "v^u^2", "v^-1", "abs(v - u)", "cos(pi)"].map(value),
            [-9., 18., 512., 0.5, 1., -1.]
        );
    }

    #[test]
    fn a_fault_has_its_place_and_cause() {
        let fault = |text| Formula::new(text, &["u", "v"]).err().unwrap();
        assert_eq!(fault("u + a"), "at character 5: there is no `a`; the variables here are u and v");
        assert!(fault("2 u").starts_with("at character 3: expected an operator"));
        assert!(fault("vec3f(u, v, 0)").contains("a vector"));
        assert!(fault(&"u^".repeat(500)).contains("nested"));
    }
}
