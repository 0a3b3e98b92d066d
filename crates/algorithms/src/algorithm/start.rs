//! The key `start`: the estimates w(0).

use serde_json::Value;

use crate::{Bounds, Error, Signals};

/// A row for all nodes, or one for each. There is none if all start at 0.
pub(super) fn rows(written: Option<&Value>, signals: &Signals) -> Result<Vec<Vec<f64>>, Error> {
    let (taps, nodes) = (signals.taps, signals.nodes());
    let rows: Vec<Vec<f64>> = match written {
        None => return Ok(Vec::new()),
        Some(Value::String(word)) if word == "system" => {
            let systems = signals.systems().ok_or_else(|| Error::new("", "signals.system is not given"))?;
            let padded =
                |k| systems[signals.cluster(k)].iter().copied().chain(std::iter::repeat(0.0)).take(taps).collect();
            (0..nodes).map(padded).collect()
        }
        Some(Value::Number(number)) => vec![vec![number.as_f64().unwrap_or_default(); taps]],
        Some(list @ Value::Array(_)) => vec![Error::read(list)?],
        Some(Value::Object(map)) if map.len() == 1 && map.contains_key("per_node") => {
            let rows: Vec<Vec<f64>> = Error::read(&map["per_node"]).map_err(|error| error.within("per_node"))?;
            if rows.len() != nodes {
                return Err(Error::new("per_node", format!("found {} rows for {nodes} nodes", rows.len())));
            }
            rows
        }
        Some(other) => {
            let forms = "a number, a list of taps, {file, variable}, {per_node: ROWS} or `system`";
            return Err(Error::new("", format!("found {other}, expected {forms}")));
        }
    };
    if let Some(row) = rows.iter().find(|row| row.len() != taps) {
        return Err(Error::new("", format!("found {} values, but there are {taps} taps", row.len())));
    }
    rows.iter().flatten().try_for_each(|&tap| Bounds::AMPLITUDE.check("", tap).map(drop)).map(|()| rows)
}
