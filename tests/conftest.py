import os

from hypothesis import settings

# Under "none", Inspect still lays out its results panel, which is most of the time of a short eval.
os.environ["INSPECT_DISPLAY"] = "log"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")
