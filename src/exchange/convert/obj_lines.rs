//! An OBJ or MTL file as the library can take it, one statement at a time, so that no second copy is made.
//!
//! The library knows no comments after a statement, continued lines, polylines or points.

use std::io::{BufRead, Read, Result};

use crate::exchange::obj_statements::Statements;

#[derive(Default)]
pub struct Lines<'a> {
    pub(in crate::exchange) statements: Statements<'a>,
    /// The lines that stand for the statement, and how much of them has been taken.
    ready: Vec<u8>,
    taken: usize,
    pub is_smooth: bool,
    pub has_curves: bool,
}

impl<'a> Lines<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { statements: Statements::new(bytes), ..Self::default() }
    }

    /// Makes the lines for the next statement, if there is one.
    fn translate(&mut self) -> Option<()> {
        let (keyword, rest) = self.statements.read()?;
        let mut write =
            |pieces: &[&[u8]]| pieces.iter().for_each(|piece| self.ready.extend_from_slice(piece));
        match keyword {
            b"l" | b"p" => {
                let corners: Vec<_> =
                    rest.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect();
                for corners in corners.windows(if keyword == b"l" { 2 } else { 1 }) {
                    write(&[b"f ", &corners.join(&b' '), b"\n"]);
                }
            }
            b"s" => self.is_smooth |= !matches!(rest, b"0" | b"off"),
            b"curv" | b"surf" => self.has_curves = true,
            b"" | b"usemtl" | b"f" if rest.is_empty() => {}
            b"vt" if !rest.iter().any(u8::is_ascii_whitespace) => write(&[b"vt ", rest, b" 0\n"]),
            _ => write(&[keyword, b" ", rest, b"\n"]),
        }
        Some(())
    }
}

impl BufRead for Lines<'_> {
    fn fill_buf(&mut self) -> Result<&[u8]> {
        while self.taken == self.ready.len() {
            self.ready.clear();
            self.taken = 0;
            if self.translate().is_none() {
                break;
            }
        }
        Ok(&self.ready[self.taken..])
    }

    fn consume(&mut self, amount: usize) {
        self.taken += amount;
    }
}

impl Read for Lines<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let amount = self.fill_buf()?.read(buffer)?;
        self.consume(amount);
        Ok(amount)
    }
}
