"""Programs under `webtools debug`: their code and output, and starting one."""
