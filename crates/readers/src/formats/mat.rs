//! One numeric matrix from a MAT-file of version 5 to 7.
//!
//! The crates for this format have no sparse matrices, or fail on a whole file when any variable in it is of a kind
//! that they do not know. This reads the variable that is asked for, and of the others only their names.

use std::borrow::Cow;
use std::io::Read;

use super::choose;
use crate::array::Array;
use crate::limits;

const HEADER: usize = 128;
// The format's codes for types of data, and for classes of array.
const MATRIX: usize = 14;
const COMPRESSED: usize = 15;
const CELL: usize = 1;
const STRUCTURE: usize = 2;
const SPARSE: usize = 5;
const NUMERIC: std::ops::RangeInclusive<usize> = 6..=15;
const LOGICAL: usize = 0x200;
const COMPLEX: usize = 0x800;
/// Enough of a variable to hold its name.
const PREAMBLE: u64 = 1024;

/// The most entries other than 0. Stored as single bytes, eight times as many would fit in a file.
const ENTRIES: usize = limits::FILE_BYTES as usize / 8;

const RESAVE: &str = "save it again from MATLAB or Octave with `save -v7`";

/// A piece of the file: its type, and its bytes.
#[derive(Clone, Copy)]
struct Element<'a> {
    kind: usize,
    bytes: &'a [u8],
    big_endian: bool,
}

