"""The words that the rules look for.

They apply to text in lower case, where INP is an input, OUT the output and FORM a formula.
"""

import re


def _any(words: str) -> str:
    """A pattern for any one of the words. An underscore stands for a space within a phrase."""
    return r"\b(?:" + "|".join(words.split()).replace("_", " ") + r")\b"


def _pattern(*parts: str) -> re.Pattern[str]:
    return re.compile("|".join(parts))  # ignoring case would make every search about twice as slow


# No pattern may scan without bound from many places: write .{0,200} for .*, so that labelling stays linear.
N = r"[-+]?(?<!\d)\d++(?:\.\d++)?"
HEDGE = (
    r"(?:\b(?:approximately|approx|about|around|roughly|nearly|almost|close to|just over|just under)\b|[~≈])"
)

# Quantities by name, with the symbols that they have as the output. "Work" and "current" are seldom meant so.
QUANTITIES = {
    "energy": "E U W K Q",
    "force": "F",
    "pressure": "P p",
    "heat": "Q",
    "velocity": "v",
    "speed": "v",
    "acceleration": "a",
    "voltage": "U V",
    "resistance": "R",
    "momentum": "p",
    "density": "rho",
    "distance": "s d x",
    "displacement": "s x",
    "volume": "V",
    "temperature": "T",
    "period": "T",
} | dict.fromkeys(
    ["mass", "masses", "height", "depth", "radius", "gravity", "charge", "length", "area", "separation"], ""
)
OUTPUT_WORDS = r"outputs?|results?|outcome|readings?|response|total"
INPUT_WORDS = r"inputs?|variables?|object|fluid|motion|knob|former|latter"

