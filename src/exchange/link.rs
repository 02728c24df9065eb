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

use super::{Error, File, Manifest};

/// The most that a link may hold before compression.
pub const MAX_BYTES: usize = 32 << 20;
const PREFIX: &str = "v1.";
/// A cut may fall anywhere, and must be reported as a cut.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::URL_SAFE, NO_PAD.with_decode_allow_trailing_bits(true));

/// Whether a fragment, without its `#`, is meant as a share link of any version.
pub fn is_link(fragment: &str) -> bool {
    matches!(fragment.as_bytes(), [b'v', b'0'..=b'9', ..])
}

/// The fragment for a workspace, without its `#`.
pub fn encode(manifest: &Manifest, files: &[File]) -> Result<String, Error> {
    let sizes: Vec<_> = files.iter().map(|file| (&file.name, file.bytes.len())).collect();
    let head = format!("{}\n{}\n", manifest.to_json(), serde_json::to_string(&sizes).unwrap_or_default());
    let parts = || std::iter::once(head.as_bytes()).chain(files.iter().map(|file| &*file.bytes));
    if parts().map(<[u8]>::len).sum::<usize>() > MAX_BYTES {
        return Err(Error::TooLarge(MAX_BYTES));
    }
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::best());
    let packed = parts().try_for_each(|part| encoder.write_all(part)).and_then(|()| encoder.finish());
    Ok(PREFIX.to_owned() + &BASE64.encode(packed.expect("writing to memory does not fail")))
}

pub fn decode(fragment: &str) -> Result<(Manifest, Vec<File<'static>>), Error> {
    let Some(digits) = fragment.strip_prefix(PREFIX) else {
        return Err(if PREFIX.starts_with(fragment) { Error::CutLink } else { Error::NewerVersion });
    };
    // One digit alone holds no whole byte.
    let digits = &digits.as_bytes()[..digits.len() - usize::from(digits.len() % 4 == 1)];
    let packed = BASE64.decode(digits).map_err(|_| Error::DamagedLink)?;
    let mut stream = Vec::new();
    match ZlibDecoder::new(&*packed).take(MAX_BYTES as u64 + 1).read_to_end(&mut stream) {
        Ok(size) if size > MAX_BYTES => Err(Error::TooLarge(MAX_BYTES)),
        Ok(_) => split(&stream),
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => Err(Error::CutLink),
        Err(_) => Err(Error::DamagedLink),
    }
}

fn split(stream: &[u8]) -> Result<(Manifest, Vec<File<'static>>), Error> {
    let mut parts = stream.splitn(3, |&byte| byte == b'\n');
    let (Some(manifest), Some(sizes), Some(mut rest)) = (parts.next(), parts.next(), parts.next()) else {
        return Err(Error::CutLink);
    };
    let sizes: Vec<(String, usize)> = serde_json::from_slice(sizes).map_err(|_| Error::DamagedLink)?;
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
        for length in 2..FROZEN.len() {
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
