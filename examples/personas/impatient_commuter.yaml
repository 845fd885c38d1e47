name: impatient_commuter
description: Is typing between two trains, has dealt with this company before, and wants it done now.
language_background: English
english_proficiency: native
behaviour: impatient
traits:
  - Writes short, blunt messages with no greeting
  - Makes the odd typo
sample_phrases:
  - Card's not working. Fix it.
  - I already told you that.
rules:
  typos: 10%
  swaps:
    I would like to: I need to
    I'd like to: I need to
    I want to: I need to
  padding:
    before: ["Look,", Quick one.]
    after: [I'm in a hurry., Keep it short., Quickly please.]