# Words of change: by a named factor, in a named direction, or with no direction.
FACTOR = _any(r"doubl\w+ tripl\w+ trebl\w+ quadrupl\w+ quintupl\w+ halv\w+ twice thrice")
MOVED = _any(
    r"""increas\w+ decreas\w+ rais\w+ lower\w* rose rises? rising risen fell falls? falling fallen drop\w* grew grow\w*
    shr[aiu]nk\w* climb\w* s[aiu]nk\w* declin\w+ reduc\w+ boost\w* bump\w* jump\w* dip(?:s|ped)? gain\w* los[et]s? loss
    lift\w* inflat\w+ deflat\w+ weaken\w* strengthen\w* diminish\w* enlarg\w+ amplif\w+ dampen\w* suppress\w* plummet\w*
    plung\w+ tumbl\w+ soar\w* surg\w+ spik\w+ skyrocket\w* slip(?:s|ped)? slid\w* swell\w* balloon\w* explod\w+ collaps\w+
    lea[pt]\w+ shav\w+ trim\w* cut\w* knock\w* nudg\w+ push\w* drag\w* crank\w* dial\w* widen\w* shorten\w* lengthen\w*
    increment\w* decrement\w* elevat\w+ decay\w* taper\w* helps? hurts? costs? contribut\w+ add(?:s|ed|ing)? buys? bought
    removes? subtracts upp(?:ed|ing) up(?:wards?)? down(?:wards?)? higher bigger larger greater smaller heavier lighter
    faster slower stronger weaker longer shorter deeper more less extra additional flip\w* negat(?:ed|es|ing)
    revers\w+ scal\w+ delta\w*"""
)
CHANGED = _any(
    r"chang\w+ var(?:y|ied|ying) alter\w+ mov\w+ stepp\w+ switch\w+ swapp\w+ adjust\w+ tweak\w+ shift\w+ went go(?:es|ing) touched took"
)
CHANGE = _pattern(
    FACTOR,
    MOVED,
    rf"{N} ?→ ?{N}",
    rf"\b{N}x\b",
    rf"{N} times\b",
    rf"from {N} to {N}",
    rf"chang\w+ by {N}",
    rf"through {N}, {N}",
    rf"was {N}[^.]{{0,12}} now\b",
)
ANY_CHANGE = _pattern(CHANGE.pattern, CHANGED)
NO_EFFECT = _pattern(
    r"\bno (?:\w+ )?(?:effect|difference|change|impact|influence|bearing|role)\b",
    r"(?:n't|not|never) (?:\w+ ){0,2}(?:change|affect|matter|move|budge|influence|alter|react|respond|depend|care)",
    r"OUT\b[^.;,]{0,25}\b(?:stay\w*|remain\w*|unchanged|unaffected|unmoved|insensitive|indifferent|independent|flat|identical|ignores)",
    r"\bsame OUT|\bdoes nothing|\bdid nothing|changed nothing|nothing (?:happen|chang|mov)|\birrelevant\b|OUT is (?:still )?the same",
)
# Words on an input that was left alone. They are taken out, or "B did not change" would count as an effect.
_ALTERED = r"(?:chang|var[iy]|alter|mov|modif|adjust|touch)\w*"
_SOME_INPUTS = r"(?:(?:the|any|other|of) ){0,3}INP(?:(?:,|,? and|,? n?or) INP){0,20}(?: values?)?"
INPUT_LEFT_ALONE = _pattern(
    rf"\b(?:no|none|neither) {_SOME_INPUTS} (?:(?:was|were|is|are|has|have|been) ){{0,2}}{_ALTERED}\b(?! (?:the )?OUT)",
    rf"{_SOME_INPUTS} (?:was|were|is|are|has|have)(?:n't| not| never)(?: yet)?(?: been)? {_ALTERED}(?<!ing)\b",
    rf"{_SOME_INPUTS} did(?:n't| not) change(?= ?(?:[.,;]|$|and |so |from ))",
    rf"\b(?:did|have|had)(?:n't| not)(?: yet)? {_ALTERED} {_SOME_INPUTS}",
    rf"\b(?:no changes? (?:(?:was|were) made )?(?:in|to)|without {_ALTERED}) {_SOME_INPUTS}",
    rf"\bnothing (?:was|has been) {_ALTERED}",
)
# Words that tell of no change of the output: where it ended up, and what that suggests.
NO_CHANGE_TOLD = _pattern(rf"OUT became {N}(?= ?(?:[.,;]|$))", r"\bsuggest\w* (?:an? )?\w+er\b")
# Words that give the size of an effect with no change reported, such as "proportional to".
PROPORTION = _pattern(
    r"proportion|∝|scales? (?:\w+ly|with|as|like)|linear(?:ly)? (?:with|in)\b|quadratic(?:ally)? (?:with|in)\b|inverse.square",
    r"\bslope\b[^.]{0,30}\d|\b(?:per|each|every|an?) (?:\w+ )?(?:unit|step|increment)\b.{0,200}\d|(?<!\d)\d.{0,200}\b(?:per|each|every) (?:\w+ )?(?:unit|step|increment)\b",
    rf"1.(?:for|to).1|same (?:amount|factor|ratio)|delta ?OUT[^.]{{0,30}}= ?{N}|\bflip\w* (?:the )?sign|sign[^.]{{0,20}}flip",
)
# The same for the direction of an effect, such as "inversely related".
DIRECTION = _pattern(
    r"correlat|(?:positive|negative|inverse|direct|opposite)(?:ly)? (?:\w+ )?(?:effect|relat|impact|influence|associat|depend|direction)",
    r"(?:in|de)creasing (?:function|in)|monotonic|works? against|same direction|INP\b[^.]{0,12}\b(?:helps|hurts)",
    r"INP ?: ?(?:positive|negative)|var(?:y|ies) (?:inversely|directly)|move together|OUT (?:follows|tracks) INP",
)
# The size of a change: a factor, an amount, or the values before and after.
SIZE = _pattern(
    FACTOR,
    rf"\b(?:by|up|down|gain\w*|los[et]s?|add\w+|cost\w*|climb\w+|dropp?\w*|fell|rose|contributes|shav\w+|knock\w+|worth"
    rf"|(?:rise|increase|decrease|drop|fall|jump|gain|loss|change|factor) of)"
    rf" (?:(?:a|an|another|only|just|exactly|full|further|factor|of) |{HEDGE} ?){{0,5}}(?:{N}%?|half|third|quarter)",
    rf"{N} ?(?:→|to|down to|up to) ?(?:{HEDGE} ?)?{N}|from (?:{HEDGE} ?)?{N}|through {N}, {N}|{N} ?(?:%|x\b|-?fold|times\b|percent)",
    rf"{N} (?:\w+ )?(?:more|less|higher|lower|larger|smaller|bigger|greater|extra|fewer|units?|points?|off|above|below)\b",
    r"\b(?:to|in|by) (?:an? |1 )?(?:half|third|quarter|fifth|tenth)\b|\bhalf (?:of|the|as|its|what)\b|\+\d",
    rf"(?<=OUT ){N}\b",
)
# "D was 3 and is now 5" gives a size, which "D is now 5" does not.
BEFORE_AND_AFTER = _pattern(rf"OUT was {N}[^.]{{0,20}} now [^.]{{0,10}}{N}")
# These give the size of an effect, and take its cause to be the input that was just changed.
MEASURED_EFFECT = _pattern(
    r"\b(?:slopes?|derivative|gradient|rate of change)\b[^.;]{0,30}\d",
    rf"\b(?:the|a) (?:change|difference)s? (?:(?:is|was|are|were|of) )?{N}",
)
# Arithmetic beside these words derives a formula from the data. It does not count as testing one.
DERIVING = _pattern(
    _any(r"suggest\w* may might could maybe perhaps probably slopes? leaves leaving remov\w+ remainder rest"),
    r"\bso (?:OUT ?=|FORM)",
)

