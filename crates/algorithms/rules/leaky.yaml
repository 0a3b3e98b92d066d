rules:
  leaky:
    description: Leaky LMS, which pulls every tap towards 0 in proportion to its size
    parameters: {mu: required, leak: required}
    require: [mu >= 0, leak >= 0]
    adapt: |
      w = (1 - mu * leak) * w + mu * e * u
