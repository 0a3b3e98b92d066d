rules:
  my_nlms:
    description: Normalised LMS
    # An algorithm must give mu, and may give epsilon: `adapt: {my_nlms: {mu: 0.5}}`.
    parameters: {mu: required, epsilon: 1e-6}
    require: [mu >= 0, epsilon > 0]
    # This runs at each sampled node. u is its regressor, e = d - dot(u, w) its error, and w becomes the adapted estimate.
    adapt: |
      w = w + mu * e * u / (epsilon + dot(u, u))
