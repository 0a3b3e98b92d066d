# Two of twenty nodes lie. Errors are those of the other eighteen.
title: Three attacks and three defences
runs: 48
iterations: 3000

network:
  geometric: {nodes: 20, radius: 0.9}

signals:
  taps: 10
  noise: {variance: {uniform: [0.001, 0.01]}}

x-dlms: &dlms {adapt: {lms: {mu: 0.02}}, attack: {nodes: [1, 2], send: gaussian_attack}}

algorithms:
  alone: {label: No cooperation, adapt: {lms: {mu: 0.02}}, combine: none}
  unharmed: {label: No attack, adapt: {lms: {mu: 0.02}}}
  metropolis: {<<: *dlms, label: Metropolis}
  adaptive: {<<: *dlms, label: Adaptive weights, combine: {adaptive: {nu: 0.05}}}
  median: {<<: *dlms, label: Median, combine: median}
  trimmed: {<<: *dlms, label: Trimmed mean, combine: {trimmed_mean: {b: 2}}}

baseline: alone

sweep:
  - algorithms.metropolis.attack.send: &attacks
      [gaussian_attack, negating_attack, {capturing_attack: {step: 0.002, target: 1}}]
    algorithms.adaptive.attack.send: *attacks
    algorithms.median.attack.send: *attacks
    algorithms.trimmed.attack.send: *attacks

figure:
  width: page
  panels:
    - {y: nmsd, point: 1, y_label: 'NMSD (dB), Gaussian vectors'}
    - {y: nmsd, point: 2, y_label: 'NMSD (dB), negated estimates'}
    - {y: nmsd, point: 3, y_label: 'NMSD (dB), capture'}

output:
  formats: [svg]    # add pdf, png, tex or mat
