rules:
  my_dtras:
    description: DTRAS with known noise variances, eqs. (6) to (11) of the paper
    # Use it as `sampling: {my_dtras: {gamma: 25, delta_n: 100}}`.
    parameters: {gamma: required, delta_n: required}
    require: [gamma > 1, delta_n >= 1]
    # Each node keeps these from instant to instant. `held` is the squared error of its latest sample.
    state: {alpha: 4, held: 0}
    # This runs first at each instant: eq. (7).
    sample: |
      sampled = alpha >= 0
    # This runs last. mix(x) is the neighbourhood's weighted mean of x. What depends only on the parameters and the
    # noise is worked out once, and costs nothing.
    learn: |
      held = where(sampled, e^2, held)
      noise = mix(noise_variance)                                    # eq. (9)

      steepest = 1 / (4 * tanh(2))                                   # the slope of eq. (6) at 0
      flattest = steepest / cosh(2)^2                                # and at 4
      growth = (steepest / flattest)^(1 / delta_n) - 1
      step = 4 * growth / ((gamma - 1) * noise * (steepest - flattest))    # eq. (11)

      drive = mix(held) - gamma * noise * sampled
      alpha = clip(alpha + step * steepest * drive / cosh(alpha / 2)^2, -4, 4)    # eq. (10)
