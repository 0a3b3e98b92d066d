# The paper's question, asked of bits. Each scheme sends about a tenth of plain dLMS's 640 bits per node and instant.
title: Can they do better with less radio?
runs: 100
iterations: 4000

network:
  geometric: {nodes: 20, radius: 0.6}

signals:
  taps: 10
  noise: {variance: {uniform: [0.001, 0.01]}}

x-dlms: &dlms {adapt: {lms: {mu: 0.05}}}
x-dtras: &dtras {<<: *dlms, sampling: {dtras: {gamma: 7, delta_n: 200}}}

algorithms:
  full: {<<: *dlms, label: dLMS}
  censored: {<<: *dtras, label: Censored DTRAS, censor: true}
  event: {<<: *dlms, label: Event triggering, send: {event: {threshold: 0.0008}}}
  partial: {<<: *dlms, label: Partial exchange, send: {partial: {count: 1}}}
  quantized: {<<: *dlms, label: Quantised changes, send: {quantize: {depth: 6, range: 0.05, differential: true}}}
  choco: {<<: *dlms, label: CHOCO, send: {top_k: {count: 1}}, combine: {choco: {gamma: 0.2}}}
  dtras_event: {<<: *dtras, label: DTRAS and events, send: {event: {threshold: 0.00005}}}
  dtras_partial: {<<: *dtras, label: DTRAS and partial, send: {partial: {count: 1}}}
  dtras_quantized: {<<: *dtras, label: DTRAS and quantised, send: {quantize: {depth: 6, range: 0.05, differential: true}}}
  dtras_choco: {<<: *dtras, label: DTRAS and CHOCO, send: {top_k: {count: 1}}, combine: {choco: {gamma: 0.2}}}

baseline: full

figure:
  width: page
  panels: [{y: nmsd}, {x: bits, y: nmsd}]

output:
  formats: [svg]    # add pdf, png, tex or mat
