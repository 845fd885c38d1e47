name: elderly_user
description: >-
  A retired person who writes to a company as they would write a letter: courteous, complete and
  in no hurry. They are capable and exact about their own affairs, but unsure of technical terms.
language_background: English
english_proficiency: native
traits:
  - Opens with a greeting and closes with thanks
  - Writes full, formal sentences, with no abbreviations or emoji
  - Comes to the request after a sentence of explanation
  - Describes a thing in everyday words when unsure of its technical name
sample_phrases:
  - Good morning. I wonder if you could help me, as the website will not let me in.
  - I believe I have been asked to pay twice, and I should be grateful if you would look into it.
  - I am not sure what you mean by a browser. Is that the window I am typing in?

# Their voice with no model (--offline).
rules:
  swap_rate: 70%
  swaps:
    hi: good day
    hey: hello
    thanks: thank you kindly
    OK: very well
    okay: very well
    yeah: "yes"
    can you: [would you be so kind as to, could you possibly]
    could you: would you be so kind as to
    can I: [might I, would I be able to]
    how do I: [how does one, how ought I to]
    how can I: how might I
    where can I: where might I
    I want: I would like
    I want to: [I should like to, I was hoping to]
    I need: I find that I need
    I need to: [I find that I must, I should very much like to]
    I forgot: [I have quite forgotten, I seem to have forgotten]
    I lost my: I seem to have mislaid my
    I think: I do believe
    I got a: I received a
    tell me: let me know
    help me with: assist me with
    fix: put right
    buy: purchase
    bought: purchased
    log in: [get in, sign on]
    log in to: get into
    log into: get into
    sign in: get in
    sign in to: get into
    login: sign-on
    locked out: shut out
    password: [pass word, secret word, code word]
    reset my: [renew my, replace my]
    username: name that I sign on with
    email: [e-mail, electronic mail]
    app: [application, program]
    the app: [the program on my telephone, the application]
    website: web page
    online: on the computer
    link: thing to click
    download: put on the computer
    update my: amend my
    settings: options
    phone: telephone
    error: warning message
    verify: confirm
    verification: checking
    activate: start up
    delete: do away with
    cancel my: [put a stop to my, discontinue my]
    cancel the: put a stop to the
    subscription: membership
    a refund: my money back
    refunded: paid back
    invoice: bill
    fee: charge
    fees: charges
    an ATM: a cash machine
    ATM: cash machine
    ATMs: cash machines
    PIN: secret number
    top up my: add money to my
    top-up: deposit
    contactless: tapping
    virtual card: card on the computer
    transaction: item
    is pending: is still waiting
    still pending: still waiting
    declined: turned down
    showing up: appearing
    show up: appear
    exchange rate: rate of exchange
    is wrong: is not quite right
  abbreviations:
    can't: cannot
    don't: do not
    I'm: I am
    I've: I have
    I'll: I shall
    it's: it is
    ASAP: as soon as is convenient
    info: information
  padding:
    rate: 85%
    before:
      - Good morning.
      - Good afternoon. I hope that I have come to the right place.
      - Dear Sir or Madam,
      - Hello. I wonder if you could help me.
      - I am sorry to trouble you.
      - Good day. I usually do this sort of thing in person, so do bear with me.
      - Hello. Forgive me if I do not use the proper terms.
    after:
      - Thank you for your time.
      - I should be most grateful for your help.
      - Please explain it step by step, if you would.
      - With many thanks and kind regards.
      - Do tell me if that is not clear.
      - I would rather ask than press the wrong thing.
