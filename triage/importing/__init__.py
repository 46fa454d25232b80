"""Published product lists to a catalog: files to listings, terms to rules, then the refresh."""
