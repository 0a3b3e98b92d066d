# The title's question, with every contender tuned for its lowest steady level. Each must be at −25 dB by n = 120, and all
# but the first may take 600 samples at a node, a fifth of what there is. Results are means over 100 networks.
title: The best steady state at equal speed and equal samples
runs: 8
draws: 100
iterations: 3000
reach_db: -25

network:
  geometric: {nodes: 20, radius: 0.6}

signals:
  taps: 10
  noise: {variance: {uniform: [0.001, 0.01]}}

x-goal: &goal {minimize: steady_nmsd_db, reach_n: {max: 120}, total_samples: {max: 600}}

algorithms:
  full:
    label: dLMS, all samples
    adapt: &lms {lms: {mu: {tune: [0.01, 0.2]}}}
    goal: {minimize: steady_nmsd_db, reach_n: {max: 120}}
  random:
    label: Random sampling
    adapt: *lms
    sampling: &fifth {random: {p: 0.199}}
    goal: *goal
  dtras:
    label: DTRAS
    adapt: *lms
    sampling: {dtras: {gamma: {tune: [2, 100]}, delta_n: 100}}
    goal: *goal
  scheduled_sampling:
    label: Scheduled sampling
    adapt: *lms
    sampling: {random: {p: {schedule: [{from: 1, value: 1}, {from: 200, value: {tune: [0.005, 0.2]}}]}}}
    goal: *goal
  scheduled_step:
    label: Scheduled step
    adapt: {lms: {mu: {schedule: [{from: 1, value: {tune: [0.05, 0.2]}}, {from: 200, value: {tune: [0.001, 0.1]}}]}}}
    sampling: *fifth
    goal: *goal
  variable_step:
    label: Variable step
    adapt: {variable_step: {min: {tune: [0.001, 0.05]}, max: 0.17, memory: {tune: [0.8, 0.999]}, gain: 0.01}}
    sampling: *fifth
    goal: *goal

baseline: dtras

figure:
  width: page
  panels:
    - {y: nmsd, y_range: [-55, -20]}
    - {x: samples, y: nmsd, x_scale: log, x_range: [10, 3000], y_range: [-55, -20]}

output:
  formats: [svg]    # add pdf, png, tex or mat
