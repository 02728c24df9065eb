//! Turns the schema table, `src/schema/nodes.txt`, into Rust.

use std::collections::BTreeSet;
use std::fmt::Write;

const TABLE: &str = "src/schema/nodes.txt";

struct TypeRow<'a> {
    name: &'a str,
    parent: &'a str,
    flags: Vec<&'a str>,
    help: &'a str,
    fields: Vec<FieldRow<'a>>,
}

#[derive(Clone)]
struct FieldRow<'a> {
    role: &'a str,
    ty: &'a str,
    name: &'a str,
    default: &'a str,
    choices: Vec<(&'a str, i32)>,
    help: &'a str,
}

fn main() {
    println!("cargo::rerun-if-changed={TABLE}");
    let table = std::fs::read_to_string(TABLE).expect("the schema table is readable");
    let out =
        std::path::Path::new(&std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("table.rs");
    std::fs::write(out, generate(&read_rows(&table)).expect("a String accepts writes"))
        .expect("OUT_DIR is writable");
}

fn read_rows(table: &str) -> Vec<TypeRow<'_>> {
    let mut rows: Vec<TypeRow> = Vec::new();
    for line in table.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        let (row, help) = line.split_once(" -- ").unwrap_or((line, ""));
        if line.starts_with(' ') {
            rows.last_mut().expect("a field follows a type").fields.push(read_field(row.trim(), help));
        } else {
            let words: Vec<&str> = row.split_whitespace().collect();
            rows.push(TypeRow {
                name: words[0],
                parent: words[2],
                flags: words[3..].to_vec(),
                help,
                fields: vec![],
            });
        }
    }
    rows
}

fn read_field<'a>(row: &'a str, help: &'a str) -> FieldRow<'a> {
    let (row, choices) = row.split_once(" { ").unwrap_or((row, ""));
    let (declaration, default) = row.split_once(" = ").unwrap_or((row, ""));
    let choices = choices.split_whitespace().filter_map(|choice| choice.split_once('='));
    let choices = choices.map(|(name, value)| (name, value.parse().expect("an enum value"))).collect();
    let (role, ty, name) = match declaration.split_whitespace().collect::<Vec<_>>()[..] {
        ["output", ty, name] => ("Output", ty, name),
        ["old", ty, name] => ("Old", ty, name),
        [ty, name] => ("Plain", ty, name),
        _ => panic!("not a field: {row}"),
    };
    FieldRow { role, ty, name, default, choices, help }
}

/// The row and its ancestors, nearest first.
fn lineage<'a>(rows: &'a [TypeRow<'a>], row: &'a TypeRow<'a>) -> Vec<&'a TypeRow<'a>> {
    std::iter::successors(Some(row), |row| rows.iter().find(|other| other.name == row.parent)).collect()
}

fn constant(field: &FieldRow) -> String {
    let words = || field.default.split([' ', ',', '[', ']', '(', ')', '|']).filter(|word| !word.is_empty());
    let integer = |word: &str| match (word, field.choices.iter().find(|choice| choice.0 == word)) {
        (_, Some(choice)) => choice.1,
        ("TRUE" | "FALSE", _) => i32::from(word == "TRUE"),
        _ => match word.strip_prefix("0x") {
            Some(hex) => u32::from_str_radix(hex, 16).expect("a hexadecimal default") as i32,
            None => word.parse().unwrap_or_else(|_| panic!("{}: bad default {word}", field.name)),
        },
    };
    let ty = &field.ty[2..];
    if let Some(text) = field.default.strip_prefix('"') {
        format!("Constant::Text({:?})", text.trim_end_matches('"'))
    } else if field.default.is_empty() || matches!(ty, "String" | "Name" | "Node") {
        "Constant::None".into()
    } else if ty == "BitMask" {
        format!("Constant::Ints(&[{}])", words().map(integer).fold(0, |mask, bit| mask | bit))
    } else if ["Enum", "Bool", "Int32", "Short", "Image", "i32", "2s"].iter().any(|part| ty.contains(part)) {
        format!("Constant::Ints(&{:?})", words().map(integer).collect::<Vec<_>>())
    } else {
        let floats: Vec<f32> = words().map(|word| word.parse().expect("a number")).collect();
        format!("Constant::Floats(&{floats:?})")
    }
}

fn generate(rows: &[TypeRow]) -> Result<String, std::fmt::Error> {
    let mut out = String::new();
    let kinds: Vec<&str> = rows.iter().map(|row| row.name).collect();
    let names: BTreeSet<&str> =
        rows.iter().flat_map(|row| row.fields.iter().map(|field| field.name)).collect();

    writeln!(out, "/// A node or engine type.\n#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]")?;
    writeln!(out, "pub enum Kind {{ {} }}", kinds.join(", "))?;
    writeln!(out, "fn kind_named(name: &[u8]) -> Option<Kind> {{ Some(match name {{")?;
    for row in rows.iter().filter(|row| !row.flags.contains(&"internal")) {
        writeln!(out, "b{0:?} => Kind::{0},", row.name)?;
    }
    writeln!(out, "_ => return None }}) }}")?;
    writeln!(out, "fn vrml_kind_named(name: &[u8]) -> Option<Kind> {{ Some(match name {{")?;
    for row in rows.iter().filter(|row| !row.flags.contains(&"internal")) {
        if let Some(short) = row.name.strip_prefix("VRML") {
            writeln!(out, "b{short:?} => Kind::{},", row.name)?;
        }
    }
    writeln!(out, "_ => return None }}) }}")?;

    writeln!(out, "#[allow(non_upper_case_globals)] impl Field {{")?;
    for (index, name) in names.iter().enumerate() {
        writeln!(out, "pub const r#{name}: Self = Self({index});")?;
    }
    writeln!(out, "}}\nstatic FIELD_NAMES: [&str; {}] = {:?};", names.len(), Vec::from_iter(&names))?;

    writeln!(out, "#[allow(clippy::approx_constant)] static TYPES: [NodeType; {}] = [", rows.len())?;
    for row in rows {
        let lineage = lineage(rows, row);
        let behaviour =
            lineage.iter().find(|row| !row.flags.contains(&"alias")).expect("an alias has a parent");
        let category = lineage.last().expect("a lineage starts with its row").parent;
        let has = |flag| row.flags.contains(&flag);
        writeln!(
            out,
            "NodeType {{ kind: Kind::{0}, name: {0:?}, behaviour: Kind::{1}, category: Category::{category}, \
             inert: {2}, coin: {3}, open: {4}, internal: {5}, help: {6:?}, vrml: {7}, fields: &[",
            row.name,
            behaviour.name,
            has("inert"),
            has("coin"),
            has("open"),
            has("internal"),
            row.help.trim(),
            has("vrml") || row.name.starts_with("VRML")
        )?;
        for field in lineage.iter().rev().flat_map(|row| &row.fields) {
            let ty = match field.ty.split_at(2) {
                ("Ty", _) => "FieldType::single(Element::Typed)".into(),
                (count, element) => {
                    format!("FieldType {{ element: Element::{element}, many: {} }}", count == "MF")
                }
            };
            writeln!(
                out,
                "FieldSpec {{ field: Field::r#{0}, name: {0:?}, ty: {ty}, role: Role::{1}, default: {2}, \
                 default_text: {3:?}, choices: &{4:?}, help: {5:?} }},",
                field.name,
                field.role,
                constant(field),
                field.default,
                field.choices,
                field.help.trim()
            )?;
        }
        writeln!(out, "] }},")?;
    }
    writeln!(out, "];")?;
    Ok(out)
}