impl<'a> Element<'a> {
    /// The elements inside this one. The last may be cut short.
    fn parts(self) -> impl Iterator<Item = Element<'a>> {
        let mut rest = self.bytes;
        std::iter::from_fn(move || {
            let word = |at: usize| {
                let bytes = *rest.get(at..)?.first_chunk()?;
                Some(if self.big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) } as usize)
            };
            // Up to four bytes may share a word with their type.
            let tag = word(0)?;
            let (kind, size, start) = if tag >> 16 == 0 { (tag, word(4)?, 8) } else { (tag & 0xffff, tag >> 16, 4) };
            let end = if kind == COMPRESSED { start + size } else { (start + size).next_multiple_of(8) };
            let bytes = &rest[start..rest.len().min(start + size)];
            rest = rest.get(end..).unwrap_or_default();
            Some(Self { kind, bytes, ..self })
        })
    }

    fn numbers(self) -> Option<Vec<f64>> {
        macro_rules! read {
            ($($kind:literal $type:ty),*) => {
                match self.kind {
                    $($kind => {
                        let read = if self.big_endian { <$type>::from_be_bytes } else { <$type>::from_le_bytes };
                        Some(self.bytes.as_chunks().0.iter().map(|&bytes| read(bytes) as f64).collect())
                    })*
                    _ => None,
                }
            };
        }
        read!(1 i8, 2 u8, 3 i16, 4 u16, 5 i32, 6 u32, 7 f32, 9 f64, 12 i64, 13 u64)
    }

    fn counts(self) -> Option<Vec<usize>> {
        Some(self.numbers()?.into_iter().map(|count| count as usize).collect())
    }

    /// The flags, shape and name of a matrix element, and what follows them.
    fn open(self) -> Option<(usize, Vec<usize>, String, Vec<Element<'a>>)> {
        let mut parts = self.parts();
        let (flags, shape, name) = (*parts.next()?.counts()?.first()?, parts.next()?.counts()?, parts.next()?);
        (self.kind == MATRIX).then(|| (flags, shape, String::from_utf8_lossy(name.bytes).into(), parts.collect()))
    }

    /// The first `limit` bytes of a variable as a matrix element's content, unpacked if need be.
    fn unpacked(self, limit: u64) -> Option<Cow<'a, [u8]>> {
        if self.kind != COMPRESSED {
            return (self.kind == MATRIX).then_some(self.bytes.into());
        }
        let mut bytes = Vec::new();
        flate2::read::ZlibDecoder::new(self.bytes).take(limit).read_to_end(&mut bytes).ok()?;
        bytes.drain(..bytes.len().min(8));
        Some(bytes.into())
    }

    /// The elements of a cell array or of a structure's field, each with the array's shape, and the structure's fields.
    fn contents(self) -> Option<(Vec<usize>, Vec<String>, Vec<Element<'a>>)> {
        let (flags, shape, _, mut parts) = self.open()?;
        match (flags & 0xff, &parts[..]) {
            (CELL, _) => Some((shape, Vec::new(), parts)),
            (STRUCTURE, [width, names, ..]) => {
                let names = names.bytes.chunks((*width.counts()?.first()?).max(1));
                let names = names.map(|name| String::from_utf8_lossy(name).trim_end_matches('\0').into()).collect();
                Some((shape, names, parts.split_off(2)))
            }
            _ => None,
        }
    }

    /// What a path such as `{2}.W` or `(3).name.x` leads to from here. `done` is the path so far.
    fn follow(self, done: &str, path: &str) -> Result<Element<'a>, String> {
        if path.is_empty() {
            return Ok(self);
        }
        let (shape, fields, elements) =
            self.contents().ok_or_else(|| format!("`{done}` is no cell array or structure, so it has no `{path}`"))?;
        let count = shape.iter().fold(1_usize, |count, &length| count.saturating_mul(length));
        let (index, rest) = match path.strip_prefix(['{', '(']).and_then(|rest| rest.split_once(['}', ')'])) {
            Some((subscripts, rest)) => (linear_index(subscripts, &shape).filter(|&index| index < count), rest),
            None => ((count == 1 && !fields.is_empty()).then_some(0), path),
        };
        let index = index.ok_or_else(|| {
            format!(
                "`{done}` has {count} elements; pick one as `{done}{}`",
                if fields.is_empty() { "{1}" } else { "(1)" }
            )
        })?;
        let (place, rest) = if fields.is_empty() {
            (index, rest)
        } else {
            let after = rest.strip_prefix('.').unwrap_or_default();
            let (field, rest) = after.split_at(after.find(['.', '{', '(']).unwrap_or(after.len()));
            let place = fields.iter().position(|name| name == field);
            (
                index * fields.len()
                    + place.ok_or_else(|| format!("name one of the fields of `{done}`: {}", fields.join(", ")))?,
                rest,
            )
        };
        let done = format!("{done}{}", &path[..path.len() - rest.len()]);
        elements.get(place).ok_or_else(|| damaged(&done))?.follow(&done, rest)
    }

    fn matrix(self, name: &str) -> Result<Array, String> {
        let (flags, shape, _, parts) = self.open().ok_or_else(|| format!("`{name}` is empty or damaged"))?;
        let (class, of_name) = (flags & 0xff, |cause: String| format!("`{name}`: {cause}"));
        if class == CELL {
            return columns(&parts, name)
                .ok_or_else(|| format!("`{name}` is a cell array; pick one cell as `{name}{{1}}`"));
        } else if class == STRUCTURE {
            return self.follow(name, ".").and(Err(damaged(name)));
        } else if flags & COMPLEX != 0 || !(class == SPARSE || NUMERIC.contains(&class)) {
            return Err(format!(
                "`{name}` must be a vector or a matrix of real numbers; for a table or a graph, save its `table2array` or `adjacency`"
            ));
        }
        let [rows, columns] = Array::plane(&shape).map_err(of_name)?;
        if class != SPARSE {
            let values = parts
                .first()
                .and_then(|part| part.numbers())
                .filter(|values| Some(values.len()) == rows.checked_mul(columns));
            return Ok(Array::by_columns(rows, columns, values.ok_or_else(|| damaged(name))?));
        }
        let entries = sparse(&parts, rows, columns, flags & LOGICAL != 0).ok_or_else(|| damaged(name))?;
        if entries.len() > ENTRIES {
            return Err(format!("`{name}` has more than {ENTRIES} entries that are not 0, which is the limit"));
        }
        Ok(Array::sparse(rows, columns, entries))
    }
}

/// The place of `3` or `2,1`, counted from 1 and down the columns.
fn linear_index(subscripts: &str, shape: &[usize]) -> Option<usize> {
    let subscripts: Vec<usize> =
        subscripts.split(',').map(|text| text.trim().parse::<usize>().ok()?.checked_sub(1)).collect::<Option<_>>()?;
    match (&subscripts[..], shape) {
        (&[index], _) => Some(index),
        (&[row, column], &[rows, _]) if row < rows => column.checked_mul(rows)?.checked_add(row),
        _ => None,
    }
}

