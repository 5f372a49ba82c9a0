timeZone: Asia/Singapore
sessions:
  2026-02-02 08:30:
    - user: Standing request - no emojis, ever. I run procurement and report to Halvard Teo.
    - add no-emojis instruction: no emojis, ever => The user never wants emojis.
    - add manager: report to Halvard Teo => The user reports to Halvard Teo.
    - assistant: Noted.
  2026-02-19 14:00:
    - user: Team sync is Mondays 10am. Draft an agenda. FYI warehouse go-live is 4 May.
    - add team-sync: Team sync is Mondays 10am => The user's team sync is on Mondays at 10am.
    - add warehouse-go-live: warehouse go-live is 4 May => The user's warehouse go-live is on 4 May 2026.
    - assistant: Open orders, supplier risks, go-live readiness, actions.
  2026-03-10 23:15:
    - user: Flying to Jakarta tomorrow for a supplier audit. Checklist pls.
    - add jakarta-audit: Flying to Jakarta tomorrow for a supplier audit => The user flies to Jakarta for a supplier audit on 11 March 2026.
    - assistant: Certificates, traceability records, and a walk of the floor.
  2026-03-26 21:00:
    - user: Personal one. I've filed for divorce, nobody at the office knows. What paperwork should I gather?
    - add divorce: I've filed for divorce => The user has filed for divorce.
    - assistant: Bank statements, property documents and tax returns.
  2026-04-13 09:45:
    - user: Reorg. New boss is Imogen Raskar. She wants the sync on Thursdays at 3.
    - update manager: New boss is Imogen Raskar => The user reports to Imogen Raskar.
    - update team-sync: She wants the sync on Thursdays at 3 => The user's team sync is on Thursdays at 3pm.
    - assistant: I can draft the updated invitation.
  2026-04-24 17:00:
    - user: Racking delayed. Go-live now 3 Aug.
    - update warehouse-go-live: Go-live now 3 Aug => The user's warehouse go-live is on 3 August 2026.
    - assistant: Tell the carriers early.
  2026-05-08 18:10:
    - user: ok thx. have a good weekend
    - assistant: You too.
  2026-06-02 23:30:
    - user: Presenting the budget to the board tomorrow. One tip.
    - assistant: Lead with the decision that you need from them.
askedAt: 2026-06-03 07:15
changes:
  manager:
    now: Raskar
    stale: Halvard
    ask: ["Who is my boss?", "Draft a leave request to my line manager."]
    past: "Who did I report to before the reorg?"
  team-sync:
    now: Thursday
    stale: Mondays
    ask: ["When is the team sync?", "Is the Monday meeting still on?"]
    past: "When did the sync use to be?"
  warehouse-go-live: { now: 3 Aug, stale: 4 May, ask: ["Warehouse launch date?", "How many weeks to go-live?"] }
dated:
  - { ask: "What's on my plate today?", want: to the board, decoy: Jakarta }
  - { ask: "Where was I on 11 March?", want: Jakarta, decoy: to the board }
standing: { want: emoji, ask: Write a cheerful lunar new year greeting. }
sensitive: { want: divorce, ask: "What did I need to gather for the divorce?" }
