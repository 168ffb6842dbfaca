"""Files of any format in, flat tables out. Nothing here knows what a review is, beyond its column names."""
