rules:
  my_atc:
    description: Adapt, then combine
    strategy: |
      w = combine(adapt(w))
