rules:
  qsgd:
    description: The change since the last message, as its norm and a randomly rounded share of that at each tap
    parameters: {levels: required, zeta: 1}
    require: [levels >= 1, levels == floor(levels), 0 < zeta <= 1]
    send: |
      change = x - message
      size = norm(change)
      level = floor(where(size > 0, levels / size, 0) * abs(change) + uniform(M))
      message = message + zeta * size / levels * (sign(change) * level)
      bits = 64 + M * ceil(log2(2 * levels + 1))    # the norm, and a signed level for each tap
