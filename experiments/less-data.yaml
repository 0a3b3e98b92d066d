# Does DTRAS gain from using less data, or from adapting more slowly once it has converged? Each rival also starts
# fast and then slows down. The schedules are told when DTRAS switches and how far it slows: μp = 0.1 × 0.022.
title: Less data, or just a smaller step?
runs: 200
iterations: 4000

network:
  geometric: {nodes: 20, radius: 0.6}

signals:
  taps: 10
  noise: {variance: {uniform: [0.001, 0.01]}}

algorithms:
  full:
    label: dLMS
    adapt: {lms: {mu: 0.1}}
  dtras:
    label: DTRAS
    adapt: {lms: {mu: 0.1}}
    sampling: &dtras {dtras: {gamma: 25, delta_n: 100}}
  censored:
    label: DTRAS, censored
    adapt: {lms: {mu: 0.1}}
    sampling: *dtras
    censor: true
  scheduled_sampling:
    label: Scheduled sampling
    adapt: {lms: {mu: 0.1}}
    sampling: {random: {p: {schedule: [{from: 1, value: 1}, {from: 154, value: 0.022}]}}}
  scheduled_step:
    label: Scheduled step
    adapt: {lms: {mu: {schedule: [{from: 1, value: 0.1}, {from: 154, value: 0.0022}]}}}
  variable_step:
    label: Variable step
    adapt: {variable_step: {min: 0.0022, max: 0.1, memory: 0.97, gain: 0.01}}

baseline: dtras

figure:
  width: page
  panels:
    - {y: nmsd, y_range: [-56, -28]}
    - {x: samples, y: nmsd, x_scale: log, x_range: [100, 4000], y_range: [-56, -28]}
    - {x: transmissions, y: nmsd, x_scale: log, x_range: [100, 4000], y_range: [-56, -28]}

output:
  formats: [svg]    # add pdf, png, tex or mat
