import os

from hypothesis import settings

os.environ["INSPECT_DISPLAY"] = "none"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")
