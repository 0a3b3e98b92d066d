//! The machine that holds one rule's registers for one batch, and plays its tapes.

pub(crate) mod blame;
mod ending;
mod frame;
mod load;
mod over_links;
mod over_taps;
mod ranks;
mod rows;
mod state;
mod straight;
mod tiles;

use std::ops::Range;

use difflab_formula::Input;

use super::tape::{Compiled, Ending, Extent, Kernel, Place, Routine, Step, Tape};
use crate::rows::Rows;
use crate::simd::Pack;
use crate::stages::adapt::take_turn;
use crate::stages::buffers::{Activity, Buffers};
use crate::stages::channel::Sender;
use crate::stages::context::{Context, Instant, Regressors};
use crate::stages::exchange::Exchange;
use crate::stages::links::Links;
use crate::strategy::{Buffer, W};
use blame::Watch;
use frame::Frame;
use load::Chance;
use over_links::Sorter;
use rows::APART;
use tiles::Tile;

/// Every so many instants, what has decayed to almost nothing becomes 0, since many CPUs slow down badly on subnormal
/// numbers.
const FLUSH_EVERY: usize = 64;

/// A routine's two tapes.
const SETUP: usize = 0;
const MAIN: usize = 1;

pub(crate) struct Machine<'a, L: Pack> {
    zero: L,
    compiled: &'a Compiled,
    registers: Vec<Rows<L>>,
    routines: Vec<Prepared<L>>,
    sorter: Sorter<L>,
    /// The error that each node had when an estimate that is relayed reached it.
    errors: Vec<L>,
    /// The instants that had passed when its `n` began to count.
    clock_start: usize,
    pub watch: Option<Watch>,
}

/// What a routine needs beside its tapes.
struct Prepared<L> {
    /// For each segment of the setup tape, and of the main one.
    tiles: [Vec<Vec<Tile>>; 2],
    chance: Chance<L>,
    /// The instants for which the setup tape's results hold.
    settled: Range<usize>,
    /// The multiplications of an instant that do not depend on the data.
    fixed_cost: L,
    /// For each number that nodes tell their neighbours, what they last sent.
    sent: Vec<Vec<L>>,
}

/// What a routine sees of the algorithm and the signals.
struct Surroundings<'a, L: Pack> {
    time: usize,
    /// What formulas know as `n`. Only in a twin is it not the time.
    clock: usize,
    taps: usize,
    regressors: Regressors<'a, L>,
    desired: &'a [L],
    exchange: &'a Exchange<'a, L>,
    activity: &'a Activity<L>,
}

/// About how many vectors a machine holds.
pub(crate) fn vectors_held(compiled: &Compiled, links: &Links) -> f64 {
    let widest = (0..links.nodes()).map(|k| links.slots(k).len()).max().unwrap_or(0);
    let size = |place: &Place| {
        let rows = match (place.extent, place.shape.on_links) {
            (Extent::Network, true) => links.members.len(),
            (Extent::Network, false) => links.nodes(),
            (Extent::Tile, true) => widest,
            _ => 1,
        };
        rows as f64 * if place.shape.is_vector { compiled.rule.taps as f64 } else { 1.0 }
    };
    compiled.registers.iter().map(size).sum()
}

impl<'a, L: Pack> Machine<'a, L> {
    pub fn new(
        zero: L,
        compiled: &'a Compiled,
        exchange: &Exchange<L>,
        activity: &Activity<L>,
        context: Context,
    ) -> Self {
        let (links, all) = (exchange.links, || compiled.routines.iter().chain(&compiled.starts));
        let prepare = |routine: &Routine| Prepared {
            tiles: [(&routine.setup, false), (&routine.main, routine.relays())]
                .map(|(tape, by_node)| tiles::of_tape::<L>(tape, links, context.taps, by_node)),
            chance: Chance::new(zero, &routine.stream, context),
            settled: 0..0,
            fixed_cost: zero,
            sent: vec![vec![zero; links.nodes()]; routine.numbers.len()],
        };
        let routines: Vec<_> = all().map(prepare).collect();
        let tapes = all()
            .zip(&routines)
            .flat_map(|(routine, prepared)| [&routine.setup, &routine.main].into_iter().zip(&prepared.tiles));
        let mut registers = tiles::registers(zero, &compiled.registers, tapes, links, context.taps);
        registers[compiled.rule.rule.states.len()].all_mut().fill(zero.constant(1.0));

        let watch = context.watched.map(Watch::new);
        let mut machine = Self {
            zero,
            compiled,
            registers,
            routines,
            sorter: Sorter::default(),
            errors: Vec::new(),
            clock_start: 0,
            watch,
        };
        let regressors = Regressors { lines: &[], stride: 0 };
        for (index, routine) in all().enumerate().skip(compiled.routines.len()) {
            let around =
                Surroundings { time: 1, clock: 1, taps: context.taps, regressors, desired: &[], exchange, activity };
            machine.set_up(index, routine, &around);
            machine.play_with_care(index, routine, &around);
        }
        machine
    }

