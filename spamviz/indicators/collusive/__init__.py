"""Collusive behavioural indicators (Xu et al. 2013, section 3.3): one value for each group."""
