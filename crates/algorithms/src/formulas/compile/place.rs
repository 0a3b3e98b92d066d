//! Where each value of a tape lives, and where the tape must wait for all nodes before it goes on.

use difflab_formula::Shape;

use crate::formulas::tape::{Extent, Kernel, Place, Segment, Source, Step, Tape};

/// The first node of every list. It holds 1 at every tap.
pub(super) const ONE: usize = 0;

/// A value that a kernel computes, or that is given in a `place`.
pub(super) struct Node {
    pub kernel: Option<Kernel>,
    pub from: Vec<Operand>,
    pub shape: Shape,
    pub is_uniform: bool,
    /// Whether it is read after the tape has ended.
    pub is_kept: bool,
    pub place: Option<Place>,
}

impl Node {
    pub fn given(place: Place) -> Self {
        let (shape, is_uniform) = (place.shape, place.extent == Extent::Uniform);
        Self { kernel: None, from: Vec::new(), shape, is_uniform, is_kept: false, place: Some(place) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Operand {
    pub node: usize,
    pub is_theirs: bool,
}

#[derive(Default)]
pub(super) struct Registers {
    pub all: Vec<Place>,
    /// Those whose values nothing needs any more.
    free: Vec<Place>,
}

impl Registers {
    pub fn add(&mut self, shape: Shape, extent: Extent) -> Place {
        self.all.push(Place { register: self.all.len(), shape, extent });
        self.all[self.all.len() - 1]
    }

    /// The one that was freed last, since it is likeliest to be in the cache.
    fn reuse(&mut self, shape: Shape, extent: Extent) -> Place {
        match self.free.iter().rposition(|place| (place.shape, place.extent) == (shape, extent)) {
            Some(found) => self.free.remove(found),
            None => self.add(shape, extent),
        }
    }
}

/// A tape without its loads, and each node's place. Each of the `stores` is a node and the home where it must end up.
pub(super) fn arrange(
    mut nodes: Vec<Node>,
    stores: &[(usize, Place)],
    is_masked: bool,
    registers: &mut Registers,
) -> (Tape, Vec<Place>) {
    let mut swapped = Vec::new();
    for &(node, home) in stores {
        let is_alone = stores.iter().filter(|store| store.0 == node).count() == 1 && !nodes[node].is_kept;
        if write_directly(&mut nodes, node, home) {
            continue;
        } else if is_alone && !is_masked && home.extent == Extent::Network {
            nodes[node].is_kept = true;
            swapped.push((home.register, node));
        } else {
            let (kernel, from) =
                if home.shape.is_vector { (Kernel::SCALE, vec![ONE, node]) } else { (Kernel::Copy, vec![node]) };
            let from = from.into_iter().map(|node| Operand { node, is_theirs: false }).collect();
            nodes.push(Node { kernel: Some(kernel), from, ..Node::given(home) });
        }
    }
    let segment_of = segment_numbers(&nodes);
    let mut last_use: Vec<usize> = (0..nodes.len()).collect();
    for (index, node) in nodes.iter().enumerate() {
        node.from.iter().for_each(|operand| last_use[operand.node] = index);
    }

    let (mut segments, mut places) = (Vec::<Segment>::new(), Vec::<Place>::new());
    let mut free_after_segment = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        if segments.len() == segment_of[index] {
            segments.push(Segment::default());
            registers.free.append(&mut free_after_segment);
        }
        let is_local = segment_of[last_use[index]] == segment_of[index] && node.kernel != Some(Kernel::Mix);
        let to = node.place.unwrap_or_else(|| match (node.is_uniform, node.is_kept) {
            (true, _) => registers.add(Shape::NUMBER, Extent::Uniform),
            (_, true) => registers.add(node.shape, Extent::Network),
            _ => registers.reuse(node.shape, if is_local { Extent::Tile } else { Extent::Network }),
        });
        places.push(to);
        let Some(kernel) = node.kernel else { continue };
        let operands: [Operand; 6] = std::array::from_fn(|source| node.from[source.min(node.from.len() - 1)]);
        let from = operands.map(|from| Source { place: places[from.node], is_theirs: from.is_theirs });
        let uniform =
            (0..node.from.len()).filter(|&source| !node.is_uniform && nodes[node.from[source].node].is_uniform);
        let (uniform_sources, is_masked) = (uniform.map(|source| 1 << source).sum(), is_masked && node.place.is_some());
        segments[segment_of[index]].steps.push(Step { kernel, from, uniform_sources, to, is_masked });
        for operand in node.from.iter().map(|operand| operand.node) {
            let is_temporary = nodes[operand].place.is_none() && !nodes[operand].is_kept && !nodes[operand].is_uniform;
            if is_temporary && last_use[operand] == index {
                last_use[operand] = operand;
                // Later tiles still read a value of the whole network.
                let free =
                    if places[operand].extent == Extent::Tile { &mut registers.free } else { &mut free_after_segment };
                free.push(places[operand]);
            }
        }
    }
    registers.free.append(&mut free_after_segment);
    segments.retain(|segment| !segment.steps.is_empty());
    let swaps = swapped.into_iter().map(|(state, node)| [state, places[node].register]).collect();
    (Tape { loads: Vec::new(), segments, swaps }, places)
}

/// Lets a node write straight into its `home`, if nothing needs what is there any more.
fn write_directly(nodes: &mut [Node], index: usize, home: Place) -> bool {
    let is_old = |operand: &Operand| nodes[operand.node].kernel.is_none() && nodes[operand.node].place == Some(home);
    let is_own = |operand: &Operand| is_old(operand) && !operand.is_theirs;
    if nodes[index].place.is_some() || nodes[index + 1..].iter().flat_map(|node| &node.from).any(is_old) {
        return false;
    }
    let (mut from, mut kernel) = (nodes[index].from.clone(), nodes[index].kernel);
    // A step cannot have its destination as a source.
    let stand_in = Operand { node: ONE, is_theirs: false };
    match &mut kernel {
        Some(Kernel::Sum { terms, negated, in_place }) => {
            // Each term is a gain and a vector. The first two may change places without changing the sum.
            let vector = |term: usize| 2 * term + 1;
            if *terms > 1 && is_own(&from[vector(1)]) {
                from[..4].rotate_left(2);
                negated.swap(0, 1);
            }
            let (first, third) = (0, 2);
            *in_place = [first, third].into_iter().find(|&term| term < *terms && is_own(&from[vector(term)]));
            in_place.iter().for_each(|&term| from[vector(term)] = stand_in);
        }
        Some(Kernel::Choose { in_place }) => {
            let no = &mut from[3];
            *in_place = is_own(no);
            *no = if *in_place { stand_in } else { *no };
        }
        Some(Kernel::Copy) => {}
        _ => return false,
    }
    let is_possible = !from.iter().any(is_old);
    if is_possible {
        (nodes[index].from, nodes[index].kernel, nodes[index].place) = (from, kernel, Some(home));
    }
    is_possible
}

/// A new segment starts where a node hears what the present one computes, or overwrites what it has heard.
fn segment_numbers(nodes: &[Node]) -> Vec<usize> {
    let (mut numbers, mut segment, mut heard, mut was_mix) = (Vec::<usize>::new(), 0, Vec::new(), false);
    for node in nodes {
        let theirs = || node.from.iter().filter(|operand| operand.is_theirs).map(|operand| operand.node);
        let is_mix = node.kernel == Some(Kernel::Mix);
        let hears_too_early = theirs().any(|from| nodes[from].kernel.is_some() && numbers[from] == segment);
        let overwrites = node.place.is_some_and(|home| heard.contains(&home));
        if node.kernel.is_some() && (hears_too_early || overwrites || is_mix || was_mix) && !numbers.is_empty() {
            (segment, heard) = (segment + 1, Vec::new());
        }
        was_mix = is_mix || (was_mix && node.kernel.is_none());
        heard.extend(theirs().filter_map(|from| nodes[from].place));
        numbers.push(segment);
    }
    numbers
}
