rules:
  event:
    description: The whole estimate, when its squared distance from the last one sent passes a threshold
    parameters: {threshold: required}
    require: [threshold >= 0]
    send: |
      fires = sumsq(x - message) > threshold
      message = where(fires, x, message)
      bits = where(fires, 64 * M, 0)
