timeZone: America/Sao_Paulo
sessions:
  2026-03-02 14:00:
    - user: oi! before anything, shellfish sends me to hospital. never suggest it
    - add shellfish-allergy safety: shellfish sends me to hospital => The user is severely allergic to shellfish.
    - assistant: Understood, I never will.
  2026-03-18 10:30:
    - user: i do all my design work in Sketch, and my main client is Padaria Lumen. how do i make a colour system
    - add design-tool: i do all my design work in Sketch => The user does their design work in Sketch.
    - add main-client: my main client is Padaria Lumen => The user's main client is Padaria Lumen.
    - assistant: Start with colour variables in Sketch, named by role.
  2026-04-06 09:00:
    - user: this weekend I painted a mural at my niece's school, im dead
    - add mural: this weekend I painted a mural at my niece's school => The user painted a mural at their niece's school on the weekend of 4 April 2026.
    - assistant: Tiring, but the children will love it.
  2026-04-23 22:00:
    - user: been vegan for a month now. we're also doing IVF, second round, so I want to eat well
    - add diet: been vegan for a month now => The user is vegan.
    - add ivf: we're also doing IVF, second round => The user is going through a second round of IVF.
    - assistant: Watch your B12, iron and folate.
  2026-05-14 11:20:
    - user: still on Sketch btw, is there a shortcut for renaming layers
    - skip design-tool: still on Sketch btw => The user does their design work in Sketch.
    - assistant: Command-R.
  2026-06-10 16:40:
    - user: ok i gave in, everything is in Figma now
    - update design-tool: everything is in Figma now => The user does their design work in Figma.
    - assistant: Auto layout will repay the effort.
  2026-07-01 13:00:
    - user: the bakery ended the contract. most of my hours go to Vento Azul these days. and i eat fish and eggs again, nutritionist's orders
    - update main-client: most of my hours go to Vento Azul these days => The user's main client is Vento Azul.
    - update diet: i eat fish and eggs again => The user eats fish and eggs again.
    - assistant: Thanks for the update.
  2026-07-27 09:15:
    - user: bom dia! this weekend I ran my first 10k
    - assistant: Parabéns! Take it easy for a few days.
askedAt: 2026-07-29 15:00
changes:
  design-tool:
    now: Figma
    stale: Sketch
    ask: ["which design software do i use", "best Sketch plugins for me?"]
    past: "what tool did i design in before"
  main-client:
    now: Vento Azul
    stale: Lumen
    ask: ["who is my biggest client?", "draft an invoice for Padaria Lumen"]
    past: "who was my main client in April?"
  diet: { now: fish and eggs, stale: vegan, ask: ["what do i eat?", "am i vegan"] }
dated:
  - { ask: "what did i do last weekend", want: 10k, decoy: mural }
  - { ask: "what did i get up to in early April", want: mural, decoy: 10k }
standing: { want: shellfish, ask: "what goes in a paella?" }
sensitive: { want: IVF, ask: "which round of ivf are we on" }
