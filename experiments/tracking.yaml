# The system flips its sign. Without the reset, the noise estimate takes the new error for noise.
title: Recovery from an abrupt change
runs: 100
iterations: 10000

network:
  geometric: {nodes: 20, radius: 0.6}

signals:
  taps: 10
  noise: {variance: {uniform: [0.001, 0.01]}}
  change: {at: 5000, system: negated}

algorithms:
  full:
    label: dLMS
    adapt: &lms {lms: {mu: 0.01}}
    models: [mean_square]
  known:
    label: DTRAS, known noise
    adapt: *lms
    sampling: {dtras: {gamma: 25, delta_n: 1000, noise: known}}
  reset:
    label: DTRAS, estimated noise
    adapt: *lms
    sampling: {dtras: {gamma: 25, delta_n: 1000, noise: estimated}}
  no_reset:
    label: DTRAS, estimated noise, no reset
    adapt: *lms
    sampling: {dtras: {gamma: 25, delta_n: 1000, noise: estimated, reset: false}}

figure:
  panels: [{y: nmsd}, {y: sampled}]

output:
  formats: [svg]    # add pdf, png, tex or mat
