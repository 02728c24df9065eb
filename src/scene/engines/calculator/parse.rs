//! Compiles the Calculator's language into steps for a stack. Operators bind as they do in C.

use std::f32::consts;

use glam::Vec3;
use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_while1};
use nom::character::complete::{char, multispace0, one_of};
use nom::number::complete::recognize_float;
use nom::sequence::{delimited, preceded};

use super::functions::{FUNCTIONS, Function, OPERATORS, POWER, Type};
use super::{Program, Register, Step};
use crate::syntax::{did_you_mean, quote};

const MAX_NESTING: usize = 100;

const CONSTANTS: [(&str, f32); 10] = [
    ("MAXFLOAT", f32::MAX),
    ("MINFLOAT", f32::MIN_POSITIVE),
    ("M_E", consts::E),
    ("M_LOG2E", consts::LOG2_E),
    ("M_LOG10E", consts::LOG10_E),
    ("M_LN2", consts::LN_2),
    ("M_LN10", consts::LN_10),
    ("M_PI", consts::PI),
    ("M_SQRT2", consts::SQRT_2),
    ("M_SQRT1_2", consts::FRAC_1_SQRT_2),
];

/// What is wrong with an expression.
#[derive(Debug)]
pub(super) struct Fault {
    /// How many bytes of the expression are left where it shows.
    pub left: usize,
    pub message: String,
    pub hint: Option<String>,
}

type Compiled<T> = Result<T, Fault>;

/// Adds the statements of one string to the program.
pub(super) fn compile(text: &str, program: &mut Program) -> Compiled<()> {
    let mut compiler = Compiler { rest: text.trim_start(), program, depth: 0, variables: None };
    while !compiler.rest.is_empty() {
        if !compiler.eat(";") {
            compiler.statement()?;
            if !compiler.rest.is_empty() {
                compiler.expect(";")?;
            }
        }
    }
    Ok(())
}

/// Compiles one expression that leaves a number on the stack, and whose variables are the first registers.
pub(super) fn compile_formula(text: &str, variables: &[&str]) -> Compiled<Program> {
    let mut program = Program::default();
    let variables = Some(&variables[..variables.len().min(8)]);
    let mut compiler = Compiler { rest: text.trim_start(), program: &mut program, depth: 0, variables };
    match compiler.expression()? {
        _ if !compiler.rest.is_empty() => compiler.expected("an operator"),
        Type::Vector => fault(text, "this is a vector, where a number is needed"),
        Type::Number => Ok(program),
    }
}

struct Compiler<'a> {
    /// Never starts with a space.
    rest: &'a str,
    program: &'a mut Program,
    depth: usize,
    /// For a formula, the names that stand in the place of the Calculator's registers.
    variables: Option<&'a [&'a str]>,
}

fn fault<T>(at: &str, message: impl Into<String>) -> Compiled<T> {
    Err(Fault { left: at.len(), message: message.into(), hint: None })
}

impl<'a> Compiler<'a> {
    fn token<T>(&mut self, mut parser: impl Parser<&'a str, Output = T, Error = ()>) -> Option<T> {
        let (rest, token) = parser.parse(self.rest).ok()?;
        self.rest = rest.trim_start();
        Some(token)
    }

    fn eat(&mut self, mark: &str) -> bool {
        self.token(tag(mark)).is_some()
    }

