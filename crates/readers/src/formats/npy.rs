//! NumPy's `.npy`, in which matrices from memory reach the readers and are stored with a result.

use std::io::{self, ErrorKind};

use npyz::{NpyFile, Order, WriteOptions, WriterBuilder};

use crate::array::Array;
use crate::limits;

const MAGIC: &[u8] = b"\x93NUMPY";

pub fn claims(name: &str, bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || [".npy", ".npz"].iter().any(|ending| name.to_lowercase().ends_with(ending))
}

pub fn read(bytes: &[u8], variable: Option<&str>) -> Result<Array, String> {
    if !bytes.starts_with(MAGIC) {
        return Err("expected one array as `numpy.save` writes it; `savez` and `tofile` write other formats".into());
    } else if let Some(name) = variable {
        return Err(format!("`variable: {name}` needs a MAT-file, and this file holds one array"));
    }
    let file = NpyFile::new(bytes).map_err(damaged)?;
    let (rows, columns) = match *file.shape() {
        [rows @ 1..=u64::MAX] => (rows as usize, 1),
        [rows @ 1..=u64::MAX, columns @ 1..=u64::MAX] => (rows as usize, columns as usize),
        ref shape => return Err(format!("found an array of shape {shape:?}, expected a vector or a matrix")),
    };
    if rows.saturating_mul(columns) as u64 > limits::FILE_BYTES / 8 {
        return Err(format!("a {rows} × {columns} array is larger than the limit of {} MiB", limits::FILE_BYTES >> 20));
    }
    let (order, values) = (file.order(), as_floats(file)?);
    let by_rows = match order {
        Order::C => values,
        Order::Fortran => (0..rows * columns).map(|at| values[at % columns * rows + at / columns]).collect(),
    };
    Ok(Array::dense(columns, by_rows))
}

/// The values of an array of any real type.
fn as_floats(file: NpyFile<&[u8]>) -> Result<Vec<f64>, String> {
    macro_rules! try_types {
        ($file:ident, $($type:ty),+) => {
            $(let $file = match $file.try_data::<$type>() {
                Ok(values) => return values.map(|value| value.map(|x| x as f64).map_err(damaged)).collect(),
                Err(file) => file,
            };)+
        };
    }
    try_types!(file, f64, f32, i64, i32, i16, i8, u64, u32, u16, u8);
    let kind = file.dtype().descr();
    let flags = file
        .data::<bool>()
        .map_err(|_| format!("found values of type {kind}; expected float64, float32, integers or bool"))?;
    flags.map(|flag| flag.map(f64::from).map_err(damaged)).collect()
}

fn damaged(error: io::Error) -> String {
    match error.kind() {
        ErrorKind::UnexpectedEof => "this NumPy file is cut short".into(),
        _ => format!("this NumPy file is damaged: {error}"),
    }
}

/// A matrix, given row by row, as the bytes of a `.npy` file.
pub fn to_npy(columns: usize, values: &[f64]) -> Vec<u8> {
    let (shape, mut bytes) = ([values.len() / columns, columns].map(|size| size as u64), Vec::new());
    let mut write = || {
        let mut writer = WriteOptions::new().default_dtype().shape(&shape).writer(&mut bytes).begin_nd()?;
        writer.extend(values.iter().copied())?;
        writer.finish()
    };
    write().expect("memory can be written to");
    bytes
}
