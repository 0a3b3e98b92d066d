rules:
  exact_diffusion:
    description: Diffusion that has no bias where nodes learn different systems
    state: {previous: w}
    strategy: |
      psi = adapt(w)
      phi = psi + w - previous
      previous = psi
      w = (phi + combine(phi)) / 2
