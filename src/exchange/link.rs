//! Share links: a whole workspace in the fragment of a URL.
//!
//! The fragment is `v1.` and then a zlib stream in base64url. The stream holds a line with the manifest,
//! a line with the files' names and sizes as JSON, and then the files' bytes, one after another.

use std::io::{ErrorKind, Read, Write};

use base64::Engine;
use base64::engine::GeneralPurpose;
use base64::engine::general_purpose::NO_PAD;
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use percent_encoding::percent_decode_str;

use super::{Error, File, Manifest};

/// The most that a link may hold before compression.
pub const MAX_BYTES: usize = 32 << 20;
/// The most files in a link.
pub const MAX_FILES: usize = 5000;
/// A common limit on the length of a chat message, in characters.
pub const CHAT_LENGTH: usize = 2000;
/// Chromium opens no address that is longer.
pub const BROWSER_LENGTH: usize = 2 << 20;
/// The most bytes in the two lines of JSON, which take many times their size once they are read.
const MAX_HEAD: usize = 2 << 20;
const PREFIX: &str = "v1.";
/// A cut may fall anywhere, and must be reported as a cut.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::URL_SAFE, NO_PAD.with_decode_allow_trailing_bits(true));

/// Whether a fragment, without its `#`, is meant as a share link of any version.
pub fn is_link(fragment: &str) -> bool {
    matches!(fragment.as_bytes(), [b'v'] | [b'v', b'0'..=b'9', ..])
}

/// The fragment for a workspace, without its `#`.
pub fn encode(manifest: &Manifest, files: &[File]) -> Result<String, Error> {
    if files.len() > MAX_FILES {
        return Err(Error::TooManyFiles(MAX_FILES));
    }
    let sizes: Vec<_> = files.iter().map(|file| (&file.name, file.bytes.len())).collect();
    let head = format!("{}\n{}\n", manifest.to_json(), serde_json::to_string(&sizes).unwrap_or_default());
    let parts = || std::iter::once(head.as_bytes()).chain(files.iter().map(|file| &*file.bytes));
    let size: usize = parts().map(<[u8]>::len).sum();
    if size > MAX_BYTES {
        return Err(Error::TooLarge(MAX_BYTES));
    }
    let pack = |level: Compression| {
        let mut encoder = ZlibEncoder::new(Vec::new(), level);
        let packed = parts().try_for_each(|part| encoder.write_all(part)).and_then(|()| encoder.finish());
        packed.expect("writing to memory does not fail")
    };
    // The best compression takes seconds on a large scene, and is worth that only if the link may then open.
    let hopeless = (size > 2 * BROWSER_LENGTH).then(|| pack(Compression::fast()));
    let hopeless = hopeless.filter(|packed| packed.len() > 2 * BROWSER_LENGTH);
    let digits = BASE64.encode(hopeless.unwrap_or_else(|| pack(Compression::best())));
    // Chat programs take a last `-` or `_` for punctuation. A digit past the stream's end is not read.
    let guard = if digits.ends_with(['-', '_']) { "A" } else { "" };
    Ok([PREFIX, &digits, guard].concat())
}

/// Reads a fragment as it arrives. What mail and chat programs put in is taken out: percent-encoding,
/// line breaks, quote marks and punctuation. The stream's checksum tells whether the rest is whole.
pub fn decode(fragment: &str) -> Result<(Manifest, Vec<File<'static>>), Error> {
    // A filter that wraps links in an address of its own encodes the percent signs once more.
    let unescape = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let fragment = unescape(&unescape(fragment));
    let Some(rest) = fragment.strip_prefix(PREFIX) else {
        let version = fragment.strip_prefix('v').and_then(|rest| rest.split_once('.')?.0.parse::<u32>().ok());
        return Err(match version {
            Some(2..) => Error::NewerVersion,
            _ if PREFIX.starts_with(&fragment) => Error::CutLink,
            _ => Error::DamagedLink,
        });
    };
    // Word processors join two hyphens into a dash.
    let mut digits = rest.replace(['—', '–'], "--").into_bytes();
    digits.retain(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte));
    // One digit alone holds no whole byte.
    digits.truncate(digits.len() - usize::from(digits.len() % 4 == 1));
    let packed = BASE64.decode(digits).map_err(|_| Error::DamagedLink)?;
    let mut stream = Vec::new();
    match ZlibDecoder::new(&*packed).take(MAX_BYTES as u64 + 1).read_to_end(&mut stream) {
        Ok(size) if size > MAX_BYTES => Err(Error::TooLarge(MAX_BYTES)),
        Ok(_) => split(&stream),
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => Err(Error::CutLink),
        // Programs that shorten a link for show put dots in the place of its middle.
        Err(_) if rest.contains('…') || rest.contains("...") => Err(Error::CutLink),
        Err(_) => Err(Error::DamagedLink),
    }
}

