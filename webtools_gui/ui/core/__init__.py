"""What every feature shares: the context, actions, selection, settings, tasks and theme."""
