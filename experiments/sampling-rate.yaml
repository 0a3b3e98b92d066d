# Sampling less lowers the steady-state error, but convergence slows in proportion. μM is the same for both lengths.
title: Steady state against the sampling probability
runs: 48
iterations: 20000

network:
  geometric: {nodes: 20, radius: 0.6}

signals:
  taps: 10
  input: {regressor: independent}
  noise: {variance: {uniform: [0.001, 0.01]}}

algorithms:
  random:
    label: dLMS
    adapt: {lms: {mu: 0.1}}
    sampling: {random: {p: 1}}
    models: [mean_square]

sweep:
  - algorithms.random.sampling.random.p: [0.02, 0.05, 0.1, 0.2, 0.5, 1]
  - {signals.taps: [10, 40], algorithms.random.adapt.lms.mu: [0.1, 0.025]}

figure:
  panels: [{x: algorithms.random.sampling.random.p, y: steady_nmsd, x_label: Sampling probability p}]

output:
  formats: [svg]    # add pdf, png, tex or mat
