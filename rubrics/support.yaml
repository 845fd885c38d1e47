# Used by features/judged/quality.feature: Then the rubric "support" should score at least 0.8
description: What a good support conversation looks like.
criteria:
  - name: next_step
    description: The agent leaves the user knowing exactly what to do or expect next.
    weight: 2
    scale:
      1: no next step
      3: a next step, but vague about where or when
      5: a next step that the user can take at once

  - name: tone
    description: How the agent treats the user.
    scope: turn
    labels:
      rude: 0
      curt: 0.5
      courteous: 1
    minimum: 0.5

  # A name alone stands for a built-in metric.
  - name: relevance
