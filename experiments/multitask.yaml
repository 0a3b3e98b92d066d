# The halves of a grid learn systems that differ in their last tap. Averaging across them trades noise for bias.
title: When cooperation hurts
runs: 48
iterations: 3000

network:
  grid: {rows: 4, columns: 5}

signals:
  system:
    clusters:
      - {nodes: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10], system: [0.8, -0.5, 0.3, 0]}
      - {system: [0.8, -0.5, 0.3, 0.1]}
  noise: {variance: {uniform: [0.01, 0.1]}}

algorithms:
  alone:
    label: No cooperation
    adapt: &lms {lms: {mu: 0.02}}
    combine: none
  blind:
    label: Metropolis
    adapt: *lms
  adaptive:
    label: Adaptive weights
    adapt: *lms
    combine: {adaptive: {nu: 0.05}}
  informed:
    label: Within clusters
    adapt: *lms
    combine: within_clusters
  multitask:
    label: Multitask
    adapt: {multitask: {mu: 0.02, eta: 0.1}}
    combine: within_clusters

baseline: alone

sweep:
  - signals.system.clusters.1.system.3: [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1]

figure:
  width: page
  panels:
    - {x: signals.system.clusters.1.system.3, y: steady_nmsd, x_label: Distance between the systems}
    - {network: {color: cluster, links: weights, algorithm: adaptive, point: 6}}

output:
  formats: [svg]    # add pdf, png, tex or mat
