rules:
  actc:
    description: Adapt, compress, then combine the messages, the node's own too; use it with a compressor
    combine: |
      x = mix(message)
