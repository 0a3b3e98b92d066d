# Noise with outliers. With impulses, one sample in a hundred is some 40 dB above the ordinary noise.
# α-stable noise has no finite variance, and its tails grow as α falls.
title: Impulsive noise
runs: 100
iterations: 3000

network:
  geometric: {nodes: 20, radius: 0.6}

signals:
  taps: 10

algorithms:
  lms:
    label: LMS
    adapt: {lms: {mu: 0.02}}
  sign_error:
    label: Sign-error
    adapt: {sign_error: {mu: 0.005}}
  correntropy:
    label: Correntropy
    adapt: {correntropy: {mu: 0.02, width: 1}}
  dtras:
    label: DTRAS with LMS
    adapt: {lms: {mu: 0.02}}
    sampling: &dtras {dtras: {gamma: 25, delta_n: 500}}
  dtras_correntropy:
    label: DTRAS with correntropy
    adapt: {correntropy: {mu: 0.02, width: 1}}
    sampling: *dtras

baseline: lms

sweep:
  - signals.noise:
      - {variance: {uniform: [0.001, 0.01]}, impulses: {probability: 0.01, variance: 50}}
      - {stable: {alpha: 1.8, scale: 0.05}}
      - {stable: {alpha: 1.2, scale: 0.05}}

figure:
  width: page
  panels:
    - {y: nmsd, point: 1, y_label: 'NMSD (dB), impulses'}
    - {y: nmsd, point: 2, y_label: 'NMSD (dB), α = 1.8'}
    - {y: nmsd, point: 3, y_label: 'NMSD (dB), α = 1.2'}

output:
  formats: [svg]    # add pdf, png, tex or mat
