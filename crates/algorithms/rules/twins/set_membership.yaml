rules:
  my_set_membership:
    description: Set-membership NLMS, which updates only when the error passes a bound
    parameters: {bound: required, epsilon: 1e-6}
    require: [bound >= 0, epsilon >= 0]
    adapt: |
      beyond = e - clip(e, -bound, bound)    # mu * e, with mu = max(0, 1 - bound / abs(e))
      energy = epsilon + sumsq(u)
      w = where(beyond != 0, w + where(energy > 0, beyond / energy, 0) * u, w)
