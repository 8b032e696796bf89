"""Readers and writers of model files, and the tables that map their operators onto primitives."""