# Words that begin a plan.
INTENT = _pattern(
    r"\b(?:i|we)(?:'ll| will| shall| should(?:n't)?| need| want| plan| must| have to| intend| ought| can| could| might)\b|\bgoing to\b",
    r"\blet(?:'s| us| me)\b|^\W*(?:next|now for|plan|time to|try|todo|to do)\b|\bnext (?:step|experiment|i|move|up)\b|\bbetter to\b",
    r"\bworth (?:try|test|check)|\bneeds? (?:to be|more|test)|\bremains? to\b|\bto (?:see|find out|determine|isolate|probe)\b",
)
# A sentence on what would happen, and not on what did.
SUPPOSING = _pattern(
    r"^\W*(?:if|suppose|assuming|were|should)\b|^(?!.*\b(?:as|yet|but)\b).*\b(?:should|would|will|ought to|expect)\b"
)
# Words that go beyond the observations, so that a Thought is more than a statement.
GUESS = _pattern(
    _any(
        r"""maybe perhaps probably possibl\w+ might could likely presumably suggest\w* hints? impl(?:y|ies) indicat\w+ guess\w*
        suspect\w* hunch hypothes\w+ formula equation expression candidates? FORM means must so therefore thus hence because
        seems? looks_like smells? divi\w+ multipl\w+ denominator numerator terms? product relationship pattern depends?
        enough verifier verdict rejected confident submit\w* finish\w* useless uninformative"""
    )
)
# Words that restate an observation.
REPORT = _pattern(
    rf"OUT\b[^.]{{0,40}}(?:{N}|undefined|negative|positive|whole|fraction|integer)|(?:{N})[^.]{{0,40}}\bOUT",
    rf"\b(?:got|gave|gives?|yield\w*|return\w*|produc\w+|observ\w+|record\w+|measur\w+|reads?|says?|shows?|came|saw|see)\b[^.]{{0,50}}(?:{N}|undefined)",
    rf"{N} out\b|\| ?{N} ?\||→ ?{N}",
)

# Words for a hypothesis.
HYPOTHESIS = _pattern(
    _any(
        r"""hypothes[ie]s formulas? equation expression FORM guess candidate predict\w* model theory conjecture idea rule law
        proposal form sum product residuals? confirms? supports?"""
    )
)
# Words that give the result of a test.
TESTED = _pattern(
    _any(
        r"""match(?:es|ed)? aligns? aligned mismatch\w* (?:in)?consistent contradict\w* (?:dis)?agree\w* fits? fitted holds to_hold held_up confirm(?:s|ed)
        refut\w+ falsif\w+ disprov\w+ ruled?_out rules_out fails? failed works worked explain(?:s|ed) accounts?_for
        support(?:s|ed) surviv\w+ checks?_out checked (?:in)?compatible kills? killed breaks? broke reproduc(?:es|ed) covers
        undershoots? overshoots? (?:over|under)(?:estimat|predict)\w+ miss(?:es|ed) lines?_up in_line squares_with tall(?:y|ies)
        conflicts? clash\w* at_odds satisf(?:ies|ied) validat(?:es|ed) verified passe[sd] spot_on off_by holds?_up falls_apart
        as_predicted bears?_out borne_out backs?_up nails? stands"""
    ),
    r"(?:n't|not|cannot) (?:\w+ )?(?:match|matching|align|fit|hold|work|agree|explain|account|reproduce|produce|give|square|support)|[✓✔✅✗❌≠]",
    r"(?:exactly|just) (?:as|what)\b[^.]{0,40}(?:predict|require|say|expect)|\b(?:right|wrong|correct|off) (?:on|for|in|at|when\w*)\b",
    r"predict\w*[^.]{0,60}\b(?:but|yet|whereas|and|while)\b[^.]{0,30}(?:got|saw|observ|OUT|actual|data|measur)",
)
# Words before and after an equality that is quoted in order to deny it.
DENIED_BEFORE = _pattern(
    r"(?:(?:not true|not the case|false|impossible) that|would (?:need|require|mean|imply)(?: that)?|(?:cannot|can't) have) ?$"
)
DENIED_AFTER = _pattern(
    r"[ ,;:(]{0,3}(?:(?:which|that|this|but (?:that|this|it)) )?(?:(?:is|'s|would be) )?(?:(?:clearly|obviously) )?"
    r"(?:false|untrue|wrong|incorrect|impossible|absurd|fails|a contradiction|(?:does|is|can)? ?(?:n't|not) (?:true|hold|correct|right|work|so|the case|possible))\b",
    r"\? ?(?:no|nope)\b|,? but it(?: is|'s)\b| ?[✗❌]",
)
# Words for the observations.
EVIDENCE = _pattern(
    _any(
        r"observ\w+ data rows? experiments? trials? runs? points? table measure\w+ evidence cases? OUT everything all both"
    )
)
# A value that a hypothesis is said to give.
PREDICTED = _pattern(
    rf"(?:{HYPOTHESIS.pattern})[^.]{{0,30}}\b(?:gives?|gave|predict\w*|says?|yields?|expects?|wants?|puts?|comes? to|=) (?:\w+ ){{0,2}}(?:= )?{N}",
    rf"\b(?:predict\w*|expected)(?: \w+)?:? {N}",
)
