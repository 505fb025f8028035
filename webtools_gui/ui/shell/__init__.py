"""The window's frame: menus, docks, tabs, the status bar and the command palette."""
