"""The Help menu: the manual, the keys, the version and the report of `webtools doctor`."""
