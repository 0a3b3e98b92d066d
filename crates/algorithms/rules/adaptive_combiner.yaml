rules:
  adaptive_combiner:
    description: Weights that descend the variance of the combined estimate, and stay positive
    parameters: {alpha: required, epsilon: 1e-12}
    require: [0 < alpha < 1, epsilon > 0]
    link_state: {weight: 1 / degree, last: zeros(M)}
    combine: |
      change = their(x) - last
      last = their(x)
      slope = dot(change, total(up * weight * change))
      slope = up * (slope - total(up * slope) / total(up))    # over the links that are up, so the sum stays 1
      weight = weight - slope * (alpha * least(weight) / (most(abs(slope)) + epsilon))
      x = total(weight * their(x))
