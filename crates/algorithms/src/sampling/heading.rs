//! Whether a node is still learning, told from its estimate alone.
//!
//! An estimate that learns keeps its direction, and one that has settled turns back. So the node looks at it now and then,
//! and compares its last two moves. The looks grow further apart, so that an ever slower drift shows above the noise.

use crate::{Node, Real, named_state};

/// Looks fall on multiples of this instant, at which all runs of a batch can share the work.
const PERIOD: usize = 8;
/// The factor by which the time since a restart grows from one look to the next.
const GROWTH: f64 = 1.5;
/// The least cosine between two moves that count as one direction.
const COSINE: f64 = 0.3;

named_state! {
    /// The estimate at the last look follows these, and then the move that led there.
    struct State {
        /// 0 if the last two moves since the restart differed in direction, and else 1.
        learning,
        /// The looks and the instants since the restart, and the instants at which the next look is due.
        looks,
        age,
        due,
    }
}

pub(super) fn first_state(taps: usize) -> Vec<f64> {
    [State { learning: 1.0, looks: 0.0, age: 0.0, due: 0.0 }.to_vec(), vec![0.0; 2 * taps]].concat()
}

/// One instant, in which a look may be taken where the node `is_watching`. Says where it still learns, and what that cost.
#[inline(always)]
pub(super) fn follow<R: Real>(node: &Node<R>, state: &mut [R], is_watching: R::Mask, restart: R::Mask) -> (R::Mask, R) {
    let (own, vectors) = state.split_at_mut(State::LENGTH);
    let (state, mut cost) = (State::of(own), node.constant(0.0));
    *state.age = *state.age + 1.0;
    if node.time.is_multiple_of(PERIOD) {
        let (estimate, looks) = (node.estimate(), is_watching & state.age.ge(*state.due));
        let (anchors, last_moves) = vectors.split_at_mut(estimate.len());
        let [mut along, mut energy, mut last_energy] = [cost; 3];
        for ((&tap, anchor), last) in estimate.iter().zip(anchors).zip(last_moves) {
            let moved = tap - *anchor;
            along += moved * *last;
            energy += moved * moved;
            last_energy += *last * *last;
            (*anchor, *last) = (R::select(looks, tap, *anchor), R::select(looks, moved, *last));
        }
        let goes_on = state.looks.lt(2.0) | along.gt(energy.sqrt() * last_energy.sqrt() * COSINE);
        *state.learning = R::select(looks, R::select(goes_on, 1.0, 0.0), *state.learning);
        *state.looks += R::select(looks, 1.0, 0.0);
        *state.due = R::select(looks, *state.age * GROWTH, *state.due);
        cost = R::select(looks, (3 * estimate.len() + 5) as f64, 0.0);
    }
    *state.learning = R::select(restart, 1.0, *state.learning);
    for count in [state.looks, state.age, state.due] {
        *count = R::select(restart, 0.0, *count);
    }
    (state.learning.gt(0.0), cost)
}
