"""The only code that talks to a model or starts an agent's process. `registry.open_agent` is the way in."""
