"""Can a language model discover a hidden equation by experiment?

`__init__.pyi` lists the public names. Each loads on first use, since Inspect imports this package
on every eval. docs/architecture.md says what each folder does.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
