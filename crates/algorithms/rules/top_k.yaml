rules:
  top_k:
    description: The change since the last message, at its count largest taps
    parameters: {count: required, zeta: 1}
    require: [0 <= count <= M, count == floor(count), 0 < zeta <= 1]
    send: |
      change = x - message
      message = message + zeta * (top(abs(change), count) * change)
      bits = count * (64 + ceil(log2(M)))    # a value and an index