/// Cells that all hold vectors of one length, as the columns of a matrix.
fn columns(cells: &[Element], name: &str) -> Option<Array> {
    let mut values = Vec::new();
    for (index, cell) in cells.iter().enumerate() {
        let vector = NUMERIC.contains(&(cell.open()?.0 & 0xff)).then(|| cell.matrix(name).ok()).flatten()?;
        (vector.rows.min(vector.columns) == 1 && values.len() == index * vector.rows * vector.columns).then_some(())?;
        values.extend(vector.into_values().ok()?);
    }
    Some(Array::by_columns(values.len().checked_div(cells.len())?, cells.len(), values))
}

fn damaged(name: &str) -> String {
    format!("`{name}` is damaged; {RESAVE}")
}

/// Whether the bytes start as a MAT-file of version 5 to 7 does.
pub(super) fn claims(bytes: &[u8]) -> bool {
    matches!(bytes.get(HEADER - 4..HEADER), Some([0, 1, b'I', b'M'] | [1, 0, b'M', b'I']))
}

fn named_elements(bytes: &[u8]) -> Vec<(String, Element<'_>)> {
    let file = Element { kind: MATRIX, bytes: &bytes[HEADER..], big_endian: bytes[HEADER - 2] == b'M' };
    let named = |variable: Element<'_>| Some(Element { bytes: &variable.unpacked(PREAMBLE)?, ..file }.open()?.2);
    file.parts().filter_map(|variable| Some((named(variable).filter(|name| !name.is_empty())?, variable))).collect()
}

pub(super) fn variables(bytes: &[u8]) -> Result<Vec<String>, String> {
    Ok(named_elements(bytes).into_iter().map(|(name, _)| name).collect())
}

/// Reads a variable, or what a path such as `graphs{2}.W` leads to. Without one, the file must hold one variable.
pub(super) fn read(bytes: Vec<u8>, path: Option<&str>) -> Result<Array, String> {
    let split = path.map(|path| path.split_at(path.find(['.', '{', '(']).unwrap_or(path.len())));
    let (names, elements): (Vec<_>, Vec<_>) = named_elements(&bytes).into_iter().unzip();
    let name = choose(&names, split.map(|(name, _)| name), "variable")?;
    let variable = elements[names.iter().position(|other| other == name).expect("it was chosen among them")];
    let content = variable.unpacked(limits::FILE_BYTES + 8).ok_or_else(|| damaged(name))?;
    if content.len() as u64 >= limits::FILE_BYTES {
        return Err(format!("`{name}` unpacks to more than the limit of {} MiB", limits::FILE_BYTES >> 20));
    }
    let (big_endian, content) = (variable.big_endian, content.into_owned());
    drop(bytes);
    let found =
        Element { kind: MATRIX, bytes: &content, big_endian }.follow(name, split.map_or("", |(_, rest)| rest))?;
    found.matrix(path.unwrap_or(name))
}

type Entries = Vec<(usize, usize, f64)>;

fn sparse(parts: &[Element], rows: usize, columns: usize, is_logical: bool) -> Option<Entries> {
    let [places, starts, values] = parts else { return None };
    let (places, starts) =
        (places.counts()?, starts.counts().filter(|s| s.len() - s.len().min(1) == columns && s.is_sorted())?);
    // MATLAB writes a logical matrix's values as single bytes, whatever type it states.
    let count = *starts.last()?;
    let values =
        if is_logical && values.bytes.len() == count { Element { kind: 2, ..*values } } else { *values }.numbers()?;
    let cells = starts.windows(2).enumerate().flat_map(|(column, ends)| (ends[0]..ends[1]).map(move |at| (column, at)));
    let entries =
        cells.map(|(column, at)| Some((*places.get(at).filter(|&&row| row < rows)?, column, *values.get(at)?)));
    entries.filter(|entry| entry.is_none_or(|entry| entry.2 != 0.0)).take(ENTRIES + 1).collect()
}
