//! What a program is made of, and what each operation means for plain numbers.
//!
//! A truth value is 1 or 0. NaN is never swallowed: it passes through comparisons, `min` and `max`, and is dropped only
//! where it cannot matter, as on the side that `where` does not take.

use crate::Body;

/// How a value follows from its operands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    /// A number, by its bits.
    Number(u64),
    /// Something that the program is given.
    Input(Input),
    /// A function of one operand, tap by tap.
    Unary(Unary),
    /// A function of two.
    Binary(Binary),
    /// The second operand where the first is not 0, and else the third.
    Where,
    /// A number at every tap.
    OnTaps,
    /// A node's value on each of its links.
    OnLinks,
    /// One number of a vector's taps.
    OverTaps(OverTaps),
    /// 1 at the largest taps of the first operand, as many as the second says, and 0 at the others.
    Top,
    /// On each link, the value of the node at its other end.
    Their,
    /// Σ_i c_ik x_i.
    Mix,
    /// One value of those on a node's links.
    OverLinks(OverLinks),
    /// What a part of the algorithm makes of a vector. The number tells calls apart.
    Call(Part, usize),
}

/// What a program is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Input {
    /// `w`.
    Estimate,
    /// `u`.
    Regressor,
    /// `d`.
    Desired,
    /// `e`.
    Error,
    /// `sampled`.
    Sampled,
    /// `x`.
    Exchanged,
    /// `message`.
    Message,
    /// `n`.
    Time,
    /// `k`.
    Node,
    /// `M`.
    Taps,
    /// `V`.
    Nodes,
    /// `degree`.
    Degree,
    /// `noise_variance`.
    NoiseVariance,
    /// `input_variance`.
    InputVariance,
    /// `input_noise`.
    InputNoise,
    /// `cluster`.
    Cluster,
    /// `w` in a state's first value.
    Start,
    /// `tap`.
    Tap,
    /// `c`.
    Weight,
    /// `own`.
    Own,
    /// `up`.
    Up,
    /// A parameter, by its place in the rule.
    Parameter(usize),
    /// A state, by its place in the rule.
    State(usize),
    /// The result of one call of `uniform`, by its place in the body.
    Uniform(usize),
    /// The same for `normal`.
    Normal(usize),
    /// The weight of a neighbour's sample, or 0 if it is not used. No formula can name it.
    Share,
    /// What arrives over each link. No formula can name it.
    Heard,
    /// Where `entries` goes. No formula can read it.
    Entries,
    /// ‖u‖² in a [`Form`](crate::Form). No formula can name it.
    Energy,
    /// One of the engine's vectors, by its number. No formula can name it.
    Buffer(usize),
}

impl Input {
    /// Whether it is known before a run starts, so that what follows from it alone could be stored.
    pub fn is_setting(self) -> bool {
        matches!(self, Self::Parameter(_)) || crate::body::SETTING.iter().any(|&(_, input)| input == self)
    }
}

/// The parts that a strategy calls.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "they are named as formulas name them")]
pub enum Part {
    Adapt,
    Combine,
}

impl Part {
    /// The body that does its work.
    pub fn body(self) -> Body {
        match self {
            Self::Adapt => Body::Adapt,
            Self::Combine => Body::Combine,
        }
    }
}

/// The functions of one number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "they are named as formulas name them")]
pub enum Unary {
    Negate,
    Not,
    Abs,
    Sign,
    Floor,
    Ceil,
    Round,
    Sqrt,
    Exp,
    Log,
    Log2,
    Log10,
    Tanh,
    Cosh,
    Sinh,
    Atan,
    Erf,
    Sin,
    Cos,
}

/// The functions of two numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "they are named as formulas name them")]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Mod,
    Min,
    Max,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    And,
    Or,
}

/// The ways to make one number of a vector.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "they are named as formulas name them")]
pub enum OverTaps {
    Sum,
    Largest,
}

/// The ways to make one value of those on a node's links. `Trimmed` has a second operand: how many to drop at each end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "they are named as formulas name them")]
pub enum OverLinks {
    Total,
    Least,
    Most,
    Median,
    Trimmed,
}

impl Unary {
    /// Its value, with the same bits on every machine.
    #[inline]
    pub fn of(self, x: f64) -> f64 {
        match self {
            _ if x.is_nan() => x,
            Self::Negate => -x,
            Self::Not => f64::from(x == 0.0),
            Self::Abs => x.abs(),
            Self::Sign => f64::from(x > 0.0) - f64::from(x < 0.0),
            Self::Floor => x.floor(),
            Self::Ceil => x.ceil(),
            Self::Round => x.round(),
            Self::Sqrt => x.sqrt(),
            Self::Exp => libm::exp(x),
            Self::Log => libm::log(x),
            Self::Log2 => libm::log2(x),
            Self::Log10 => libm::log10(x),
            Self::Tanh => libm::tanh(x),
            Self::Cosh => libm::cosh(x),
            Self::Sinh => libm::sinh(x),
            Self::Atan => libm::atan(x),
            Self::Erf => libm::erf(x),
            Self::Sin => libm::sin(x),
            Self::Cos => libm::cos(x),
        }
    }
}

impl Binary {
    /// Its value, with the same bits on every machine.
    #[inline]
    pub fn of(self, a: f64, b: f64) -> f64 {
        match self {
            Self::And if a == 0.0 || b == 0.0 => 0.0,
            Self::Or if a.abs() > 0.0 || b.abs() > 0.0 => 1.0,
            Self::Power => libm::pow(a, b),
            _ if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Mod => a - b * (a / b).floor(),
            Self::Min if a > b => b,
            Self::Max if a < b => b,
            Self::Min | Self::Max => a,
            Self::Less => f64::from(a < b),
            Self::AtMost => f64::from(a <= b),
            Self::Greater => f64::from(a > b),
            Self::AtLeast => f64::from(a >= b),
            Self::Equal => f64::from(a == b),
            Self::Unequal => f64::from(a != b),
            Self::And => 1.0,
            Self::Or => 0.0,
        }
    }

    /// Whether it gives a truth value.
    pub fn is_test(self) -> bool {
        use Binary::{Add, Divide, Max, Min, Mod, Multiply, Power, Subtract};
        !matches!(self, Add | Subtract | Multiply | Divide | Power | Mod | Min | Max)
    }
}
