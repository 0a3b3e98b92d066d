//! Bytes from a disk, and text from bytes.

use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// So many lines that are not plain ASCII decide the encoding.
const SAMPLE: usize = 200;

pub(crate) fn cannot_read(error: std::io::Error) -> String {
    format!("cannot read it: {error}")
}

/// Reads a whole file, unless it is larger than `limit`.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, String> {
    let (file, mut bytes) = (std::fs::File::open(path).map_err(cannot_read)?, Vec::new());
    let size = file.metadata().map_err(cannot_read)?.len();
    // A pipe or a device states no size.
    if size > limit || file.take(limit + 1).read_to_end(&mut bytes).map_err(cannot_read)? as u64 > limit {
        return Err(format!("the file is larger than the limit of {} MiB", limit >> 20));
    }
    Ok(bytes)
}

/// The same, as text.
pub fn read_text(path: &Path, limit: u64) -> Result<String, String> {
    decode(&read_bytes(path, limit)?)
}

/// A file that starts with `head`, as UTF-8. The hint of a Western origin makes Windows-1252 the likeliest other encoding.
pub(crate) fn decoded<R: Read>(head: &[u8], whole: R) -> impl Read + use<R> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for line in head.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii()).take(SAMPLE) {
        detector.feed(line, false);
    }
    let encoding = detector.guess(Some(b"fr"), Utf8Detection::Allow);
    DecodeReaderBytesBuilder::new().encoding(Some(encoding)).bom_override(true).strip_bom(true).build(whole)
}

pub(crate) fn decode(bytes: &[u8]) -> Result<String, String> {
    let mut text = String::new();
    decoded(bytes, bytes).read_to_string(&mut text).map_err(cannot_read)?;
    check(&text, 1).map(|()| text)
}

/// Refuses what was no text, or had two encodings. `text` starts on line `first`.
pub(crate) fn check(text: &str, first: usize) -> Result<(), String> {
    match text.find('\0').or_else(|| text.find(char::REPLACEMENT_CHARACTER)) {
        Some(at) => Err(format!(
            "line {}: this is not text in one encoding; save it as UTF-8",
            first + text[..at].matches('\n').count()
        )),
        None => Ok(()),
    }
}
