//! NumPy's `.npy`, in which matrices from memory reach the readers and are stored with a result.

use npyz::{NpyFile, Order, WriteOptions, WriterBuilder};

use crate::array::Array;

pub fn claims(_name: &str, bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x93NUMPY")
}

pub fn read(bytes: &[u8], variable: Option<&str>) -> Result<Array, String> {
    if let Some(name) = variable {
        return Err(format!("`variable: {name}` needs a MAT-file, and this file holds one array"));
    }
    let damaged = |error: std::io::Error| format!("this NumPy file is damaged: {error}");
    let file = NpyFile::new(bytes).map_err(damaged)?;
    let (rows, columns) = match *file.shape() {
        [rows @ 1..=u64::MAX] => (rows as usize, 1),
        [rows @ 1..=u64::MAX, columns @ 1..=u64::MAX] => (rows as usize, columns as usize),
        ref shape => return Err(format!("found an array of shape {shape:?}, expected a vector or a matrix")),
    };
    let (order, kind) = (file.order(), file.dtype().descr());
    let values = file.data::<f64>().map_err(|_| format!("found numbers of type {kind}; save `array.astype(float)`"))?;
    if rows.saturating_mul(columns) > bytes.len() / 8 {
        return Err("this NumPy file is cut short".into());
    }
    let values: Vec<f64> = values.collect::<Result<_, _>>().map_err(damaged)?;
    let by_rows = match order {
        Order::C => values,
        Order::Fortran => (0..rows * columns).map(|at| values[at % columns * rows + at / columns]).collect(),
    };
    Ok(Array::dense(columns, by_rows))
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
