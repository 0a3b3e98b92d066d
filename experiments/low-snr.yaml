# The system flips its sign under loud noise, with a small step and a short Δn. The error is then near the noise long before
# the estimates have converged, so only the reset's look at their direction keeps the nodes sampling.
title: Recovery at low SNR
runs: 100
iterations: 8000
reach_db: -20

network:
  geometric: {nodes: 20, radius: 0.6}

signals:
  taps: 10
  noise: {variance: {uniform: [0.1, 0.4]}}
  change: {at: 4000, system: negated}

algorithms:
  full:
    label: dLMS
    adapt: &lms {lms: {mu: 0.01}}
  known:
    label: DTRAS, known noise
    adapt: *lms
    sampling: {dtras: {gamma: 25, delta_n: 100, noise: known}}
  estimated:
    label: DTRAS, estimated noise
    adapt: *lms
    sampling: {dtras: {gamma: 25, delta_n: 100, noise: estimated}}

figure:
  panels: [{y: nmsd}, {y: sampled}]

output:
  formats: [svg]    # add pdf, png, tex or mat
