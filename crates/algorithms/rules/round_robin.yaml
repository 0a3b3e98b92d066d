rules:
  round_robin:
    description: Sampling in turn, once in each period
    parameters: {period: V}
    require: [period >= 1, period == floor(period)]
    sample: |
      sampled = mod(n - k, period) == 0
