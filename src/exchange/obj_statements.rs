//! The statements of an OBJ or MTL file, whatever ends its lines.

#[derive(Default)]
pub(super) struct Statements<'a> {
    rest: &'a [u8],
    statement: Vec<u8>,
    /// The number of the last line that was read, counted from 1.
    pub line: usize,
}

impl<'a> Statements<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: super::format::without_mark(bytes), ..Self::default() }
    }

    /// The keyword and the rest of the next line and of the lines that continue it, without comments.
    pub fn read(&mut self) -> Option<(&[u8], &[u8])> {
        self.rest.first()?;
        self.statement.clear();
        while !self.rest.is_empty() {
            let end = memchr::memchr2(b'\n', b'\r', self.rest)
                .map_or(self.rest.len(), |at| at + 1 + usize::from(self.rest[at..].starts_with(b"\r\n")));
            let (line, rest) = self.rest.split_at(end);
            (self.rest, self.line) = (rest, self.line + 1);
            let comment =
                memchr::memchr_iter(b'#', line).find(|&at| at == 0 || line[at - 1].is_ascii_whitespace());
            let line = line[..comment.unwrap_or(end)].trim_ascii();
            let Some(start) = line.strip_suffix(b"\\") else {
                self.statement.extend_from_slice(line);
                break;
            };
            self.statement.extend(start.iter().chain(b" "));
        }
        if !self.statement.is_ascii() {
            self.statement = String::from_utf8_lossy(&self.statement).into_owned().into_bytes();
        }
        let gap = self.statement.iter().position(u8::is_ascii_whitespace).unwrap_or(self.statement.len());
        Some((&self.statement[..gap], self.statement[gap..].trim_ascii()))
    }
}
