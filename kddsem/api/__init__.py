"""The Python interface. Everything that a command does is a method or a function here."""
