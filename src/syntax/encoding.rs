//! Bytes to text and back, so that opening and saving a file changes nothing in it.
//!
//! A byte that is not UTF-8 becomes a private-use character, U+F700 plus its value, and turns back
//! into that byte when the text is saved.

use std::borrow::Cow;
use std::fmt;
use std::io::{Read, Write};

use super::{MAX_TEXT, Note};

const GZIP: &[u8] = &[0x1f, 0x8b];

/// How a file's text was stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Encoding {
    pub gzip: bool,
    pub mark: ByteOrderMark,
    /// The file was binary Inventor, and the text is its translation.
    pub binary: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ByteOrderMark {
    #[default]
    None,
    Utf8,
    Utf16Le,
    Utf16Be,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Imported {
    pub text: String,
    pub encoding: Encoding,
}

/// Why a file cannot be opened at all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportError(pub String);

impl fmt::Display for ImportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ImportError {}

/// The byte that a character stands for, if it is one of the stand-ins.
pub fn escaped_byte(c: char) -> Option<u8> {
    ('\u{f780}'..='\u{f7ff}').contains(&c).then_some(c as u8)
}

/// Whether a file is compressed or binary, so that [`export`] would not give the same bytes back.
pub fn is_packed(bytes: &[u8]) -> bool {
    let header = bytes[..bytes.len().min(80)].split(|&byte| byte == b'\n').next().unwrap_or_default();
    bytes.starts_with(GZIP) || memchr::memmem::find(header, b"binary").is_some()
}

/// The text of a scene file, whatever its name says.
pub fn import<'a>(bytes: impl Into<Cow<'a, [u8]>>) -> Result<Imported, ImportError> {
    import_within(bytes, MAX_TEXT)
}

/// The same, where the scene's other files have left only `room` bytes.
pub fn import_within<'a>(bytes: impl Into<Cow<'a, [u8]>>, room: usize) -> Result<Imported, ImportError> {
    let mut bytes = bytes.into();
    let too_large = || {
        let what = if room < MAX_TEXT { "the scene's files hold" } else { "the file holds" };
        ImportError(format!("{what} more than {} MB of text, which is the limit", MAX_TEXT >> 20))
    };
    let gzip = bytes.starts_with(GZIP);
    if gzip {
        let damaged = |cause| ImportError(format!("the gzip data is damaged or cut short ({cause})"));
        bytes = inflate(&bytes, room).map_err(damaged)?.ok_or_else(too_large)?.into();
    }
    if bytes.len() > room {
        return Err(too_large());
    }
    if let Some(binary) = super::binary::read(&bytes).transpose()? {
        drop(bytes);
        let text = binary.text();
        if text.len() > room {
            return Err(too_large());
        }
        return Ok(Imported { text, encoding: Encoding { gzip, mark: ByteOrderMark::None, binary: true } });
    }
    // A stand-in takes three bytes, so a text that is not UTF-8 can outgrow its file.
    let grown = |bytes: &[u8]| bytes.len() + 2 * bytes.iter().filter(|byte| !byte.is_ascii()).count();
    if bytes.len() > room / 3 && str::from_utf8(&bytes).is_err() && grown(&bytes) > room {
        return Err(too_large());
    }
    let (mark, text) = match &bytes[..] {
        [0xef, 0xbb, 0xbf, rest @ ..] => (ByteOrderMark::Utf8, decode(rest.to_vec())),
        [0xff, 0xfe, rest @ ..] => (ByteOrderMark::Utf16Le, decode_utf16(rest, u16::from_le_bytes)?),
        [0xfe, 0xff, rest @ ..] => (ByteOrderMark::Utf16Be, decode_utf16(rest, u16::from_be_bytes)?),
        _ => (ByteOrderMark::None, decode(bytes.into_owned())),
    };
    if text.len() > room {
        return Err(too_large());
    }
    Ok(Imported { text, encoding: Encoding { gzip, mark, binary: false } })
}

