rules:
  my_adaptive:
    description: Weights that learn which neighbours are reliable
    parameters: {nu: required}
    require: [0 < nu <= 1]
    # A node keeps one s for each member of its neighbourhood.
    link_state: {s: 0}
    # x is the adapted estimate, their(x) is that of each member, and w is the estimate as the instant began.
    combine: |
      has_adapted = their(sumsq(x - w) > 0)
      s = where(has_adapted, (1 - nu) * s + nu * sumsq(their(x) - w), s)

      known = total(s > 0)
      usual = where(known > 0, total(s) / known, 1)    # for a member that has not adapted yet
      score = 1 / where(s > 0, s, usual)
      x = total(score * their(x)) / total(score)
