rules:
  random_partial:
    description: So many random taps at a time; a neighbour uses its own for the rest
    parameters: {count: required}
    require: [0 <= count <= M, count == floor(count)]
    send: |
      entries = top(uniform(M), count)
      message = x
      bits = count * (64 + ceil(log2(M)))    # a value and an index
