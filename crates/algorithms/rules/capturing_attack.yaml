rules:
  capturing_attack:
    description: For an attack, each listener's own estimate, moved a small step towards a vector with target at every tap
    parameters: {step: required, target: required}
    send: |
      message = their(w) + step * (target - their(w))
