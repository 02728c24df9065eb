//! A form's answers as a table: a line for each student, and a share link in one of its cells.

use super::submission::links;

const MAX_SENDER: usize = 100;
const DELIMITERS: [u8; 3] = *b",;\t";

pub struct Line {
    /// From 1.
    pub number: usize,
    pub cells: Vec<String>,
}

/// The cells that are no links, which tell whose link it is. Each has a space before it.
pub fn sender<'a>(cells: impl Iterator<Item = &'a str>) -> String {
    let cells = cells.map(|cell| cell.trim_matches([' ', '"']));
    let words = cells.filter(|cell| !cell.is_empty() && !cell.contains("#v") && !cell.contains("://"));
    let spaced = words.flat_map(str::split_whitespace).flat_map(|word| [" ", word]);
    spaced.flat_map(str::chars).take(MAX_SENDER).collect()
}

/// The students' lines, if the text is a table with links: by its file's ending, or since all its lines have
/// the same several cells. It stops after more than `most`.
pub fn lines(ending: &str, text: &str, most: usize) -> Option<Vec<Line>> {
    let first = text.lines().find(|line| !line.is_empty())?;
    let delimiter = DELIMITERS.into_iter().max_by_key(|&mark| first.matches(char::from(mark)).count())?;
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    let (mut lines, mut counted, mut number) = (Vec::new(), 0, 1);
    let records = reader.into_records().map_while(Result::ok);
    for record in records.filter(|record| record.iter().any(|cell| !cell.trim().is_empty())).take(most + 2) {
        // A record's position lies before the line ends that lead up to it.
        let rest = text.get(record.position()?.byte() as usize..)?;
        let start = text.len() - rest.trim_start_matches(['\r', '\n']).len();
        number += text.get(counted..start)?.matches('\n').count();
        counted = start;
        lines.push(Line { number, cells: record.iter().map(Into::into).collect() });
    }
    let width = lines.first()?.cells.len();
    let is_regular = width > 1 && lines.len() > 1 && lines.iter().all(|line| line.cells.len() == width);
    let link_column = |line: &Line| line.cells.iter().position(|cell| !links(cell).is_empty());
    let column =
        lines.iter().find_map(link_column).filter(|_| is_regular || ["csv", "tsv"].contains(&ending))?;
    // A heading has words above the links, where a student without a link has nothing or another address.
    let is_title = |cell: &String| !cell.trim().is_empty() && !cell.contains("://");
    if link_column(&lines[0]).is_none() && lines[0].cells.get(column).is_some_and(is_title) {
        lines.remove(0);
    }
    Some(lines)
}
