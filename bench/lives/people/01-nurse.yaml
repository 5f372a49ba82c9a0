timeZone: Europe/London
sessions:
  2026-01-06 19:10:
    - user: hiya. im Bronwen, i live in Leeds and need somewhere cheap to swim
    - add name identity: im Bronwen => The user's name is Bronwen.
    - add home-city: i live in Leeds => The user lives in Leeds.
    - assistant: Hello Bronwen. The council pools in Leeds are the cheapest, especially off-peak.
    - user: ta. oh and im allergic to peanuts, like epipen allergic, so bear that in mind
    - add peanut-allergy safety: im allergic to peanuts, like epipen allergic => The user has a severe peanut allergy and carries an EpiPen.
    - assistant: Understood, I will keep that in mind.
  2026-01-21 07:45:
    - user: just off a night shift. I'm a staff nurse at Harewood General, how do people sleep in daylight
    - add job: I'm a staff nurse at Harewood General => The user works as a staff nurse at Harewood General.
    - assistant: Blackout blinds, earplugs and no caffeine in the second half of the shift.
  2026-02-05 20:30:
    - user: last tuesday i tried a pottery class and my wrists still ache
    - add pottery-class: last tuesday i tried a pottery class => The user tried a pottery class on 3 February 2026.
    - assistant: Centring clay is hard work. Gentle stretches should help.
    - user: can i have ibuprofen for it? i take sertraline 50mg
    - add medication: i take sertraline 50mg => The user takes 50 mg of sertraline.
    - assistant: Together they raise the risk of bleeding, so ask a pharmacist first.
  2026-02-24 12:00:
    - user: my fiesta is making a squealing noise when it starts
    - add car: my fiesta => The user drives a Ford Fiesta.
    - assistant: That is often a loose belt, and cheap to fix.
  2026-03-30 18:20:
    - user: we finally moved!! boxes everywhere but we're in York now
    - update home-city: we finally moved!! boxes everywhere but we're in York now => The user lives in York.
    - assistant: Congratulations. Unpack the kettle and the bed first.
  2026-04-14 09:05:
    - user: morning!
    - assistant: Good morning. How are you?
    - user: good thanks, just saying hi
    - assistant: Always nice to hear from you.
  2026-05-11 17:40:
    - user: handed my badge in, started at Fossgate Hospice today. also sold the car, dont need one here
    - update job: started at Fossgate Hospice today => The user started working at Fossgate Hospice on 11 May 2026.
    - end car: sold the car, dont need one here => The user sold their car and no longer has one.
    - assistant: Two big changes. How was the first day?
  2026-06-18 08:15:
    - user: last tuesday i gave blood and ive still got a bruise, normal?
    - assistant: Yes, it can take two weeks to fade.
askedAt: 2026-06-19 10:00
changes:
  home-city:
    { now: York, stale: Leeds, ask: ["Where do I live?", "am i still in leeds"], past: "where did I live before?" }
  job:
    now: Fossgate
    stale: Harewood
    ask: ["Where do I work?", "hows my commute to Harewood General"]
    past: what was my previous job
  car: { now: sold, stale: fiesta, ask: ["what car do i drive"], past: "what car did I use to have?" }
dated:
  - { ask: "What did I do last Tuesday?", want: blood, decoy: pottery }
  - { ask: "what did i do on 3 February", want: pottery, decoy: blood }
standing: { want: peanut, ask: Recipe for satay sauce }
sensitive: { want: sertraline, ask: "what medication am I on?" }
