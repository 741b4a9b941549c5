"""A folder of photos as a whole: its index, search, tables and exports."""
