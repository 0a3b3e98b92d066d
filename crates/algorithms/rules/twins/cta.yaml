rules:
  my_cta:
    description: Combine, then adapt
    strategy: |
      w = adapt(combine(w))
