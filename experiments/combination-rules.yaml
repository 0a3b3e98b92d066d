# Noise levels differ a hundredfold between nodes, so it matters whom a node trusts.
title: Combination rules
runs: 100
iterations: 2000

network:
  geometric: {nodes: 20, radius: 0.6}

signals:
  taps: 10
  noise: {snr_db: {uniform: [10, 30]}}

x-lms: &lms {adapt: {lms: {mu: 0.02}}, models: [mean_square]}

algorithms:
  none: {label: No cooperation, <<: *lms, combine: none}
  uniform: {label: Uniform, <<: *lms, combine: uniform}
  metropolis: {label: Metropolis, <<: *lms, combine: metropolis}
  relative_degree: {label: Relative degree, <<: *lms, combine: relative_degree}
  hastings: {label: Hastings, <<: *lms, combine: hastings}
  relative_variance: {label: Relative variance, <<: *lms, combine: relative_variance}
  adaptive: {label: Adaptive, <<: *lms, combine: {adaptive: {nu: 0.05}}, models: []}

baseline: metropolis

figure:
  panels: [{y: nmsd, x_range: [0, 800]}]

output:
  formats: [svg]    # add pdf, png, tex or mat
