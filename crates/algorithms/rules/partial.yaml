rules:
  partial:
    description: So many taps at a time, in turn; a neighbour uses its own for the rest
    parameters: {count: required}
    require: [0 <= count <= M, count == floor(count)]
    # Each tap's place in the queue. Neighbours know it too, so no index is sent.
    state:
      place: mod(tap - 1 - (k - 1) * count, M)
    send: |
      entries = place < count
      place = place + M * entries - count * ones(M)
      message = x
      bits = 64 * count
