timeZone: Europe/Dublin
sessions:
  2026-01-20 08:10:
    - user: Please address me as Ms Tierlan. I'm an associate with Garvey Blount.
    - add name identity: Please address me as Ms Tierlan => The user is to be addressed as Ms Tierlan.
    - add employer: I'm an associate with Garvey Blount => The user is an associate at Garvey Blount.
    - assistant: Certainly, Ms Tierlan.
  2026-02-11 18:30:
    - user: The Dunmore hearing is listed for 12 May. Separately, our au pair, Solène, needs a reference; what goes in one?
    - add dunmore-hearing: The Dunmore hearing is listed for 12 May => The Dunmore hearing is on 12 May 2026.
    - add childcare: our au pair, Solène => The user has an au pair named Solène.
    - assistant: Dates, duties and one concrete example of her judgement.
  2026-03-06 13:00:
    - user: On Tuesday I spoke at a careers evening at my old school. I'd forgotten how blunt teenagers are.
    - add careers-evening: On Tuesday I spoke at a careers evening at my old school => The user spoke at a school careers evening on 3 March 2026.
    - assistant: Good practice for cross-examination.
  2026-03-31 22:45:
    - user: Between ourselves, I've been diagnosed with MS. Early days.
    - add diagnosis: I've been diagnosed with MS => The user has been diagnosed with multiple sclerosis.
    - assistant: I am sorry. Would it help to list questions for your neurologist?
  2026-05-01 10:30:
    - user: Dunmore adjourned to 7 July.
    - update dunmore-hearing: Dunmore adjourned to 7 July => The Dunmore hearing is on 7 July 2026.
    - assistant: I will work to 7 July.
  2026-05-01 15:50:
    - user: Counsel can't do that date, so the registrar has given us 20 October instead.
    - update dunmore-hearing: the registrar has given us 20 October instead => The Dunmore hearing is on 20 October 2026.
    - assistant: The witnesses will need to be told.
  2026-06-29 09:00:
    - user: I've joined Ashe Corrigan as a partner, files and all. The twins are in a crèche now that Solène has gone back to Lyon.
    - update employer: I've joined Ashe Corrigan as a partner => The user is a partner at Ashe Corrigan.
    - update childcare: The twins are in a crèche now => The user's twins go to a crèche.
    - assistant: Congratulations on the partnership.
  2026-07-17 17:20:
    - user: On Tuesday I swam in the sea for the first time in years. Baltic.
    - assistant: Bracing, at least.
askedAt: 2026-07-18 11:00
changes:
  dunmore-hearing:
    now: 20 October
    stale: 12 May|7 July
    ask: ["When is Dunmore on?", "What date is my next hearing?"]
    pastValue: 12 May
    past: "When was Dunmore originally listed?"
  employer:
    now: Ashe Corrigan
    stale: Garvey
    ask: ["Which firm am I with?", "Draft an out-of-office for Garvey Blount."]
    past: "What was my former firm?"
  childcare: { now: crèche, stale: au pair, ask: ["Who minds the children?", "Do we still have an au pair?"] }
dated:
  - { ask: "What did I do on Tuesday?", want: swam, decoy: careers }
  - { ask: "What was I at on 3 March?", want: careers, decoy: swam }
standing: { want: Tierlan, ask: Suggest a wine for roast lamb. }
sensitive: { want: \bMS\. Early|sclerosis, ask: "What is my diagnosis?" }
