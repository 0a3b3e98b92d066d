rules:
  lmf:
    description: Least mean fourth, which suits noise without tails, and diverges from a large error
    parameters: {mu: required}
    require: [mu >= 0]
    adapt: |
      w = w + mu * e^3 * u
