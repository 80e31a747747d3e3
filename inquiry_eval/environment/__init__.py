"""The engine: budgets, retries and stopping."""
