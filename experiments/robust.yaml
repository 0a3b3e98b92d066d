# One sample in a hundred carries an impulse some 40 dB above the ordinary noise.
title: Impulsive noise
runs: 100
iterations: 3000

network:
  geometric: {nodes: 20, radius: 0.6}

signals:
  taps: 10
  noise:
    variance: {uniform: [0.001, 0.01]}
    impulses: {probability: 0.01, variance: 50}

algorithms:
  lms:
    label: LMS
    adapt: {lms: {mu: 0.02}}
    models: [mean_square]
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

figure:
  panels: [{y: nmsd}]

output:
  formats: [svg]    # add pdf, png, tex or mat
