"""What `webtools debug` tells its workbench, from the command's process."""
