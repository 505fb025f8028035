"""Recording what a program's pages get from their sites, and answering them from that record."""
