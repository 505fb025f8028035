"""Reading another agent's prompts and replies: what it was shown, what it meant to do, and what it claims."""
