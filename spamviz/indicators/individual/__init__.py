"""Individual behavioural indicators (Xu et al. 2013, section 3.2)."""
