"""Words that say little about which note is meant."""

# ruff: noqa: SIM905

# Never searched for, unless a query has nothing else.
STOP = frozenset(
    """
    a about above after again against all also am an and another any anyone anything are aren as at be because
    been before being below between both but by can cannot could couldn d did didn do does doesn doing don
    done down during each either else even ever every few for from further had hadn has hasn have haven having
    he her here hers herself him himself his how i if in into is isn it its itself just let ll m many may me
    might more most much must my myself no nor not now of off on once only or other our ours out over own
    please re s same shall she should shouldn so some someone something such t than that the their theirs them
    themselves then there these they this those through to too under until up upon us ve very was wasn we were
    weren what when where whether which while who whom whose why will with within would wouldn you your yours
    yourself ok okay yes yeah yep sure thanks thank
    """.split()
)

# Searched for, but people say them to a coding agent whatever the subject, so they are no reason to speak up.
ROUTINE = frozenset(
    """
    actually add added adding agree ahead already alright always apply approve approved argument awesome back
    bad best better bit branch break broken bug build call called carry case change changed check class clean
    code command comment commit continue cool correct create current delete diff directory edit error exactly
    example explain fail failed failing failure feature file find fine finish first fix fixed folder function
    get give go going good got great happen hello help hi idea implement import instead issue job keep know
    last later lgtm like line list little log look looking looks loop main make merge message method missing
    module move name need never new next nice nope old one open option output parameter part pass perfect plan
    print problem proceed project push put read really refactor remove rename replace repo result return
    revert right run running say script second see seem sense set show simple small sorry sound start step
    still stop string stuff take tell test thing think time try two type undo unused update use used using
    value variable version wait want way well work worked working write wrong
    """.split()
)

# Forms that a stemmer cannot relate. Those that are other words too (left, saw, found, bit) cost little.
_IRREGULAR = """
    become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught
    child/children choose/chose/chosen come/came draw/drew/drawn drive/drove/driven eat/ate/eaten
    fall/fell/fallen feel/felt find/found fly/flew/flown forget/forgot/forgotten freeze/froze/frozen
    get/got/gotten give/gave/given go/went/gone grow/grew/grown hear/heard hide/hid/hidden hold/held
    index/indices keep/kept know/knew/known lead/led leave/left lose/lost make/made mean/meant meet/met
    pay/paid person/people ride/rode/ridden run/ran say/said see/saw/seen sell/sold send/sent show/shown
    sing/sang/sung sleep/slept speak/spoke/spoken spend/spent take/took/taken teach/taught tell/told
    think/thought throw/threw/thrown understand/understood win/won write/wrote/written
"""
FORMS = {form: forms for forms in _IRREGULAR.split() for form in forms.split("/")}
