# A difflab experiment. `difflab run` on this file simulates it, and `difflab predict` answers from theory alone.
title: My first experiment
seed: 1             # fixes every random draw
runs: 100           # Monte Carlo runs
iterations: 2000

network:
  geometric: {nodes: 20, radius: 0.6}
  # Or one of these in its place. Paths are relative to this file.
  # ring: {nodes: 20}                               # also line, star, complete
  # edges: links.csv                                # two node names on each line
  # adjacency: {file: network.mat, variable: A}     # or a CSV matrix
  # positions: {file: sensors.csv, nearest: 4}      # or radius: 6.5
  # graphml: network.graphml

signals:
  taps: 10
  system: random    # or a list, or {file: system.mat, variable: w}
  input: {variance: 1, regressor: delay_line}
  # A per-node value is a number, a list, {uniform: [low, high]} or {file: values.csv}.
  noise: {variance: {uniform: [0.001, 0.01]}}       # or {snr_db: 20}

# A rule of your own is its equations. Name it below as `adapt: {heavy_ball: {mu: 0.005}}`.
rules:
  heavy_ball:
    parameters: {mu: required, beta: 0.9}
    state: {v: zeros(M)}
    adapt: |
      v = beta * v + e * u
      w = w + mu * v

algorithms:
  alone:
    label: No cooperation
    adapt: {lms: {mu: 0.05}}
    combine: none
    models: [mean_square]
  diffusion:
    label: Diffusion LMS
    adapt: {lms: {mu: 0.05}}    # `difflab rules` lists the others
    combine: metropolis
    models: [mean_square]
  dtras:
    label: DTRAS
    adapt: {lms: {mu: 0.05}}
    sampling: {dtras: {gamma: 10, delta_n: 200}}    # also {random: {p: 0.1}}, round_robin and as
    models: [drift]

baseline: diffusion   # the others are reported as paired differences from this one

# To draw the steady state against a parameter, remove `figure` and add:
# sweep:
#   - algorithms.dtras.sampling.dtras.gamma: [3, 10, 25]

figure:
  width: column     # or page
  panels: [{y: nmsd}, {y: sampled}]                 # also `network` and `noise`
