"""The `Operator` class, and everything that users do with one."""
