rules:
  lmp:
    description: Least mean p-th power, which for p under 2 resists impulses
    parameters: {mu: required, p: required}
    require: [mu >= 0, p >= 1]
    adapt: |
      w = w + mu * abs(e)^(p - 1) * sign(e) * u
