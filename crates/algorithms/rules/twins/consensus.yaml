rules:
  my_consensus:
    description: Add to the combined estimate the correction made at the node's old one
    strategy: |
      w = combine(w) - w + adapt(w)
