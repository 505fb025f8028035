"""Starting and stepping an agent, and its records."""
