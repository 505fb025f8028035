"""Intercepting the requests of a context of our own. Each interceptor is a link of one chain."""
