"""A guide, an equation set and settings, put together and checked before any model is called."""
