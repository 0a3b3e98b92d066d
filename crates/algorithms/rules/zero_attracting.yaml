rules:
  zero_attracting:
    description: Zero-attracting LMS, for sparse systems
    parameters: {mu: required, rho: required}
    require: [mu >= 0, rho >= 0]
    adapt: |
      w = w - rho * sign(w) + mu * e * u
