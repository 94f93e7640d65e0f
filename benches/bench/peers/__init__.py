"""Satchel beside the servers that one might use instead."""
