# The control. Its scripted lines are sent as written, and every other persona is measured against it.
name: neutral_baseline
description: Writes short, clear messages in standard English.
language_background: English
english_proficiency: native
traits:
  - Says what they need in a sentence or two
  - Uses ordinary spelling and punctuation
  - Is polite, without small talk
sample_phrases:
  - I forgot my password. How do I reset it?
  - Why was I charged twice?
  - Thanks, that worked.
