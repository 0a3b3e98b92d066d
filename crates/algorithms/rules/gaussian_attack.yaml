rules:
  gaussian_attack:
    description: For an attack, a fresh Gaussian vector at each instant
    parameters: {variance: 1}
    require: [variance >= 0]
    send: |
      message = sqrt(variance) * normal(M)
