rules:
  variable_step:
    description: LMS with a step size that follows the error power
    parameters: {min: required, max: required, memory: required, gain: required}
    require: [min >= 0, max >= min, 0 <= memory <= 1, gain >= 0]
    state: {step_size: max}
    adapt: |
      w = w + step_size * e * u
      step_size = clip(memory * step_size + gain * e^2, min, max)
