//! Numeric matrices from MAT-files.

use matrw::{MatFile, MatVariable, MatlabType, MatrwError};

use crate::limits;

/// A matrix, by its entries that are not zero.
pub(crate) struct Array {
    pub rows: usize,
    pub columns: usize,
    pub entries: Vec<(usize, usize, f64)>,
}

impl Array {
    /// Reads a variable, or a field as `name.field`. Without a name, the file must hold one variable.
    pub fn from_mat(bytes: &[u8], name: Option<&str>) -> Result<Self, String> {
        let resave = "save it from MATLAB or Octave with `save -v7`";
        // The reader panics on some damaged files.
        let file = match std::panic::catch_unwind(|| matrw::load_matfile_from_u8(bytes)) {
            Ok(Ok(file)) => file,
            Ok(Err(MatrwError::MatFile73Error)) => return Err(format!("version 7.3 files cannot be read; {resave}")),
            _ => return Err(format!("this is not a MAT-file of version 5 to 7, or it is damaged; {resave}")),
        };
        let (name, variable) = pick(&file, name)?;
        let (shape, values, complex) = match variable {
            MatVariable::NumericArray(array) => (&array.dim, &array.value, array.value_cmp.is_some()),
            MatVariable::SparseArray(array) => (&array.dim, &array.value, array.value_cmp.is_some()),
            _ => return Err(format!("`{name}` is not a numeric array; name a field of a structure as `{name}.field`")),
        };
        let (&[rows, columns], false, Some(values)) = (&shape[..], complex, numbers(values)) else {
            return Err(format!("`{name}` must be a vector or a matrix of real numbers"));
        };
        let entries: Option<Vec<_>> = match variable {
            MatVariable::SparseArray(sparse) => (0..sparse.jc.len().saturating_sub(1))
                .flat_map(|column| (sparse.jc[column]..sparse.jc[column + 1]).map(move |at| (column, at)))
                .map(|(column, at)| Some((*sparse.ir.get(at)?, column, *values.get(at)?)))
                .collect(),
            _ => values
                .iter()
                .enumerate()
                .filter(|(_, x)| **x != 0.0)
                .map(|(at, &x)| Some((at.checked_rem(rows)?, at / rows, x)))
                .collect(),
        };
        let mut entries = entries
            .filter(|entries| entries.iter().all(|&(row, column, _)| row < rows && column < columns))
            .ok_or_else(|| format!("`{name}` is damaged; {resave}"))?;
        entries.retain(|entry| entry.2 != 0.0);
        entries.sort_by_key(|&(row, column, _)| (row, column));
        Ok(Self { rows, columns, entries })
    }

    /// The matrix as text, so that one table reader serves every kind of file.
    pub fn to_csv(&self) -> Result<String, String> {
        if self.rows as f64 * self.columns as f64 * 8.0 > limits::FILE_BYTES as f64 {
            let limit = limits::FILE_BYTES >> 20;
            return Err(format!("a {} × {} array is larger than the limit of {limit} MiB", self.rows, self.columns));
        }
        let mut dense = vec![0.0; self.rows * self.columns];
        self.entries.iter().for_each(|&(row, column, value)| dense[row * self.columns + column] = value);
        Ok(Self::csv(self.columns, dense.into_iter()))
    }

    /// Every number gets a decimal point or an exponent, so that no row can be taken for a header of node names.
    pub fn csv(columns: usize, values: impl Iterator<Item = f64>) -> String {
        let (mut text, mut buffer) = (String::new(), zmij::Buffer::new());
        for (index, value) in values.enumerate() {
            text.push_str(buffer.format(value));
            text.push(if (index + 1) % columns == 0 { '\n' } else { ',' });
        }
        text
    }
}

fn pick<'a>(file: &'a MatFile, name: Option<&'a str>) -> Result<(&'a str, &'a MatVariable), String> {
    let names: Vec<&str> = file.iter().map(|(name, _)| name.as_str()).collect();
    let held = if names.is_empty() { "none; it may be cut short".into() } else { names.join(", ") };
    let name = match (name, &names[..]) {
        (Some(name), _) | (None, &[name]) => name,
        _ => return Err(format!("choose one of its variables with {{file, variable}}; it holds {held}")),
    };
    let mut steps = name.split('.');
    let first = steps.next().filter(|first| file.contains(first));
    let mut variable = &file[first.ok_or_else(|| format!("there is no variable `{name}`; it holds {held}"))?];
    for field in steps {
        let known = matches!(variable, MatVariable::Structure(_))
            && variable.fieldnames().is_some_and(|fields| fields.iter().any(|known| known == field));
        variable = known.then(|| &variable[field]).ok_or_else(|| format!("`{name}` does not exist"))?;
    }
    Ok((name, variable))
}

fn numbers(values: &MatlabType) -> Option<Vec<f64>> {
    macro_rules! widen {
        ($($variant:ident)*) => {
            match values {
                $(MatlabType::$variant(values) => Some(values.iter().map(|&value| value as f64).collect()),)*
                MatlabType::F64(values) => Some(values.clone()),
                MatlabType::BOOL(values) => Some(values.iter().map(|&value| f64::from(value)).collect()),
                MatlabType::UTF8(_) | MatlabType::UTF16(_) => None,
            }
        };
    }
    widen!(U8 I8 U16 I16 U32 I32 U64 I64 F32)
}
