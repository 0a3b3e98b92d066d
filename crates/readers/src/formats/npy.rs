//! NumPy's `.npy`, in which also matrices from memory reach the readers and are stored with a result.

use std::io::{self, BufReader, ErrorKind, Read};

use npyz::half::f16;
use npyz::{NpyFile, Order, WriteOptions, WriterBuilder};

use crate::array::{Array, check_size};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

/// Refuses by the header alone what is too large, or needs Python to read.
fn open<R: Read>(bytes: R) -> Result<(NpyFile<BufReader<R>>, Vec<usize>), String> {
    let file = NpyFile::new(BufReader::with_capacity(1 << 16, bytes)).map_err(damaged)?;
    let shape: Vec<usize> = file.shape().iter().map(|&length| length as usize).collect();
    check_size(
        shape.first().copied().unwrap_or(1),
        shape.iter().skip(1).fold(1, |size, &length| length.saturating_mul(size)),
    )?;
    if file.uses_pickled_array() {
        return Err("this array holds pickled Python objects; save it after `.astype(float)`".into());
    }
    Ok((file, shape))
}

pub(super) fn read(bytes: impl Read) -> Result<Array, String> {
    let (file, shape) = open(bytes)?;
    let [rows, columns] = Array::plane(&shape)?;
    let build = if file.order() == Order::C { Array::by_rows } else { Array::by_columns };
    Ok(build(rows, columns, as_floats(file)?))
}

/// The values of an array of any shape.
pub(super) fn values(bytes: impl Read) -> Result<Vec<f64>, String> {
    as_floats(open(bytes)?.0)
}

/// The values of an array of any real type.
fn as_floats(file: NpyFile<impl Read>) -> Result<Vec<f64>, String> {
    macro_rules! try_types {
        ($file:ident, $($type:ty),+) => {
            $(let $file = match $file.try_data::<$type>() {
                Ok(values) => return values.map(|value| value.map(|x| x as f64).map_err(damaged)).collect(),
                Err(file) => file,
            };)+
        };
    }
    try_types!(file, f64, f32, i64, i32, i16, i8, u64, u32, u16, u8);
    let file = match file.try_data::<f16>() {
        Ok(values) => return values.map(|value| value.map(f16::to_f64).map_err(damaged)).collect(),
        Err(file) => file,
    };
    let kind = file.dtype().descr();
    let flags =
        file.data::<bool>().map_err(|_| format!("found values of type {kind}; expected floats, integers or bool"))?;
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
