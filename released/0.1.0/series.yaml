network: {edges: links.csv}
signals: {taps: 2, recorded: {series: series.csv}}
algorithms:
  a: {adapt: {nlms: {mu: 0.1}}}
output: {formats: [svg], every: 10}
