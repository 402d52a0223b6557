"""OWL reasoning with HermiT: about models and the structure of files, never about each record."""
