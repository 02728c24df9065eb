//! A saved scene is a snapshot of its files and a journal of the edits since. An earlier version is a
//! place in that journal. This replays journals, and decides which versions stay.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;
use str_indices::utf16;

/// The most versions of one scene.
pub const MAX_VERSIONS: usize = 40;
/// The most bytes that the versions of one scene take together, apart from the latest rescue.
pub const MAX_HISTORY: u64 = 100 << 20;
/// How many of the versions from just before a loss are kept, however close together they lie.
const RESCUES: usize = 12;

/// A replacement in a text. Its offsets count UTF-16 units, as the editor's do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub insert: String,
}

/// A stretch of text, with its length in UTF-16 units.
type Piece<'a> = (&'a str, usize);

/// Pieces are short, so that finding an offset in one is quick.
fn pieces(mut text: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let end = (text.len().min(1 << 16)..=text.len()).find(|&at| text.is_char_boundary(at))?;
        let piece;
        (piece, text) = text.split_at(end);
        (end > 0).then(|| (piece, utf16::count(piece)))
    })
}

/// Makes a piece start at `offset`, and gives its index.
fn cut(pieces: &mut Vec<Piece>, mut offset: usize) -> usize {
    for index in 0..pieces.len() {
        let (text, units) = pieces[index];
        if offset == 0 {
            return index;
        }
        if offset < units {
            let (head, tail) = text.split_at(utf16::to_byte_idx(text, offset));
            let before = utf16::count(head);
            pieces.splice(index..=index, [(head, before), (tail, units - before)]);
            return index + 1;
        }
        offset -= units;
    }
    pieces.len()
}

/// The text after the edits. It is copied once, however many there are.
pub fn replay(text: &str, edits: &[Edit]) -> String {
    let mut all: Vec<Piece> = pieces(text).collect();
    for Edit { range, insert } in edits {
        let start = cut(&mut all, range.start);
        let end = cut(&mut all, range.end).max(start);
        all.splice(start..end, pieces(insert));
    }
    all.iter().map(|piece| piece.0).collect::<Vec<_>>().concat()
}

/// Why a version was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    Opened,
    Deletion,
    Files,
    Restore,
    /// Some time had passed.
    #[serde(other)]
    Time,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Version {
    /// The number of its last edit or snapshot. Both are counted in one row.
    pub serial: u32,
    /// The number of its snapshot.
    pub base: u32,
    /// In milliseconds since 1970.
    pub time: f64,
    pub reason: Reason,
    /// The bytes of the snapshot, which versions may share.
    pub base_size: u64,
    /// The bytes of the edits from the snapshot to here.
    pub edits_size: u64,
}

/// The stretch of time, of which one version is kept. Older ones are longer.
fn period(time: f64, now: f64) -> (u64, u64) {
    const HOUR: u64 = 60;
    const DAY: u64 = 24 * HOUR;
    let minutes = |time: f64| (time / 60_000.0) as u64;
    let length = match minutes(now - time) {
        ..20 => 1,
        20..120 => 10,
        120..DAY => 2 * HOUR,
        age if age < 14 * DAY => DAY,
        _ => 30 * DAY,
    };
    (length, minutes(time) / length)
}

/// The serial numbers of the versions to keep, of those given from the oldest to the latest.
pub fn thin(versions: &[Version], now: f64) -> Vec<u32> {
    let latest_first = || versions.iter().rev();
    let rescues = latest_first().filter(|version| !matches!(version.reason, Reason::Opened | Reason::Time));
    let last_deletion = latest_first().find(|version| version.reason == Reason::Deletion);
    let mut last_period = None;
    let spaced = latest_first().filter(|version| {
        let period = Some(period(version.time, now));
        std::mem::replace(&mut last_period, period) != period
    });
    let vital: Vec<_> = rescues.clone().take(1).chain(last_deletion).collect();
    let first = versions.iter().take(1).filter(|version| version.reason == Reason::Opened);

    let mut kept = Vec::new();
    // The bytes that each snapshot takes, with the edits after it that are needed.
    let mut sizes = BTreeMap::new();
    for version in vital.iter().copied().chain(rescues.take(RESCUES)).chain(first).chain(spaced) {
        let before: u64 = sizes.get(&version.base).copied().unwrap_or(0);
        let after = before.max(version.base_size + version.edits_size);
        let fits = after == before || sizes.values().sum::<u64>() - before + after <= MAX_HISTORY;
        if !kept.contains(&version.serial) && (fits && kept.len() < MAX_VERSIONS || vital.contains(&version))
        {
            kept.push(version.serial);
            sizes.insert(version.base, after);
        }
    }
    kept.sort_unstable();
    kept
}

/// The lines of an earlier text that differ from the present one, with some lines around them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Excerpt {
    /// The number of the first line that differs, or `None` if the texts are equal.
    pub line: Option<usize>,
    pub before: String,
    pub changed: String,
    pub after: String,
}

pub fn excerpt(earlier: &str, present: &str) -> Excerpt {
    const LINES_BEFORE: usize = 3;
    const MOST: usize = 8000;
    let lines = |text| str::split_inclusive(text, '\n');
    let (mut line, mut start) = (1, 0);
    for (same, _) in lines(earlier).zip(lines(present)).take_while(|(a, b)| a == b) {
        (line, start) = (line + 1, start + same.len());
    }
    let clipped = |text: &str| {
        let mut shown: String = text.chars().take(MOST).collect();
        if shown.len() < text.len() {
            shown.push_str("…\n");
        }
        shown
    };
    if earlier == present {
        return Excerpt { after: clipped(earlier), ..Excerpt::default() };
    }
    let tails = lines(&earlier[start..]).rev().zip(lines(&present[start..]).rev());
    let end = earlier.len() - tails.take_while(|(a, b)| a == b).map(|(same, _)| same.len()).sum::<usize>();
    let context: usize = lines(&earlier[..start]).rev().take(LINES_BEFORE).map(str::len).sum();
    Excerpt {
        line: Some(line),
        before: clipped(&earlier[start - context..start]),
        changed: clipped(&earlier[start..end]),
        after: clipped(&earlier[end..]),
    }
}
