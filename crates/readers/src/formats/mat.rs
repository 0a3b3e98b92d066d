//! One numeric matrix from a MAT-file of version 5 to 7.
//!
//! The crates for this format have no sparse matrices, or fail on a whole file when any variable in it is of a kind
//! that they do not know. This reads the variable that is asked for, and of the others only their names.

use std::borrow::Cow;
use std::io::Read;

use crate::array::Array;
use crate::bytes::decode;
use crate::limits;

const HEADER: usize = 128;
// The format's codes for types of data, and for classes of array.
const MATRIX: usize = 14;
const COMPRESSED: usize = 15;
const STRUCTURE: usize = 2;
const SPARSE: usize = 5;
const NUMERIC: std::ops::RangeInclusive<usize> = 6..=15;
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
        Some(bytes.get(8..)?.to_vec().into())
    }

    fn field(self, wanted: &str) -> Option<Element<'a>> {
        let (flags, shape, _, parts) = self.open()?;
        let ([width, names, fields @ ..], STRUCTURE, [1, 1]) = (&parts[..], flags & 0xff, &shape[..]) else {
            return None;
        };
        let mut names = names.bytes.chunks((*width.counts()?.first()?).max(1));
        fields.get(names.position(|name| name.split(|&byte| byte == 0).next() == Some(wanted.as_bytes()))?).copied()
    }
}

/// `save -ascii` gives a table the ending `.mat` too.
pub fn claims(name: &str, bytes: &[u8]) -> bool {
    is_mat(bytes) || (name.to_lowercase().ends_with(".mat") && decode(bytes).is_err())
}

/// Whether the bytes start as a MAT-file of version 5 or later does.
fn is_mat(bytes: &[u8]) -> bool {
    matches!(bytes.get(HEADER - 4..HEADER), Some([0, 1 | 2, b'I', b'M'] | [1 | 2, 0, b'M', b'I']))
}

/// Reads a variable, or a field as `name.field`. Without a name, the file must hold one variable.
pub fn read(bytes: &[u8], name: Option<&str>) -> Result<Array, String> {
    if !is_mat(bytes) || bytes[HEADER - 4..HEADER - 2].contains(&2) {
        return Err(format!("this is not a MAT-file of version 5 to 7; {RESAVE}"));
    }
    let file = Element { kind: MATRIX, bytes: &bytes[HEADER..], big_endian: bytes[HEADER - 2] == b'M' };
    let named = |variable: Element<'_>| Some(Element { bytes: &variable.unpacked(PREAMBLE)?, ..file }.open()?.2);
    let variables: Vec<_> = file.parts().filter_map(|v| Some((named(v).filter(|name| !name.is_empty())?, v))).collect();
    let held = variables.iter().map(|variable| variable.0.as_str()).collect::<Vec<_>>().join(", ");
    let name = match (name, &variables[..]) {
        (_, []) => return Err(format!("it holds no variable, or is cut short; {RESAVE}")),
        (Some(name), _) => name,
        (None, [only]) => &only.0,
        _ => return Err(format!("choose one of its variables with {{file, variable}}; it holds {held}")),
    };
    let mut steps = name.split('.');
    let first = steps.next().and_then(|first| variables.iter().find(|variable| variable.0 == first));
    let (_, variable) = first.ok_or_else(|| format!("there is no variable `{name}`; it holds {held}"))?;

    let damaged = || format!("`{name}` is damaged; {RESAVE}");
    let content = variable.unpacked(limits::FILE_BYTES + 8).ok_or_else(damaged)?;
    if content.len() as u64 >= limits::FILE_BYTES {
        return Err(format!("`{name}` unpacks to more than the limit of {} MiB", limits::FILE_BYTES >> 20));
    }
    let matrix = steps.try_fold(Element { bytes: &content, ..file }, Element::field);
    let (flags, shape, _, parts) =
        matrix.ok_or_else(|| format!("`{name}` does not exist"))?.open().ok_or_else(damaged)?;
    let (class, is_real) = (flags & 0xff, flags & COMPLEX == 0);
    let (&[rows, columns], true) = (&shape[..], is_real && (class == SPARSE || NUMERIC.contains(&class))) else {
        let hint =
            if class == STRUCTURE { format!("; name one of its fields as `{name}.field`") } else { String::new() };
        return Err(format!("`{name}` must be a vector or a matrix of real numbers{hint}"));
    };
    let entries = if class == SPARSE { sparse(&parts, rows, columns) } else { dense(&parts, rows, columns) };
    let mut entries = entries.ok_or_else(damaged)?;
    if entries.len() > ENTRIES {
        return Err(format!("`{name}` has more than {ENTRIES} entries that are not 0, which is the limit"));
    }
    entries.sort_by_key(|&(row, column, _)| (row, column));
    Ok(Array::sparse(rows, columns, entries))
}

type Entries = Vec<(usize, usize, f64)>;

fn dense(parts: &[Element], rows: usize, columns: usize) -> Option<Entries> {
    let values = parts.first()?.numbers().filter(|values| Some(values.len()) == rows.checked_mul(columns))?;
    let entries = values.into_iter().enumerate().filter(|(_, x)| *x != 0.0).take(ENTRIES + 1);
    Some(entries.map(|(at, x)| (at % rows, at / rows, x)).collect())
}

fn sparse(parts: &[Element], rows: usize, columns: usize) -> Option<Entries> {
    let [places, starts, values] = parts else { return None };
    let (places, starts) =
        (places.counts()?, starts.counts().filter(|s| s.len() - s.len().min(1) == columns && s.is_sorted())?);
    // MATLAB writes a logical matrix's values as single bytes, whatever type it states.
    let count = *starts.last()?;
    let values = if values.bytes.len() == count { Element { kind: 2, ..*values } } else { *values }.numbers()?;
    let cells = starts.windows(2).enumerate().flat_map(|(column, ends)| (ends[0]..ends[1]).map(move |at| (column, at)));
    let entries =
        cells.map(|(column, at)| Some((*places.get(at).filter(|&&row| row < rows)?, column, *values.get(at)?)));
    entries.filter(|entry| entry.is_none_or(|entry| entry.2 != 0.0)).take(ENTRIES + 1).collect()
}
