//! `curves.mat`: a matrix for each quantity with a column for each curve, so that `plot(n, nmsd_db)` works.
//!
//! It is written here because the one crate that writes this format puts the time of day in the file, and ignores a
//! full disk.

use std::collections::HashMap;
use std::io::{self, Write};

use crate::rows::{Curve, Summary};
use crate::{Results, Row, Unit, Values};

// The format's codes for types of data, and for classes of array.
const INT8: u32 = 1;
const INT32: u32 = 5;
const UINT32: u32 = 6;
const DOUBLE: u32 = 9;
const MATRIX: u32 = 14;
const UTF16: u32 = 17;
const CELL_CLASS: u32 = 1;
const CHAR_CLASS: u32 = 4;
const DOUBLE_CLASS: u32 = 6;

fn element(kind: u32, bytes: &[u8]) -> Vec<u8> {
    let size = u32::try_from(bytes.len()).expect("results are limited to less");
    let padding = &[0; 8][..bytes.len().next_multiple_of(8) - bytes.len()];
    [&kind.to_le_bytes(), &size.to_le_bytes(), bytes, padding].concat()
}

fn array(name: &str, class: u32, shape: [usize; 2], data: Vec<u8>) -> Vec<u8> {
    let flags = element(UINT32, [class, 0].map(u32::to_le_bytes).as_flattened());
    let shape = element(INT32, shape.map(|size| (size as u32).to_le_bytes()).as_flattened());
    element(MATRIX, &[flags, shape, element(INT8, name.as_bytes()), data].concat())
}

fn numbers(name: &str, shape: [usize; 2], values: impl Iterator<Item = f64>) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(shape[0] * shape[1]);
    values.for_each(|value| bytes.push(value.to_le_bytes()));
    array(name, DOUBLE_CLASS, shape, element(DOUBLE, bytes.as_flattened()))
}

fn texts(name: &str, shape: [usize; 2], texts: impl Iterator<Item = String>) -> Vec<u8> {
    // Readers disagree on the length of a character that takes two code units.
    let text = |text: String| {
        let units: Vec<_> = text.chars().map(|c| u16::try_from(c).unwrap_or(0xfffd).to_le_bytes()).collect();
        array("", CHAR_CLASS, [1, units.len()], element(UTF16, units.as_flattened()))
    };
    array(name, CELL_CLASS, shape, texts.flat_map(text).collect())
}

pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(format!("{:116}", "MATLAB 5.0 MAT-file, written by difflab").as_bytes())?;
    out.write_all(b"\0\0\0\0\0\0\0\0\0\x01IM")?;

    let curves = results.curves();
    let longest = curves.iter().map(Row::lines).max().unwrap_or(0);
    if longest * curves.len() > (i32::MAX as usize) / 9 {
        return Err(io::Error::other("the curves are too large for a MAT-file; leave `mat` out of output.formats"));
    }
    for column in Curve::COLUMNS.iter().filter(|column| column.unit != Unit::Text) {
        let padded = curves
            .iter()
            .flat_map(|curve| column.numbers(curve).iter().copied().chain(std::iter::repeat(f64::NAN)).take(longest));
        out.write_all(&numbers(column.name, [longest, curves.len()], padded))?;
    }
    let rows: HashMap<_, _> = results.summary().iter().map(|row| (row.identity(), row)).collect();
    let label = |curve: &Curve| rows.get(&curve.identity()).map_or(String::new(), |row| row.label.clone());
    for column in [Curve::algorithm, Curve::source] {
        out.write_all(&texts(
            column.name,
            [1, curves.len()],
            curves.iter().map(|curve| column.values(curve).text().into()),
        ))?;
    }
    out.write_all(&texts(Summary::label.name, [1, curves.len()], curves.iter().map(label)))?;
    let sweep = results.sweep();
    let keys: Vec<&String> = sweep.keys().collect();
    if !keys.is_empty() {
        let shape = [keys.len(), curves.len()];
        let cells = || curves.iter().flat_map(|curve| keys.iter().map(move |key| sweep.cell(key, curve.point)));
        let number = |cell| if let Values::Number(value) = cell { value } else { f64::NAN };
        out.write_all(&texts("sweep_keys", [keys.len(), 1], keys.iter().map(|key| key.to_string())))?;
        out.write_all(&numbers("sweep_values", shape, cells().map(number)))?;
        out.write_all(&texts("sweep_texts", shape, cells().map(|cell| cell.text().into())))?;
    }
    Ok(())
}
