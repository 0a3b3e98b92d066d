//! What every model assumes of a setting, and how large that may be.

use difflab_formula::Input;

use crate::formula::MAX_STATES;
use crate::recursion::Size;
use crate::{Distribution, Error, Setting, Update};

/// The most nodes that a model takes. The matrices of all modes together may have its square of entries.
pub const MAX_NODES: usize = 4000;
/// The most taps with coloured input, whose eigenvectors take M² to compute.
const MAX_COLOURED_TAPS: usize = 4096;
/// The most products that chance may add in one instant.
const MAX_PRODUCTS: usize = 10_000_000;

pub fn check(setting: &Setting) -> Result<(), Error> {
    check_size(setting)?;
    let (formula, taps) = (setting.formula(), setting.taps());
    let divides = setting.update == Update::Nlms || formula.is_some_and(|own| own.form.program.reads(Input::Energy));
    let states = formula.map_or(0, |formula| formula.form.states.len());
    let message = if setting.update == Update::Nlms && !setting.is_white() {
        "the NLMS model assumes white input; set the correlation to 0, or use LMS".into()
    } else if formula.is_some() && !setting.is_white() {
        "the formula model assumes white Gaussian input; for other regressors there is only a model of LMS".into()
    } else if divides && taps <= 2 {
        format!("a model of a rule that reads ‖u‖² needs at least 3 taps, and there are {taps}; add taps, or use LMS")
    } else if states > MAX_STATES {
        format!("the formula model follows at most {MAX_STATES} states, and this update depends on {states}")
    } else if formula.is_some() && setting.share.is_some() {
        "the formula model assumes that nodes adapt on their own samples, without `share`".into()
    } else if setting.share.is_some() && setting.links.failure > 0.0 {
        "a model of shared samples assumes links that never fail".into()
    } else if !setting.input_noise.is_empty() && !setting.is_white() {
        "a model of noise on the input assumes white Gaussian input".into()
    } else if formula.is_none() && matches!(setting.noise.distribution, Distribution::Stable(_)) {
        "a model of LMS or NLMS assumes a finite noise variance; under stable noise their mean square is infinite"
            .into()
    } else {
        return Ok(());
    };
    Err(Error(message))
}

fn check_size(setting: &Setting) -> Result<(), Error> {
    let (nodes, length, Size { modes, rows, taps, pairs }) = (setting.nodes(), setting.taps(), Size::of(setting));
    let most_modes = (MAX_NODES * MAX_NODES / rows.max(nodes).saturating_pow(2)).min(MAX_COLOURED_TAPS);
    let message = if nodes > MAX_NODES {
        format!(
            "a model keeps a value for every pair of nodes and takes at most {MAX_NODES} nodes, not {nodes}; use fewer"
        )
    } else if rows > MAX_NODES {
        format!(
            "here a model keeps a value for every pair of {rows} numbers, {taps} for each estimate and each further \
             system, and takes at most {MAX_NODES}; use fewer nodes or taps"
        )
    } else if modes > most_modes {
        format!(
            "with coloured input a model keeps a value for every tap and pair of nodes, and {nodes} nodes allow at \
             most {most_modes} taps, not {length}; use fewer nodes or taps, use white input"
        )
    } else if pairs.saturating_mul(taps * taps) > MAX_PRODUCTS {
        format!("here a model takes over {MAX_PRODUCTS} products of links and taps at each instant; use fewer of those")
    } else {
        return Ok(());
    };
    Err(Error(message + ", or only simulate"))
}