fn split(stream: &[u8]) -> Result<(Manifest, Vec<File<'static>>), Error> {
    let mut parts = stream.splitn(3, |&byte| byte == b'\n');
    let (Some(manifest), Some(sizes), Some(mut rest)) = (parts.next(), parts.next(), parts.next()) else {
        return Err(Error::CutLink);
    };
    if manifest.len() + sizes.len() > MAX_HEAD {
        return Err(Error::DamagedManifest(format!("it is longer than {} MB", MAX_HEAD >> 20)));
    }
    let sizes: Vec<(String, usize)> = serde_json::from_slice(sizes).map_err(|_| Error::DamagedLink)?;
    if sizes.len() > MAX_FILES {
        return Err(Error::TooManyFiles(MAX_FILES));
    }
    let files = sizes
        .into_iter()
        .map(|(name, size)| Ok(File::new(name, rest.split_off(..size).ok_or(Error::CutLink)?.to_vec())));
    Ok((Manifest::from_json(manifest)?, files.collect::<Result<_, _>>()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::traverse::Camera;

    const FROZEN: &str = "\
        v1.eNqrVipLLSrOzM9TsjLUUcpNzAQywJReZpmSjlJyYm5qUaKSVbVSAVBZQWpySWZZqpJVtIGegQ4IG0JpZ\
        L4pmG1uYWpsaWEUW1vLFR2NMNHUOFYnWqkgsaikWD85Me3wSrCooQFINDW3oKQSzDeIjeVS9swrS80ryS9SC\
        DPSM1RILE7OzOTlcsvMSVWoVsgDuksBYcxLkC6FWl4u5_w8oHQtF8N_AGPaQd4";

    fn workspace() -> (Manifest, Vec<File<'static>>) {
        let manifest =
            Manifest { main: "main.iv".into(), camera: Some(Camera::default()), ..Manifest::default() };
        let main = File::new("main.iv", b"#Inventor V2.1 ascii\r\nFile { name \"parts/caf\xe9.iv\" }\r\n");
        (manifest, vec![main, File::new("parts/café.iv", b"Cone {}\n\0\xff"), File::new("empty.iv", b"")])
    }

    #[test]
    fn a_link_of_version_1_still_opens() {
        assert_eq!(decode(FROZEN), Ok(workspace()));
    }

    #[test]
    fn a_link_carries_every_byte() {
        let (manifest, files) = workspace();
        let link = encode(&manifest, &files).unwrap();
        assert!(is_link(&link));
        assert_eq!(decode(&link), Ok((manifest, files)));
    }

    #[test]
    fn a_link_cut_anywhere_says_so() {
        for length in 1..FROZEN.len() {
            assert_eq!(decode(&FROZEN[..length]), Err(Error::CutLink), "cut to {length}");
        }
    }

    #[test]
    fn changed_and_newer_links_are_told_apart() {
        assert_eq!(decode(&FROZEN.replacen("v1.e", "v1.f", 1)), Err(Error::DamagedLink));
        assert_eq!(decode(&FROZEN.replacen("v1.e", "v1.é", 1)), Err(Error::DamagedLink));
        assert_eq!(decode(&FROZEN.replacen("v1", "v2", 1)), Err(Error::NewerVersion));
    }

    #[test]
    fn the_size_is_bounded_both_ways() {
        let huge = vec![0; MAX_BYTES + 1];
        assert_eq!(encode(&Manifest::default(), &[File::new("a", &huge)]), Err(Error::TooLarge(MAX_BYTES)));
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&huge).unwrap();
        let link = PREFIX.to_owned() + &BASE64.encode(encoder.finish().unwrap());
        assert_eq!(decode(&link), Err(Error::TooLarge(MAX_BYTES)));
    }
}
