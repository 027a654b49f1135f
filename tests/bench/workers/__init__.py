"""The peers' sides of scripts/bench. Each runs as a process of its own."""
