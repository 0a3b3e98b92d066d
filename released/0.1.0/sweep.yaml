runs: 8
iterations: 300
network: {ring: {nodes: 4}}
signals: {taps: 2, input: {regressor: independent}, noise: {snr_db: 20}}
algorithms:
  a: {adapt: {lms: {mu: 0.1}}, sampling: {random: {p: 1}}}
sweep:
  - algorithms.a.sampling.random.p: [0.5, 1]
output: {formats: [svg], every: 50}
