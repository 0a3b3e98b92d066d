rules:
  correntropy:
    description: Maximum correntropy, which ignores errors far beyond its kernel width
    parameters: {mu: required, width: required}
    require: [mu >= 0, width > 1e-100]
    adapt: |
      step = exp(log(mu) - e^2 * (0.5 / width^2))    # mu times the kernel, for one multiplication less
      w = w + step * e * u
