//! A form's numbers at many errors at once, and the branch that the formula takes at each.

use difflab_formula::{Binary, Form, Id, Input, Operation, Unary};

/// Evaluates a form for given parameters and states.
pub struct Batch<'a> {
    form: &'a Form,
    /// Whether each value follows from e or ‖u‖². One that does not is computed once.
    varies: Vec<bool>,
    fixed: Vec<f64>,
    values: Vec<Vec<f64>>,
    /// Whether a jump or a kink depends on a state.
    pub breaks_along_states: bool,
}

impl<'a> Batch<'a> {
    pub fn new(form: &'a Form) -> Self {
        let varies = form
            .program
            .follows_from(|value| matches!(value.operation, Operation::Input(Input::Error | Input::Energy)));
        let follows_state =
            form.program.follows_from(|value| matches!(value.operation, Operation::Input(Input::State(_))));
        let mut values = form.program.values.iter().zip(follows_state);
        let breaks_along_states = values.any(|(value, follows)| follows && branch(value.operation).is_some());
        Self {
            form,
            breaks_along_states,
            fixed: vec![0.0; varies.len()],
            values: vec![Vec::new(); varies.len()],
            varies,
        }
    }

    /// Takes the inputs other than e and ‖u‖².
    pub fn fix(&mut self, read: impl Fn(Input) -> f64) {
        for (id, value) in self.form.program.values.iter().enumerate().filter(|(id, _)| !self.varies[*id]) {
            let operand = |place: usize| self.fixed[value.operands[place]];
            self.fixed[id] = match value.operation {
                Operation::Number(bits) => f64::from_bits(bits),
                Operation::Input(input) => read(input),
                Operation::Unary(function) => function.of(operand(0)),
                Operation::Binary(function) => function.of(operand(0), operand(1)),
                _ => choose(operand(0), operand(1), operand(2)),
            };
            self.values[id].clear();
        }
    }

    /// Evaluates at each `(e, ‖u‖²)`.
    pub fn run(&mut self, points: impl ExactSizeIterator<Item = (f64, f64)> + Clone) {
        let count = points.len();
        for (id, value) in self.form.program.values.iter().enumerate() {
            let (earlier, later) = self.values.split_at_mut(id);
            let (out, operand) = (&mut later[0], |place: usize| earlier[value.operands[place]].iter().copied());
            if !self.varies[id] {
                out.resize(count, self.fixed[id]);
                continue;
            }
            out.clear();
            // A loop for each of the common functions is several times faster than one that asks which it is.
            macro_rules! of_two {
                ($function:ident: $($common:ident)+) => {
                    match $function {
                        $(Binary::$common => out.extend(operand(0).zip(operand(1)).map(|(a, b)| Binary::$common.of(a, b))),)+
                        _ => out.extend(operand(0).zip(operand(1)).map(|(a, b)| $function.of(a, b))),
                    }
                };
            }
            match value.operation {
                Operation::Input(Input::Error) => out.extend(points.clone().map(|(error, _)| error)),
                Operation::Input(_) => out.extend(points.clone().map(|(_, energy)| energy)),
                Operation::Unary(function) => out.extend(operand(0).map(|x| function.of(x))),
                Operation::Binary(function) => of_two!(function: Add Subtract Multiply Divide Min Max),
                _ => out.extend(operand(0).zip(operand(1)).zip(operand(2)).map(|((a, b), c)| choose(a, b, c))),
            }
        }
    }

    /// A value at each of the last points.
    pub fn value(&self, id: Id) -> &[f64] {
        &self.values[id]
    }

    /// For each of the last points, a number that differs between two if the formula has a jump or a kink between them.
    pub fn branches(&self) -> Vec<u64> {
        let mut branches = vec![0_u64; self.values[self.form.gain].len()];
        for (value, _) in self.form.program.values.iter().zip(&self.varies).filter(|(_, varies)| **varies) {
            let Some(side) = branch(value.operation) else { continue };
            let [first, last] = [0, value.operands.len() - 1].map(|place| &self.values[value.operands[place]]);
            for ((branch, &a), &b) in branches.iter_mut().zip(first).zip(last) {
                *branch = (*branch ^ side(a, b)).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(23);
            }
        }
        branches
    }
}

/// For an operation that is smooth only piece by piece, what tells from its operands which piece they are on.
fn branch(operation: Operation) -> Option<fn(f64, f64) -> u64> {
    match operation {
        Operation::Unary(Unary::Abs | Unary::Sign) => Some(|x, _| u64::from(x > 0.0)),
        Operation::Unary(Unary::Floor | Unary::Ceil) => Some(|x, _| x.floor().to_bits()),
        Operation::Unary(Unary::Round) => Some(|x, _| x.round().to_bits()),
        Operation::Binary(Binary::Mod) => Some(|a, b| (a / b).floor().to_bits()),
        Operation::Binary(function) if function.is_test() || matches!(function, Binary::Min | Binary::Max) => {
            Some(|a, b| u64::from(a < b) + 2 * u64::from(a > b))
        }
        _ => None,
    }
}

fn choose(test: f64, yes: f64, no: f64) -> f64 {
    match test {
        0.0 => no,
        _ if test.is_nan() => test,
        _ => yes,
    }
}
