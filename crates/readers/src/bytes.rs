//! Bytes from a disk, and text from bytes.

use std::io::Read;
use std::path::Path;

/// Reads a whole file, unless it is larger than `limit`.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, String> {
    let cannot = |error: std::io::Error| format!("cannot read it: {error}");
    let (file, mut bytes) = (std::fs::File::open(path).map_err(cannot)?, Vec::new());
    let size = file.metadata().map_err(cannot)?.len();
    // A pipe or a device states no size.
    if size > limit || file.take(limit + 1).read_to_end(&mut bytes).map_err(cannot)? as u64 > limit {
        return Err(format!("the file is larger than the limit of {} MiB", limit >> 20));
    }
    Ok(bytes)
}

/// The same, as text.
pub fn read_text(path: &Path, limit: u64) -> Result<String, String> {
    decode(&read_bytes(path, limit)?)
}

/// UTF-8, or what a byte-order mark says.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, String> {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    match text.find(['\0', if damaged { char::REPLACEMENT_CHARACTER } else { '\0' }]) {
        Some(at) => {
            Err(format!("line {}: this is not UTF-8 text; save it as such", 1 + text[..at].matches('\n').count()))
        }
        None => Ok(text.into_owned()),
    }
}