    /// Runs one body at all nodes.
    #[inline(never)]
    pub fn run(
        &mut self,
        index: usize,
        now: &Instant<L>,
        buffers: &mut Buffers<L>,
        exchange: &mut Exchange<L>,
        activity: &mut Activity<L>,
    ) {
        let routine = &self.compiled.routines[index];
        self.zero.vectorize(
            #[inline(always)]
            || {
                self.swap_lent(routine, buffers, exchange);
                let (time, taps, regressors, desired) = (now.time, now.taps, now.regressors, now.desired);
                let clock = time - self.clock_start;
                self.play(index, routine, &Surroundings { time, clock, taps, regressors, desired, exchange, activity });
                self.swap_lent(routine, buffers, exchange);
                self.charge(index, exchange, activity);
                self.end(routine.ending, now, buffers, exchange, activity);
            },
        );
    }

    /// Takes the engine's vectors into their registers, or gives them back.
    #[inline(always)]
    fn swap_lent(&mut self, routine: &Routine, buffers: &mut Buffers<L>, exchange: &mut Exchange<L>) {
        for &(input, place) in &routine.lent {
            let lent = match (input, routine.ending) {
                (Input::Buffer(number), _) => &mut buffers[Buffer(number)].rows,
                (Input::Message, Ending::Combine { from, .. }) => {
                    &mut exchange.channel(from).outbox(Sender::Honest).message
                }
                (Input::Heard, Ending::Combine { from, .. }) => {
                    exchange.channel(from).heard.as_mut().expect("links differ")
                }
                (Input::Message, Ending::Send { buffer, sender, .. }) => {
                    &mut exchange.channel(buffer).outbox(sender).message
                }
                (Input::Entries, Ending::Send { buffer, sender, .. }) => {
                    exchange.channel(buffer).outbox(sender).entries.as_mut().expect("its form has them")
                }
                _ => unreachable!("nothing else is lent"),
            };
            std::mem::swap(lent, &mut self.registers[place.register]);
        }
    }

    #[inline(always)]
    fn play(&mut self, index: usize, routine: &Routine, around: &Surroundings<L>) {
        if !self.routines[index].settled.contains(&around.time) {
            self.set_up(index, routine, around);
        }
        if self.watch.is_some() || routine.relays() || around.time.is_multiple_of(FLUSH_EVERY) {
            self.play_with_care(index, routine, around);
        } else {
            self.load(index, &routine.main, routine, around);
            self.steps((index, MAIN), &routine.main, None, around);
        }
    }

    #[cold]
    fn play_with_care(&mut self, index: usize, routine: &Routine, around: &Surroundings<L>) {
        let before = self.tape((index, MAIN), routine, around);
        // An attacker may mean to send NaN.
        let is_attack = matches!(routine.ending, Ending::Send { sender: Sender::Attacker, .. });
        if let (Some(watch), Some(before), false) = (&mut self.watch, before, is_attack) {
            watch.inspect(&self.compiled.rule, routine, [&before, &self.registers], around);
        }
        for place in routine.outputs.iter().filter(|_| around.time.is_multiple_of(FLUSH_EVERY)) {
            let values = self.registers[place.register].all_mut();
            self.zero.vectorize(
                #[inline(always)]
                || {
                    for value in values {
                        *value = value.flush();
                    }
                },
            );
        }
    }

    #[cold]
    fn set_up(&mut self, index: usize, routine: &Routine, around: &Surroundings<L>) {
        let changes = &self.compiled.rule.changes;
        let next = changes.partition_point(|&change| change <= around.time);
        self.routines[index].settled = changes[next - 1]..changes.get(next).copied().unwrap_or(usize::MAX);
        self.tape((index, SETUP), routine, around);
        self.routines[index].fixed_cost = self.cost(routine, true, around.exchange.links);
    }

