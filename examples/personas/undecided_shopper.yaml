name: undecided_shopper
description: Is friendly, thinks aloud, and weighs every option more than once.
language_background: English
english_proficiency: fluent
behaviour: changes their mind
traits:
  - Corrects themselves with "actually" and "wait"
sample_phrases:
  - Wait, would an exchange be quicker?
  - Actually no, let's do what I said at first.
