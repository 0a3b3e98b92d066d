//! How many nodes a segment works on at once, and so how large its registers are.

use std::ops::Range;

use difflab_formula::Shape;

use crate::formulas::tape::{Extent, Kernel, Place, Segment, Tape};
use crate::rows::Rows;
use crate::simd::Pack;
use crate::stages::links::Links;

/// What a tile may hold of values that are used more than once: half of a core's nearest cache.
const TILE_BYTES: usize = 20 << 10;

/// Successive nodes, and their slots.
pub(super) struct Tile {
    /// The nodes, and the slots.
    rows: [Range<usize>; 2],
    /// For each shape, where the tile starts in a register of the whole network, and its length in whole vectors.
    spans: [[[usize; 2]; 2]; 2],
}

impl Tile {
    fn new<L: Pack>(nodes: Range<usize>, links: &Links, taps: usize) -> Self {
        let rows = [nodes.clone(), links.slots(nodes.start).start..links.slots(nodes.end - 1).end];
        let span =
            |rows: &Range<usize>, stride: usize| [rows.start * stride, (rows.len() * stride).next_multiple_of(L::SPAN)];
        Self { spans: rows.each_ref().map(|rows| [span(rows, 1), span(rows, Rows::<L>::stride_for(taps))]), rows }
    }

    #[inline(always)]
    pub fn rows(&self, on_links: bool) -> Range<usize> {
        self.rows[usize::from(on_links)].clone()
    }

    #[inline(always)]
    pub fn start(&self, place: Place) -> usize {
        let start = self.spans[usize::from(place.shape.on_links)][usize::from(place.shape.is_vector)][0];
        if matches!(place.extent, Extent::Uniform | Extent::Tile) { 0 } else { start }
    }

    #[inline(always)]
    pub fn length(&self, shape: Shape) -> usize {
        self.spans[usize::from(shape.on_links)][usize::from(shape.is_vector)][1]
    }
}

/// The tiles of each segment. `by_node` asks for one at each node.
pub(super) fn of_tape<L: Pack>(tape: &Tape, links: &Links, taps: usize, by_node: bool) -> Vec<Vec<Tile>> {
    let single = || (0..links.nodes()).map(|node| Tile::new::<L>(node..node + 1, links, taps)).collect();
    tape.segments.iter().map(|segment| if by_node { single() } else { of_segment::<L>(segment, links, taps) }).collect()
}

fn of_segment<L: Pack>(segment: &Segment, links: &Links, taps: usize) -> Vec<Tile> {
    let mut used: Vec<Place> = Vec::new();
    for step in segment.steps.iter().filter(|step| step.kernel != Kernel::Mix) {
        let mut own: Vec<Place> = step.from.iter().map(|source| source.place).chain([step.to]).collect();
        own.sort_by_key(|place| place.register);
        own.dedup();
        used.extend(own.into_iter().filter(|place| place.extent != Extent::Uniform));
    }
    used.sort_by_key(|place| place.register);
    let reused = used.chunk_by(|a, b| a == b).filter(|uses| uses.len() > 1).map(|uses| uses[0].shape);
    let [for_node, for_slot] = reused.fold([0, 0], |mut sizes, shape| {
        sizes[usize::from(shape.on_links)] += if shape.is_vector { taps } else { 1 };
        sizes
    });

    let size = |nodes: Range<usize>| {
        nodes.len() * for_node + (links.slots(nodes.end - 1).end - links.slots(nodes.start).start) * for_slot
    };
    let share = size(0..links.nodes()).div_ceil(size(0..links.nodes()).div_ceil(TILE_BYTES / size_of::<L>()).max(1));
    let (mut tiles, mut first) = (Vec::new(), 0);
    for end in 1..=links.nodes() {
        if end == links.nodes() || (share > 0 && size(first..end) >= share) {
            tiles.push(Tile::new::<L>(first..end, links, taps));
            first = end;
        }
    }
    tiles
}

/// Memory for each register. One of numbers is a single row, with room for a last vector to overhang.
pub(super) fn registers<'a, L: Pack>(
    zero: L,
    places: &[Place],
    tapes: impl Iterator<Item = (&'a Tape, &'a Vec<Vec<Tile>>)>,
    links: &Links,
    taps: usize,
) -> Vec<Rows<L>> {
    let mut widest = vec![0; places.len()];
    for (segment, tiles) in tapes.flat_map(|(tape, tiles)| tape.segments.iter().zip(tiles)) {
        for to in segment.steps.iter().map(|step| step.to) {
            widest[to.register] =
                tiles.iter().map(|tile| tile.rows(to.shape.on_links).len()).fold(widest[to.register], usize::max);
        }
    }
    let register = |place: &Place| {
        let rows = match place.extent {
            Extent::Uniform => 1,
            Extent::Tile => widest[place.register],
            Extent::Network if place.shape.on_links => links.members.len(),
            Extent::Network => links.nodes(),
            Extent::Lent | Extent::Signal => 0,
        };
        if place.shape.is_vector { Rows::zeros(zero, rows, taps) } else { Rows::zeros(zero, 1, rows + L::SPAN - 1) }
    };
    places.iter().map(register).collect()
}
