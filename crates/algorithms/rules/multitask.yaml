rules:
  multitask:
    description: LMS with a pull towards the neighbours in other clusters; combine with within_clusters
    parameters: {mu: required, eta: required}
    require: [mu >= 0, eta >= 0]
    adapt: |
      apart = their(cluster) != cluster
      pull = mu * eta / max(total(apart), 1)
      w = (1 - pull * total(apart)) * w + total(pull * apart * their(w)) + mu * e * u
