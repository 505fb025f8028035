"""Recording what pages get from their sites, and answering them from that record."""
