title: Four sensors
runs: 12
iterations: 400
network: {edges: links.csv}
signals: {taps: 3, noise: {variance: {uniform: [0.001, 0.01]}}}
algorithms:
  full: {label: "LMS, μ = 0.1", adapt: {lms: {mu: 0.1}}, models: [mean_square]}
  dtras: {adapt: {lms: {mu: 0.1}}, sampling: {dtras: {gamma: 3, delta_n: 30}}, models: [step, drift]}
  wild: {adapt: {lms: {mu: 2}}}
baseline: full
record: {quantities: [msd], nodes: [roof]}
figure: {panels: [network, {y: nmsd}, {y: sampled}]}
output: {formats: [svg, tex, mat], every: 20}
