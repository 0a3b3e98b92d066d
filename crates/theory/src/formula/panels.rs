//! Gauss-Legendre panels, cut where a formula jumps or has a kink, so that each is smooth.

/// The six points of the rule on (−1, 1), with their weights.
const GAUSS: [(f64, f64); 6] = [
    (-0.932_469_514_203_152, 0.171_324_492_379_170_35),
    (-0.661_209_386_466_264_5, 0.360_761_573_048_138_6),
    (-0.238_619_186_083_196_9, 0.467_913_934_572_691_04),
    (0.238_619_186_083_196_9, 0.467_913_934_572_691_04),
    (0.661_209_386_466_264_5, 0.360_761_573_048_138_6),
    (0.932_469_514_203_152, 0.171_324_492_379_170_35),
];
pub const POINTS_PER_PANEL: usize = GAUSS.len();

/// A gap that holds a break is cut into so many pieces, so many times.
const PIECES: usize = 8;
const ROUNDS: usize = 6;
/// With more breaks than these, the steps are finer than the panels, and average out.
const MAX_BREAKS: usize = 512;

/// The points between each edge and the next, with their weights.
pub fn points(edges: &[f64]) -> impl Iterator<Item = (f64, f64)> {
    edges.windows(2).flat_map(|ends| {
        let (middle, half) = ((ends[0] + ends[1]) / 2.0, (ends[1] - ends[0]) / 2.0);
        GAUSS.map(|(point, weight)| (middle + half * point, half * weight))
    })
}

/// Where the branch changes between the ascending `points`, which have these `branches`. `look` gives those of others.
pub fn breaks(points: &[f64], branches: &[u64], mut look: impl FnMut(&[f64]) -> Vec<u64>) -> Vec<f64> {
    let changes = |line: Vec<(f64, u64)>| {
        (1..line.len()).map(move |at| [line[at - 1], line[at]]).filter(|[low, high]| low.1 != high.1)
    };
    let mut gaps: Vec<_> = changes(points.iter().copied().zip(branches.iter().copied()).collect()).collect();
    for _ in 0..ROUNDS {
        if gaps.is_empty() || gaps.len() > MAX_BREAKS {
            return Vec::new();
        }
        let inside = |&[(low, _), (high, _)]: &[(f64, u64); 2]| {
            (1..PIECES).map(move |piece| low + (high - low) * piece as f64 / PIECES as f64)
        };
        let inner: Vec<f64> = gaps.iter().flat_map(inside).collect();
        let seen: Vec<(f64, u64)> = inner.iter().copied().zip(look(&inner)).collect();
        let lines =
            gaps.iter().zip(seen.chunks(PIECES - 1)).map(|([low, high], seen)| [&[*low], seen, &[*high]].concat());
        gaps = lines.flat_map(changes).collect();
    }
    gaps.iter().map(|[low, high]| (low.0 + high.0) / 2.0).collect()
}

/// The edges with the breaks among them.
pub fn merged(edges: &[f64], breaks: &[f64]) -> Vec<f64> {
    let mut all = [edges, breaks].concat();
    all.sort_by(f64::total_cmp);
    all.dedup();
    all
}
