//! A rule's bodies as the machine runs them: steps that read and write registers.

use std::sync::Arc;

use difflab_formula::{Binary, Body, Input, Operation, OverLinks, OverTaps, Program, Shape, Unary};

use super::bound::Bound;
use crate::stages::channel::Sender;
use crate::stages::pipeline::Needs;
use crate::strategy::Buffer;

/// One rule of one algorithm, for any layout and instruction set.
pub(crate) struct Compiled {
    pub rule: Arc<Bound>,
    /// The first are the rule's states, and the next holds 1 at every tap.
    pub registers: Vec<Place>,
    /// They give the states their first values.
    pub starts: Vec<Routine>,
    pub routines: Vec<Routine>,
}

/// For which nodes a register has room.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    /// All have the same value.
    Uniform,
    /// Those of one tile.
    Tile,
    Network,
    /// All, in memory that the engine lends while a routine runs.
    Lent,
    /// The regressors, which stay where the signals keep them.
    Signal,
}

/// A register, with what it holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Place {
    pub register: usize,
    pub shape: Shape,
    pub extent: Extent,
}

/// What a step reads. On a link, a node's value is that of the node which hears, unless it `is_theirs`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Source {
    pub place: Place,
    pub is_theirs: bool,
}

/// What a step computes from its sources, which are listed in brackets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kernel {
    Straight(Straight),
    /// (number): onto links, or into a state.
    Copy,
    /// (g, y), up to three times: ±g y ± …, summed in that order. The y at `in_place` is what the destination holds.
    Sum {
        terms: usize,
        negated: [bool; 3],
        in_place: Option<usize>,
    },
    /// (test, yes, test, no): one of two vectors by a number. In place, `no` is what the destination holds.
    Choose {
        in_place: bool,
    },
    /// (x, y): xᵀy.
    Dot,
    /// (x, y): ‖x − y‖².
    Distance,
    OverTaps(OverTaps),
    /// (x, count).
    Top,
    /// (number): Σ c_ik x_i, at all nodes at once.
    Mix,
    /// (g, y): Σ g y over a node's links, for a vector y.
    WeightedTotal,
    /// (x), or (x, count) for the trimmed mean.
    OverLinks(OverLinks),
}

impl Kernel {
    /// (g, y): g y.
    pub const SCALE: Self = Self::Sum { terms: 1, negated: [false; 3], in_place: None };
}

/// The kernels whose sources are uniform numbers, or lie in memory as their result does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Straight {
    Unary(Unary),
    /// Any but the four orders, which are the next two with their sources either way round.
    Binary(Binary),
    Less,
    AtMost,
    /// A power that is taken only when the parameters change, and so can afford to be exact.
    ExactPower,
    Where,
    /// (x, low, high).
    Clip,
    /// (x, a, b): x + a b, with both roundings.
    AddProduct,
    SubtractProduct,
}

#[derive(Debug, Clone)]
pub(crate) struct Step {
    pub kernel: Kernel,
    /// The last is repeated to fill the list.
    pub from: [Source; 6],
    /// A bit for each source that is uniform, unless all are.
    pub uniform_sources: u8,
    pub to: Place,
    /// Whether it leaves the destination as it is where a node is not sampled.
    pub is_masked: bool,
}

/// Steps that need nothing of each other but a node's own values, and so can run on one tile of nodes after another,
/// while those are in the cache.
#[derive(Debug, Clone, Default)]
pub(crate) struct Segment {
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Tape {
    /// The numbers and inputs to put into registers first.
    pub loads: Vec<(Operation, Place)>,
    pub segments: Vec<Segment>,
    /// Each is a state, and a register that holds its new value when the steps are done.
    pub swaps: Vec<[usize; 2]>,
}

/// One body, at one place in an instant.
pub(crate) struct Routine {
    /// `None` for a state's first value.
    pub body: Option<Body>,
    /// The name of its random numbers, which no other routine of the algorithm has.
    pub stream: String,
    /// What the tapes compute.
    pub program: Program,
    /// It runs when the parameters change, and computes what follows from the setting alone.
    pub setup: Tape,
    pub main: Tape,
    /// Where each input of the program is.
    pub inputs: Vec<(Input, Place)>,
    /// Those of them that the engine lends.
    pub lent: Vec<(Input, Place)>,
    /// Where each of its outputs goes.
    pub outputs: Vec<Place>,
    pub costs: Vec<Cost>,
    /// The vectors that each node sends for it, beside the one that the algorithm exchanges.
    pub messages: u32,
    /// The numbers that it tells its neighbours, each with its price in bits.
    pub numbers: Vec<(Place, f64)>,
    pub ending: Ending,
}

impl Routine {
    #[inline(always)]
    pub fn relays(&self) -> bool {
        matches!(self.ending, Ending::Relay)
    }
}

/// So many multiplications for each of something.
pub(crate) struct Cost {
    pub each: f64,
    pub of: Counted,
}

pub(crate) enum Counted {
    Samples,
    /// The nodes or the links at which a register holds 1.
    Ones {
        place: Place,
        on_links: bool,
        is_fixed: bool,
    },
}

/// What is left to do once the tape has run.
#[derive(Clone, Copy)]
pub(crate) enum Ending {
    Nothing,
    /// The nodes are sampled where this is true.
    Decide(Place),
    /// The tape has run at one node after another, each with the estimate of the one before.
    Relay,
    /// Messages have been made of a buffer. An honest node's cost so many `bits`.
    Send {
        buffer: Buffer,
        sender: Sender,
        bits: Option<Place>,
    },
    Combine {
        from: Buffer,
        to: Buffer,
        needs: Needs,
        by: Combiner,
    },
}

/// Who fills the buffer that a `combine` body gives. The engine's own combination is faster, and takes over where the
/// body ends in a weighted sum of what was sent.
#[derive(Clone, Copy)]
pub(crate) enum Combiner {
    Tape,
    FixedWeights,
    Weights(Place),
}
