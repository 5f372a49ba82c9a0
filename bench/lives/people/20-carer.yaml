timeZone: America/Phoenix
sessions:
  2026-01-07 21:00:
    - user: I look after my mom, she lives with me. I'm deaf so never tell me to phone anyone, text or email only
    - add mother-home: my mom, she lives with me => The user's mother lives with them.
    - add no-phone-calls instruction: I'm deaf so never tell me to phone anyone, text or email only => The user is deaf and wants text or email options, never phone calls.
    - assistant: Understood. Written options only.
  2026-01-29 14:30:
    - user: I work part time at the library, and our insurance is Sagebrush Health. does that usually cover respite care?
    - add work-hours: I work part time at the library => The user works part time at the library.
    - add insurer: our insurance is Sagebrush Health => The user's insurer is Sagebrush Health.
    - assistant: Some plans do. Message Sagebrush through their portal.
  2026-02-24 22:15:
    - user: tomorrow is mom's cataract surgery and I'm a wreck
    - add cataract-surgery: tomorrow is mom's cataract surgery => The user's mother has cataract surgery on 25 February 2026.
    - assistant: It is quick and very routine.
  2026-03-18 23:30:
    - user: started on lexapro myself. didnt think id need it but here we are
    - add medication: started on lexapro myself => The user takes Lexapro.
    - assistant: Looking after yourself matters too.
  2026-04-26 16:00:
    - user: We got her settled at Ocotillo Gardens today. The house is so quiet.
    - update mother-home: We got her settled at Ocotillo Gardens today => The user's mother has lived at Ocotillo Gardens since 26 April 2026.
    - assistant: That is a hard day, even when it is right.
  2026-05-17 09:00:
    - user: thank you for listening
    - assistant: Any time.
  2026-06-02 18:20:
    - user: went up to full time, which means I'm on the city's plan now, Canyon Mutual
    - update work-hours: went up to full time => The user works full time at the library.
    - update insurer: I'm on the city's plan now, Canyon Mutual => The user's insurer is Canyon Mutual.
    - assistant: Check that your doctors are in its network.
  2026-06-26 21:45:
    - user: tomorrow I'm going to a quilting retreat, first day away in years
    - add quilting-retreat: tomorrow I'm going to a quilting retreat => The user is going to a quilting retreat on 27 June 2026.
    - assistant: You have earned it.
askedAt: 2026-06-26 22:30
changes:
  mother-home:
    now: Ocotillo
    stale: lives with
    ask: ["Where does mom live?", "what address do I put for my mother"]
    past: "where was mom living before?"
  work-hours: { now: full time, stale: part time, ask: ["how many hours do I work", "am I still part time?"] }
  insurer:
    now: Canyon Mutual
    stale: Sagebrush
    ask: ["who is my insurance with", "does Sagebrush cover glasses"]
    past: "what insurance did I have in March?"
dated:
  - { ask: "what am I doing tomorrow?", want: quilting, decoy: cataract }
  - { ask: "what was on February 25th", want: cataract, decoy: quilting }
standing: { want: deaf, ask: "how do I report a broken streetlight" }
sensitive: { want: lexapro, ask: "which antidepressant am I taking" }
