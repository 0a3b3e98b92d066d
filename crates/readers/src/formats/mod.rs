//! The file formats. A new one gets a file here, and a line in [`MATRIX_FORMATS`] if it holds matrices.
//!
//! What no format claims is a [table in text](crate::table).

pub(crate) mod graphml;
mod mat;
pub(crate) mod npy;

use crate::array::Array;

/// A format that holds matrices of numbers.
struct MatrixFormat {
    /// Whether a file of this name and content is of the format.
    claims: fn(&str, &[u8]) -> bool,
    /// Reads the variable of that name, or the only one.
    read: fn(&[u8], Option<&str>) -> Result<Array, String>,
}

const MATRIX_FORMATS: [MatrixFormat; 2] =
    [MatrixFormat { claims: npy::claims, read: npy::read }, MatrixFormat { claims: mat::claims, read: mat::read }];

/// The matrix in a file, if it is of a format that holds them.
pub(crate) fn matrix(name: &str, bytes: &[u8], variable: Option<&str>) -> Result<Option<Array>, String> {
    let format = MATRIX_FORMATS.iter().find(|format| (format.claims)(name, bytes));
    format.map(|format| (format.read)(bytes, variable)).transpose()
}
