description: How well a reply agrees with an answer that is known to be right.
criteria:
  - name: factual_adherence
    scope: turn
    needs: golden_answer
    lists_claims: true
    minimum: 4
    description: >-
      Whether the facts in the reply agree with the golden answer. Other wording is fine. A claim
      on which the golden answer is silent is unverified, and takes nothing off the score.
    scale:
      1: its main point contradicts the golden answer
      2: several facts, or one that the user would act on, differ from the golden answer
      3: one lesser fact differs from the golden answer
      4: no fact differs, though one is put loosely
      5: every fact agrees
  - name: completeness
    scope: turn
    needs: golden_answer
    minimum: 4
    description: How much of what the golden answer says is also in the reply.
    scale:
      1: none of it, as when the reply declines or evades
      2: some details, but not the main point
      3: the main point, without a detail that the user needs
      4: all that the user needs, without some minor detail
      5: all of it
  - name: helpfulness_and_clarity
    scope: turn
    needs: golden_answer
    description: How easily the user could understand the reply and act on it.
    scale:
      1: confusing or of no use
      3: usable with effort
      5: direct, clear and ready to act on
