"""Do two samples come from the same distribution, and if not, where do they differ?"""

import lazy_loader

# The public names are in __init__.pyi. Each loads on first use, so that commands start at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
