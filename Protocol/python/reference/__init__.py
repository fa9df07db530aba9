"""A second implementation of pairsafe, written from the pages in Protocol/."""