    fn name(&mut self) -> Option<&'a str> {
        self.token(take_while1(|c: char| c.is_ascii_alphanumeric() || c == '_'))
    }

    fn expected<T>(&self, what: &str) -> Compiled<T> {
        let found = self.rest.chars().next().map_or("its end".into(), |c| quote(c.encode_utf8(&mut [0; 4])));
        fault(self.rest, format!("expected {what} in the expression, but found {found}"))
    }

    fn expect(&mut self, mark: &str) -> Compiled<()> {
        if self.eat(mark) { Ok(()) } else { self.expected(&format!("`{mark}`")) }
    }

    fn statement(&mut self) -> Compiled<()> {
        let start = self.rest;
        let Some(register) = self.name().and_then(Register::named).filter(|register| !register.is_input())
        else {
            let hint =
                Some("the outputs are oa to od and oA to oD; ta to th and tA to tH are variables".into());
            return fault(start, "a statement must set an output or a variable")
                .map_err(|old| Fault { hint, ..old });
        };
        let component = self.component(register)?;
        self.expect("=")?;
        let (value, wanted) = (self.rest, if component.is_some() { Type::Number } else { register.ty() });
        let found = self.expression()?;
        if found != wanted {
            return fault(value, format!("this is {found}, where {wanted} is needed"));
        }
        self.program.assigned |= 1 << register.0;
        self.program.steps.push(Step::Store(register, component));
        Ok(())
    }

    fn component(&mut self, register: Register) -> Compiled<Option<usize>> {
        if !self.rest.starts_with('[') {
            return Ok(None);
        }
        if register.ty() == Type::Number {
            return fault(self.rest, "only a vector has components");
        }
        match self.token(delimited((char('['), multispace0), one_of("012"), preceded(multispace0, char(']'))))
        {
            Some(digit) => Ok(Some(digit as usize - '0' as usize)),
            None => fault(self.rest, "a component is `[0]`, `[1]` or `[2]`"),
        }
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Compiled<Type>) -> Compiled<Type> {
        if self.depth == MAX_NESTING {
            return fault(self.rest, format!("the expression is nested more than {MAX_NESTING} deep"));
        }
        self.depth += 1;
        let ty = read(self);
        self.depth -= 1;
        ty
    }

    fn expression(&mut self) -> Compiled<Type> {
        self.nested(|this| {
            let (condition, mark) = (this.operation(0)?, this.rest);
            if !this.eat("?") {
                return Ok(condition);
            }
            let yes = this.expression()?;
            this.expect(":")?;
            if this.expression()? != yes {
                return fault(mark, "one choice is a number, and the other a vector");
            }
            this.program
                .steps
                .push(Step::Call(3, |[test, yes, no]| if test == Vec3::ZERO { no } else { yes }));
            Ok(yes)
        })
    }

    /// Operands, and the operators between them that bind at least as tightly as `level`.
    fn operation(&mut self, level: usize) -> Compiled<Type> {
        let mut ty = self.operand()?;
        loop {
            let mark = self.rest;
            let next = OPERATORS.iter().find(|operator| mark.starts_with(operator.1.name));
            let Some((binding, operator)) = next.filter(|operator| operator.0 >= level) else {
                return Ok(ty);
            };
            self.eat(operator.name);
            let right = self.operation(binding + 1)?;
            ty = self.call(mark, operator, &[ty, right])?;
        }
    }

    fn call(&mut self, at: &str, function: &Function, arguments: &[Type]) -> Compiled<Type> {
        let Some(form) = function.forms.iter().find(|form| form.0 == arguments) else {
            let spell = |types: &[Type]| types.iter().map(Type::to_string).collect::<Vec<_>>().join(" and ");
            let forms: Vec<String> = function.forms.iter().map(|form| spell(form.0)).collect();
            return fault(at, format!("`{}` takes {}", function.name, forms.join(", or ")));
        };
        self.program.steps.push(match function.name {
            "rand" => Step::Random,
            _ => Step::Call(arguments.len(), function.apply),
        });
        Ok(form.1)
    }

    fn operand(&mut self) -> Compiled<Type> {
        let start = self.rest;
        if let Some(sign) = self.token(alt((char('-'), char('+'), char('!')))) {
            let ty = self.nested(Self::operand)?;
            match sign {
                '-' => self.program.steps.push(Step::Call(1, |[value, ..]| -value)),
                '!' => {
                    self.program.steps.push(Step::Call(1, |[value, ..]| super::truth(value == Vec3::ZERO)))
                }
                _ => {}
            }
            return Ok(if sign == '!' { Type::Number } else { ty });
        }
        let base = self.primary(start)?;
        let mark = self.rest;
        if self.variables.is_none() || !self.eat("^") {
            return Ok(base);
        }
        let exponent = self.nested(Self::operand)?;
        self.call(mark, &POWER, &[base, exponent])
    }

    fn primary(&mut self, start: &str) -> Compiled<Type> {
        if self.eat("(") {
            let ty = self.expression()?;
            return self.expect(")").map(|()| ty);
        }
        if let Some(number) = self.token(recognize_float).and_then(|digits| fast_float2::parse(digits).ok()) {
            self.program.steps.push(Step::Number(number));
            return Ok(Type::Number);
        }
        match self.name() {
            Some(name) => self.named(start, name),
            None => self.expected("a value"),
        }
    }

    fn named(&mut self, start: &str, name: &str) -> Compiled<Type> {
        if let Some(index) = self.variables.and_then(|names| names.iter().position(|&each| each == name)) {
            self.program.steps.push(Step::Load(Register(index), None));
            return Ok(Type::Number);
        }
        let name = match name {
            "pi" if self.variables.is_some() => "M_PI",
            "abs" if self.variables.is_some() => "fabs",
            _ => name,
        };
        if let Some(register) = Register::named(name).filter(|_| self.variables.is_none()) {
            let component = self.component(register)?;
            if register.is_input() && !self.program.inputs.contains(&register) {
                self.program.inputs.push(register);
            }
            self.program.steps.push(Step::Load(register, component));
            return Ok(if component.is_some() { Type::Number } else { register.ty() });
        }
        if let Some(constant) = CONSTANTS.iter().find(|constant| constant.0 == name) {
            self.program.steps.push(Step::Number(constant.1));
            return Ok(Type::Number);
        }
        let Some(function) = FUNCTIONS.iter().find(|function| function.name == name) else {
            let known =
                FUNCTIONS.iter().map(|function| function.name).chain(CONSTANTS.map(|constant| constant.0));
            let hint = did_you_mean(name, known).or_else(|| {
                let names = self.variables.filter(|names| !names.is_empty())?;
                Some(format!("the variables here are {}", names.join(" and ")))
            });
            let lead = if self.variables.is_some() { "there is" } else { "a Calculator knows" };
            return fault(start, format!("{lead} no {}", quote(name))).map_err(|old| Fault { hint, ..old });
        };
        self.expect("(")?;
        let mut arguments = vec![self.expression()?];
        while self.eat(",") {
            arguments.push(self.expression()?);
        }
        self.expect(")")?;
        self.call(start, function, &arguments)
    }
}
