rules:
  partial:
    description: So many taps at a time, in turn; a neighbour uses its own for the rest
    parameters: {count: required}
    require: [0 <= count <= M, count == floor(count)]
    send: |
      # The turn goes on after the tap last, and wraps around. Neighbours know it, so no index is sent.
      last = mod((n + k - 2) * count, M)
      gap = abs(tap - (last + (count + 1) / 2))
      entries = min(gap, abs(gap - M)) < count / 2
      message = x
      bits = 64 * count
