"""`webtools mcp`: the operations as tools, for any agent that speaks the Model Context Protocol."""
