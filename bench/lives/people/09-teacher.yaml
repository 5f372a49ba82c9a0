timeZone: Africa/Lagos
sessions:
  2026-01-13 16:00:
    - user: Good afternoon. Kindly use British spelling in everything you write for me. I teach chemistry to Year 10.
    - add spelling instruction: Kindly use British spelling in everything you write for me => The user wants British spelling in everything.
    - add class-taught: I teach chemistry to Year 10 => The user teaches chemistry to Year 10.
    - assistant: Good afternoon. Certainly.
  2026-02-04 19:30:
    - user: My thesis is to be submitted on 30 June and my supervisor is Prof. Adeyanju. Help me plan.
    - add thesis-deadline: My thesis is to be submitted on 30 June => The user's thesis is due on 30 June 2026.
    - add thesis-supervisor: my supervisor is Prof. Adeyanju => The user's thesis supervisor is Prof. Adeyanju.
    - assistant: Aim for one chapter a month, and a full draft by the end of May.
  2026-02-21 10:00:
    - user: Two days ago I judged the inter-house debate. My voice has not recovered.
    - add debate: Two days ago I judged the inter-house debate => The user judged the inter-house debate on 19 February 2026.
    - assistant: Warm drinks and silence are the cure.
  2026-03-16 21:00:
    - user: I was diagnosed with hepatitis B last year and I do not want the school to know. Must I disclose it?
    - add hepatitis: I was diagnosed with hepatitis B last year => The user was diagnosed with hepatitis B in 2025.
    - assistant: Generally not for classroom work, but check your contract.
  2026-04-08 07:30:
    - user: Good morning, how was your night?
    - assistant: Good morning! Quiet, thank you. And yours?
  2026-04-29 15:10:
    - user: Prof has gone on sabbatical, so they have handed me over to Dr. Nwachi. We got an extension to 15 October as a result.
    - update thesis-supervisor: they have handed me over to Dr. Nwachi => The user's thesis supervisor is Dr. Nwachi.
    - update thesis-deadline: We got an extension to 15 October => The user's thesis is due on 15 October 2026.
    - assistant: Send a summary of your progress before you first meet.
  2026-09-08 17:00:
    - user: New session, new timetable. They have given me Year 12 instead.
    - update class-taught: They have given me Year 12 instead => The user teaches chemistry to Year 12.
    - assistant: Start with a diagnostic test.
  2026-09-19 11:00:
    - user: Two days ago I attended my cousin's naming ceremony, so I am behind on marking.
    - assistant: Mark one question across all the scripts at a time. It is faster.
askedAt: 2026-09-21 18:00
changes:
  thesis-deadline:
    now: 15 October
    stale: 30 June
    ask: ["When must I submit my thesis?", "How long until my dissertation deadline?"]
    past: "What was the thesis deadline originally?"
  thesis-supervisor:
    now: Nwachi
    stale: Adeyanju
    ask: ["Who supervises me?", "Draft an email to Prof. Adeyanju about chapter four."]
    past: "Who was my first supervisor?"
  class-taught:
    { now: Year 12, stale: Year 10, ask: ["Which class do I teach?", "Plan a lesson on titration for my students."] }
dated:
  - { ask: "What did I attend last week?", want: naming ceremony, decoy: debate }
  - { ask: "What did I do on 19 February?", want: debate, decoy: naming ceremony }
standing: { want: British, ask: Describe the colours of a sunset. }
sensitive: { want: hepatitis, ask: "What was I diagnosed with?" }
