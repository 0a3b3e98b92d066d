rules:
  huber:
    description: LMS up to a threshold on the error, and sign-error beyond it
    parameters: {mu: required, threshold: required}
    require: [mu >= 0, threshold >= 0]
    adapt: |
      w = w + mu * clip(e, -threshold, threshold) * u
