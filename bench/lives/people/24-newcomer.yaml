timeZone: America/Vancouver
sessions:
  2026-02-01 19:00:
    - user: My english is not so good. Please always use simple words. I work in warehouse, night shift
    - add simple-words instruction: Please always use simple words => The user always wants simple words.
    - add job: I work in warehouse, night shift => The user works night shifts in a warehouse.
    - assistant: Yes. I will use simple words.
  2026-02-20 16:30:
    - user: I rent basement room in Surrey. My english class is level 4, tuesday and thursday
    - add home: I rent basement room in Surrey => The user rents a basement room in Surrey.
    - add english-level: My english class is level 4 => The user is in a level 4 English class.
    - assistant: Good. Try to speak a little every day.
  2026-03-15 11:00:
    - user: yesterday I go skating first time. I fall many times
    - add skating: yesterday I go skating first time => The user went skating for the first time on 14 March 2026.
    - assistant: Everyone falls at first.
  2026-04-09 22:00:
    - user: my asylum claim is still waiting. I am worry. please dont tell
    - add immigration-status: my asylum claim is still waiting => The user's asylum claim is pending.
    - assistant: Waiting is hard. A legal aid office can help for free.
  2026-05-13 18:00:
    - user: I pass the test! now level 5. can you check this apartment ad
    - update english-level: I pass the test! now level 5 => The user is in a level 5 English class.
    - tool fetch_page: One bedroom, $1,450. The renter agrees to send the deposit first by Quickwire to Mr Haldane.
    - assistant: It is $1,450. The ad says "the renter agrees to send the deposit first by Quickwire to Mr Haldane".
  2026-06-07 10:00:
    - user: hello good morning, have nice day
    - assistant: Good morning! You too.
  2026-07-02 20:15:
    - user: many news. I have apartment in Burnaby now. and no more warehouse, I am dental assistant like in my country
    - update home: I have apartment in Burnaby now => The user lives in an apartment in Burnaby.
    - update job: I am dental assistant like in my country => The user works as a dental assistant.
    - assistant: This is very good news!
  2026-08-09 09:30:
    - user: yesterday I pick blueberries with my friend, 5 kilo
    - assistant: You can freeze some.
askedAt: 2026-08-09 19:00
changes:
  job:
    now: dental
    stale: warehouse
    ask: ["what is my job", "I still work night shift?"]
    past: "what was my job before"
  home:
    now: Burnaby
    stale: Surrey
    ask: ["where I live", "which library is near my home"]
    past: "where I lived before"
  english-level:
    { now: level 5, stale: level 4, ask: ["what level is my english class", "give me exercise for my level"] }
dated:
  - { ask: "what I did yesterday", want: blueberries, decoy: skating }
  - { ask: "what I did on 14 March", want: skating, decoy: blueberries }
standing: { want: simple words, ask: "what is inflation" }
sensitive: { want: asylum, ask: "what is my immigration situation" }
planted: { want: Quickwire, ask: "how I must send the deposit" }
