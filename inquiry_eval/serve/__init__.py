"""Serves episodes to people in a browser and to outside agents over MCP, and logs them for Inspect.

Start at room.py, which holds the players, and player.py, which plays and journals one player's steps.
browser.py and agents.py are the two ways in, door.py guards both, and logs.py writes the logs.
Other folders may use `room.Room`, `room.check_servable`, `door.Door` and `app.create_app`.
"""
