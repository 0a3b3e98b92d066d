rules:
  negating_attack:
    description: For an attack, the estimate with its sign changed
    parameters: {gain: 1}
    send: |
      message = -gain * x
