"""Groups and the colluder graph (Xu et al. 2013, sections 2.1 and 4.2)."""
