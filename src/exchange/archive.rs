//! Zip archives.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveWriter};

use super::{Error, File};

fn failure(cause: impl ToString) -> Error {
    Error::Archive(cause.to_string())
}

pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

/// The files of an archive, which may hold at most `limit` bytes together.
pub fn unpack(bytes: &[u8], limit: usize) -> Result<Vec<File<'static>>, Error> {
    let archive = ZipArchive::from_slice(bytes).map_err(failure)?;
    let mut entries = archive.entries();
    let mut files = Vec::new();
    let mut room = limit;
    while let Some(entry) = entries.next_entry().map_err(failure)? {
        if entry.is_dir() {
            continue;
        }
        if entry.uncompressed_size_hint() > room as u64 {
            return Err(Error::TooLarge(limit));
        }
        let name = String::from_utf8_lossy(entry.file_path().as_bytes()).replace('\\', "/");
        let stored = archive.get_entry(entry.wayfinder()).map_err(failure)?;
        let reader: Box<dyn Read> = match entry.compression_method() {
            CompressionMethod::STORE => Box::new(stored.data()),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(stored.data())),
            _ => return Err(failure(format!("{name} is compressed by another method than Deflate"))),
        };
        // The size that an archive states may be wrong.
        let mut content = Vec::new();
        let read = stored.verifying_reader(reader).take(room as u64 + 1).read_to_end(&mut content);
        read.map_err(|cause| failure(format!("{name} is damaged or encrypted ({cause})")))?;
        room = room.checked_sub(content.len()).ok_or(Error::TooLarge(limit))?;
        files.push(File::new(name, content));
    }
    Ok(files)
}

pub fn pack(files: &[File]) -> Result<Vec<u8>, Error> {
    let mut packed = Vec::new();
    let mut archive = ZipArchiveWriter::new(&mut packed);
    for file in files {
        let header = archive.new_file(file.name.as_str()).compression_method(CompressionMethod::DEFLATE);
        let (mut entry, config) = header.start().map_err(failure)?;
        let mut writer = config.wrap(DeflateEncoder::new(&mut entry, Compression::default()));
        writer.write_all(&file.bytes).map_err(failure)?;
        let (encoder, descriptor) = writer.finish().map_err(failure)?;
        encoder.finish().map_err(failure)?;
        entry.finish(descriptor).map_err(failure)?;
    }
    archive.finish().map_err(failure)?;
    Ok(packed)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files() -> Vec<File<'static>> {
        vec![File::new("main.iv", b"Cube {}\r\n".repeat(100)), File::new("maps/é.rgb", b"\x01\xda\xff")]
    }

    #[test]
    fn an_archive_keeps_names_and_bytes() {
        let packed = pack(&files()).unwrap();
        assert!(is_zip(&packed) && packed.len() < 900);
        assert_eq!(unpack(&packed, 903), Ok(files()));
    }

    #[test]
    fn an_archive_past_the_limit_is_refused() {
        assert_eq!(unpack(&pack(&files()).unwrap(), 902), Err(Error::TooLarge(902)));
    }

    #[test]
    fn a_cut_archive_is_an_error() {
        let packed = pack(&files()).unwrap();
        assert!(matches!(unpack(&packed[..packed.len() / 2], 1000), Err(Error::Archive(_))));
    }
}
