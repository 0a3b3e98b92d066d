//! The machine that holds one rule's registers for one batch, and plays its tapes.

pub(crate) mod blame;
mod frame;
mod load;
mod over_links;
mod over_taps;
mod rows;
mod straight;
mod tiles;

use std::ops::Range;

use difflab_formula::{Body, Input};

use super::tape::{Combiner, Compiled, Counted, Ending, Extent, Kernel, Place, Routine, Step, Tape};
use crate::rows::Rows;
use crate::simd::Pack;
use crate::stages::buffers::{Activity, Buffers};
use crate::stages::context::{Context, Instant, Regressors};
use crate::stages::exchange::Exchange;
use crate::stages::links::Links;
use crate::strategy::Buffer;
use blame::Watch;
use frame::Frame;
use load::Chance;
use over_links::Sorter;
use tiles::Tile;

/// Every so many instants, what has decayed to almost nothing becomes 0, since many CPUs slow down badly on subnormal
/// numbers.
const FLUSH_EVERY: usize = 64;

pub(crate) struct Machine<'a, L: Pack> {
    zero: L,
    compiled: &'a Compiled,
    registers: Vec<Rows<L>>,
    routines: Vec<Prepared<L>>,
    sorter: Sorter<L>,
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
    /// The nodes that have a neighbour to send to.
    senders: u32,
}

