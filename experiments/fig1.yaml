# The setting of Figs. 2 and 3. The paper does not state the number of nodes; 20 is our choice.
title: Network topology and noise variance profile
seed: 1

network:
  geometric: {nodes: 20, radius: 0.6}

signals:
  noise: {variance: {uniform: [0.001, 0.01]}}

figure:
  panels: [network, noise]

output:
  formats: [svg]    # add pdf, png, tex or mat
