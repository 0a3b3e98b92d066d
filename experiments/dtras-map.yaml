# DTRAS over its two parameters, on Fig. 2's network. γ sets the rate and with it the level, and Δn the samples that are
# spent before that.
title: DTRAS over γ and Δn
runs: 32
iterations: 12000

network:
  geometric: {nodes: 20, radius: 0.6}

signals:
  taps: 10
  noise: {variance: {uniform: [0.001, 0.01]}}

algorithms:
  dtras:
    label: DTRAS
    adapt: {lms: {mu: 0.1}}
    sampling: {dtras: {gamma: 25, delta_n: 100}}

sweep:
  - algorithms.dtras.sampling.dtras.gamma: {from: 1.5, to: 96, steps: 7, scale: log}
  - algorithms.dtras.sampling.dtras.delta_n: {from: 3, to: 3000, steps: 7, scale: log}

x-axes: &axes
  x: algorithms.dtras.sampling.dtras.gamma
  y: algorithms.dtras.sampling.dtras.delta_n
  x_label: $\gamma$
  y_label: $\Delta n$

figure:
  width: page
  panels:
    - {<<: *axes, color: nmsd}
    - {<<: *axes, color: sampled, color_scale: log}

output:
  formats: [svg]    # add pdf, png, tex or mat
  every: 100
