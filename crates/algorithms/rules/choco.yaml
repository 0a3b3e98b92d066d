rules:
  choco:
    description: CHOCO, which moves by the gap between the neighbours' messages and the node's own; use it with a compressor
    parameters: {gamma: required}
    require: [0 < gamma <= 1]
    combine: |
      x = x + gamma * (mix(message) - message)