/// `None` when it holds more than `room` bytes. The size that gzip states at its end is only a guess, so
/// what goes past that is counted before any memory is spent on it.
fn inflate(packed: &[u8], room: usize) -> std::io::Result<Option<Vec<u8>>> {
    let stream = || flate2::bufread::MultiGzDecoder::new(packed);
    let stated = packed.last_chunk().map(|&size| u32::from_le_bytes(size) as usize);
    // Deflate shrinks nothing by more than this.
    let guess = stated.filter(|&size| size <= room && size / 1032 <= packed.len()).unwrap_or(0);
    let (mut rest, mut inflated) = (stream(), Vec::with_capacity(guess));
    (&mut rest).take(guess as u64).read_to_end(&mut inflated)?;
    let left = (room - inflated.len()) as u64;
    let more = std::io::copy(&mut rest.take(left + 1), &mut std::io::sink())?;
    if more > left {
        return Ok(None);
    }
    if more > 0 {
        inflated = Vec::with_capacity(inflated.len() + more as usize);
        stream().read_to_end(&mut inflated)?;
    }
    Ok(Some(inflated))
}

pub(super) fn decode(bytes: Vec<u8>) -> String {
    let bytes = match String::from_utf8(bytes) {
        Ok(text) if stand_ins(&text).next().is_none() => return text,
        Ok(text) => text.into_bytes(),
        Err(error) => error.into_bytes(),
    };
    let stand_in = |&byte: &u8| char::from_u32(0xf700 + u32::from(byte));
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        // A stand-in that the file itself holds is kept as its three bytes.
        let mut done = 0;
        for (at, _) in stand_ins(chunk.valid()) {
            text.push_str(&chunk.valid()[done..at]);
            done = at + 3;
            text.extend(chunk.valid().as_bytes()[at..done].iter().filter_map(stand_in));
        }
        text.push_str(&chunk.valid()[done..]);
        text.extend(chunk.invalid().iter().filter_map(stand_in));
    }
    text
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, ImportError> {
    let (pairs, odd) = bytes.as_chunks();
    let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>();
    text.ok()
        .filter(|_| odd.is_empty())
        .ok_or(ImportError("the file is marked as UTF-16, but is damaged or cut short".into()))
}

pub(super) fn stand_ins(text: &str) -> impl Iterator<Item = (usize, u8)> {
    memchr::memchr_iter(0xef, text.as_bytes())
        .filter_map(|at| Some((at, escaped_byte(text[at..].chars().next()?)?)))
}

/// The bytes of a text, with each stand-in turned back.
pub(super) fn encode(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut done = 0;
    for (at, byte) in stand_ins(text) {
        bytes.extend_from_slice(&text.as_bytes()[done..at]);
        bytes.push(byte);
        done = at + 3;
    }
    bytes.extend_from_slice(&text.as_bytes()[done..]);
    bytes
}

/// The bytes to save. The text of a binary file is saved as text.
pub fn export(text: &str, encoding: Encoding) -> Vec<u8> {
    let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    let bytes = match encoding.mark {
        ByteOrderMark::None => encode(text),
        ByteOrderMark::Utf8 => ["\u{feff}".as_bytes(), &encode(text)].concat(),
        ByteOrderMark::Utf16Le => units().flat_map(u16::to_le_bytes).collect(),
        ByteOrderMark::Utf16Be => units().flat_map(u16::to_be_bytes).collect(),
    };
    if !encoding.gzip {
        return bytes;
    }
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(&bytes).and_then(|()| encoder.finish()).unwrap_or(bytes)
}

/// A warning for each of the first few lines that hold bytes which are not UTF-8.
pub fn undecodable(text: &str) -> Vec<Note> {
    let mut line_end = 0;
    let first_of_line = |&(at, _): &(usize, u8)| {
        let first = at >= line_end;
        if first {
            line_end = text[at..].find(['\n', '\r']).map_or(text.len(), |len| at + len);
        }
        first
    };
    let note = |(at, byte)| {
        let message = format!(
            "byte 0x{byte:02X} on this line is not UTF-8; in Latin-1 it is `{}`",
            char::from(byte).escape_debug()
        );
        Note::warning(at..at + 3, message).hint("it is kept as it is when the file is saved")
    };
    stand_ins(text).filter(first_of_line).take(10).map(note).collect()
}
