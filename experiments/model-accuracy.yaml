# The paper's step model and difflab's drift model against simulation, where their assumptions hold.
title: Accuracy of the DTRAS models
runs: 256
iterations: 3100

network:
  geometric: {nodes: 20, radius: 0.6}

signals:
  taps: 10
  input: {regressor: independent}
  noise: {variance: {uniform: [0.001, 0.01]}}

algorithms:
  dtras:
    label: DTRAS-dLMS
    adapt: {lms: {mu: 0.1}}
    sampling: {dtras: {gamma: 25, delta_n: 100}}
    models: [step, drift]

sweep:
  - algorithms.dtras.sampling.dtras.delta_n: [100, 500, 1000, 2000, 3000]
    iterations: [3100, 3900, 4900, 6900, 8900]
  - algorithms.dtras.sampling.dtras.gamma: [3, 25]

figure:
  width: page
  panels:
    - {y: switch_n}
    - {y: steady_nmsd}
    - {y: steady_sampled, y_scale: log, y_range: [0.01, 0.5]}

output:
  formats: [svg]    # add pdf, png, tex or mat
