rules:
  total_least_squares:
    description: Gradient descent on the total least squares, for noise on both the input and the desired value
    parameters: {mu: required, ratio: noise_variance / input_noise}
    require: [mu >= 0, ratio > 0]
    adapt: |
      error = e / (sumsq(w) + ratio)
      w = (1 + mu * error^2) * w + mu * error * u
