title: Three rules of our own
iterations: 4000

network:
  geometric: {nodes: 20, radius: 0.6}

signals:
  taps: 10
  noise: {variance: {uniform: [0.001, 0.01]}}

algorithms:
  plain:
    adapt: &lms {lms: {mu: 0.04}}
  momentum:
    adapt: {momentum: {mu: 0.02, beta: 0.5}}
  backoff:
    adapt: *lms
    sampling: {backoff: {bound: 0.2, longest: 32}}
  similarity:
    adapt: *lms
    combine: {similarity: {width: 0.3}}

baseline: plain
