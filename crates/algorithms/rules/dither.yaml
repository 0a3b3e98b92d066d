rules:
  dither:
    description: The same with random rounding, which has no bias
    parameters: {depth: required, range: required, differential: false, zeta: 1}
    require: [2 <= depth <= 53, depth == floor(depth), range > 0, 0 < zeta <= 1, differential == 1 or (differential == 0 and zeta == 1)]
    send: |
      highest = 2^(depth - 1) - 1    # the levels run from -highest to highest
      scale = highest / range
      base = differential * message
      level = clip(floor(scale * x - scale * base + uniform(M)), -highest, highest)
      message = base + zeta / scale * level
      bits = depth * M
