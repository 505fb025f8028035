"""Outside agents: `attach`, and the link by which their runs reach an open window."""
