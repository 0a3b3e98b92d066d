//! The ZIP archives that Excel and NumPy write.

use std::io::Cursor;

use zip::ZipArchive;

use super::Format;
use crate::limits;

/// What all members together may unpack to. A workbook's markup takes several times the room of its numbers.
const UNPACKED_BYTES: u128 = 8 * limits::FILE_BYTES as u128;

pub(super) fn open(bytes: &[u8]) -> Result<ZipArchive<Cursor<&[u8]>>, String> {
    ZipArchive::new(Cursor::new(bytes)).map_err(|error| format!("this archive is damaged or cut short: {error}"))
}

pub(super) fn members(archive: &ZipArchive<Cursor<&[u8]>>) -> Vec<String> {
    archive.file_names().flatten().map(String::from).collect()
}

pub(super) fn format(bytes: &[u8]) -> Result<Format, String> {
    let archive = open(bytes)?;
    let names = members(&archive);
    let has = |wanted: &str| names.iter().any(|name| name == wanted);
    if archive.decompressed_size().is_some_and(|size| size > UNPACKED_BYTES) {
        Err(format!("it unpacks to more than the limit of {} MiB", UNPACKED_BYTES >> 20))
    } else if has("xl/workbook.xml") {
        Ok(Format::Excel)
    } else if names.iter().all(|name| name.ends_with(".npy")) {
        Ok(Format::Npz)
    } else if has("xl/workbook.bin") || has("content.xml") {
        Err("this is an .xlsb or .ods workbook, which difflab does not read; save it as .xlsx or CSV".into())
    } else if names.iter().any(|name| name.ends_with("data.pkl")) {
        Err("this is a PyTorch file, which difflab does not read; save the tensor with `numpy.save('new.npy', x)`"
            .into())
    } else {
        Err("this is a ZIP archive, which difflab does not read; unpack it, and name the file inside".into())
    }
}
