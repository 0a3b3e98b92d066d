//! How a table separates its cells and writes its numbers.

use super::split::words;

/// How many lines decide the separator.
const SAMPLE: usize = 200;

/// Words that stand for a missing value.
const MISSING: [&str; 7] = ["", "nan", "na", "n/a", "#n/a", "null", "none"];

pub fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

pub fn is_comment(line: &str) -> bool {
    let (line, failed_formulas) =
        (line.trim_start(), ["#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"]);
    (line.starts_with(['#', '%']) || line.starts_with("//"))
        && !failed_formulas.iter().any(|cell| line.starts_with(cell))
}

/// Neither a number nor a missing value.
pub fn is_text(cell: &str) -> bool {
    number(cell).is_none() && !is_missing(cell)
}

/// Whether it starts as `2026-01-31` does.
pub fn is_iso_date(cell: &str) -> bool {
    matches!(cell.as_bytes(), [a, b, c, d, b'-' | b'/', ..] if [a, b, c, d].iter().all(|digit| digit.is_ascii_digit()))
}

/// A line without the dictionary of attributes that networkx writes after a link, and that dictionary.
pub fn without_attributes(line: &str) -> (&str, &str) {
    let start = line.trim_end().ends_with('}').then(|| line.find("{'").or(line.find("{}"))).flatten();
    start.map_or((line, ""), |start| (line[..start].trim_end_matches([' ', '\t', ',', ';']), &line[start..]))
}

/// Whether such a dictionary has a weight of 0.
pub fn has_no_weight(attributes: &str) -> bool {
    let weight = attributes.split_once("'weight':").and_then(|(_, rest)| rest.split([',', '}']).next());
    // NumPy's numbers are written as `np.float64(0.0)`.
    weight.and_then(|weight| weight.trim().trim_end_matches(')').rsplit('(').next()).and_then(number) == Some(0.0)
}

/// A number with either decimal mark, or a truth value as a spreadsheet writes it.
#[inline]
pub fn number(cell: &str) -> Option<f64> {
    cell.parse().ok().or_else(|| unusual_number(cell)).filter(|value: &f64| !value.is_nan())
}

fn unusual_number(cell: &str) -> Option<f64> {
    match cell {
        "TRUE" | "True" | "true" => Some(1.0),
        "FALSE" | "False" | "false" => Some(0.0),
        _ if cell.contains('\u{2212}') => cell.replace(',', ".").replace('\u{2212}', "-").parse().ok(),
        _ => cell.contains(',').then(|| cell.replace(',', ".").parse().ok()).flatten(),
    }
}

/// Whether a comma in this number could as well group thousands.
pub fn could_group_thousands(cell: &str) -> bool {
    cell.trim_start_matches('-').split_once(',').is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len())
            && !whole.starts_with('0')
            && rest.len() == 3
            && rest.bytes().all(|b| b.is_ascii_digit())
    })
}

/// The separator that most of the last lines use. A space stands for any run of blanks.
pub fn separator(text: &str, one_column: bool) -> Result<u8, String> {
    let filled =
        text.lines().rev().filter(|line| !line.trim_matches([' ', '\t', ',', ';']).is_empty() && !is_comment(line));
    let lines: Vec<&str> = filled.take(SAMPLE).map(|line| without_attributes(line).0).collect();
    let most = |test: &dyn Fn(&str) -> bool| 2 * lines.iter().filter(|line| test(line)).count() >= lines.len().max(1);
    let unquoted = |line: &str, mark: char| line.split('"').step_by(2).any(|part| part.contains(mark));
    let numbers_apart = |line: &str| {
        let is_number =
            |word: &str| !word.starts_with(',') && !word.ends_with(',') && (is_missing(word) || number(word).is_some());
        line.split_whitespace().count() > 1 && line.split_whitespace().all(is_number)
    };
    let tuples_apart = |line: &str| {
        let is_tuple = |word: &str| word.starts_with('(') && word.ends_with(')');
        words(line).count() > 1
            && words(line).any(is_tuple)
            && words(line).all(|word| is_tuple(word) || !word.contains(','))
    };
    // A tab or a semicolon that only ends a line separates nothing.
    let inside = |line: &str, mark: char| unquoted(line.trim_end_matches([' ', '\t', ';']), mark);
    let padded = |line: &str| {
        line.contains(",\t")
            || line.contains(";\t")
            || (line.contains('\t') && numbers_apart(line) && line.split('\t').any(numbers_apart))
    };
    if most(&|line| inside(line, '\t') && !padded(line)) {
        Ok(b'\t')
    } else if most(&|line| inside(line, ';')) {
        Ok(b';')
    } else if most(&numbers_apart) || most(&tuples_apart) {
        Ok(b' ')
    } else if one_column && has_decimal_commas(&lines)? {
        Ok(b';')
    } else if most(&|line| unquoted(line, ',')) {
        Ok(b',')
    } else if most(&|line| number(line.trim()).is_some() || is_missing(line.trim())) {
        // A single column of numbers, whose header may hold blanks.
        Ok(b';')
    } else {
        Ok(b' ')
    }
}

/// Whether lines such as `0,25`, the last first, are one column of decimals and not two of whole numbers.
fn has_decimal_commas(lines: &[&str]) -> Result<bool, String> {
    let count = lines.iter().take_while(|line| number(line.trim()).is_some() || is_missing(line.trim())).count();
    let header_is_split = lines.get(count).is_some_and(|header| header.split(',').count() == 2);
    let pairs: Vec<_> = lines[..count].iter().filter_map(|line| line.trim().split_once(',')).collect();
    if count < 2 || 2 * count < lines.len() || pairs.is_empty() || header_is_split {
        return Ok(false);
    }
    let mut wholes: Vec<_> = pairs.iter().map(|pair| pair.0).collect();
    wholes.sort_unstable();
    wholes.dedup();
    if wholes.len() == count {
        let advice = "add the header `node,value` if they are pairs, or write decimals with a point";
        return Err(format!("lines such as `{}` could be pairs or numbers with a decimal comma; {advice}", lines[0]));
    }
    Ok(true)
}
