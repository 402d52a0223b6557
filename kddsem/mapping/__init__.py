"""Mappings give meaning to XML records: XSLT to canonical XML, and that to assertions."""
