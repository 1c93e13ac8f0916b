"""These scripts write the manual's generated pages and take its pictures. They are not shipped."""
