//! NumPy's `.npz`: several arrays by name, or one sparse matrix as SciPy's `save_npz` writes it.

use std::io::{BufReader, Read};

use super::{choose, npy, zipped};
use crate::array::Array;

/// The arrays that one can choose between.
pub(super) fn arrays(bytes: &[u8]) -> Result<Vec<String>, String> {
    let names = members(bytes)?;
    Ok(if is_sparse(&names) { Vec::new() } else { names })
}

fn members(bytes: &[u8]) -> Result<Vec<String>, String> {
    Ok(zipped::members(&zipped::open(bytes)?).iter().map(|name| name.trim_end_matches(".npy").into()).collect())
}

fn is_sparse(names: &[String]) -> bool {
    ["format", "shape", "data"].iter().all(|part| names.iter().any(|name| name == part))
}

fn member<T>(bytes: &[u8], name: &str, read: impl FnOnce(&mut dyn Read) -> Result<T, String>) -> Result<T, String> {
    let mut archive = zipped::open(bytes)?;
    let file = archive.by_name(&format!("{name}.npy")).map_err(|error| format!("`{name}`: {error}"))?;
    read(&mut BufReader::new(file)).map_err(|cause| format!("`{name}`: {cause}"))
}

pub(super) fn read(bytes: &[u8], variable: Option<&str>) -> Result<Array, String> {
    let names = members(bytes)?;
    if is_sparse(&names) && variable.is_none() {
        return sparse(bytes);
    }
    member(bytes, choose(&names, variable, "variable")?, |file| npy::read(file))
}

fn sparse(bytes: &[u8]) -> Result<Array, String> {
    let numbers = |name: &str| member(bytes, name, |file| npy::values(file));
    let counts = |name: &str| numbers(name).map(|values| values.into_iter().map(|x| x as usize).collect::<Vec<_>>());
    let layout = member(bytes, "format", |file| {
        Ok(std::io::BufReader::new(file.take(1024)).bytes().flatten().filter(|&byte| byte != 0).collect::<Vec<u8>>())
    })?;
    let (values, damaged) = (numbers("data")?, || "this sparse matrix is damaged".to_string());
    let [rows, columns] = counts("shape")?[..] else { return Err(damaged()) };
    let (outer, inner) = if layout.ends_with(b"coo") {
        (counts("row")?, counts("col")?)
    } else if layout.ends_with(b"csr") || layout.ends_with(b"csc") {
        let starts = counts("indptr")?;
        let line = |at: usize| starts.partition_point(|&start| start <= at).wrapping_sub(1);
        ((0..values.len()).map(line).collect(), counts("indices")?)
    } else {
        return Err("only sparse matrices of the kinds csr, csc and coo are read; save it after `.tocsr()`".into());
    };
    let (down, across) = if layout.ends_with(b"csc") { (inner, outer) } else { (outer, inner) };
    let entry = |at: usize| {
        Some((*down.get(at).filter(|&&i| i < rows)?, *across.get(at).filter(|&&j| j < columns)?, values[at]))
    };
    Ok(Array::sparse(rows, columns, (0..values.len()).map(entry).collect::<Option<_>>().ok_or_else(damaged)?))
}
