# A signal of 8 graph frequencies on 40 nodes. The designs read about 10 nodes at each instant.
title: Which nodes to sample
runs: 100
iterations: 8000

network:
  geometric: {nodes: 40, radius: 0.6}

signals:
  input: {regressor: {graph_signal: {bandwidth: 8}}}
  noise: {variance: {uniform: [0.001, 0.01]}}

algorithms:
  all:
    label: All nodes
    adapt: &lms {lms: {mu: 0.5}}
  random:
    label: Random
    adapt: *lms
    sampling: {random: {p: 0.25}}
  determinant:
    label: Greedy, determinant
    adapt: *lms
    sampling: {greedy: {size: 10, criterion: determinant}}
  eigenvalue:
    label: Greedy, least eigenvalue
    adapt: *lms
    sampling: {greedy: {size: 10, criterion: eigenvalue}}
  least_sum:
    label: Least sum
    adapt: *lms
    sampling: {least_sum: {rate: 0.25, msd_db: -36.5}}
  dtras:
    label: DTRAS
    adapt: *lms
    sampling: {dtras: {gamma: 9, delta_n: 500}}

baseline: all

figure:
  width: page
  panels:
    - {y: nmsd}
    - {x: samples, y: nmsd, x_range: [0, 1000]}
    - {network: {color: sampled, algorithm: determinant}}
    - {network: {color: sampled, algorithm: dtras}}

output:
  formats: [svg]    # add pdf, png, tex or mat
