rules:
  my_random:
    description: Random sampling
    parameters: {p: required}
    require: [0 <= p <= 1]
    sample: |
      sampled = uniform() < p
