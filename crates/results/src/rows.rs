//! Every table of a result, and each of its columns with its unit and its label.
//!
//! The CSV files, the MAT-file, the screen, LaTeX, axis labels and Python's tables all follow from this file. To add a
//! column, add its line here, and give the field its value in `measure`. A label in brackets is the shorter heading that
//! the screen uses. An undefined number is NaN.

use crate::columns::table;
use crate::{Named, Origin, Reason, Texts};

table! {
    /// One algorithm, simulated or modelled. `window_…` is always the mean over the steady window, and `steady_…`
    /// repeats it only if the curve has settled there.
    Summary in "summary.csv" {
        algorithm: String, Text, "Algorithm";
        source: Origin, Text, "Source";
        steady_nmsd_db: f64, Decibels, "Steady NMSD" ["NMSD"];
        steady_nmse_db: f64, Decibels, "Steady NMSE" ["NMSE"];
        steady_emse_db: f64, Decibels, "Steady EMSE";
        steady_sampled: f64, Share, "Steady sampling probability" ["Sampled"];
        converged: bool, Text, "Whether the curve has settled";
        switch_n: f64, Count, "Switch instant" ["Switch"];
        settle_n: f64, Count, "Settling instant" ["Settle"];
        diverged_runs: f64, Count, "Diverged runs";
        limit_nmsd_db: f64, Decibels, "NMSD in the limit" ["Limit"];
        max_step_scale: f64, Factor, "Largest stable factor on the step sizes" ["Max μ scale"];
        stable: Option<bool>, Text, "Whether the model is stable";
        diverged_n: f64, Count, "Instant of the first divergence";
        steady_nmsd_low_db: f64, Decibels, "Steady NMSD, lower edge";
        steady_nmsd_high_db: f64, Decibels, "Steady NMSD, upper edge";
        steady_nmse_low_db: f64, Decibels, "Steady NMSE, lower edge";
        steady_nmse_high_db: f64, Decibels, "Steady NMSE, upper edge";
        paired_db: f64, Decibels, "Difference from baseline" ["vs baseline"];
        paired_low_db: f64, Decibels, "Difference from baseline, lower edge";
        paired_high_db: f64, Decibels, "Difference from baseline, upper edge";
        steady_multiplications: f64, Multiplications, "Steady multiplications" ["Mult."];
        steady_transmissions: f64, Messages, "Steady transmissions" ["Sent"];
        total_samples: f64, Messages, "Total samples";
        total_multiplications: f64, Multiplications, "Total multiplications";
        total_transmissions: f64, Messages, "Total transmissions";
        gap_steady_db: f64, DecibelGap, "Model minus simulation in the window" ["NMSD in window"];
        gap_worst_db: f64, DecibelGap, "Model minus simulation at worst" ["NMSD at worst"];
        gap_sampled: f64, RelativeGap, "Model's relative error in the sampling rate" ["Sampled"];
        gap_switch: f64, RelativeGap, "Model's relative error in the switch" ["Switch"];
        window_nmsd_db: f64, Decibels, "Window NMSD";
        window_nmsd_se_db: f64, DecibelGap, "Standard error of the window NMSD";
        window_nmse_db: f64, Decibels, "Window NMSE";
        window_nmse_se_db: f64, DecibelGap, "Standard error of the window NMSE";
        window_sampled: f64, Share, "Window sampling probability";
        window_sampled_se: f64, Share, "Standard error of the window sampling probability";
        curve_mean_db: f64, Decibels, "Mean level of the whole curve";
        curve_mean_se_db: f64, DecibelGap, "Standard error of the curve's mean level";
        total_samples_se: f64, Messages, "Standard error of the total samples";
        simulated_runs: f64, Count, "Runs";
        components: f64, Count, "Connected parts of the network";
        label: String, Text, "Algorithm";
        reason: Option<Reason>, Text, "Why there are no steady values";
        window_emse_db: f64, Decibels, "Window EMSE";
        window_multiplications: f64, Multiplications, "Window multiplications";
        window_transmissions: f64, Messages, "Window transmissions";
        fault: String, Text, "Where a formula first made NaN";
        steady_bits: f64, Bits, "Steady bits" ["Bits"];
        window_bits: f64, Bits, "Window bits";
        total_bits: f64, Bits, "Total bits";
        reach_n: f64, Count, "Instant at which the level is reached" ["Reach"];
        draws: f64, Count, "Draws";
        goal_missed: String, Text, "How tuning falls short of its goal";
        tuned: Named, Text, "A column `tuned.KEY` for each tuned parameter";
    }
}

table! {
    /// One algorithm along time, simulated or modelled. A quantity that does not apply is an empty list.
    Curve in "curves.csv" {
        algorithm: String, Text, "Algorithm";
        source: Origin, Text, "Source";
        n: Vec<f64>, Index, "Iteration n";
        nmsd_db: Vec<f64>, Decibels, "NMSD";
        nmsd_low_db: Vec<f64>, Decibels, "NMSD, lower edge";
        nmsd_high_db: Vec<f64>, Decibels, "NMSD, upper edge";
        nmse_db: Vec<f64>, Decibels, "NMSE";
        emse_db: Vec<f64>, Decibels, "EMSE";
        sampled: Vec<f64>, Share, "Sampling probability";
        samples: Vec<f64>, Messages, "Samples";
        multiplications: Vec<f64>, Multiplications, "Multiplications";
        transmissions: Vec<f64>, Messages, "Transmissions";
        bits: Vec<f64>, Bits, "Bits";
    }
}

