"""Linguistic indicators (Xu et al. 2013, section 3.1), over all of a reviewer's text."""