/// What a routine sees of the algorithm and the signals.
struct Surroundings<'a, L: Pack> {
    time: usize,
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
        let prepare = |(index, routine): (usize, &Routine)| Prepared {
            tiles: [&routine.setup, &routine.main].map(|tape| tiles::of_tape::<L>(tape, links, context.taps)),
            chance: Chance::new(
                zero,
                routine.body,
                all().take(index).filter(|r| r.body == routine.body).count(),
                context,
            ),
            settled: 0..0,
            fixed_cost: zero,
            senders: (0..links.nodes()).filter(|&k| links.slots(k).len() > 1).count() as u32,
        };
        let routines: Vec<_> = all().enumerate().map(prepare).collect();
        let tapes = all()
            .zip(&routines)
            .flat_map(|(routine, prepared)| [&routine.setup, &routine.main].into_iter().zip(&prepared.tiles));
        let mut registers = tiles::registers(zero, &compiled.registers, tapes, links, context.taps);
        registers[compiled.rule.rule.states.len()].all_mut().fill(zero.constant(1.0));

        let watch = context.watched.map(Watch::new);
        let mut machine = Self { zero, compiled, registers, routines, sorter: Sorter::default(), watch };
        let regressors = Regressors { lines: &[], stride: 0 };
        for (index, routine) in all().enumerate().skip(compiled.routines.len()) {
            machine.play(
                index,
                routine,
                &Surroundings { time: 1, taps: context.taps, regressors, desired: &[], exchange, activity },
            );
        }
        machine
    }

    /// Runs one body at all nodes.
    pub fn run(
        &mut self,
        index: usize,
        now: &Instant<L>,
        buffers: &mut Buffers<L>,
        exchange: &mut Exchange<L>,
        activity: &mut Activity<L>,
    ) {
        let routine = &self.compiled.routines[index];
        self.swap_lent(routine, buffers, exchange);
        let (time, regressors, desired) = (now.time, now.regressors, now.desired);
        self.play(
            index,
            routine,
            &Surroundings { time, taps: now.system.len(), regressors, desired, exchange, activity },
        );
        self.swap_lent(routine, buffers, exchange);
        self.zero.vectorize(
            #[inline(always)]
            || {
                self.charge(index, exchange, activity);
                self.end(routine.ending, now, buffers, exchange, activity);
            },
        );
    }

    /// Takes the engine's vectors into their registers, or gives them back.
    #[inline(always)]
    fn swap_lent(&mut self, routine: &Routine, buffers: &mut Buffers<L>, exchange: &mut Exchange<L>) {
        for &(input, place) in &routine.inputs {
            let lent = match (input, routine.ending) {
                (Input::Buffer(number), _) => &mut buffers[Buffer(number)].rows,
                (Input::Message, Ending::Combine { from, .. }) => exchange.message(from).expect("nodes are censored"),
                _ => continue,
            };
            std::mem::swap(lent, &mut self.registers[place.register]);
        }
    }

    fn play(&mut self, index: usize, routine: &Routine, around: &Surroundings<L>) {
        if !self.routines[index].settled.contains(&around.time) {
            self.set_up(index, routine, around);
        }
        self.load(index, routine.body, &routine.main, around);
        let before = self.watch.as_ref().filter(|watch| watch.is_open()).map(|_| self.registers.clone());
        self.steps(&routine.main, (index, 1), around);
        if let (Some(watch), Some(before)) = (&mut self.watch, before) {
            watch.inspect(&self.compiled.rule, routine, [&before, &self.registers], around);
        }
        if around.time.is_multiple_of(FLUSH_EVERY) {
            self.zero.vectorize(
                #[inline(always)]
                || {
                    for place in &routine.outputs {
                        for value in self.registers[place.register].all_mut() {
                            *value = value.flush();
                        }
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
        self.load(index, routine.body, &routine.setup, around);
        self.steps(&routine.setup, (index, 0), around);
        self.routines[index].fixed_cost = self.cost(routine, true, around.exchange.links);
    }

    #[inline(always)]
    fn load(&mut self, index: usize, body: Option<Body>, tape: &Tape, around: &Surroundings<L>) {
        if !tape.loads.is_empty() {
            let chance = &mut self.routines[index].chance;
            self.zero.vectorize(
                #[inline(always)]
                || {
                    for &(what, place) in &tape.loads {
                        let into = &mut self.registers[place.register];
                        load::fill(self.zero, (what, place), into, (&self.compiled.rule, body), chance, around);
                    }
                },
            );
        }
    }

    fn steps(&mut self, tape: &Tape, (index, which): (usize, usize), around: &Surroundings<L>) {
        for (segment, tiles) in tape.segments.iter().zip(&self.routines[index].tiles[which]) {
            for tile in tiles {
                for step in &segment.steps {
                    let (frame, out) = Frame::new(self.zero, &mut self.registers, step, tile, around);
                    perform(step, &frame, out, &mut self.sorter);
                }
            }
        }
    }

    /// The multiplications of a routine that are fixed, or those that are not, but for those of each sample.
    #[inline(always)]
    fn cost(&self, routine: &Routine, fixed: bool, links: &Links) -> L {
        let mut sum = self.zero.constant(0.0);
        for cost in &routine.costs {
            if let Counted::Ones { place, on_links, is_fixed } = cost.of
                && is_fixed == fixed
            {
                let (flags, rows) =
                    (self.registers[place.register].all(), if on_links { links.members.len() } else { links.nodes() });
                let mut ones = self.zero.constant(0.0);
                match place.extent {
                    Extent::Uniform => ones = flags[0] * rows as f64,
                    _ => flags[..rows].iter().for_each(|&flag| ones += flag),
                }
                sum += ones * cost.each;
            }
        }
        sum
    }

    #[inline(always)]
    fn charge(&self, index: usize, exchange: &Exchange<L>, activity: &mut Activity<L>) {
        let (routine, prepared) = (&self.compiled.routines[index], &self.routines[index]);
        activity.multiplications += prepared.fixed_cost + self.cost(routine, false, exchange.links);
        for cost in routine.costs.iter().filter(|cost| matches!(cost.of, Counted::Samples)) {
            let samples: u32 = activity.sampled.iter().map(|bits| bits.count_ones()).sum();
            activity.multiplications += self.zero.constant(f64::from(samples) * cost.each).only(1);
        }
        activity.transmissions += routine.messages * prepared.senders * activity.live.count_ones();
        if routine.body == Some(Body::Adapt) && exchange.shares_samples() {
            exchange.send_samples(activity);
        }
    }

    #[inline(always)]
    fn end(
        &self,
        ending: Ending,
        now: &Instant<L>,
        buffers: &mut Buffers<L>,
        exchange: &mut Exchange<L>,
        activity: &mut Activity<L>,
    ) {
        match ending {
            Ending::Nothing => {}
            Ending::Decide(place) => {
                let (live, mut decided) = (activity.live, activity.live);
                for (sampled, &decision) in activity.sampled.iter_mut().zip(self.registers[place.register].all()) {
                    *sampled = L::bits(decision.abs().gt(0.0)) & live;
                    decided &= L::bits(decision.eq(decision));
                }
                activity.undecided |= live & !decided;
                activity.skip_unusable(now.usable);
            }
            Ending::Combine { from: buffer, to, timing, by } => {
                let ([from, to], against) = (buffers.pair(buffer, to), (now.padded_system, now.regressors_for(timing)));
                let weights = match by {
                    Combiner::Tape => return to.take_products(against.0, against.1),
                    Combiner::FixedWeights => None,
                    Combiner::Weights(place) => Some(self.registers[place.register].all()),
                };
                exchange.combine((buffer, &from.rows), to, against, weights);
            }
        }
    }

    /// The numbers of one state at a node: link by link, and within that tap by tap.
    pub fn state(&self, state: usize, node: usize, links: &Links) -> impl Iterator<Item = &L> + use<'_, 'a, L> {
        let (shape, register) = (self.compiled.registers[state].shape, &self.registers[state]);
        let rows = if shape.on_links { links.slots(node) } else { node..node + 1 };
        rows.flat_map(move |row| if shape.is_vector { &register[row] } else { &register.all()[row..=row] })
    }

    /// The numbers of all states at all nodes.
    pub fn states<'b>(&'b self, links: &'b Links) -> impl Iterator<Item = &'b L> {
        let states = 0..self.compiled.rule.rule.states.len();
        states.flat_map(move |state| (0..links.nodes()).flat_map(move |node| self.state(state, node, links)))
    }

    /// Goes on from where another machine is: with its random numbers, and with those of its states that are `wanted`,
    /// given whether they are vectors.
    /// A state that follows the estimate moves with it, by `displacement(node, tap)`.
    pub fn take_over(
        &mut self,
        other: &Machine<L>,
        wanted: impl Fn(bool) -> bool,
        links: &Links,
        displacement: impl Fn(usize, usize) -> L,
    ) {
        let rule = &self.compiled.rule;
        self.routines.iter_mut().zip(&other.routines).for_each(|(own, other)| own.chance = other.chance.clone());
        for (state, &place) in self.compiled.registers[..rule.rule.states.len()].iter().enumerate() {
            if !wanted(place.shape.is_vector) {
                continue;
            }
            self.registers[state].all_mut().copy_from_slice(other.registers[state].all());
            let mut bodies = self.compiled.routines.iter().filter_map(|routine| routine.body);
            if place.shape.is_vector && bodies.any(|body| rule.follows_estimate(body, state)) {
                for row in 0..if place.shape.on_links { links.members.len() } else { links.nodes() } {
                    let node = if place.shape.on_links { links.members[row] as usize } else { row };
                    self.registers[state][row]
                        .iter_mut()
                        .enumerate()
                        .for_each(|(tap, held)| *held += displacement(node, tap));
                }
            }
        }
    }
}

#[inline(always)]
fn perform<L: Pack>(step: &Step, frame: &Frame<L>, out: &mut [L], sorter: &mut Sorter<L>) {
    match step.kernel {
        Kernel::Unary(function) => straight::unary(function, frame, out),
        Kernel::Binary(function) => straight::binary(function, frame, out),
        Kernel::ExactPower => straight::exact_power(frame, out),
        Kernel::Where => straight::choose(frame, out),
        Kernel::Copy if step.to.shape.is_vector => rows::copy(frame, out),
        Kernel::Copy => rows::copy_numbers(frame, out),
        Kernel::Scale => rows::scale(frame, out),
        Kernel::Update { negated, in_place: true } => rows::update::<L, true>(negated, frame, out),
        Kernel::Update { negated, in_place: false } => rows::update::<L, false>(negated, frame, out),
        Kernel::Choose { in_place: true } => rows::choose::<L, true>(frame, out),
        Kernel::Choose { in_place: false } => rows::choose::<L, false>(frame, out),
        Kernel::Dot => over_taps::dot(frame, out),
        Kernel::Distance => over_taps::distance(frame, out),
        Kernel::OverTaps(reduction) => over_taps::reduce(reduction, frame, out),
        Kernel::Top => over_taps::top(frame, out, sorter),
        Kernel::Mix => over_links::mix(frame, out),
        Kernel::WeightedTotal => over_links::weighted_total(frame, out),
        Kernel::OverLinks(reduction) => over_links::reduce(reduction, frame, out, sorter),
    }
}
