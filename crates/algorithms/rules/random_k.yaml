rules:
  random_k:
    description: The change since the last message, at count random taps
    parameters: {count: required, zeta: 1}
    require: [0 <= count <= M, count == floor(count), 0 < zeta <= 1]
    send: |
      change = x - message
      message = message + zeta * (top(uniform(M), count) * change)
      bits = count * (64 + ceil(log2(M)))    # a value and an index