    /// Plays one of a routine's tapes. Under a watch, it gives the registers as they were before the first step.
    #[inline(never)]
    fn tape(
        &mut self,
        (index, which): (usize, usize),
        routine: &Routine,
        around: &Surroundings<L>,
    ) -> Option<Vec<Rows<L>>> {
        let tape = [&routine.setup, &routine.main][which];
        self.zero.vectorize(
            #[inline(always)]
            || {
                self.load(index, tape, routine, around);
                let before = self.watch.as_ref().filter(|watch| watch.is_open()).map(|_| self.registers.clone());
                let relays = which == MAIN && routine.relays();
                for node in 0..if relays { around.desired.len() } else { 1 } {
                    if relays {
                        self.hand_over(routine, node, around);
                    }
                    self.steps((index, which), tape, relays.then_some(node), around);
                }
                before
            },
        )
    }

    /// Brings a relayed estimate to a node.
    #[inline(always)]
    fn hand_over(&mut self, routine: &Routine, node: usize, around: &Surroundings<L>) {
        let register =
            |wanted| routine.inputs.iter().find(|(input, _)| *input == wanted).map(|(_, place)| place.register);
        let estimates = &mut self.registers[register(Input::Buffer(W.0)).expect("the body assigns it")];
        let regressor = &around.regressors.lines[node * around.regressors.stride..][..around.taps];
        let error = take_turn(estimates, node, regressor, around.desired[node]);
        self.errors.truncate(node);
        self.errors.push(error);
        if let Some(errors) = register(Input::Error) {
            self.registers[errors].all_mut()[node] = error;
        }
    }

    #[inline(always)]
    fn load(&mut self, index: usize, tape: &Tape, routine: &Routine, around: &Surroundings<L>) {
        for &(what, place) in &tape.loads {
            let (register, chance) = (&mut self.registers[place.register], &mut self.routines[index].chance);
            load::fill(self.zero, (what, place), register, (&self.compiled.rule, routine.body), chance, around);
        }
    }

    /// On all tiles, or `only` on one.
    #[inline(always)]
    fn steps(&mut self, (index, which): (usize, usize), tape: &Tape, only: Option<usize>, around: &Surroundings<L>) {
        let registers = &mut self.registers[..];
        for (segment, tiles) in tape.segments.iter().zip(&self.routines[index].tiles[which]) {
            for tile in only.map_or(&tiles[..], |tile| &tiles[tile..=tile]) {
                for step in &segment.steps {
                    if let Kernel::Straight(kernel) = step.kernel {
                        let (frame, out) = Frame::new(self.zero, registers, step, tile, around);
                        if straight::cheap(kernel, &frame, out) {
                            continue;
                        }
                    }
                    perform(self.zero, registers, (step, tile), around, &mut self.sorter);
                }
            }
        }
        for &pair in &tape.swaps {
            let [state, new] = registers.get_disjoint_mut(pair).expect("they are two registers");
            std::mem::swap(state, new);
        }
    }
}

/// Any step but a cheap one.
#[inline(never)]
fn perform<L: Pack>(
    zero: L,
    registers: &mut [Rows<L>],
    (step, tile): (&Step, &Tile),
    around: &Surroundings<L>,
    sorter: &mut Sorter<L>,
) {
    let (frame, out) = Frame::new(zero, registers, step, tile, around);
    let frame = &frame;
    match step.kernel {
        Kernel::Straight(kernel) => straight::dear(kernel, frame, out),
        Kernel::Copy => rows::copy_numbers(frame, out),
        Kernel::Sum { terms, negated, in_place } => match (terms, in_place) {
            (1, None) => rows::sum::<L, 1, APART>(negated, frame, out),
            (1, _) => rows::sum::<L, 1, 0>(negated, frame, out),
            (2, None) => rows::sum::<L, 2, APART>(negated, frame, out),
            (2, _) => rows::sum::<L, 2, 0>(negated, frame, out),
            (_, None) => rows::sum::<L, 3, APART>(negated, frame, out),
            (_, Some(0)) => rows::sum::<L, 3, 0>(negated, frame, out),
            _ => rows::sum::<L, 3, 2>(negated, frame, out),
        },
        Kernel::Choose { in_place: true } => rows::choose::<L, 1>(frame, out),
        Kernel::Choose { in_place: false } => rows::choose::<L, APART>(frame, out),
        Kernel::Dot => over_taps::dot(frame, out),
        Kernel::Distance => over_taps::distance(frame, out),
        Kernel::OverTaps(reduction) => over_taps::reduce(reduction, frame, out),
        Kernel::Top => over_taps::top(frame, out, sorter),
        Kernel::Mix => over_links::mix(frame, out),
        Kernel::WeightedTotal => over_links::weighted_total(frame, out),
        Kernel::OverLinks(reduction) => over_links::reduce(reduction, frame, out, sorter),
    }
}
