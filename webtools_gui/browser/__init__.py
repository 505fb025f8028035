"""The browser session. This is the only package that uses Playwright."""
