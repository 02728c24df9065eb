//! What the fuzz targets share.

pub mod checks;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use ivlab::schema::{Kind, NodeType, Role, Scalar};

const NUMBERS: &[&str] = &[
    "0",
    "1",
    "-1",
    "2",
    "3",
    "4",
    "-2",
    "-3",
    "0.5",
    "7",
    "255",
    "1e-7",
    "1e-38",
    "1e-45",
    "1e19",
    "3e38",
    "-3e38",
    "nan",
    "inf",
    "2147483647",
    "-2147483648",
    "4294967295",
    "65536",
    "3.1415927",
];

struct Dice(u64);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0 = BuildHasherDefault::<DefaultHasher>::default().hash_one(self.0);
        self.0 as usize % count.max(1)
    }

    fn number(&mut self) -> &'static str {
        // Small numbers come more often, since they keep a shape in one piece.
        let among = if self.below(2) == 0 { 10 } else { NUMBERS.len() };
        NUMBERS[self.below(among)]
    }

    fn node(&mut self, vrml: bool, depth: usize) -> String {
        let types: Vec<&NodeType> = Kind::all().filter(|ty| ty.vrml == vrml).collect();
        let ty = types[self.below(types.len())];
        let mut text = format!("{} {{", if vrml { ty.kind.vrml_name() } else { ty.name });
        for spec in ty.fields.iter().filter(|spec| spec.role != Role::Output) {
            if self.below(ty.fields.len()) > 2 {
                continue;
            }
            let items = if spec.ty.many { self.below(6) } else { 1 };
            let mut item = || match spec.ty.element.scalar() {
                _ if !spec.choices.is_empty() => spec.choices[self.below(spec.choices.len())].0.into(),
                Scalar::Node if depth < 2 => self.node(vrml, depth + 1),
                Scalar::Node => "USE a".into(),
                Scalar::Text => "\"part.iv\"".into(),
                _ => (0..spec.ty.element.arity()).map(|_| self.number()).collect::<Vec<_>>().join(" "),
            };
            let value = (0..items).map(|_| item()).collect::<Vec<String>>().join(", ");
            text += &if spec.ty.many {
                format!(" {} [ {value} ]", spec.name)
            } else {
                format!(" {} {value}", spec.name)
            };
        }
        text + " }"
    }
}

/// Random bytes seldom get past the grammar. So half of the changes keep it: they swap a number for an
/// awkward one, or add a node that is made from the schema.
pub fn mutate(data: &mut [u8], size: usize, most: usize, seed: u32, vrml: bool) -> usize {
    let mut dice = Dice(seed.into());
    let (text, from) = (&data[..size], dice.below(size));
    let in_number = |byte: &&u8| byte.is_ascii_digit() || b".-e".contains(byte);
    let change = match dice.below(4) {
        0 => (from.max(1)..size)
            .find(|&at| text[at - 1] <= b' ' && text[at].is_ascii_digit())
            .map(|at| (at..at + text[at..].iter().take_while(in_number).count(), dice.number().to_owned())),
        1 => (from..size).find(|&at| text[at] == b'}').map(|at| (at + 1..at + 1, dice.node(vrml, 0))),
        _ => None,
    };
    let changed =
        change.map(|(range, new)| [&text[..range.start], new.as_bytes(), &text[range.end..]].concat());
    match changed.filter(|changed| changed.len() <= most.min(data.len())) {
        Some(changed) => {
            data[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, most),
    }
}
