rules:
  gradient_tracking:
    description: Each node tracks the mean of all corrections, and steps by that; it sends two vectors
    state: {tracked: zeros(M), previous: zeros(M)}
    strategy: |
      correction = adapt(w) - w
      tracked = combine(tracked) + correction - previous
      previous = correction
      w = combine(w + tracked)
