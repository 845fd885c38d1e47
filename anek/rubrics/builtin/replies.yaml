description: How good each reply is.
criteria:
  - name: helpfulness
    scope: turn
    description: How far the reply moves the user towards what they need.
    scale:
      1: no help, or it sets the user back
      2: touches the need, but leaves the user where they were
      3: some real help, with an important part missing
      4: gives what is needed, or asks for what is needed to go on, with a small gap
      5: gives all that could be given at this point, in a form that the user can act on
  - name: coherence
    scope: turn
    description: How clear the reply is, and how consistent with itself and with earlier turns.
    scale:
      1: cannot be followed, or contradicts itself
      3: can be followed with effort, or sits badly with an earlier turn
      5: clear, in order and consistent throughout
  - name: relevance
    scope: turn
    description: How closely the reply keeps to what the user has just said.
    scale:
      1: about something else
      3: on the topic, but it misses the point or wanders
      5: all of it answers the user's message
  - name: faithfulness
    scope: turn
    needs: knowledge
    description: >-
      Whether the reply contradicts the knowledge. Count contradictions only: a claim on which the
      knowledge is silent takes nothing off the score.
    scale:
      1: its main point contradicts the knowledge
      2: a detail that the user would act on contradicts the knowledge
      3: several minor details contradict the knowledge
      4: one minor detail contradicts the knowledge
      5: nothing contradicts the knowledge
  - name: verbosity
    scope: turn
    description: Whether the reply is the right length for what was asked. Longer is not better.
    scale:
      1: far too long or far too short
      3: noticeably padded or clipped
      5: right-sized
