//! Matrix Market files of real numbers: a banner, comments, the size, and then entries or whole columns.

use crate::array::{Array, Entry, check_size};

pub(super) fn claims(text: &str) -> bool {
    text.starts_with('%')
        && text.trim_start_matches('%').get(..12).is_some_and(|word| word.eq_ignore_ascii_case("MatrixMarket"))
}

pub(super) fn read(text: &str) -> Result<Array, String> {
    let banner = text.trim_start().lines().next().unwrap_or_default().to_lowercase();
    let [_, "matrix", layout @ ("coordinate" | "array"), field, symmetry] =
        banner.split_whitespace().collect::<Vec<_>>()[..]
    else {
        return Err("line 1: expected a banner such as `%%MatrixMarket matrix coordinate real general`".into());
    };
    let mirror = match (field, symmetry) {
        ("complex", _) => {
            return Err("this Matrix Market file holds complex numbers, and difflab works with real ones".into());
        }
        (_, "general") => None,
        (_, "symmetric" | "hermitian") => Some(1.0),
        (_, "skew-symmetric") => Some(-1.0),
        _ => return Err(format!("line 1: `{symmetry}` is no symmetry of a Matrix Market file")),
    };
    let mut lines =
        (1..).zip(text.lines()).filter(|(_, line)| !line.trim_start().starts_with('%') && !line.trim().is_empty());
    let is_sparse = layout == "coordinate";
    let size = numbers(lines.next().ok_or("it states no size")?, 2 + usize::from(is_sparse))?;
    let (rows, columns) = (size[0] as usize, size[1] as usize);
    if rows == 0 || columns == 0 || (mirror.is_some() && rows != columns) {
        return Err(format!("a {rows} × {columns} matrix cannot be {symmetry}"));
    }

    let (mut entries, expected): (Vec<Entry>, usize) = if is_sparse {
        let entry = |line: (usize, &str)| {
            let found = numbers(line, if field == "pattern" { 2 } else { 3 })?;
            let index =
                |x: f64, end: usize| (x.fract() == 0.0 && (1.0..=end as f64).contains(&x)).then(|| x as usize - 1);
            let place = index(found[0], rows).zip(index(found[1], columns));
            let (row, column) = place.ok_or_else(|| {
                format!("line {}: this is outside a {rows} × {columns} matrix, whose rows count from 1", line.0)
            })?;
            Ok((row, column, found.get(2).copied().unwrap_or(1.0)))
        };
        (lines.map(entry).collect::<Result<_, String>>()?, size[2] as usize)
    } else {
        check_size(rows, columns)?;
        // Of a symmetric matrix only the lower triangle is stored.
        let first_row = |column: usize| mirror.map_or(0, |sign| column + usize::from(sign < 0.0));
        let mut places = (0..columns).flat_map(|column| (first_row(column)..rows).map(move |row| (row, column)));
        let expected = places.clone().count();
        let entry = |line| {
            numbers(line, 1).map(|found| places.next().map_or((0, 0, 0.0), |(row, column)| (row, column, found[0])))
        };
        (lines.map(entry).collect::<Result<_, _>>()?, expected)
    };
    if entries.len() != expected {
        return Err(format!("it has {} entries, and should have {expected}", entries.len()));
    }
    if let Some(sign) = mirror {
        let across = entries.iter().filter(|entry| entry.0 != entry.1).map(|&(row, column, x)| (column, row, sign * x));
        entries.extend(across.collect::<Vec<_>>());
    }
    let array = Array::sparse(rows, columns, entries);
    Ok(if is_sparse { array } else { Array::by_rows(rows, columns, array.into_values()?) })
}

fn numbers((line, text): (usize, &str), count: usize) -> Result<Vec<f64>, String> {
    let found: Option<Vec<f64>> = text.split_whitespace().map(|word| word.parse().ok()).collect();
    found.filter(|found| found.len() == count).ok_or_else(|| format!("line {line}: expected {count} numbers"))
}
