"""Decision records: reading them, and working out the figures and claims that they hold."""