table! {
    /// One algorithm's nodes in the steady window.
    NodeSummary in "node_summary.csv" {
        algorithm: String, Text, "Algorithm";
        node: Texts, Text, "Node";
        steady_msd_db: Vec<f64>, Decibels, "Steady MSD";
        steady_sampled: Vec<f64>, Share, "Steady sampling probability";
        window_msd_db: Vec<f64>, Decibels, "Window MSD";
        window_sampled: Vec<f64>, Share, "Window sampling probability";
        steady_emse_db: Vec<f64>, Decibels, "Steady EMSE";
        steady_mse_db: Vec<f64>, Decibels, "Steady MSE";
        window_emse_db: Vec<f64>, Decibels, "Window EMSE";
        window_mse_db: Vec<f64>, Decibels, "Window MSE";
    }
}

table! {
    /// What one model says of one algorithm's nodes. Its numbers are named as in [`NodeSummary`].
    NodeModel in "node_models.csv" {
        algorithm: String, Text, "Algorithm";
        source: Origin, Text, "Source";
        node: Texts, Text, "Node";
        steady_msd_db: Vec<f64>, Decibels, "Steady MSD";
        steady_emse_db: Vec<f64>, Decibels, "Steady EMSE";
        steady_mse_db: Vec<f64>, Decibels, "Steady MSE";
        steady_sampled: Vec<f64>, Share, "Steady sampling probability";
        window_msd_db: Vec<f64>, Decibels, "Window MSD";
        window_emse_db: Vec<f64>, Decibels, "Window EMSE";
        window_mse_db: Vec<f64>, Decibels, "Window MSE";
        window_sampled: Vec<f64>, Share, "Window sampling probability";
    }
}

table! {
    /// One algorithm's combination weights in the steady window.
    LinkSummary in "link_summary.csv" {
        algorithm: String, Text, "Algorithm";
        from: Texts, Text, "The node that is heard";
        to: Texts, Text, "The node that gives the weight";
        window_weight: Vec<f64>, Plain, "Window weight";
    }
}

table! {
    /// One algorithm's last estimates, as means over the runs.
    Estimates in "estimates.csv" {
        algorithm: String, Text, "Algorithm";
        node: Texts, Text, "Node";
        taps: Named, Plain, "The columns w1, w2, …";
    }
}

table! {
    /// One node of one algorithm along time.
    Trajectory in "nodes.csv" {
        algorithm: String, Text, "Algorithm";
        node: String, Text, "Node";
        n: Vec<f64>, Index, "Iteration n";
        recorded: Named, Plain, "A column for each quantity that `record` asks for";
    }
}

table! {
    /// One node's samples in the first run.
    ExportedSignals in "export_signals.csv" {
        node: String, Text, "Node";
        n: Vec<f64>, Index, "Iteration n";
        d: Vec<f64>, Plain, "Desired value";
        regressor: Named, Plain, "The columns u1, u2, …";
    }
}

table! {
    /// What one node of one algorithm did in the first run.
    ExportedRun in "export_run.csv" {
        algorithm: String, Text, "Algorithm";
        node: String, Text, "Node";
        n: Vec<f64>, Index, "Iteration n";
        sampled: Vec<f64>, Share, "Sampled";
        error: Vec<f64>, Plain, "Error";
        msd: Vec<f64>, Plain, "Squared deviation";
    }
}

table! {
    /// One algorithm's fixed weights in one role.
    ExportedWeights in "export_weights.csv" {
        algorithm: String, Text, "Algorithm";
        role: String, Text, "`combine` or `share`";
        from: Texts, Text, "The node that is heard";
        to: Texts, Text, "The node that gives the weight";
        weight: Vec<f64>, Plain, "Weight";
    }
}

table! {
    /// The system in the first run.
    ExportedSystem in "export_system.csv" {
        n: Vec<f64>, Index, "Iteration n";
        taps: Named, Plain, "The columns w1, w2, …, and `cluster` if there are several";
    }
}

table! {
    /// One link of one algorithm in the first run.
    ExportedLink in "export_links.csv" {
        algorithm: String, Text, "Algorithm";
        from: String, Text, "One end";
        to: String, Text, "The other end";
        n: Vec<f64>, Index, "Iteration n";
        up: Vec<f64>, Share, "Up";
    }
}

table! {
    /// One quantity of one algorithm in two results.
    Compared in "comparison.csv" {
        algorithm: String, Text, "Algorithm";
        source: Origin, Text, "Source";
        quantity: String, Text, "Quantity";
        old: f64, Plain, "Old";
        new: f64, Plain, "New";
        difference: f64, Plain, "Difference";
        noise: f64, Plain, "Noise";
        verdict: crate::verdict::Verdict, Text, "Verdict";
    }
}

impl Summary {
    /// Whether its curve ends early.
    pub fn has_diverged(&self) -> bool {
        self.diverged_n > 0.0
    }

    /// Whether it is a model that is known to be unstable.
    pub fn is_unstable(&self) -> bool {
        self.stable == Some(false)
    }

    /// How many independent values its standard errors rest on: the draws, or else the runs.
    pub(crate) fn repeats(&self) -> f64 {
        if self.draws > 1.0 { self.draws } else { self.simulated_runs }
    }

    /// What tells the rows of a result apart, and links each to its curve.
    pub(crate) fn identity(&self) -> (usize, &str, Origin) {
        (self.point, &self.algorithm, self.source)
    }
}

impl Curve {
    pub(crate) fn identity(&self) -> (usize, &str, Origin) {
        (self.point, &self.algorithm, self.source)
    }
}
