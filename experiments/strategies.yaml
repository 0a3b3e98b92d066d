# The same update under each way of cooperating.
title: Cooperation strategies
runs: 200
iterations: 1000

network:
  geometric: {nodes: 20, radius: 0.6}

signals:
  taps: 10
  input: {regressor: independent}
  noise: {variance: {uniform: [0.001, 0.01]}}

x-lms: &lms {adapt: {lms: {mu: 0.05}}}

algorithms:
  alone: {label: No cooperation, <<: *lms, combine: none, models: [mean_square]}
  consensus: {label: Consensus, <<: *lms, strategy: consensus}
  cta: {label: CTA, <<: *lms, strategy: cta, models: [mean_square]}
  atc: {label: ATC, <<: *lms, models: [mean_square]}
  shared: {label: ATC with shared data, <<: *lms, share: metropolis}
  centralized: {label: Centralized, <<: *lms, strategy: centralized, models: [mean_square]}

baseline: atc

figure:
  panels: [{y: nmsd, x_range: [0, 400]}]

output:
  formats: [svg]    # add pdf, png, tex or mat
