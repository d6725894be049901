"""rabbet against other engines, and the charts of its own choices. `./dev bench` runs it."""
