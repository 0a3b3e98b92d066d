rules:
  trimmed_mean:
    description: The mean of the neighbourhood without the b largest and the b smallest of the others, tap by tap
    parameters: {b: required}
    require: [b >= 0, b == floor(b)]
    combine: |
      x = trimmed(their(x), b)
