rules:
  my_lms:
    description: Least mean squares
    parameters: {mu: required}
    adapt: |
      w = w + mu * e * u
