rules:
  bias_compensated:
    description: LMS that undoes the shrinking which noise on the input causes
    parameters: {mu: required, variance: input_noise}
    require: [mu >= 0, variance >= 0]
    adapt: |
      w = (1 + mu * variance) * w + mu * e * u
