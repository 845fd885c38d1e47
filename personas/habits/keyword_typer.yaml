name: keyword_typer
description: Treats a chat as a search box, and types two or three keywords in place of a sentence.
traits:
  - Leaves out every word that can be guessed
  - Keeps names, numbers and any "not"
sample_phrases:
  - reset password
  - card not working
  - refund status?
in_all_personas: false

# Their voice with no model (--offline).
rules:
  casing: lower
  punctuation: sparse
  drop:
    [
      ^hi, ^hello, ^hey, ^hi there, ^hello there, thanks for your help$, thank you for your help$,
      please, kindly, really, actually, basically, very, currently, the, a, an, my, some, any, is,
      are, am, was, were, been, being, does, did, I, I'm, I've, it's, I am, I was, I have been,
      I've been, it is, it was, has been, have been, ^I want to, ^I need to, ^I would like to,
      ^I'd like to, ^I wish to, ^I am trying to, ^I'm trying to, ^I want to know,
      ^I would like to know, ^I'd like to know, ^I need to know, ^I was wondering, ^I am wondering,
      ^I'm wondering, ^I noticed that, ^I noticed, ^I see that, ^can you, ^could you, ^would you,
      ^will you, ^do you, ^can you tell me, ^could you tell me, ^can you please, ^could you please,
      ^can you please tell me, ^please tell me, ^tell me, ^can you help me$, ^can you help$,
      ^please help$, ^please help me$, ^can you help me with, ^is it possible to,
      ^is it possible for me to, ^is there a way to, ^is there any way to, is there, are there,
      ^there is, ^there are, ^there's, ^there was, ^could I, ^may I, do I, do you, do they, did I,
      am I, was I, ^am I able to, for me$, it, that, me, you, your, also, still, even, yet, getting,
      to me, able to, seem to, seems to, seems, ^it seems, ^it looks like, ^I just, ^so, ^I have a,
      ^I have an, there is, there are, will I, would I, can I, will my, will it, would it,
    ]
  abbreviations:
    ^how do I: how to
    ^how can I: how to
    ^how would I: how to
    ^where do I: where to
    ^where can I: where to
    ^what do I do: what to do
    ^what should I do: what to do
    ^what can I do: what to do
    ^what's the: ""
    ^what is the: ""
    ^what are the: ""
    ^where's: where
    ^I would like: want
    ^I'd like: want
    isn't: not
    aren't: not
    wasn't: not
    has not: not
    have not: not
    I haven't: not
    do not have: "no"
    can not: cant
    will not: wont
    do not: dont
    did not: didnt
    does not: doesnt
  keep:
    [
      a few, a lot, a while, not really, not very, I did$, I am$, it is$, it was$, it$, that$, me$,
      you$, do$, not getting, not able to, can I$, by me, need you, want you, like you,
      tell me if, know if,
    ]
