rules:
  ipnlms:
    description: Improved proportionate NLMS, which moves large taps faster
    parameters: {mu: required, alpha: 0, epsilon: 1e-6}
    require: [mu >= 0, -1 <= alpha < 1, epsilon > 0]
    adapt: |
      share = (1 - alpha) / (2 * M) + (1 + alpha) * abs(w) / (2 * sum(abs(w)) + epsilon)
      direction = share * u
      w = w + mu * e * direction / (dot(u, direction) + epsilon)
