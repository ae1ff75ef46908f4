"""The file formats of IMS measurements, one a module. Each gives the values as stored."""
