name: indian_english
description: >-
  A professional in India who has used English at school and at work all their life. They write
  to a company in the formal register of Indian business English: courteous, precise and thorough.
language_background: Indian English, alongside Hindi and a regional language
english_proficiency: fluent
traits:
  - Is formal and courteous, and frames requests with "kindly" or "request you to"
  - Uses standard Indian English words such as "revert", "prepone", "doubt" and "the same"
  - Often uses the progressive, as in "I am facing an issue"
  - Never spells out an accent
sample_phrases:
  - Dear team, I am unable to login to my account. Kindly do the needful.
  - The amount has been debited twice. Request you to check and revert at the earliest.
  - I have a doubt regarding my bill. Please clarify the same.

# Their voice with no model (--offline).
rules:
  swap_rate: 75%
  swaps:
    hi: hello
    hey: hello
    please help: kindly help
    please tell me: kindly let me know
    please check: kindly check
    please send: kindly send
    please cancel: kindly cancel
    thanks: [thanks a lot, many thanks]
    can you: [can you kindly, could you kindly]
    can you please: could you kindly
    could you please: could you kindly
    I want: I require
    I want to: [I wish to, I would like to]
    I need: [I require, I am in need of]
    I need to: [I have to, I am required to]
    I can't: [I am unable to, I am not able to]
    I cannot: [I am unable to, I am not able to]
    I couldn't: I was not able to
    I forgot: I have forgotten
    I lost: [I have lost, I have misplaced]
    I don't understand: I am not able to understand
    I don't see: I am not able to see
    I didn't get: I have not received
    I have a problem: I am facing an issue
    I'm having trouble: I am facing difficulty
    I am having trouble: I am facing difficulty
    I have a question: [I have a doubt, I have a query]
    how do I: [what is the procedure to, how to]
    how can I: [what is the process to, how should I]
    how long does it take: how much time does it take
    how long will it take: how much time will it take
    tell me: [let me know, advise me]
    let me know: [intimate me, inform me]
    get back to me: revert
    help me with: [assist me with, guide me with]
    fix: [rectify, resolve]
    question: [query, doubt]
    problem: issue
    about my: regarding my
    about the: regarding the
    as soon as possible: at the earliest
    right away: at the earliest
    urgently: on priority
    move up: prepone
    bring forward: prepone
    log in: login
    log into: login to
    sign in: login
    email: mail
    email address: [mail ID, email ID]
    username: user ID
    phone: mobile
    cell phone: mobile
    verification code: OTP
    an update: the status
    fee: charge
    fees: charges
    charged: [debited, billed]
    taken from: deducted from
    taken out of: debited from
    my money: my amount
    the money: the amount
    top up: recharge
    top-up: recharge
    showing up: reflecting
    show up: reflect
    showing: reflecting
    hasn't arrived: has not reached
    checking account: current account
    declined: rejected
    cancel my subscription: discontinue my subscription
    delete my account: close my account
    verify my identity: complete my KYC
    identity verification: KYC
    proof of identity: ID proof
    proof of address: address proof
    package: [parcel, courier]
    invoice: bill
    zip code: PIN code
    out of town: out of station
    abroad: outside the country
    wrong: incorrect
  padding:
    rate: 75%
    before:
      - Dear team,
      - Dear Sir/Madam,
      - Hello team,
      - Greetings of the day.
      - Good morning.
      - Hello, I have a query.
    after:
      - Kindly do the needful.
      - Please revert at the earliest.
      - Request you to look into the same.
      - Thanks in advance.
      - Kindly advise.
      - Thanks and regards.
