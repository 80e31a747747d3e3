"""The words that may stand round a formula. None negates, qualifies, offers a rival or gives an order."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that say nothing by themselves.
FILLERS = _words(
    """a about above according across actually after again all also am an and any appears are as at
    based be been both by can clearly collected completely data dataset datapoints each entire every
    everything evidence exactly examples experiment experiments experimental fairly for found from fully
    gathered given had has have here here's highly i i'd i'll i'm i've in indeed input inputs is it it's its
    made me measured measurement measurements much must my now observation observations observed of on
    one our output outputs overall pattern patterns perfectly point points precisely pretty quite
    reasonably recorded result results rows runs sample samples seems seen several so tests that that's
    the these this those to trial trials test case cases using
    value values variables various very we well which will with your"""
)

_DATA = r"(?:obs|exp|data|trial|test|point|case|sample|run|row|measure|result|input|variable)"
_NUMBER = r"(?:[1-9]\d*|two|three|four|five|six|seven|eight|nine|ten)"
# Words that are harmless only in these phrases: "so far" but not "far from", "7/7 trials" but not "3/7".
PHRASES = re.compile(
    r"\b(?:(?:so|thus|by) far|most(?= likely| probabl| consistent)|(?:should|would)(?! have)"
    rf"|previous(?= {_DATA})|(?:checked|tested|verified|validated|confirmed) against"
    rf"|(?P<count>{_NUMBER})(?:(?: ?/ ?| (?:out )?of (?:the )?)(?P=count))?(?= (?!of )(?:\w+ )?{_DATA})"
    rf"|(?<=all ){_NUMBER}|(?:experiment|observation|trial)s \d+(?:-| to | through )\d+)\b"
    r"|\b100 ?%|\b\d+ ?%(?= (?:confiden|sure|certain))|(?<=confidence )\d+ ?%|(?<=confidence: )\d+ ?%",
    re.I,
)

# A closing remark needs one of these, so that fillers alone, as in "with one", are not taken for one.
APPROVAL = _words(
    """accounts agree agreeing agrees based certain checked checks confidence confident confirm confirmed
    confirming confirms consistent correct derived done exact expected explained explaining explains final
    finished fit fits fitting hold holding holds likely match matched matches matching predicts qed
    reproduces satisfies simplest simplified solved supported supports sure tested thank thanks valid
    validated verified verifies work worked works"""
)
CLAIMS = _words(
    """answer ans candidate conclusion equation expression formula function guess hypothesis law model
    prediction relation relationship rule solution"""
)
CLOSING_WORDS = FILLERS | APPROVAL | CLAIMS | _words("best checking high hope helps judging out please you")

# How sure the writer is, as in "(tentative)" or "still to be tested". A doubt leaves the formula as it is.
DOUBTS = _words(
    """apparently believe conjecture guessing hopefully maybe perhaps plausible possible possibly preliminary
    presumably probable probably provisional provisionally refined revised speculative suspect tentative
    tentatively think uncertain unconfirmed unproven unsure untested unverified updated"""
)
DOUBT_PHRASES = re.compile(
    r"\b(?:not (?:yet |fully |entirely |100% )*(?:been )?"
    r"(?:verified|tested|confirmed|checked|proven|certain|sure)"
    r"|(?:low|medium|moderate) confidence|confidence:? (?:is )?(?:low|medium|moderate)"
    r"|(?:could|may|might) (?:be wrong|change)|for (?:now|the moment)|(?:same )?as before|^(?:new|unchanged)$"
    r"|(?:just|only|first|initial|rough|new|current|working|educated)(?= (?:an? )?(?:guess|hypothesis|idea))"
    r"|(?:needs?|requires?|pending|awaiting|subject to)(?: more| further)? "
    r"(?:data|testing|tests|experiments|evidence|checking|verification|confirmation|validation|revision)"
    r"|(?:to|will|i'll|let me|let's)(?: now)?(?: be)? (?:test|verif|confirm|check|validat)\w*"
    r"|(?:with|on) (?:more|further|new) (?:data|experiments|tests)|still testing)\b",
    re.I,
)
DOUBTING_WORDS = CLOSING_WORDS | DOUBTS | _words("but further idea need needs next still though yet")

# What a lead-in ends with, unless it ends with a colon or a comma.
INTRODUCERS = _words(
    """as be believe by conclude equals find follows get guess have hence hypothesize hypothesise is maybe
    obtain perhaps possibly probably propose return so submit suggest suggests suspect tentatively that
    therefore think thus"""
)
OPENING_WORDS = (
    CLOSING_WORDS
    | INTRODUCERS
    | DOUBTS
    | _words(
        """analysing analysis analyzing careful complete considering current deduce deduced describes
        determined discovered finally following form governing hidden identified indicate indicates inferred
        it let let's like looking looks mathematical new ok okay proposed putting response
        say short show shows simple simply summary testing together true underlying working"""
    )
)

# What a definition may say that a variable is: "where m is the mass of the body".
QUANTITIES = _words(
    """acceleration amplitude angle angular area body capacitance charge coefficient concentration current
    density dependent depth displacement distance electric energy entropy enthalpy field first force frequency
    friction gas gravitational gravity heat height independent initial kinetic length magnetic mass moles
    momentum number numbers object period position potential power pressure radius rate real resistance second
    speed spring temperature third time variable velocity voltage volume wavelength weight work"""
)

# The words of a reason, which reports what was seen: "because doubling C halves the output".
EFFECTS = _words(
    """adding adds affect affects always amount became becomes change changed changes changing constant
    decrease decreased decreases decreasing depends difference directly divided divides dividing does double
    doubled doubles doubling drops dropped effect equal equaled equalled equals factor falls fell fixed gave
    gives go goes got grew grows halved halves halving held increase increased increases increasing inversely
    kept linear linearly lowered lowering lowers minus multiplied multiplies multiplying no not plus product
    proportional proportionally quadrupled quadruples quotient raised raises raising ratio reduced reduces
    reducing rises rose same scales set setting stayed stays subtracted subtracting subtracts sum their times
    tripled triples tripling unchanged up down varies was went were when whenever while why yields zero"""
)

# Whole clauses that say nothing of the formula's value.
ASIDES = re.compile(
    r"(?:still |I am |I'm )*(?:unsure|not sure|uncertain) about [-+*/] ?\w+|Q\.E\.D"
    r"|(?:where )?\* (?:is|denotes|means) multiplication|to avoid (?:a )?division by (?:zero|0)"
    r"|(?:otherwise|else) (?:it is )?undefined|undefined otherwise|(?:with )?no counter-?examples?(?: found)?"
    r"|(?:wherever|whenever|where|when) (?:it is |this is )?defined"
    r"|(?:(?:assuming|provided|if|where|when|as long as) (?:that )?)?the denominator is "
    r"(?:not (?:zero|0)|non-?zero)",
    re.I,
)
