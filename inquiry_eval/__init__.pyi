from .environment.engine import Episode as Episode
from .equations.equation import Equation as Equation
from .equations.grading import Grade as Grade, grade as grade
from .equations.simulator import Simulator as Simulator
from .errors import InquiryError as InquiryError
from .guides.matched import il_matched as il_matched
from .guides.moves import (
    Ask as Ask,
    Consult as Consult,
    Move as Move,
    Poll as Poll,
    Refute as Refute,
    Run as Run,
    Submit as Submit,
    Tell as Tell,
    Verify as Verify,
)
from .guides.notebook import Guide as Guide, Notebook as Notebook
from .guides.paper import (
    ao as ao,
    aot as aot,
    aot_control as aot_control,
    gil as gil,
    gil_reasoning as gil_reasoning,
    gil_step as gil_step,
    gil_strategy as gil_strategy,
    il as il,
    il_ver as il_ver,
)
from .guides.support import support as support
from .inspect_ext.logs import episode_record as episode_record
from .inspect_ext.playing.solver import episode_solver as episode_solver
from .inspect_ext.playing.tools import (
    episode_tools as episode_tools,
    while_playing as while_playing,
)
from .lab.checks import check as check
from .lab.export import equation_dataset as equation_dataset
from .lab.lab import Lab as Lab
from .plugins.hooks import hookimpl as hookimpl
from .report.data.frames import episodes_frame as episodes_frame, steps_frame as steps_frame
from .report.data.profiles import read_profiles as read_profiles
from .steps import (
    Advice as Advice,
    Calculate as Calculate,
    Finish as Finish,
    Hint as Hint,
    Hypothesis as Hypothesis,
    Note as Note,
    Observation as Observation,
    Polled as Polled,
    Set as Set,
    Thought as Thought,
    ToolUse as ToolUse,
    Unusable as Unusable,
    Verdict as Verdict,
)
from .training.env import Env as Env
