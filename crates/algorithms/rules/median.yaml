rules:
  median:
    description: The median of the neighbourhood, tap by tap, which a minority cannot move far
    combine: |
      x = median(their(x))
