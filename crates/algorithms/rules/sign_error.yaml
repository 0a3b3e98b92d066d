rules:
  sign_error:
    description: Sign-error LMS, whose steps no impulse can lengthen
    parameters: {mu: required}
    require: [mu >= 0]
    adapt: |
      w = w + mu * sign(e) * u
