# Noise on the links enters each estimate at every instant, and only the small step takes it out again.
title: Noisy links
runs: 48
iterations: 3000

network:
  geometric: {nodes: 20, radius: 0.6}

signals:
  taps: 10
  noise: {variance: {uniform: [0.001, 0.01]}}

x-dlms: &dlms {adapt: {lms: {mu: 0.02}}, link_noise: {variance: 1e-6}}

algorithms:
  alone: {label: No cooperation, adapt: {lms: {mu: 0.02}}, combine: none}
  metropolis: {<<: *dlms, label: Metropolis}
  adaptive: {<<: *dlms, label: Adaptive weights, combine: {adaptive: {nu: 0.05}}}
  dtras: {<<: *dlms, label: DTRAS, sampling: {dtras: {gamma: 9, delta_n: 500}}}

baseline: alone

sweep:
  - algorithms.metropolis.link_noise.variance: &variances [1e-7, 1e-6, 1e-5, 1e-4, 1e-3]
    algorithms.adaptive.link_noise.variance: *variances
    algorithms.dtras.link_noise.variance: *variances

figure:
  panels:
    - {x: algorithms.metropolis.link_noise.variance, y: steady_nmsd, x_label: Variance of the noise on links}

output:
  formats: [svg]    # add pdf, png, tex or mat
