"""Reference learners. They see only the messages, as a model does."""
