"""Reading a page. Nothing here changes it, so it also serves one that another program drives."""
