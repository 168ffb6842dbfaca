"""One file a classifier, one declaration each."""
