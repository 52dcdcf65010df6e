"""The public functions, which lead a call through the stages."""
