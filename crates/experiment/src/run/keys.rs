//! What a cached simulation or prediction depends on, and whether it is worth keeping.

use std::cell::LazyCell;

use difflab_algorithms::Kind;
use difflab_results::measure::Entry;

use super::BUILD;
use super::cache::Key;
use crate::Study;
use crate::plan::Plan;
use crate::variant::Variant;

/// Work, in the unit of [`Study::work`], that is done in about the time that a file takes: 3 ms, and 10 ns for a byte.
const WORK_OF_A_FILE: f64 = 1e7;
const WORK_OF_A_BYTE: f64 = 30.0;

impl Study {
    /// Stands for the code. A program with rules of its own is known only by its file.
    fn build_key(&self) -> Option<Key> {
        let (registry, key) = (&self.program.registry, Key::default().and(&BUILD));
        let is_plain =
            Kind::ALL.into_iter().all(|kind| registry.names(kind).iter().all(|name| registry.is_built_in(kind, name)));
        if is_plain {
            Some(key)
        } else {
            self.program_key.get_or_init(|| key.and_file(self.program.binary.as_ref()?)).clone()
        }
    }

    /// The keys of a variant's simulated algorithms, and those of its models. What is quicker to redo has none.
    pub(super) fn keys(&self, variant: &Variant) -> [Vec<Option<Key>>; 2] {
        let (job, draws) = (&variant.first, variant.draws() as f64);
        // How results are named, compared, thinned and drawn is no part of it.
        let Plan {
            mode: _,
            purpose,
            seed,
            draw: _,
            draws: count,
            runs,
            iterations,
            steady,
            network,
            signals,
            series: _,
            rules,
            algorithms,
            baseline: _,
            reach_db: _,
            record,
            keeps_weights: _,
            every: _,
        } = &job.plan;
        let of_signals = LazyCell::new(|| {
            let key = self.build_key()?.and(&(purpose, seed, count, runs, iterations, steady)).and(&(network, signals));
            // The first draw does not show how the others are made.
            Some(key.and_tree(&(*count > 1).then_some((&variant.experiment.network, &variant.experiment.signals))))
        });
        let of_algorithm = |Entry { parts, .. }: &Entry| {
            let written = serde_json::to_string(parts).expect("its keys are text");
            let is_named = |name: &&String| written.contains(&serde_json::to_string(name).expect("it is text"));
            let used: Vec<_> = rules.keys().filter(is_named).map(|name| (name, &rules[name])).collect();
            Some(of_signals.clone()?.and(&written).and_tree(&used))
        };
        let is_worth = |work: u64, bytes: f64| draws * work as f64 > WORK_OF_A_FILE + WORK_OF_A_BYTE * bytes;
        let simulated = (0..job.simulated()).map(|index| {
            let key = is_worth(job.algorithm_work(), job.tally_bytes(index)).then(|| of_algorithm(&algorithms[index]));
            Some(key??.and(&"simulation").and_tree(record))
        });
        let predicted = job.models().enumerate().map(|(place, (index, name))| {
            let key =
                is_worth(job.model_work(place), 32.0 * *iterations as f64).then(|| of_algorithm(&algorithms[index]));
            Some(key??.and(&(name.key(), job.simulation.is_some())))
        });
        [simulated.collect(), predicted.collect()]
    }
}
