# Fig. 2 with a long Δn, for which the paper's step model switches too early.
title: DTRAS-dLMS against fixed sampling rates, Δn = 1000
seed: 1
runs: 100
iterations: 3000

network:
  geometric: {nodes: 20, radius: 0.6}

signals:
  taps: 10
  system: random
  input: {variance: 1, regressor: delay_line}
  noise: {variance: {uniform: [0.001, 0.01]}}

algorithms:
  full:
    label: dLMS, p = 1
    adapt: {lms: {mu: 0.1}}
    models: [mean_square]
  sparse:
    label: dLMS, p = 0.04
    adapt: {lms: {mu: 0.1}}
    sampling: {random: {p: 0.04}}
    models: [mean_square]
  dtras:
    label: DTRAS-dLMS
    adapt: {lms: {mu: 0.1}}
    sampling: {dtras: {gamma: 25, delta_n: 1000, noise: known}}
    models: [step, drift]

baseline: full

figure:
  panels: [{y: nmsd}, {y: sampled}]

output:
  formats: [svg]    # add pdf, png, tex or mat
