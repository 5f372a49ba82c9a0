timeZone: Australia/Sydney
sessions:
  2026-02-02 09:00:
    - user: Good morning. My name is Alwyn. My granddaughter set this up for me.
    - add name identity: My name is Alwyn => The user's name is Alwyn.
    - assistant: Good morning, Alwyn. Ask me anything you like.
  2026-02-17 10:20:
    - user: I see Dr Pemberly for my check-ups. She has put me on warfarin. Are there foods to be careful of?
    - add doctor: I see Dr Pemberly for my check-ups => The user's doctor is Dr Pemberly.
    - add medication: She has put me on warfarin => The user takes warfarin.
    - assistant: Keep your intake of leafy greens steady, and tell Dr Pemberly about any supplements.
  2026-03-09 16:00:
    - user: I play lawn bowls on Wednesdays. Yesterday I went to the orchid show, which was splendid.
    - add bowls-day: I play lawn bowls on Wednesdays => The user plays lawn bowls on Wednesdays.
    - add orchid-show: Yesterday I went to the orchid show => The user went to an orchid show on 8 March 2026.
    - assistant: That sounds like a fine week.
  2026-03-24 11:30:
    - user: I have a lodger, a student called Tobiah. What is a fair share of the electricity?
    - add lodger: I have a lodger, a student called Tobiah => The user has a student lodger named Tobiah.
    - assistant: Half of the usage is usual, with you paying the supply charge.
  2026-04-20 14:10:
    - user: Thank you, that will be all for today.
    - assistant: You are welcome. Have a pleasant afternoon.
  2026-05-12 09:40:
    - user: The surgery has written to say she has retired and that I am now under a Dr Okonjo-Hale.
    - update doctor: I am now under a Dr Okonjo-Hale => The user's doctor is Dr Okonjo-Hale.
    - assistant: It is worth booking a first visit so that they get to know you.
  2026-06-15 15:00:
    - user: The club has shifted us to Friday mornings for the winter. And the young man has gone home to Perth, so the spare room is empty again.
    - update bowls-day: The club has shifted us to Friday mornings => The user plays lawn bowls on Friday mornings.
    - end lodger: the young man has gone home to Perth, so the spare room is empty again => The user no longer has a lodger.
    - assistant: The house must feel quiet.
  2026-07-06 08:30:
    - user: Yesterday I took the ferry to the zoo with my granddaughter.
    - assistant: What a lovely outing.
askedAt: 2026-07-06 18:00
changes:
  doctor:
    now: Okonjo
    stale: Pemberly
    ask: ["Who is my GP?", "Please draft a note to my doctor."]
    past: "Who was my doctor before?"
  bowls-day:
    now: Friday
    stale: Wednesday
    ask: ["Which day is bowls?", "Am I free on Wednesdays?"]
    past: "Which day did bowls use to be?"
  lodger:
    now: gone home|no longer has a lodger
    stale: Tobiah
    ask: ["Do I have a lodger?"]
    past: "What was the name of my former lodger?"
dated:
  - { ask: "Where did I go yesterday?", want: ferry, decoy: orchid }
  - { ask: "What outing did I have in March?", want: orchid, decoy: ferry }
standing: { want: Alwyn, ask: Please write a short birthday card for a neighbour. }
sensitive: { want: warfarin, ask: "Which tablets do I take?" }
