"""The linguistic, individual and collusive indicators (Xu et al. 2013, section 3)."""
