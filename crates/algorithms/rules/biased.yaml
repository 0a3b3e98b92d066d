rules:
  biased:
    description: An LMS filter v, scaled by a factor from 0 to 1 that it learns, which pays at a low SNR
    parameters: {mu: required, mu_a: 0.1, memory: 0.9}
    require: [mu >= 0, mu_a >= 0, 0 <= memory < 1]
    state: {v: zeros(M), a: 4, power: 0, scale: 1}
    adapt: |
      v = v + (w - scale * v)    # what combining has added since the last sample
      y = dot(u, v)
      v = v + mu * (d - y) * u

      power = where(power > 0, memory * power + (1 - memory) * y^2, d^2)
      slope = 1 / (4 * tanh(2) * cosh(a / 2)^2)
      a = clip(a + where(power > 0, mu_a * (d - scale * y) * y * slope / power, 0), -4, 4)
      scale = (1 + tanh(a / 2) / tanh(2)) / 2    # the sigmoid of a, stretched to run from 0 to 1
      w = scale * v
