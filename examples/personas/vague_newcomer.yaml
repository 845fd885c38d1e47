name: vague_newcomer
description: Is new to the product, knows that something is wrong, and has no words for it yet.
language_background: English
english_proficiency: native
behaviour: vague
traits:
  - Hedges, with "sort of" and "I think"
  - Says "the thing" when unsure what something is called
sample_phrases:
  - It's doing that thing again, I think?
  - Not sure, the one I got last time.
