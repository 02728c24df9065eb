//! Text that is mostly numbers, written quickly, and names that every format accepts.

use glam::Vec3;
use rustc_hash::FxHashMap;

/// Deeper lines are indented no further.
const MAX_INDENT: usize = 32;

#[derive(Default)]
pub struct Page {
    text: String,
    depth: usize,
}

impl Page {
    pub fn word(&mut self, word: &str) -> &mut Self {
        self.text.push_str(word);
        self
    }

    /// Starts a line with these words.
    pub fn line(&mut self, words: &str) -> &mut Self {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        (0..self.depth.min(MAX_INDENT)).for_each(|_| self.text.push_str("  "));
        self.word(words)
    }

    /// Ends the line with words that open a block.
    pub fn open(&mut self, words: &str) -> &mut Self {
        self.depth += 1;
        self.word(words)
    }

    pub fn close(&mut self, words: &str) -> &mut Self {
        self.depth -= 1;
        self.line(words)
    }

    pub fn integer(&mut self, number: u64) -> &mut Self {
        self.word(itoa::Buffer::new().format(number))
    }

    /// The shortest digits that read back as the same numbers.
    pub fn numbers(&mut self, numbers: &[f32]) -> &mut Self {
        let mut buffer = zmij::Buffer::new();
        for (index, &number) in numbers.iter().enumerate() {
            let digits = if number.is_normal() { buffer.format_finite(number) } else { "0" };
            self.word(if index == 0 { "" } else { " " }).word(digits.strip_suffix(".0").unwrap_or(digits));
        }
        self
    }

    pub fn direction(&mut self, direction: Vec3) -> &mut Self {
        self.numbers(&((direction * 1e4).round() / 1e4).to_array())
    }

    /// Up to four colour channels, from 0 to 1.
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        let share =
            |index| bytes.get(index).map_or(0.0, |&byte: &u8| (f32::from(byte) / 0.255).round() / 1e3);
        self.numbers(&[0, 1, 2, 3].map(share)[..bytes.len()])
    }

    /// A list in brackets, with `per_line` values on each line.
    pub fn list<T>(
        &mut self,
        per_line: usize,
        values: impl IntoIterator<Item = T>,
        write: impl Fn(&mut Self, T),
    ) {
        self.open("[");
        for (index, value) in values.into_iter().enumerate() {
            self.word(if index == 0 { "" } else { "," });
            write(if index % per_line == 0 { self.line("") } else { self.word(" ") }, value);
        }
        self.close("]");
    }

    pub fn size(&self) -> usize {
        self.text.len()
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.text.push('\n');
        self.text.into_bytes()
    }
}

/// The words that VRML97 keeps for itself.
const RESERVED: &str =
    "DEF EXTERNPROTO FALSE IS NULL PROTO ROUTE TO TRUE USE eventIn eventOut exposedField field";

/// For each name that is taken, the last number that was put after it.
#[derive(Default)]
pub struct Names(FxHashMap<String, u32>);

impl Names {
    /// A name like `wish` that has not been given before.
    pub fn fresh(&mut self, wish: &str) -> String {
        let mut name: String =
            wish.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        if name.starts_with(|c: char| c.is_ascii_digit())
            || name.is_empty()
            || RESERVED.split(' ').any(|word| word == name)
        {
            name.insert(0, '_');
        }
        let mut fresh = name.clone();
        while self.0.contains_key(&fresh) {
            let count = self.0.entry(name.clone()).or_default();
            *count += 1;
            fresh = format!("{name}_{count}");
        }
        self.0.insert(fresh.clone(), 1);
        fresh
    }
}
