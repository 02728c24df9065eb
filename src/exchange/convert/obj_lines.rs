//! An OBJ file as the library can take it, one statement at a time, so that no second copy is made.
//!
//! The library knows no comments after a statement, continued lines, polylines or points.

use std::io::{BufRead, Read, Result};

#[derive(Default)]
pub struct Lines<'a> {
    rest: &'a [u8],
    statement: Vec<u8>,
    /// The lines that stand for the statement, and how much of them has been taken.
    ready: Vec<u8>,
    taken: usize,
    /// Of the last line that was read, counted from 1.
    pub number: usize,
    pub is_smooth: bool,
    pub has_curves: bool,
}

impl<'a> Lines<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes), ..Self::default() }
    }

    /// Takes the next line without its comment, and the lines that continue it.
    fn read_statement(&mut self) {
        self.statement.clear();
        while !self.rest.is_empty() {
            let end = memchr::memchr(b'\n', self.rest).map_or(self.rest.len(), |at| at + 1);
            let (line, rest) = self.rest.split_at(end);
            (self.rest, self.number) = (rest, self.number + 1);
            let comment =
                memchr::memchr_iter(b'#', line).find(|&at| at == 0 || line[at - 1].is_ascii_whitespace());
            let line = line[..comment.unwrap_or(end)].trim_ascii();
            let Some(start) = line.strip_suffix(b"\\") else { return self.statement.extend_from_slice(line) };
            self.statement.extend(start.iter().chain(b" "));
        }
    }

    fn translate(&mut self) {
        if !self.statement.is_ascii() {
            self.statement = String::from_utf8_lossy(&self.statement).into_owned().into_bytes();
        }
        let gap = self.statement.iter().position(u8::is_ascii_whitespace).unwrap_or(self.statement.len());
        let (keyword, rest) = (&self.statement[..gap], self.statement[gap..].trim_ascii());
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
    }
}

impl BufRead for Lines<'_> {
    fn fill_buf(&mut self) -> Result<&[u8]> {
        while self.taken == self.ready.len() && !self.rest.is_empty() {
            self.ready.clear();
            self.taken = 0;
            self.read_statement();
            self.translate();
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
